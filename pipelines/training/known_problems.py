"""Learns tests for every problem that has enough labelled rows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
from sklearn.base import clone

from misstep.features.families.counts import Counts
from misstep.features.families.learnt_tests import LearntTests, ProblemKeys, keys_of
from misstep.features.families.neighbours import Neighbours
from misstep.features.inputs.learnt.learning import FEWEST_PROGRAMS, learn_problem
from misstep.features.inputs.learnt.problem_tests import ProblemTests
from misstep.features.program.submission import Submission
from misstep.pipelines.model.arrays import Ids
from misstep.pipelines.model.taxonomy import PYMETA, class_of_exception
from misstep.pipelines.support import progress
from misstep.pipelines.support.engines import EngineChoice
from misstep.pipelines.support.workers import map_each
from misstep.pipelines.training.examples import LabelledRows
from misstep.pipelines.training.extractors import EXTRACTORS, Extractor
from misstep.pipelines.training.measured import Measured


@dataclass(frozen=True)
class KnownProblemRows:
    """What the second model learns from: the rows of the problems that have tests, measured out of fold."""

    rows: LabelledRows
    extractors: list[Extractor]


def known_problem_rows(
    labelled: LabelledRows, extractors: Sequence[Extractor], engine: EngineChoice
) -> KnownProblemRows | None:
    """None unless tests were learnt for enough problems, and classes, to train and validate on."""
    tests, rows, out_of_fold = _learn_every_problem(labelled.measured.submissions, labelled.leaves, engine)
    known = labelled.take(rows)
    if len(set(known.leaves.tolist())) < 2 or len(set(known.groups.tolist())) < 2:
        return None
    own = [clone(extractor) for extractor in extractors]
    for neighbours in (extractor for extractor in own if isinstance(extractor, Neighbours)):
        neighbours.blank_share = 0  # every problem that this model meets is known
    learnt = EXTRACTORS[LearntTests.family]()
    assert isinstance(learnt, LearntTests)
    learnt.remember(tests)
    without_copies = Measured(known.measured.submissions, {**known.measured.families, learnt.family: out_of_fold})
    return KnownProblemRows(replace(known, measured=without_copies), [*own, learnt])


def _learn_every_problem(
    submissions: Sequence[Submission], leaves: Ids, engine: EngineChoice
) -> tuple[dict[ProblemKeys, ProblemTests], Ids, Counts]:
    """The tests, the rows of the problems that have some, and those rows' numbers."""
    by_problem: defaultdict[ProblemKeys, list[int]] = defaultdict(list)
    for row, submission in enumerate(submissions):
        by_problem[keys_of(submission.exercise)].append(row)
    problems = {keys: rows for keys, rows in by_problem.items() if keys and len(rows) >= FEWEST_PROGRAMS}
    # The judge's output is left behind, so that nothing below can read it.
    work = [
        [(replace(submissions[row], judge_output=""), int(leaves[row])) for row in rows] for rows in problems.values()
    ]
    tests, known_rows, parts = {}, [], []
    with progress.task("Learning each problem's tests", sum(map(len, work))) as advance:
        for keys, learnt in zip(problems, map_each(partial(_learn, engine), work, advance), strict=True):
            if learnt:
                tests[keys] = learnt[0]
                known_rows += problems[keys]
                parts.append(learnt[1])
    return tests, np.array(known_rows, dtype=np.intp), Counts.stack(parts)


def _learn(engine: EngineChoice, rows: Sequence[tuple[Submission, int]]) -> tuple[ProblemTests, Counts] | None:
    submissions, leaves = zip(*rows, strict=True)
    learnt = learn_problem(engine.engine(), submissions, leaves, _leaf_of_failure)
    return learnt and (learnt.tests, Counts.pack(learnt.out_of_fold))


@cache
def _leaf_of_failure(exception: str | None) -> int:
    return PYMETA.leaves.index(class_of_exception(exception))
