"""Whole reasons: what happened, and the change that was tried. No model takes part."""

import json
from pathlib import Path

import pytest

from misstep.features.causes.mend import Effect
from misstep.features.engines.choice import DEFAULT_ENGINE
from misstep.features.families.dry_run import DryRun
from misstep.features.families.parsing import ParseOutcome
from misstep.features.program.submission import Case, Exercise, Submission
from misstep.features.repair.instructions import instruction
from misstep.features.repair.locating import Explanation, explained
from misstep.features.repair.standard import standard_for
from misstep.pipelines.diagnosis.reasons import from_finding

LINES = (Path(__file__).parents[2] / "cases" / "advice.jsonl").read_text(encoding="utf-8").splitlines()
# No run on the inputs given can show a failure in these.
UNSEEN = ("numpy mean for a float", "file opened for reading and written to", "return ValueError instead of raise")
CASES = [case for case in map(json.loads, LINES) if case["what"] not in UNSEEN]


def explanation_of(code, tests=(), reference="", fix=False):
    submission = Submission(code, Exercise(reference=reference, examples=[Case(**test) for test in tests]))
    if submission.program.failure:
        return Explanation(ParseOutcome().measure(submission).findings[0])
    shown = DryRun().measure(submission).findings[0]
    return explained(submission, standard_for(submission, DEFAULT_ENGINE.engine(), shown), shown, [], fix)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["what"])
def test_a_first_year_mistake_gets_its_line_and_its_mend(case):
    finding = explanation_of(case["code"], case["tests"], case["reference"]).finding
    reason = from_finding(finding).lower()
    assert finding.line in case.get("lines", [case.get("line") or finding.line])
    assert any(words.lower() in reason for words in case.get("must_say", [""]))
    assert not any(words.lower() in reason for words in case.get("must_not_say", []))


@pytest.mark.parametrize("case", [case for case in CASES if "fix_must_not_hold" in case], ids=lambda case: case["what"])
def test_a_fix_is_no_trick_and_leaves_the_reason_as_it_was(case):
    quick, searched = (explanation_of(case["code"], case["tests"], case["reference"], fix) for fix in (False, True))
    assert not any(code in searched.fix for code in case["fix_must_not_hold"])
    assert searched.finding == quick.finding


@pytest.mark.parametrize(
    ("code", "expected", "advice"),
    [
        ("d = {'a': 1}\nfor k in d.keys:\n    print(k)", "a", "write `for k in d.keys():`"),
        ("a = [5]\nfor i in len(a):\n    print(a[i])", "5", "write `for i in range(len(a)):`"),
        ("import math\nprint(sqrt(4))", "2.0", "write `print(math.sqrt(4))`"),
        ("print(math.floor(2.5))", "2", "add `import math` at the top"),
        ("import maht\nprint(maht.floor(2.5))", "2", "write `import math`"),
        ("a, b = 2, 3\nprint(ab)", "6", "write `print(a * b)`"),
        ("n = 0\ndef f():\n    n += 1\nf()\nprint(n)", "1", "add `global n` below line 2"),
        ("n = 2\nprint('n is ' + n)", "n is 2", "write `print('n is ' + str(n))`"),
        ("sum = 0\nsum = sum([1, 2])\nprint(sum)", "3", "write `my_sum = 0`"),
        ("a = [2, 1]\nprint(a.sort()[0])", "1", "write `print(sorted(a)[0])`"),
        ("print('ab'.uper())", "AB", "write `print('ab'.upper())`"),
        ("d = {}\nd['a'] += 1\nprint(d)", "{'a': 1}", "write `d['a'] = d.get('a', 0) + 1`"),
        ("d = []\nd['a'] = 1\nprint(d)", "{'a': 1}", "line 1 starts `d` as the wrong kind of value: write `d = {}`"),
        ("print(4(2 + 1))", "12", "write `print(4 * (2 + 1))`"),
        ("f()\ndef f():\n    print(1)", "1", "move it below line 3"),
        ("def len(a):\n    return len(a)\nprint(len('ab'))", "2", "write `return builtins.len(a)`"),
        ("a = [1, 2]\nprint(a)", "1 2", "write `print(*a)`"),
        ("a = [1, 2]\nprint(*a)", "12", "write `print(*a, sep='')`"),
        ("s = '380'\nprint(s[::-1])", "83", "write `print(int(s[::-1]))`"),
        ("n = 2\nprint(n > 1)", "true", "write `print(str(n > 1).lower())`"),
        ("def f():\n    for i in (1, 2):\n        print(i)\nprint(f())", "1\n2", "write `f()`"),
        ("print('Helo, ' + 'Bo')", "Hello, Bo", "write `print('Hello, ' + 'Bo')`"),
    ],
)
def test_the_advice_is_the_edit_that_worked(code, expected, advice):
    finding = explanation_of(code, [{"expected": expected}]).finding
    assert advice in finding.message_with_change
    assert finding.mend.effect is Effect.PASSES
    assert "write" not in finding.message


