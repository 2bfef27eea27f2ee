"""From measured, labelled rows to a trained model: one set of trees, and a second for problems with learnt tests."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from misstep.pipelines.model.predictor import Predictor
from misstep.pipelines.model.taxonomy import Evidence, Taxonomy
from misstep.pipelines.support import progress
from misstep.pipelines.training.examples import LabelledRows, Prepared, SharedColumns, training_examples
from misstep.pipelines.training.extractors import Extractor
from misstep.pipelines.training.known_problems import LearntProblems, known_problem_rows
from misstep.pipelines.training.measured import Measured
from misstep.pipelines.training.prior import for_real_courses
from misstep.pipelines.training.provenance import provenance
from misstep.pipelines.training.settings import default_settings, runs_unseen_problems
from misstep.pipelines.training.training import fit_hierarchy


@dataclass(frozen=True)
class PartlyFitted:
    """Rows for `ErrorClassifier.fit`, with the work that it need not do again for these rows and their labels."""

    measured: Measured
    columns: SharedColumns | None = None
    learnt: LearntProblems | None = None


@dataclass(frozen=True)
class Recipe:
    """A classifier's checked parameters. `record` is what its provenance says of the data."""

    evidence: Evidence | str
    taxonomy: Taxonomy
    seed: int
    quick: bool
    class_sizes: list[float] | None
    settings: Mapping[str, Any]
    record: Mapping[str, Any]

    def for_known_problems(
        self, rows: LabelledRows, extractors: Sequence[Extractor], learnt: LearntProblems
    ) -> Predictor | None:
        """A model of its own, so that the first stays just as it would be without learnt tests."""
        known = known_problem_rows(rows, extractors, learnt)
        return known and self.boost(training_examples(*known, self.taxonomy))

    def boost(self, prepared: Prepared) -> Predictor:
        examples, groups, kinds, extractors = prepared
        families, sizes = [extractor.family for extractor in extractors], self.class_sizes
        settings = replace(default_settings(families, self.quick), **self.settings)
        light = runs_unseen_problems(families) and sizes is None
        may_thin = not self.record["synthetic"]  # the built-in models are trained once, so their time matters little
        with progress.task(f"Boosting the {self.evidence} model") as advance:
            hierarchy = fit_hierarchy(
                examples, groups, kinds, self.taxonomy, self.seed, self.quick, sizes, settings, light, may_thin, advance
            )
        if self.record["synthetic"] and sizes:
            hierarchy = replace(hierarchy, prior=for_real_courses(hierarchy.prior))
        made_from = {"evidence": str(self.evidence), "seed": self.seed, "settings": asdict(settings), **self.record}
        return Predictor(self.evidence, self.taxonomy, extractors, hierarchy, made_from | provenance(extractors))
