"""Loops and comprehensions. One walk of the body stands for every pass, so what the body changes is forgotten first."""

import ast

from misstep.features.causes.catalogue import advise
from misstep.features.flow.assignments import assign
from misstep.features.flow.changes import Changes, root_name
from misstep.features.flow.conditions import assume, test
from misstep.features.flow.machine import EXPRESSIONS, STATEMENTS, Machine, handles
from misstep.features.flow.names import BUILTINS, peek
from misstep.features.flow.operators import element_of
from misstep.features.flow.state import Loop
from misstep.features.flow.values import (
    ANY,
    EMPTY,
    ITERABLE,
    KNOWN,
    MUTABLE,
    NUMBERS,
    OPTIONAL,
    PLAIN,
    Note,
    Value,
    Variables,
    copied,
    forget_length,
    fresh,
    length_of,
    merge,
    whole,
    widened,
)
from misstep.features.program.nodes import called_name
from misstep.features.program.walking import descendants

_PLAIN_EXPRESSIONS = (ast.Name, ast.Constant, ast.Compare, ast.BinOp, ast.BoolOp, ast.UnaryOp, ast.Subscript)
_MOST_READS = 1_000_000


def _forget_changed_variables(m: Machine, changes: Changes) -> None:
    variables = m.frame.variables
    for name, step in changes.assigned.items():
        value = variables.get(name)
        if value is None:
            continue
        if value.kind == "int":
            variables[name] = _number_on_any_pass(value, step)
        elif value.kind == "none":
            if name in changes.started:
                variables[name] = Value("optional", empty_at=m.path.depth)
        else:
            wider = widened(value)
            variables[name] = Value(wider.kind) if wider.kind == "str" else wider
    for name in (*changes.resized, *changes.stored):
        value = peek(m, name)
        if value is not None and value.kind in MUTABLE:
            _forget_items_changed(m, value, name in changes.resized)


def _number_on_any_pass(before: Value, step: int) -> Value:
    """`step` is 1 for a counter, more for a longer stride, negative for a countdown, and 0 for any other change."""
    if step > 0:
        return whole(fresh(), low=before.exact, note=Note.COUNTER if step == 1 else Note.STRIDE)
    if step < 0:
        return whole(fresh(), high=before.high or before.exact)
    return whole(fresh())


def _forget_items_changed(m: Machine, value: Value, resized: bool) -> None:
    if value.size == EMPTY:
        forget_length(value)
        value.empty_at = m.path.depth
    elif value.kind == "dict":
        forget_length(value)
    elif resized:
        value.former_size = value.size or value.former_size
        forget_length(value)
    value.parts = None
    item = value.item
    if item is not None:
        if item.kind in MUTABLE:
            if resized or item.kind == "dict":
                forget_length(item)
            item.parts = None
        elif item.masks is None or resized:
            value.item = ANY if item.kind == "none" else PLAIN.get(item.kind, item)


def _enter(m: Machine, changes: Changes | None, sure: bool) -> Loop:
    loop = Loop(changes, m.path.depth, m.input.reads, sure)
    m.path.loops.append(loop)
    m.path.unsure_loops += not sure
    return loop


def _leave(m: Machine, passes: int | None) -> None:
    loop = m.path.loops.pop()
    m.path.unsure_loops -= not loop.sure
    each = m.input.reads - loop.reads
    if each and passes is not None and not loop.breaks:
        m.input.reads = min(loop.reads + each * passes, _MOST_READS)
    elif each:
        if not m.path.loops and m.input.position_known:
            m.input.reading_loop = (loop.reads, each)
        m.input.position_known = False


def _passes(value: Value) -> int | None:
    return max(value.size[1], 0) if value.size is not None and value.size[0] == 0 else None


@handles(STATEMENTS, ast.For, ast.AsyncFor)
def _for(m: Machine, node: ast.For | ast.AsyncFor) -> bool:
    source = m.value(node.iter)
    item = element_of(m, source, node.iter)
    passes = _passes(source)
    if passes == 0 and (m.edge is not None or source.kind == "range"):
        return m.block(node.orelse)
    if source.const == "sys.stdin":
        m.input.position_known = False
        m.count("reads all input")
        item = PLAIN["str"]
    if passes == 1 and m.edge is not None and item.low is not None and item.low == item.high:
        item = whole(item.low)
    elif source.kind == "list" and item.kind == "int":
        item = whole(fresh(), note=Note.ELEMENT)
        item.key = source
    changes = m.changes(node.body)
    if isinstance(node.iter, ast.Name) and node.iter.id in changes.resized:
        m.count("changes what it loops over")
    if isinstance(node.target, ast.Name):
        if node.target.id in changes.assigned:
            m.count("assigns its loop variable")
        changes.start(node.target.id)
    sure = bool(passes or source.sample)
    before = m.frame.variables.copy()
    _forget_changed_variables(m, changes)
    skipped = None if passes else m.frame.variables.copy()
    loop = _enter(m, changes, sure)
    loop.limit = item.high[0] if source.kind == "range" and item.high and item.low == (0, 0) else None
    jumps = (m.path.exits, m.path.returns + m.path.halts)
    assign(m, node.target, item)
    alive = _body(m, node, loop)
    if alive and passes != 1 and _kinds_changed(m, changes, before):
        _second_pass(m, node, loop, item)
    if loop.shrunk is not None and not loop.breaks and m.path.returns + m.path.halts == jumps[1]:
        m.risk("IndexError", loop.shrunk, advise("index-out-of-range", "shrinks-while-indexed"))
    _leave(m, passes)
    _after_counted_loop(m, loop, source, alive and not loop.breaks)
    if skipped is not None:
        m.frame.variables = merge(m.frame.variables, skipped, Note.ONLY_IN_LOOP) if alive else skipped
    return _finish(m, node, loop, alive or skipped is not None, jumps)


