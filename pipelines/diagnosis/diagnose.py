"""Diagnoses programs: the first error with its line and reason, and the errors behind it."""

import pickle
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from misstep.features.program.submission import Submission
from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.diagnosis import reasons
from misstep.pipelines.diagnosis.classification import Classification, classify_with_features
from misstep.pipelines.diagnosis.crashes import fuller_finding, with_crash_values
from misstep.pipelines.diagnosis.detail import Detail, detail_named
from misstep.pipelines.diagnosis.doubts import doubts_about, with_doubt
from misstep.pipelines.diagnosis.repairing import Repair, repair
from misstep.pipelines.diagnosis.result import Diagnosis, TriedChange
from misstep.pipelines.model.arrays import DenseMatrix, Floats
from misstep.pipelines.model.families import require_runnable
from misstep.pipelines.model.predictor import Predictor
from misstep.pipelines.model.taxonomy import PYMETA
from misstep.pipelines.support import progress
from misstep.pipelines.support.own_faults import failure_note
from misstep.pipelines.support.workers import map_rows

if TYPE_CHECKING:  # diagnosing needs neither pandas nor scikit-learn
    import pandas as pd

    from misstep.pipelines.training.classifier import ErrorClassifier


def diagnose(
    model: "ErrorClassifier | Predictor",
    programs: "Iterable[str | Submission] | pd.DataFrame | Dataset",
    detail: str = "reason",
) -> list[Diagnosis]:
    """Name each program's first error, with its line and reason, and the errors behind it.

    Parameters
    ----------
    model : ErrorClassifier
        A trained model.
    programs : list of str or Submission, DataFrame, or Dataset
        The programs, in any form that `model.predict` takes.
    detail : {"label", "reason", "fix"}
        "label" gives the class alone: no line, reason or cause, and no error but the first. "fix" also searches for a
        small edit with which the program passes. A fix is checked by running it, so only a dry-run model offers one.

    Returns
    -------
    list of Diagnosis
        One for each program, in order. Its label is the one that `model.predict` gives.

    Examples
    --------
    >>> from misstep.pipelines import diagnose, load
    >>> [found] = diagnose(load("model.joblib"), ["age = 7\\nprint('age: ' + age)"])
    >>> found.label, found.line
    ('Type Error', 2)
    """
    submissions = model.submissions(programs)  # type: ignore[arg-type]  # only an ErrorClassifier takes tables
    predictor = model if isinstance(model, Predictor) else model.predictor_
    with progress.task("Diagnosing programs", len(submissions)) as advance:
        diagnoses = map_rows(Diagnoser(predictor, detail_named(detail)), submissions, advance)
    if not isinstance(programs, Dataset):
        return diagnoses
    doubts = doubts_about(programs, submissions, predictor.evidence)
    return [with_doubt(*pair, detail_named(detail)) for pair in zip(diagnoses, doubts, strict=True)]


class Diagnoser:
    """Work for `map_rows`. The model is packed once, and each worker unpacks it once, however many chunks it gets."""

    def __init__(self, model: Predictor, detail: Detail = Detail.REASON) -> None:
        require_runnable(model.families)
        self._model, self._detail = model, detail
        self._packed: bytes | None = None

    def __call__(self, submissions: Sequence[Submission]) -> list[Diagnosis]:
        return self._model.map_shares(self._diagnose_with, submissions)

    def _diagnose_with(self, model: Predictor, submissions: Sequence[Submission]) -> list[Diagnosis]:
        distinct = list(dict.fromkeys(submissions))
        classifications, matrix = classify_with_features(model, distinct)
        if self._detail is not Detail.LABEL:
            classifications = [with_crash_values(model, classification) for classification in classifications]
        diagnoses = [_first_error(model, classification, self._detail) for classification in classifications]
        if self._detail is Detail.LABEL:
            diagnoses = list(map(_label_only, diagnoses))
        else:
            diagnoses = self._explained(model, diagnoses, classifications, matrix)
        notes = (classification.facts.get("failed") for classification in classifications)
        diagnosis_of = dict(zip(distinct, map(_with_failure, diagnoses, notes), strict=True))
        return [diagnosis_of[submission] for submission in submissions]

    def _explained(
        self, model: Predictor, diagnoses: list[Diagnosis], classifications: list[Classification], matrix: DenseMatrix
    ) -> list[Diagnosis]:
        if guessed := [row for row, found in enumerate(diagnoses) if found.errors and not found.reason]:
            labels = [diagnoses[row].label for row in guessed]
            sentences = reasons.statistical(model, matrix[guessed], labels)
            for row, sentence in zip(guessed, sentences, strict=True):
                diagnoses[row] = replace(diagnoses[row], reason=sentence)
        if model.taxonomy.name == PYMETA.name:
            for row, classification in enumerate(classifications):
                try:
                    repaired = repair(model, classification, self._detail)
                except Exception as error:
                    diagnoses[row] = _with_failure(diagnoses[row], failure_note(error, "its repairs"))
                else:
                    diagnoses[row] = _with_repair(diagnoses[row], classification, repaired)
        return diagnoses

    def __reduce__(self) -> tuple[object, ...]:
        import cloudpickle  # only a large batch needs it

        self._packed = self._packed or cloudpickle.dumps(self._model)
        return _unpacked, (self._packed, self._detail)


