"""The inputs tell the reference from the programs near it, and compare only what can be compared."""

import json
from pathlib import Path

import pytest

from misstep.features.engines.choice import DEFAULT_ENGINE
from misstep.features.inputs import remembering
from misstep.features.inputs.remembering import remembered_deciding_inputs
from misstep.features.inputs.suite import make_suite, suite_for
from misstep.features.inputs.trying import dry_run
from misstep.features.judging.tests import Origin
from misstep.features.program.submission import Case, Exercise, Submission

CASES = [json.loads(line) for line in (Path(__file__).parents[2] / "cases/inputs.jsonl").read_bytes().splitlines()]
RARE = [case for case in CASES if case["kind"] == "a fault that only a rare input shows"]
LEAP = RARE[0]["reference"]
PERFECT = "n = int(input())\nprint('yes' if sum(d for d in range(1, n) if n % d == 0) == n else 'no')"
LARGEST = "def f(xs):\n    best = xs[0]\n    for x in xs:\n        if x > best:\n            best = x\n    return best"
ANAGRAM = "def f(a, b):\n    return sorted(a.lower()) == sorted(b.lower())"
BMI = "w = float(input())\nh = float(input())\nprint('high' if w / h ** 2 >= 25 else 'fine')"
DICE = "import random\ndef roll(n):\n    return [random.randint(1, 6) for _ in range(n)]"
SQUARE = "import turtle\npen = turtle.Turtle()\nfor _ in range(4):\n    pen.forward(50)\n    pen.left(90)\n"


def suite(**exercise):
    return suite_for(Exercise(**exercise), DEFAULT_ENGINE.engine())


def failures(code, **exercise):
    verdict = dry_run(Submission(code, Exercise(**exercise)), DEFAULT_ENGINE.engine())
    assert verdict.trials
    assert not verdict.gap
    return verdict.failures


def counting(code, **exercise):
    return [trial for trial in failures(code, **exercise) if trial.origin is not Origin.EDGE]


@pytest.mark.parametrize("case", RARE, ids=lambda case: case["what"])
def test_a_fault_that_only_a_rare_input_shows(case):
    assert counting(case["code"], reference=case["reference"])
    assert not failures(case["reference"], reference=case["reference"])


@pytest.mark.parametrize(
    ("reference", "example", "right", "wrong"),
    [
        (LEAP, Case("2024\n", expected="leap"), " or y % 400 == 0", ""),
        (PERFECT, Case("10\n", expected="no"), "range(1, n)", "range(1, n // 2)"),
        (LARGEST, Case(call="print(f([3, 9, 4]))", expected="9"), "xs[0]", "0"),
        (ANAGRAM, Case(call="print(f('tea', 'eat'))", expected="True"), "b.lower()", "b"),
        (BMI, Case("70\n2\n", expected="fine"), ">=", ">"),
    ],
)
def test_a_slip_is_seen_beside_an_example_that_hides_it(reference, example, right, wrong):
    found = counting(reference.replace(right, wrong), reference=reference, examples=[example])
    assert found
    assert not any(trial.origin.is_example for trial in found)


def test_an_input_that_the_reference_has_no_code_for_stays_an_edge_case():
    reference = "age = int(input())\nprint('child' if age < 18 else 'adult')"
    code = "age = int(input())\nprint('?' if age < 0 or age > 150 else 'child' if age < 18 else 'adult')"
    found = failures(code, reference=reference, examples=[Case("30\n", expected="adult")])
    assert {trial.origin for trial in found} == {Origin.EDGE}
    assert "151\n" in {trial.case.stdin for trial in found}


def test_a_word_that_the_reference_does_not_know_is_no_ordinary_input():
    reference = "def f(kind, n):\n    return n > 3 and kind == 'M' or n > 5 and kind == 'F'"
    code = "def f(kind, n):\n    return n > 3 if kind == 'M' else n > 5"
    assert not counting(code, reference=reference, examples=[Case(call="print(f('M', 4))", expected="True")])


def test_the_program_suggests_inputs_of_its_own():
    reference = "n = int(input())\nprint('big' if n > 500 else 'small')"
    code = "n = int(input())\nprint('big' if n > 500 or n == 317 else 'small')"
    [found] = counting(code, reference=reference)
    assert (found.origin, found.case.stdin) == (Origin.SUGGESTED, "317\n")


def test_a_pass_is_weak_where_no_input_reaches_most_of_the_reference():
    hard = "n = int(input())\nif n**3 % 1000003 == 777:\n    n = n * 2 + 5 if 40 < n < 90 else n // 3 - 7\nprint(1)"
    assert "slips that were planted" in suite(reference=hard).weakness
    assert suite(reference=LEAP).weakness == ""
    assert suite(reference="print('hello')").weakness == ""
    assert "only on the examples" in suite(examples=[Case("2\n", expected="4")]).weakness


