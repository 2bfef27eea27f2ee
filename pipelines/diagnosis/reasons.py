"""One sentence for a verdict: from a finding, or else from the features that drove the guess."""

from collections.abc import Sequence

import numpy as np
import xgboost
from scipy import sparse

from misstep.features.core.findings import Finding
from misstep.pipelines.training.classifier import ErrorClassifier

_LONGEST_QUOTE = 60
_FEATURES_NAMED = 3
_ROWS_AT_ONCE = 100  # contributions are dense: rows x classes x features
# Their column names would tell a student what the reference contains.
_UNNAMED_FAMILIES = {"difference": "its difference from the reference"}


def from_finding(finding: Finding) -> str:
    sentence = f"line {finding.line} {finding.message}" if finding.line else f"the program {finding.message}"
    if finding.case is None:
        return sentence
    given = finding.case.call.strip() or finding.case.stdin.rstrip("\n")
    shown = [f"for {'the call' if finding.case.call else 'the input'} {_quoted(given)}"] if given else []
    if finding.exception is None and finding.case.expected:
        shown.append(f"expected {_quoted(finding.case.expected.rstrip())}")
    if finding.exception is None and finding.actual is not None:
        shown.append(f"got {_quoted(finding.actual.rstrip())}")
    return f"{sentence} ({', '.join(shown)})" if shown else sentence


def statistical(model: ErrorClassifier, matrix: sparse.csr_matrix, labels: Sequence[str]) -> list[str]:
    """For each row, the features present in it that most raised its label's score."""
    reasons = ["this is a statistical guess, with no finding behind it"] * len(labels)
    for label in dict.fromkeys(labels):
        rows = np.flatnonzero(np.array(labels) == label)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            some = rows[start : start + _ROWS_AT_ONCE]
            for row, names in zip(some, _drivers(model, matrix[some], label), strict=True):
                if names:
                    reasons[row] += f"; it rests on {', '.join(names)}"
    return reasons


def _drivers(model: ErrorClassifier, matrix: sparse.csr_matrix, label: str) -> list[list[str]]:
    # The coarsest level that tells this class apart has the fewest trees.
    name = next(name for name in model.hierarchy_.levels if label in model.taxonomy.classes(name))
    level, wanted = model.hierarchy_.levels[name], model.taxonomy.classes(name).index(label)
    if level.booster is None or wanted not in level.seen:
        return [[] for _ in range(matrix.shape[0])]
    shares = level.booster.predict(xgboost.DMatrix(matrix), pred_contribs=True, approx_contribs=True)
    shares = shares[:, level.seen.index(wanted)]
    columns, drivers = model.get_feature_names_out(), []
    for row, start, end in zip(shares, matrix.indptr, matrix.indptr[1:], strict=False):
        present = matrix.indices[start:end]
        strongest = present[np.argsort(-row[present], kind="stable")[:_FEATURES_NAMED]]
        names = (
            _UNNAMED_FAMILIES.get(columns[i].partition(":")[0], f"[{columns[i]}]") for i in strongest if row[i] > 0
        )
        drivers.append(list(dict.fromkeys(names)))
    return drivers


def _quoted(text: str) -> str:
    return repr(text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}...")
