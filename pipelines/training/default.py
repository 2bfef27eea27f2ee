"""Training on a whole data set, and the model for people who have trained none."""

from contextlib import suppress

from misstep.features.core.errors import InputError
from misstep.pipelines import progress, stored
from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.data.load import load
from misstep.pipelines.files import cache_folder, source_digest
from misstep.pipelines.taxonomy import PYMETA, Evidence
from misstep.pipelines.training.classifier import ErrorClassifier
from misstep.pipelines.training.families import usual_evidence


def train(dataset: Dataset, evidence: Evidence | None = None, seed: int = 0) -> ErrorClassifier:
    evidence = evidence or usual_evidence(dataset.taxonomy)
    model = ErrorClassifier(evidence, seed=seed, taxonomy=dataset.taxonomy, class_prior=dataset.real_class_sizes)
    return model.fit(dataset, dataset.frame["label"])


def default_model() -> ErrorClassifier:
    """Trained on the starter corpus at first use, and again whenever that corpus or the code behind it changes."""
    evidence = usual_evidence(PYMETA)
    version = source_digest("features/**/*", "pipelines/training/*", "pipelines/corpus/starter/built/*")
    path = cache_folder() / "models" / f"starter-{evidence}-{version}.joblib"
    progress.say(f"Using the {evidence} model trained on the synthetic starter corpus ({path}).")
    if path.exists():
        try:
            return stored.load(path)
        except InputError as error:
            progress.say(str(error))
    progress.say("Building it now, which takes a minute or two; later runs reuse it.")
    model = train(load("starter"), evidence)
    try:
        model.save(path)
    except InputError as error:
        progress.say(f"{error} Set MISSTEP_CACHE to a folder where the model can be kept.")
    for outdated in set(path.parent.glob(f"starter-{evidence}-*")) - {path}:
        with suppress(OSError):
            outdated.unlink()
    return model
