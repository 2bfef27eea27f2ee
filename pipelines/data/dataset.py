"""Submissions in the one shape that the rest of misstep reads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from misstep.features.engines.unit_tests import UnitTests, tests_in_call
from misstep.features.program.caching import cached_property
from misstep.features.program.submission import Case, Exercise, Submission
from misstep.pipelines.model.taxonomy import PYMETA, PYMETA_CLASS_SIZES, Taxonomy

if TYPE_CHECKING:
    import pandas as pd

OTHER_LANGUAGE = "the program is not in Python"
COLUMNS = (
    "id",  # the row's own id, else its number or its file's path
    "code",
    "problem",
    "group",  # the data set's own name for a problem and its variants
    "student",
    "statement",
    "reference",
    "starter",
    "judge_output",  # plain text, never a raw outcome
    "label",  # a leaf of the taxonomy
    "errors",  # every error in order, as leaves joined by "|", where that is known
    "split",  # the official side: train, dev or test
    "time",  # ISO 8601
    "source",  # where a corpus took the row from
    "passed",  # the platform's own verdict: "true" or "false"
    "lesson",  # the part of the course that set the problem
)


@dataclass(frozen=True)
class Problem:
    """An exercise with all its tests. Only the examples, which are in `exercise` too, may reach a model."""

    id: str
    exercise: Exercise
    tests: tuple[Case, ...] = ()
    group: str = ""
    aliases: tuple[str, ...] = ()
    """Other names or numbers by which a row may refer to it."""
    unit_tests: UnitTests | None = None
    """Run after `tests`."""
    unanswered: tuple[tuple[int, bool], ...] = ()
    """The position of each test that is to expect what the reference prints, and whether it is an example."""
    time_limit: float = 0.0
    """The seconds of CPU that the course allows a test; 0 if it does not say."""
    reference_must_pass: bool = False
    """Its tests were written for another judge, so a reference that fails them shows that we do not follow them."""
    makes_up_tests: bool = False
    """If it has no tests, some are to be made up from the reference."""
    reference_template: str = ""
    """The reference before its parameters were filled in. A row that holds just this stands for the reference."""
    points: tuple[float, ...] = ()
    """What each of `tests` is worth, if the course says so."""
    all_or_nothing: bool = False
    """A program that fails any test earns no points."""
    stops_at_crash: bool = False
    """The course gives no points for the tests after one that raises or does not end."""
    points_by_hand: float = 0.0
    """What the course gives beside the tests' points, for work that a person marks."""
    unjudged: str = ""
    """Why its programs cannot be judged as the course judges them, if so. Then it has no tests and no reference."""

    @property
    def has_tests(self) -> bool:
        return bool(self.tests or self.unit_tests)

    @property
    def needs_pytest(self) -> bool:
        return self.unit_tests is not None or any(tests_in_call(test.call) is not None for test in self.tests)

    def left_unjudged(self, reason: str) -> "Problem":
        return Problem(self.id, Exercise(self.exercise.statement), (), self.group, self.aliases, unjudged=reason)


class UnreadWork(NamedTuple):
    """What a student handed in that made no row. `problem` is empty if nothing shows which it was for."""

    path: str
    student: str
    name: str
    problem: str


