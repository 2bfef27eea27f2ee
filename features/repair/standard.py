"""What a program must do to count as mended: the tests that it must pass, and the engine that runs them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from misstep.features.causes.findings import Finding
from misstep.features.edits.draft import Change
from misstep.features.engines.engine import Engine
from misstep.features.engines.transcript import PROMPT
from misstep.features.inputs.probe import Probe
from misstep.features.inputs.suite import Suite, suite_for
from misstep.features.judging.judge import judge
from misstep.features.judging.tests import Origin, Test, Tests
from misstep.features.judging.trials import Mark, Trial
from misstep.features.judging.verdict import Verdict
from misstep.features.program.caching import cached_property
from misstep.features.program.comparison import Comparison
from misstep.features.program.program import Program
from misstep.features.program.submission import Case, Submission

_FRESH_TESTS, _FEW_TESTS = 24, 5
_ENOUGH_OTHER_ANSWERS = 3  # than the commonest
_ENOUGH_OUTPUT = 25  # characters
_MENDED_FOR_EACH_WRONG = 1.5


def is_right(trial: Trial) -> bool:
    """Where no output is known, to run to the end is all that can be asked."""
    return trial.passes or trial.mark is Mark.UNCHECKED


@dataclass(frozen=True)
class Standard:
    """`tests` are those whose outputs are known, under one comparison, and the one that the `original` failed."""

    tests: Tests
    engine: Engine
    suite: Suite
    original: Program

    @cached_property
    def ordinary_tests(self) -> tuple[Test, ...]:
        """Without the edge cases, on which the reference's output may be an accident."""
        return tuple(test for test in self.tests.each if test.origin is not Origin.EDGE)

    @property
    def has_answers(self) -> bool:
        return any(test.outputs for test in self.tests.each)

    def verdict_on(
        self, program: Program, tests: Iterable[Test], goes_on: bool = False, branches: bool = False
    ) -> Verdict:
        """Unless it `goes_on`, it ends at the first crash, and has its line."""
        options = replace(self.tests.options, lines=not goes_on, branches=branches, stop_at_crash=not goes_on)
        return (
            judge(program, replace(self.tests.only(tests), options=options), self.engine) if program.tree else Verdict()
        )

    def with_few_tests(self, *first: Test) -> "Standard":
        """Enough to see what kind of error comes next, which is no advice and no fix."""
        tests = self.ordinary_tests or self.tests.each
        return replace(self, tests=self.tests.only([*first, *tests[:: max(len(tests) // _FEW_TESTS, 1)]]))

    def without_edge_cases(self) -> "Standard":
        return replace(self, tests=self.tests.only(self.ordinary_tests))

    @cached_property
    def is_telling(self) -> bool:
        """Whether to pass is beyond luck. Among hundreds of changes, one is bound to fit a few short answers.

        A long answer is no harder to fit, if the program only has to choose it from among its own texts.
        """
        checked = [test for test in (*self.ordinary_tests, *self._asked(self.suite.spare)) if test.outputs]
        answers = Counter(test.outputs[0].answer + "".join(dict(test.outputs[0].files).values()) for test in checked)
        has_data = "open" in self.original.index.reads or any(test.input != Case() for test in checked)
        computed = (line for answer in answers for line in answer.splitlines() if line not in self.original.source)
        return (
            not has_data
            or any(test.origin is Origin.HIDDEN or "assert" in test.case.call for test in checked)
            or len(checked) - max(answers.values(), default=0) >= _ENOUGH_OTHER_ANSWERS
            or sum(map(len, computed)) >= _ENOUGH_OUTPUT
        )

    def accepts(self, change: Change, program: Program) -> bool:
        """For the program after a change. Where the tests tell little, the code itself must call for that change."""
        return (change.speaks_for_itself or self.is_telling) and self.is_met_by(program)

    def is_met_by(self, program: Program) -> bool:
        """Only this makes a program a fix."""
        if program.tree is None or not self.has_answers or not self._passes(program, self.tests.each):
            return False
        return self._passes(program, self._fresh_tests(program)) and self._mends_distant_inputs(program)

    def _asked(self, probes: Iterable[Probe]) -> list[Probe]:
        """The ordinary ones with answers, for the functions that the tests call."""
        targets = {getattr(test, "target", "") for test in self.tests.each}
        return [one for one in probes if one.target in targets and one.outputs and one.origin is not Origin.EDGE]

    def _fresh_tests(self, program: Program) -> list[Test]:
        """Inputs that no search has seen: some that were not chosen, and those that the fix's own constants suggest.

        A change that was only fitted to the other tests seldom passes these.
        """
        spare, suggested = self._asked(self.suite.spare), self.suite.suggested_tests(program).each
        return [
            *spare[:: max(len(spare) // _FRESH_TESTS, 1)][:_FRESH_TESTS],
            *(test for test in suggested if test.outputs and test.origin is not Origin.EDGE),
        ]

    def _mends_distant_inputs(self, program: Program) -> bool:
        """A change that explains the failure mends clearly more of them than it leaves wrong, or makes so."""
        if any(test.origin is Origin.HIDDEN for test in self.tests.each):  # the course's own have the last word
            return True
        after = self._verdict(program, self._asked(self.suite.distant)).trials
        if not (wrong := sum(not is_right(trial) for trial in after)):
            return True
        right = [trial.test for trial in after if is_right(trial)]
        before = self._verdict(self.original, right).trials if self.original.tree else ()
        return len(right) - sum(map(is_right, before)) >= _MENDED_FOR_EACH_WRONG * wrong

    def _passes(self, program: Program, tests: Sequence[Test]) -> bool:
        verdict = self._verdict(program, tests)
        return not verdict.doubt and len(verdict.trials) == len(tests) and all(map(is_right, verdict.trials))

    def _verdict(self, program: Program, tests: Sequence[Test]) -> Verdict:
        budget = self.tests.options.budget + 2 * sum(test.reference.steps for test in tests if test.reference)
        options = replace(self.tests.options, budget=budget)
        return judge(program, replace(self.tests.only(tests), options=options), self.engine)

    def test_of(self, case: Case) -> Test | None:
        return _test_of(case, self.tests.each)


def standard_for(
    submission: Submission, engine: Engine, shown: Finding | None = None, course_tests: Sequence[Test] = ()
) -> Standard | None:
    """None if there is neither a known output nor a failure that was `shown`, which a repair must remove.

    A course's own tests, where they may be seen, come first. They then stand for the edge cases too.
    """
    suite, program = suite_for(submission.exercise, engine), submission.program
    tests = suite.shared_tests(program)
    made_up = (test for test in tests.each if test.outputs and not (course_tests and test.origin is Origin.EDGE))
    known = [*course_tests, *(test for test in made_up if not _test_of(test.case, course_tests))]
    if shown and (case := shown.case) and not _test_of(case, known):
        if suggested := _test_of(case, suite.suggested_tests(program).each):
            known.insert(0, suggested)
        elif case.expected or shown.cause == "fails-test-assertion":
            known.insert(0, Test.stated(case, Origin.GIVEN))
        elif shown.exception:
            known.insert(0, Test(case, Origin.OWN))
    budget = tests.options.budget + sum(test.steps for test in course_tests[:1])
    budget += 2 * sum(test.reference.steps for test in course_tests if test.reference)
    options = replace(tests.options, budget=budget, backstop=0 if course_tests else tests.options.backstop)
    comparisons = (_likely_comparison(suite, program, bool(shown and shown.strict)),)
    tests = replace(tests.only(known), comparisons=comparisons, options=options)
    return Standard(tests, engine, suite, program) if known else None


def _test_of(case: Case, tests: Iterable[Test]) -> Test | None:
    return next((test for test in tests if test.input == replace(case, expected="", writes=())), None)


def _likely_comparison(suite: Suite, program: Program, differs_strictly: bool) -> Comparison:
    """One of the comparisons that the course may be using.

    Few courses expect the reference's own prompts, or every digit of a returned number. A student who words a
    prompt seems free to word the output too. Other output is taken as it is.
    """
    transcripts = [probe.reference.transcript for probe in suite.probes[:1] if probe.reference]
    is_lenient = any(one.has_returned_values or PROMPT in one.marked for one in transcripts)
    is_lenient |= any(call.args for call in program.index.calls.get("input", ()))
    if differs_strictly or not is_lenient:
        return suite.comparisons[0]
    # A number may stand among a student's own words. An answer that is words must be those words, and no others.
    is_number = any(sign.isdigit() for one in transcripts for sign in one.answer) or not transcripts
    fitting = [way for way in suite.comparisons if is_number or way is not Comparison.CONTAINS]
    return (fitting or suite.comparisons)[-1]
