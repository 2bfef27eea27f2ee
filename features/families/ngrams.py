"""Runs of one to three token types, which exist also for code that does not parse."""

from collections import Counter
from collections.abc import Mapping
from itertools import chain, pairwise

from misstep.features.core.submission import Submission
from misstep.features.families.base import Family


class TokenNgrams(Family):
    family = "tokens"

    def __init__(self, max_columns: int = 120, min_rows: int = 3) -> None:
        super().__init__(max_columns, min_rows)

    def measure(self, submission: Submission) -> Mapping[str, float]:
        kinds = [kind for kind, _ in submission.program.tokens if kind != "COMMENT"]
        runs = chain(pairwise(kinds), zip(kinds, kinds[1:], kinds[2:], strict=False))
        return Counter(chain(kinds, map(" ".join, runs)))
