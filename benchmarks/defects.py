"""Builds a corpus from all three sources, and prints the figures of docs/defects.md.

python benchmarks/defects.py SNIPPETS.jsonl --out DIR
"""

import argparse
import importlib.util
from pathlib import Path

from misstep.pipelines import progress
from misstep.pipelines.corpus.defects.build import Sources, build
from misstep.pipelines.data.load import load
from misstep.pipelines.evaluation.baseline import run_baseline
from misstep.pipelines.files import write_text
from misstep.pipelines.report.formats import cell
from misstep.pipelines.report.headline import headline_text
from misstep.pipelines.report.page import render_page
from misstep.pipelines.taxonomy import CORRECT_CODE
from misstep.pipelines.training.classifier import train

# They come with the `dev` extra, and none was looked at while the checks and the rule table were written.
PACKAGES = "PIL _pytest click distributed fsspec jedi joblib jupyter_client nbformat rich zmq"


def folder_of(package: str) -> Path:
    spec = importlib.util.find_spec(package)
    if spec is None or not spec.submodule_search_locations:
        raise SystemExit(f"{package} is not an installed package; install misstep's `dev` extra.")
    return Path(spec.submodule_search_locations[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("snippets", type=Path, help="Stack Overflow code: a table with code and question_id")
    parser.add_argument("--out", type=Path, required=True, help="the folder for the corpus and its report")
    parser.add_argument("--packages", nargs="+", default=PACKAGES.split())
    parser.add_argument("--limit", type=int, default=3_000)
    arguments = parser.parse_args()
    progress.show()

    sources = Sources(repositories=list(map(folder_of, arguments.packages)), snippets=arguments.snippets)
    build(arguments.out, sources, limit=arguments.limit)
    corpus = load(arguments.out)
    results = run_baseline(corpus).results
    write_text(arguments.out / "index.html", render_page(results))
    print(headline_text(results))
    for section in results.sections:
        for table in section.tables:
            print(f"\n{table.caption or section.title}")
            for row in (table.columns, *table.rows):
                print("|", " | ".join(progress.printable(cell(value)) for value in row), "|")

    model, frame = train(load("defects")), corpus.frame
    clean = frame[(frame["source"] == "repositories") & (frame["label"] == CORRECT_CODE)]
    functions = clean["code"][clean["code"].str.contains(r"(?m)^(?:async )?def ")].tolist()
    alarms = (model.predict(functions) != CORRECT_CODE).mean()
    print(f"\nThe built-in model calls {alarms:.1%} of {len(functions):,} clean repository functions defective.")


if __name__ == "__main__":
    main()
