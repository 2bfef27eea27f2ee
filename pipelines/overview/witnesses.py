"""What the reference and passing programs do on a problem's tests, which tells a faulty question from a hard one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from misstep.features.program.caching import cached_property
from misstep.features.program.program import parse
from misstep.features.program.submission import Submission, comparable_output
from misstep.pipelines.data.dataset import Problem
from misstep.pipelines.overview.attempts import StudentAttempt
from misstep.pipelines.overview.replay import Replay, replay_all
from misstep.pipelines.overview.results import Basis
from misstep.pipelines.support.engines import EngineChoice

_PASSING_PROGRAMS_RUN = 3


@dataclass(frozen=True)
class Witnesses:
    """Programs are run only when a question is asked, which few problems give cause for."""

    problem: Problem | None
    attempts: Sequence[StudentAttempt]
    engine: EngineChoice

    @property
    def reference_passes(self) -> bool:
        return any(replay.passed for replay in self._reference)

    def also_giving(self, test: int, output: str) -> str:
        """Who else gives this wrong output: "the reference", "a program recorded as passing", or nobody."""
        if any(_gives(replay, test, output) for replay in self._reference):
            return "the reference"
        recorded = (one for one in self.attempts if one.assessment.passed and one.assessment.basis is Basis.RECORDED)
        passing = self._replays(list(dict.fromkeys(one.code for one in recorded))[:_PASSING_PROGRAMS_RUN])
        return "a program recorded as passing" if any(_gives(replay, test, output) for replay in passing) else ""

    def bear_out(self, test: int) -> bool:
        """Whether some program is known to give what this test expects."""
        someone_passes = any(attempt.assessment.passed for attempt in self.attempts)
        return someone_passes or any(test in replay.agreed for replay in self._reference)

    @cached_property
    def _reference(self) -> list[Replay]:
        return self._replays([self.problem.exercise.reference]) if self.problem else []

    def _replays(self, codes: Sequence[str]) -> list[Replay]:
        if not (self.problem and self.problem.tests) or self.engine.obstacle():
            return []
        exercise = replace(self.problem.exercise, examples=self.problem.tests)
        runnable = [code for code in codes if code.strip() and not parse(code).failure]
        return replay_all(self.engine, [Submission(code, exercise) for code in runnable])


def _gives(replay: Replay, test: int, output: str) -> bool:
    actual = replay.failure.actual if replay.failure and replay.test == test else None
    return actual is not None and comparable_output(actual) == comparable_output(output)
