"""Closeness to other students' earlier submissions for the same problem."""

import hashlib
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from misstep.features.families.base import Family
from misstep.features.families.counts import Counts
from misstep.features.program.program import Program
from misstep.features.program.submission import Submission

_BITS = 1024
_BIT_NAMES = [str(bit) for bit in range(_BITS)]
_BIT_COLUMNS = {name: bit for bit, name in enumerate(_BIT_NAMES)}
_MOST_PER_PROBLEM = 2_000
_SHARPNESS = 8  # a neighbour's vote is its closeness to this power
_LEAST_VOTE = 1e-9  # so that the votes never add up to zero
_CLOSEST = 3
_NO_STUDENT = -1
_SUMMARIES = (
    "earlier submissions",
    "share that passed",
    "closest pass",
    "closest failure",
    "closest pass less closest failure",
    "three closest passes",
    "three closest failures",
)


class _SketchedProgram(NamedTuple):
    sketch: NDArray[np.uint8]
    problems: list[str]
    student: int


class Neighbours(Family):
    """Remembers a 1,024-bit sketch of each training program, never its code. Class 0 is a pass.

    A row is never compared with its own student's work, which also keeps training rows from seeing their own label.
    Training rows without a student are therefore not remembered. A problem is known by its reference or statement.
    """

    family = "neighbours"

    def __init__(self, blank_share: float = 0.5) -> None:
        self.blank_share = blank_share

    def measure(self, submission: Submission) -> dict[str, float]:
        problems = problem_keys(submission.exercise.reference, submission.exercise.statement)
        if hasattr(self, "members_"):
            problems = [problem for problem in problems if problem in self.members_]
        if not problems:
            return {}
        student = [f"student {zlib.crc32(_bytes(submission.student))}"] if submission.student else []
        return dict.fromkeys([*problems, *student, *_sketch_bits(submission.program)], 1)

    def forget(self) -> None:
        """Call before measuring new training rows, or `measure` would pass over their problems."""
        vars(self).pop("members_", None)

    def learn_columns(self, counts: Counts, classes: object = None) -> None:
        rows = dict(_unpack(counts))
        class_ids = np.asarray(classes, dtype=np.uint8)
        kept: list[int] = []
        members: defaultdict[str, list[int]] = defaultdict(list)
        for number, row in rows.items():
            if row.student != _NO_STUDENT and len(members[row.problems[0]]) < _MOST_PER_PROBLEM:
                for problem in row.problems:
                    members[problem].append(len(kept))
                kept.append(number)
        self.restore(
            {
                "columns": [*_SUMMARIES, *(f"vote for class {i}" for i in range(int(class_ids.max()) + 1))],
                "members": dict(members),
                "sketches": b"".join(rows[number].sketch.tobytes() for number in kept),
                "students": [rows[number].student for number in kept],
                "classes": class_ids[kept].tobytes(),
            }
        )

    def to_columns(self, counts: Counts) -> Counts:
        values = np.zeros((len(counts), len(self.vocabulary_)), dtype=np.float32)
        for number, row in _unpack(counts):
            members = next((self.members_[problem] for problem in row.problems if problem in self.members_), None)
            if members is not None and len(others := members[self.students_[members] != row.student]):
                values[number] = self._compare(row.sketch, others)
        return Counts.from_dense(list(self.vocabulary_), values)

    def learnt_state(self) -> dict[str, Any]:
        return {
            **super().learnt_state(),
            "members": {problem: members.tolist() for problem, members in self.members_.items()},
            "sketches": self.sketches_.tobytes(),
            "students": self.students_.tolist(),
            "classes": self.classes_.tobytes(),
        }

    def restore(self, state: Mapping[str, Any]) -> Self:
        self.members_ = {problem: np.array(members, dtype=np.intp) for problem, members in state["members"].items()}
        self.sketches_ = np.frombuffer(state["sketches"], dtype=np.uint64).reshape(-1, _BITS // 64)
        self.bits_set_ = np.bitwise_count(self.sketches_).sum(axis=1)
        self.students_ = np.array(state["students"], dtype=np.int64)
        self.classes_ = np.frombuffer(state["classes"], dtype=np.uint8)
        return super().restore(state)

    def _compare(self, sketch: NDArray[np.uint8], others: NDArray[np.intp]) -> list[float]:
        own, classes = sketch.view(np.uint64), self.classes_[others]
        shared = np.bitwise_count(self.sketches_.take(others, axis=0) & own).sum(axis=1)
        closeness = shared / (self.bits_set_[others] + np.bitwise_count(own).sum() - shared).clip(1)
        passes, failures = _closest(closeness[classes == 0]), _closest(closeness[classes != 0])
        class_count = len(self.vocabulary_) - len(_SUMMARIES)
        votes = np.bincount(classes, closeness**_SHARPNESS + _LEAST_VOTE, minlength=class_count)
        return [
            len(others),
            np.count_nonzero(classes == 0) / len(others),
            passes[-1],
            failures[-1],
            passes[-1] - failures[-1],
            sum(passes) / _CLOSEST,
            sum(failures) / _CLOSEST,
            *(votes / votes.sum()).round(3),
        ]


def _closest(closeness: NDArray[np.float64]) -> list[float]:
    """The highest few, in rising order; a zero if there are none."""
    return np.sort(closeness)[-_CLOSEST:].tolist() or [0]


def _bytes(text: str) -> bytes:
    return text.encode(errors="replace")


@lru_cache(maxsize=1024)
def problem_keys(reference: str, statement: str) -> list[str]:
    texts = {"reference": "".join(reference.split()), "statement": "".join(statement.split())}
    return [
        f"problem {part} {hashlib.blake2b(_bytes(text), digest_size=8).hexdigest()}"
        for part, text in texts.items()
        if text
    ]


def _sketch_bits(program: Program) -> Iterator[str]:
    """One bit for each run of four tokens. Variables lose their names; attributes and literals keep theirs."""
    words, before = [], ""
    for kind, text in program.tokens:
        if kind != "COMMENT":
            named = kind == "NUMBER" or before == "."
            words.append(text[1:-1] if kind == "STRING" else text if named else kind)
            before = kind
    runs = set(zip(words, words[1:], words[2:], words[3:], strict=False))
    return (_BIT_NAMES[zlib.crc32(" ".join(run).encode(errors="replace")) % _BITS] for run in runs)


def _unpack(counts: Counts) -> Iterator[tuple[int, _SketchedProgram]]:
    """The rows that belong to a problem, with their numbers."""
    tags = [name for name in counts.names if name not in _BIT_COLUMNS]
    if not tags:
        return
    bits, is_set = counts.select(_BIT_COLUMNS), np.zeros((len(counts), _BITS), dtype=bool)
    is_set[bits.row_of_each_value(), bits.columns] = True
    sketches = np.packbits(is_set, axis=1)
    tagged = counts.select({tag: column for column, tag in enumerate(tags)})
    for number, sketch in enumerate(sketches):
        own = sorted(tags[column] for column in tagged.columns[tagged.bounds[number] : tagged.bounds[number + 1]])
        student = int(own.pop().split()[1]) if own and own[-1].startswith("student") else _NO_STUDENT
        if own:
            yield number, _SketchedProgram(sketch, own, student)
