"""Lists, dictionaries and other containers."""

from misstep.features.causes.catalogue.cause import Cause, CauseExample

CAUSES = (
    Cause(
        "index-out-of-range",
        "lists and indexes",
        "asks for {what}, which is not there: indexes run from 0 to the length minus 1",
        CauseExample("a = [1, 2]\nprint(a[2])"),
        variants={
            "store-past-end": "stores past the end of {what}: use append() to make a list longer",
            "index-past-end": "asks for index {index} of {what}, whose length is {length}: indexes start at 0",
            "loop": "goes past the end of {what}: loop to its length",
            **dict.fromkeys(
                ("index-is-length", "index-reaches-length", "stride-reaches-length"),
                "goes past the end of {what}: its last index is its length minus 1",
            ),
            "index-into-empty": "indexes {what}, which is empty: check its length first",
            "store-into-empty": "indexes {what}, which is empty: add items with append()",
            "index-may-be-empty": "indexes {what}, which may be empty: check its length",
            "index-is-count": "may go past the end of {what}: indexes start at 0",
            "index-reaches-count": "may go past the end of {what}: check the range",
            "item-as-index": "uses an item of {what} as an index into it: the loop variable is already the item",
            **dict.fromkeys(
                ("unchecked-counter", "unchecked-counter-in-test"),
                "indexes {what} with a counter that has not been checked against its length",
            ),
            "shrinks-while-indexed": "shortens a list while counting up to its old length: build a new list instead",
            "read": "reads past the end of `{name}`: the last index is its length less one",
        },
    ),
    Cause(
        "not-indexable",
        "lists and indexes",
        "uses [ ] on {what}, which is {kind}: a list or text is needed",
        CauseExample("n = 123\nprint(n[0])"),
        variants={
            "function": "uses [ ] on {what}, which is {kind}: call it with round brackets",
            "unordered": "uses [ ] on {what}, which is {kind}: make it a list with list()",
            "none": "uses [ ] on {what}, which is {kind}: methods such as sort() and append() give None",
            "indexes-a-type": "uses [ ] on `list` itself: use the name of your own list",
        },
    ),
    Cause(
        "changes-immutable",
        "lists and indexes",
        "changes part of {kind}, which cannot be changed: build a new one, or use a list",
        CauseExample("word = 'cat'\nword[0] = 'b'"),
        variants={
            "immutable": "changes part of {what}, but {kind} cannot be changed: use a list",
            "delete": "deletes part of {kind}, which cannot be changed: use a list",
        },
    ),
    Cause(
        "empty-sequence",
        "lists and indexes",
        "is given something empty: handle that case first",
        CauseExample("print(max([]))"),
        variants={
            "pop": "takes an item from an empty list: check that it has one first",
            "extreme": "takes {name}() of something empty: check its length first",
            "method": "uses {name}() on something empty: check its length first",
            "may-be-empty": "takes {name}() of a list that may be empty: check its length first",
        },
    ),
    Cause(
        "value-not-found",
        "lists and indexes",
        "looks for a value that is not there: test with `in` first",
        CauseExample("print([1, 2].index('1'))"),
        variants={
            "item-of-wrong-kind": "looks for {kind} among items that are each {other}: convert it",
        },
    ),
    Cause(
        "wrong-count-unpacked",
        "lists and indexes",
        "gets {amount} values for its variables: check the separator and how many values there are",
        CauseExample("a, b = 1, 2, 3"),
        variants={
            "unpack-count": "unpacks {what} of length {length} into {wanted} variables: make them match",
        },
    ),
    Cause(
        "missing-key",
        "dictionaries and sets",
        "looks for the key {key} in {what}, which lacks it: test with `in` first, or use get()",
        CauseExample("ages = {'ann': 7}\nprint(ages['bob'])"),
        variants={
            "empty": "reads a key of {what} before storing it: use .get(key, 0), or test with `in`",
            "literal": "reads a key that {what} does not have: check its spelling",
            "key-known-missing": "reads a key just found missing from {what}: store it first",
            "key-of-wrong-kind": "looks up {kind} in {what}, where each key is {other}: convert the key",
            "unquoted": "looks for a key that {what} lacks: test with `in` first, or use get()",
        },
    ),
    Cause(
        "unhashable",
        "dictionaries and sets",
        "uses {kind} as a key or set member: use a tuple instead",
        CauseExample("seen = {}\nseen[[1]] = 2"),
        variants={
            "unhashable-key": "uses a list or a dictionary as a key: use a tuple",
        },
    ),
)
