"""Mistakes that are found by trying a small change, and seeing the wrong answer go."""

from misstep.features.causes.catalogue.cause import Cause, CauseExample

CAUSES = (
    Cause(
        "bound-off-by-one",
        "loops",
        "has a bound that is off by one",
        CauseExample("print(sum(range(1, int(input()))))", stdin="4\n", expected="10"),
        variants={
            "test": "has a bound that is off by one",
            "range-start": "starts its range one off",
            "range-end": "ends its range one off",
            "index": "uses a position that is off by one",
            "step": "adds or takes away a 1 too many",
        },
    ),
    Cause(
        "wrong-comparison",
        "conditions",
        "tests the wrong thing with `{name}`",
        CauseExample("print(int(input()) < 3)", stdin="7\n", expected="True", reference="print(3 < int(input()))"),
        variants={
            "reversed": "has its condition the wrong way round",
            "bare": "tests a value by itself, where it should compare it",
            "last-branch": "tests again, so some inputs take no branch",
        },
    ),
    Cause(
        "if-for-elif",
        "conditions",
        "tests again though an earlier branch was taken",
        CauseExample("n = 9\nif n > 5:\n    fee = 20\nif n > 0:\n    fee = 7\nprint(fee)", expected="20"),
        variants={
            "elif-for-if": "is skipped whenever an earlier branch is taken",
        },
    ),
    Cause(
        "wrong-keyword",
        "loops",
        "uses `{name}` where another statement is needed",
        CauseExample("for n in 'abc':\n    if n == 'a':\n        break\n    print(n)", expected="b\nc"),
    ),
    Cause(
        "wrong-indentation",
        "loops",
        "is in the wrong block",
        CauseExample("total = 0\nfor n in [3, 4]:\n    total += n\n    print(total)", expected="7"),
        variants={
            "in-loop": "is inside the loop, so it runs on every pass",
            "in-branch": "is inside a branch, so it is sometimes skipped",
            "outside": "comes after the block that it belongs in",
            "method": "is indented inside `{name}`, so it is no method of the class",
        },
    ),
    Cause(
        "wrong-place",
        "loops",
        "runs at the wrong moment",
        CauseExample("n = 'a'\nfor _ in 'xy':\n    n += 'b'\n    print(n)", expected="a\nab"),
        variants={
            "before-loop": "runs only once, before the loop",
            "before-definition": "runs before `{name}` has been defined",
            "outside-function": "makes `{name}` outside the function, so all calls share it",
        },
    ),
    Cause(
        "missing-statement",
        "wrong answers",
        "needs another statement after it",
        CauseExample("def double(n):\n    twice = n + n", call="print(double(4))", expected="8"),
        variants={
            "return": "ends the function without returning a value",
            "print": "ends the program without printing the answer",
            "step": "ends a pass of the loop without moving `{name}` on",
            "break": "lets the loop go on after the answer is found",
            "repeats": "adds an item that may be there already",
            "special-case": "is reached with no check for a special case",
            "otherwise": "leaves some inputs with no result",
        },
    ),
    Cause(
        "needless-statement",
        "wrong answers",
        "spoils the answer",
        CauseExample("def triple(n):\n    n = 2\n    return n * 3", call="print(triple(50))", expected="150"),
        variants={
            "parameter": "overwrites the parameter `{name}`, so the value given is lost",
            "read": "reads a line of input that is never used",
        },
    ),
    Cause(
        "wrong-operator",
        "arithmetic",
        "uses `{name}` where another operator is needed",
        CauseExample("print(20 + 7)", expected="13"),
    ),
    Cause(
        "wrong-precedence",
        "arithmetic",
        "calculates in another order than was meant",
        CauseExample("print(81 ** 1 / 2)", expected="9.0"),
    ),
    Cause(
        "wrong-constant",
        "wrong answers",
        "has `{name}` where another value is needed",
        CauseExample("print(5 ** 2)", expected="125"),
        variants={
            "start": "starts `{name}` at the wrong value",
            "list": "starts the list with items that do not belong in it",
            "result": "returns another value than the task asks for in this case",
            "variable": "has a fixed number where a variable is needed, so every pass does the same",
            "kind": "starts `{name}` as the wrong kind of value",
        },
    ),
    Cause(
        "wrong-text",
        "text",
        "has other text than the task asks for",
        CauseExample("print('Helo')", expected="Hello", reference="print('Hello')"),
        variants={
            "quoted": "has `{name}` inside quotes, where it is plain text and not the variable",
            "case": "has other capital letters than the task asks for",
        },
    ),
    Cause(
        "wrong-variable",
        "names and scope",
        "uses `{name}` where another variable is needed",
        CauseExample("def area(width, height):\n    return width * width", call="print(area(3, 7))", expected="21"),
    ),
    Cause(
        "wrong-function",
        "functions",
        "calls `{name}` where another function is needed",
        CauseExample("print(min(3, 8))", expected="8"),
        variants={
            "needless": "spoils a value with `{name}`",
        },
    ),
    Cause(
        "missing-call",
        "types",
        "uses a value without a call that it needs first",
        CauseExample("print(reversed([1, 2]))", expected="[2, 1]"),
        variants={
            "lazy": "uses the result of {name}(), which is not a list",
            "generator": "makes a generator, which is not a list and is used up once read",
            "range": "goes through these values only, not those between them",
            "text": "keeps text, where a number is needed",
            "number": "uses a number, where text is needed",
            "step": "leaves out a step that this value needs",
        },
    ),
    Cause(
        "misplaced-arguments",
        "functions",
        "gives `{name}` the wrong arguments",
        CauseExample("print(pow(2, 5))", expected="25"),
        variants={
            "parameters": "takes its parameters in another order than the task gives them",
        },
    ),
    Cause(
        "wrong-expression",
        "wrong answers",
        "works out the wrong value",
        CauseExample("print([int(input())])", stdin="4\n", expected="4"),
        variants={
            "condition": "has the wrong condition",
            "order": "has two values the wrong way round",
            "slice": "takes the wrong part",
            "item": "picks out an item, where that is not needed",
            "in-list": "puts a value in a list of its own",
            "statement": "does something other than the task needs",
        },
    ),
)
