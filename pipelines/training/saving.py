"""A classifier's parameters as a model file's plain state, and back. `model_file` does the trained part."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from misstep.pipelines.model import model_file
from misstep.pipelines.model.model_file import State
from misstep.pipelines.model.predictor import Predictor
from misstep.pipelines.model.taxonomy import Taxonomy
from misstep.pipelines.training.extractors import EXTRACTORS
from misstep.pipelines.training.inputs import leaf_sizes
from misstep.pipelines.training.settings import given_settings

if TYPE_CHECKING:
    from misstep.pipelines.training.classifier import ErrorClassifier


def plain_state(model: "ErrorClassifier", trained: Predictor | None) -> State:
    state: State = {
        "format": model_file.FORMAT,
        "evidence": str(model.evidence),
        "taxonomy": asdict(model.taxonomy),
        "extractors": model.extractors and [model_file.plain_family(one, fitted=False) for one in model.extractors],
        "seed": model.seed,
        "quick": model.quick,
        "learn_tests": model.learn_tests,
        "class_prior": leaf_sizes(model.class_prior, model.taxonomy),
        "settings": given_settings(vars(model)),
    }
    if trained:
        numbered = {"numbered classes": asdict(model._numbered)} if model._numbered else {}
        return state | numbered | {"fitted": model_file.plain_fitted(trained)}
    # It is on its way to a worker that will fit it, as in cross-validation.
    return state | {"run time": {"engine": model.engine, "trusted": model.trusted}}


def parameters_in(state: State) -> dict[str, Any]:
    taxonomy, chosen, sizes = Taxonomy(**state["taxonomy"]), state["extractors"], state["class_prior"]
    return {
        "taxonomy": taxonomy,
        "extractors": chosen and [model_file.restore_family(plain, EXTRACTORS) for plain in chosen],
        "class_prior": sizes and dict(zip(taxonomy.leaves, sizes, strict=True)),
        **{name: state[name] for name in ("evidence", "seed", "quick", "learn_tests")},
        **state["settings"],
        **state.get("run time", {}),
    }
