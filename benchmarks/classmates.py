"""Counts the wrong programs that get a checked fix in the overview, where classmates' programs may be borrowed from.

    python benchmarks/classmates.py DATA [--problems FILE] [--sample N]

DATA is labelled. Every passing row is kept, and a sample of the others. In a whole course few programs get the long
search for a fix, so here none does.
"""

import argparse
import random
import time
from collections import Counter
from unittest.mock import patch

from misstep.pipelines import load_data, stored
from misstep.pipelines.model.taxonomy import NO_ERROR
from misstep.pipelines.overview.course import assess_course
from misstep.pipelines.support.engines import DEFAULT_ENGINE


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("--problems")
    parser.add_argument("--sample", type=int, default=300)
    options = parser.parse_args()
    dataset = load_data(options.data, problems=options.problems)
    labels = dataset.column("label")
    wrong = [row for row, label in enumerate(labels) if label != NO_ERROR]
    chosen = set(random.Random(0).sample(wrong, min(options.sample, len(wrong))))
    dataset = dataset.with_rows([label == NO_ERROR or row in chosen for row, label in enumerate(labels)])
    start = time.perf_counter()
    with patch("misstep.pipelines.overview.explaining._MOST_SEARCHES", 0):
        course = assess_course(dataset, lambda: stored.default_model(DEFAULT_ENGINE))
    faults = [one.fault for one in course.assessments if one.fault]
    fixes = [fault.fix for fault in faults if fault.fix]
    borrowed = sum(fix.borrowed for fix in fixes)
    print(f"a fix for {len(fixes) / len(chosen):.3f} of {len(chosen)} wrong programs; {borrowed} of them are borrowed")
    print(f"with no fix: {dict(Counter(fault.label for fault in faults if not fault.fix).most_common())}")
    print(f"{time.perf_counter() - start:.0f} s")


if __name__ == "__main__":
    main()
