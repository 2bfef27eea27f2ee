"""Chooses examples of each confusion, and gathers what a reviewer needs to tell a wrong model from a wrong label."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from misstep.features.causes.findings import Finding
from misstep.features.causes.inputs_shown import shown_call
from misstep.features.causes.measurement import Measurement
from misstep.features.families.base import Family
from misstep.features.program.lexer import with_line_feeds
from misstep.features.program.submission import Case, Submission
from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.diagnosis.classification import Classification, classify
from misstep.pipelines.diagnosis.diagnose import diagnose
from misstep.pipelines.diagnosis.reasons import from_finding
from misstep.pipelines.evaluation.predictions import NO_ANSWER, Predictions
from misstep.pipelines.evaluation.results import Misclassification, Quoted
from misstep.pipelines.model.measuring import Values, measure_rows
from misstep.pipelines.model.predictor import Predictor
from misstep.pipelines.model.taxonomy import Evidence
from misstep.pipelines.overview.anonymity import Anonymiser
from misstep.pipelines.overview.statements import statement_html

_EXAMPLES_SHARED_OUT = 30
_FEWEST_EXAMPLES, _MOST_EXAMPLES = 2, 6
_LONGEST_TEXT = 2_000
_HIDDEN_COMMENT = "# …"


def examples_of_confusions(predictions: Predictions) -> pd.DataFrame:
    """A few distinct programs of every confusion, and more of a larger one. The most confident come first."""
    pair = ["label", "predicted"]
    wrong = predictions.confident_mistakes()
    wrong = wrong[wrong["predicted"] != NO_ANSWER]
    share = wrong.groupby(pair)["id"].transform("size") / len(wrong)
    wrong = wrong.assign(wanted=(share * _EXAMPLES_SHARED_OUT).round().clip(_FEWEST_EXAMPLES, _MOST_EXAMPLES))
    wrong = wrong[(wrong["code"] == "") | ~wrong.duplicated([*pair, "problem", "code"])]
    # Each problem takes its turn, or one problem's resubmissions would fill the list.
    in_turn = wrong.assign(turn=wrong.groupby([*pair, "group"]).cumcount()).sort_values("turn", kind="stable")
    return wrong[wrong.index.isin(in_turn.index[in_turn.groupby(pair).cumcount() < in_turn["wanted"]])]


def misclassifications(examples: pd.DataFrame) -> tuple[Misclassification, ...]:
    return tuple(
        Misclassification(row["id"], row["problem"], row["label"], row["predicted"], row.get("confidence"))
        for row in examples.to_dict("records")
    )


class Quoter:
    """Quotes programs as the lecturer's page without names does: with no comment, address or known name.

    Given `dry_run`, it also finds a failing input for the mistakes of a model that runs nothing.
    """

    def __init__(self, dataset: Dataset, dry_run: Family | None = None) -> None:
        self._anonymiser, self._dry_run = Anonymiser(dataset), dry_run

    def quote(
        self, mistakes: Sequence[Misclassification], submissions: Sequence[Submission], model: Predictor | None = None
    ) -> list[Misclassification]:
        """The mistakes with their programs and, given the model that made them, with its reasons."""
        parts = [Quoted(one.code) for one in submissions] if model is None else _reasons(model, mistakes, submissions)
        if self._dry_run and model and model.evidence != Evidence.DRY_RUN:
            runs = (row[self._dry_run.family] for row in measure_rows(submissions, [self._dry_run]))
            parts = list(map(_with_dry_run, parts, runs))
        return [self._without_people(*three) for three in zip(mistakes, parts, submissions, strict=True)]

    def _without_people(self, mistake: Misclassification, quoted: Quoted, submission: Submission) -> Misclassification:
        code = with_line_feeds(quoted.code)
        shown = self._anonymiser.code(code)
        quoted = replace(
            quoted,
            code=shown,
            statement=statement_html(self._text(submission.exercise.statement)),
            judge_output=self._text(_without_hidden_parts(submission.judge_output, code, shown)),
            reason=self._text(_without_hidden_parts(quoted.reason, code, shown)),
            dry_run=self._text(_without_hidden_parts(quoted.dry_run, code, shown)),
            given=self._text(quoted.given),
            expected=quoted.expected and self._text(quoted.expected),
            got=quoted.got and self._text(quoted.got),
        )
        # An id may be a file's path, with its student's name.
        return replace(mistake, id=mistake.id if mistake.id.isdigit() else self._text(mistake.id), quoted=quoted)

    def _text(self, text: str) -> str:
        """Names go before it is cut, or half of one might be left. Its end stays, as a traceback's point is there."""
        text, half = self._anonymiser.text(text).strip("\r\n"), _LONGEST_TEXT // 2
        return text if len(text) <= _LONGEST_TEXT else f"{text[:half]}\n…\n{text[-half:]}"


def _without_hidden_parts(text: str, code: str, shown: str) -> str:
    """A traceback or a reason may quote a line of the program, or its comment, so what is hidden there is here too."""
    for line, instead in zip(code.split("\n"), shown.split("\n"), strict=False):
        start = instead.rindex(_HIDDEN_COMMENT) if instead.endswith(_HIDDEN_COMMENT) else 0
        start = start if line[:start] == instead[:start] else 0
        if line != instead and len(hidden := line[start:].strip()) > len(_HIDDEN_COMMENT):
            text = text.replace(hidden, instead[start:].strip() or "…")
    return text


def _reasons(
    model: Predictor, mistakes: Sequence[Misclassification], submissions: Sequence[Submission]
) -> list[Quoted]:
    reasons = []
    for mistake, submission, found in zip(mistakes, submissions, diagnose(model, submissions), strict=True):
        quoted = _with_run(
            Quoted(submission.code, reason=found.reason or "", line=found.line), found.case, found.actual
        )
        if found.cause is None and (finding := _overruled(classify(model, [submission])[0], mistake.label)):
            quoted = Quoted(submission.code, reason=from_finding(finding), overruled=True, line=finding.line)
            quoted = _with_run(quoted, finding.case, finding.actual)
        reasons.append(quoted)
    return reasons


def _overruled(classification: Classification, label: str) -> Finding | None:
    """The finding that speaks for the label, or else the most telling of any."""
    any_finding = next((finding for _, finding in classification.findings), None)
    return next(classification.findings_for(label), any_finding)


def _with_dry_run(quoted: Quoted, measured: Values) -> Quoted:
    if not (isinstance(measured, Measurement) and measured.findings):
        return quoted
    finding = measured.findings[0]
    quoted = replace(quoted, dry_run=from_finding(finding), line=quoted.line or finding.line)
    return _with_run(quoted, finding.case, finding.actual)


def _with_run(quoted: Quoted, case: Case | None, got: str | None) -> Quoted:
    if case is None:
        return quoted
    arguments = f"arguments: {list(case.args)}" if case.args else ""
    files = (f"file {name}:\n{text.rstrip()}" for name, text in case.files)
    given = "\n".join(filter(None, (shown_call(case.call), arguments, case.stdin.rstrip(), *files)))
    return replace(quoted, given=given, expected=case.expected or None, got=got)