@dataclass(frozen=True)
class Dataset:
    """Rows that can be used. `frame` has every one of COLUMNS, as text, with "" for what is not known."""

    name: str
    table: "dict[str, list[str]] | pd.DataFrame"
    """The cells as they were given. Read them through `column`, which needs no pandas, or through `frame`."""
    problems: Mapping[str, Problem] = field(default_factory=dict)
    taxonomy: Taxonomy = PYMETA
    skipped: Mapping[str, int] = field(default_factory=dict)
    """How many rows could not be used, by reason."""
    notes: tuple[str, ...] = ()
    """What else a reader of the results should know about the data."""
    synthetic: bool = False
    folder: Path | None = None
    """The folder of a built corpus, which may hold more than its rows."""
    release: str | None = None
    """PyMETA's release, "v1.0" or "v2.0", if the files have its published counts."""
    names: Mapping[str, str] = field(default_factory=dict)
    """Who each pseudonym in `student` is. Empty unless the reader was asked for names."""
    identities: tuple[str, ...] = ()
    """The addresses, user names and ids by which the data knows its students. Filled when `names` is."""
    unjudged: Mapping[str, str] = field(default_factory=dict)
    """Why a row must get no verdict, whatever its problem's tests would say, by the row's id."""
    unread: tuple[UnreadWork, ...] = ()
    """Filled when `names` is, so that marks can tell such work from none at all."""
    compare: str = ""
    """How output is graded for rows that match no problem."""
    platform_failures: frozenset[int] = frozenset()
    """The positions of rows that the platform could not run, as when their question's template is broken.

    They are not among `unjudged`, since `label` can still run them.
    """

    @cached_property
    def frame(self) -> "pd.DataFrame":
        import pandas as pd  # slow to import, and predicting does without it

        return pd.DataFrame(self.table, dtype=object) if isinstance(self.table, dict) else self.table

    @property
    def row_count(self) -> int:
        return len(self.column("id"))

    def column(self, name: str) -> list[str]:
        table = vars(self).get("frame", self.table)  # once a frame has been handed out, it may have been edited
        return list(table[name]) if isinstance(table, dict) else table[name].tolist()

    def with_column(self, name: str, cells: Sequence[str]) -> "Dataset":
        return replace(self, table={other: self.column(other) for other in COLUMNS} | {name: list(cells)})

    def with_rows(self, kept: Sequence[bool]) -> "Dataset":
        positions = compress(range(self.row_count), kept)
        return replace(
            self,
            table={name: list(compress(self.column(name), kept)) for name in COLUMNS},
            platform_failures=frozenset(new for new, old in enumerate(positions) if old in self.platform_failures),
        )

    def why_unjudged(self) -> list[str]:
        """For each row, why it must get no verdict, or "". A whole problem's reason is in `Problem.unjudged`."""
        return [self.unjudged.get(name, "") for name in self.column("id")]

    @cached_property
    def other_languages(self) -> frozenset[str]:
        """The ids of the rows that are in another language than Python."""
        return frozenset(name for name, reason in self.unjudged.items() if reason == OTHER_LANGUAGE)

    def in_python(self) -> "Dataset":
        """Without the rows in other languages, which are counted and named. To Python, each is a Syntax Error."""
        if not self.other_languages:
            return self
        kept = [name not in self.other_languages for name in self.column("id")]
        return replace(
            self.with_rows(kept),
            skipped={**self.skipped, OTHER_LANGUAGE: kept.count(False)},
            notes=(*self.notes, f"Refused because {OTHER_LANGUAGE}: {', '.join(sorted(self.other_languages))}."),
            unjudged={name: reason for name, reason in self.unjudged.items() if reason != OTHER_LANGUAGE},
        )

    @property
    def real_class_sizes(self) -> Mapping[str, int] | None:
        """A made-up corpus has many of every error by design, so a model needs a real course's proportions."""
        return PYMETA_CLASS_SIZES if self.synthetic and self.taxonomy == PYMETA else None

    def submissions(self) -> list[Submission]:
        """What extractors see of each row. A row's own statement, reference and starter outrank its problem's."""
        exercises: dict[tuple[str, ...], Exercise] = {}
        submissions = []
        columns = ("code", "judge_output", "student", "problem", "statement", "reference", "starter")
        for code, judge_output, student, *context in zip(*map(self.column, columns), strict=True):
            key = tuple(context)
            if key not in exercises:
                exercises[key] = self._exercise(*key)
            submissions.append(Submission(code, exercises[key], judge_output, student))
        return submissions

    def _exercise(self, problem: str, statement: str, reference: str, starter: str) -> Exercise:
        known = self.problems[problem].exercise if problem in self.problems else Exercise(compare=self.compare)
        return replace(
            known,
            statement=statement or known.statement,
            reference=reference or known.reference,
            starter=starter or known.starter,
        )
