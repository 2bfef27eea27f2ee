"""The inputs for an exercise, made once: its examples, and a few chosen from many varied and made-up ones."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from random import Random

from misstep.features.engines.engine import End, Engine, RunOptions
from misstep.features.engines.transcript import Transcript
from misstep.features.inputs import statement
from misstep.features.inputs.candidates import Pool
from misstep.features.inputs.chance import without_chance
from misstep.features.inputs.choose import choose
from misstep.features.inputs.deciding import Deciding
from misstep.features.inputs.examples import statement_examples
from misstep.features.inputs.probe import Probe
from misstep.features.inputs.reference import Reference
from misstep.features.inputs.remembering import remembered_deciding_inputs
from misstep.features.inputs.suggested import foreign_constants, suggested_inputs
from misstep.features.inputs.survey import Constants, constants_of
from misstep.features.inputs.tryouts import without_tryouts
from misstep.features.inputs.vary_stdin import StdinVariations, layout
from misstep.features.inputs.walks import walked_inputs
from misstep.features.judging.running import REFERENCE_STEPS
from misstep.features.judging.tests import Origin, Tests
from misstep.features.judging.trials import Trial
from misstep.features.judging.verdict import Verdict
from misstep.features.program.caching import cached_property
from misstep.features.program.chance import draws_at_random
from misstep.features.program.comparison import Comparison, comparisons_allowed
from misstep.features.program.lookup import looks_answers_up
from misstep.features.program.program import UNWRITABLE, Program
from misstep.features.program.submission import Case, Exercise, comparable_output

_PROGRAM_BUDGET = 20_000
_MAX_EXAMPLES = 12
_UNCHECKED_VARIATIONS = 8
_STEPS_OF_A_QUICK_REFERENCE, _SECONDS_OF_A_QUICK_REFERENCE = 10_000, 0.025
_SHORT_BACKSTOP = 0.1
_CANNOT_RUN = "reference cannot run"
_RANDOM = "reference is random"
_OBJECT = re.compile(r"<[^<>]*(?:<\w+>[^<>]*)* at 0x")
_ENOUGH_KILLED = 0.7

Search = Callable[[Pool, Sequence[Probe]], Deciding]


@dataclass(frozen=True)
class Suite:
    """The inputs for one exercise.

    comparisons: those that the course may be using, strictest first.
    doubt: why the reference was of little or no use, if so.
    backstop: the CPU time after which a run is stopped, if the reference is so quick that the engine's own is too long.
    deciding: what the search for deciding inputs came to.
    pool: answers further inputs, where the reference can be trusted to.
    """

    exercise: Exercise
    probes: tuple[Probe, ...]
    comparisons: tuple[Comparison, ...]
    doubt: str = ""
    backstop: float = 0.0
    deciding: Deciding = field(default_factory=Deciding)
    pool: Pool | None = None

    @property
    def gap(self) -> str:
        """Why wrong answers cannot be seen, though the exercise has a reference to show them."""
        unchecked = self.doubt == _CANNOT_RUN and not any(probe.outputs for probe in self.probes)
        return "its output was not checked, since the reference could not be run" if unchecked else ""

    @cached_property
    def spare(self) -> tuple[Probe, ...]:
        """Ordinary inputs that were not chosen. No search for a fix sees them, so they can show that one is a trick."""
        chosen = {probe.input for probe in self.probes}
        others = (probe for probe in (self.pool.probes if self.pool else ()) if probe.input not in chosen)
        return tuple(_comparable(probe) for probe in others if not probe.doubts)

    @cached_property
    def distant(self) -> tuple[Probe, ...]:
        """More that no search sees. A right program may fail a few, since nothing vouches that the task allows them."""
        return tuple(map(_comparable, walked_inputs(self.pool, self.probes))) if self.pool else ()

    @cached_property
    def weakness(self) -> str:
        """Why a program may be wrong though it passes on every input; empty if the inputs are thorough."""
        killed, mutants = self.deciding.killed, self.deciding.mutants
        if self.doubt == _RANDOM:
            return "its values are random, so they were not compared"
        if all(probe.input == Case() for probe in self.probes):  # there is nothing else to try
            return ""
        if not any(probe.outputs for probe in self.probes if not probe.origin.is_example):
            has_answers = any(probe.outputs for probe in self.probes)
            return "its answers were checked only on the examples" if has_answers else "no answer could be compared"
        if killed < _ENOUGH_KILLED * mutants:
            return f"the inputs are weak: they show only {killed} of {mutants} slips that were planted in the reference"
        return ""

    def tests_for(self, program: Program) -> Tests:
        """The exercise's own inputs, and then those that the program suggests."""
        return self._tests.only((*self.shared_tests(program).each, *self.suggested_tests(program).each))

    def shared_tests(self, program: Program) -> Tests:
        return self._asked_of(program, self.probes)

    def suggested_tests(self, program: Program) -> Tests:
        if self.pool is None:
            return self._tests.only(())
        foreign = foreign_constants(constants_of(program.index), self.pool.reference.survey.constants)
        return self._asked_of(program, self._suggested(foreign) if foreign != Constants() else ())

    def _asked_of(self, program: Program, probes: Sequence[Probe]) -> Tests:
        """A program is spared the calls of a function that it lacks, if the exercise may not ask for that one."""
        return self._tests.only(one for one in probes if not one.is_optional or one.target in program.index.bound_names)

    @cached_property
    def _suggested(self) -> Callable[[Constants], tuple[Probe, ...]]:
        """Most students test for the same few constants."""
        assert self.pool is not None
        find = partial(suggested_inputs, self.pool, self.probes)
        return lru_cache(maxsize=256)(lambda constants: tuple(map(_comparable, find(constants))))

    @cached_property
    def _tests(self) -> Tests:
        """The steps that a program may take in all are enough to try every example, unless it is stuck on some."""
        examples = [probe.steps for probe in self.probes if probe.origin is Origin.GIVEN]
        reference = sum(probe.reference.steps for probe in self.probes if probe.reference)
        budget = max(_PROGRAM_BUDGET, max(examples, default=0) // 2) + 2 * reference
        return Tests(self.exercise, self.probes, self.comparisons, RunOptions(budget=budget, backstop=self.backstop))


@lru_cache(maxsize=2048)
def suite_for(exercise: Exercise, engine: Engine) -> Suite:
    return make_suite(exercise, engine, remembered_deciding_inputs)


def make_suite(exercise: Exercise, engine: Engine, search: Search) -> Suite:
    given = [Probe.stated(case, Origin.GIVEN) for case in exercise.examples[:_MAX_EXAMPLES]]
    program = Program(exercise.reference if given else without_tryouts(exercise.reference))
    if program.tree is None or not program.tree.body:
        return _unchecked(exercise, given, "no reference")
    if exercise.compare == Comparison.REGEX:  # the reference's output is no pattern, so it checks nothing
        return _unchecked(exercise, given, "graded by patterns")
    try:
        if looks_answers_up(program):
            return _unchecked(exercise, given, "reference looks its answers up")
        return _checked(Reference(engine, exercise, program), given, search)
    except UNWRITABLE:
        return _unchecked(exercise, given, _CANNOT_RUN)


def _unchecked(exercise: Exercise, given: list[Probe], doubt: str) -> Suite:
    """With no reference to vouch for them, a statement's examples must be laid out like the given ones."""
    probes = list(given)
    layouts = {layout(probe.case.stdin) for probe in given}
    for sample in statement.samples(exercise.statement):
        fitting = [text for text in sample.spellings if layout(text) in layouts]
        if not given and sample.verbatim:
            fitting = list(sample.spellings)
        if fitting and sample.paired and all(fitting[0].split() != probe.case.stdin.split() for probe in probes):
            output = comparable_output(sample.output)
            # Statements are loose about capitals, quotes and brackets, but not about numbers.
            outputs = (Transcript(output),) if not given or re.fullmatch(r"[-\d\s]+", output) else ()
            probes.append(Probe(Case(fitting[0], expected=output), Origin.STATEMENT, outputs))
    if probes and not probes[0].case.call:
        stdin = probes[0].case.stdin
        texts = StdinVariations(stdin, None, Random(ascii(stdin)))
        varied = [text for text in texts.ordinary(_UNCHECKED_VARIATIONS) if not texts.doubts_about(text)]
        probes += [Probe(Case(text), Origin.VARIATION) for text in dict.fromkeys(varied)]
    return Suite(exercise, tuple(probes), comparisons_allowed(exercise.compare), doubt)


def _checked(reference: Reference, given: list[Probe], search: Search) -> Suite:
    exercise = reference.exercise
    runs = reference.run([probe.case for probe in given], REFERENCE_STEPS, budget=REFERENCE_STEPS)
    if runs and all(run.end in (End.RAISED, End.CANNOT_RUN) for run in runs):
        return _unchecked(exercise, given, _CANNOT_RUN)
    allowed = comparisons_allowed(exercise.compare)
    trials = tuple(Trial(probe, run, allowed) for probe, run in zip(given, runs, strict=False))
    comparisons = Verdict(trials).comparisons_passed(allowed)
    for number, run in enumerate(runs):
        if run.end is End.FINISHED:
            # Where the engine prints otherwise than the judge did, it does so for right submissions too.
            outputs = (*given[number].with_files_of(run).outputs, run.transcript)
            given[number] = replace(given[number], outputs=outputs, reference=run)
    examples = given + statement_examples(reference, given)
    slow = any(run.end is End.UNFINISHED for run in runs)
    doubt = "reference is slow" if slow else ""
    if examples and not any(probe.reference for probe in examples):
        return Suite(exercise, tuple(examples), comparisons, doubt)
    pool = Pool(reference, examples)
    probes = [*examples, *choose(examples, pool.probes)]
    if not probes:
        return _unchecked(exercise, [], _CANNOT_RUN)
    if draws_at_random(reference.program.source) and (steady := without_chance(reference, probes)) != probes:
        return Suite(exercise, tuple(map(_comparable, steady)), comparisons, _RANDOM if steady else _CANNOT_RUN)
    deciding = search(pool, probes)
    # Edge cases come last, since a program's steps may run out before it has met every input.
    merged = sorted({probe.case: probe for probe in (*probes, *deciding.probes)}.values(), key=_is_edge_case)
    probes = list(map(_comparable, merged))
    return Suite(exercise, tuple(probes), comparisons, doubt, _backstop(reference, probes), deciding, pool)


def _is_edge_case(probe: Probe) -> bool:
    return probe.origin is Origin.EDGE


def _comparable(probe: Probe) -> Probe:
    """An object's own description, as of a function or an iterator, says nothing of what it does."""
    return probe.expecting(None) if probe.reference and _OBJECT.search(probe.reference.output) else probe


def _backstop(reference: Reference, probes: Sequence[Probe]) -> float:
    """Work that takes no steps, such as listing every permutation, is stopped by the clock alone."""
    cases = [probe.case for probe in probes]
    runs = reference.run(cases, _STEPS_OF_A_QUICK_REFERENCE, backstop=_SECONDS_OF_A_QUICK_REFERENCE)
    is_quick = len(runs) == len(cases) and all(run.end is End.FINISHED for run in runs)
    return _SHORT_BACKSTOP if is_quick else 0
