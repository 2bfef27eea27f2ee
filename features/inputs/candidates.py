"""Makes many inputs that an exercise's reference accepts. `choose.py` picks a few of them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from random import Random
from typing import Any

from misstep.features.engines.engine import End, Run
from misstep.features.inputs.boundaries import Boundaries, Movable
from misstep.features.inputs.invent import Inventor, TriedInput
from misstep.features.inputs.probe import Probe, interleaved, spread_over
from misstep.features.inputs.properties import Doubts, doubts_about
from misstep.features.inputs.reference import BUDGET, Reference
from misstep.features.inputs.targets import Target
from misstep.features.inputs.vary_calls import CallVariations
from misstep.features.inputs.vary_files import guessed_files, varied_files
from misstep.features.inputs.vary_stdin import StdinVariations, layout
from misstep.features.judging.tests import Origin
from misstep.features.program.submission import Case

_EXAMPLES_VARIED = 4
_VARIED_CALLS, _VARIED_TEXTS, _VARIED_FILES, _EDGE_CASES = 36, 32, 6, 18
_MADE_UP, _MADE_UP_BESIDE_EXAMPLES = (32, 14), (12, 0)  # ordinary ones, and edge cases
_SEARCHED = 16
_LEAST_STEPS, _MOST_STEPS = 1500, 300_000
_RUNS_OF_A_SLOW_REFERENCE = 4
_MADE_AS_EDGE = frozenset({"extreme"})


def make_candidates(
    reference: Reference, examples: Sequence[Probe], *, effort: int = 1, readers: Sequence[Reference] = ()
) -> list[Probe]:
    """Distinct inputs other than the examples, each with the reference's answer, the most trustworthy first.

    `effort` multiplies how many are tried. `readers` are other programs that solve the exercise: inputs are also made
    up from the way that each reads its own.
    """
    return _Pool(reference, [probe for probe in examples if probe.reference], effort).filled(readers)


class _Pool:
    def __init__(self, reference: Reference, examples: Sequence[Probe], effort: int) -> None:
        self._reference, self._examples, self._effort = reference, list(examples), effort
        self._random = Random(reference.program.source)
        self._probes: dict[Case, Probe] = {}
        self._note_examples()

    def _note_examples(self) -> None:
        runs = [probe.reference for probe in self._examples if probe.reference]
        self._usual_steps = min((run.steps for run in runs), default=0)
        self._unread = max((run.unread for run in runs), default=0)
        self._answers = {run.transcript.answer for run in runs}
        cases = [probe.case for probe in self._examples]
        self._calls = [self._call_variations(case) for case in cases if case.call]
        texts = [self._stdin_variations(case) for case in cases if case.stdin]
        self._texts = [text for text in texts if not text.is_empty]
        # A short example may show a property by chance, or be too short to show it. One that breaks it settles that.
        self._disproved = [
            {doubt for case in cases if case.stdin for doubt in text.doubts_about(case.stdin)} for text in self._texts
        ]
        self._inputs = {probe.input for probe in self._examples}
        self._layouts = {layout(case.stdin) for case in cases}

    def filled(self, readers: Sequence[Reference]) -> list[Probe]:
        if not self._examples:
            self._guess_file()
        self._vary()
        if not any(probe.case.files for probe in self._examples):
            for reader in (self._reference, *readers):
                self._make_up(reader)
        self._search()
        return list(self._probes.values())

    def _call_variations(self, case: Case) -> CallVariations:
        return CallVariations(case.call, self._reference.survey, self._random)

    def _stdin_variations(self, case: Case) -> StdinVariations:
        return StdinVariations(case.stdin, self._reference.survey, self._random)

    def _guess_file(self) -> None:
        """With no example, the exercise's files serve as one, or else the first guess that the reference can read."""
        if self._reference.targets or self._reference.survey.readers:
            return
        has_files = bool(self._reference.exercise.files)
        cases = [Case()] if has_files else [Case(files=files) for files in guessed_files(self._reference)]
        self._try(dict.fromkeys(cases, frozenset()), Origin.MADE_UP)
        self._probes = dict(list(self._probes.items())[:1])
        self._examples = list(self._probes.values())
        self._note_examples()

    def _vary(self) -> None:
        ordinary: list[Iterable[Case]] = []
        edges: list[Iterable[Case]] = []
        quick = [probe for probe in self._examples if probe.reference and probe.reference.steps < self._steps]
        bases = [probe.input for probe in quick[:_EXAMPLES_VARIED]]
        for case in bases:
            share = self._effort / len(bases)
            if case.call:
                calls = self._call_variations(case)
                ordinary.append([replace(case, call=call) for call in calls.ordinary(int(_VARIED_CALLS * share))])
                edges.append([replace(case, call=call) for call in calls.edges()])
            if case.stdin:
                texts = self._stdin_variations(case)
                ordinary.append([replace(case, stdin=text) for text in texts.ordinary(int(_VARIED_TEXTS * share))])
                edges.append([replace(case, stdin=text) for text in texts.edges()])
            code = self._reference.program.source + case.call + case.stdin
            read = tuple(file for file in self._reference.exercise.files if file[0] in code) + case.files
            varied = varied_files(read, _VARIED_FILES * self._effort, self._random)
            ordinary.append([replace(case, files=files) for files in varied])
        extremes = dict.fromkeys(interleaved(edges)[: _EDGE_CASES * self._effort], _MADE_AS_EDGE)
        usual = {case: frozenset[str]() for case in interleaved(ordinary) if case not in extremes}
        # A slow reference spends its budget on the ordinary inputs; a quick one has enough for all.
        self._try(usual | extremes, Origin.VARIATION)

    def _make_up(self, reader: Reference) -> None:
        """Inputs from the way that a program reads. A reader other than the reference has them answered by that."""
        asked = {target.name: target for target in self._reference.targets}
        targets: list[Target | None] = [target for target in reader.targets if target.name in asked]
        for target in targets if asked else [None]:
            tried = [one for one in self._invented(reader, target) if one.run.end is End.FINISHED]
            cases = {replace(one.case, expected=""): _MADE_AS_EDGE if one.edge else frozenset() for one in tried}
            runs = {replace(one.case, expected=""): one.run for one in tried}
            if reader is not self._reference:
                runs = dict(zip(cases, self._run(list(cases)), strict=False))
            name, is_optional = (target.name, asked[target.name].optional) if target else ("", False)
            is_spare = self._could_vary(target)
            for case, run in runs.items():
                fits = not self._texts or layout(case.stdin) in self._layouts
                if fits and self._keep(case, Origin.MADE_UP, run, cases[case]):
                    self._probes[case] = replace(
                        self._probes[case], target=name, is_optional=is_optional, is_spare=is_spare
                    )

    def _shown_for(self, target: Target | None) -> list[list[Any]]:
        """The arguments of each example that calls just this."""
        return [call.values for call in self._calls if target and call.functions == (target.name,)]

    def _could_vary(self, target: Target | None) -> bool:
        """Whether an example has more than empty values to go by."""
        return bool(self._texts) or any(values and all(values) for values in self._shown_for(target))

    def _invented(self, reader: Reference, target: Target | None) -> list[TriedInput]:
        """Few beside an example that could be varied, and none beside one that may hide a promise."""
        if not all(text.is_plain for text in self._texts) or (target is None and self._calls):
            return []
        ordinary, edges = _MADE_UP_BESIDE_EXAMPLES if self._could_vary(target) else _MADE_UP
        share = self._effort / max(len(reader.targets) / 2, 1)
        inventor = Inventor(reader, target, next(iter(self._shown_for(target)), ()))
        return inventor.try_inputs(int(ordinary * share), int(edges * share))

    def _search(self) -> None:
        ordinary = [probe for probe in self._probes.values() if probe.origin is not Origin.EDGE]
        spread = spread_over(ordinary, lambda probe: (probe.target, probe.reference and probe.reference.branches))
        starts = [*self._examples, *spread[: _SEARCHED * self._effort]]
        starts = [probe for probe in starts if probe.reference and probe.reference.steps < _LEAST_STEPS]
        if not starts or not any(self._movable(probe.input).numbers for probe in starts[:_EXAMPLES_VARIED]):
            return
        boundaries = Boundaries(self._reference)
        cases = [probe.input for probe in starts if not probe.is_optional]
        found = boundaries.search(cases, self._movable)
        if self._examples:
            self._try(dict.fromkeys(found, frozenset()), Origin.VARIATION)
        else:  # made-up numbers are positive, unless they are edge cases
            positive = {case: all(number > 0 for number in self._movable(case).numbers) for case in found}
            self._try({case: frozenset() if positive[case] else _MADE_AS_EDGE for case in found}, Origin.MADE_UP)
        measured = [case for case in (*cases, *found) if case in self._probes]
        for case, sides in zip(measured, boundaries.sides(measured), strict=True):
            self._probes[case] = replace(self._probes[case], sides=sides)

    def _movable(self, case: Case) -> Movable:
        if case.call:
            calls = self._call_variations(case)
            return Movable(calls.numbers, lambda place, number: replace(case, call=calls.with_number(place, number)))
        texts = self._stdin_variations(case)
        return Movable(texts.numbers, lambda place, number: replace(case, stdin=texts.with_number(place, number)))

    @property
    def _steps(self) -> int:
        return min(_LEAST_STEPS + 2 * self._usual_steps, _MOST_STEPS)

    def _try(self, cases: dict[Case, Doubts], origin: Origin) -> None:
        new = [case for case in cases if case not in self._probes]
        for case, run in zip(new, self._run(new), strict=False):
            self._keep(case, origin, run, cases[case])

    def _run(self, cases: Sequence[Case]) -> list[Run]:
        budget = self._effort * (BUDGET + _RUNS_OF_A_SLOW_REFERENCE * self._usual_steps)
        return self._reference.run(cases, self._steps, budget)

    def _keep(self, case: Case, origin: Origin, run: Run, doubts: Doubts) -> bool:
        """Adds an input if it is new and the reference read all of it and answered. Says whether it did."""
        answer = run.transcript.answer
        is_known = case in self._probes or case in self._inputs
        if is_known or run.end is not End.FINISHED or run.unread > self._unread or not (answer or self._examples):
            return False
        if answer in ("", "None") and answer not in self._answers:
            doubts |= {"has an answer"}
        self._probes[case] = Probe.answered(case, origin, run, doubts | self._doubts_about(case))
        return True

    def _doubts_about(self, case: Case) -> Doubts:
        doubts: Doubts = frozenset()
        if case.call and self._calls:
            call = self._call_variations(case)
            shown = [one.values for one in self._calls if one.functions == call.functions]
            doubts |= doubts_about(call.values, shown)
        if case.stdin:
            for text, disproved in zip(self._texts, self._disproved, strict=True):
                doubts |= text.doubts_about(case.stdin) - disproved
        return doubts
