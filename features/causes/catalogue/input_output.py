"""Reading input, and output that differs from what is expected."""

from misstep.features.causes.catalogue.cause import Cause, CauseExample

CAUSES = (
    Cause(
        "reads-too-much",
        "input",
        "reads after the input has ended: call input() once a line, and split() values that share one",
        CauseExample("a = input()\nb = input()\nprint(a, b)", stdin="1 2\n", expected="1 2"),
        variants={
            "reads-past-input": "reads input line {line}, but the input has only {lines}: check how it is laid out",
            "reads-for-ever": "starts a loop that reads input and never stops: add a way out",
        },
    ),
    Cause(
        "not-a-number",
        "input",
        "converts {text}, which is not a number: check what is read and how it is split",
        CauseExample("print(int(input()))", stdin="five\n", expected="5"),
        variants={
            "converts-word": "gives {name}() text that is not a number: convert only digits",
            "converts-blank": "gives blank text to {name}(): use split() with no argument, or skip the blanks",
        },
    ),
    Cause(
        "decimal-to-int",
        "input",
        "gives int() the text {text}, which has a decimal point: use float()",
        CauseExample("print(int(input()))", stdin="2.5\n", expected="2.5"),
        variants={
            "converts-decimal": "gives text with a decimal point to int(): use float()",
        },
    ),
    Cause(
        "input-not-split",
        "input",
        "converts {text} as one number: split the line as the input is laid out",
        CauseExample("print(int(input()))", stdin="1 2\n", expected="3"),
        variants={
            "converts-several": "gives several values at once to {name}(): split the line where they are separated",
            "converts-brackets": "gives text with brackets or quotes to {name}(): remove them first",
        },
    ),
    Cause(
        "eval-of-text",
        "input",
        "evaluates input that is not a Python expression: use split() and int() in place of eval()",
        CauseExample("print(eval(input()))", stdin="hello\n", expected="hello"),
        variants={
            "word": "evaluates the text `{name}` as if it were code: use input() without eval() for text",
            "evaluates-non-python": (
                "gives {name}() text that is not a Python value: split the line and convert each part"
            ),
            "evaluates-word": "gives {name}() a word without quotes, which is read as a variable: keep it as text",
        },
    ),
    Cause(
        "no-output",
        "output",
        "prints nothing: print the result",
        CauseExample("answer = 42", expected="42"),
        variants={
            "never-prints": "never prints its answer: use print()",
        },
    ),
    Cause(
        "prints-no-value",
        "output",
        "prints None: return a value from the function",
        CauseExample("print([2, 1].sort())"),
        variants={
            "object": "prints an object, not its value",
        },
    ),
    Cause(
        "output-form",
        "output",
        "prints something of another form than the example's output: compare the two",
        CauseExample("print([42])", expected="42"),
    ),
    Cause(
        "wrong-spacing",
        "output",
        "prints the right values with the wrong spaces or line breaks: check `sep` and `end`",
        CauseExample("print(1, 2)", expected="1\n2"),
    ),
    Cause(
        "wrong-case",
        "output",
        "prints the right words with the wrong capital letters",
        CauseExample("print('yes')", expected="Yes"),
    ),
    Cause(
        "wrong-punctuation",
        "output",
        "prints the right values with other brackets, quotes or punctuation than the task asks for",
        CauseExample("print([1, 2])", expected="1 2"),
    ),
    Cause(
        "number-format",
        "output",
        "prints the right number in another form, such as 2.0 for 2: check rounding, `/` and `//`",
        CauseExample("print(4 / 2)", expected="2"),
    ),
    Cause(
        "extra-output",
        "output",
        "prints more than the task asks for: remove prompts and extra print() calls",
        CauseExample("print('The answer is', 42)", expected="42"),
        variants={
            "unexpected-prompt": (
                "prints a prompt, which a judge may count as output: use input() with nothing in the brackets"
            ),
        },
    ),
    Cause(
        "missing-output",
        "output",
        "prints only part of the answer: check where the loop or the function stops",
        CauseExample("print(1, 2)", expected="1 2 3"),
    ),
    Cause(
        "wrong-order",
        "output",
        "prints the right values in the wrong order",
        CauseExample("print(2, 1)", expected="1 2"),
    ),
    Cause(
        "wrong-wording",
        "output",
        "prints the right numbers with other words than the task asks for",
        CauseExample("print('sum', 3)", expected="total 3"),
    ),
    Cause(
        "off-by-one",
        "wrong answers",
        "gives a number that is off by one: check where counting starts and stops",
        CauseExample("print(len(range(1, 5)))", expected="5"),
    ),
    Cause(
        "edge-result",
        "wrong answers",
        "returns the wrong result for {size} argument: handle that case",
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
        "gives the wrong answer: follow it by hand on this input",
        CauseExample("print(2 + 5)", expected="10"),
    ),
)
