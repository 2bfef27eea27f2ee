"""A classifier as the plain state that a model file holds, and back."""

from dataclasses import asdict
from typing import TYPE_CHECKING, TypeVar

from misstep.pipelines.model import model_file
from misstep.pipelines.model.families import is_built_in
from misstep.pipelines.model.model_file import State
from misstep.pipelines.model.taxonomy import Taxonomy
from misstep.pipelines.training.extractors import EXTRACTORS, Extractor
from misstep.pipelines.training.inputs import leaf_sizes
from misstep.pipelines.training.settings import given_settings

if TYPE_CHECKING:
    from misstep.pipelines.training.classifier import ErrorClassifier

Classifier = TypeVar("Classifier", bound="ErrorClassifier")


def plain_state(model: "ErrorClassifier") -> State:
    chosen = None if model.extractors is None else [_plain_extractor(e, fitted=False) for e in model.extractors]
    state: State = {
        "format": model_file.FORMAT,
        "evidence": str(model.evidence),
        "taxonomy": asdict(model.taxonomy),
        "extractors": chosen,
        "seed": model.seed,
        "quick": model.quick,
        "learn_tests": model.learn_tests,
        "class_prior": leaf_sizes(model.class_prior, model.taxonomy),
        "settings": given_settings(vars(model)),
    }
    if model.__sklearn_is_fitted__():
        state["fitted"] = {
            "extractors": [_plain_extractor(extractor, fitted=True) for extractor in model.extractors_],
            **model_file.plain_hierarchy(model.hierarchy_),
            "provenance": model.provenance_,
        }
        if model.for_known_problems_:
            state["fitted"][model_file.KNOWN_PROBLEMS] = plain_state(model.for_known_problems_)
    else:  # on its way to a worker that will fit it, as in cross-validation
        state["run time"] = {"engine": model.engine, "trusted": model.trusted}
    return state


def from_plain_state(kind: type[Classifier], state: State) -> Classifier:
    model_file.check_versions(state)
    extractors = state["extractors"] and [_restore_extractor(plain) for plain in state["extractors"]]
    taxonomy = Taxonomy(**state["taxonomy"])
    class_prior = state["class_prior"] and dict(zip(taxonomy.leaves, state["class_prior"], strict=True))
    parameters = {name: state[name] for name in ("evidence", "seed", "quick")}
    parameters |= state.get("run time", {}) | state.get("settings", {})
    parameters["learn_tests"] = state.get("learn_tests", True)
    model = kind(taxonomy=taxonomy, extractors=extractors, class_prior=class_prior, **parameters)
    if fitted := state.get("fitted"):
        model.extractors_ = [_restore_extractor(plain) for plain in fitted["extractors"]]
        model.hierarchy_ = model_file.restore_hierarchy(fitted)
        model.provenance_ = fitted["provenance"]
        second = fitted.get(model_file.KNOWN_PROBLEMS)
        model.for_known_problems_ = from_plain_state(kind, second) if second else None
    return model


def _plain_extractor(extractor: Extractor, fitted: bool) -> State | Extractor:
    if not is_built_in(extractor):
        return extractor  # a user's own is pickled the ordinary way
    learnt = extractor.learnt_state() if fitted else None
    return {"family": extractor.family, "parameters": extractor.get_params(), "learnt": learnt}


def _restore_extractor(plain: State | Extractor) -> Extractor:
    return model_file.restore_family(plain, EXTRACTORS) if isinstance(plain, dict) else plain
