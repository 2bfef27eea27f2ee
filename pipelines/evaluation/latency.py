"""How long one prediction takes."""

import statistics
import time
from dataclasses import replace

import numpy as np

from misstep.pipelines.evaluation.study import Study
from misstep.pipelines.training.classifier import ErrorClassifier

_PROGRAMS_TIMED = 25


def prediction_milliseconds(study: Study, model: ErrorClassifier) -> float:
    """The median for programs that the first fold holds out, given to that fold's model one at a time."""
    seconds = []
    for row in np.random.default_rng(study.seed).permutation(study.plan.folds[0].test)[:_PROGRAMS_TIMED]:
        submission = study.measured.submissions[row]
        model.predict([replace(submission, code="pass")])  # an exercise's inputs are made once, for its first program
        unseen = replace(submission, code=f"{submission.code}\n# {model.evidence}")  # or a cache may hold its tree
        start = time.perf_counter()
        model.predict([unseen])
        seconds.append(time.perf_counter() - start)
    return round(1000 * statistics.median(seconds), 2)
