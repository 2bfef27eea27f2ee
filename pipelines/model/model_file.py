"""The model file format: plain data and one function's name, so that a file outlives any class or library version."""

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
from misstep.pipelines.model.families import BUILT_IN
from misstep.pipelines.model.hierarchy import Decoder, Hierarchy, LevelModel
from misstep.pipelines.model.migration import OLDEST_FAITHFUL_VERSION, migrated
from misstep.pipelines.model.predictor import Predictor
from misstep.pipelines.model.prior import Prior
from misstep.pipelines.model.taxonomy import Taxonomy

FORMAT = 2
RESTORING_FUNCTION = "misstep.pipelines.stored.restore_model"
"""Every model file names this function, which therefore never moves."""

KNOWN_PROBLEMS = "for known problems"
"""The key of a second model's state. A file without it has none, and a release that lacks it uses the first alone."""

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
    check_versions(state)
    if "fitted" not in state:
        raise NotPlainDataError("Its model is not trained.")
    return _restore_predictor(migrated(state))


def _restore_predictor(state: State) -> Predictor:
    fitted = state["fitted"]
    return Predictor(
        state["evidence"],
        Taxonomy(**state["taxonomy"]),
        [restore_family(plain, BUILT_IN) for plain in fitted["extractors"]],
        restore_hierarchy(fitted),
        fitted["provenance"].get("synthetic", False),
        _restore_predictor(fitted[KNOWN_PROBLEMS]) if KNOWN_PROBLEMS in fitted else None,
    )


def check_versions(state: State) -> None:
    """Refuses a newer format, and warns if programs were measured differently when the model was trained."""
    if state["format"] > FORMAT:
        raise InputError(
            f"This model has format {state['format']}, and this misstep reads up to {FORMAT}; upgrade misstep."
        )
    version = state["fitted"]["provenance"]["feature_version"] if "fitted" in state else FEATURE_VERSION
    if not OLDEST_FAITHFUL_VERSION <= version <= FEATURE_VERSION:
        message = f"This model was trained with feature version {version}, not {FEATURE_VERSION}; train it again."
        warnings.warn(message, stacklevel=2)


def restore_family(plain: State, classes: Mapping[str, type[SomeFamily]]) -> SomeFamily:
    """A built-in family from its saved state, as an instance of its entry in `classes`."""
    if plain["family"] not in classes:
        raise InputError(f"This model uses {plain['family']!r} features, which this misstep lacks; upgrade misstep.")
    family = classes[plain["family"]](**plain["parameters"])
    return family.restore(plain["learnt"]) if plain["learnt"] else family


def plain_hierarchy(hierarchy: Hierarchy) -> State:
    return {
        "prior": asdict(hierarchy.prior),
        "levels": {name: {"booster": level.booster, "seen": level.seen} for name, level in hierarchy.levels.items()},
        "decoder": asdict(hierarchy.decoder),
        "unsure_below": hierarchy.unsure_below,
        "rebalancing": hierarchy.rebalancing,
    }


def restore_hierarchy(fitted: State) -> Hierarchy:
    return Hierarchy(
        Prior(**fitted["prior"]),
        {name: LevelModel(**level) for name, level in fitted["levels"].items()},
        Decoder(**fitted["decoder"]),
        fitted["unsure_below"],
        fitted["rebalancing"],
    )
