"""What more can be told of a crash once a reason is wanted: the values involved, or what a judge recorded of it."""

from dataclasses import replace

from misstep.features.causes.exception_advice import explain
from misstep.features.causes.findings import Finding
from misstep.features.judging.operands import with_values
from misstep.pipelines.diagnosis.classification import Classification, dry_run_engine
from misstep.pipelines.diagnosis.records import read_record
from misstep.pipelines.model.predictor import Predictor
from misstep.pipelines.model.taxonomy import NO_ERROR, Evidence, class_of_exception


def with_crash_values(model: Predictor, classification: Classification) -> Classification:
    """Nothing here reaches the model, so no probability depends on it."""
    finding, engine = classification.finding, dry_run_engine(model)
    if finding is None or engine is None:
        return classification
    fuller = with_values(finding, classification.submission, engine)
    findings = tuple((label, fuller if one is finding else one) for label, one in classification.findings)
    return replace(classification, findings=findings)


def fuller_finding(model: Predictor, classification: Classification) -> Finding | None:
    """The finding that explains the label."""
    return (_recorded(classification) if model.evidence == Evidence.JUDGED else None) or classification.finding


def _recorded(classification: Classification) -> Finding | None:
    """The judge may have run a hidden test, so no value from its traceback is quoted."""
    program, label = classification.submission.program, classification.label
    if program.failure or label == NO_ERROR:
        return None
    record = read_record(classification.submission.judge_output, program, ())
    if not record.exception or (classification.finding and class_of_exception(record.exception) != label):
        return None
    advice = explain(program, record.line, record.exception, record.message)
    exercise = classification.submission.exercise
    known = [program.source, exercise.statement, record.exception, *(example.call for example in exercise.examples)]
    return Finding(record.exception, record.line, advice.without_values("\n".join(known)))
