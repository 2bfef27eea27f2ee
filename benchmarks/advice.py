"""Counts the programs that do not compile and get a specific reason. It does not check that a reason is right.

    python benchmarks/advice.py DATA [--folds N...]

A fold is the problem groups whose CRC-32 leaves that remainder by 5. Nothing is run, and no model is needed.
"""

import argparse
import time
from collections import Counter

from folds import fold_of

from misstep.features.edits.syntax_reasons import explain_failure
from misstep.features.program.program import Program
from misstep.pipelines import load_data

GENERIC = "invalid-syntax"
CAUSES_SHOWN = 10


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("--folds", type=int, nargs="+", default=range(5))
    options = parser.parse_args()
    frame = load_data(options.data).frame
    chosen = frame["group"].map(fold_of).isin(options.folds)
    broken = [program for program in map(Program, frame["code"][chosen]) if program.failure]
    if not broken:
        parser.exit(message="Every program compiles.\n")
    start = time.process_time()
    causes = Counter(explain_failure(program, program.failure).cause for program in broken)
    milliseconds = 1000 * (time.process_time() - start) / len(broken)
    share = 1 - causes[GENERIC] / len(broken)
    print(f"a specific reason for {share:.3f} of {len(broken):,} programs that do not compile")
    print(f"{milliseconds:.2f} ms each")
    for cause, count in causes.most_common(CAUSES_SHOWN):
        print(f"{count:7,}  {cause}")


if __name__ == "__main__":
    main()
