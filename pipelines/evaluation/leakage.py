"""What the held-out rows share with the training rows."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from misstep.pipelines.evaluation.results import Overlap
from misstep.pipelines.splits.plans import Indices, Plan

KEPT_WHOLE = {"problems": "Problems, variants joined", "groups": "Groups"}


def overlaps(frame: pd.DataFrame, problems: Indices, unit: str, plan: Plan) -> Iterator[Overlap]:
    """What held-out rows share with training. Under cross-validation, each is compared with its own fold's training."""
    kinds = {
        KEPT_WHOLE[unit]: pd.Series(problems),
        "Problem ids": frame["problem"],
        "Students": frame["student"],
        "Exact programs": frame["code"].map(lambda code: code.replace("\r\n", "\n").rstrip()),
    }
    for kind, column in kinds.items():
        values = pd.factorize(column.mask(column == ""))[0]
        held_out = np.concatenate([values[fold.test] for fold in plan.folds])
        seen = np.concatenate([np.isin(values[fold.test], values[fold.train]) for fold in plan.folds])
        known = held_out >= 0
        if known.any():
            shared = seen & known
            yield Overlap(kind, len(np.unique(held_out[known])), len(np.unique(held_out[shared])), float(shared.mean()))
