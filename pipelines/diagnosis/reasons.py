"""One sentence for a diagnosis: from a finding, or else from the features that drove the guess."""

from collections.abc import Sequence

import numpy as np

from misstep.features.causes.findings import Finding
from misstep.pipelines.model.arrays import DenseMatrix
from misstep.pipelines.model.predictor import Predictor

_LONGEST_QUOTE = 60
_FEATURES_NAMED = 3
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
    if shown:
        sentence += f" ({', '.join(shown)})"
    return f"{sentence}; only a strict grader would mark this" if finding.strict else sentence


def of_doubtful_pass(gap: str | None, strict: Finding | None) -> str:
    """Why a program that is called correct may not be."""
    return from_finding(strict) if strict and not gap else f"no error was seen, but {gap}"


def of_excused_failure(finding: Finding) -> str:
    return f"{from_finding(finding)}; that input is made up, and the task may rule it out"


def statistical(model: Predictor, matrix: DenseMatrix, labels: Sequence[str]) -> list[str]:
    """For each row, the features present in it that most raised its label's score."""
    reasons = ["this is a statistical guess, with no finding behind it"] * len(labels)
    for label in dict.fromkeys(labels):
        rows = np.flatnonzero(np.array(labels) == label)
        for row, names in zip(rows, _strongest_features(model, matrix[rows], label), strict=True):
            if names:
                reasons[row] += f"; it rests on {', '.join(names)}"
    return reasons


def _strongest_features(model: Predictor, matrix: DenseMatrix, label: str) -> list[list[str]]:
    # The coarsest level that tells this class apart has the fewest trees.
    name = next(name for name in model.hierarchy.levels if label in model.taxonomy.classes(name))
    level, wanted = model.hierarchy.levels[name], model.taxonomy.classes(name).index(label)
    if level.forest is None or wanted not in level.seen:
        return [[] for _ in range(matrix.shape[0])]
    contributions = level.forest.contributions(matrix, level.seen.index(wanted))
    feature_names, by_row = model.feature_names(), []
    for values, raised_by in zip(matrix, contributions, strict=True):
        helpful = np.flatnonzero(~np.isnan(values) & (raised_by > 0))
        strongest = helpful[np.argsort(-raised_by[helpful], kind="stable")[:_FEATURES_NAMED]]
        by_row.append(list(dict.fromkeys(map(_for_students, feature_names[strongest]))))
    return by_row


def _for_students(feature_name: str) -> str:
    family = feature_name.partition(":")[0]
    return _UNNAMED_FAMILIES.get(family, f"[{feature_name}]")


def _quoted(text: str) -> str:
    return repr(text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}...")
