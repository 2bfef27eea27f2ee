"""The inputs for an exercise, made once: examples, their variations and edge cases, or else made-up ones."""

import ast
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property, lru_cache
from itertools import chain, islice, zip_longest
from random import Random
from typing import TypeVar

from misstep.features.core.comparison import Comparison
from misstep.features.core.lookup import looks_answers_up
from misstep.features.core.program import UNWRITABLE, Program
from misstep.features.core.submission import Case, Exercise, comparable_output
from misstep.features.execution.engine import End, Engine, Job, Run, RunOptions
from misstep.features.execution.grading import possible_comparisons
from misstep.features.execution.transcript import Transcript
from misstep.features.execution.trials import REFERENCE_STEPS, run_in_exercise, steps_allowed
from misstep.features.inputs import statement
from misstep.features.inputs.invent import Inventor, as_test
from misstep.features.inputs.usage import Usage
from misstep.features.inputs.vary_calls import CallVariations
from misstep.features.inputs.vary_stdin import StdinVariations

_STATEMENT_STEPS = 20_000
_VARIATION_STEPS = 1500
_REFERENCE_BUDGET = 40_000
_PROGRAM_BUDGET = 20_000
_MAX_EXAMPLES = 12
_MAX_FUNCTIONS = 3

# How many candidates are tried on the reference.
_EXAMPLES_VARIED = 4
_VARIED_CALLS, _VARIED_TEXTS, _EDGE_CASES = 80, 44, 40
_MADE_UP_CALLS, _MADE_UP_TEXTS = (64, 32), (32, 12)  # ordinary ones, and edge cases

# How many are kept, and the steps that the reference may take on them together.
_ORDINARY_CALLS_KEPT, _ORDINARY_TEXTS_KEPT = 24, 12
_EDGE_CALLS_KEPT, _EDGE_TEXTS_KEPT, _SPECIAL_KEPT = 14, 5, 4
_STEPS_OF_ORDINARY, _STEPS_OF_OTHERS = 1500, 400
_UNCHECKED_VARIATIONS, _UNCHECKED_MADE_UP = 8, 6
_CANNOT_RUN = "reference cannot run"
_T = TypeVar("_T")


class Origin(StrEnum):
    """Where an input came from, most trustworthy first."""

    GIVEN = "given examples"
    STATEMENT = "statement examples"
    VARIATION = "variations"
    MADE_UP = "made-up inputs"
    SPECIAL = "special cases"
    """Edge cases for which the reference has a branch of their own, so its author had them in mind."""
    EDGE = "edge cases"
    OWN = "own inputs"
    """Guessed from the student's program, when the exercise gives nothing to go by."""


@dataclass(frozen=True)
class Probe:
    """`outputs` holds every output that counts as right, and is empty if none is known."""

    case: Case
    origin: Origin
    outputs: tuple[Transcript, ...] = ()
    reference: Run | None = None

    @property
    def steps(self) -> int:
        return steps_allowed(self.reference, is_test=self.origin in (Origin.GIVEN, Origin.STATEMENT))


