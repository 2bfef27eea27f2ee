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

from misstep.features.core.lookup import looks_answers_up
from misstep.features.core.program import UNWRITABLE, Program
from misstep.features.core.submission import Case, Exercise, comparable_output
from misstep.features.execution.monty.rewrite import rewrite
from misstep.features.execution.monty.runner import End, Job, Run, job, run
from misstep.features.inputs import statement
from misstep.features.inputs.invent import Inventor, shown
from misstep.features.inputs.usage import Usage
from misstep.features.inputs.vary_calls import CallVariations
from misstep.features.inputs.vary_stdin import StdinVariations

EXAMPLE_STEPS = 20_000
_VARIATION_STEPS = 1500
_LEAST_STEPS = 4000
_MAX_EXAMPLES = 12
_T = TypeVar("_T")


class Source(StrEnum):
    """Where an input came from, most trustworthy first."""

    GIVEN = "given examples"
    STATEMENT = "statement examples"
    VARIATION = "variations"
    MADE_UP = "made-up inputs"
    SPECIAL = "special cases"
    """Edge cases for which the reference has a branch of their own, so its author had them in mind."""
    EDGE = "edge cases"


@dataclass(frozen=True)
class Probe:
    """`outputs` holds every output that counts as right, and is empty if none is known."""

    case: Case
    source: Source
    outputs: tuple[str, ...] = ()
    reference: Run | None = None

    @property
    def steps(self) -> int:
        """How long a submission may take: far longer than the reference did."""
        least = 2 * _LEAST_STEPS if self.source is Source.GIVEN else _LEAST_STEPS
        taken = self.reference.steps if self.reference else 0
        return least + taken + min(10 * taken, _LEAST_STEPS)


@dataclass(frozen=True)
class Suite:
    """`doubt` says why the reference was of little or no use, if so."""

    probes: tuple[Probe, ...]
    doubt: str = ""

    @cached_property
    def jobs(self) -> list[Job]:
        return [job(probe.case.stdin, probe.case.call, probe.steps) for probe in self.probes]


@lru_cache(maxsize=2048)
def suite_for(exercise: Exercise) -> Suite:
    given = [
        Probe(case, Source.GIVEN, (comparable_output(case.expected),)) for case in exercise.examples[:_MAX_EXAMPLES]
    ]
    program = Program(exercise.reference)
    if program.tree is None or not program.tree.body:
        return _unchecked(exercise, given, "no reference")
    try:
        if looks_answers_up(program):
            return _unchecked(exercise, given, "reference looks its answers up")
        return _Builder(exercise, program, Usage(program.tree)).suite(given)
    except UNWRITABLE:
        return _unchecked(exercise, given, "reference cannot run")


def _unchecked(exercise: Exercise, given: list[Probe], doubt: str) -> Suite:
    """With no reference to vouch for them, a statement's examples must be laid out like the given ones."""
    probes = list(given)
    layouts = {_layout(probe.case.stdin) for probe in given}
    for sample in statement.samples(exercise.statement):
        fitting = [text for text in sample.readings if _layout(text) in layouts]
        if not given and sample.verbatim:
            fitting = list(sample.readings)
        if fitting and sample.paired and all(fitting[0].split() != probe.case.stdin.split() for probe in probes):
            output = comparable_output(sample.output)
            # Statements are loose about capitals, quotes and brackets, but not about numbers.
            outputs = (output,) if not given or re.fullmatch(r"[-\d\s]+", output) else ()
            probes.append(Probe(Case(fitting[0], expected=output), Source.STATEMENT, outputs))
    if probes and not probes[0].case.call:
        varied = StdinVariations(probes[0].case.stdin, None, Random(ascii(probes[0].case.stdin))).ordinary(8)
        probes += [Probe(Case(text), Source.VARIATION) for text in dict.fromkeys(varied)]
    return Suite(tuple(probes), doubt)


def _layout(stdin: str) -> tuple[str, ...]:
    """The kinds of line in an input, whatever their values and however often they repeat."""
    text = re.sub(r"-?\d+", "0", re.sub(r"[^\W\d]+", "a", stdin.strip()))
    return tuple(dict.fromkeys(re.sub(r"(.{2,8}?)\1+", r"\1", line.strip()) for line in text.split("\n")))


