"""A course's submissions, each assessed once, for the overview and for the students' feedback."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from misstep.features.program.errors import InputError
from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.data.programs import is_program_name
from misstep.pipelines.data.students import named_by_reason
from misstep.pipelines.labelling.labeller import Labeller
from misstep.pipelines.labelling.marks import Marks, latest_rows, marks_of
from misstep.pipelines.labelling.outcome import Outcome
from misstep.pipelines.labelling.table import check_tests, notes_on_references, why_unmatched
from misstep.pipelines.model.predictor import Predictor
from misstep.pipelines.overview.assessments import Assessment, assess
from misstep.pipelines.overview.explaining import explain_failures
from misstep.pipelines.overview.results import Basis
from misstep.pipelines.overview.witnesses import Witnesses, witnesses_of
from misstep.pipelines.support import progress
from misstep.pipelines.support.engines import AUTO, DEFAULT_ENGINE, EngineChoice
from misstep.pipelines.support.memory import Memory, digest

_PLATFORM_FAILED = "the platform or the question's template failed"
_ASSESSED_COLUMNS = ("code", "statement", "reference", "starter", "judge_output", "label", "passed")


@dataclass(frozen=True)
class AssessedCourse:
    """assessments: one for each row of `dataset`, which still has the rows in other languages.
    model_evidence: that of the model, if one was needed.
    marks: if they were asked for.
    """

    dataset: Dataset
    assessments: tuple[Assessment, ...]
    engine: EngineChoice
    model_evidence: str | None
    witnesses: Mapping[str, Witnesses]
    marks: Marks | None = None

    def unjudged(self, real_names: bool) -> list[str]:
        """Sentences that name each submission that has no verdict, or that needed a run for its mark and got none."""
        reasons = {row: one.gap for row, one in enumerate(self.assessments)}
        reasons |= {
            row: reasons[row] or one.outcome.output
            for row, one in enumerate(self.assessments)
            if one.outcome and not one.outcome.label
        }
        reasons = {row: reason for row, reason in reasons.items() if reason}
        return named_by_reason("Not judged", self.dataset, reasons, real_names=real_names)

    def in_python(self) -> tuple[Dataset, list[Assessment]]:
        pairs = zip(self.dataset.column("id"), self.assessments, strict=True)
        return self.dataset.in_python(), [one for name, one in pairs if name not in self.dataset.other_languages]


def assess_course(
    dataset: Dataset,
    get_model: Callable[[], Predictor],
    engine: EngineChoice = DEFAULT_ENGINE,
    time_limit: float = 1.0,
    *,
    with_marks: bool = False,
    memory: Memory | None = None,
) -> AssessedCourse:
    """Load `dataset` with `ReadOptions(names=True)` even for a page without names, as only known ones can be hidden.

    A row that `memory` has from an earlier run is not judged again.
    """
    if all(name in dataset.other_languages for name in dataset.column("id")):
        raise InputError(f"No program in {dataset.name} is in Python; give a Python course's submissions.")
    if with_marks:
        check_tests(dataset.name, dataset)
    gaps, model, marks = _gaps(dataset), cache(get_model), None
    must_run = with_marks or (dataset.problems and engine.name != AUTO)  # then the labeller refuses what cannot
    if not must_run and engine.obstacle():  # the page says why
        assessments, witnesses = _with_gaps(gaps, assess(_without_gaps(dataset, gaps), model, None)), {}
    else:
        with Labeller(
            time_limit=time_limit, engine=engine.name, trusted=engine.trusted, every_test=with_marks
        ) as judge:
            dataset = judge.prepared(dataset)
            keys = _keys(dataset, judge) if memory else [str(row) for row in range(dataset.row_count)]
            earlier = memory.recall() if memory else {}
            assessments = _assessed(dataset, gaps, [earlier.get(key) for key in keys], model, engine, judge)
            witnesses = witnesses_of(dataset, assessments, judge)
            if with_marks:
                assessments = _with_outcomes(dataset, assessments, judge)
                outcomes = {row: one.outcome for row, one in enumerate(assessments) if one.outcome}
                marks = marks_of(dataset, outcomes, judge)
                marks = marks._replace(notes=(*notes_on_references(dataset, judge), *marks.notes))
        if memory:
            memory.keep({key: one for key, one in zip(keys, assessments, strict=True) if _is_settled(one)})
    evidence = model().evidence if model.cache_info().currsize else None
    return AssessedCourse(dataset, tuple(assessments), engine, evidence, witnesses, marks)


def _gaps(dataset: Dataset) -> list[str]:
    """For each row, why it must get no verdict, or ""."""
    gaps = dataset.why_unjudged()
    for row, (name, key) in enumerate(zip(dataset.column("id"), dataset.column("problem"), strict=True)):
        # A table may well hold more exercises than were given, but such a file is most likely misnamed.
        if dataset.problems and key not in dataset.problems and is_program_name(name):
            gaps[row] = gaps[row] or why_unmatched(name)
        elif row in dataset.platform_failures:
            gaps[row] = gaps[row] or _PLATFORM_FAILED
    return gaps


def _without_gaps(dataset: Dataset, gaps: Sequence[str]) -> Dataset:
    return dataset.with_rows([not gap for gap in gaps])


def _with_gaps(gaps: Sequence[str], of_the_others: Iterable[Assessment]) -> list[Assessment]:
    in_order = iter(of_the_others)
    return [Assessment(Basis.NOT_JUDGED, gap=gap) if gap else next(in_order) for gap in gaps]


def _assessed(
    dataset: Dataset,
    gaps: Sequence[str],
    recalled: Sequence[Assessment | None],
    model: Callable[[], Predictor],
    engine: EngineChoice,
    judge: Labeller,
) -> list[Assessment]:
    known = [one for one, gap in zip(recalled, gaps, strict=True) if not gap]
    new = _without_gaps(dataset, gaps).with_rows([one is None for one in known])
    if new.row_count < len(known):
        progress.say(f"Judged before, and not run again: {len(known) - new.row_count:,} of {len(gaps):,} programs.")
    rows = zip(dataset.column("problem"), dataset.column("code"), recalled, strict=True)
    passed = [(key, code) for key, code, one in rows if one and one.passed and not one.looks_up]
    assessed = iter(explain_failures(new, assess(new, model, judge), engine, judge, passed))
    return _with_gaps(gaps, (one or next(assessed) for one in known))


def _keys(dataset: Dataset, judge: Labeller) -> list[str]:
    """Each row's key changes with anything that its assessment rests on."""
    problems = {key: judge.digest_of(problem) for key, problem in dataset.problems.items()}
    rows = zip(*map(dataset.column, ("problem", *_ASSESSED_COLUMNS)), strict=True)
    return [digest(problems.get(key, key), dataset.compare, *cells) for key, *cells in rows]


