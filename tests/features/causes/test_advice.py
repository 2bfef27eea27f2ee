"""The small programs whose reasons are easy to get wrong, under each analyser that can find their fault."""

import json
from pathlib import Path

import pytest

from misstep.features.causes.exception_advice import explain
from misstep.features.families.dry_run import DryRun
from misstep.features.families.flow import Flow
from misstep.features.families.parsing import ParseOutcome
from misstep.features.program.program import Program
from misstep.features.program.submission import Submission

LINES = (Path(__file__).parents[2] / "cases" / "programs.jsonl").read_text(encoding="utf-8").splitlines()
KINDS = ("generic advice", "misleading advice", "dotted imports")
CASES = [
    # Monty's KeyError does not tell 101 from '101', so only CPython can name the key.
    case
    for case in map(json.loads, LINES)
    if case["kind"] in KINDS
]
ADVICE = {
    "importing a function as a module": "`from math import sqrt`",
    "importing randint as a module": "`from random import randint`",
    "importing a class as a module": "`from datetime import date`",
    "notebook line magic": "a notebook's command",
    "pip command in the program": "for the terminal",
    "keyword as a variable": "`class` as a name",
    "space in a variable name": "join the words with `_`",
    "elseif": "spells it `elif`",
    "missing comma between parameters": "put a comma",
    "local deleted, global of the same name": "`del` removed it on line 4",
    "notebook shell line": "a notebook's command",
    "assignment written backwards": "`area = ...`",
    "round brackets to store in a list": "`seats[1]`",
    "name starts with a digit": "`2nd_place`, which starts with a digit",
    "else if": "spells it `elif`",
    "int key missing among ints": "the key 3 in",
    "tuple key missing": "the key (1, 2) in",
    "comma in place of a second index": "each index its own brackets",
    "suggests the name being assigned": "`Timer`, which is not defined",
    "method called without self.": "`self.total`",
}


def unrun_message(code, found):
    """What is said where no edit can be tried, as of an exception that a judge recorded."""
    return explain(Program(code), found.line, found.exception, found.complaint).message if found.case else found.message


def first_findings(code):
    measured = (family.measure(Submission(code)) for family in (ParseOutcome(), DryRun(), Flow()))
    return [one.findings[0] for one in measured if one.findings and one.findings[0].exception]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["what"])
def test_a_case_gets_its_line_and_a_reason_that_fits(case):
    findings = first_findings(case["code"])
    assert findings
    for found in findings:
        assert (found.exception, found.line) == (case["label"], case["line"])
        assert ADVICE[case["what"]] in unrun_message(case["code"], found)


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        ("xs = [2, 1]\ns = xs.sort()\nprint(len(s))", "sort() on line 2 gives nothing back: did you mean sorted()?"),
        ("xs = [2, 1]\ns = xs.sort()\nfor x in s:\n    print(x)", "sort() on line 2 gives nothing back"),
        ("xs = []\nxs = xs.append(1)\nprint(xs[0])", "append() on line 2 gives nothing back"),
        ("def f():\n    pass\nprint(len(f()))", "the length of None"),
        ("rooms = {1: 'a'}\nprint(rooms[101])", "the key 101 in"),
        ("rooms = {101: 'a'}\nprint(rooms['101'])", "the key '101' in"),
        ("print(sqrt(4))", "the one in `math`"),
        ("total = 1\ntotal = totl + 1", "did you mean `total`?"),
        ("print([itme for item in [1]])", "did you mean `item`?"),
        ("class A:\n    def f(self):\n        self.size = 1\n        return size\nA().f()", "`self.size`"),
    ],
)
def test_a_crash_is_traced_to_its_cause(code, advice):
    assert advice in unrun_message(code, DryRun().measure(Submission(code)).findings[0])


@pytest.mark.parametrize("use", ["print(len(s))", "for x in s: print(x)", "print(s[0])"])
def test_flow_too_traces_none_to_the_method_that_gave_it(use):
    found = Flow().measure(Submission(f"xs = [2, 1]\ns = xs.sort()\n{use}")).findings[0]
    assert "sort()" in found.message
