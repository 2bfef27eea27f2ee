"""Deals groups of rows into training and held-out sides, looking at labels and groups only."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from misstep.features.program.errors import InputError
from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.splits.variants import code_shape, problem_groups
from misstep.pipelines.support import progress

KINDS = ("problem", "student", "official", "random")
_HELD_OUT_SHARE = 0.2
_GROUPS_FOR_A_HOLD_OUT = 80
_FEWEST_GROUPS = 3
"""One to score on, one to validate on and one to learn from."""
_FOLDS = 5
_DEALS = 200

Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Fold:
    """The positions of the rows to learn from, and of those to score."""

    train: Indices
    test: Indices


@dataclass(frozen=True)
class Plan:
    """One hold-out, or the folds of a cross-validation. A model's own validation should keep `groups` whole too."""

    kind: str
    folds: tuple[Fold, ...]
    groups: Indices

    @property
    def cross_validated(self) -> bool:
        return len(self.folds) > 1

    @property
    def scored(self) -> Indices:
        """Every held-out row, in the data's order."""
        return np.sort(np.concatenate([fold.test for fold in self.folds]))


def plan_split(dataset: Dataset, kind: str = "problem", seed: int = 0, problems: Indices | None = None) -> Plan:
    """Split labelled rows. Pass `problems` if `problem_groups(dataset)` is already at hand.

    A fifth of the rows is held out where there are many groups and every class can be on both sides. Otherwise every
    row is scored once, by cross-validation.
    """
    if kind not in KINDS:
        raise InputError(f"There is no split {kind!r}; choose from {', '.join(KINDS)}.")
    labels, classes = pd.factorize(dataset.frame["label"])
    if len(classes) < 2:
        found = f"only the class {classes[0]}" if len(classes) else "no labelled rows"
        raise InputError(f"{dataset.name} has {found}; give data with two classes or more.")
    if kind == "official":
        plan = _official(dataset)
    else:
        groups = _groups(dataset, kind, problems)
        plan = Plan(kind, _deal(labels, groups, np.random.default_rng(seed)), groups)
    if any(len(np.unique(labels[fold.train])) < 2 for fold in plan.folds):
        raise InputError(
            f"The {kind} split of {dataset.name} leaves one class to learn from; add data or choose another --split."
        )
    return plan


def validation_groups(dataset: Dataset) -> Indices:
    """What training keeps whole when it sets rows aside: problems or, where there is just one, students."""
    groups = problem_groups(dataset)
    if groups.any() or not len(groups):
        return groups
    keys: list[object] = list(dataset.column("student"))
    unit = "student"
    if len(set(keys)) < _FEWEST_GROUPS:
        keys, unit = list(map(code_shape, dataset.column("code"))), "distinct program, as too few students are named"
    progress.say(f"All the rows answer one problem, so validation is by {unit}. It says nothing about other problems.")
    return pd.factorize(pd.Series(keys, dtype=object))[0]


def _groups(dataset: Dataset, kind: str, problems: Indices | None) -> Indices:
    groups: Indices
    if kind == "problem":
        groups = problem_groups(dataset) if problems is None else problems
        units, mend = "problems once variants are joined", "add problems, or use --split student or --split random"
        if any(dataset.column("group")):
            units = "problems once variants, and rows that share a value in the group column, are joined"
            mend = f"if that column groups students, ignore it with --column group=; or {mend}"
    elif kind == "student":
        # Rows that name no student share a group, since they may all be one person's.
        groups = pd.factorize(dataset.frame["student"])[0]
        units, mend = "named students", "add a userId column, or use --split problem"
    else:
        groups = np.arange(len(dataset.frame))
        units, mend = "rows", "add rows"
    if (count := groups.max() + 1) < _FEWEST_GROUPS:
        raise InputError(f"{dataset.name} has too few {units} ({count} of the {_FEWEST_GROUPS} needed); {mend}.")
    return groups


