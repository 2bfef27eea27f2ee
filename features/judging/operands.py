"""The values involved in a crash, found by running the failing case once more with its line's operands reported."""

import ast
from dataclasses import replace
from typing import NamedTuple

from misstep.features.causes.findings import Finding
from misstep.features.engines.auto import engine_for_edits
from misstep.features.engines.engine import Engine, Job, RunOptions
from misstep.features.judging.running import REFERENCE_STEPS, run_in_exercise
from misstep.features.program.edit import Edit, Splice, apply
from misstep.features.program.layout import Layout
from misstep.features.program.program import Program
from misstep.features.program.several_files import SHARING
from misstep.features.program.submission import Submission

_EXCEPTIONS = ("IndexError", "KeyError", "TypeError", "ZeroDivisionError")
_SYMBOLS: dict[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**",
    ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=",
}  # fmt: skip
_FIELD = "\x1f\x05"
_FIELDS = 7  # the operation's number, and three for each operand
_LONGEST_QUOTE = 40
_MOST_OPERATIONS = 40
# Runs before the program. The builtins are bound early, as a program may take their names. Each operation is tried
# on plain values only, where trying it changes nothing.
_REPORTER = """
_m_operands = []
def _m_first_operand(value):
    _m_operands.append(value)
    return value
def _m_about(value, type=type, repr=repr, len=len, list=list, dict=dict, sized=(str, list, tuple, dict)):
    shown = list(value)[:4] if type(value) is dict else value
    return [type(value).__name__, repr(shown)[:200], repr(len(value)) if type(value) in sized else '']
_m_plain = (int, float, bool, str, list, tuple, dict)
def _m_second_operand(number, operation, right, type=type, print=print, plain=_m_plain):
    left = _m_operands.pop()
    if (left is None or type(left) in plain) and (right is None or type(right) in plain):
        try:
            operation(left, right)
        except {exception}:
            print({field!r} + {field!r}.join([f"{{number}}"] + _m_about(left) + _m_about(right)))
    return right
"""


class _Operation(NamedTuple):
    """`symbol` is empty for an index. In `left += right`, `left` is a target, and so cannot be wrapped."""

    left: ast.expr
    symbol: str
    right: ast.expr
    updates: bool = False


class _Operand(NamedTuple):
    """`shown` is the value's repr or, for a dictionary, that of a list of its first keys."""

    code: str
    kind: str
    shown: str
    length: str

    def __str__(self) -> str:
        if self.kind == "NoneType":
            return f"`{self.code}` is None"
        if self.kind == "dict":
            return f"`{self.code}` is a dict"
        if self.is_literal:
            return f"{_short(self.shown)} is {'an' if self.kind == 'int' else 'a'} {self.kind}"
        return f"`{self.code}` is the {self.kind} {_short(self.shown)}"

    @property
    def is_literal(self) -> bool:
        return self.code.replace('"', "'") == _short(self.shown)


def with_values(finding: Finding, submission: Submission, engine: Engine) -> Finding:
    """The finding with the values in its message, if a run shows them. It costs one run, so no feature asks for it."""
    program = submission.program
    if finding.exception not in _EXCEPTIONS or finding.case is None or not finding.line or program.tree is None:
        return finding
    operations = _operations(program, finding.line)[:_MOST_OPERATIONS]
    layout = Layout(program)
    edited = Program(apply(program.source, [_reporting(operations, layout)]))
    if not operations or edited.tree is None:
        return finding
    reporter = _REPORTER.format(exception=finding.exception, field=_FIELD) + (SHARING if program.own_modules else "")
    exercise = replace(submission.exercise, prelude=submission.exercise.prelude + reporter)
    engine = engine_for_edits(engine, program, submission.exercise.prelude, [finding.case])
    runs = run_in_exercise(engine, edited, exercise, [Job(finding.case, REFERENCE_STEPS)], RunOptions())
    if not runs or runs[0].exception != finding.exception:
        return finding
    # Only a report that nothing was printed after belongs to the crash.
    fields = runs[0].transcript.stdout.removesuffix("\n").rpartition("\n")[2].split(_FIELD)[1:]
    numbered = {str(number): operation for number, operation in enumerate(operations)}
    if len(fields) != _FIELDS or fields[0] not in numbered:
        return finding
    operation = numbered[fields[0]]
    left = _Operand(_short(layout.text(operation.left)), *fields[1:4])
    right = _Operand(_short(layout.text(operation.right)), *fields[4:])
    return replace(finding, advice=finding.advice.with_remark(f" ({_described(finding.exception, left, right)})"))


def _operations(program: Program, line: int) -> list[_Operation]:
    """Those that start on the line, outermost first."""
    operations: list[_Operation] = []
    for node in program.descendants.nodes:
        if getattr(node, "lineno", None) != line:
            continue
        match node:
            case ast.Subscript(value, index) if not isinstance(index, ast.Slice):
                operations.append(_Operation(value, "", index))
            case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]) if (
                type(operator) in _SYMBOLS
            ):
                operations.append(_Operation(left, _SYMBOLS[type(operator)], right))
            case ast.AugAssign(ast.Name() as target, operator, value) if type(operator) in _SYMBOLS:
                operations.append(_Operation(target, _SYMBOLS[type(operator)], value, updates=True))
    return operations


def _reporting(operations: list[_Operation], layout: Layout) -> Edit:
    """It adds no quotes, so that it also works inside an f-string."""
    openings: list[Splice] = []
    closings: list[Splice] = []

    def wrap(node: ast.expr, before: str, after: str) -> None:
        start, end = layout.span(node)
        openings.append(Splice(start, start, before))
        closings.insert(0, Splice(end, end, after))

    for number, (left, symbol, right, updates) in enumerate(operations):
        check = f"_m_second_operand({number}, (lambda a, b: {f'a {symbol} b' if symbol else 'a[b]'}), "
        if updates:
            wrap(right, f"{check}(_m_first_operand({layout.text(left)}), (", "))[1])")
        else:
            wrap(left, "_m_first_operand((", "))")
            wrap(right, f"{check}(", "))")
    return Edit((*closings, *openings), "report the operands")


def _described(exception: str, left: _Operand, right: _Operand) -> str:
    asked = _short(right.shown) if right.is_literal else f"`{right.code}` = {_short(right.shown)}"
    if exception == "IndexError":
        return f"the index is {asked}, and `{left.code}` has length {left.length}"
    if exception == "KeyError":
        key = "" if right.is_literal else f"the key is {asked}, and "
        if left.length == "0":
            return f"{key}`{left.code}` is empty"
        keys = _short(left.shown.removeprefix("[").removesuffix("]"))
        return f"{key}`{left.code}` has keys such as {keys}"
    if exception == "ZeroDivisionError":
        return f"`{right.code}` is {_short(right.shown)}"
    return f"{left} and {right}"


def _short(text: str) -> str:
    """One line of printable text."""
    text = "".join(character if character.isprintable() else " " for character in text)
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}..."