@lru_cache(maxsize=1)
def _unpacked(packed: bytes, detail: Detail) -> Diagnoser:
    return Diagnoser(pickle.loads(packed), detail)


def _first_error(model: Predictor, classification: Classification, detail: Detail) -> Diagnosis:
    confidence = float(classification.probabilities.max())
    correct = classification.label == model.taxonomy.leaves[0]
    refusal = next((finding for _, finding in classification.findings if finding.cause == "beyond-limits"), None)
    finding = refusal or (classification.finding if detail is Detail.LABEL else fuller_finding(model, classification))
    reason = reasons.from_finding(finding) if finding else None
    # Whether a lenient course passes it, or a strict one fails it, only a model trained on that course can know.
    strict = classification.strict_difference if correct or (finding and finding.strict) else None
    gap = classification.facts.get("gap") if correct else None
    seen = classification.failure_seen if correct else None
    # Tests that were learnt from a problem's labels say more than the reference does.
    weakness = classification.facts.get("weak inputs") if correct and not model.has_learnt_tests else None
    if correct and (gap or strict):
        reason = reasons.of_doubtful_pass(gap, strict)
    elif seen or weakness:
        reason = reasons.of_excused_failure(seen) if seen else reasons.of_doubtful_pass(weakness, None)
    may_be_slow = finding and finding.cause == "does-not-end" and classification.facts.get("may only be slow")
    never_finished = seen and seen.cause == "does-not-end" and not seen.on_edge_case
    # Nor can any other know whether the course tests an edge case, or data like ours.
    is_excused = seen and (seen.exception or not seen.on_edge_case)
    is_rare = finding and (
        finding.on_edge_case or finding.on_varied_data or "rests on one input" in classification.facts
    )
    depends_on_the_course = is_excused or strict or is_rare
    is_unchecked = refusal or gap or weakness or may_be_slow or never_finished
    in_doubt = bool(is_unchecked or (depends_on_the_course and model.synthetic))
    return Diagnosis(
        label=classification.label,
        confidence=confidence,
        entropy=_entropy(classification.probabilities),
        unsure=confidence < model.unsure_below or in_doubt,
        line=finding.line if finding else None,
        reason=reason,
        errors=() if correct else (classification.label,),
        cause=finding.cause if finding else None,
        case=finding.case if finding else None,
        actual=finding.actual if finding else None,
        ran=classification.facts.get("ran"),
        probabilities=dict(zip(model.taxonomy.leaves, classification.probabilities.tolist(), strict=True)),
        exception=finding.exception if finding else None,
        happened=reasons.what_happened(finding) if finding else None,
    )


def _with_repair(diagnosis: Diagnosis, classification: Classification, repaired: Repair) -> Diagnosis:
    diagnosis = replace(diagnosis, errors=tuple(dict.fromkeys(repaired.errors)), fix=repaired.fix)
    finding = repaired.finding
    if finding is None or finding == classification.finding:
        return diagnosis
    mend, change = finding.mend, None
    if mend:
        mistake = mend.mistake.without_hint().message
        change = TriedChange(mend.line, mend.mistake.cause, mistake, mend.instruction, mend.effect.value)
    reason, happened = reasons.from_finding(finding), reasons.what_happened(finding)
    return replace(diagnosis, line=finding.line, reason=reason, cause=finding.cause, happened=happened, change=change)


def _with_failure(diagnosis: Diagnosis, note: str | None) -> Diagnosis:
    if not note:
        return diagnosis
    reason = f"{diagnosis.reason}; {note}" if diagnosis.errors and diagnosis.reason else note
    return replace(diagnosis, unsure=True, reason=reason)


def _label_only(diagnosis: Diagnosis) -> Diagnosis:
    return replace(diagnosis, line=None, reason=None, cause=None, case=None, actual=None, happened=None)


def _entropy(probabilities: Floats) -> float:
    possible = probabilities[probabilities > 0]
    return float((-possible * np.log(possible)).sum())
