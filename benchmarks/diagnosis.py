"""Checks diagnoses against what really happened, on problems that the model has not seen.

    python benchmarks/diagnosis.py DATA [--model FILE.joblib] [--folds N...]

DATA has tracebacks in its judge output. A fold is the problem groups whose CRC-32 leaves that
remainder by 5. Without --model, a dry-run model is trained on the other folds.
"""

import argparse
import re
from dataclasses import replace

import numpy as np
from folds import fold_of

from misstep.pipelines import ErrorClassifier, diagnose, load, load_data
from misstep.pipelines.model.taxonomy import LOGIC_ERROR, NO_ERROR
from misstep.pipelines.support import progress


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


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("--model", help="one that was not trained on these folds")
    parser.add_argument("--folds", type=int, nargs="+", default=[0])
    options = parser.parse_args()
    progress.show()
    dataset, rows = load_data(options.data), []
    folds = dataset.frame["group"].map(fold_of)
    for fold in options.folds:
        training, held_out = (replace(dataset, table=dataset.frame[side]) for side in (folds != fold, folds == fold))
        model = load(options.model) if options.model else ErrorClassifier().fit(training, training.frame["label"])
        rows += held_out.frame.assign(submission=held_out.submissions(), found=diagnose(model, held_out)).itertuples()
    report_lines(rows)
    report_calibration(rows)


if __name__ == "__main__":
    main()