def _is_settled(assessment: Assessment) -> bool:
    """What was not judged is tried again, as a module may have been installed. So is what a model had a say in."""
    fault, outcome = assessment.fault, assessment.outcome
    if (
        assessment.gap
        or assessment.basis is Basis.PREDICTED
        or (outcome and (outcome.why_no_points or not outcome.label))
    ):
        return False
    return fault is None or (fault.basis is not Basis.PREDICTED and fault.finding is not None)


def _with_outcomes(dataset: Dataset, assessments: Sequence[Assessment], judge: Labeller) -> list[Assessment]:
    """With one for each latest submission. Some have not been run yet, since their outcome was on record."""
    (ids, codes, keys), gaps = map(dataset.column, ("id", "code", "problem")), dataset.why_unjudged()
    rows = [row for row in latest_rows(dataset) if assessments[row].outcome is None]
    outcomes = {row: Outcome(None, output=gaps[row] or why_unmatched(ids[row])) for row in rows}
    rows = [row for row in rows if keys[row] in dataset.problems and not gaps[row]]
    with progress.task("Marking", len(rows), bar=bool(rows)) as advance:
        for position, outcome in judge.run_each((codes[row], dataset.problems[keys[row]]) for row in rows):
            outcomes[rows[position]] = replace(outcome, outputs=())
            advance(1)
    return [replace(one, outcome=outcomes[row]) if row in outcomes else one for row, one in enumerate(assessments)]
