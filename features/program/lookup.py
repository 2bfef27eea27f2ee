"""Recognises a program that prints remembered answers for the inputs it expects, and works nothing out."""

import ast
import re
from collections.abc import Sequence
from functools import lru_cache

from misstep.features.program.nodes import is_constant
from misstep.features.program.program import MEASURED_TOGETHER, UNWRITABLE, Program
from misstep.features.program.submission import Case

_BY_VALUE = re.compile(r"==|startswith")
_DATA = re.compile(r"\d\D+\d|\d{4}")
_FEWEST_KEYS = 2  # unless the program echoes other input, when one is enough
_MOST_OPERATIONS_PER_DATA_KEY = 3
_SCATTERED_SPAN_PER_NUMBER = 3  # numbers this far apart on average are no unbroken run
_ENOUGH_KEYS_WITH_ECHO = 3
_ENOUGH_SCATTERED_KEYS = 4
_SHARE_OF_TESTS_COVERED = 0.75


def looks_answers_up(program: Program, tests: Sequence[Case] = ()) -> bool:
    """Whether the program compares its input with particular values and answers with constants.

    A table of a few small numbers or words is also how an honest program names a weekday. Such a program counts only if
    its keys look like test data, or if it gives up on other input by echoing it. `tests` sharpen the judgement: keys
    that cover most of them count too, unless the table is an unbroken run of numbers or has only words.
    """
    return answers_looked_up(program, tests) > 0


def answers_looked_up(program: Program, tests: Sequence[Case] = ()) -> int:
    """How many inputs such a program knows the answer to; 0 for any other program."""
    if program.tree is None or not _BY_VALUE.search(program.source):
        return 0
    try:
        return _answers_in(program.tree, program.descendants.nodes, tests)
    except UNWRITABLE:  # no test's input is such a key
        return 0


def canned_branches(program: Program) -> int:
    """How many branches answer a particular value with a constant, in an honest program or any other."""
    if program.tree is None or not _BY_VALUE.search(program.source):
        return 0
    try:
        return len(_canned(program.tree)[0])
    except UNWRITABLE:
        return 0


@lru_cache(maxsize=MEASURED_TOGETHER)  # flow analysis and the dry run both ask
def _canned(tree: ast.Module) -> tuple[list[list[object]], bool]:
    """The values that each canned branch compares with, and whether other input is echoed."""
    keys: list[list[object]] = []
    echoes = False
    pending: list[ast.stmt] = list(tree.body)
    while pending:
        node = pending.pop()
        if isinstance(node, ast.If) and (compared := _keys(node.test)) and _is_canned(node.body):
            keys.append(compared)
            echoes |= bool(node.orelse) and all(map(_is_echo, node.orelse))
        pending += [*getattr(node, "body", ()), *getattr(node, "orelse", ())]
    return keys, echoes


def _answers_in(tree: ast.Module, nodes: Sequence[ast.AST], tests: Sequence[Case]) -> int:
    keys, echoes = _canned(tree)
    if len(keys) < (1 if echoes else _FEWEST_KEYS):
        return 0
    work = sum(type(node) in (ast.BinOp, ast.AugAssign, ast.While) for node in nodes)
    return len(keys) if _is_a_table(keys, echoes, work, tests) else 0


def _is_a_table(keys: list[list[object]], echoes: bool, work: int, tests: Sequence[Case]) -> bool:
    flat = [str(key) for compared in keys for key in compared]
    like_data = sum(any(_DATA.search(str(key)) for key in compared) for compared in keys)
    mostly_data = like_data >= max(_FEWEST_KEYS, len(keys) - like_data)
    if mostly_data and work <= _MOST_OPERATIONS_PER_DATA_KEY * len(keys):
        return True
    if work > len(keys):
        return False
    numbers = sorted({int(key) for key in flat if re.fullmatch(r"-?\d{1,9}", key)})
    span = numbers[-1] - numbers[0] if numbers else 0
    scattered = len(numbers) >= _FEWEST_KEYS and span >= _SCATTERED_SPAN_PER_NUMBER * len(numbers)
    if like_data or (scattered and len(keys) >= _ENOUGH_SCATTERED_KEYS):
        return True
    if echoes and (scattered or len(keys) >= _ENOUGH_KEYS_WITH_ECHO):
        return True
    covered = sum(not set(flat).isdisjoint(re.findall(r"-?\w+", f"{test.stdin} {test.call}")) for test in tests)
    return scattered and covered >= max(_FEWEST_KEYS, _SHARE_OF_TESTS_COVERED * len(tests))


def _keys(test: ast.expr) -> list[object]:
    """The constants that a condition compares variables with; none if it does anything else."""
    if isinstance(test, ast.BoolOp):
        parts = [_keys(value) for value in test.values]
        return [key for part in parts for key in part] if all(parts) else []
    if isinstance(test, ast.Compare) and len(test.ops) == 1 and isinstance(test.ops[0], ast.Eq):
        for subject, key in ((test.left, test.comparators[0]), (test.comparators[0], test.left)):
            if _is_literal(key) and not isinstance(subject, ast.BinOp | ast.Constant):
                return [key.value if isinstance(key, ast.Constant) else ast.unparse(key)]
    if isinstance(test, ast.Call) and isinstance(test.func, ast.Attribute) and test.func.attr == "startswith":
        return [argument.value for argument in test.args if isinstance(argument, ast.Constant)]
    return []


def _is_literal(node: ast.expr) -> bool:
    if isinstance(node, ast.List | ast.Tuple):
        return all(map(_is_literal, node.elts))
    return is_constant(node)


def _printed(statement: ast.stmt) -> list[ast.expr]:
    match statement:
        case ast.Expr(ast.Call(ast.Name("print"), arguments)):
            return arguments
        case ast.Return(ast.expr() as value):
            return [value]
    return []


def _is_canned(block: list[ast.stmt]) -> bool:
    def is_answer(statement: ast.stmt) -> bool:
        return bool(values := _printed(statement)) and all(map(_is_literal, values))

    return any(map(is_answer, block)) and not any(isinstance(statement, ast.For | ast.While) for statement in block)


def _is_echo(statement: ast.stmt) -> bool:
    return bool(values := _printed(statement)) and all(isinstance(value, ast.Name) for value in values)
