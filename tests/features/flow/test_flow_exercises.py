"""What the example, the reference and the prelude add."""

import pytest

from misstep.features.families.flow import Flow
from misstep.features.program.submission import Case, Exercise, Submission

LARGEST = "def largest(a):\n    if len(a) == 0:\n        return None\n    return max(a)"
CALL = Case(call="print(largest([3, 8, 1]))", expected="8\n")


def measure(code, reference="", example=None, prelude=""):
    exercise = Exercise(reference=reference, prelude=prelude, examples=(example,) if example else ())
    return Flow().measure(Submission(code, exercise))


def causes(*arguments, **options):
    return [(found.exception, found.cause) for found in measure(*arguments, **options).findings]


@pytest.mark.parametrize(
    ("code", "stdin", "expected"),
    [
        ("int(input())", "3 4\n", ("ValueError", "input-not-split")),
        ("int(input())", "3.5\r\n", ("ValueError", "decimal-to-int")),
        ("[int(x) for x in input().split(',')]", "[1,2]\n", ("ValueError", "input-not-split")),
        ("list(map(int, input().split(' ')))", "1 2 \n", ("ValueError", "not-a-number")),
        ("a, b = input().split()", "1,2\n", ("ValueError", "wrong-count-unpacked")),
        ("x = input().split()[2]", "1 2\n", ("IndexError", "index-out-of-range")),
        ("x = eval(input())", "1 2\n", ("SyntaxError", "eval-of-text")),
        ("x = eval(input())", "word\n", ("NameError", "eval-of-text")),
        ("eval(input()).sort()", "1,2\n", ("AttributeError", "no-such-attribute")),
        ("input()\ninput()", "1\n", ("EOFError", "reads-too-much")),
        ("for _ in range(2):\n    input()\ninput()", "1\n2\n", ("EOFError", "reads-too-much")),
    ],
)
def test_shape_of_the_input_decides(code, stdin, expected):
    assert causes(code, example=Case(stdin))[0] == expected
    assert expected not in causes(code)


@pytest.mark.parametrize(
    ("code", "stdin"),
    [
        ("print([int(x) for x in input()[1:-1].split(',')])", "[1, -2]\n"),
        ("s = input()\nprint(list(map(int, s[1:len(s) - 1].split(','))))", "[1,2]\n"),
        ("name, age = input().split()\nprint(name, int(age))", "ann 7\n"),
        ("import ast\nprint(ast.literal_eval(input())[0][1] + 1)", "[[1, 2], [3, 4]]\n"),
    ],
)
def test_reading_that_suits_the_input(code, stdin):
    assert causes(code, example=Case(stdin)) == []


def test_values_in_the_example_are_not_used():
    code = "n = int(input())\nif n == 17:\n    print(10 // (n - 17))"
    assert measure(code, example=Case("17\n")) == measure(code, example=Case("42\n"))


def test_reference_stands_in_for_the_example():
    reference = "a, b = map(int, input().split(','))\nprint(a + b)"
    found = measure("a = int(input())\nb = int(input())\nprint(a + b)", reference).findings
    assert [(f.exception, f.certain) for f in found] == [("ValueError", False), ("EOFError", False)]
    assert causes("print(sum(map(int, input().split(','))))", reference) == []


@pytest.mark.parametrize("example", [CALL, None])
@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("def biggest(a):\n    return max(a)", ("NameError", "missing-function")),
        ("def largest(a, n):\n    return max(a)", ("TypeError", "wrong-arguments")),
        ("def largest(a):\n    for i in range(a):\n        pass", ("TypeError", "whole-number-needed")),
        ("def largest(a):\n    return a[0]", ("IndexError", "index-out-of-range")),
        (
            "def largest(a):\n    for x in a:\n        r = x\n    return r",
            ("UnboundLocalError", "used-before-set"),
        ),
        ("def largest(a):\n    r = 0\n    for x in a:\n        r = max(r, x)\n    return r", (None, "edge-result")),
        ("def largest(a):\n    if a:\n        print(max(a))", (None, "returns-nothing")),
    ],
)
def test_function_exercise(code, expected, example):
    assert causes(code, LARGEST, example)[0] == expected


@pytest.mark.parametrize("example", [CALL, None])
def test_correct_function(example):
    assert (
        causes("def largest(v):\n    if v == []:\n        return None\n    return sorted(v)[-1]", LARGEST, example)
        == []
    )


def test_empty_argument_is_not_tried_where_the_reference_fails_on_it():
    assert causes("def largest(a):\n    return sorted(a)[-1]", "def largest(a):\n    return max(a)", CALL) == []


def test_prelude_defines_names_and_shifts_no_lines():
    found = measure(
        "print(double(limit))\nprint(other)", prelude="limit = 3\ndef double(n):\n    return 2 * n"
    ).findings
    assert [(f.line, f.cause) for f in found] == [(2, "undefined-name")]


@pytest.mark.parametrize(
    ("code", "feature"),
    [
        ("n = int(input())", "cause no-output/never-prints"),
        ("print(int(input()) / 2)", "prints unexpected float"),
        ("print(int(input('n? ')) // 2)", "cause extra-output/unexpected-prompt"),
        ("n = int(input())\nprint(n)\nprint(n // 2)", "prints more lines than expected"),
        ("n = input()\nprint(2)", "unused input lines"),
        ("if input() == '4 15':\n    print(2)\nelif input() == '7 31':\n    print(9)", "answers looked up"),
    ],
)
def test_signs_of_wrong_output(code, feature):
    reference, example = "print(int(input()) // 2)", Case("4\n", expected="2\n")
    assert feature in measure(code, reference, example)
    assert feature not in measure(reference, reference, example)


@pytest.mark.parametrize(
    "code",
    [
        "import sys\nsys.stdout.write(str(int(input()) // 2))",
        "from sys import stdout\nwrite = stdout.write\nwrite(str(int(input()) // 2))",
        "import sys\nsys.stdout.writelines([str(int(input()) // 2)])",
        "import sys\nsys.stdout.buffer.write(str(int(input()) // 2).encode())",
    ],
)
def test_writing_to_stdout_is_printing(code):
    measurement = measure(code, "print(int(input()) // 2)", Case("4\n", expected="2\n"))
    assert (measurement["prints"], measurement.findings) == (1, ())


def test_prompts_that_the_exercise_asks_for_are_no_fault():
    code = "print(int(input('Number: ')) * 2)"
    assert causes(code, code, Case("4\n", expected="Number: 8\n")) == []


@pytest.mark.parametrize("reference", ["print(7)", "print(input().split(','))"])
def test_guessed_input_claims_no_more_than_the_reference_shows(reference):
    assert causes("print([int(x) for x in input().split(', ')])", reference) == []


def test_lengths_decide_arithmetic_on_them():
    code = "def largest(a):\n    for i in range(len(a) // 2):\n        a[i]\n    return max(a) if a else None"
    assert causes(code, LARGEST, CALL) == []
