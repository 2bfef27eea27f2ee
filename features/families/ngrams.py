"""Runs of one to three token types, which exist also for code that does not parse."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import chain, pairwise

from misstep.features.families.base import Family
from misstep.features.program.lexer import KIND_LETTERS
from misstep.features.program.submission import Submission


class TokenNgrams(Family):
    family = "tokens"

    def __init__(self, max_columns: int = 120, min_rows: int = 3) -> None:
        super().__init__(max_columns, min_rows)

    def measure(self, submission: Submission) -> Mapping[str, float]:
        kinds = [kind for kind, _ in submission.program.tokens if kind != "COMMENT"]
        runs = chain(pairwise(kinds), zip(kinds, kinds[1:], kinds[2:], strict=False))
        return Counter(chain(kinds, map(" ".join, runs)))

    def measure_columns(self, submission: Submission) -> Mapping[str, float]:
        kinds = submission.program.token_kinds
        counts = {name: count for run, name in self._names_of_runs.items() if (count := kinds.count(run))}
        for run, overlap in self._overlaps:
            if overlap in kinds:  # `count` sees one `) )` in `) ) )`
                counts[self._names_of_runs[run]] = len(re.findall(f"(?={re.escape(run)})", kinds))
        return counts

    def _set_columns(self, names: list[str]) -> None:
        super()._set_columns(names)
        self._names_of_runs = {"".join(KIND_LETTERS[kind] for kind in name.split(" ")): name for name in names}
        self._overlaps = [
            (run, run[:shift] + run)
            for run in self._names_of_runs
            for shift in range(1, len(run))
            if run.startswith(run[shift:])
        ]
