"""Inputs come from examples, statements and the reference, and show how a program differs from it."""

from random import Random

import pytest

from misstep.features.causes.output_advice import difference
from misstep.features.engines.choice import EngineChoice
from misstep.features.families.dry_run import DryRun
from misstep.features.inputs.survey import Survey
from misstep.features.inputs.vary_calls import CallVariations
from misstep.features.program.lookup import looks_answers_up
from misstep.features.program.program import Program
from misstep.features.program.submission import Case, Exercise, Submission

TOTAL = "n = int(input())\nprint(sum(map(int, input().split())))\n"
LARGEST = """\
def largest(numbers):
    if not numbers:
        return None
    best = numbers[0]
    for number in numbers:
        if number > best:
            best = number
    return best
"""
LOOKUP = "input()\ns = input()\nif s == '1 2 3':\n    print(6)\nelif s == '40 2':\n    print(42)\nelse:\n    print(s)\n"


def measure(code, engine="auto", **exercise):
    return DryRun().with_run_time_settings(engine=EngineChoice(engine)).measure(Submission(code, Exercise(**exercise)))


def test_variations_keep_the_counts_in_an_example():
    strict = "n = int(input())\na = input().split()\nassert len(a) == n\nprint(sum(int(x) for x in a))\n"
    measurement = measure(strict, reference=TOTAL, examples=(Case("4\n5 1 7 1\n", expected="14\n"),))
    assert measurement["agrees on variations"] == measurement["agrees on edge cases"] == 1
    assert measurement["inputs that agree"] > 10


def test_a_program_right_only_on_the_example_differs_on_variations():
    measurement = measure("print(14)", reference=TOTAL, examples=(Case("4\n5 1 7 1\n", expected="14\n"),))
    finding = measurement.findings[0]
    assert measurement["agrees on given examples"] == 1
    assert (finding.exception, finding.actual, finding.certain) == (None, "14", False)
    assert int(finding.case.expected) == sum(map(int, finding.case.stdin.split()[1:]))


@pytest.mark.parametrize(
    "statement",
    [
        "求和。\n### 样例输入\n```\n2\n40 2\n```\n### 样例输出\n```\n42\n```",
        "#### 样例1: 输入-输出\n```\n2\n40 2\n```\n```\n42\n```",
        "<p>Add.</p><pre><strong>Input:</strong>&nbsp;2\n40 2\n<strong>Output:</strong> 42\n</pre>",
        "求和。<br>输入样例：<br>2<br>40 2<br>输出样例：<br>42",
        "Add them.\r\n\r\nSample Input\r\n2\r\n\r\n40 2\r\n\r\nSample Output\r\n42\r\n\r\nHint: use a loop here.",
    ],
)
def test_examples_are_found_in_statements(statement):
    measurement = measure("input()\nprint(int(input()))", statement=statement, reference=TOTAL)
    assert measurement["raises on statement examples"] == 1
    assert measurement.findings[0].case == Case("2\n40 2\n", expected="42")


@pytest.mark.parametrize("examples", [(), (Case(call="print(repr(largest([4, 9, 2])))", expected="9\n"),)])
def test_a_function_meets_the_edge_cases(examples):
    unguarded = measure("def largest(a):\n    return sorted(a)[-1]\n", reference=LARGEST, examples=examples)
    assert unguarded["raises on special cases"] > 0
    assert unguarded.findings[0].case.call == "print(repr(largest([])))"
    from_zero = measure(
        "def largest(a):\n    return max([0, *a]) if a else None\n", reference=LARGEST, examples=examples
    )
    assert from_zero["differs on edge cases"] > 0
    assert measure(LARGEST, reference=LARGEST, examples=examples).findings == ()


def test_a_misnamed_function_has_no_line():
    finding = measure("def largst(a):\n    return max(a)\n", reference=LARGEST).findings[0]
    assert (finding.exception, finding.line, finding.cause) == ("NameError", None, "missing-function")


@pytest.mark.parametrize(
    ("reference", "code", "exception"),
    [
        ("a, b = input().split(',')\nprint(int(a) + int(b))", "print(int(input()) + int(input()))", "ValueError"),
        ("print(sum(eval(input())))", "a = input()\nb = input()", "EOFError"),
        ("print(float(input()) / 2)", "print(int(input()) / 2)", "ValueError"),
        ("print('pass' if int(input()) >= 60 else 'fail')", "print('pass' if int(input()) > 60 else 'fail')", None),
        ("print(input()[::-1])", "print(input('Word: ')[::-1])", None),
    ],
)
def test_inputs_are_made_up_from_the_reference(reference, code, exception):
    assert measure(code, reference=reference).findings[0].exception == exception
    assert measure(reference, reference=reference)["agrees on made-up inputs"] == 1


