"""The model file format: plain data and one function's name, so that a file outlives any class or library version."""

import inspect
import io
import pickle
import warnings
import zlib
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, TypeVar

from misstep.features import FEATURE_VERSION
from misstep.features.families.base import Family
from misstep.features.program.errors import InputError
from misstep.pipelines.model.families import BUILT_IN, is_built_in
from misstep.pipelines.model.hierarchy import Decoder, Hierarchy, LevelModel
from misstep.pipelines.model.migration import OLDEST_FAITHFUL_VERSION, migrated
from misstep.pipelines.model.predictor import Predictor
from misstep.pipelines.model.prior import Prior
from misstep.pipelines.model.taxonomy import Taxonomy

FORMAT = 2
RESTORING_FUNCTION = "misstep.pipelines.stored.restore_model"
"""Every model file names this function, which therefore never moves."""

_KNOWN_PROBLEMS = "for known problems"

State = dict[str, Any]
SomeFamily = TypeVar("SomeFamily", bound=Family)


class NotPlainDataError(Exception):
    """The file holds more than plain data, as with a user's own extractor, or is no model as misstep saves them."""


class _PlainUnpickler(pickle.Unpickler):
    """Gives a model's state in place of the model, and imports nothing."""

    def find_class(self, module: str, name: str) -> Any:
        if f"{module}.{name}" != RESTORING_FUNCTION:
            raise NotPlainDataError(f"It names {module}.{name}.")
        return _SavedState


class _SavedState(State):
    """Tells a model's state from any other dictionary that a file may hold."""


def predictor_from_bytes(content: bytes) -> Predictor:
    """The trained model in a file's content. Raises NotPlainDataError if only `joblib.load` can say what it holds."""
    try:
        pickled = content if content.startswith(pickle.PROTO) else zlib.decompress(content)
        state = _PlainUnpickler(io.BytesIO(pickled)).load()
    except Exception as error:  # a damaged pickle can raise anything
        raise NotPlainDataError from error
    if not isinstance(state, _SavedState):
        raise NotPlainDataError("It holds no model.")
    if (predictor := restore_predictor(state, BUILT_IN)) is None:
        raise NotPlainDataError("Its model is not trained.")
    return predictor


def restore_predictor(state: State, classes: Mapping[str, type[Family]]) -> Predictor | None:
    """The trained model in a file's state, of any release, with families of these classes. None if it is untrained."""
    if state["format"] > FORMAT:
        raise InputError(
            f"This model has format {state['format']}, and this misstep reads up to {FORMAT}; upgrade misstep."
        )
    if "fitted" not in migrated(state):
        return None
    version = state["fitted"]["provenance"]["feature_version"]
    if not OLDEST_FAITHFUL_VERSION <= version <= FEATURE_VERSION:
        message = f"This model was trained with feature version {version}, not {FEATURE_VERSION}; train it again."
        warnings.warn(message, stacklevel=2)
    return _restore_fitted(state["fitted"], state["evidence"], Taxonomy(**state["taxonomy"]), classes)


def _restore_fitted(fitted: State, evidence: str, taxonomy: Taxonomy, classes: Mapping[str, type[Family]]) -> Predictor:
    hierarchy = Hierarchy(
        Prior(**fitted["prior"]),
        {name: LevelModel(**level) for name, level in fitted["levels"].items()},
        Decoder(**fitted["decoder"]),
        fitted["unsure_below"],
        fitted["rebalancing"],
    )
    families = [restore_family(plain, classes) for plain in fitted["extractors"]]
    second = fitted.get(_KNOWN_PROBLEMS) and _restore_fitted(fitted[_KNOWN_PROBLEMS], evidence, taxonomy, classes)
    return Predictor(evidence, taxonomy, families, hierarchy, fitted["provenance"], second)


def restore_family(plain: State | SomeFamily, classes: Mapping[str, type[SomeFamily]]) -> SomeFamily:
    """A built-in family from its saved state, as an instance of its entry in `classes`. A user's own is as it was."""
    if isinstance(plain, Family):
        return plain
    if plain["family"] not in classes:
        raise InputError(f"This model uses {plain['family']!r} features, which this misstep lacks; upgrade misstep.")
    family = classes[plain["family"]](**plain["parameters"])
    return family.restore(plain["learnt"]) if plain["learnt"] else family


def plain_fitted(predictor: Predictor) -> State:
    """What a file's state holds under "fitted"."""
    hierarchy, second = predictor.hierarchy, predictor.for_known_problems
    return {
        "extractors": [plain_family(family, fitted=True) for family in predictor.families],
        "prior": asdict(hierarchy.prior),
        "levels": {name: {"booster": level.booster, "seen": level.seen} for name, level in hierarchy.levels.items()},
        "decoder": asdict(hierarchy.decoder),
        "unsure_below": hierarchy.unsure_below,
        "rebalancing": hierarchy.rebalancing,
        "provenance": predictor.provenance,
        _KNOWN_PROBLEMS: second and plain_fitted(second),
    }


def plain_family(family: Family, fitted: bool) -> State | Family:
    if not is_built_in(family):
        return family  # a user's own is pickled the ordinary way
    parameters = {name: getattr(family, name) for name in inspect.signature(type(family)).parameters}
    return {"family": family.family, "parameters": parameters, "learnt": family.learnt_state() if fitted else None}
