"""An exercise's inputs are valid, reach the reference's boundaries, and are the same in every process."""

import ast
import json
import os
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest
from sandbox import needs_sandbox

from misstep.features.engines.choice import EngineChoice
from misstep.features.families.dry_run import DryRun
from misstep.features.inputs.candidates import Pool
from misstep.features.inputs.reference import Reference
from misstep.features.inputs.suite import suite_for
from misstep.features.inputs.vary_stdin import StdinVariations
from misstep.features.judging.tests import Origin
from misstep.features.program.program import Program
from misstep.features.program.submission import Case, Exercise, Submission

ALL_CASES = map(json.loads, (Path(__file__).parents[2] / "cases/programs.jsonl").read_bytes().splitlines())
CASES = [case for case in ALL_CASES if case["kind"] in ("weak made-up inputs", "the reference itself")]
both_engines = pytest.mark.parametrize("engine", ["monty", pytest.param("cpython", marks=needs_sandbox)])

ACCOUNT = """\
class Account:
    def __init__(self, balance):
        self.balance = balance
    def withdraw(self, amount):
        if amount <= self.balance:
            self.balance -= amount
    def left(self):
        return self.balance
"""
CIRCLE = """\
class Circle:
    def __init__(self, centre, radius):
        self.centre = centre
        self.radius = radius
    def holds(self, point):
        return (point.x - self.centre.x) ** 2 + (point.y - self.centre.y) ** 2 < self.radius ** 2
"""
TOTALS = """\
def totals(regions):
    return {name: sum(towns.values()) for name, towns in regions.items()}
"""
UNTIL_ZERO = "total = 0\nn = int(input())\nwhile n != 0:\n    total += n\n    n = int(input())\nprint(total)\n"
COST = "print(sum(int(line.split(',')[1]) for line in open('cost.csv')))"


def probes(engine="auto", origins=tuple(Origin), **exercise):
    suite = suite_for(Exercise(**exercise), EngineChoice(engine).engine())
    return [probe for probe in suite.probes if probe.origin in origins]


def ordinary(**exercise):
    found = probes(origins=(Origin.VARIATION, Origin.MADE_UP), **exercise)
    assert len(found) >= 5
    return [probe.case for probe in found]


def verdict(code, engine="auto", **exercise):
    """The first failure on an input other than an edge case."""
    family = DryRun().with_run_time_settings(engine=EngineChoice(engine))
    measurement = family.measure(Submission(code, Exercise(**exercise)))
    assert measurement.facts["ran"]
    edges = {probe.case for probe in probes(engine, [Origin.EDGE], **exercise)}
    failures = [finding for finding in measurement.findings if finding.case not in edges]
    return (failures[0].exception or "LogicError") if failures else "No error"


def arguments(case):
    return ast.literal_eval(case.call[case.call.index("f(") + 1 : -1])


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["what"])
def test_small_cases(case):
    examples = [Case(**test) for test in case.get("tests", [])]
    assert verdict(case["code"], reference=case["reference"], examples=examples) == case["label"]


@both_engines
@pytest.mark.parametrize(
    ("reference", "right", "wrong"),
    [
        ("def f(a, b):\n    return 'big' if 3 * a + b >= 1000 else 'small'", ">=", ">"),
        ("n = int(input())\nprint('in' if n * n <= 6241 else 'out')", "<=", "<"),
        (ACCOUNT, "<=", "<"),
        (CIRCLE, "2 + (", "2 - ("),
        (TOTALS, "sum(", "max("),
        (UNTIL_ZERO, "total += n", "total = n"),
        ("def f(items):\n    items.sort()", "sort()", "reverse()"),
        ("def f(people):\n    return [p['name'] for p in people if p['age'] >= 18]", ">=", ">"),
        ("table = [i * i for i in range(20000)]\nprint(table[int(input())])", "i * i", "i + i"),
    ],
)
def test_a_slip_is_seen_with_no_example(engine, reference, right, wrong):
    assert verdict(reference, engine, reference=reference) == "No error"
    assert verdict(reference.replace(right, wrong), engine, reference=reference) == "LogicError"


