"""Statements that choose a path or leave it."""

import ast
from typing import Any

from misstep.features.causes.catalogue import advise
from misstep.features.causes.own_exceptions import exception_name, own_classes
from misstep.features.flow.assignments import assign
from misstep.features.flow.conditions import assume, test
from misstep.features.flow.machine import STATEMENTS, Machine, handles
from misstep.features.flow.names import store
from misstep.features.flow.values import ANY, CALLABLE, NEVER, NONE, Note, Value, Variables, merge
from misstep.features.program.nodes import called_name, method, names_bound_in


class AlternativePaths:
    """Alternative paths from one point, merged as each of them ends."""

    __slots__ = ("depth", "exits", "merged", "reads")

    def __init__(self, m: Machine) -> None:
        self.depth, self.exits = m.path.depth, m.path.exits
        self.merged: Variables | None = None
        self.reads = m.input.reads

    def follow(self, m: Machine, body: list[ast.stmt], variables: Variables, why: Note = Note.ONLY_IN_BRANCH) -> None:
        m.frame.variables = variables
        start = m.input.reads
        if not body or m.block(body):
            if self.merged is None:
                self.merged, self.reads = m.frame.variables, m.input.reads
            else:
                merge(self.merged, m.frame.variables, why)
                if m.input.reads != self.reads:
                    self.reads, m.input.position_known = min(self.reads, m.input.reads), False
        m.input.reads = start

    def finish(self, m: Machine, decided: bool = False) -> bool:
        if not decided:
            m.path.depth = self.depth + (m.path.exits > self.exits)
        if self.merged is None:
            return False
        m.frame.variables, m.input.reads = self.merged, self.reads
        return True


@handles(STATEMENTS, ast.If)
def _if(m: Machine, node: ast.If) -> bool:
    paths = AlternativePaths(m)
    decided = True
    # An elif chain is a loop here, since students write hundreds of them.
    while True:
        truth, yes, no = test(m, node.test)
        if truth is None and _is_main_guard(node.test):
            truth = True
        variables = m.frame.variables
        if truth:
            paths.follow(m, node.body, variables)
            break
        if truth is None:
            decided = False
            taken = variables.copy()
            assume(taken, yes)
            m.path.depth = paths.depth + 1
            paths.follow(m, node.body, taken)
            m.path.depth = paths.depth + 1
            m.frame.variables = variables
            assume(variables, no)
        rest = node.orelse
        if len(rest) != 1 or type(rest[0]) is not ast.If:
            paths.follow(m, rest, variables, Note.ONLY_IN_BRANCH if rest else Note.ONLY_IN_IF)
            break
        node = rest[0]
    return paths.finish(m, decided)


def _is_main_guard(condition: Any) -> bool:
    if type(condition) is not ast.Compare or getattr(condition.left, "id", "") != "__name__":
        return False
    return type(condition.ops[0]) is ast.Eq and getattr(condition.comparators[0], "value", "") == "__main__"


@handles(STATEMENTS, ast.Match)
def _match(m: Machine, node: ast.Match) -> bool:
    m.value(node.subject)
    paths, variables = AlternativePaths(m), m.frame.variables
    if isinstance(node.subject, ast.Name) and node.subject.id in variables:
        variables[node.subject.id] = ANY
    for case in node.cases:
        m.path.depth = paths.depth + 1
        m.frame.variables = {**variables, **dict.fromkeys(names_bound_in(case.pattern), ANY)}
        if case.guard is not None:
            test(m, case.guard)
        paths.follow(m, case.body, m.frame.variables)
    last = node.cases[-1]
    if last.guard or not isinstance(last.pattern, ast.MatchAs) or last.pattern.pattern:
        paths.follow(m, [], variables, Note.ONLY_IN_IF)
    return paths.finish(m)


