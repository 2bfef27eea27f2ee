"""The family that runs a program on the tests learnt for its problem."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, ClassVar, Self

from misstep.features.causes.measurement import Measurement
from misstep.features.engines.engine import Engine
from misstep.features.families.dry_run import RunsPrograms
from misstep.features.families.neighbours import problem_keys
from misstep.features.inputs.learnt.problem_tests import ProblemTests
from misstep.features.judging.judge import judge
from misstep.features.program.program import Program
from misstep.features.program.submission import Exercise, Submission

ProblemKeys = tuple[str, ...]


def keys_of(exercise: Exercise) -> ProblemKeys:
    """Hashes of its reference and its statement, for those that it has."""
    return tuple(problem_keys(exercise.reference, exercise.statement))


class LearntTests(RunsPrograms):
    """Knows a problem by its reference and statement. It measures nothing, and runs nothing, for any other."""

    family: ClassVar[str] = "learnt tests"

    def remember(self, problems: Mapping[ProblemKeys, ProblemTests]) -> Self:
        self.problems_ = dict(problems)
        self._by_one_key = {key: tests for keys, tests in reversed(self.problems_.items()) for key in keys}
        return self

    def tests_for(self, exercise: Exercise) -> ProblemTests | None:
        keys = keys_of(exercise)
        if not hasattr(self, "problems_"):
            return None
        if keys in self.problems_:
            return self.problems_[keys]
        # One of the two was edited since. The reference shows whether it is still the same task.
        alike = (self._by_one_key[key] for key in keys if key in self._by_one_key)
        return next((tests for tests in alike if _reference_passes(self.engine.engine(), exercise, tests)), None)

    def measure(self, submission: Submission) -> Measurement:
        program = submission.program
        if program.tree is None or (tests := self.tests_for(submission.exercise)) is None:
            return Measurement({})
        verdict = judge(program, tests.for_exercise(submission.exercise), self.engine.engine())
        return tests.measure([trial.run for trial in verdict.trials], program)

    def learnt_state(self) -> dict[str, Any]:
        problems = [[list(keys), tests.plain_state()] for keys, tests in self.problems_.items()]
        return {**super().learnt_state(), "problems": problems}

    def restore(self, state: Mapping[str, Any]) -> Self:
        self.remember({tuple(keys): ProblemTests.from_plain_state(plain) for keys, plain in state["problems"]})
        return super().restore(state)


@lru_cache(maxsize=256)
def _reference_passes(engine: Engine, exercise: Exercise, tests: ProblemTests) -> bool:
    reference = Program(exercise.reference)
    if reference.tree is None or not reference.tree.body:
        return True
    verdict = judge(reference, tests.for_exercise(exercise), engine)
    return not verdict.gap and all(trial.passes or trial.differs_strictly for trial in verdict.trials)
