"""Checks diagnoses against what really happened, on problems that the model has not seen.

    python benchmarks/diagnosis.py DATA [--model FILE.joblib] [--folds N...]

DATA is in time order, with tracebacks in its judge output. A fold is the problem groups whose CRC-32 leaves that
remainder by 5. Without --model, a dry-run model is trained on the other folds.
"""

import argparse
import re
import zlib
from dataclasses import replace

import numpy as np
from rapidfuzz.distance import Levenshtein

from misstep.features.core.program import Program
from misstep.pipelines import ErrorClassifier, diagnose, load, load_data, progress
from misstep.pipelines.taxonomy import LOGIC_ERROR, NO_ERROR

SMALL_FIX = 10  # characters


def traceback_line(output, submission):
    """The innermost frame in the student's own code; None if the test's appended call was the one to fail."""
    offset = len(submission.exercise.prelude.splitlines())
    frames = [int(number) - offset for number in re.findall(r'File "prog\.py", line (\d+)', output)]
    return frames[-1] if frames and 0 < frames[-1] <= len(submission.code.rstrip().split("\n")) else None


def report_lines(rows):
    explicit = [r for r in rows if r.label == r.found.label and r.label not in (NO_ERROR, LOGIC_ERROR)]
    right = [r.found.line == traceback_line(r.judge_output, r.submission) for r in explicit]
    print(f"line right for {np.mean(right):.1%} of {len(right):,} explicit errors classified correctly")


def report_calibration(rows):
    confidence = np.array([r.found.confidence for r in rows])
    right = np.array([r.found.label == r.label for r in rows])
    sure = ~np.array([r.found.unsure for r in rows])
    error = np.abs(np.bincount((confidence * 10).astype(int).clip(max=9), right - confidence)).sum() / len(rows)
    print(f"calibration error {error:.3f} on {len(rows):,} rows; accuracy {right.mean():.1%}")
    print(f"sure of {sure.mean():.1%}, with accuracy {right[sure].mean():.1%}")


def report_second_errors(rows):
    """Where a student's next attempt is a small fix that compiles, its label is the error that was hidden."""
    last, pairs = {}, []
    for row in rows:
        before, last[row.student, row.problem] = last.get((row.student, row.problem)), row
        compiles_now = before and Program(before.code).failure and not Program(row.code).failure
        if compiles_now and Levenshtein.distance(before.code, row.code) <= SMALL_FIX:
            pairs.append((before, {before.label, row.label} - {NO_ERROR}))
    guesses = {
        "misstep": lambda row: set(row.found.errors),
        "the first error alone": lambda row: {row.label},
        "the first error and Logic Error": lambda row: {row.label, LOGIC_ERROR},
    }
    for name, guess in guesses.items() if pairs else ():
        print(f"exact match on {len(pairs)} fixes, {name}: {np.mean([guess(r) == truth for r, truth in pairs]):.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("--model", help="one that was not trained on these folds")
    parser.add_argument("--folds", type=int, nargs="+", default=[0])
    options = parser.parse_args()
    progress.show()
    dataset, rows = load_data(options.data), []
    folds = dataset.frame["group"].map(lambda group: zlib.crc32(group.encode()) % 5)
    for fold in options.folds:
        training, held_out = (replace(dataset, table=dataset.frame[side]) for side in (folds != fold, folds == fold))
        model = load(options.model) if options.model else ErrorClassifier().fit(training, training.frame["label"])
        rows += held_out.frame.assign(submission=held_out.submissions(), found=diagnose(model, held_out)).itertuples()
    report_lines(rows)
    report_calibration(rows)
    report_second_errors(rows)


if __name__ == "__main__":
    main()
