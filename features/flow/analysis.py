"""Walks a program in the setting that its exercise gives: prelude, input shapes and the tests' calls."""

import ast
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

# Importing these registers their rules.
from misstep.features.flow import branches, loops  # noqa: F401
from misstep.features.flow.calls import apply, walk_with_unknown_arguments
from misstep.features.flow.expressions import with_edge_length
from misstep.features.flow.following import Follower
from misstep.features.flow.machine import Edge, Grade, Machine, OutOfBudget
from misstep.features.flow.shapes import mask_of, output_kind
from misstep.features.flow.state import Stdin
from misstep.features.flow.values import ANY, PLAIN, Value, constant_of, forget_contents
from misstep.features.program.lookup import answers_looked_up
from misstep.features.program.program import Program
from misstep.features.program.submission import Case, comparable_output

_GUESSED_MASKS = {"int": "9", "float": "9.9"}
_MOST_LINES = 200
# The kind of argument to give for each kind of use. Code that takes a decimal number takes a whole one too.
_ARGUMENT_KINDS = {"dict": "dict", "list": "list", "str": "str", "sequence": "sequence", "int": "int", "float": "int"}


class TestedFunction(NamedTuple):
    """A function that the tests presumably call, and the kind of each argument ("any" if unknown)."""

    name: str
    kinds: tuple[str, ...]


@dataclass
class ExerciseSetting:
    """What an exercise tells about how its programs are run, and how its reference fares."""

    prelude: ast.Module | None = None
    call: ast.Module | None = None
    entries: tuple[TestedFunction, ...] = ()
    stdin: Stdin = field(default_factory=Stdin)
    line_count: int | None = None
    spare_spaces: bool = False
    expected: tuple[str, ...] | None = None
    expected_kinds: frozenset[str] = frozenset()
    reference: Machine | None = None
    reference_text: str = ""
    reference_lookups: int = 0
    edges: dict[Edge, frozenset[str]] = field(default_factory=dict)
    """The lengths of argument that the reference copes with, and what it may return for them."""


@lru_cache(maxsize=1024)
def setting_of(reference: str, prelude: str, example: Case | None) -> ExerciseSetting:
    setting = ExerciseSetting(prelude=Program(prelude).tree if prelude else None, reference_text=reference)
    if example is not None:
        _use_example(setting, example)
    program = Program(reference)
    if program.tree is None or not program.tree.body:
        return setting
    walked = walk(program, setting)
    if example is None:
        if not walked.observed.prints and not walked.input.read_depths:
            setting.entries = entries_of(program)
            walked = walk(program, setting)
        setting.stdin = _guess_stdin(walked)
    setting.reference = walked
    setting.reference_lookups = answers_looked_up(program)
    for edge in _edges(walked.lengths.of_arguments):
        cut = walk(program, setting, edge)
        if all(fault.grade == Grade.RISK for fault in cut.faults):
            setting.edges[edge] = results_of(cut)
    return setting


def entries_of(program: Program) -> tuple[TestedFunction, ...]:
    """The functions that nothing else in the program uses, with the kinds that they expect of their arguments."""
    index, follower, entries = program.index, Follower(program.index), []
    for function in index.tree.body:
        if isinstance(function, ast.FunctionDef) and not index.users_of(function):
            parameters = [*function.args.posonlyargs, *function.args.args]
            required = parameters[: len(parameters) - len(function.args.defaults)]
            kinds = (_ARGUMENT_KINDS.get(follower.of_parameter(parameter).kind, "any") for parameter in required)
            entries.append(TestedFunction(function.name, tuple(kinds)))
    return tuple(entries)


def _edges(lengths: list[int | None]) -> list[Edge]:
    if not lengths:
        return []
    # Sequences of one length in the example probably go together.
    alone = [Edge(0, i) for i, length in enumerate(lengths[:3]) if len(lengths) > 1 and lengths.count(length) == 1]
    return [*([Edge(None)] if any(lengths) else []), Edge(0), *alone, Edge(1)]