def _after_counted_loop(m: Machine, loop: Loop, source: Value, whole_run: bool) -> None:
    size = source.size
    if m.input.reads > loop.reads and source.kind == "range" and size is not None and size[0] > 0:
        m.input.read_offsets.append(size[1])
    if m.path.loops:
        m.path.loops[-1].appends += [(owner, False) for owner, _ in loop.appends[:8]]
    if whole_run and source.kind in ITERABLE and len(loop.appends) <= 8:
        for owner, each_pass in loop.appends:
            if each_pass and sum(other is owner for other, _ in loop.appends) == 1:
                owner.size, owner.sample = length_of(source), source.sample


def _body(m: Machine, node: ast.For | ast.AsyncFor | ast.While, loop: Loop) -> bool:
    """Walk the body, and say whether it can go round again."""
    alive = m.block(node.body)
    for variables in loop.continues:
        m.frame.variables = merge(m.frame.variables, variables, Note.ONLY_IN_BRANCH) if alive else variables
        alive = True
    loop.continues.clear()
    if not alive:
        m.risk(None, node, advise("loop-runs-once"))
    return alive


def _kinds_changed(m: Machine, changes: Changes, before: Variables) -> bool:
    if m.mode.repeating:
        return False
    variables = m.frame.variables
    for name in changes.assigned:
        old, new = before.get(name) or BUILTINS.get(name), variables.get(name)
        if old is None or new is None or old.kind == new.kind or old.kind == "none" or name not in m.names.loaded:
            continue
        if old.kind in KNOWN and new.kind in KNOWN and (new.kind == "float" or {old.kind, new.kind} - NUMBERS):
            return True
    return False


def _second_pass(m: Machine, node: ast.For | ast.AsyncFor | ast.While, loop: Loop, item: Value) -> None:
    """Walk the body again for the type errors that come from what the first pass left behind."""
    after, faults = m.frame.variables.copy(), len(m.faults)
    m.mode.repeating, m.path.depth = True, loop.depth
    m.path.unsure_loops += 1
    if isinstance(node, ast.While):
        test(m, node.test)
    else:
        assign(m, node.target, item)
    m.block(node.body)
    m.faults[faults:] = [fault for fault in m.faults[faults:] if fault.exception in ("TypeError", "AttributeError")]
    m.path.unsure_loops -= 1
    m.mode.repeating, m.frame.variables = False, after


def _finish(
    m: Machine, node: ast.For | ast.AsyncFor | ast.While, loop: Loop, ends: bool, jumps: tuple[int, int]
) -> bool:
    """Go on after a loop. `ends` says whether it can run out, and `jumps` are the counts from before it."""
    escapes = m.path.returns + m.path.halts - jumps[1]
    m.path.exits = jumps[0] + escapes
    m.path.depth = loop.depth + bool(escapes or (node.orelse and loop.breaks))
    exits = m.path.exits
    alive = ends and (not node.orelse or m.block(node.orelse))
    for variables in loop.breaks:
        m.frame.variables = merge(m.frame.variables, variables, Note.ONLY_IN_LOOP) if alive else variables
        alive = True
    m.path.depth = loop.depth + bool(escapes or m.path.exits > exits)
    if loop.changes is not None:
        variables = m.frame.variables
        for name in loop.changes.assigned:
            value = variables.get(name)
            if value is not None and value.kind == "int" and value.exact is not None and value.exact[0] == 0:
                variables[name] = whole(fresh())
            elif value is not None and value.kind == "optional":
                variables[name] = OPTIONAL
        for name in (*loop.changes.resized, *loop.changes.stored):
            if (value := peek(m, name)) is not None and value.empty_at is not None:
                value.empty_at = None
    return alive