@needs_sandbox
@pytest.mark.parametrize("examples", [(), (Case(call="print(f(np.array([[1, 2], [3, 4]])))", expected="[4 6]"),)])
def test_arrays_are_arguments(examples):
    reference = "import numpy as np\ndef f(table):\n    return table.sum(axis=0)"
    right = "import numpy as np\ndef f(table):\n    return table.T.sum(axis=1)"
    assert verdict(right, reference=reference, examples=examples) == "No error"
    wrong = "import numpy as np\ndef f(table):\n    return table[0] + table[1]"
    assert verdict(wrong, reference=reference, examples=examples) == "LogicError"


@needs_sandbox
@pytest.mark.parametrize(
    "given",
    [
        {"examples": [Case(expected="9", files={"cost.csv": "tea,2\nbun,3\njam,4\n"})]},
        {"files": {"cost.csv": "tea,2\nbun,3\njam,4\n"}},
        {"statement": "The file is like this:\n```\ntea,2\nbun,3\njam,4\n```"},
    ],
)
def test_files_vary(given):
    assert verdict(COST, reference=COST, **given) == "No error"
    assert verdict("print(9)", reference=COST, **given) == "LogicError"


def test_a_helper_is_never_called():
    reference = "def is_odd(n):\n    return n % 2\ndef odds(xs):\n    return [x for x in xs if is_odd(x)]"
    calls = [probe.case.call for probe in probes(reference=reference, statement="Write odds; is_odd may help.")]
    assert calls
    assert not any("is_odd" in call for call in calls)


def test_a_function_that_nothing_asks_for_may_be_missing():
    low, high = "def low(xs):\n    return min(xs)\n", "def high(xs):\n    return max(xs)\n"
    exercise = {"reference": low + high, "examples": [Case(call="print(low([4, 2]))", expected="2")]}
    assert verdict(low, **exercise) == "No error"
    assert verdict(low, statement="Write low and high.", **exercise) == "NameError"


def test_a_word_may_end_lines_of_several_fields():
    reference = (
        "total = 0\nwhile True:\n    line = input()\n    if line == 'end':\n        break\n"
        "    name, count = line.split()\n    total += int(count)\nprint(total)"
    )
    assert all(case.stdin.endswith("\nend\n") for case in ordinary(reference=reference))


def test_a_memo_is_not_an_argument():
    reference = "def f(n, memo={}):\n    return 1 if n < 2 else n * f(n - 1)"
    assert verdict("import math\nf = math.factorial", reference=reference) == "No error"


def test_ordinary_inputs_keep_what_the_example_keeps():
    example = Case(call="print(f([1, 3, 5, 8], [2, 9, 4, 7]))", expected="39")
    for case in ordinary(reference="def f(a, b):\n    return sum(a) + sum(b)", examples=[example]):
        first, second = arguments(case)
        assert first == sorted(set(first))
        assert len(first) == len(second) == len(set(second))
        assert min(first + second) > 0


@pytest.mark.parametrize(
    ("example", "other", "doubt"),
    [
        ("[[1,2],[3,5],[4,9]]", "[[1,2],[5,3],[4,9]]", "order of a pair"),
        ("[[1,0,4],[0,1,2],[4,2,1]]", "[[1,0,4],[2,1,2],[4,2,1]]", "symmetric"),
        ("[[1,0,4],[3,1,2],[4,2,1]]", "[[1,0,4],[3,2,2],[4,2,1]]", "constant diagonal"),
        ("2 7 7 2 7 2", "2 7 5 2 7 2", "two values"),
        ("23:59", "23:60", "time"),
        ("1999-11-30", "1999-13-30", "date"),
        ("5 9 4\n2", "5 9 4\n4", "within the length"),
    ],
)
def test_a_broken_promise_of_the_example_is_a_doubt(example, other, doubt):
    variations = StdinVariations(example, None, Random(0))
    assert variations.doubts_about(other) >= {doubt}
    assert not variations.doubts_about(example)


