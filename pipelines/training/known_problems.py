"""Learns tests for every problem that has enough labelled rows."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial

import numpy as np
from sklearn.base import clone

from misstep.features.causes.measurement import LeadingFinding
from misstep.features.families.counts import Counts
from misstep.features.families.dry_run import DryRun
from misstep.features.families.learnt_tests import LearntTests, ProblemKeys, keys_of
from misstep.features.families.neighbours import Neighbours
from misstep.features.inputs.learnt.learning import FEWEST_PROGRAMS, learn_problem
from misstep.features.inputs.learnt.problem_tests import ProblemTests
from misstep.features.program.program import parse
from misstep.features.program.submission import Exercise, Submission
from misstep.pipelines.model.arrays import Floats, Ids
from misstep.pipelines.model.taxonomy import PYMETA, class_of_exception
from misstep.pipelines.support import progress
from misstep.pipelines.support.engines import EngineChoice
from misstep.pipelines.support.workers import map_each
from misstep.pipelines.training.examples import LabelledRows
from misstep.pipelines.training.extractors import EXTRACTORS, Extractor
from misstep.pipelines.training.measured import Measured

_TOKENS_OF_A_TELLING_REFERENCE = 12  # a shorter one may be a placeholder that unrelated problems share


@dataclass(frozen=True)
class LearntProblems:
    """The tests, the rows of the problems that have some, and those rows' numbers, measured out of fold.

    `weights` says how many rows each stands for. It is 0 for a row outside its problem's sample, which was not run.
    """

    tests: dict[ProblemKeys, ProblemTests]
    rows: Ids
    out_of_fold: Counts
    weights: Floats


def known_problem_rows(
    labelled: LabelledRows, extractors: Sequence[Extractor], learnt: LearntProblems
) -> tuple[LabelledRows, list[Extractor]] | None:
    """The rows and extractors of the second model. None unless there are enough problems, and classes, to train on."""
    known = labelled.take(learnt.rows)
    if len(set(known.leaves.tolist())) < 2 or len(set(known.groups[learnt.weights > 0].tolist())) < 2:
        return None
    own = [clone(extractor) for extractor in extractors]
    for neighbours in (extractor for extractor in own if isinstance(extractor, Neighbours)):
        neighbours.blank_share = 0  # every problem that this model meets is known
    tests = EXTRACTORS[LearntTests.family]()
    assert isinstance(tests, LearntTests)
    tests.remember(learnt.tests)
    without_copies = Measured(known.measured.submissions, {**known.measured.families, tests.family: learnt.out_of_fold})
    return replace(known, measured=without_copies, weights=known.weights * learnt.weights), [*own, tests]


def learn_every_problem(measured: Measured, leaves: Ids, engine: EngineChoice) -> LearntProblems:
    submissions, findings = measured.submissions, measured.families[DryRun.family].leading
    by_task: defaultdict[Hashable, list[int]] = defaultdict(list)
    for row, submission in enumerate(submissions):
        if keys_of(submission.exercise):
            by_task[_task(submission.exercise)].append(row)
    # The largest go first, so that no core is left with a long one at the end.
    problems = sorted((rows for rows in by_task.values() if len(rows) >= FEWEST_PROGRAMS), key=len, reverse=True)
    # The judge's output is left behind, so that nothing below can read it.
    work = [
        [(replace(submissions[row], judge_output=""), int(leaves[row]), findings[row]) for row in rows]
        for rows in problems
    ]
    tests: dict[ProblemKeys, ProblemTests] = {}
    known_rows, parts, weights = [], [], []
    with progress.task("Learning each problem's tests", sum(map(len, work))) as advance:
        for rows, learnt in zip(problems, map_each(partial(_learn, engine), work, advance), strict=True):
            if learnt:
                tests |= dict.fromkeys((keys_of(submissions[row].exercise) for row in rows), learnt[0])
                known_rows += rows
                parts.append(learnt[1])
                weights += learnt[2]
    return LearntProblems(tests, np.array(known_rows, dtype=np.intp), Counts.stack(parts), np.array(weights, float))


@lru_cache(maxsize=1024)
def _task(exercise: Exercise) -> Hashable:
    """A problem that was set again in other words, with the same reference and examples, shares its tests."""
    if len(parse(exercise.reference).tokens) < _TOKENS_OF_A_TELLING_REFERENCE:
        return keys_of(exercise)
    return replace(exercise, statement="", starter="")


def _learn(
    engine: EngineChoice, rows: Sequence[tuple[Submission, int, LeadingFinding | None]]
) -> tuple[ProblemTests, Counts, list[int]] | None:
    submissions, leaves, findings = zip(*rows, strict=True)
    learnt = learn_problem(engine.engine(), submissions, leaves, _leaf_of_failure, findings)
    return learnt and (learnt.tests, Counts.pack(learnt.out_of_fold), learnt.weights)


@cache
def _leaf_of_failure(exception: str | None) -> int:
    return PYMETA.leaves.index(class_of_exception(exception))
