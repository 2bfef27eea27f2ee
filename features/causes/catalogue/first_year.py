"""Mistakes behind a crash, or in a program's structure, that are named only once a change is seen to mend them."""

from misstep.features.causes.catalogue.cause import Cause, CauseExample

_JAR = "class Jar:\n    def __init__(self):\n        self.size = 2\n    def size(self):\n        return self.size"

CAUSES = (
    Cause(
        "wrong-name",
        "names and scope",
        "has the wrong name",
        CauseExample("def twice(n):\n    return 2 * number", call="print(twice(4))", expected="8"),
        variants={
            "misspelt": "has a misspelt name",
            "binding": "calls a variable `{name}`, but the code below knows it by another name",
            "function": "gives another name to its definition than the tests use",
            "method": "has the wrong name for a method or an attribute",
            "special": "misspells the name of a special method, so Python never calls it",
            "unquoted": "has text with no quotes around it",
            "digit": "has a letter in place of a digit",
            "file": "misspells the file's name",
        },
    ),
    Cause(
        "no-first-value",
        "names and scope",
        "needs a starting value for `{name}`",
        CauseExample("for n in [3, 4]:\n    total += n\nprint(total)", expected="7"),
    ),
    Cause(
        "item-or-position",
        "lists and indexes",
        "goes through the items, where the loop needs their positions",
        CauseExample("a = [5, 6]\nfor x in a:\n    print(a[x])", expected="5\n6"),
        variants={
            "item": "uses `{name}` as a position, but it is already the item itself",
            "position": "uses `{name}` itself, where the item that it picks out is needed",
            "whole": "uses the whole of `{name}`, where one item of it is needed",
            "count": "needs a range to count through",
            "length": "uses a list or text itself, where its length is needed",
            "range-of-items": "gives range() the items themselves, which a loop can go through directly",
        },
    ),
    Cause(
        "wrong-brackets",
        "syntax",
        "has the wrong brackets",
        CauseExample("a = [5, 6]\nprint(a(1))", expected="6"),
        variants={
            "round": "has round brackets, which call, where square ones are needed to pick an item",
            "square": "has square brackets, which pick an item, where round ones are needed to call",
            "comma": "has a comma between two indexes",
            "product": "multiplies without a sign",
            "star": "multiplies by a function, where it should call it",
            "called": "calls `{name}`, where the function itself is needed, without brackets",
        },
    ),
    Cause(
        "decimal-comma",
        "arithmetic",
        "writes a decimal with a comma, which makes two values of it",
        CauseExample("half = 8 * 0,5\nprint(half)", expected="4.0"),
    ),
    Cause(
        "left-over-code",
        "functions",
        "runs as soon as the program is loaded, though the tests only need its definitions",
        CauseExample("def twice(n):\n    return 2 * n\nprint(twice(x))", call="print(twice(4))", expected="8"),
    ),
    Cause(
        "never-called",
        "functions",
        "defines `{name}`, but nothing calls it",
        CauseExample("def main():\n    print('hi')", expected="hi"),
        variants={
            "guard": "misspells the test for being run as a program, so the lines under it never run",
        },
    ),
    Cause(
        "not-written",
        "functions",
        "raises NotImplementedError, so this part is not written yet",
        CauseExample("def twice(n):\n    pass", call="print(twice(4))", expected="8"),
        variants={
            "empty": "defines `{name}`, whose code is not written yet",
        },
    ),
    Cause(
        "attribute-hides-method",
        "classes",
        "stores a value in `self.{name}`, which hides the method of that name",
        CauseExample(_JAR, call="print(Jar().size())", expected="2"),
    ),
    Cause(
        "one-error-caught",
        "exceptions",
        "joins errors with `and` or `or`, which catches only one of them",
        CauseExample("try:\n    int('a')\nexcept ValueError and KeyError:\n    print('no')", expected="no"),
        variants={
            "unlisted": "does not catch this kind of error",
        },
    ),
    Cause(
        "exception-not-raised",
        "exceptions",
        "makes an exception, but does not raise it",
        CauseExample("try:\n    ValueError('no')\nexcept ValueError:\n    print('caught')", expected="caught"),
    ),
    Cause(
        "wrong-prompt",
        "input",
        "differs from what is expected only in its prompts",
        CauseExample("print(input('n:'))", stdin="4\n", expected="n: 4", reference="print(input('n: '))"),
        variants={
            "space": "has a prompt whose spaces differ from the task's, and only prompts are wrong",
            "wording": "has another prompt than the task asks for",
            "unwanted": "has a prompt, where the task asks for none",
        },
    ),
)
