"""Turns a walk through a program into named numbers and findings."""

from misstep.features.causes.catalogue import advise
from misstep.features.causes.findings import NAMED_EXCEPTIONS, Finding
from misstep.features.causes.measurement import Measurement
from misstep.features.families.base import Family
from misstep.features.flow.analysis import ExerciseSetting, results_of, setting_of, walk
from misstep.features.flow.machine import Edge, FlowFault, Grade, Machine
from misstep.features.flow.outputs import Features, describe_input, describe_output
from misstep.features.program.lookup import answers_looked_up
from misstep.features.program.program import Program
from misstep.features.program.submission import Submission

_GRADES = {
    Grade.SURE: "sure",
    Grade.LOOP: "likely",
    Grade.BRANCH: "in a branch",
    Grade.EDGE: "on a very short argument",
    Grade.UNCALLED: "in code that is never called",
    Grade.RISK: "possible",
}
_MOST_FINDINGS = 20


class Flow(Family):
    """Follows types, names, lengths and input through a program in the order of execution, without running it.

    Findings come in three runs, each in the order of execution: faults that happen whenever their line is reached,
    faults that need particular data or are in code that is never called, and signs of wrong output.

    >>> found = Flow().measure(Submission("age = 7\\nprint('age: ' + age)")).findings[0]
    >>> found.exception, found.line, found.message
    ('TypeError', 2, 'joins text and a number: should `age` be converted with str()?')
    """

    family = "flow"

    def measure(self, submission: Submission) -> Measurement:
        program, exercise = submission.program, submission.exercise
        if program.tree is None:
            return Measurement({})
        setting = setting_of(exercise.reference, exercise.prelude, next(iter(exercise.examples), None))
        m = walk(program, setting)
        features: Features = {"analysed": 1, "too long to finish": m.exhausted, **m.observed.counts}
        features["answers looked up"] = answers_looked_up(program)
        faults = _with_edges(program, setting, m.faults, features)
        faults += describe_output(m, setting, features)
        describe_input(m, setting, features)
        _describe_habits(m, setting, features)
        faults = _ranked(faults)
        # What is also found in the reference, which passes, is a false alarm or needs an input that never comes.
        harmless = {fault.advice.name for fault in setting.reference.faults} if setting.reference else set()
        _describe_faults(faults, harmless, features)
        faults = [fault for fault in faults if fault.grade < Grade.RISK or fault.advice.name not in harmless]
        findings = [
            Finding(fault.exception, fault.line, fault.advice, fault.grade == Grade.SURE)
            for fault in faults[:_MOST_FINDINGS]
        ]
        facts = {"gap": "it is too long for flow analysis to finish" if features["too long to finish"] else None}
        return Measurement({name: float(value) for name, value in features.items() if value}, findings, facts)


def _with_edges(
    program: Program, setting: ExerciseSetting, found: list[FlowFault], features: Features
) -> list[FlowFault]:
    """Adds the faults that show once the arguments' lengths are fixed: as in the example, empty, or of one item."""
    faults = list(found)
    for edge, expected in setting.edges.items():
        m = walk(program, setting, edge)
        if edge.length is None:
            faults[:0] = [fault for fault in m.faults if fault.grade <= Grade.LOOP]
            continue
        size = "a one-item" if edge.length else "an empty"
        failures = [fault for fault in m.faults if fault.grade < Grade.EDGE]
        if failures:
            first = failures[0]
            features[f"{_family(first)} on {size} argument"] = 1 + (first.grade == Grade.SURE)
            advice = first.advice.with_remark(f" (with {size} argument)")
            faults.append(first._replace(grade=Grade.EDGE, advice=advice))
        elif (results := results_of(m)) == expected:
            features[f"reference's result for {size} argument"] = 1
        elif len(results) == 1 == len(expected) and all(" " in r or r == "none" for r in results | expected):
            features[f"another result for {size} argument"] = 1
            faults.append(FlowFault(None, None, advise("edge-result", size=size), Grade.RISK))
    return faults


def _rank(fault: FlowFault) -> int:
    """Faults that happen whenever they are reached tie, and so stay in the order of execution."""
    if fault.grade == Grade.RISK and not fault.exception:
        return Grade.RISK + 1
    return max(fault.grade, Grade.BRANCH)


def _ranked(faults: list[FlowFault]) -> list[FlowFault]:
    distinct: dict[tuple[int | None, str], FlowFault] = {}
    for fault in sorted(faults, key=_rank):
        distinct.setdefault((fault.line, fault.advice.name), fault)
    return list(distinct.values())


def _family(fault: FlowFault) -> str:
    if fault.exception is None:
        return "wrong output"
    return fault.exception if fault.exception in NAMED_EXCEPTIONS else "other error"


def _describe_faults(faults: list[FlowFault], harmless: set[str], features: Features) -> None:
    for fault in faults:
        names = [f"{_family(fault)} {_GRADES[fault.grade]}"]
        if fault.grade != Grade.UNCALLED:
            names.append(f"cause {fault.advice.name}")
        if fault.advice.name in harmless:
            names.append(f"{_family(fault)} also suspected in the reference")
        for name in names:
            features[name] = features.get(name, 0) + 1
    reached = [fault for fault in faults if fault.grade <= Grade.EDGE]
    if reached:
        features["faults"] = len(reached)
        features["conditions before the first fault"] = reached[0].depth
        # Higher is surer, so one split on one column can say "this class, at least this sure".
        features[f"first fault is {_family(reached[0])}"] = Grade.UNCALLED - reached[0].grade
        surest = min(reached, key=lambda fault: max(fault.grade, Grade.LOOP))
        features[f"surest fault is {_family(surest)}"] = Grade.UNCALLED - surest.grade


def _describe_habits(m: Machine, setting: ExerciseSetting, features: Features) -> None:
    unused = [value for name, value in m.module.variables.items() if name not in m.names.loaded and name != "_"]
    features["unused variables"] = sum(value.kind not in ("function", "module", "class") for value in unused)
    features["unused input lines"] = sum(value.line is not None for value in unused)
    for function in m.functions:
        if function.results and not function.from_exercise:
            for name in (*(parameter.arg for parameter in function.node.args.args), *function.changes.assigned):
                if name not in m.names.loaded and name not in ("self", "_"):
                    features["unused locals and parameters"] = features.get("unused locals and parameters", 0) + 1
    if empty := setting.edges.get(Edge(0)):
        features["reference has a special result for an empty argument"] = empty != setting.edges.get(Edge(1))
    if setting.reference is not None:
        theirs = setting.reference.observed.counts
        features["reference looks answers up"] = setting.reference_lookups
        for name, count in m.observed.counts.items():
            if name.startswith(("unchecked", "index", "recursion")) and name not in theirs:
                features[f"{name}, unlike the reference"] = count
