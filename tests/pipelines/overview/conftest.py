import json

import pandas as pd
import pytest

from misstep.pipelines.data.load import load
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.overview.course import assess_course
from misstep.pipelines.overview.summary import summarise

SHORTEST = {
    "id": "q1",
    "reference": "def shortest(words):\n    return min(map(len, words), default=None)\n",
    "tests": [
        {"call": "print(shortest(['ab', 'c']))", "expected": "1", "example": True},
        {"call": "print(shortest(['abcdefghijkl']))", "expected": "12"},
        {"call": "print(shortest([]))", "expected": "None"},
    ],
}
DOUBLE = {"id": "q2", "tests": [{"stdin": str(n), "expected": str(2 * n)} for n in (1021, 0, 7345)]}


@pytest.fixture(scope="session")
def course_folder(tmp_path_factory):
    """Writes rows, and the two problems unless told otherwise."""

    def write(rows, problems=(SHORTEST, DOUBLE)):
        folder = tmp_path_factory.mktemp("course")
        pd.DataFrame(rows).to_csv(folder / "submissions.csv", index=False)
        if problems:
            (folder / "problems.jsonl").write_text("\n".join(map(json.dumps, problems)), encoding="utf-8")
        return folder

    return write


@pytest.fixture(scope="session")
def course_of(course_folder):
    """Takes rows or a path. Without a `model`, asking for one fails the test."""

    def course(data, model=None, with_marks=False, **written):
        path = course_folder(data, **written) if isinstance(data, list) else data
        dataset = load(path, ReadOptions(names=True), labelled=False)
        predictor = model and model.predictor_
        return assess_course(dataset, lambda: predictor or pytest.fail("no model is needed"), with_marks=with_marks)

    return course


@pytest.fixture(scope="session")
def overview_of(course_of):
    def overview(data, model=None, names=False, **written):
        return summarise(course_of(data, model, **written), "a model", names=names)

    return overview
