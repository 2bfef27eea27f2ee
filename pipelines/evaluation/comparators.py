"""What the trees add: the same rows classified by the findings alone, and by the compiler with pylint."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from misstep.features.program.errors import InputError
from misstep.pipelines.evaluation.background import Background, results_of
from misstep.pipelines.evaluation.linting import linted_classes, pylint_version
from misstep.pipelines.evaluation.metrics import compared
from misstep.pipelines.evaluation.predictions import Predictions
from misstep.pipelines.evaluation.results import WEIGHED_FINDINGS, Comparator
from misstep.pipelines.evaluation.study import Study
from misstep.pipelines.model.taxonomy import PYMETA, Evidence

_MOST_LINTED_ROWS = 2_000
_WITHOUT_TREES = {
    "first_finding": (
        "first finding alone, no trees",
        "The class of the compiler's finding, else of a run's, else of static analysis's; with none, the program is "
        "called correct.",
    ),
    "weighed_findings": (
        WEIGHED_FINDINGS,
        "Each family's first finding is a vote, with weights learnt on the training side. The trees start from these.",
    ),
}


def without_trees(model: Predictions, seed: int) -> Iterator[Comparator]:
    for column, (name, description) in _WITHOUT_TREES.items():
        yield _beside(model, name, description, model.rows[column].tolist(), seed)


class Linting:
    """The linter's answers for a sample of the scored rows. Not for the seven classes, which linters labelled."""

    def __init__(self, study: Study, evidences: Sequence[Evidence], background: Background) -> None:
        self._study, self._job = study, None
        self._scored = scored = np.sort(study.plan.scored)
        self._sample = np.sort(np.random.default_rng(study.seed).permutation(scored)[:_MOST_LINTED_ROWS])
        self._applies = study.dataset.taxonomy == PYMETA and any(one != Evidence.JUDGED for one in evidences)
        if self._applies and pylint_version():
            self._job = background.start(partial(linted_classes, study.rows["code"].iloc[self._sample].tolist()))

    def beside(self, models: Sequence[Predictions]) -> tuple[list[Comparator], list[str]]:
        """The linter beside each model, or a note of why it is absent."""
        if self._job is None:
            return [], ["compile + pylint is left out; install misstep's `linters` extra to have it."] * self._applies
        try:
            [classes] = results_of("Asking pylint", [self._job])
        except InputError as error:
            return [], [f"compile + pylint is left out: {error}"]
        description = (
            f"The compiler's error, else the first error of pylint {pylint_version()} that foretells an exception. It "
            "sees the code alone, and never answers Logic Error."
        )
        if len(self._sample) < len(self._scored):
            description += f" It is slow, so it and the model are scored on a random {len(self._sample):,} of the rows."
        sampled = (replace(model, rows=model.rows.loc[self._sample]) for model in models)
        return [_beside(model, "compile + pylint", description, classes, self._study.seed) for model in sampled], []


def _beside(model: Predictions, name: str, description: str, classes: list[str], seed: int) -> Comparator:
    simpler = replace(model, name=name, rows=model.rows.assign(predicted=classes))
    return compared(model, simpler, description, seed)
