"""The model for people who have trained none."""

from contextlib import suppress

from misstep.features.core.errors import InputError
from misstep.pipelines import progress, stored
from misstep.pipelines.data.load import load
from misstep.pipelines.engines import DEFAULT_ENGINE, EngineChoice
from misstep.pipelines.environment import require_xgboost
from misstep.pipelines.files import cache_folder, source_digest
from misstep.pipelines.inference.families import usual_evidence
from misstep.pipelines.inference.predictor import Predictor
from misstep.pipelines.taxonomy import PYMETA

_MADE_FROM = ("features/**/*", "pipelines/inference/*", "pipelines/training/*", "pipelines/corpus/starter/built/*")


def default_model(engine: EngineChoice = DEFAULT_ENGINE) -> Predictor:
    """Trained on the starter corpus at first use, and again whenever that corpus or the code behind it changes."""
    evidence = usual_evidence(PYMETA, engine)
    version = source_digest(*_MADE_FROM)
    path = cache_folder() / "models" / f"starter-{evidence}-{version}.joblib"
    progress.say(f"Using the {evidence} model trained on the synthetic starter corpus ({path}).")
    if path.exists():
        try:
            return stored.load_predictor(path, engine)
        except InputError as error:
            progress.say(str(error))
    require_xgboost()
    from misstep.pipelines.training.classifier import train  # only now, as it imports scikit-learn

    progress.say("Building it now, which takes a minute or two; later runs reuse it.")
    model = train(load("starter"), evidence, engine=engine)
    try:
        model.save(path)
    except InputError as error:
        progress.say(f"{error} Set MISSTEP_CACHE to a folder where the model can be kept.")
    for outdated in set(path.parent.glob(f"starter-{evidence}-*")) - {path}:
        with suppress(OSError):
            outdated.unlink()
    return model.predictor_
