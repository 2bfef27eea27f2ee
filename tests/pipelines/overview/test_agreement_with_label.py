"""One program and one set of tests have one verdict, whichever command asks."""

import random

import pandas as pd

from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.labelling.labeller import Labeller
from misstep.pipelines.labelling.table import label_table
from misstep.pipelines.model.taxonomy import NO_ERROR, PYMETA

TESTS = [{"stdin": f"{n}\n", "expected": f"{2 * n}", "example": n == 1} for n in (1, 2, 3)]
PROBLEMS = [
    {"id": "bare", "tests": TESTS},
    {"id": "plain", "tests": TESTS, "reference": "print(2 * int(input()))"},
    {"id": "prompts", "tests": TESTS, "reference": "print(2 * int(input('n? ')))"},
    {"id": "stated", "tests": TESTS, "compare": "contains"},
]
BROKEN = {"id": "broken", "tests": [{"call": "print(f(", "expected": "1"}]}
RIGHT, HANGS, RAISES = "print(2 * n)", "while True: pass", "print([][n])"
LONG = "for passes in range(300_000): n += 0\n    print(2 * n)"
ACTIONS = [
    *[RIGHT] * 9,
    RAISES,
    "print(n)",
    "print('It is', 2 * n)",
    "print(2.0 * n)",
    "input()",
    "import wxPython",
    "print(2 * n); exit()",
    "raise type('NoError', (Exception,), {})",
    "open('marks.txt')",
]


def program(actions, prompt=""):
    branches = (f"if n == {n}:\n    {action}\n" for n, action in enumerate(actions, 1))
    return f"n = int(input({prompt!r}))\n" + "".join(branches)


def both_verdicts(folder, course_of, tmp_path):
    label_table(folder, ReadOptions(), tmp_path / "labelled.csv", Labeller())
    cells = pd.read_csv(tmp_path / "labelled.csv", keep_default_na=False)["all_errortype2"]
    labelled = [PYMETA.find(cell) if cell else None for cell in cells]
    assessed = [
        one.fault.label if one.fault else NO_ERROR if one.passed else None for one in course_of(folder).assessments
    ]
    return labelled, assessed


def test_label_and_overview_agree(course_folder, course_of, tmp_path):
    rng = random.Random(0)
    rows = [
        {"problem": "plain", "code": program(actions)}
        for actions in ((LONG, RIGHT, RIGHT), (HANGS, RAISES, RIGHT), (RIGHT, RIGHT, HANGS))
    ]
    rows += [
        {"problem": rng.choice(PROBLEMS)["id"], "code": program(rng.choices(ACTIONS, k=3), rng.choice(["", "", "n? "]))}
        for _ in range(80)
    ]
    labelled, assessed = both_verdicts(course_folder(rows, PROBLEMS), course_of, tmp_path)
    assert assessed == labelled
    assert labelled[:3] == [NO_ERROR, "Logic Error", "Logic Error"]
    assert set(labelled) == {NO_ERROR, "Logic Error", "Index Error", "EOF Error", "Other Errors", None}


def test_they_agree_on_programs_that_the_analysis_cannot_compile(course_folder, course_of, tmp_path):
    right = program([RIGHT] * 3)
    huge_call = f"dict({', '.join(f'k{n}=0' for n in range(2001))})\n"
    codes = [f"\ufeff{right}", huge_call + right, huge_call + program([RAISES] * 3), "print(1"]
    rows = [*({"problem": "plain", "code": code} for code in codes), {"problem": "broken", "code": "def f(:"}]
    labelled, assessed = both_verdicts(course_folder(rows, [*PROBLEMS, BROKEN]), course_of, tmp_path)
    assert assessed == labelled == [NO_ERROR, NO_ERROR, "Index Error", "Syntax Error", None]