@handles(STATEMENTS, ast.While)
def _while(m: Machine, node: ast.While) -> bool:
    first = test(m, node.test)[0] if m.edge is not None else None
    if first is False:
        return m.block(node.orelse)
    changes = m.changes(node.body)
    before = m.frame.variables.copy()
    _forget_changed_variables(m, changes)
    truth, yes, _ = test(m, node.test)
    endless = truth is True and isinstance(node.test, ast.Constant)
    skipped = None if endless else m.frame.variables.copy()
    loop = _enter(m, changes, endless or bool(first))
    jumps, reads = (m.path.exits, m.path.returns + m.path.halts), len(m.input.read_depths)
    assume(m.frame.variables, yes)
    alive = _body(m, node, loop)
    if alive and not loop.breaks and m.path.returns + m.path.halts == jumps[1]:
        _check_progress(m, node, changes, len(m.input.read_depths) > reads)
    if alive and _kinds_changed(m, changes, before):
        _second_pass(m, node, loop, ANY)
    _leave(m, None)
    if skipped is not None:
        m.frame.variables = merge(m.frame.variables, skipped, Note.ONLY_IN_LOOP) if alive else skipped
    return _finish(m, node, loop, not endless, jumps) or (endless and bool(m.path.caught))


def _check_progress(m: Machine, node: ast.While, changes: Changes, reads: bool) -> None:
    """For a loop with no jump out of it: can its condition ever change?"""
    names = _plain_names(m, node.test)
    if names is None or m.path.caught:
        return
    changed = [name for name in names if name in changes.assigned or name in changes.resized or name in changes.stored]
    if changed:
        if not _always_assigns(node.body, changed, 0) and all(name in changes.assigned for name in changed):
            m.risk(None, node, advise("does-not-end", "loop-may-stall"))
    elif _may_mutate(node.body, names):
        return
    elif reads:
        m.fail("EOFError", node, advise("reads-too-much", "reads-for-ever"), False)
    else:
        # A call in the body may yet end the program, so this is never certain.
        m.fail(None, node, advise("does-not-end", "endless-loop" if names else "no-break"), False)


def _may_mutate(body: list[ast.stmt], names: list[str]) -> bool:
    """Whether a method call anywhere in the body may change what one of the names holds."""
    return any(
        isinstance(node, ast.Attribute) and node.attr not in dir(str) and root_name(node.value) in names
        for statement in body
        for node in ast.walk(statement)
    )


def _plain_names(m: Machine, condition: ast.expr) -> list[str] | None:
    """The variables in a condition, or None if it can change while they are not assigned."""
    parts = [part for part in (condition, *descendants(condition).nodes) if isinstance(part, ast.expr)]
    if not all(isinstance(part, _PLAIN_EXPRESSIONS) or called_name(part) == "len" for part in parts):
        return None
    callees = {part.func for part in parts if isinstance(part, ast.Call)}
    names = [part.id for part in parts if isinstance(part, ast.Name) and part not in callees]
    return None if any(name in m.names.volatile or name in m.names.shared for name in names) else names


def _always_assigns(body: list[ast.stmt], names: list[str], level: int) -> bool:
    for node in body:
        if isinstance(node, ast.If):
            if level > 8 or all(_always_assigns(arm, names, level + 1) for arm in (node.body, node.orelse)):
                return True
        elif isinstance(node, ast.Assign | ast.AugAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            if any(getattr(target, "id", None) in names or type(target) is ast.Tuple for target in targets):
                return True
    return False


@handles(EXPRESSIONS, ast.ListComp, ast.SetComp, ast.GeneratorExp, ast.DictComp)
def _comprehension(m: Machine, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp) -> Value:
    variables, depth = m.frame.variables, m.path.depth
    outer = variables.copy()
    sources = []
    for generator in node.generators:
        source = m.value(generator.iter)
        item = element_of(m, source, generator.iter)
        sources.append(source)
        m.path.depth += source.size == EMPTY
        _enter(m, None, bool(_passes(source) or source.sample))
        assign(m, generator.target, item)
        for condition in generator.ifs:
            assume(variables, test(m, condition)[1])
            m.path.depth += 1
    faults = len(m.faults)
    key = m.value(node.key) if isinstance(node, ast.DictComp) else None
    item = m.value(node.value if isinstance(node, ast.DictComp) else node.elt)
    if m.edge is not None and sources[0].size == EMPTY:
        del m.faults[faults:]
    for source in reversed(sources):
        _leave(m, _passes(source))
    m.path.depth = depth
    walrus = dict.fromkeys(m.changes([ast.Expr(node)]).assigned, ANY) if m.thorough else {}
    variables.clear()
    variables.update(outer, **walrus)
    if item.kind == "int" or (item.masks and node.generators[-1].ifs):
        item = PLAIN[item.kind]
    kind = {ast.ListComp: "list", ast.SetComp: "set", ast.DictComp: "dict"}.get(type(node), "iterator")
    if (
        kind in ("list", "iterator")
        and len(sources) == 1
        and not node.generators[0].ifs
        and sources[0].kind in ITERABLE
    ):
        return copied(kind, sources[0], item)
    return Value(kind, item, note=Note.GROWN if node.generators[0].ifs else None, key=key)
