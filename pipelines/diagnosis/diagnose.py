"""Diagnoses programs: the first error with its line and reason, and the errors behind it."""

import pickle
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

import cloudpickle
import pandas as pd
from scipy import special

from misstep.features.core.submission import Submission
from misstep.pipelines import progress
from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.diagnosis import reasons
from misstep.pipelines.diagnosis.reading import Reading, read
from misstep.pipelines.diagnosis.result import Diagnosis
from misstep.pipelines.diagnosis.sequence import error_sequences
from misstep.pipelines.taxonomy import PYMETA
from misstep.pipelines.training.classifier import ErrorClassifier
from misstep.pipelines.workers import map_rows


def diagnose(model: ErrorClassifier, programs: Iterable[str | Submission] | pd.DataFrame | Dataset) -> list[Diagnosis]:
    """One Diagnosis for each program, in order; its label is the one that `model.predict` gives."""
    submissions = model.submissions(programs)
    with progress.task("Diagnosing programs", len(submissions)) as advance:
        return map_rows(Diagnoser(model), submissions, advance)


class Diagnoser:
    """Work for `map_rows`. The model is packed once, and each worker unpacks it once, however many chunks it gets."""

    def __init__(self, model: ErrorClassifier) -> None:
        self._model = model
        self._packed: bytes | None = None

    def __call__(self, submissions: Sequence[Submission]) -> list[Diagnosis]:
        model, distinct = self._model, list(dict.fromkeys(submissions))
        readings, matrix = read(model, distinct)
        diagnoses = [_first_error(model, reading) for reading in readings]
        if guessed := [row for row, found in enumerate(diagnoses) if found.errors and not found.reason]:
            labels = [diagnoses[row].label for row in guessed]
            sentences = reasons.statistical(model, matrix[guessed], labels)
            for row, sentence in zip(guessed, sentences, strict=True):
                diagnoses[row] = replace(diagnoses[row], reason=sentence)
        if model.taxonomy.name == PYMETA.name:
            sequences = error_sequences(model, readings)
            diagnoses = [replace(found, errors=errors) for found, errors in zip(diagnoses, sequences, strict=True)]
        return list(map(dict(zip(distinct, diagnoses, strict=True)).__getitem__, submissions))

    def __reduce__(self) -> tuple[object, ...]:
        self._packed = self._packed or cloudpickle.dumps(self._model)
        return _unpacked, (self._packed,)


@lru_cache(maxsize=1)
def _unpacked(packed: bytes) -> Diagnoser:
    return Diagnoser(pickle.loads(packed))


def _first_error(model: ErrorClassifier, reading: Reading) -> Diagnosis:
    confidence, correct = float(reading.probabilities.max()), reading.label == model.taxonomy.leaves[0]
    refusal = next((finding for _, finding in reading.findings if finding.cause == "beyond-limits"), None)
    finding = refusal or reading.finding
    return Diagnosis(
        label=reading.label,
        confidence=confidence,
        entropy=float(special.entr(reading.probabilities).sum()),
        unsure=confidence < model.unsure_below_ or refusal is not None,
        line=finding.line if finding else None,
        reason=reasons.from_finding(finding) if finding else None,
        errors=() if correct else (reading.label,),
        cause=finding.cause if finding else None,
        case=finding.case if finding else None,
        actual=finding.actual if finding else None,
    )
