"""Opens model files: as an ErrorClassifier for Python users, or as a Predictor, which needs no scikit-learn."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from misstep.features.program.errors import InputError
from misstep.pipelines.model.families import usual_evidence
from misstep.pipelines.model.model_file import NotPlainDataError, State, predictor_from_bytes
from misstep.pipelines.model.predictor import Predictor
from misstep.pipelines.model.taxonomy import PYMETA, Evidence
from misstep.pipelines.support import progress
from misstep.pipelines.support.engines import DEFAULT_ENGINE, EngineChoice

if TYPE_CHECKING:  # it imports scikit-learn, so only the functions that need it import it
    from misstep.pipelines.training.classifier import ErrorClassifier

BUILT_IN_FOLDER = Path(__file__).with_name("models")
_DEFECTS_MODELS = {"defects": Evidence.STATIC, "defects-dry-run": Evidence.DRY_RUN}


def load(path: Path | str) -> "ErrorClassifier":
    """Open a model file.

    Like any joblib file it can run code when loaded, so open only files that you trust.

    Parameters
    ----------
    path : str or Path
        A file from `misstep train`, `misstep baseline` or `ErrorClassifier.save`, of this or any earlier release.
        "starter", "defects" and "defects-dry-run" name the built-in models, where there is no such file.

    Returns
    -------
    ErrorClassifier
        The trained model.

    Raises
    ------
    InputError
        If the file is missing or damaged, holds no trained model, or comes from a newer release.

    Examples
    --------
    >>> from misstep.pipelines import load
    >>> model = load("model.joblib")
    >>> model.predict(["print(x)"]).tolist()
    ['Name Error']
    """
    import joblib

    from misstep.pipelines.training.classifier import ErrorClassifier

    path = _model_file(Path(path), DEFAULT_ENGINE)
    with _opening(path):
        model = joblib.load(path)
    if not isinstance(model, ErrorClassifier) or not model.__sklearn_is_fitted__():
        raise InputError(f"{path} holds no trained misstep model; make one with `misstep train`.")
    return model


def load_predictor(path: Path, engine: EngineChoice = DEFAULT_ENGINE) -> Predictor:
    """Opens the files that `load` opens. Only one with a user's own extractor in it brings in scikit-learn."""
    path = _model_file(path, engine)
    with _opening(path):
        try:
            return predictor_from_bytes(path.read_bytes()).with_run_time_settings(engine=engine)
        except NotPlainDataError:
            pass
    return load(path).predictor_.with_run_time_settings(engine=engine)


def default_model(engine: EngineChoice = DEFAULT_ENGINE) -> Predictor:
    """The model for people who name none."""
    evidence = usual_evidence(PYMETA, engine)
    progress.say(f"Using the built-in {evidence} model, trained on the synthetic starter corpus.")
    return load_predictor(built_in_file("starter", evidence), engine)


def built_in_file(name: str, evidence: Evidence) -> Path:
    return BUILT_IN_FOLDER / f"{name}-{evidence}.joblib"


def restore_model(state: State) -> "ErrorClassifier":
    """What `joblib.load` calls. Every model file names this function, so it never moves."""
    from misstep.pipelines.training.classifier import ErrorClassifier

    return ErrorClassifier.from_plain_state(state)


def _model_file(path: Path, engine: EngineChoice) -> Path:
    """The file itself, or the built-in model that it names. Where no engine runs, `starter` is the static one."""
    if str(path) == "starter" and not path.is_file():
        return built_in_file("starter", usual_evidence(PYMETA, engine))
    if str(path) in _DEFECTS_MODELS and not path.is_file():
        return built_in_file("defects", _DEFECTS_MODELS[str(path)])
    return path


@contextmanager
def _opening(path: Path) -> Iterator[None]:
    """Turns whatever goes wrong with a model file into a message that names it."""
    if not path.is_file():
        raise InputError(f"There is no model file {path}; make one with `misstep train`, or name starter or defects.")
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except (ImportError, AttributeError) as error:
        raise InputError(
            f"{path} needs code that cannot be imported ({error}); make its extractor importable."
        ) from error
    except Exception as error:  # a damaged pickle can raise anything
        raise InputError(
            f"{path} is damaged or is no model ({type(error).__name__}); copy or train it again."
        ) from error
