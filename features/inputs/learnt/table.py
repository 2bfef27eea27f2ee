"""How each of a problem's programs fared on each input of a pool."""

import ast
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from misstep.features.engines.engine import End, Engine, Job, Run, RunOptions
from misstep.features.engines.matching import matches
from misstep.features.inputs.learnt.problem_tests import budget_for, padded
from misstep.features.judging.running import run_in_exercise
from misstep.features.program.comparison import Comparison
from misstep.features.program.program import UNWRITABLE, Program
from misstep.features.program.submission import Exercise

_ANSWERS_COMPARED = 3


class RunTable:
    """Most programs fare alike on an input, so each distinct run is kept once.

    `runs[input][cells[program, input]]` is that program's run on that input.
    """

    def __init__(self, engine: Engine, exercise: Exercise, programs: Sequence[Program]) -> None:
        self._engine, self._exercise, self._programs = engine, exercise, programs
        first_row: dict[str, int] = {}
        self._first_alike = [first_row.setdefault(_meaning(program), row) for row, program in enumerate(programs)]
        self.jobs: list[Job] = []
        self.runs: list[list[Run]] = []
        self.cells: NDArray[np.intp] = np.empty((len(programs), 0), dtype=np.intp)
        self._matching: dict[tuple[int, int, Comparison], NDArray[np.bool_]] = {}

    def add(self, jobs: Sequence[Job]) -> None:
        """Runs every program on these further inputs."""
        numbers: list[dict[object, int]] = [{} for _ in jobs]
        distinct: list[list[Run]] = [[] for _ in jobs]
        cells = np.empty((len(self._programs), len(jobs)), dtype=np.intp)
        for row, program in enumerate(self._programs if jobs else ()):
            if self._first_alike[row] != row:
                cells[row] = cells[self._first_alike[row]]
                continue
            runs = run_in_exercise(self._engine, program, self._exercise, jobs, RunOptions(budget=budget_for(jobs)))
            for column, run in enumerate(padded(runs, len(jobs))):
                key = run.transcript.marked if run.end is End.FINISHED else (run.end, run.exception)
                cells[row, column] = number = numbers[column].setdefault(key, len(numbers[column]))
                if number == len(distinct[column]):
                    distinct[column].append(run)
        self.jobs += jobs
        self.runs += distinct
        self.cells = np.hstack([self.cells, cells])

    def matching(self, column: int, expected: int, comparison: Comparison) -> NDArray[np.bool_]:
        """Which of an input's distinct runs finished with an output that matches that of the run `expected`."""
        key = (column, expected, comparison)
        if key not in self._matching:
            runs = self.runs[column]
            wanted = runs[expected].transcript
            self._matching[key] = np.array(
                [run.end is End.FINISHED and matches(run.transcript, wanted, comparison) for run in runs]
            )
        return self._matching[key]

    def consensus(self, column: int, voters: NDArray[np.intp]) -> int | None:
        """The finished run whose answer most of these programs share, however they lay it out. Ties go to the first."""
        counts = np.bincount(self.cells[voters, column], minlength=len(self.runs[column]))
        given = [int(number) for number in dict.fromkeys(self.cells[voters, column])]
        finished = [number for number in given if self.runs[column][number].end is End.FINISHED]
        commonest = sorted(finished, key=lambda number: -counts[number])[:_ANSWERS_COMPARED]
        return max(commonest, key=lambda one: counts[self.matching(column, one, Comparison.VALUES)].sum(), default=None)


def _meaning(program: Program) -> str:
    """The same for programs that differ only in layout and comments, and so need not both be run."""
    with suppress(*UNWRITABLE):
        return ast.dump(program.tree) if program.tree else program.source
    return program.source
