"""A course's submissions, each assessed once, for the overview and for the students' feedback."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache

from misstep.features.engines.monty.engine import MontyEngine
from misstep.features.program.errors import InputError
from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.labelling.judge import Judge
from misstep.pipelines.model.predictor import Predictor
from misstep.pipelines.overview.assessments import Assessment, assess
from misstep.pipelines.overview.results import Basis
from misstep.pipelines.overview.witnesses import Witnesses, witnesses_of
from misstep.pipelines.overview.wrong_answers import explain_wrong_answers
from misstep.pipelines.support.engines import DEFAULT_ENGINE, EngineChoice, require_engine

_PLATFORM_FAILED = "the platform or the question's template failed"
_NO_PYTEST = "its tests need pytest, which runs only in CPython's sandbox"
_SECONDS_IN_MONTY = 2.0  # `label` allows one, and counting steps slows a program


@dataclass(frozen=True)
class AssessedCourse:
    """assessments: one for each row of `dataset`, which still has the rows in other languages.
    model_evidence: that of the model, if one was needed.
    """

    dataset: Dataset
    assessments: tuple[Assessment, ...]
    engine: EngineChoice
    model_evidence: str | None
    witnesses: Mapping[str, Witnesses]

    def in_python(self) -> tuple[Dataset, list[Assessment]]:
        pairs = zip(self.dataset.column("id"), self.assessments, strict=True)
        return self.dataset.in_python(), [one for name, one in pairs if name not in self.dataset.other_languages]


def assess_course(
    dataset: Dataset, get_model: Callable[[], Predictor], engine: EngineChoice = DEFAULT_ENGINE
) -> AssessedCourse:
    """Load `dataset` with `ReadOptions(names=True)` even for a page without names, as only known ones can be hidden."""
    ids = dataset.column("id")
    if all(name in dataset.other_languages for name in ids):
        raise InputError(f"No program in {dataset.name} is in Python; give a Python course's submissions.")
    gaps = [
        gap or _PLATFORM_FAILED * (row in dataset.platform_failures) for row, gap in enumerate(dataset.why_unjudged())
    ]
    model, has_no_gap = cache(get_model), [not gap for gap in gaps]
    if dataset.problems and not (engine.name == DEFAULT_ENGINE.name and engine.obstacle()):
        require_engine(engine)
    if engine.obstacle():  # the page says why
        assessed, witnesses = assess(dataset.with_rows(has_no_gap), model, None), {}
    else:
        # Wherever CPython can run, this is the very judge that `misstep label` has.
        stand_in = MontyEngine(_SECONDS_IN_MONTY) if engine.engine_name() == MontyEngine.name else None
        with Judge(trusted=engine.trusted, stand_in=stand_in) as judge:
            dataset = judge.prepared(_without_pytest(dataset) if stand_in else dataset)
            rows = dataset.with_rows(has_no_gap)
            assessed = explain_wrong_answers(rows, assess(rows, model, judge), engine, judge)
            witnesses = witnesses_of(rows, assessed, judge)
    in_order = iter(assessed)
    assessments = tuple(Assessment(Basis.NOT_JUDGED, gap=gap) if gap else next(in_order) for gap in gaps)
    evidence = model().evidence if model.cache_info().currsize else None
    return AssessedCourse(dataset, assessments, engine, evidence, witnesses)


def _without_pytest(dataset: Dataset) -> Dataset:
    left = {key: problem.left_unjudged(_NO_PYTEST) for key, problem in dataset.problems.items() if problem.needs_pytest}
    return replace(dataset, problems={**dataset.problems, **left})
