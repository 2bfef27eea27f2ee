"""Matches predictions with each other and with the truth, row by row. Whatever does not match is an error."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from misstep.features.program.errors import InputError
from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.evaluation.prediction_files import PredictionFile, first_error
from misstep.pipelines.evaluation.tasks import Task
from misstep.pipelines.splits import problem_groups


def with_matching_rows(files: Sequence[PredictionFile], dataset: Dataset | None) -> list[PredictionFile]:
    """The files indexed by id, or else by Sample_Index, with the same rows in the same order.

    Rows that a labelled data set leaves without a label, such as those that its judge never ran, are dropped.
    """
    if dataset is not None:
        files = [file if file.has("id") else _with_ids(file, dataset) for file in files]
    key = next((key for key in ("id", "position") if all(file.has(key) for file in files)), None)
    if key is None:
        names = " and ".join(str(file.path) for file in files)
        raise InputError(f"{names} name their rows differently, by id and by Sample_Index; give --data to match them.")
    first, *others = (_labelled(_indexed(file, key), dataset) for file in files)
    for other in others:
        for one, another in ((first, other), (other, first)):
            if len(missing := one.cells.index.difference(another.cells.index, sort=False)):
                raise InputError(
                    f"{another.path} lacks {len(missing):,} of the rows in {one.path}, such as {missing[0]}; "
                    "compare predictions for the same rows."
                )
    return [replace(file, cells=file.cells.loc[first.cells.index]) for file in (first, *others)]


def true_labels(files: Sequence[PredictionFile], task: Task, dataset: Dataset | None, subset: bool) -> pd.DataFrame:
    """For each row of the matched files: id, problem, code, source, group, label and errors, "" where not known."""
    rows = _from_files(files) if dataset is None else _from_data(files[0], dataset, subset)
    rows["label"] = [task.class_holding(label) or "" for label in rows["label"]]
    origin = "" if dataset is None else dataset.name
    for file in (file for file in files if file.has("true", "true_number")):
        sets = file.labels("true", task)
        for key, label, given in zip(rows.index, rows["label"], sets, strict=True):
            if label and label not in given:
                raise InputError(
                    f"{file.path} says that row {key} is truly {', '.join(given)}, but {origin} says {label}; "
                    "check that they are the same rows of the same release."
                )
        rows["label"] = [label or first_error(given) for label, given in zip(rows["label"], sets, strict=True)]
        if any(len(given) > 1 for given in sets):
            rows["errors"] = ["|".join(given) for given in sets]
        origin = origin or str(file.path)
    if (rows["label"] == "").all():
        mend = "add a true_label column, or give labelled --data"
        raise InputError(f"{files[0].path} comes with no true labels to score against; {mend}.")
    return rows if task.is_finest else rows.assign(errors="")


def _indexed(file: PredictionFile, key: str) -> PredictionFile:
    keys = file.cells[key].str.replace(r"^(\d+)\.0$", r"\1", regex=True)
    if (keys == "").any():
        raise InputError(f"{file.path} has a row with no id; give each prediction its row's id.")
    if keys.duplicated().any():
        raise InputError(
            f"{file.path} has row {keys[keys.duplicated()].iloc[0]} twice; keep one prediction for each row."
        )
    return replace(file, cells=file.cells.set_axis(pd.Index(keys.tolist(), dtype=object)))


def _labelled(file: PredictionFile, dataset: Dataset | None) -> PredictionFile:
    if dataset is None or (unlabelled := dataset.frame["label"] == "").all():
        return file
    return replace(file, cells=file.cells[~file.cells.index.isin(dataset.frame.loc[unlabelled, "id"])])


def sample_indices(dataset: Dataset) -> list[str]:
    """The id that each Sample_Index means. It counts through the test side, or through all rows if there is none."""
    test = dataset.frame[dataset.frame["split"] == "test"]
    return (test if len(test) else dataset.frame)["id"].tolist()


def _with_ids(file: PredictionFile, dataset: Dataset) -> PredictionFile:
    ids = {str(position): name for position, name in enumerate(sample_indices(dataset))}
    file = _indexed(file, "position")
    if stray := [position for position in file.cells.index if position not in ids]:
        raise InputError(
            f"{file.path} has Sample_Index {stray[0]}, but those of {dataset.name} run from 0 to {len(ids) - 1}; "
            "give the data that these predictions were made for."
        )
    return replace(file, cells=file.cells.assign(id=[ids[position] for position in file.cells.index]))


def _from_files(files: Sequence[PredictionFile]) -> pd.DataFrame:
    keys = files[0].cells.index
    rows = pd.DataFrame({"id": keys, "code": "", "source": "", "label": "", "errors": ""}, index=keys)
    for column in ("problem", "group"):
        complete = (file.cells[column] for file in files if file.has(column) and (file.cells[column] != "").all())
        rows[column] = next(complete, "")
    if (rows["group"] == "").all():
        rows["group"] = rows["problem"].where(rows["problem"] != "", rows["id"])
    return rows


def _from_data(file: PredictionFile, dataset: Dataset, subset: bool) -> pd.DataFrame:
    frame = dataset.frame.assign(group=problem_groups(dataset))
    keys = file.cells.index
    if len(stray := keys.difference(pd.Index(frame["id"]), sort=False)):
        raise InputError(
            f"{dataset.name} lacks {len(stray):,} of the rows in {file.path}, such as {stray[0]}; "
            "give the data that these predictions were made for."
        )
    predicted = frame["id"].isin(keys)
    if len(repeated := frame.loc[predicted & frame["id"].duplicated(), "id"]):
        raise InputError(f"{dataset.name} has two rows with the id {repeated.iloc[0]}; give each row its own id.")
    labelled = frame["label"] != ""
    official_sides = (frame["split"] == "test", frame["split"] == "dev")
    known_subsets = (frame["errors"] != "", *official_sides)
    is_known_subset = any(np.array_equal(rows & labelled, predicted & labelled) for rows in known_subsets)
    if not (subset or is_known_subset):
        within = next((side for side in official_sides if side[predicted].all()), labelled)
        if len(missing := frame.loc[within & labelled & ~predicted, "id"]):
            raise InputError(
                f"{file.path} has no prediction for {len(missing):,} of the rows in {dataset.name}, such as "
                f"{missing.iloc[0]}; add them, or pass --subset to score only the rows that it has."
            )
    rows = frame[predicted].set_axis(pd.Index(frame.loc[predicted, "id"].tolist(), dtype=object)).loc[keys]
    return rows[["id", "problem", "code", "source", "lesson", "group", "label", "errors"]].copy()
