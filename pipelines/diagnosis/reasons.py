"""One sentence for a diagnosis: from a finding, or else from the features that drove the guess."""

import shlex
from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Prefix

from misstep.features.causes.findings import Finding
from misstep.features.causes.inputs_shown import shown_call
from misstep.features.causes.output_advice import holds_another_answer
from misstep.features.program.submission import Case
from misstep.pipelines.model.arrays import DenseMatrix
from misstep.pipelines.model.predictor import Predictor

_LONGEST_QUOTE, _SHOWN_BEFORE, _LONGEST_INPUT = 60, 20, 120
_FEATURES_NAMED = 3
# Their column names would tell a student what the reference contains.
_UNNAMED_FAMILIES = {"difference": "its difference from the reference"}


def from_finding(finding: Finding) -> str:
    """What happened and, if an edit helped, what to change."""
    return _sentence(finding, finding.line, finding.message_with_change)


def what_happened(finding: Finding) -> str:
    is_line_of_mend = finding.mend and (finding.raised_in_test or not finding.exception)
    return _sentence(finding, None if is_line_of_mend else finding.line, finding.happened)


def _sentence(finding: Finding, line: int | None, message: str) -> str:
    sentence = f"line {line} {message}" if line else f"the program {message}"
    if (case := finding.case) is None:
        return sentence
    shown = []
    if case.call.strip():
        shown.append(f"for the call {_one_line(shown_call(case.call))}")
    elif case.stdin.rstrip("\n"):
        shown.append(f"for the input {_cut(case.stdin.rstrip(), _LONGEST_INPUT)!r}")
    if case.args:
        shown.append(f"with the arguments {_cut(shlex.join(case.args), _LONGEST_INPUT)!r}")
    if finding.exception is None:
        shown += _outputs(case, finding.actual)
    if shown:
        sentence += f" ({', '.join(shown)})"
    if not finding.strict:
        return sentence
    if holds_another_answer(case.expected.rstrip(), (finding.actual or "").rstrip()):
        return f"{sentence}; only a lenient grader would pass this"  # the answer merely stands somewhere in the output
    return f"{sentence}; only a strict grader would mark this"


def _outputs(case: Case, actual: str | None) -> list[str]:
    """Both from a little before the place where they first differ. A returned value is already in Python's notation."""
    expected, got = case.expected.rstrip(), (actual or "").rstrip()
    shared = Prefix.similarity(expected, got)
    start = shared - _SHOWN_BEFORE if shared > _LONGEST_QUOTE - _SHOWN_BEFORE else 0
    is_notation = "print(repr(" in case.call

    def quoted(text: str) -> str:
        part = ("..." if start else "") + _cut(text[start:], _LONGEST_QUOTE)
        return "nothing" if not part else part if is_notation and part.isprintable() else repr(part)

    return [f"expected {quoted(expected)}"] * bool(expected) + [f"got {quoted(got)}"] * (actual is not None)


def of_doubtful_pass(gap: str | None, strict: Finding | None) -> str:
    """Why a program that is called correct may not be."""
    return from_finding(strict) if strict and not gap else f"no error was seen, but {gap}"


def of_excused_failure(finding: Finding) -> str:
    """For a program that is called correct all the same."""
    excuse = "the course's tests may allow that" if finding.certain else "the task may rule out that made-up input"
    return f"{from_finding(finding)}; {excuse}"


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


def _one_line(code: str) -> str:
    joined = "; ".join(line.strip() for line in code.split("\n") if line.strip()).replace(":; ", ": ")
    return "".join(one if one.isprintable() else " " for one in _cut(joined, _LONGEST_INPUT))


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}..."
