"""Settles which exercise each file answers, where its path does not, or where that depends on the student's others."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from misstep.features.program.caching import cached_property
from misstep.pipelines.data.answers import NOT_THE_ANSWER
from misstep.pipelines.data.dataset import Problem
from misstep.pipelines.data.matching import ProblemFinder, folded
from misstep.pipelines.data.misnamed import ExerciseGuesser
from misstep.pipelines.data.tables import Row, Skip


class FileProblems:
    """For the rows of a table of files. `layout` says where each of our columns is."""

    def __init__(self, problems: Mapping[str, Problem], layout: Mapping[str, int]) -> None:
        self._problems, self._finder, self._layout = problems, ProblemFinder(problems), layout

    @cached_property
    def _guesser(self) -> ExerciseGuesser:
        return ExerciseGuesser(self._problems)

    def settled(self, rows: Iterable[Row]) -> Iterator[tuple[Row, str]]:
        """Each row, with the id of its exercise if that was guessed."""
        for _, hand_in in groupby(rows, self._hand_in):
            some = list(hand_in)
            yield from ((row, "") for row in some if isinstance(row, Skip))
            yield from self._of_hand_in([row for row in some if not isinstance(row, Skip)])

    def _hand_in(self, row: Row) -> object:
        if isinstance(row, Skip) or "student" not in self._layout:
            return object()
        return row[self._layout["student"]], row[self._layout["time"]]

    def _of_hand_in(self, rows: list[list[str]]) -> Iterator[tuple[Row, str]]:
        """A file that bears an exercise's name outranks one that lies in its folder, and that one a guess."""
        paths, assignments = ([row[self._layout[name]] for row in rows] for name in ("problem_name", "problem"))
        names = [names_of_file(self._finder, *pair) for pair in zip(paths, assignments, strict=True)]
        by_own_name, by_path = ([self._finder.find(some[:end]) for some in names] for end in (1, None))
        guesses = [
            "" if key or len(self._problems) < 2 or not some else self._guesser.guess(path, row[self._layout["code"]])
            for row, path, some, key in zip(rows, paths, names, by_path, strict=True)
        ]
        times_guessed = Counter(guesses)
        for row, own, key, guess in zip(rows, by_own_name, by_path, guesses, strict=True):
            if key and not own and key in by_own_name:
                yield Skip(NOT_THE_ANSWER, row[self._layout["id"]], always_named=True), ""
            else:
                yield row, guess if times_guessed[guess] == 1 and guess not in by_path else ""


def names_of_file(finder: ProblemFinder, path: str, assignment: str) -> list[str]:
    """What a file may call its exercise, best first.

    nbgrader's are called ASSIGNMENT/NOTEBOOK. A file in any other of its assignments has no name among them, though
    its notebook may be called as one of theirs is.
    """
    folder, slash, _ = assignment.partition("/")
    if not (slash and finder.assignments):
        return finder.names_in(path)
    return [assignment, folder] if folded(folder) in finder.assignments else []
