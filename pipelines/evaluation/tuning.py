"""Searches XGBoost's settings with Optuna, by cross-validation over the groups of one training side."""

from dataclasses import asdict
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold

from misstep.features.program.errors import InputError
from misstep.pipelines.evaluation.background import Background, results_of
from misstep.pipelines.evaluation.metrics import score_trial
from misstep.pipelines.evaluation.study import Study
from misstep.pipelines.model.taxonomy import Evidence
from misstep.pipelines.splits.plans import Indices
from misstep.pipelines.support import progress
from misstep.pipelines.training.settings import default_settings

_FOLDS = 3
_SEARCHED: dict[str, tuple[float, float]] = {
    "max_depth": (2, 8),
    "learning_rate": (0.1, 0.5),
    "min_child_weight": (1.0, 50.0),
    "reg_lambda": (0.5, 100.0),
    "subsample": (0.5, 1.0),
    "colsample_bytree": (0.2, 1.0),
}


def require_optuna() -> None:
    if find_spec("optuna") is None:
        raise InputError("--tune needs Optuna; install misstep's `tune` extra, or run `pip install optuna`.")


def tuned_settings(study: Study, evidence: Evidence, rows: Indices, trials: int) -> dict[str, Any]:
    """The defaults or, if one scores higher, the best of `trials` other settings. Only `rows` are looked at."""
    import optuna

    groups = study.plan.groups
    if (count := len(np.unique(groups[rows]))) < _FOLDS:
        raise InputError(f"--tune needs {_FOLDS} groups on each training side, and one has {count}; add data.")
    folds = [(rows[train], rows[test]) for train, test in GroupKFold(_FOLDS).split(rows, groups=groups[rows])]
    defaults = asdict(default_settings([extractor.family for extractor in study.recipe(evidence)]))

    def answers(train: Indices, test: Indices, settings: dict[str, Any]) -> pd.DataFrame:
        model = study.fit(evidence, train, groups, quick=True, **(defaults | settings))
        return study.rows.iloc[test].assign(predicted=model.predict(study.measured.take(test)))

    def objective(trial: optuna.Trial) -> float:
        for name, (low, high) in _SEARCHED.items():
            if isinstance(low, int):
                trial.suggest_int(name, low, int(high))
            else:
                trial.suggest_float(name, low, high, log=True)
        with Background() as background:
            parts = results_of(
                "Validating", [background.start(partial(answers, *fold, trial.params)) for fold in folds]
            )
        scores = score_trial(study.predictions(evidence, pd.concat(parts)), study.seed)
        return (scores.common_macro_f1 or scores.macro_f1).value

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    search = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=study.seed))
    search.enqueue_trial({name: defaults[name] for name in _SEARCHED})
    with progress.task(f"Tuning {evidence} on {len(rows):,} rows", trials + 1) as advance:
        search.optimize(objective, trials + 1, callbacks=[lambda *_: advance(1)])
    return search.best_params