@dataclass(frozen=True)
class Suite:
    """The inputs for one exercise.

    comparisons: those that the course may be using, strictest first.
    doubt: why the reference was of little or no use, if so.
    """

    probes: tuple[Probe, ...]
    comparisons: tuple[Comparison, ...]
    doubt: str = ""

    @property
    def gap(self) -> str:
        """Why wrong answers cannot be seen, though the exercise has a reference to show them."""
        unchecked = self.doubt == _CANNOT_RUN and not any(probe.outputs for probe in self.probes)
        return "its output was not checked, since the reference could not be run" if unchecked else ""

    @cached_property
    def budget(self) -> int:
        """The steps that a program may take in all: enough to try every example, unless it is stuck on some."""
        tests = [probe.steps for probe in self.probes if probe.origin is Origin.GIVEN]
        reference = sum(probe.reference.steps for probe in self.probes if probe.reference)
        return max(_PROGRAM_BUDGET, max(tests, default=0) // 2) + 2 * reference

    @cached_property
    def jobs(self) -> list[Job]:
        return [Job(probe.case, probe.steps) for probe in self.probes]


@lru_cache(maxsize=2048)
def suite_for(exercise: Exercise, engine: Engine) -> Suite:
    given = [Probe(case, Origin.GIVEN, (Transcript(case.expected),)) for case in exercise.examples[:_MAX_EXAMPLES]]
    program = Program(exercise.reference)
    if program.tree is None or not program.tree.body:
        return _unchecked(exercise, given, "no reference")
    try:
        if looks_answers_up(program):
            return _unchecked(exercise, given, "reference looks its answers up")
        return _Builder(engine, exercise, program, Usage(program.tree)).suite(given)
    except UNWRITABLE:
        return _unchecked(exercise, given, _CANNOT_RUN)


def _unchecked(exercise: Exercise, given: list[Probe], doubt: str) -> Suite:
    """With no reference to vouch for them, a statement's examples must be laid out like the given ones."""
    probes = list(given)
    layouts = {_layout(probe.case.stdin) for probe in given}
    for sample in statement.samples(exercise.statement):
        fitting = [text for text in sample.spellings if _layout(text) in layouts]
        if not given and sample.verbatim:
            fitting = list(sample.spellings)
        if fitting and sample.paired and all(fitting[0].split() != probe.case.stdin.split() for probe in probes):
            output = comparable_output(sample.output)
            # Statements are loose about capitals, quotes and brackets, but not about numbers.
            outputs = (Transcript(output),) if not given or re.fullmatch(r"[-\d\s]+", output) else ()
            probes.append(Probe(Case(fitting[0], expected=output), Origin.STATEMENT, outputs))
    if probes and not probes[0].case.call:
        stdin = probes[0].case.stdin
        varied = StdinVariations(stdin, None, Random(ascii(stdin))).ordinary(_UNCHECKED_VARIATIONS)
        probes += [Probe(Case(text), Origin.VARIATION) for text in dict.fromkeys(varied)]
    return Suite(tuple(probes), possible_comparisons(exercise.compare, (), ()), doubt)


def _layout(stdin: str) -> tuple[str, ...]:
    """The kinds of line in an input, whatever their values and however often they repeat."""
    text = re.sub(r"-?\d+", "0", re.sub(r"[^\W\d]+", "a", stdin.strip()))
    return tuple(dict.fromkeys(re.sub(r"(.{2,8}?)\1+", r"\1", line.strip()) for line in text.split("\n")))


class _Builder:
    def __init__(self, engine: Engine, exercise: Exercise, reference: Program, usage: Usage) -> None:
        self._exercise, self._reference, self._usage = exercise, reference, usage
        self._engine = engine
        self._random = Random(reference.source)

    def suite(self, given: list[Probe]) -> Suite:
        runs = self._run([probe.case for probe in given], REFERENCE_STEPS, budget=REFERENCE_STEPS)
        if runs and all(done.end in (End.RAISED, End.CANNOT_RUN) for done in runs):
            return _unchecked(self._exercise, given, _CANNOT_RUN)
        for number, done in enumerate(runs):
            if done.end is End.FINISHED:
                # Where the engine prints otherwise than the judge did, it does so for right submissions too.
                given[number] = replace(
                    given[number], outputs=(*given[number].outputs, done.transcript), reference=done
                )
        examples = given + self._from_statement(given)
        examples_run = [probe for probe in examples if probe.reference]
        others = self._variations(examples_run) if examples else self._made_up()
        if not examples and not any(probe.reference for probe in others):
            unchecked = _unchecked(self._exercise, [], _CANNOT_RUN)
            return unchecked if unchecked.probes else replace(unchecked, probes=tuple(others))
        slow = any(done.end is End.UNFINISHED for done in runs)
        comparisons = possible_comparisons(self._exercise.compare, [probe.case for probe in given], runs)
        return Suite((*examples, *_chosen(examples_run, others)), comparisons, "reference is slow" if slow else "")

    def _run(self, cases: Sequence[Case], steps: int, budget: int = _REFERENCE_BUDGET) -> list[Run]:
        jobs, options = [Job(case, steps) for case in cases], RunOptions(budget=budget, branches=True)
        return run_in_exercise(self._engine, self._reference, self._exercise, jobs, options)

    def _functions(self) -> list[ast.FunctionDef]:
        """The functions that tests call, or none if the reference is a whole program."""
        assert self._reference.tree is not None
        if not is_library(self._reference.tree):
            return []
        entries = self._usage.entry_points()
        named = [node for node in entries if node.name in self._exercise.starter + self._exercise.statement]
        return named[-_MAX_FUNCTIONS:] or entries[-1:]

    def _from_statement(self, given: list[Probe]) -> list[Probe]:
        text = self._exercise.statement
        if functions := self._functions():
            cases = [Case(call=as_test(node, call)) for node in functions for call in statement.calls(text, node.name)]
            runs = self._run(cases, _STATEMENT_STEPS)
            return [_probe(c, Origin.STATEMENT, r) for c, r in zip(cases, runs, strict=False) if r.end is End.FINISHED]
        if any(probe.case.call for probe in given):
            return []
        spellings = [(sample, stdin) for sample in statement.samples(text) for stdin in sample.spellings]
        runs = self._run([Case(stdin) for _, stdin in spellings], _STATEMENT_STEPS // 2)
        finished = [
            (sample, stdin, done, _words(done.transcript.without_prompts) == _words(sample.output))
            for (sample, stdin), done in zip(spellings, runs, strict=False)
            if done.end is End.FINISHED and done.output
        ]
        # Given examples, and those that can be read in only one way, show how the others are to be read.
        layouts = {_layout(probe.case.stdin) for probe in given} or {
            _layout(stdin) for sample, stdin, _, confirmed in finished if confirmed and len(sample.spellings) == 1
        }
        found: dict[statement.StatementExample, Probe] = {}
        for sample, stdin, done, confirmed in sorted(finished, key=lambda row: not row[3]):
            fits, plain = _layout(stdin) in layouts, len(sample.spellings) == 1
            if confirmed and (fits or plain or not layouts):
                found.setdefault(sample, _probe(Case(stdin), Origin.STATEMENT, done))
            elif sample.paired and not done.unread and (fits or (sample.verbatim and not layouts)):
                found.setdefault(sample, _probe(Case(stdin), Origin.VARIATION, done))
        known = {probe.case.stdin.rstrip("\r\n") for probe in given}
        probes = {probe.case.stdin.rstrip("\n"): probe for probe in found.values()}
        return [probe for stdin, probe in probes.items() if stdin not in known]

    def _variations(self, examples: list[Probe]) -> list[Probe]:
        ordinary: list[Iterable[Case]] = []
        edges: list[Iterable[Case]] = []
        bases = [probe for probe in examples if probe.reference and probe.reference.steps < _VARIATION_STEPS]
        bases = bases[:_EXAMPLES_VARIED]
        for probe in bases:
            case = replace(probe.case, expected="")
            if case.call:
                calls = CallVariations(case.call, self._usage, self._random)
                ordinary.append([replace(case, call=call) for call in calls.ordinary(_VARIED_CALLS // len(bases))])
                edges.append([replace(case, call=call) for call in calls.edges()])
            if case.stdin:
                texts = StdinVariations(case.stdin, self._usage, self._random)
                ordinary.append([replace(case, stdin=text) for text in texts.ordinary(_VARIED_TEXTS // len(bases))])
                edges.append([replace(case, stdin=text) for text in texts.edges()])
        origins = dict.fromkeys(islice(_interleaved(edges), _EDGE_CASES), Origin.EDGE)
        origins |= dict.fromkeys((c for c in _interleaved(ordinary) if c not in origins), Origin.VARIATION)
        for probe in examples:
            origins.pop(replace(probe.case, expected=""), None)
        unread = max((probe.reference.unread for probe in bases if probe.reference), default=0)
        return [
            _probe(case, origin, done)
            for (case, origin), done in zip(origins.items(), self._run(list(origins), _VARIATION_STEPS), strict=False)
            if done.end is End.FINISHED and done.unread <= unread and (done.output or origin is Origin.EDGE)
        ]

    def _made_up(self) -> list[Probe]:
        functions: Sequence[ast.FunctionDef | None] = self._functions() or [None]
        tried = _interleaved(
            Inventor(self._engine, self._reference, self._usage, self._exercise, function).try_inputs(
                *(_MADE_UP_CALLS if function else _MADE_UP_TEXTS)
            )
            for function in functions
        )
        probes: dict[Case, Probe] = {}
        for one in tried:
            if one.run.end is End.FINISHED and one.run.output:
                origin = Origin.EDGE if one.edge else Origin.MADE_UP
                probes.setdefault(one.case, _probe(one.case, origin, one.run))
        if probes:
            return list(probes.values())
        # A reference that the engine gives up on, as at a call of numpy, may have shown by then what it reads.
        read = [a.case for a in tried if a.run.end is End.CANNOT_RUN and not a.edge and not a.case.call]
        whole = [case for case in read if case.stdin.count("\n") >= max(len(self._usage.readers), 1)]
        return [Probe(Case(case.stdin), Origin.MADE_UP) for case in whole[:_UNCHECKED_MADE_UP]]


def is_library(tree: ast.Module) -> bool:
    """Whether a program only defines things, so that nothing happens until a test calls it."""
    return not any(
        isinstance(node, ast.Call) and getattr(node.func, "id", "") not in ("dict", "list", "set", "range")
        for top in tree.body
        if not isinstance(top, ast.FunctionDef | ast.ClassDef | ast.Assert)
        for node in ast.walk(top)
    )


def _probe(case: Case, origin: Origin, done: Run) -> Probe:
    return Probe(replace(case, expected=done.output), origin, (done.transcript,), done)


def _words(output: str) -> list[str]:
    return re.findall(r"\w+", output.lower())


def _interleaved(groups: Iterable[Iterable[_T]]) -> list[_T]:
    return [item for item in chain.from_iterable(zip_longest(*groups)) if item is not None]


def _chosen(examples: list[Probe], candidates: list[Probe]) -> list[Probe]:
    """A few of each kind, taken in turn from the groups that follow the same branches of the reference."""
    usual = [probe.reference for probe in (*examples, *candidates) if probe.reference and probe.origin != Origin.EDGE]
    ordinary_branches = frozenset().union(*(done.branches for done in usual))
    groups: dict[Origin, dict[object, list[Probe]]] = {}
    for probe in candidates:
        done = probe.reference
        assert done is not None
        if probe.origin is Origin.EDGE and not done.branches <= ordinary_branches:
            probe = replace(probe, origin=Origin.SPECIAL)
        path = (done.branches, done.output if done.output.isalpha() else "")
        groups.setdefault(probe.origin, {}).setdefault(path, []).append(probe)
    calls = any(probe.case.call for probe in candidates)
    chosen = []
    for origin in Origin:
        quota = _quota(origin, calls)
        steps = _STEPS_OF_ORDINARY if origin in (Origin.VARIATION, Origin.MADE_UP) else _STEPS_OF_OTHERS
        for probe in _interleaved(groups.get(origin, {}).values())[:quota]:
            if steps > 0 and probe.reference:
                chosen.append(probe)
                steps -= probe.reference.steps
    return chosen


def _quota(origin: Origin, calls: bool) -> int:
    if origin is Origin.SPECIAL:
        return _SPECIAL_KEPT
    if origin is Origin.EDGE:
        return _EDGE_CALLS_KEPT if calls else _EDGE_TEXTS_KEPT
    return _ORDINARY_CALLS_KEPT if calls else _ORDINARY_TEXTS_KEPT
