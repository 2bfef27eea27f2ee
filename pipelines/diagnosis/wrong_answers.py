"""Explains a wrong answer that is already known, from a record or from the course's own tests."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from misstep.features.causes.findings import Finding
from misstep.features.families.flow import Flow
from misstep.features.judging.judge import judge
from misstep.features.judging.trials import Mark
from misstep.features.program.submission import Submission
from misstep.features.repair.locating import Explanation, explained
from misstep.features.repair.standard import standard_for
from misstep.pipelines.diagnosis.detail import Detail
from misstep.pipelines.support.engines import EngineChoice
from misstep.pipelines.support.own_faults import failure_note


@dataclass(frozen=True)
class WrongAnswer(Submission):
    """A program that compiles, and the failure that it has `shown` on a known input."""

    shown: Finding = field(kw_only=True)


def explain_all(engine: EngineChoice, detail: Detail, answers: Sequence[WrongAnswer]) -> list[Explanation]:
    explanations = []
    for answer in answers:
        try:
            explanations.append(_explained(engine, detail, answer))
        except Exception as error:
            advice = answer.shown.advice.with_remark("; " + failure_note(error, "its repairs"))
            explanations.append(Explanation(replace(answer.shown, advice=advice)))
    return explanations


def _explained(engine: EngineChoice, detail: Detail, answer: WrongAnswer) -> Explanation:
    """The failure must show again here, or any harmless change would seem to mend it."""
    shown, standard = answer.shown, standard_for(answer, engine.engine(), answer.shown)
    test = standard.test_of(shown.case) if standard and shown.case else None
    if standard is None or test is None:
        return Explanation(shown)
    again = judge(answer.program, standard.tests.only([test]).recording(lines=True), standard.engine).failure
    if again is None or again.mark is Mark.RAISES:
        return Explanation(shown)
    if shown.cause == "does-not-end":  # only counted steps show where it is stuck
        shown = replace(shown, line=shown.line or again.run.line)
    static = [finding for finding in Flow().measure(answer).findings if not finding.exception]
    return explained(answer, standard, shown, static, search_for_fix=detail is Detail.FIX)
