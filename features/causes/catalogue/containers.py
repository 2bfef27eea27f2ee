"""Lists, dictionaries and other containers."""

from misstep.features.causes.catalogue.cause import Cause, CauseExample

CAUSES = (
    Cause(
        "index-out-of-range",
        "lists and indexes",
        "asks for {what}, which is not there",
        CauseExample("a = [1, 2]\nprint(a[2])"),
        variants={
            "store-past-end": "stores past the end of {what}: did you mean append(), which makes a list longer?",
            "index-past-end": "asks for index {index} of {what}, whose length is {length}: indexes start at 0",
            "loop": "goes past the end of {what}",
            **dict.fromkeys(
                ("index-is-length", "index-reaches-length", "stride-reaches-length"),
                "goes past the end of {what}: its last index is its length minus 1",
            ),
            "index-into-empty": "indexes {what}, which is empty",
            "store-into-empty": "indexes {what}, which is empty: did you mean to add an item, with append()?",
            "index-may-be-empty": "indexes {what}, which may be empty",
            "index-is-count": "may go past the end of {what}: indexes start at 0",
            "index-reaches-count": "may go past the end of {what}",
            "item-as-index": (
                "uses an item of {what} as an index into it: is the loop variable already the item that you want?"
            ),
            **dict.fromkeys(
                ("unchecked-counter", "unchecked-counter-in-test"),
                "indexes {what} with a counter that has not been checked against its length",
            ),
            "shrinks-while-indexed": "shortens a list while counting up to its old length",
            "read": "reads past the end of `{name}`: the last index is its length less one",
            "tried": "stores into a place that the list does not have yet",
            "unchecked": "does not check first that `{name}` is long enough",
        },
    ),
    Cause(
        "not-indexable",
        "lists and indexes",
        "uses [ ] on {what}, which is {kind}: a list or text is needed",
        CauseExample("n = 123\nprint(n[0])"),
        variants={
            "function": "uses [ ] on {what}, which is {kind}: did you mean to call it, with round brackets?",
            "unordered": "uses [ ] on {what}, which is {kind}: did you mean to make it a list first, with list()?",
            "none": "uses [ ] on {what}, which is {kind}: did it come from a method such as sort(), which gives None?",
            "indexes-a-type": "uses [ ] on `list` itself: did you mean a list of your own?",
        },
    ),
    Cause(
        "changes-immutable",
        "lists and indexes",
        "changes part of {kind}, which cannot be changed",
        CauseExample("word = 'cat'\nword[0] = 'b'"),
        variants={
            "immutable": "changes part of {what}, but {kind} cannot be changed",
            "delete": "deletes part of {kind}, which cannot be changed",
        },
    ),
    Cause(
        "empty-sequence",
        "lists and indexes",
        "is given something empty",
        CauseExample("print(max([]))"),
        variants={
            "pop": "takes an item from an empty list",
            "extreme": "takes {name}() of something empty",
            "method": "uses {name}() on something empty",
            "may-be-empty": "takes {name}() of a list that may be empty",
        },
    ),
    Cause(
        "value-not-found",
        "lists and indexes",
        "looks for a value that is not there",
        CauseExample("print([1, 2].index('1'))"),
        variants={
            "item-of-wrong-kind": "looks for {kind} among items that are each {other}",
        },
    ),
    Cause(
        "wrong-count-unpacked",
        "lists and indexes",
        "gets {amount} values for its variables",
        CauseExample("a, b = 1, 2, 3"),
        variants={
            "unpack-count": "unpacks {what} of length {length} into {wanted} variables",
        },
    ),
    Cause(
        "missing-key",
        "dictionaries and sets",
        "looks for the key {key} in {what}, which lacks it",
        CauseExample("ages = {'ann': 7}\nprint(ages['bob'])"),
        variants={
            "empty": "reads a key of {what} before storing it: should a new key get a first value?",
            "literal": "reads a key that {what} does not have: is it spelt right?",
            "key-known-missing": "reads a key just found missing from {what}: should it be stored first?",
            "key-of-wrong-kind": "looks up {kind} in {what}, where each key is {other}: should the key be converted?",
            "unquoted": "looks for a key that {what} lacks",
            "tried": "does not allow for a key that is not there yet",
        },
    ),
    Cause(
        "unhashable",
        "dictionaries and sets",
        "uses {kind} as a key or set member, which it cannot be",
        CauseExample("seen = {}\nseen[[1]] = 2"),
        variants={
            "unhashable-key": "uses a list or a dictionary as a key",
            "own-class": "uses {kind} as a key or set member, but its class defines `__eq__` and no `__hash__`",
        },
    ),
)
