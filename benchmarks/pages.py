"""How long the lecturer's page takes to open, for 500 students and 20 exercises. It fails above two seconds.

    python benchmarks/pages.py [DATA] [--stuck SHARE] [--out FILE.html]

A sample of DATA's programs is assessed once, and dealt out so that every student has up to five attempts at every
exercise. The time runs from asking Chromium for the file until it has drawn a frame after loading all of it.
"""

import argparse
import random
import shutil
import statistics
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import sync_playwright

from misstep.pipelines import stored
from misstep.pipelines.data.dataset import COLUMNS
from misstep.pipelines.data.load import load
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.overview.attempts import grouped_by
from misstep.pipelines.overview.course import assess_course
from misstep.pipelines.overview.summary import summarise
from misstep.pipelines.report.overview import render_overview
from misstep.pipelines.support.engines import DEFAULT_ENGINE

STUDENTS, EXERCISES, PROGRAMS_EACH, MOST_ATTEMPTS = 500, 20, 25, 5
MOST_SECONDS = 2
NEXT_FRAME = "new Promise(drawn => requestAnimationFrame(() => setTimeout(drawn)))"


def assessed_sample(data, rng):
    dataset = load(data, ReadOptions(names=True), labelled=False).in_python()
    keys = dataset.column("problem")
    rows = grouped_by(range(len(keys)), keys.__getitem__)
    largest = [rows[key] for key, _ in Counter(keys).most_common(EXERCISES)]
    kept = {row for some in largest for row in rng.sample(some, min(len(some), PROGRAMS_EACH))}
    sample = dataset.with_rows([row in kept for row in range(len(keys))])
    return assess_course(sample, lambda: stored.default_model(DEFAULT_ENGINE))


def dealt_out(course, stuck, rng):
    keys = course.dataset.column("problem")
    students, rows = [], []
    for pool in grouped_by(range(len(keys)), keys.__getitem__).values():
        passing = [row for row in pool if course.assessments[row].passed] or pool
        failing = [row for row in pool if course.assessments[row].fault] or pool
        for student in range(STUDENTS):
            history = rng.choices(failing, k=rng.randrange(MOST_ATTEMPTS))
            history.append(rng.choice(failing if rng.random() < stuck else passing))
            students += [f"person {student}"] * len(history)
            rows += history
    cells = {name: course.dataset.column(name) for name in COLUMNS}
    table = {name: [column[row] for row in rows] for name, column in cells.items()}
    table |= {"id": list(map(str, range(len(rows)))), "student": students, "time": [""] * len(rows)}
    dataset = replace(course.dataset, table=table, names={}, identities=(), platform_failures=frozenset())
    return replace(course, dataset=dataset, assessments=tuple(course.assessments[row] for row in rows))


def timed(page, action, *arguments):
    start = time.perf_counter()
    action(*arguments)
    page.evaluate(NEXT_FRAME)
    return time.perf_counter() - start


def measure(path):
    """The medians of three runs. The CPU time of the page's own thread shows how much a busy machine has added."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    choice = {"executable_path": chromium} if chromium else {"channel": "chrome"}
    runs = []
    with sync_playwright() as playwright, playwright.chromium.launch(**choice) as browser:
        for _ in range(3):
            with browser.new_page(offline=True) as page:
                session = page.context.new_cdp_session(page)
                session.send("Performance.enable", {"timeDomain": "threadTicks"})
                opening = timed(page, page.goto, path.resolve().as_uri())
                metrics = {one["name"]: one["value"] for one in session.send("Performance.getMetrics")["metrics"]}
                searching = timed(page, page.evaluate, "search.value = '250'; showMatches()")
                following = timed(page, page.evaluate, "document.querySelector('#found a').click()")
                runs.append((opening, metrics["ThreadTime"], searching, following))
    return [statistics.median(times) for times in zip(*runs, strict=True)]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", nargs="?", default="starter")
    parser.add_argument("--stuck", type=float, default=0.3, help="the share of latest attempts that fail")
    parser.add_argument("--out", type=Path, help="where to keep the page")
    options = parser.parse_args()
    rng = random.Random(0)
    overview = summarise(dealt_out(assessed_sample(options.data, rng), options.stuck, rng), "the default model")
    with tempfile.TemporaryDirectory() as folder:
        path = options.out or Path(folder, "class.html")
        path.write_text(render_overview(overview), encoding="utf-8")
        opening, cpu, searching, following = measure(path)
        print(f"{len(overview.students)} students, {len(overview.problems)} exercises, ", end="")
        print(f"{overview.everyone.submissions:,} submissions: {path.stat().st_size / 1e6:.1f} MB")
    print(f"opens in {opening:.2f} s ({cpu:.2f} s of CPU)")
    print(f"the first search takes {searching:.2f} s, and a student's view {following:.2f} s")
    if opening > MOST_SECONDS:
        raise SystemExit(f"That is more than {MOST_SECONDS} seconds.")


if __name__ == "__main__":
    main()
