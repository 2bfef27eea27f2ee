"""A course's submissions, each assessed once, for the overview and for the students' feedback."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache

from misstep.features.program.errors import InputError
from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.labelling.labeller import Labeller
from misstep.pipelines.model.predictor import Predictor
from misstep.pipelines.overview.assessments import Assessment, assess
from misstep.pipelines.overview.results import Basis
from misstep.pipelines.overview.witnesses import Witnesses, witnesses_of
from misstep.pipelines.overview.wrong_answers import explain_wrong_answers
from misstep.pipelines.support.engines import AUTO, DEFAULT_ENGINE, EngineChoice

_PLATFORM_FAILED = "the platform or the question's template failed"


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
    dataset: Dataset, get_model: Callable[[], Predictor], engine: EngineChoice = DEFAULT_ENGINE, time_limit: float = 1.0
) -> AssessedCourse:
    """Load `dataset` with `ReadOptions(names=True)` even for a page without names, as only known ones can be hidden."""
    ids = dataset.column("id")
    if all(name in dataset.other_languages for name in ids):
        raise InputError(f"No program in {dataset.name} is in Python; give a Python course's submissions.")
    gaps = [
        gap or _PLATFORM_FAILED * (row in dataset.platform_failures) for row, gap in enumerate(dataset.why_unjudged())
    ]
    model, has_no_gap = cache(get_model), [not gap for gap in gaps]
    if dataset.problems and engine.name != AUTO:
        engine.engine()  # refuses one that was asked for by name, and cannot run
    if engine.obstacle():  # the page says why
        assessed, witnesses = assess(dataset.with_rows(has_no_gap), model, None), {}
    else:
        with Labeller(time_limit=time_limit, engine=engine.name, trusted=engine.trusted) as labeller:
            dataset = labeller.prepared(dataset)
            rows = dataset.with_rows(has_no_gap)
            assessed = explain_wrong_answers(rows, assess(rows, model, labeller), engine, labeller)
            witnesses = witnesses_of(rows, assessed, labeller)
    in_order = iter(assessed)
    assessments = tuple(Assessment(Basis.NOT_JUDGED, gap=gap) if gap else next(in_order) for gap in gaps)
    evidence = model().evidence if model.cache_info().currsize else None
    return AssessedCourse(dataset, assessments, engine, evidence, witnesses)