@pytest.mark.parametrize(("answer", "is_smallest"), [("len(xs)", True), ("max(xs, default=0)", False)])
def test_an_empty_list_is_tried_and_has_an_answer_unless_an_item_is_picked(answer, is_smallest):
    examples = [Case(call="print(f([7, 9, 8]))", expected=str(3 if is_smallest else 9))]
    probes = suite(reference=f"def f(xs):\n    return {answer}", examples=examples).probes
    [empty] = [probe for probe in probes if "[]" in probe.case.call]
    assert empty.is_smallest == is_smallest


def test_the_search_is_made_once_and_a_damaged_file_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setenv("MISSTEP_CACHE", str(tmp_path))
    searches = []
    search = remembering.deciding_inputs
    monkeypatch.setattr(remembering, "deciding_inputs", lambda *given: searches.append(1) or search(*given))

    def made():
        found = make_suite(Exercise(reference=LEAP), DEFAULT_ENGINE.engine(), remembered_deciding_inputs)
        return found.probes, found.deciding.killed

    first = made()
    assert (made(), len(searches)) == (first, 1)
    [kept] = (tmp_path / "inputs").iterdir()
    assert "leap" not in kept.read_text()
    kept.write_text("[[[")
    assert (made(), len(searches)) == (first, 2)


def test_a_function_is_given_and_a_returned_one_is_called():
    reference = "def twice(f):\n    return lambda x: f(f(x))"
    right = "def twice(f):\n    def both(x):\n        return f(f(x))\n    return both"
    assert not failures(right, reference=reference)
    assert counting(right.replace("f(f(x))", "f(x)"), reference=reference)


def test_an_objects_description_is_not_compared():
    reference = "def evens(xs):\n    return filter(lambda x: x % 2 == 0, xs)"
    assert not failures("def evens(xs):\n    return (x for x in xs if x % 2 == 0)", reference=reference)
    assert suite(reference=reference).weakness


def test_of_random_values_only_the_form_is_compared():
    right = "import random\ndef roll(n):\n    return [random.choice([6, 5, 4, 3, 2, 1]) for _ in range(n)]"
    assert not failures(right, reference=DICE)
    assert counting(right.replace("range(n)", "range(n + 1)"), reference=DICE)
    assert counting(right.replace("return [", "[").replace("range(n)]", "range(n)]\n    return 3"), reference=DICE)
    assert "random" in suite(reference=DICE).weakness


def test_a_reference_that_seeds_itself_is_compared_in_full():
    reference = "import random\nrandom.seed(int(input()))\nprint(random.randint(1, 1000))"
    assert counting(reference.replace("1000", "500"), reference=reference)


def test_doctests_are_examples():
    reference = '''\
def adder(n):
    """
    >>> add_three = adder(3)
    >>> add_three(4711)
    4714
    >>> adder(1)(1)
    5
    """
    return lambda x: x + n
'''
    shown = [probe.case for probe in suite(reference=reference).probes if probe.origin.is_example]
    assert shown == [Case(call="add_three = adder(3)\nprint(repr(add_three(4711)))", expected="4714")]


@pytest.mark.parametrize("examples", [(), (Case(args=("2", "2"), expected="4"),)])
def test_arguments_are_varied_and_made_up(examples):
    reference = "import sys\nprint(int(sys.argv[1]) + int(sys.argv[2]))"
    assert not failures("from sys import argv\nprint(sum(map(int, argv[1:])))", reference=reference, examples=examples)
    assert counting(reference.replace("+", "*"), reference=reference, examples=examples)


def test_a_turtle_draws_with_no_screen():
    mirrored = (
        "from turtle import *\nspeed(0)\npu()\ngoto(9, 9)\npd()\nfor _ in range(8):\n    fd(50)\n    rt(90)\ndone()"
    )
    assert not failures(mirrored, reference=SQUARE)
    [misspelt] = failures(SQUARE.replace("forward", "foward"), reference=SQUARE)
    assert (misspelt.run.exception, misspelt.run.line) == ("AttributeError", 4)
    [crooked] = failures(SQUARE.replace("90", "45"), reference=SQUARE)
    assert crooked.difference == "wrong-file"


@pytest.mark.parametrize("opening", ["", "import sys, string\n"], ids=["plain", "in real Python"])
def test_an_exception_on_the_first_example_ends_the_dry_run(opening):
    exercise = Exercise(reference=LEAP, examples=[Case("2024\n", expected="leap")])

    def trials(code):
        return dry_run(Submission(opening + code + "\nset()" * bool(opening), exercise), DEFAULT_ENGINE.engine()).trials

    assert [trial.run.exception for trial in trials("print(1 / (int(input()) - 2024))")] == ["ZeroDivisionError"]
    assert len(trials("print(1 / (int(input()) - 2000))")) > 5
