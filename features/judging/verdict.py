"""What a program's trials come to: a pass, a failure, or a gap."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from misstep.features.causes.findings import Finding
from misstep.features.judging.trials import FAILURES, Mark, Trial
from misstep.features.program.caching import cached_property
from misstep.features.program.comparison import Comparison
from misstep.features.program.program import Program

_ENDING_THE_TESTING = (Mark.RAISES, Mark.DOES_NOT_END, Mark.CANNOT_RUN)


@dataclass(frozen=True)
class Verdict:
    """trials: one for each test, in order. There are fewer if a crash or a limit ended the runs.
    test_count: how many tests there are, with each in a teacher's files that the reference passes.
    doubt: why the trials do not settle the matter, where no single one shows that.
    stops_at_wrong_output: as in `Tests`.
    """

    trials: tuple[Trial, ...] = ()
    test_count: int = 0
    doubt: str = ""
    stops_at_wrong_output: bool = False

    @cached_property
    def failures(self) -> list[Trial]:
        """The failed trials, with the one that a course's judge would report first.

        These are CodeRunner's rules, by which PyMETA was labelled. Testing goes on after wrong output, and ends at the
        first run that raises or does not end. An exception there outranks all else. Other failures keep their order,
        but for a difference that only a strict grader would mark, which comes last.
        """
        failed = [trial for trial in self.trials if trial.mark in FAILURES]
        crash = next((trial for trial in failed if trial.mark is not Mark.DIFFERS), None)
        leading = crash if crash and crash.mark is Mark.RAISES and not self.stops_at_wrong_output else None
        return sorted(failed, key=lambda trial: (trial is not leading, trial.differs_strictly))

    @property
    def failure(self) -> Trial | None:
        return self.failures[0] if self.failures else None

    @property
    def not_run(self) -> Trial | None:
        """The first trial whose run could not be made."""
        return next((trial for trial in self.trials if trial.mark is Mark.CANNOT_RUN), None)

    @property
    def gap(self) -> str:
        """Why the program has neither passed nor surely failed as `failure` says; empty if it has."""
        last = next((trial for trial in self.trials if trial.mark in _ENDING_THE_TESTING), None)
        return self.doubt or (
            last.run.message or "it could not be run" if last and last.mark is Mark.CANNOT_RUN else ""
        )

    @property
    def passed(self) -> bool:
        return bool(self.trials) and not self.doubt and all(trial.passes for trial in self.trials)

    @property
    def engine(self) -> str:
        """The name of the engine that ran the program, if any did."""
        return next((trial.run.engine for trial in self.trials if trial.mark is not Mark.CANNOT_RUN), "")

    @cached_property
    def passed_tests(self) -> frozenset[int]:
        """Their numbers, from 1. Each test in a teacher's files has a number of its own; those files come last."""
        numbers = set()
        for before, trial in enumerate(self.trials):
            if trial.test.unit_tests and trial.run.unit:
                numbers |= {before + number for number in trial.run.unit.passed}
            elif trial.mark is Mark.AGREES:
                numbers.add(before + 1)
        return frozenset(numbers)

    @property
    def failed_test(self) -> int | None:
        """The number of the test that `failure` is about. None, too, if test files failed before any of their tests."""
        if (trial := self.failure) is None:
            return None
        before = next(position for position, one in enumerate(self.trials) if one is trial)
        if trial.test.unit_tests and trial.run.unit:
            return before + trial.run.unit.failed if trial.run.unit.failed else None
        return before + 1

    @property
    def fails_only_strictly(self) -> bool:
        """Whether it fails, though one comparison that the course may be using lets every test pass."""
        if not self.failures or any(trial.mark is not Mark.DIFFERS for trial in self.failures):
            return False
        return any(all(way not in trial.differs_under for trial in self.failures) for way in self.trials[0].comparisons)

    def finding(self, program: Program) -> Finding | None:
        return replace(self.failure.finding(program), strict=self.fails_only_strictly) if self.failure else None

    def of_other_questions(self) -> "list[Verdict]":
        """For a notebook, the verdict that each other question would give by itself, where it fails in its own way."""
        trial = self.failure
        if not (trial and trial.test.unit_tests and trial.test.unit_tests.cells and (unit := trial.run.unit)):
            return []
        questions = {cell.name: cell.question or cell.name for cell in trial.test.unit_tests.cells}
        seen: set[object] = set()
        verdicts = []
        for number, test in sorted(enumerate(unit.each, 1), key=lambda pair: pair[0] != unit.failed):
            if (run := test.failure) and run.unit:
                if seen and seen.isdisjoint([questions[test.name], *filter(None, [run.line])]):
                    verdicts.append(
                        self.among([replace(trial, run=replace(run, unit=run.unit._replace(failed=number)))])
                    )
                seen |= {questions[test.name], run.line}
        return verdicts

    def among(self, trials: Iterable[Trial]) -> "Verdict":
        """The verdict that these trials alone would give."""
        return replace(self, trials=tuple(trials))

    def under(self, comparisons: tuple[Comparison, ...]) -> "Verdict":
        return self.among(replace(trial, comparisons=comparisons) for trial in self.trials)

    def comparisons_passed(self, comparisons: tuple[Comparison, ...]) -> tuple[Comparison, ...]:
        """From a reference's verdict, the comparisons that its course may be using: those that mark none of its output.

        So a reference that prompts, beside a test that shows no prompt, rules out `exact`. A reference that passes
        under none rules nothing out.
        """
        passed = [way for way in comparisons if all(one.mark is not Mark.DIFFERS for one in self.under((way,)).trials)]
        return tuple(passed) or comparisons