def test_the_prelude_runs_first_and_does_not_shift_lines():
    measurement = measure("x = 1\nprint(RATE / 0)\n", prelude="import math\nRATE = 2\n", reference="print(RATE)")
    assert (measurement.findings[0].exception, measurement.findings[0].line) == ("ZeroDivisionError", 2)


def test_a_reference_that_looks_answers_up_is_not_believed():
    measurement = measure(TOTAL, reference=LOOKUP, examples=(Case("3\n1 2 3\n", expected="6\n"),))
    assert measurement["reference looks its answers up"] == 1
    assert measurement.findings == ()


def test_an_honest_table_is_not_a_lookup():
    days = "n = int(input())\n" + "".join(f"if n == {n}:\n    print('day {n}')\n" for n in range(1, 8))
    tests = [Case(f"{n}\n") for n in range(1, 8)]
    assert not looks_answers_up(Program(days), tests)
    assert looks_answers_up(Program(LOOKUP))


def test_tests_expose_a_short_table():
    program = Program("n = int(input())\nif n == 5:\n    print(120)\nif n == 20:\n    print(3)\n")
    assert not looks_answers_up(program)
    assert looks_answers_up(program, [Case("5\n"), Case("20\n")])


@pytest.mark.parametrize(
    ("expected", "actual", "cause"),
    [
        ("3", "", "no-output"),
        ("3", "3\nNone", "prints-instead-of-returning"),
        ("1 2", "1\n2", "wrong-spacing"),
        ("Yes", "yes", "wrong-case"),
        ("1 2", "[1, 2]", "wrong-punctuation"),
        ("2", "2.0", "number-format"),
        ("83", "083", "number-format"),
        ("1" * 30, "1" * 29 + "7", "wrong-value"),
        ("5", "Enter n: 5", "extra-output"),
        ("5", "6", "off-by-one"),
        ("5", "9", "wrong-value"),
    ],
)
def test_differences_are_named(expected, actual, cause):
    assert difference(expected, actual) == cause


@pytest.mark.parametrize("expected", ["Yes\nNo\n", "Yes\r\nNo\r\n", "Yes \nNo \n"])
def test_line_ends_in_an_example_do_not_change_the_difference(expected):
    measurement = measure("print('yes')\nprint('no')", examples=(Case(expected=expected),))
    assert (measurement.findings[0].cause, measurement["first difference is wrong-case"]) == ("wrong-case", 1)


def test_a_reference_too_deep_to_rewrite_leaves_the_examples():
    reference = f"a = list(input())\ndel a[{'+'.join(['1'] * 400)}]"
    measurement = measure("print(input()[1:])", reference=reference, examples=(Case("ab\n", expected="b\n"),))
    assert measurement["agrees on given examples"] == measurement["reference cannot run"] == 1


def test_calls_in_a_statement_raise_no_warning(recwarn):
    code = "def size(text):\n    return len(text)"
    measurement = measure(code, reference=code, statement=r"size('\d') is 2, unlike size(1if a else 2).")
    assert measurement["examples that agree"] == 1
    assert not recwarn


def variations(argument):
    return list(CallVariations(f"f({argument})", Survey(Program("def f(a): pass")), Random(0)).ordinary(20))


def test_a_deeply_nested_argument_stays_small():
    assert max(map(len, variations("[" * 10 + "1" + "]" * 10))) < 2000


def test_sets_within_an_argument_are_written_in_order():
    argument = "({'k': ({'a', 'b', 'c', 'd', 'e', 'f', 'g'},)}, ())"
    assert set(variations(argument)) == {f"f({argument})"}


def test_a_reference_that_cannot_run_blames_no_program():
    reference = "import numpy as np\nvalues = list(map(int, input().split(',')))\nprint(np.sum(values))"
    right = measure("print(sum(map(int, input().split(','))))", "monty", reference=reference)
    assert right["reference cannot run"] == 1
    assert right.findings == ()


def test_a_parameter_that_is_used_in_a_lambda_gets_inputs():
    reference = "def shifted(values):\n    return sorted(values, key=lambda value: value + value)"
    assert measure(reference, reference=reference)["agrees on made-up inputs"] == 1
