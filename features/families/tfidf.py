"""TF-IDF over code and over the judge's output."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np

from misstep.features.causes.own_exceptions import own_classes
from misstep.features.families.base import Family
from misstep.features.families.counts import Counts
from misstep.features.program.submission import Submission

_LAYOUT = frozenset({"NEWLINE", "INDENT", "DEDENT", "COMMENT"})
_LONGEST_TERM = 24
_WORD = re.compile(r"[A-Za-z_]{2,40}")
_RAISED = re.compile(r"^(?:\w+\.)*(\w{0,40}(?:Error|error|Exception|Warning|Exit|Iteration|Interrupt))(?::|$)", re.M)
_OUTPUT_ENDS = 2_000


class _Tfidf(Family):
    """Weighs the counts from `measure` as scikit-learn does with `sublinear_tf`, keeping only plain state."""

    def learn_columns(self, counts: Counts, classes: object = None) -> None:
        super().learn_columns(counts)
        rows_with = np.bincount(counts.select(self.vocabulary_).columns, minlength=len(self.vocabulary_))
        # Smoothed, as if one more row held every term.
        self.idf_ = np.log(np.float32(len(counts) + 1) / (rows_with + 1).astype(np.float32)) + 1

    def to_columns(self, counts: Counts) -> Counts:
        terms = super().to_columns(counts)
        weights = (1 + np.log(terms.values.astype(np.float64))) * self.idf_[terms.columns]
        rows = terms.row_of_each_value()
        row_lengths = np.sqrt(np.bincount(rows, weights**2))
        return replace(terms, values=(weights / row_lengths[rows]).astype(np.float32))

    def learnt_state(self) -> dict[str, Any]:
        return {**super().learnt_state(), "idf": self.idf_.tolist()}

    def restore(self, state: Mapping[str, Any]) -> Self:
        self.idf_ = np.array(state["idf"])
        return super().restore(state)


class CodeTfidf(_Tfidf):
    """Every token as written, punctuation and one-letter names included."""

    family = "code"

    def __init__(self, max_columns: int = 60, min_rows: int = 5) -> None:
        super().__init__(max_columns, min_rows)

    def measure(self, submission: Submission) -> Mapping[str, float]:
        terms = [text for kind, text in submission.program.tokens if kind not in _LAYOUT]
        if "@" in submission.code:  # a term is saved with the model, so none may hold an e-mail address
            terms = ["'@'" if "@" in text[1:] else text for text in terms]
        return Counter([text[:_LONGEST_TERM] for text in terms])


class JudgeTfidf(_Tfidf):
    """The words of the judge's output. PyMETA's labels derive from that output, so this reads the answer."""

    family = "judge"

    def __init__(self, max_columns: int = 400, min_rows: int = 1) -> None:
        super().__init__(max_columns, min_rows)

    def measure(self, submission: Submission) -> Mapping[str, float]:
        output = submission.judge_output.replace("\r\n", "\n")
        if len(output) > 2 * _OUTPUT_ENDS:
            output = f"{output[:_OUTPUT_ENDS]}\n{output[-_OUTPUT_ENDS:]}"
        if own := own_classes(submission.program):  # how the student spelt it says nothing of its class
            output = re.sub(rf"^(?:\w+\.)*(?:{'|'.join(own)})(?=:|$)", "Exception", output, flags=re.MULTILINE)
        terms = Counter(_WORD.findall(output))
        # In a chain of exceptions it is the last that ended the run.
        terms.update(f"ends with {name}" for name in _RAISED.findall(output)[-1:])
        return terms