def _official(dataset: Dataset) -> Plan:
    side = dataset.frame["split"]
    fold = Fold(np.flatnonzero(side.isin(["train", "dev"])), np.flatnonzero(side == "test"))
    if not (len(fold.train) and len(fold.test)):
        raise InputError(
            f"{dataset.name} has no official split; give a folder with train.csv and test.csv, or use --split problem."
        )
    # Validation imitates the split: by problem id if that kept ids apart, else by row.
    ids = pd.factorize(dataset.frame["problem"])[0]
    by_id = not np.isin(ids[fold.test], ids[fold.train]).any() and len(np.unique(ids[fold.train])) >= _FEWEST_GROUPS
    return Plan("official", (fold,), ids if by_id else np.arange(len(ids)))


def _deal(labels: Indices, groups: Indices, random: np.random.Generator) -> tuple[Fold, ...]:
    counts = np.zeros((groups.max() + 1, labels.max() + 1))
    np.add.at(counts, (groups, labels), 1)
    if len(counts) >= _GROUPS_FOR_A_HOLD_OUT and (held_out := _best_hold_out(counts, random)) is not None:
        sides = [held_out]
    else:
        folds = min(_FOLDS, len(counts))
        deals = (random.permutation(len(counts)) % folds == np.arange(folds)[:, None] for _ in range(_DEALS))
        sides = list(min(deals, key=lambda deal: (_untaught(counts, deal), _unevenness(counts, deal, 1 / folds))))
    return tuple(Fold(np.flatnonzero(~side[groups]), np.flatnonzero(side[groups])) for side in sides)


def _best_hold_out(counts: NDArray[np.float64], random: np.random.Generator) -> NDArray[np.bool_] | None:
    """The most even choice of groups that puts every class that can be on both sides there; None if none does."""
    divisible = np.count_nonzero(counts, axis=0) >= 2
    holders = sorted((np.flatnonzero(column) for column in counts.T[divisible]), key=len)
    sizes, totals = counts.sum(axis=1), counts.sum(axis=0)

    def is_sound(side: NDArray[np.bool_]) -> bool:
        held = side @ counts
        on_both_sides = ((held > 0) & (held < totals))[divisible].all()
        return bool(on_both_sides and abs(held.sum() / totals.sum() - _HELD_OUT_SHARE) <= _HELD_OUT_SHARE / 2)

    sides = filter(is_sound, (_hold_out(sizes, holders, random) for _ in range(_DEALS)))
    return min(sides, key=lambda side: _unevenness(counts, side[None], _HELD_OUT_SHARE), default=None)


def _hold_out(sizes: NDArray[np.float64], holders: list[Indices], random: np.random.Generator) -> NDArray[np.bool_]:
    """Give each class, rarest first, a group on either side; then fill the held-out side at random."""
    held_out, kept = np.zeros((2, len(sizes)), dtype=bool)
    for groups in holders:
        for side in (kept, held_out):
            free = groups[~(kept | held_out)[groups]]
            if len(free) and not side[groups].any():
                side[random.choice(free)] = True
    free = random.permutation(np.flatnonzero(~(kept | held_out)))
    room = _HELD_OUT_SHARE * sizes.sum() - sizes[held_out].sum()
    held_out[free[np.cumsum(sizes[free]) - sizes[free] / 2 <= room]] = True
    return np.asarray(held_out)


def _untaught(counts: NDArray[np.float64], sides: NDArray[np.bool_]) -> int:
    """How many classes are wholly held out in some fold. StratifiedGroupKFold does not guard against that."""
    return int((sides @ counts == counts.sum(axis=0)).sum())


def _unevenness(counts: NDArray[np.float64], sides: NDArray[np.bool_], share: float) -> float:
    """How far the sides are from holding `share` of each class, and of all rows."""
    held = sides @ counts
    by_class = np.mean((held / counts.sum(axis=0) - share) ** 2)
    return float(by_class + np.mean((held.sum(axis=1) / counts.sum() - share) ** 2))
