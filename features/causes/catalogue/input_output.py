"""Reading input, and output that differs from what is expected."""

from misstep.features.causes.catalogue.cause import Cause, CauseExample

CAUSES = (
    Cause(
        "reads-too-much",
        "input",
        "asks for input when there is none left to read",
        CauseExample("a = input()\nb = input()\nprint(a, b)", stdin="1 2\n", expected="1 2"),
        variants={
            "reads-past-input": "reads input line {line}, but the input has only {lines}",
            "no-input": "calls input(), but the task gives the program nothing to read",
            "reads-for-ever": "starts a loop that reads input and never stops: is a `break` missing?",
        },
    ),
    Cause(
        "not-a-number",
        "input",
        "converts {text}, which it cannot read as a number",
        CauseExample("print(int(input()))", stdin="five\n", expected="5"),
        variants={
            "converts-word": "gives {name}() text that is not a number",
            "converts-blank": "gives blank text to {name}(): should the blanks be skipped?",
        },
    ),
    Cause(
        "decimal-to-int",
        "input",
        "gives int() the text {text}, which has a decimal point: did you mean float()?",
        CauseExample("print(int(input()))", stdin="2.5\n", expected="2.5"),
        variants={
            "converts-decimal": "gives text with a decimal point to int(): did you mean float()?",
            "tried": "reads a whole number, where the input may have decimals",
        },
    ),
    Cause(
        "input-not-split",
        "input",
        "converts the whole of {text} as one number",
        CauseExample("print(int(input()))", stdin="1 2\n", expected="3"),
        variants={
            "converts-several": "gives several values at once to {name}(): should the line be split first?",
            "converts-brackets": "gives text with brackets or quotes to {name}()",
            "separator": "splits the text in the wrong places",
            "layout": "reads the line in another form than it is given in",
        },
    ),
    Cause(
        "eval-of-text",
        "input",
        "evaluates input that is not a Python expression",
        CauseExample("print(eval(input()))", stdin="hello\n", expected="hello"),
        variants={
            "word": "evaluates the text `{name}` as if it were code",
            "evaluates-non-python": "gives {name}() text that is not a Python value",
            "evaluates-word": "gives {name}() a word without quotes, which is read as a variable: should it stay text?",
        },
    ),
    Cause(
        "no-output",
        "output",
        "prints nothing",
        CauseExample("answer = 42", expected="42"),
        variants={
            "never-prints": "never prints its answer: is a print() missing?",
            "exit-message": "gives its text to exit(), which writes it to stderr and not to the output",
            "returned": "returns the answer, where the task wants it printed",
            "dropped": "works out the answer, but does not print it",
        },
    ),
    Cause(
        "prints-no-value",
        "output",
        "prints None",
        CauseExample("print([2, 1].sort())"),
        variants={
            "object": "prints an object, not its value",
        },
    ),
    Cause(
        "output-form",
        "output",
        "prints something of another form than the example's output",
        CauseExample("print([42])", expected="42"),
    ),
    Cause(
        "wrong-spacing",
        "output",
        "gives the right text with other spaces or line breaks",
        CauseExample("print(1, 2)", expected="1\n2"),
    ),
    Cause(
        "wrong-case",
        "output",
        "gives the right words with other capital letters",
        CauseExample("print('yes')", expected="Yes"),
    ),
    Cause(
        "wrong-punctuation",
        "output",
        "gives the right words and numbers with other brackets, quotes or punctuation",
        CauseExample("print([1, 2])", expected="1 2"),
        variants={
            "no-words": "gives the wrong answer",
        },
    ),
    Cause(
        "number-format",
        "output",
        "gives a number that is written or rounded in another way",
        CauseExample("print(4 / 2)", expected="2"),
    ),
    Cause(
        "extra-output",
        "output",
        "gives more than is expected",
        CauseExample("print('The answer is', 42)", expected="42"),
        variants={
            "unexpected-prompt": "prints a prompt, which a judge may count as output: does the task ask for one?",
            "tried": "prints something that the task does not ask for",
        },
    ),
    Cause(
        "missing-output",
        "output",
        "gives only the start of what is expected",
        CauseExample("print(1, 2)", expected="1 2 3"),
    ),
    Cause(
        "wrong-order",
        "output",
        "gives the right words and numbers in another order or arrangement",
        CauseExample("print(2, 1)", expected="1 2"),
    ),
    Cause(
        "wrong-wording",
        "output",
        "gives the right numbers with other words",
        CauseExample("print('sum', 3)", expected="total 3"),
        variants={
            "in-a-word": "gives the wrong answer",
            "and-format": "writes a number in another way than is expected, and has other words around it",
        },
    ),
    Cause(
        "off-by-one",
        "wrong answers",
        "gives a number that is off by one",
        CauseExample("print(len(range(1, 5)))", expected="5"),
    ),
    Cause(
        "edge-result",
        "wrong answers",
        "returns the wrong result for {size} argument",
        CauseExample(
            "def first(a):\n    if len(a) == 0:\n        return 0\n    return a[0]",
            call="print(first([4, 5]))",
            expected="4",
            reference="def first(a):\n    if len(a) == 0:\n        return -1\n    return a[0]",
        ),
    ),
    Cause(
        "wrong-value",
        "wrong answers",
        "gives the wrong answer",
        CauseExample("print(2 + 5)", expected="10"),
        variants={
            "first-difference": "prints the first thing that differs from what is expected",
        },
    ),
)
