"""The answers that a model's findings give without its trees, as leaf ids."""

import numpy as np

from misstep.features.families.dry_run import RunsPrograms
from misstep.features.families.parsing import ParseOutcome
from misstep.pipelines.model.arrays import Ids
from misstep.pipelines.model.measuring import CountsByFamily
from misstep.pipelines.model.predictor import Predictor
from misstep.pipelines.model.prior import vote_columns


def first_finding(model: Predictor, measured: CountsByFamily) -> Ids:
    """The compiler speaks first, then learnt tests and other runs, then the other families in their order."""
    running = [one.family for one in reversed(model.families) if isinstance(one, RunsPrograms)]
    order = dict.fromkeys([ParseOutcome.family, *running, *(one.family for one in model.families)])
    leaves = np.zeros(len(measured[ParseOutcome.family]), dtype=np.intp)
    for family in reversed(order):
        for row, finding in enumerate(measured[family].leading):
            if finding and (leaf := model.taxonomy.leaf_of_finding(family, finding.exception)):
                leaves[row] = model.taxonomy.leaves.index(leaf)
    return leaves


def weighed_findings(model: Predictor, measured: CountsByFamily) -> Ids:
    prior = model.hierarchy.prior
    own = {one.family: measured[one.family] for one in model.families}
    votes = vote_columns(own, prior.kinds, model.taxonomy).astype(np.float32)
    leaves: Ids = prior.log_probabilities(votes).argmax(axis=1)
    return leaves
