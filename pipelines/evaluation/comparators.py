"""What the trees add: the same rows classified by the findings alone, and by the compiler with pylint."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from misstep.features.program.errors import InputError
from misstep.pipelines.evaluation.linting import linted_classes, pylint_version
from misstep.pipelines.evaluation.metrics import compared
from misstep.pipelines.evaluation.predictions import Predictions
from misstep.pipelines.evaluation.results import Comparator
from misstep.pipelines.evaluation.study import Study
from misstep.pipelines.model.taxonomy import PYMETA

_MOST_LINTED_ROWS = 2_000
_WITHOUT_TREES = {
    "first_finding": (
        "first finding alone, no trees",
        "The class of the compiler's finding, else of a run's, else of static analysis's; with none, the program is "
        "called correct.",
    ),
    "weighed_findings": (
        "weighed findings, no trees",
        "Each family's first finding is a vote, with weights learnt on the training side. The trees start from these.",
    ),
}


def without_trees(model: Predictions, seed: int) -> Iterator[Comparator]:
    for column, (name, description) in _WITHOUT_TREES.items():
        yield _beside(model, name, description, model.rows[column].tolist(), seed)


def with_pylint(study: Study, models: Sequence[Predictions]) -> tuple[list[Comparator], list[str]]:
    """The linter beside each model, or a note of why it is absent. The seven classes were labelled by linters."""
    if study.dataset.taxonomy != PYMETA or not models:
        return [], []
    if (version := pylint_version()) is None:
        return [], ["compile + pylint is left out; install misstep's `linters` extra to have it."]
    scored = len(models[0].rows)
    sample = np.sort(np.random.default_rng(study.seed).permutation(scored)[:_MOST_LINTED_ROWS])
    try:
        classes = linted_classes(models[0].rows["code"].iloc[sample].tolist())
    except InputError as error:
        return [], [f"compile + pylint is left out: {error}"]
    description = (
        f"The compiler's error, else the first error of pylint {version} that foretells an exception. It sees the "
        "code alone, and never answers Logic Error."
    )
    if len(sample) < scored:
        description += f" It is slow, so it and the model are scored on a random {len(sample):,} of the rows."
    sampled = (replace(model, rows=model.rows.iloc[sample]) for model in models)
    return [_beside(model, "compile + pylint", description, classes, study.seed) for model in sampled], []


def _beside(model: Predictions, name: str, description: str, classes: list[str], seed: int) -> Comparator:
    simpler = replace(model, name=name, rows=model.rows.assign(predicted=classes))
    return compared(model, simpler, description, seed)
