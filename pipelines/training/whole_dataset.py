"""Trains a model on all of a data set, with the choices that the data itself implies."""

from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.model.families import usual_evidence
from misstep.pipelines.model.taxonomy import Evidence
from misstep.pipelines.support.engines import DEFAULT_ENGINE, EngineChoice
from misstep.pipelines.training.classifier import ErrorClassifier


def train(
    dataset: Dataset,
    evidence: Evidence | None = None,
    seed: int = 0,
    engine: EngineChoice = DEFAULT_ENGINE,
    learn_tests: bool = True,
) -> ErrorClassifier:
    evidence = evidence or usual_evidence(dataset.taxonomy, engine)
    model = ErrorClassifier(evidence, seed=seed, taxonomy=dataset.taxonomy, class_prior=dataset.real_class_sizes)
    # No real submission answers a made-up corpus's problems, so their tests are not worth learning.
    model.set_params(engine=engine.name, trusted=engine.trusted, learn_tests=learn_tests and not dataset.synthetic)
    return model.fit(dataset, dataset.frame["label"])
