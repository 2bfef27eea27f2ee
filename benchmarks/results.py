"""Makes the results table of docs/evaluation.md from courses' folders.

    python benchmarks/results.py FOLDER... [--only SETTING...] [--folds N...] [--seed N]

A FOLDER holds a labelled table and problems.jsonl, as docs/data-formats.md describes. Each fold is scored by a model
trained on the others. No model sees a hidden test, nor a scored row's student or its place in time.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import pandas as pd
from folds import FOLDS, fold_of

from misstep.pipelines import ErrorClassifier, InputError, diagnose, load, load_data
from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.evaluation.metrics import score_model
from misstep.pipelines.evaluation.predictions import Predictions
from misstep.pipelines.evaluation.results import ENOUGH_ROWS
from misstep.pipelines.model.taxonomy import NO_ERROR, PYMETA
from misstep.pipelines.report.formats import UNDEFINED, count, percent
from misstep.pipelines.support import progress
from misstep.pipelines.support.workers import tune_own_process

MOST_ROWS_FOR_ALL_FOLDS = 20_000
HEADER = (
    *("course", "setting", "engine", "folds", "rows", "classes", "Task C", "Task A", "over-prediction"),
    *("correct, surely called wrong", "sure and wrong", "unsure"),
)


@dataclass(frozen=True)
class Setting:
    held_out: str = "group"
    evidence: str = "dry-run"
    engines: tuple[str, ...] = ("auto",)
    is_built_in: bool = False
    has_problems_file: bool = True


SETTINGS = {
    "starter": Setting(is_built_in=True, engines=("auto", "monty")),
    "problems": Setting(),
    "students": Setting("student"),
    "students-no-examples": Setting("student", has_problems_file=False),
    "problems-static": Setting(evidence="static"),
    "students-static": Setting("student", "static"),
    "problems-judged": Setting(evidence="judged"),
}


def shown_to_models(course: Dataset, setting: Setting) -> Dataset:
    problems = {name: replace(problem, tests=()) for name, problem in course.problems.items()}
    return replace(course, problems=problems if setting.has_problems_file else {})


def model_for(training: Dataset, setting: Setting, seed: int) -> ErrorClassifier:
    if setting.is_built_in:
        return load("starter")
    learn_tests = setting.held_out == "student"  # they change nothing for another problem
    return ErrorClassifier(setting.evidence, seed=seed, learn_tests=learn_tests).fit(training, training.frame["label"])


def answers(course: Dataset, setting: Setting, folds: Sequence[int], seed: int) -> Iterator[pd.DataFrame]:
    """The held-out rows with their predictions, for each fold and engine."""
    frame = course.frame.assign(group=course.frame["group"].where(course.frame["group"] != "", course.frame["problem"]))
    fold_of_row = frame[setting.held_out].map(fold_of)
    for fold in sorted(set(folds) & set(fold_of_row)):
        model = model_for(replace(course, table=frame[fold_of_row != fold]), setting, seed)
        rows = frame[fold_of_row == fold].sample(frac=1, random_state=0)
        programs = replace(course, table=rows.assign(student="", label="")).submissions()
        for engine in setting.engines:
            found = diagnose(model.set_params(engine=engine), programs, detail="label")
            yield rows.assign(
                engine=engine, predicted=[one.label for one in found], unsure=[one.unsure for one in found]
            )


def figures(rows: pd.DataFrame) -> list[str]:
    scores = score_model(Predictions("", PYMETA, rows))
    task_a, task_c = scores.levels[0], scores.levels[-1]
    misled = (rows["label"] != rows["predicted"]) & ~rows["unsure"]
    shares = [
        scores.overprediction.mean.value if scores.overprediction else None,
        *(flags.mean() for flags in (misled[rows["label"] == NO_ERROR], misled, rows["unsure"])),
    ]
    return [
        count(len(rows)),
        count(sum(one.support >= ENOUGH_ROWS for one in task_c.classes)),
        *(f"{task.common_macro_f1.value:.3f}" if task.common_macro_f1 else UNDEFINED for task in (task_c, task_a)),
        *(f"{percent(share)}%" for share in shares),
    ]


def print_row(cells: Sequence[str]) -> None:
    print("|", " | ".join(map(progress.printable, cells)), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+")
    parser.add_argument("--only", nargs="+", choices=SETTINGS, default=SETTINGS, metavar="|".join(SETTINGS))
    parser.add_argument(
        "--folds", type=int, nargs="+", choices=FOLDS, help=f"all, or fold 0 above {MOST_ROWS_FOR_ALL_FOLDS:,} rows"
    )
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    progress.show()
    print_row(HEADER)
    print_row(["---"] * len(HEADER))
    for course in map(load_data, options.folders):
        folds = options.folds or (FOLDS if course.row_count <= MOST_ROWS_FOR_ALL_FOLDS else [0])
        for name in options.only:
            scored = pd.concat(answers(shown_to_models(course, SETTINGS[name]), SETTINGS[name], folds, options.seed))
            for engine, rows in scored.groupby("engine"):
                print_row([course.name, name, str(engine), " ".join(map(str, folds)), *figures(rows)])


if __name__ == "__main__":
    tune_own_process()
    try:
        main()
    except InputError as problem:
        raise SystemExit(str(problem)) from None
