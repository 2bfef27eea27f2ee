"""Where a run's files go, and writing all of them or none."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from misstep.pipelines.data.writing import write_csv
from misstep.pipelines.evaluation.confidence import review_queue
from misstep.pipelines.evaluation.metrics_file import metrics_json
from misstep.pipelines.evaluation.predictions import Predictions
from misstep.pipelines.evaluation.results import Results
from misstep.pipelines.support.files import replacing_in, write_text

_ROW_COLUMNS = ["id", "problem", "group", "label", "predicted", "confidence", "entropy"]
Content = str | pd.DataFrame | Callable[[Path], object]
"""Text, a table, or a function that writes the file."""


@dataclass(frozen=True)
class Destination:
    """The folders under `out` for the run of this name."""

    out: Path
    name: str

    @property
    def reports(self) -> Path:
        return self.out / "reports" / self.name

    @property
    def models(self) -> Path:
        return self.out / "models" / self.name

    def report_files(self, results: Results, rendered: Mapping[str, Content]) -> dict[Path, Content]:
        files = {**rendered, "metrics.json": metrics_json(results)}
        return {self.reports / name: content for name, content in files.items()}

    def prediction_files(
        self, all_predictions: Iterable[Predictions], test_ids: Sequence[str] = ()
    ) -> dict[Path, Content]:
        """Sample_Index counts through the scored rows or, if they are given, through the ids of a test file."""
        files: dict[Path, Content] = {}
        for predictions in all_predictions:
            by_id = predictions.rows[_ROW_COLUMNS].assign(evidence=predictions.evidence)
            files[self.reports / f"predictions-{predictions.name}.csv"] = _in_published_layout(predictions, test_ids)
            files[self.reports / f"rows-{predictions.name}.csv"] = _for_reading(by_id)
            files[self.reports / f"review-{predictions.name}.csv"] = _for_reading(review_queue(predictions))
        return files


def write_together(contents: Mapping[Path, Content]) -> None:
    """Write a run's files. None replaces an earlier one until all have been written."""
    folders = list(dict.fromkeys(path.parent for path in contents))
    with replacing_in(*folders) as scratches:
        for path, content in contents.items():
            scratch = scratches[folders.index(path.parent)] / path.name
            if isinstance(content, str):
                write_text(scratch, content)
            elif isinstance(content, pd.DataFrame):
                write_csv(scratch, content)
            else:
                content(scratch)


def _in_published_layout(predictions: Predictions, test_ids: Sequence[str]) -> pd.DataFrame:
    rows, test = predictions.rows, pd.Index(test_ids)
    return pd.DataFrame(
        {
            "Sample_Index": test.get_indexer(pd.Index(rows["id"]))
            if len(test) and test.is_unique
            else range(len(rows)),
            "true_label": rows["label"],
            "true_label_num": predictions.class_ids("label"),
            "predicted_label_num": predictions.class_ids("predicted"),
            "predicted_label_name": rows["predicted"],
        }
    )


def _for_reading(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename(
        columns={"group": "problem_group", "label": "true_label", "predicted": "predicted_label"}
    ).round(6)
