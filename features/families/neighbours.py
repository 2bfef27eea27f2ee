"""Closeness to other students' earlier submissions for the same problem."""

import hashlib
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from misstep.features.core.program import Program
from misstep.features.core.submission import Submission
from misstep.features.families.base import Extractor, Rows
from misstep.features.families.counts import Counts

_BITS = 1024
_BIT_NAMES = [str(bit) for bit in range(_BITS)]
_BIT_COLUMNS = {name: bit for bit, name in enumerate(_BIT_NAMES)}
_MOST_PER_PROBLEM = 2_000
_SHARPNESS = 8  # a neighbour's vote is its closeness to this power
_SUMMARIES = (
    "earlier submissions",
    "share that passed",
    "closest pass",
    "closest failure",
    "closest pass less closest failure",
    "three closest passes",
    "three closest failures",
)


class _Row(NamedTuple):
    sketch: NDArray[np.uint8]
    problems: list[str]
    student: int


class Neighbours(Extractor):
    """Remembers a 1,024-bit sketch of each training program, never its code. `y` holds class ids, 0 for a pass.

    A row is never compared with its own student's work, which also keeps training rows from seeing their own label.
    Training rows without a student are therefore not remembered. A problem is known by its reference or statement.
    """

    family = "neighbours"

    def __init__(self, blank_share: float = 0.5) -> None:
        self.blank_share = blank_share

    def measure(self, submission: Submission) -> dict[str, float]:
        problems = _problem_keys(submission.exercise.reference, submission.exercise.statement)
        if hasattr(self, "members_"):
            problems = [problem for problem in problems if problem in self.members_]
        if not problems:
            return {}
        student = [f"student {zlib.crc32(_bytes(submission.student))}"] if submission.student else []
        return dict.fromkeys([*problems, *student, *_sketch_bits(submission.program)], 1)

    def fit(self, X: Rows, y: object = None) -> Self:
        self.__dict__.pop("members_", None)  # or `measure` would pass over new problems
        rows = list(_unpack(self._counts(X)))
        classes = np.asarray(y, dtype=np.uint8)
        kept: list[int] = []
        members: defaultdict[str, list[int]] = defaultdict(list)
        for number, row in rows:
            if row.student >= 0 and len(members[row.problems[0]]) < _MOST_PER_PROBLEM:
                for problem in row.problems:
                    members[problem].append(len(kept))
                kept.append(number)
        by_number = dict(rows)
        return self.restore(
            {
                "columns": [*_SUMMARIES, *(f"vote for class {i}" for i in range(int(classes.max()) + 1))],
                "members": dict(members),
                "sketches": b"".join(by_number[number].sketch.tobytes() for number in kept),
                "students": [by_number[number].student for number in kept],
                "classes": classes[kept].tobytes(),
            }
        )

    def transform(self, X: Rows) -> sparse.csr_matrix:
        self._require_fitted()
        counts = self._counts(X)
        values = np.zeros((counts.matrix.shape[0], len(self.vocabulary_)), dtype=np.float32)
        for number, row in _unpack(counts):
            members = next((self.members_[problem] for problem in row.problems if problem in self.members_), None)
            if members is not None and len(others := members[self.students_[members] != row.student]):
                values[number] = self._compare(row.sketch, others)
        return sparse.csr_matrix(values)

    def fit_transform(self, X: Rows, y: object = None) -> sparse.csr_matrix:
        """Some rows are left blank, as an unseen problem's would be, so that the model learns to do without."""
        self.__dict__.pop("members_", None)
        values = super().fit_transform(X, y).toarray()
        values[np.random.default_rng(0).random(len(values)) < self.blank_share] = 0
        return sparse.csr_matrix(values)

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
        passes, failures = (np.sort(closeness[side])[-3:].tolist() or [0] for side in (classes == 0, classes != 0))
        votes = np.bincount(classes, closeness**_SHARPNESS + 1e-9, minlength=len(self.vocabulary_) - len(_SUMMARIES))
        return [
            len(others),
            np.count_nonzero(classes == 0) / len(others),
            passes[-1],
            failures[-1],
            passes[-1] - failures[-1],
            sum(passes) / 3,
            sum(failures) / 3,
            *(votes / votes.sum()).round(3),
        ]


def _bytes(text: str) -> bytes:
    return text.encode(errors="replace")


@lru_cache(maxsize=1024)
def _problem_keys(reference: str, statement: str) -> list[str]:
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


def _unpack(counts: Counts) -> Iterator[tuple[int, _Row]]:
    """The rows that belong to a problem, with their numbers."""
    tags = [name for name in counts.names if name not in _BIT_COLUMNS]
    if not tags:
        return
    sketches = np.packbits(counts.select(_BIT_COLUMNS).astype(bool).toarray(), axis=1)
    tagged = counts.select({tag: column for column, tag in enumerate(tags)})
    for number, sketch in enumerate(sketches):
        own = sorted(tags[column] for column in tagged.indices[tagged.indptr[number] : tagged.indptr[number + 1]])
        student = int(own.pop().split()[1]) if own and own[-1].startswith("student") else -1
        if own:
            yield number, _Row(sketch, own, student)