def _use_example(setting: ExerciseSetting, example: Case) -> None:
    lines = example.stdin.replace("\r\n", "\n").split("\n")
    if not lines[-1]:
        lines.pop()
    setting.line_count = len(lines)
    setting.spare_spaces = any("" in line.split(" ") for line in lines if line)
    setting.stdin = Stdin(tuple(map(mask_of, lines[:_MOST_LINES])), len(lines) <= _MOST_LINES)
    setting.call = Program(example.call).tree if example.call.strip() else None
    if expected := comparable_output(example.expected):
        setting.expected = tuple(expected.split("\n"))
        setting.expected_kinds = frozenset(map(output_kind, setting.expected[:_MOST_LINES]))


def _guess_stdin(reference: Machine) -> Stdin:
    """Input lines as the reference's conversions suggest them."""
    masks = []
    for line in range(min(reference.input.reads, _MOST_LINES)):
        use = reference.input.uses.get(line, "")
        separator = use.removeprefix("split")
        masks.append(f"9{separator}9" if use.startswith("split") and len(separator) == 1 else _GUESSED_MASKS.get(use))
    straight = (
        reference.input.position_known
        and not reference.exhausted
        and "reads all input" not in reference.observed.counts
    )
    return Stdin(tuple(masks), straight and 0 < len(masks) == reference.input.reads, guessed=True)


def results_of(m: Machine) -> frozenset[str]:
    """What the tested function may return: a literal where it is known, else a kind."""
    results = set()
    for value in m.observed.returned:
        literal = constant_of(value) if value.kind == "int" else value.const if value.kind in ("bool", "str") else None
        results.add(value.kind if literal is None else f"{value.kind} {literal}")
    return frozenset(results)


def walk(
    program: Program, setting: ExerciseSetting, edge: Edge | None = None, machine_type: type[Machine] = Machine
) -> Machine:
    """Walk a program that compiles. With `edge`, lengths are fixed, and decide branches."""
    assert program.tree is not None
    m = machine_type(program, setting.stdin)
    m.edge = edge
    try:
        if setting.prelude is not None:
            m.mode.in_exercise_code = True
            m.block(setting.prelude.body)
            m.faults.clear()
            m.mode.in_exercise_code = False
        if m.block(program.tree.body):
            _call_as_tests_do(m, setting)
        if edge is None:
            _walk_uncalled(m)
    except OutOfBudget:
        m.exhausted = True
    return m


def _call_as_tests_do(m: Machine, setting: ExerciseSetting) -> None:
    m.mode.in_exercise_code = m.mode.in_test_call = True
    if setting.call is not None:
        m.block(setting.call.body)
    # Without an example, the call and its arguments are a guess.
    m.path.unsure_loops += 1
    for entry in setting.entries:
        call = ast.Call(ast.Name(entry.name, lineno=0), [], [], lineno=0)
        arguments = [with_edge_length(m, _some_value_of(kind)) for kind in entry.kinds]
        function = m.value(call.func)
        if function.kind == "function":
            apply(m, function, arguments, {}, call)
    m.path.unsure_loops -= 1
    m.mode.in_exercise_code = m.mode.in_test_call = False


def _some_value_of(kind: str) -> Value:
    return PLAIN[kind] if kind in ("int", "any") else Value(kind, ANY)


def _walk_uncalled(m: Machine) -> None:
    # In a file of nothing but definitions, the functions are the program.
    only_definitions = not (m.observed.prints or m.input.read_depths or m.observed.returned or m.faults)
    m.mode.in_uncalled_code, m.path.depth = not only_definitions, 0
    m.path.unsure_loops += 1
    # By the time that they are called, a container may have been filled and a None replaced.
    for name, value in m.module.variables.items():
        forget_contents(value)
        if value.kind == "none":
            m.module.variables[name] = ANY
    for function in m.functions:
        if not function.results and not function.from_exercise:
            if not isinstance(function.node, ast.Lambda):
                m.count("functions never called")
            walk_with_unknown_arguments(m, function)
            m.path.depth = 0