class _Builder:
    def __init__(self, exercise: Exercise, reference: Program, usage: Usage) -> None:
        self._exercise, self._reference, self._usage = exercise, reference, usage
        self._script = rewrite(reference, branches=True)
        self._random = Random(reference.source)

    def suite(self, given: list[Probe]) -> Suite:
        runs = self._run([probe.case for probe in given], EXAMPLE_STEPS)
        if runs and all(done.end in (End.RAISED, End.CANNOT_RUN) for done in runs):
            return _unchecked(self._exercise, given, "reference cannot run")
        for number, done in enumerate(runs):
            if done.end is End.FINISHED:
                # Where Monty prints otherwise than the judge did, it does so for right submissions too.
                given[number] = replace(given[number], outputs=(*given[number].outputs, done.output), reference=done)
        examples = given + self._from_statement(given)
        examples_run = [probe for probe in examples if probe.reference]
        others = self._variations(examples_run) if examples else self._made_up()
        if not examples and not any(probe.reference for probe in others):
            unchecked = _unchecked(self._exercise, [], "reference cannot run")
            return unchecked if unchecked.probes else replace(unchecked, probes=tuple(others))
        slow = any(done.end is End.UNFINISHED for done in runs)
        return Suite((*examples, *_chosen(examples_run, others)), "reference is slow" if slow else "")

    def _run(self, cases: Sequence[Case], steps: int) -> list[Run]:
        jobs = [job(case.stdin, case.call, steps) for case in cases]
        return run(self._script, jobs, 2 * EXAMPLE_STEPS, self._exercise.prelude) if jobs else []

    def _functions(self) -> list[ast.FunctionDef]:
        """The functions that tests call, or none if the reference is a whole program."""
        assert self._reference.tree is not None
        if not is_library(self._reference.tree):
            return []
        entries = self._usage.entry_points()
        named = [node for node in entries if node.name in self._exercise.starter + self._exercise.statement]
        return named[-3:] or entries[-1:]

    def _from_statement(self, given: list[Probe]) -> list[Probe]:
        text = self._exercise.statement
        if functions := self._functions():
            cases = [Case(call=shown(node, call)) for node in functions for call in statement.calls(text, node.name)]
            runs = self._run(cases, EXAMPLE_STEPS)
            return [_probe(c, Source.STATEMENT, r) for c, r in zip(cases, runs, strict=False) if r.end is End.FINISHED]
        if any(probe.case.call for probe in given):
            return []
        readings = [(sample, reading) for sample in statement.samples(text) for reading in sample.readings]
        runs = self._run([Case(reading) for _, reading in readings], EXAMPLE_STEPS // 2)
        tried = [
            (sample, reading, done, _essence(done.output) == _essence(sample.output))
            for (sample, reading), done in zip(readings, runs, strict=False)
            if done.end is End.FINISHED and done.output
        ]
        # Given examples, and those that can be read in only one way, show how the others are to be read.
        layouts = {_layout(probe.case.stdin) for probe in given} or {
            _layout(reading) for sample, reading, _, confirmed in tried if confirmed and len(sample.readings) == 1
        }
        found: dict[statement.Sample, Probe] = {}
        for sample, reading, done, confirmed in sorted(tried, key=lambda row: not row[3]):
            fits, plain = _layout(reading) in layouts, len(sample.readings) == 1
            if confirmed and (fits or plain or not layouts):
                found.setdefault(sample, _probe(Case(reading), Source.STATEMENT, done))
            elif sample.paired and not done.unread and (fits or (sample.verbatim and not layouts)):
                found.setdefault(sample, _probe(Case(reading), Source.VARIATION, done))
        known = {probe.case.stdin.rstrip("\r\n") for probe in given}
        probes = {probe.case.stdin.rstrip("\n"): probe for probe in found.values()}
        return [probe for stdin, probe in probes.items() if stdin not in known]

    def _variations(self, examples: list[Probe]) -> list[Probe]:
        ordinary: list[Iterable[Case]] = []
        edges: list[Iterable[Case]] = []
        bases = [probe for probe in examples if probe.reference and probe.reference.steps < _VARIATION_STEPS][:4]
        for probe in bases:
            case = replace(probe.case, expected="")
            if case.call:
                calls = CallVariations(case.call, self._usage, self._random)
                ordinary.append([replace(case, call=call) for call in calls.ordinary(80 // len(bases))])
                edges.append([replace(case, call=call) for call in calls.edges()])
            if case.stdin:
                texts = StdinVariations(case.stdin, self._usage, self._random)
                ordinary.append([replace(case, stdin=text) for text in texts.ordinary(44 // len(bases))])
                edges.append([replace(case, stdin=text) for text in texts.edges()])
        sources = dict.fromkeys(islice(_interleaved(edges), 40), Source.EDGE)
        sources |= dict.fromkeys((c for c in _interleaved(ordinary) if c not in sources), Source.VARIATION)
        for probe in examples:
            sources.pop(replace(probe.case, expected=""), None)
        unread = max((probe.reference.unread for probe in bases if probe.reference), default=0)
        return [
            _probe(case, source, done)
            for (case, source), done in zip(sources.items(), self._run(list(sources), _VARIATION_STEPS), strict=False)
            if done.end is End.FINISHED and done.unread <= unread and (done.output or source is Source.EDGE)
        ]

    def _made_up(self) -> list[Probe]:
        functions: Sequence[ast.FunctionDef | None] = self._functions() or [None]
        attempts = _interleaved(
            Inventor(self._reference, self._usage, self._exercise.prelude, function).attempts(
                *((64, 32) if function else (32, 12))
            )
            for function in functions
        )
        probes: dict[Case, Probe] = {}
        for attempt in attempts:
            if attempt.run.end is End.FINISHED and attempt.run.output:
                source = Source.EDGE if attempt.edge else Source.MADE_UP
                probes.setdefault(attempt.case, _probe(attempt.case, source, attempt.run))
        if probes:
            return list(probes.values())
        # A reference that Monty gives up on, as at a call of numpy, may have shown by then what it reads.
        read = [a.case for a in attempts if a.run.end is End.CANNOT_RUN and not a.edge and not a.case.call]
        whole = [case for case in read if case.stdin.count("\n") >= max(len(self._usage.readers), 1)]
        return [Probe(Case(case.stdin), Source.MADE_UP) for case in whole[:6]]


def is_library(tree: ast.Module) -> bool:
    """Whether a program only defines things, so that nothing happens until a test calls it."""
    return not any(
        isinstance(node, ast.Call) and getattr(node.func, "id", "") not in ("dict", "list", "set", "range")
        for top in tree.body
        if not isinstance(top, ast.FunctionDef | ast.ClassDef | ast.Assert)
        for node in ast.walk(top)
    )


def _probe(case: Case, source: Source, done: Run) -> Probe:
    return Probe(replace(case, expected=done.output), source, (done.output,), done)


def _essence(output: str) -> list[str]:
    return re.findall(r"\w+", output.lower())


def _interleaved(groups: Iterable[Iterable[_T]]) -> list[_T]:
    return [item for item in chain.from_iterable(zip_longest(*groups)) if item is not None]


def _chosen(examples: list[Probe], candidates: list[Probe]) -> list[Probe]:
    """A few of each kind, taken in turn from the groups that follow the same branches of the reference."""
    usual = [probe.reference for probe in (*examples, *candidates) if probe.reference and probe.source != Source.EDGE]
    ordinary_branches = frozenset().union(*(done.branches for done in usual))
    groups: dict[Source, dict[object, list[Probe]]] = {}
    for probe in candidates:
        done = probe.reference
        assert done is not None
        if probe.source is Source.EDGE and not done.branches <= ordinary_branches:
            probe = replace(probe, source=Source.SPECIAL)
        path = (done.branches, done.output if done.output.isalpha() else "")
        groups.setdefault(probe.source, {}).setdefault(path, []).append(probe)
    calls = any(probe.case.call for probe in candidates)
    chosen = []
    for source in Source:
        quota = {Source.SPECIAL: 4, Source.EDGE: 14 if calls else 5}.get(source, 24 if calls else 12)
        steps = 1500 if source in (Source.VARIATION, Source.MADE_UP) else 400
        for probe in _interleaved(groups.get(source, {}).values())[:quota]:
            if steps > 0 and probe.reference:
                chosen.append(probe)
                steps -= probe.reference.steps
    return chosen
