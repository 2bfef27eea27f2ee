"""The examples in a statement or a docstring that the reference confirms."""

import re
from collections.abc import Sequence
from dataclasses import replace

from misstep.features.engines.engine import End
from misstep.features.inputs import statement
from misstep.features.inputs.probe import Probe, spread_over
from misstep.features.inputs.reference import Reference
from misstep.features.inputs.targets import Target
from misstep.features.inputs.vary_stdin import layout
from misstep.features.judging.tests import Origin
from misstep.features.program.submission import Case

_STEPS, _BUDGET = 100_000, 200_000
_MOST_LITERALS = _MOST_DOCTESTS = 12
_UNCONFIRMED = frozenset({"the statement's answer"})  # it was misread, or the reference is wrong there


def statement_examples(reference: Reference, given: Sequence[Probe]) -> list[Probe]:
    """Those that are not among the given ones."""
    if reference.targets:
        found = _doctests(reference)
        shown = {probe.target for probe in found}
        others = (target for target in reference.targets if not target.is_class and target.name not in shown)
        found += [probe for target in others for probe in _calls(reference, target)]
    elif any(probe.case.call for probe in given):
        found = []
    else:
        found = _sessions(reference) or _samples(reference, given)
    known = {_key(probe.case) for probe in given}
    return [probe for key, probe in {_key(probe.case): probe for probe in found}.items() if key not in known]


def _key(case: Case) -> tuple[str, str]:
    """A statement's copy of a given example may have gained or lost spaces at the ends of its lines."""
    return "\n".join(line.strip() for line in case.stdin.rstrip().split("\n")), case.call.strip()


def _doctests(reference: Reference) -> list[Probe]:
    """One of each function's in turn. A doctest shows the value of a call, or else what the call prints."""
    exercise, asked = reference.exercise, {target.name for target in reference.targets if not target.optional}
    texts = [exercise.statement, *statement.docstrings(exercise.starter), *statement.docstrings(exercise.reference)]
    shown = []
    for setup, code, output in (example for text in texts for example in statement.doctests(text)):
        called = set(re.findall(r"\w+", setup + code)).intersection(
            getattr(top, "name", "") for top in reference.tree.body
        )
        if called and called <= asked:
            shown += [(min(called), Case(call=setup + test), output) for test in (f"print(repr({code}))", code)]
    runs = reference.run([case for _, case, _ in shown], _STEPS, _BUDGET)
    confirmed = [
        replace(Probe.answered(case, Origin.STATEMENT, run), target=name)
        for (name, case, output), run in zip(shown, runs, strict=False)
        if run.end is End.FINISHED and run.transcript.answer.split() == output.split()
    ]
    return spread_over(confirmed, lambda probe: probe.target)[:_MOST_DOCTESTS]


def _calls(reference: Reference, target: Target) -> list[Probe]:
    calls = statement.calls(reference.exercise.statement, target.name)
    cases = [Case(call=target.showing(target.calls[0], call)) for call in calls]
    runs = zip(cases, reference.run(cases, _STEPS, _BUDGET), strict=False)
    probes = [Probe.answered(case, Origin.STATEMENT, run) for case, run in runs if run.end is End.FINISHED]
    return probes or _calls_from_literals(reference, target)


def _calls_from_literals(reference: Reference, target: Target) -> list[Probe]:
    """Values that the statement shows one after another are a call's arguments if the next one is its result."""
    literals = statement.literals(reference.exercise.statement)[:_MOST_LITERALS]
    count = len(target.calls[0].parameters)
    starts = range(len(literals) - count if count else 0)
    cases = [Case(call=target.test([literals[start : start + count]])) for start in starts]
    probes = []
    free_from = 0
    for start, case, run in zip(starts, cases, reference.run(cases, _STEPS, _BUDGET), strict=False):
        is_result = sorted(_words(run.transcript.answer)) == sorted(_words(literals[start + count]))
        if start >= free_from and run.end is End.FINISHED and is_result and _words(run.transcript.answer):
            probes.append(Probe.answered(case, Origin.STATEMENT, run))
            free_from = start + count + 1
    return probes


def _sessions(reference: Reference) -> list[Probe]:
    """Examples that show each prompt with what was typed after it. The statement must show the answer too."""
    if not reference.survey.prompts:
        return []
    text = reference.exercise.statement
    sessions = statement.sessions(text, reference.survey.prompts)
    runs = reference.run([Case(_stdin(lines)) for lines in sessions], _STEPS, _BUDGET)
    shown = " ".join(["", *_words(text), ""])
    probes = []
    for lines, run in zip(sessions, runs, strict=False):
        answers = [" ".join(words) for words in map(_words, run.transcript.without_prompts.split("\n")) if words]
        if run.end is End.FINISHED and answers and all(f" {answer} " in shown for answer in answers):
            case = Case(_stdin(lines[: len(lines) - run.unread]))
            run.unread = 0
            probes.append(Probe.answered(case, Origin.STATEMENT, run))
    return probes


def _stdin(lines: Sequence[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _samples(reference: Reference, given: Sequence[Probe]) -> list[Probe]:
    samples = statement.samples(reference.exercise.statement)
    spellings = [(sample, stdin) for sample in samples for stdin in sample.spellings]
    runs = reference.run([Case(stdin) for _, stdin in spellings], _STEPS, _BUDGET)
    finished = [
        (sample, stdin, run, _words(sample.output) in (_words(run.transcript.without_prompts), _words(run.output)))
        for (sample, stdin), run in zip(spellings, runs, strict=False)
        if run.end is End.FINISHED and run.transcript.without_prompts
    ]
    # Given examples, and those that can be read in only one way, show how the others are to be read.
    layouts = {layout(probe.case.stdin) for probe in given} or {
        layout(stdin) for sample, stdin, _, confirmed in finished if confirmed and len(sample.spellings) == 1
    }
    found: dict[statement.StatementExample, Probe] = {}
    for sample, stdin, run, confirmed in sorted(finished, key=lambda row: not row[3]):
        if given and all(_differ_in_brackets(stdin, probe.case.stdin) for probe in given):
            continue
        fits, plain = layout(stdin) in layouts, len(sample.spellings) == 1
        if confirmed and (fits or plain or not layouts):
            found.setdefault(sample, Probe.answered(Case(stdin), Origin.STATEMENT, run))
        elif sample.paired and not run.unread and (fits or (sample.verbatim and not layouts)):
            found.setdefault(
                sample, Probe.answered(Case(stdin), Origin.VARIATION, run, _UNCONFIRMED if given else frozenset())
            )
    return list(found.values())


def _differ_in_brackets(one: str, other: str) -> bool:
    """A reference that uses `eval` reads a list of numbers either way, but a student's program need not."""
    return all(re.search(r"\d,\s*-?\d", text) for text in (one, other)) and ("[" in one) != ("[" in other)


def _words(output: str) -> list[str]:
    return re.findall(r"\w+", output.lower())