@pytest.mark.parametrize(
    ("reference", "example", "code", "is_varied_data"),
    [
        ("print(max(map(int, input().split())))", Case("9 2 5\n", expected="9"), "print(input().split()[0])", True),
        ("print(max(map(int, input().split())))", Case("9 2 5\n", expected="9"), "print(input().split()[-1])", False),
        ("print(int(input()) * 2)", Case("2\n", expected="4"), "print(int(input()) ** 2)", False),
        ("print(int(input()) * 2)", Case("2\n", expected="4"), "print(4 if input() == '2' else nothing)", False),
        ("print(int(input()) * 2)", Case("2\n", expected="4"), "print(4 if input() == '2' else input())", True),
    ],
)
def test_a_failure_that_only_varied_data_shows_is_marked(reference, example, code, is_varied_data):
    findings = DryRun().measure(Submission(code, Exercise(reference=reference, examples=[example]))).findings
    assert findings[0].on_varied_data == is_varied_data


@needs_sandbox
@pytest.mark.parametrize(("reference", "is_short"), [("print(1)", True), ("for _ in range(20_000): x = 1", False)])
def test_the_backstop_is_short_only_beside_a_quick_reference(reference, is_short):
    suite = suite_for(Exercise(reference=reference, examples=[Case(expected="1")]), EngineChoice().engine())
    assert bool(suite.backstop) == is_short


@pytest.mark.parametrize("examples", [(), (Case("4\n7\n2\n0\n", expected="13"),)])
def test_the_sentinel_ends_every_input(examples):
    for case in ordinary(reference=UNTIL_ZERO, examples=examples):
        numbers = case.stdin.split()
        assert numbers.index("0") == len(numbers) - 1


@pytest.mark.parametrize("examples", [(), (Case("30\n", expected="15.0"),)])
def test_a_fraction_is_an_edge_case(examples):
    exercise = {"reference": "print(float(input()) / 2)", "examples": examples}
    assert not any("." in case.stdin for case in ordinary(**exercise))
    assert any("." in probe.case.stdin for probe in probes(origins=[Origin.EDGE], **exercise))


@pytest.mark.parametrize(("width", "height"), [("Width: ", "Height: "), ("How wide? ", "How high? ")])
def test_a_statement_may_show_prompts(width, height):
    reference = "w = int(input('Width: '))\nh = int(input('Height: '))\nprint('Area', w * h)"
    statement = f"Like so:\n```\n{width}17\n{height}3\nArea 51\n{width}2\n{height}4\nArea 8\n```"
    found = probes(origins=[Origin.STATEMENT], reference=reference, statement=statement)
    assert [probe.case.stdin for probe in found] == ["17\n3\n", "2\n4\n"]


@pytest.mark.parametrize(
    ("given", "shown", "taken"),
    [("4,5\n", "1,2", ["1,2\n"]), ("[4,5]\n", "1,2", []), ("4,5\n", "[1,2]", ["1,2\n"]), ("1,2\n", "1,2 ", [])],
)
def test_a_statement_adds_only_new_examples_that_are_written_like_the_given_ones(given, shown, taken):
    found = probes(
        origins=[Origin.STATEMENT],
        reference="print(sum(eval(input())))",
        statement=f"Input:\n```\n{shown}\n```\nOutput:\n```\n3\n```",
        examples=[Case(given)],
    )
    assert [probe.case.stdin for probe in found] == taken


def test_values_in_a_statement_are_an_example_if_the_reference_agrees():
    statement = "For `[3, 1, 2]` it gives `[2, 1, 3]`, unlike `[7, 8]` and `[9]`."
    found = probes(origins=[Origin.STATEMENT], reference="def f(a):\n    return a[::-1]", statement=statement)
    assert [probe.case.call for probe in found] == ["print(repr(f([3, 1, 2])))"]


def test_more_effort_gives_more_candidates():
    exercise = Exercise(reference="print(input()[::-1])")
    reference = Reference(EngineChoice().engine(), exercise, Program(exercise.reference))
    assert len(Pool(reference, [], effort=4).probes) > len(Pool(reference, []).probes)


def test_inputs_do_not_depend_on_the_hash_seed():
    script = (
        "import sys\n"
        "from misstep.features.program.submission import Exercise\n"
        "from misstep.features.engines.choice import EngineChoice\n"
        "from misstep.features.inputs.suite import suite_for\n"
        "for source in sys.argv[1:]:\n"
        "    print([probe.case for probe in suite_for(Exercise(reference=source), EngineChoice().engine()).probes])"
    )
    command = [sys.executable, "-c", script, ACCOUNT, CIRCLE, TOTALS, UNTIL_ZERO]
    outputs = {subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12"}
    assert len(outputs) == 1
