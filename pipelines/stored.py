"""The model file format: plain data and one function's name, so that a file outlives any class or library version.

Every model file names `misstep.pipelines.stored.restore_model`, which therefore never moves.
"""

import warnings
from dataclasses import asdict
from pathlib import Path
from typing import Any

import joblib
import xgboost

from misstep.features import FEATURE_VERSION
from misstep.features.core.errors import InputError
from misstep.features.families.base import Extractor
from misstep.pipelines.taxonomy import Taxonomy
from misstep.pipelines.training.boosting import LevelModel
from misstep.pipelines.training.classifier import ErrorClassifier
from misstep.pipelines.training.decoding import Decoder
from misstep.pipelines.training.families import BUILT_IN, is_built_in
from misstep.pipelines.training.inputs import leaf_sizes
from misstep.pipelines.training.prior import Prior
from misstep.pipelines.training.training import Hierarchy

FORMAT = 1
State = dict[str, Any]


def load(path: Path | str) -> ErrorClassifier:
    """Open a model file. Like any joblib file it can run code when loaded, so open only files that you trust."""
    path = Path(path)
    if not path.is_file():
        raise InputError(f"There is no model file {path}; make one with `misstep train`.")
    try:
        model = joblib.load(path)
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
    if not isinstance(model, ErrorClassifier) or not model.__sklearn_is_fitted__():
        raise InputError(f"{path} holds no trained misstep model; make one with `misstep train`.")
    return model


def plain_state(model: ErrorClassifier) -> State:
    chosen = None if model.extractors is None else [_plain_extractor(e, fitted=False) for e in model.extractors]
    state: State = {
        "format": FORMAT,
        "evidence": str(model.evidence),
        "taxonomy": asdict(model.taxonomy),
        "extractors": chosen,
        "seed": model.seed,
        "quick": model.quick,
        "class_prior": leaf_sizes(model.class_prior, model.taxonomy),
    }
    if model.__sklearn_is_fitted__():
        hierarchy = model.hierarchy_
        state["fitted"] = {
            "extractors": [_plain_extractor(extractor, fitted=True) for extractor in model.extractors_],
            "prior": asdict(hierarchy.prior),
            "levels": {level: _plain_level(fitted) for level, fitted in hierarchy.levels.items()},
            "decoder": asdict(hierarchy.decoder),
            "unsure_below": hierarchy.unsure_below,
            "rebalancing": hierarchy.rebalancing,
            "provenance": model.provenance_,
        }
    return state


def restore_model(state: State) -> ErrorClassifier:
    if state["format"] > FORMAT:
        raise InputError(
            f"This model has format {state['format']}, and this misstep reads up to {FORMAT}; upgrade misstep."
        )
    extractors = state["extractors"] and [_restore_extractor(extractor) for extractor in state["extractors"]]
    taxonomy = Taxonomy(**state["taxonomy"])
    class_prior = state["class_prior"] and dict(zip(taxonomy.leaves, state["class_prior"], strict=True))
    settings = {name: state[name] for name in ("evidence", "seed", "quick")}
    model = ErrorClassifier(taxonomy=taxonomy, extractors=extractors, class_prior=class_prior, **settings)
    if fitted := state.get("fitted"):
        model.extractors_ = [_restore_extractor(extractor) for extractor in fitted["extractors"]]
        model.hierarchy_ = Hierarchy(
            Prior(**fitted["prior"]),
            {level: _restore_level(plain) for level, plain in fitted["levels"].items()},
            Decoder(**fitted["decoder"]),
            fitted["unsure_below"],
            fitted["rebalancing"],
        )
        model.provenance_ = fitted["provenance"]
        if (version := model.provenance_["feature_version"]) != FEATURE_VERSION:
            message = f"This model was trained with feature version {version}, not {FEATURE_VERSION}; train it again."
            warnings.warn(message, stacklevel=2)
    return model


def _plain_extractor(extractor: Extractor, fitted: bool) -> State | Extractor:
    if not is_built_in(extractor):
        return extractor  # a user's own is pickled the ordinary way
    learnt = extractor.learnt_state() if fitted else None
    return {"family": extractor.family, "parameters": extractor.get_params(), "learnt": learnt}


def _restore_extractor(plain: State | Extractor) -> Extractor:
    if not isinstance(plain, dict):
        return plain
    if plain["family"] not in BUILT_IN:
        raise InputError(f"This model uses {plain['family']!r} features, which this misstep lacks; upgrade misstep.")
    extractor = BUILT_IN[plain["family"]](**plain["parameters"])
    return extractor.restore(plain["learnt"]) if plain["learnt"] else extractor


def _plain_level(level: LevelModel) -> State:
    booster = level.booster and bytes(level.booster.save_raw("ubj"))
    return {"booster": booster, "seen": level.seen}


def _restore_level(plain: State) -> LevelModel:
    booster = plain["booster"] and xgboost.Booster(model_file=bytearray(plain["booster"]))
    return LevelModel(booster, plain["seen"])
