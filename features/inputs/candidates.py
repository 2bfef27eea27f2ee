"""Makes many inputs that an exercise's reference accepts. `choose.py` picks a few of them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from random import Random
from typing import Any

from misstep.features.engines.engine import End, Run
from misstep.features.inputs.invent import Inventor, TriedInput
from misstep.features.inputs.moves import paths_in
from misstep.features.inputs.parts import Parts, typed_text, with_typed_text
from misstep.features.inputs.probe import Probe, interleaved
from misstep.features.inputs.properties import (
    HAS_AN_ANSWER,
    KNOWN_WORD,
    MADE_AS_EDGE,
    Doubts,
    doubts_about,
    kinds_of_character,
)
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
_LEAST_STEPS, _MOST_STEPS = 1500, 300_000
_RUNS_OF_A_SLOW_REFERENCE = 4
_MADE_AS_EDGE = frozenset({MADE_AS_EDGE})


class Pool:
    """`probes` are distinct inputs other than the examples, each with the reference's answer, most trustworthy first.

    `effort` multiplies how many are tried.
    """

    def __init__(self, reference: Reference, examples: Sequence[Probe], effort: int = 1) -> None:
        self.reference, self._effort = reference, effort
        self._examples = [probe for probe in examples if probe.reference]
        self._random = Random(reference.program.source)
        self._probes: dict[Case, Probe] = {}
        self.parts = cache(partial(Parts, survey=reference.survey))
        self._note_examples()
        if not self._examples:
            self._guess_file()
        self._vary()
        if not any(probe.case.files for probe in self._examples):
            self._make_up()
        self.probes = list(self._probes.values())

    def answered(self, cases: Mapping[Case, tuple[Probe, Doubts]]) -> dict[Case, Probe]:
        """Probes for further inputs, each given with the probe that it was made from and the doubts known about it."""
        found = {}
        for (case, (start, doubts)), run in zip(cases.items(), self._run(list(cases)), strict=False):
            if probe := self._probe(case, Origin.VARIATION, run, doubts):
                found[case] = replace(probe, target=start.target, is_optional=start.is_optional)
        return found

    def _note_examples(self) -> None:
        runs = [probe.reference for probe in self._examples if probe.reference]
        self._usual_steps = min((run.steps for run in runs), default=0)
        self._unread = max((run.unread for run in runs), default=0)
        self._answers = {run.transcript.answer for run in runs}
        cases = [probe.case for probe in self._examples]
        self._calls = [self._call_variations(case) for case in cases if case.call]
        texts = [self._stdin_variations(case) for case in cases if typed_text(case)]
        self._texts = [text for text in texts if not text.is_empty]
        # A short example may show a property by chance, or be too short to show it. One that breaks it settles that.
        typed = list(filter(None, map(typed_text, cases)))
        self._disproved = [{doubt for one in typed for doubt in text.doubts_about(one)} for text in self._texts]
        self._shown = [self.parts(probe.input) for probe in self._examples]
        held = (value for parts in self._shown for _, value in paths_in(parts.values))
        shown = [*self.reference.survey.constants.texts, *(value for value in held if isinstance(value, str))]
        self._characters = kinds_of_character("".join(shown))
        self._picks_an_item = bool(self._examples) and all(map(self._is_answered_by_an_item, self._examples))
        self._inputs = {probe.input for probe in self._examples}
        self._layouts = {layout(typed_text(case)) for case in cases}

    def _is_answered_by_an_item(self, probe: Probe) -> bool:
        collections = [value for value in self.parts(probe.input).values if isinstance(value, list | dict)]
        items = {str(item) for collection in collections for item in collection if not isinstance(item, list)}
        return probe.reference is not None and probe.reference.transcript.answer.strip("'") in items

    def _call_variations(self, case: Case) -> CallVariations:
        return CallVariations(case.call, self.reference.survey, self._random)

    def _stdin_variations(self, case: Case) -> StdinVariations:
        return StdinVariations(typed_text(case), self.reference.survey, self._random)

    def _guess_file(self) -> None:
        """With no example, the exercise's files serve as one, or else the first guess that the reference can read."""
        if self.reference.targets or self.reference.survey.readers or self.reference.survey.arguments:
            return
        has_files = bool(self.reference.exercise.files)
        cases = [Case()] if has_files else [Case(files=files) for files in guessed_files(self.reference)]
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
            if typed_text(case):
                texts = self._stdin_variations(case)
                ordinary.append([with_typed_text(case, text) for text in texts.ordinary(int(_VARIED_TEXTS * share))])
                edges.append([with_typed_text(case, text) for text in texts.edges()])
            code = self.reference.program.source + case.call + typed_text(case)
            read = tuple(file for file in self.reference.exercise.files if file[0] in code) + case.files
            varied = varied_files(read, _VARIED_FILES * self._effort, self._random)
            ordinary.append([replace(case, files=files) for files in varied])
        extremes = dict.fromkeys(interleaved(edges)[: _EDGE_CASES * self._effort], _MADE_AS_EDGE)
        usual = {case: frozenset[str]() for case in interleaved(ordinary) if case not in extremes}
        # A slow reference spends its budget on the ordinary inputs; a quick one has enough for all.
        self._try(usual | extremes, Origin.VARIATION)

    def _make_up(self) -> None:
        """Inputs from the way that the reference reads."""
        targets: Sequence[Target | None] = self.reference.targets or [None]
        for target in targets:
            name, is_optional = (target.name, target.optional) if target else ("", False)
            is_spare = self._could_vary(target)
            for one in self._invented(target):
                case = replace(one.case, expected="")
                fits = case not in self._probes and (not self._texts or layout(typed_text(case)) in self._layouts)
                doubts = _MADE_AS_EDGE | _too_few(self.parts(case)) if one.edge else frozenset()
                if fits and (probe := self._probe(case, Origin.MADE_UP, one.run, doubts)):
                    self._probes[case] = replace(probe, target=name, is_optional=is_optional, is_spare=is_spare)

    def _shown_for(self, target: Target | None) -> list[list[Any]]:
        """The arguments of each example that calls just this."""
        return [call.values for call in self._calls if target and call.functions == (target.name,)]

    def _could_vary(self, target: Target | None) -> bool:
        """Whether an example has more than empty values to go by."""
        return bool(self._texts) or any(values and all(values) for values in self._shown_for(target))

    def _invented(self, target: Target | None) -> list[TriedInput]:
        """Few beside an example that could be varied, and none beside one that may hide a promise."""
        if not all(text.is_plain for text in self._texts) or (target is None and self._calls):
            return []
        ordinary, edges = _MADE_UP_BESIDE_EXAMPLES if self._could_vary(target) else _MADE_UP
        share = self._effort / max(len(self.reference.targets) / 2, 1)
        inventor = Inventor(self.reference, target, next(iter(self._shown_for(target)), ()))
        return inventor.try_inputs(int(ordinary * share), int(edges * share))

    @property
    def _steps(self) -> int:
        return min(_LEAST_STEPS + 2 * self._usual_steps, _MOST_STEPS)

    def _try(self, cases: dict[Case, Doubts], origin: Origin) -> None:
        new = [case for case in cases if case not in self._probes]
        for case, run in zip(new, self._run(new), strict=False):
            if probe := self._probe(case, origin, run, cases[case]):
                self._probes[case] = probe

    def _run(self, cases: Sequence[Case]) -> list[Run]:
        budget = self._effort * (BUDGET + _RUNS_OF_A_SLOW_REFERENCE * self._usual_steps)
        return self.reference.run(cases, self._steps, budget)

    def _probe(self, case: Case, origin: Origin, run: Run, doubts: Doubts) -> Probe | None:
        """None unless the reference read all of the input and answered, and it is no example."""
        answer = run.transcript.answer
        is_read = run.end is End.FINISHED and run.unread <= self._unread
        if case in self._inputs or not is_read or not (answer or run.transcript.files or self._examples):
            return None
        doubts |= self._doubts_about(case)
        is_blank = answer in ("", "None") and not run.transcript.files
        # One that picks an item has nothing to pick from an empty collection, whatever it then says.
        if (is_blank or (self._picks_an_item and "not empty" in doubts)) and answer not in self._answers:
            doubts |= {HAS_AN_ANSWER}
        return Probe.answered(case, origin, run, doubts - self._characters)

    def _doubts_about(self, case: Case) -> Doubts:
        parts, words = self.parts(case), self.reference.survey.constants.texts
        alike = [one.values for one in self._shown if one.functions == parts.functions]
        doubts = doubts_about(parts.values, alike) if case.call and self._calls else Doubts()
        for value, *shown in zip(parts.values, *alike, strict=False):
            if len(words) > 1 and shown and all(one in words for one in shown) and value not in words:
                doubts |= {KNOWN_WORD}
        if typed_text(case):
            for text, disproved in zip(self._texts, self._disproved, strict=True):
                doubts |= text.doubts_about(typed_text(case)) - disproved
        return doubts


def _too_few(parts: Parts) -> Doubts:
    """With no example to go by, an empty or single collection is still known for what it is."""
    sizes = {len(value) for value in parts.values if isinstance(value, list | dict)}
    is_empty = 0 in sizes or "" in parts.values
    return frozenset({"not empty"} if is_empty else {"several items"} if 1 in sizes else ())
