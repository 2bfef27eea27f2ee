"""Checks fixes against the hidden tests, and error sets against students' next attempts, on samples.

    python benchmarks/fixes.py DATA --model FILE.joblib [--problems FILE] [--folds N...] [--sample N]

DATA is labelled and in time order. The model must not have been trained on these folds, which are as in diagnosis.py.
A course's own grader is seldom known, so each exercise's comparison is the one that agrees best with its labels.
"""

import argparse
import random
import time
from collections import Counter
from functools import cache

import numpy as np
from folds import fold_of
from rapidfuzz.distance import Levenshtein

from misstep.features.engines.choice import DEFAULT_ENGINE
from misstep.features.engines.engine import RunOptions
from misstep.features.judging.judge import judge
from misstep.features.judging.running import REFERENCE_STEPS
from misstep.features.judging.tests import Origin, Test, Tests
from misstep.features.program.comparison import INFERRED_COMPARISONS
from misstep.features.program.program import Program
from misstep.pipelines import diagnose, load, load_data
from misstep.pipelines.model.taxonomy import LOGIC_ERROR, NO_ERROR

SMALL_FIX = 10  # characters
ROWS_TO_FIT_A_COMPARISON = 12  # of each of the two labels


def sample(rows, size):
    return random.Random(0).sample(rows, min(size, len(rows)))


def passing_comparisons(code, problem):
    """The comparisons under which a program passes all of a problem's tests."""
    if (program := Program(code)).tree is None:
        return []
    each = tuple(Test.stated(case, Origin.HIDDEN, REFERENCE_STEPS) for case in problem.tests)
    tests = Tests(problem.exercise, each, INFERRED_COMPARISONS, RunOptions(stop_at_crash=True))
    verdict = judge(program, tests, DEFAULT_ENGINE.engine())
    return [way for way in INFERRED_COMPARISONS if verdict.under((way,)).passed]


def fitting_comparison(rows, problem):
    """Of those that agree equally well with the labels, the strictest."""
    agreement = Counter()
    for label in (NO_ERROR, LOGIC_ERROR):
        for row in sample([row for row in rows if row.label == label], ROWS_TO_FIT_A_COMPARISON):
            passing = passing_comparisons(row.code, problem)
            agreement.update(way for way in INFERRED_COMPARISONS if (way in passing) == (label == NO_ERROR))
    return max(INFERRED_COMPARISONS, key=agreement.__getitem__)


def timed_diagnosis(model, row, detail):
    """One row at a time, so that the work stays in this process."""
    start = time.perf_counter()
    [found] = diagnose(model, [row.submission], detail)
    return found, time.perf_counter() - start


def report_fixes(model, rows, problems, size):
    @cache
    def comparison(name):
        return fitting_comparison([row for row in rows if row.problem == name], problems[name])

    def passes(row, fix):
        return comparison(row.problem) in passing_comparisons(fix, problems[row.problem])

    wrong = sample([row for row in rows if row.label == LOGIC_ERROR], size)
    right, seconds = [], []
    for row in wrong:
        timed_diagnosis(model, row, "label")  # the first makes the exercise's inputs
        _, classifying = timed_diagnosis(model, row, "label")
        found, in_all = timed_diagnosis(model, row, "fix")
        if found.label != NO_ERROR:
            seconds.append(in_all - classifying)
        if found.fix is not None and problems[row.problem].tests:
            right.append(passes(row, found.fix))
    print(
        f"a fix that passes the hidden tests for {sum(right) / len(wrong):.3f} of {len(wrong)} Logic Errors, "
        f"and for {np.mean(right):.3f} of the {len(right)} offered one"
    )
    print(f"a search takes {np.mean(seconds):.2f} s on average, {np.median(seconds):.2f} s at the median")


def real_pairs(rows):
    """Where a student's next attempt is a small fix that compiles, its label is the error that was hidden."""
    last = {}
    for row in rows:
        before, last[row.student, row.problem] = last.get((row.student, row.problem)), row
        is_small = before and Levenshtein.distance(before.code, row.code, score_cutoff=SMALL_FIX) <= SMALL_FIX
        if is_small and Program(before.code).failure and not Program(row.code).failure:
            yield before, {before.label, row.label} - {NO_ERROR}


def report_error_sets(model, rows, size):
    pairs = sample(list(real_pairs(rows)), size)
    guesses = {
        "misstep": lambda row: set(timed_diagnosis(model, row, "reason")[0].errors),
        "the first error alone": lambda row: {row.label},
        "the first error and Logic Error": lambda row: {row.label, LOGIC_ERROR},
    }
    for name, guess in guesses.items() if pairs else ():
        exact = np.mean([guess(row) == truth for row, truth in pairs])
        print(f"exact error set on {len(pairs)} real pairs, {name}: {exact:.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("--model", required=True)
    parser.add_argument("--problems")
    parser.add_argument("--folds", type=int, nargs="+", default=range(5))
    parser.add_argument("--sample", type=int, default=300, help="Logic Errors, and pairs")
    options = parser.parse_args()
    dataset, model = load_data(options.data, problems=options.problems), load(options.model)
    rows = dataset.frame.assign(submission=dataset.submissions()).itertuples()
    rows = [row for row in rows if fold_of(row.group) in options.folds]
    report_fixes(model, rows, dataset.problems, options.sample)
    report_error_sets(model, rows, options.sample)


if __name__ == "__main__":
    main()