def test_where_no_edit_helps_only_what_happened_is_said():
    finding = explanation_of("a = [1]\nprint(a[5])", [{"expected": "quince"}]).finding
    assert (finding.mend, finding.message_with_change) == (None, "asks for `a[5]`, which is not there")


def test_an_exercise_that_reads_nothing_is_not_told_how_to_read():
    code = "def f(n):\n    return 2 * n\nprint(f(int(input())))"
    said = explanation_of(code, [{"call": "print(f(2))", "expected": "4"}]).finding.message_with_change
    assert said.startswith("calls input(), but the task gives the program nothing to read; it runs as soon as")


def test_with_no_output_to_check_only_an_evident_edit_is_advised():
    assert explanation_of("total = 1\nprint(totla)").finding.mend.effect is Effect.RUNS
    assert explanation_of("total = 1\nprint(speed)").finding.mend is None


def test_an_edit_that_only_removes_the_error_says_so():
    finding = explanation_of("print(math.pi)", [{"expected": "quince"}]).finding
    assert finding.message_with_change.endswith("though something else is wrong too")


def test_every_branch_with_the_mistake_is_mended_and_no_bound_is_moved():
    right = "def f(n):\n    if n >= 80:\n        return 'A'\n    elif n >= 70:\n        return 'B'\n    return 'C'"
    tests = [{"call": "print(f(80))", "expected": "A"}, {"call": "print(f(75))", "expected": "B"}]
    assert explanation_of(right.replace(">=", ">"), tests, fix=True).fix == right


@pytest.mark.parametrize(
    ("code", "test", "line"),
    [
        ("print('a')\nprint('zzz' * 2)\nprint('c')", {"expected": "a\nquince\nc"}, 2),
        ("def f(n):\n    if n:\n        return [n] * n\n    return 0", {"call": "print(f(2))", "expected": "pear"}, 3),
    ],
)
def test_with_no_mend_the_line_is_the_one_that_gave_the_first_wrong_value(code, test, line):
    finding = explanation_of(code, [test]).finding
    assert (finding.line, finding.mend) == (line, None)


@pytest.mark.parametrize(
    ("before", "after", "subject", "said"),
    [
        ("a = 1  # one\nb = 2", "a = 1  # one\nb = 3", 1, "write `b = 3` on line 2"),
        ("a = x\nb = x", "a = y\nb = y", 1, "write `a = y`, and likewise on line 2"),
        ("if a:\n    f()\n    g()", "if a:\n    f()\ng()", 3, "indent it less"),
        ("f()\ng()\r\nh()", "f()\nh()", 2, "remove it"),
        ("f()\ng()", "g()\nf()", 1, "move it below line 2"),
        ("if a:\n    f()", "if a:\n    f()\ng()", 2, "add `g()` below it, not indented"),
        ("f()", "if a:\n    f()", 1, "put it under `if a:`"),
        (f"x = {'a + ' * 20}anne % 4", f"x = {'a + ' * 20}annee % 4", 1, "write `annee` for `anne`"),
    ],
)
def test_an_edit_is_put_into_words(before, after, subject, said):
    assert instruction(before, after, subject) == said