@handles(STATEMENTS, ast.Try, ast.TryStar)
def _try(m: Machine, node: ast.Try | ast.TryStar) -> bool:
    paths, caught = AlternativePaths(m), len(m.path.caught)
    interrupted = m.frame.variables.copy()
    for name in m.changes(node.body).assigned:
        if name not in m.names.volatile:
            interrupted[name] = ANY if name in interrupted else Value("partial", ANY, note=Note.ONLY_IN_TRY)
    for handler in node.handlers:
        kinds = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
        m.path.caught += [getattr(kind, "id", "BaseException") for kind in kinds]
    alive = m.block(node.body)
    del m.path.caught[caught:]
    if alive:
        paths.follow(m, node.orelse, m.frame.variables)
    for handler in node.handlers:
        m.count("exception handlers")
        m.path.depth = paths.depth + 1
        m.frame.variables = interrupted.copy()
        if handler.name:
            store(m, handler.name, ANY)
        paths.follow(m, handler.body, m.frame.variables)
    alive = paths.finish(m)
    if not alive:
        m.frame.variables = interrupted
    return m.block(node.finalbody) and alive


@handles(STATEMENTS, ast.With, ast.AsyncWith)
def _with(m: Machine, node: ast.With | ast.AsyncWith) -> bool:
    caught = len(m.path.caught)
    for item in node.items:
        m.value(item.context_expr)
        if item.optional_vars is not None:
            assign(m, item.optional_vars, ANY)
        name = called_name(item.context_expr) or method(item.context_expr)
        if name == "suppress" or "raises" in name.lower():
            m.path.caught.append("BaseException")
    alive = m.block(node.body) or len(m.path.caught) > caught
    del m.path.caught[caught:]
    return alive


@handles(STATEMENTS, ast.Expr)
def _expression(m: Machine, node: ast.Expr) -> bool:
    value = m.value(node.value)
    kind = type(node.value)
    if kind is ast.Call:
        consumes = method(node.value) == "pop" or called_name(node.value) == "input"
        if value.kind in ("str", "list", "int", "float", "bool") and not consumes:
            m.count("results thrown away")
    elif value.kind in CALLABLE:
        m.risk(None, node, advise("function-not-called"))
    elif kind is ast.Compare or kind is ast.BinOp:
        m.risk(None, node, advise("no-effect"))
    return value is not NEVER


@handles(STATEMENTS, ast.Return)
def _return(m: Machine, node: ast.Return) -> bool:
    m.frame.returns.append(NONE if node.value is None else m.value(node.value))
    m.path.exits += 1
    m.path.returns += 1
    return False


@handles(STATEMENTS, ast.Raise)
def _raise(m: Machine, node: ast.Raise) -> bool:
    if node.exc is not None:
        m.value(node.exc)
        name = getattr(getattr(node.exc, "func", node.exc), "id", "")
        # What a class of the program's derives from is not followed, so any handler may catch it.
        is_own = name in own_classes(m.program)
        if (is_own and not m.path.caught) or (not is_own and name.endswith(("Error", "Exception"))):
            report = m.risk if m.path.depth or m.frame is not m.module else m.fail
            report(exception_name(name, m.program), node, advise("uncaught-exception", "raises", exception=name))
    m.path.exits += 1
    m.path.halts += 1
    return False


@handles(STATEMENTS, ast.Assert)
def _assert(m: Machine, node: ast.Assert) -> bool:
    m.count("assertions")
    assume(m.frame.variables, test(m, node.test)[1])
    return True


@handles(STATEMENTS, ast.Break, ast.Continue)
def _jump(m: Machine, node: ast.Break | ast.Continue) -> bool:
    loop = m.path.loops[-1]
    (loop.breaks if type(node) is ast.Break else loop.continues).append(m.frame.variables.copy())
    m.path.exits += 1
    return False


@handles(STATEMENTS, ast.Pass, ast.Global, ast.Nonlocal)
def _statement_without_effect(m: Machine, node: ast.stmt) -> bool:
    return True


@handles(STATEMENTS, getattr(ast, "TypeAlias", None))
def _type_alias(m: Machine, node: Any) -> bool:
    store(m, node.name.id, ANY)
    return True
