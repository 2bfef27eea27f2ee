"""A course's submissions, each assessed once, for the overview and for the students' feedback."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from misstep.features.program.errors import InputError
from misstep.pipelines.data.dataset import OTHER_LANGUAGE, Dataset
from misstep.pipelines.model.predictor import Predictor
from misstep.pipelines.overview.assessments import Assessment, assess
from misstep.pipelines.overview.judging import with_problems_prepared
from misstep.pipelines.overview.results import Basis
from misstep.pipelines.overview.wrong_answers import explain_wrong_answers
from misstep.pipelines.support.engines import DEFAULT_ENGINE, EngineChoice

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
    dataset = with_problems_prepared(dataset, engine)
    gaps = [
        OTHER_LANGUAGE if name in dataset.other_languages else _PLATFORM_FAILED * (row in dataset.platform_failures)
        for row, name in enumerate(ids)
    ]
    model = cache(get_model)
    judged = dataset.with_rows([not gap for gap in gaps])
    assessed = iter(explain_wrong_answers(judged, assess(judged, model, engine), engine))
    assessments = tuple(Assessment(Basis.NOT_JUDGED, gap=gap) if gap else next(assessed) for gap in gaps)
    return AssessedCourse(dataset, assessments, engine, model().evidence if model.cache_info().currsize else None)
