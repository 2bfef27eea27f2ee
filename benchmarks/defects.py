"""Prints the figures of docs/defects.md.

python benchmarks/defects.py courses DATA... [--rows N]     what the models call a labelled course's programs
python benchmarks/defects.py corpus SNIPPETS --out DIR      agreement with linters, on a corpus from every source
"""

import argparse
import importlib.util
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import pandas as pd
from folds import FOLDS, fold_of

from misstep.pipelines import stored
from misstep.pipelines.corpus.defects.build import Sources, build
from misstep.pipelines.corpus.defects.sample import REPOSITORIES, STACK_OVERFLOW
from misstep.pipelines.data.load import load
from misstep.pipelines.evaluation.baseline import run_baseline
from misstep.pipelines.model.taxonomy import CORRECT_CODE, DEFECTS, LOGIC_ERROR, NO_ERROR, PYMETA
from misstep.pipelines.report.formats import cell
from misstep.pipelines.report.headline import headline_lines
from misstep.pipelines.report.page import render_page
from misstep.pipelines.support import progress
from misstep.pipelines.support.files import write_text

# They come with the `dev` extra, and none was looked at while the checks and the rule table were written.
PACKAGES = "PIL _pytest click distributed fsspec jedi joblib jupyter_client nbformat rich zmq"
MODELS = ("defects", "defects-dry-run")
CRASHES = "crash"
"""The outcome of every class that is not in OUTCOMES."""
OUTCOMES = {
    NO_ERROR: "pass",
    LOGIC_ERROR: "answer wrongly",
    **dict.fromkeys(("Syntax Error", "Indentation Error", "Tab Error"), "have a syntax error"),
}


def courses(arguments: argparse.Namespace) -> None:
    """The models see the code alone, with no exercise."""
    models = [stored.load(name) for name in arguments.models]
    print_row(("course", "programs that", "rows", "evidence", *DEFECTS.leaves))
    for path in arguments.data:
        for outcome, programs in programs_by_outcome(path, arguments.folds, arguments.rows):
            for model in models:
                print_row((path, outcome, len(programs), model.evidence, *shares(model.predict(programs))))


def programs_by_outcome(path: str, folds: Sequence[int], most: int | None) -> Iterator[tuple[str, list[str]]]:
    dataset = load(path)
    if dataset.taxonomy != PYMETA:
        raise SystemExit(f"{path} has no judge's labels; give a course, or run `misstep label` on it first.")
    frame = dataset.frame[dataset.frame["label"] != ""]
    groups = frame["group"].where(frame["group"] != "", frame["problem"])
    frame = frame[[fold_of(group) in folds for group in groups]]
    for outcome, rows in frame.groupby([OUTCOMES.get(label, CRASHES) for label in frame["label"]]):
        yield str(outcome), sample_of(rows, most)


def corpus(arguments: argparse.Namespace) -> None:
    repositories = list(map(folder_of, arguments.packages))
    sources = Sources(repositories=repositories, snippets=arguments.snippets, starter=True)
    build(arguments.out, sources, limit=arguments.limit)
    dataset = load(arguments.out)
    results = run_baseline(dataset).results
    write_text(arguments.out / "index.html", render_page(results))
    progress.print_result(*headline_lines(results))
    for section in results.sections:
        for table in section.tables:
            print(f"\n{table.caption or section.title}")
            for row in (table.columns, *table.rows):
                print_row(row)

    print("\nWhat the built-in models call code that the linters pass")
    print_row(("source", "rows", "evidence", *DEFECTS.leaves))
    clean = dataset.frame[dataset.frame["label"] == CORRECT_CODE]
    for model in map(stored.load, arguments.models):
        for source in (REPOSITORIES, STACK_OVERFLOW):
            if programs := sample_of(clean[clean["source"] == source], arguments.rows):
                print_row((source, len(programs), model.evidence, *shares(model.predict(programs))))


def folder_of(package: str) -> Path:
    spec = importlib.util.find_spec(package)
    if spec is None or not spec.submodule_search_locations:
        raise SystemExit(f"{package} is not an installed package; install misstep's `dev` extra.")
    return Path(spec.submodule_search_locations[0])


def sample_of(rows: pd.DataFrame, most: int | None) -> list[str]:
    return rows["code"].sample(frac=1, random_state=0).iloc[:most].tolist()


def shares(labels: Iterable[str]) -> list[float]:
    counts = Counter(labels)
    return [counts[leaf] / counts.total() for leaf in DEFECTS.leaves]


def print_row(values: Iterable[str | int | float | None]) -> None:
    print("|", " | ".join(progress.printable(cell(value)) for value in values), "|", flush=True)


def main() -> None:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("--models", nargs="+", default=MODELS, help="seven-class models: built-in names or files")
    common.add_argument("--rows", type=int, help="classify at most this many random programs of each kind")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)

    on_courses = commands.add_parser("courses", parents=[common])
    on_courses.add_argument("data", nargs="+", help="tables or folders with PyMETA's labels")
    on_courses.add_argument(
        "--folds", type=int, nargs="+", default=FOLDS, help="as docs/evaluation.md defines them by problem"
    )
    on_courses.set_defaults(run=courses)

    on_corpus = commands.add_parser("corpus", parents=[common])
    on_corpus.add_argument("snippets", type=Path, help="Stack Overflow code: a table with code and question_id")
    on_corpus.add_argument("--out", type=Path, required=True, help="the folder for the corpus and its report")
    on_corpus.add_argument("--packages", nargs="+", default=PACKAGES.split())
    on_corpus.add_argument("--limit", type=int, default=3_000)
    on_corpus.set_defaults(run=corpus)

    arguments = parser.parse_args()
    progress.show()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
