"""What can be compared of a reference that draws random numbers. A correct program may draw them in another way."""

import re
from collections.abc import Sequence
from dataclasses import replace

from misstep.features.engines.engine import End, Run
from misstep.features.engines.transcript import ANY_WORD, WORD, Transcript
from misstep.features.inputs.probe import Probe
from misstep.features.inputs.reference import Reference

_SEEDS = 16
_LITERAL = re.compile(r"""-?\d[\d.]*|'[^']*'|"[^"]*"|[\s,]""")
# The letter after a transcript's mark says what follows it, and is no part of the next word.
_WORD = re.compile(rf"((?<!\x03)(?:{WORD}))")
_ANY_NUMBER = "0"


def without_chance(reference: Reference, probes: Sequence[Probe]) -> list[Probe]:
    """The probes, expecting only what the reference writes under every seed. Those that it may not finish are dropped.

    A few seeds can agree by luck. So a word that varies on one input is trusted on no other of the same form, and
    nor is any number if one number varies.
    """
    steady = [
        (probe, [_WORD.split(run.transcript.marked) for run in runs])
        for probe, runs in zip(probes, _runs_under_each_seed(reference, probes), strict=True)
        if len(runs) == _SEEDS and all(run.end is End.FINISHED and run.unread == runs[0].unread for run in runs)
    ]
    varying: dict[str, set[str]] = {_form(probe): set() for probe, _ in steady}
    for probe, outputs in steady:
        places = zip(*(output[1::2] for output in outputs), strict=False)
        varying[_form(probe)].update(_kind(word) for words in places if len(set(words)) > 1 for word in words)
    shapeless = {_form(probe) for probe, outputs in steady if any(one[::2] != outputs[0][::2] for one in outputs)}
    kept = []
    for probe, (output, *_) in steady:
        output[1::2] = [ANY_WORD if _kind(word) in varying[_form(probe)] else word for word in output[1::2]]
        if _form(probe) in shapeless:
            kept.append(probe.expecting(None))
        else:
            kept.append(probe.expecting(Transcript("".join(output))) if ANY_WORD in output else probe)
    return kept


def _runs_under_each_seed(reference: Reference, probes: Sequence[Probe]) -> list[list[Run]]:
    libraries = ("random", "numpy.random") if "numpy" in reference.program.source else ("random",)
    cases, steps = [probe.input for probe in probes], max((probe.steps for probe in probes), default=0)
    runs: list[list[Run]] = [[] for _ in probes]
    for seed in range(_SEEDS):
        seeding = "".join(f"import {name}\n{name}.seed({seed})\n" for name in libraries)
        exercise = replace(reference.exercise, prelude=seeding + reference.exercise.prelude)
        seeded = Reference(reference.engine, exercise, reference.program)
        for own, run in zip(runs, seeded.run(cases, steps), strict=False):
            own.append(run)
    return runs


def _form(probe: Probe) -> str:
    """The test's code without its values."""
    return _LITERAL.sub("", probe.case.call)


def _kind(word: str) -> str:
    return _ANY_NUMBER if word[0] == "-" or word[0].isdigit() else word
