"""Changes to whole statements: where they stand, what becomes of their values, and those that are missing or extra."""

import ast
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

from misstep.features.edits.draft import Change, Draft, together
from misstep.features.program.edit import Splice, Splices
from misstep.features.program.nodes import (
    LOOPS,
    MUTATORS,
    called_name,
    last_line,
    literal,
    method,
    names_bound_in,
    names_in,
)
from misstep.features.program.program import parse

_MOST_MOVED = 3  # lines
_SIMPLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.Return, ast.Break, ast.Continue)
_PLAIN_ANSWERS = ("None", "0", "1", "-1", "True", "False", "[]", "{}", "''")
_GIVES_AN_ITEM = ("pop", "popleft", "popitem", "setdefault")
_IN_PLACE = MUTATORS | {"write", "close"}


def indentation(draft: Draft) -> Iterator[Change]:
    for statement in draft.statements:
        if draft.margin(statement) is None or draft.is_elif(statement):
            continue
        block, place = draft.index.place[statement]
        if place:
            yield from _moved_out(draft, block[place:])
            yield from _moved_in(draft, block[place - 1], statement)
        elif len(block) == 1 and block is getattr(draft.parent[statement], "orelse", None):
            yield from _else_moved_out(draft, statement)


def _moved_out(draft: Draft, statements: Sequence[ast.stmt]) -> Iterator[Change]:
    """The end of a block goes after the statement that holds it, or after those that this one ends."""
    first, end = statements[0], last_line(statements[-1])
    left_a_loop = False
    for outer in draft.ancestors(first):
        if not isinstance(outer, ast.If | ast.For | ast.While) or last_line(outer) != end:
            return
        left_a_loop |= isinstance(outer, LOOPS)
        if left_a_loop and not draft.loop_around(outer) and _ends_a_pass(draft, first.lineno, end):
            return
        if end - first.lineno >= _MOST_MOVED or draft.is_elif(outer):
            continue
        splices = draft.with_margin(first, end, draft.margin(outer) or "")
        if left_a_loop and isinstance(first, ast.Return):
            yield Change(splices, first.lineno, 10, "loop-runs-once", "at-exit", "return")
        else:
            variant = "in-loop" if left_a_loop else "in-branch"
            yield Change(splices, first.lineno, 7 if len(statements) == 1 else 3, "wrong-indentation", variant)


def _ends_a_pass(draft: Draft, first: int, last: int) -> bool:
    """Whether these lines hold a `break` or `continue` of a loop that begins above them."""
    loops = (draft.loop_around(jump) for jump in draft.all(ast.Break, ast.Continue) if first <= jump.lineno <= last)
    return any(loop and loop.lineno < first for loop in loops)


def _moved_in(draft: Draft, above: ast.stmt, statement: ast.stmt) -> Iterator[Change]:
    if isinstance(above, ast.If | ast.For | ast.While) and last_line(statement) - statement.lineno < _MOST_MOVED:
        inner = (above.orelse or above.body)[-1]
        if (margin := draft.margin(inner)) and not isinstance(statement, ast.FunctionDef):
            splices = draft.with_margin(statement, last_line(statement), margin)
            is_step = isinstance(above, ast.While) and set(names_bound_in(statement)) & set(names_in(above.test))
            weight = 1 if isinstance(statement, ast.Return) else 8 if is_step else 2.7
            yield Change(splices, statement.lineno, weight, "wrong-indentation", "outside")


def _else_moved_out(draft: Draft, statement: ast.stmt) -> Iterator[Change]:
    """The one statement of an `else` is meant for after the loop, as a `return False` is, or for every pass."""
    branch, loop = draft.parent[statement], draft.loop_around(statement)
    else_line = statement.lineno - 1
    if not isinstance(branch, ast.If) or not draft.program.lines[else_line - 1].lstrip().startswith("else"):
        return
    removed = draft.layout.remove_lines(else_line, last_line(statement))
    if loop and isinstance(statement, ast.Return):
        yield Change(
            _moved_after(draft, statement, else_line, loop), statement.lineno, 9, "loop-runs-once", "at-exit", "return"
        )
    yield Change(removed, statement.lineno, 3, "needless-statement")
    yield Change(
        _moved_after(draft, statement, else_line, branch), statement.lineno, 3, "wrong-indentation", "in-branch"
    )


def _moved_after(draft: Draft, statement: ast.stmt, first: int, outer: ast.stmt) -> Splices:
    """Takes out the lines from `first` to the statement's end, and puts the statement after one that holds it."""
    if last_line(outer) == last_line(statement):
        return draft.layout.remove_lines(first, first) + draft.with_margin(
            statement, last_line(statement), draft.margin(outer) or ""
        )
    return draft.layout.remove_lines(first, last_line(statement)) + draft.below(outer, draft.text(statement))


def order(draft: Draft) -> Iterator[Change]:
    for statement in draft.statements:
        if not _is_one_line(draft, statement):
            continue
        block, line, text = draft.block_of(statement), statement.lineno, draft.text(statement)
        removed, loop = draft.layout.remove_lines(line, line), draft.loop_around(statement)
        if loop and len(block) > 1 and isinstance(statement, ast.Assign):
            starts_again = not set(names_in(statement.value)) & set(draft.variables(statement))
            hoisted = draft.above(loop, text) + removed
            yield (
                Change(hoisted, line, 9, "total-restarted")
                if starts_again
                else Change(hoisted, line, 1.5, "wrong-place")
            )
        later = block[block.index(statement) + 1 :]
        if later and isinstance(statement, ast.Assign | ast.AugAssign):
            for passed in dict.fromkeys([later[0], later[-1]] if loop else later[:1]):
                if _is_only_binding(draft, statement):
                    break
                yield Change(removed + draft.below(passed, text), line, 2.8 if loop else 1.5, "wrong-place")
            if isinstance(later[0], LOOPS) or (len(later) > 1 and isinstance(later[1], LOOPS)):
                inner = next(one for one in later if isinstance(one, LOOPS)).body[0]
                weight = 9 if "input" in names_in(statement) and draft.symptom == "does-not-end" else 2
                yield Change(removed + draft.above(inner, text), line, weight, "wrong-place", "before-loop")


def _is_one_line(draft: Draft, statement: ast.stmt) -> bool:
    is_simple = isinstance(statement, _SIMPLE) and statement.lineno == last_line(statement)
    return is_simple and draft.margin(statement) is not None


def extra_statements(draft: Draft) -> Iterator[Change]:
    removals = list(_removals(draft))
    yield from removals
    yield from together([change for change in removals if change.variant == "parameter"])
    prints = sorted((change for change in removals if change.cause == "extra-output"), key=lambda change: change.line)
    for some in (prints[:-1], *pairwise(prints)):
        yield from (change._replace(weight=4) for change in together(some))


def _is_only_binding(draft: Draft, statement: ast.stmt) -> bool:
    """Whether a variable that is read would have no value without this statement."""
    match statement:
        case ast.Assign([ast.Name(name) as target]):
            return name in draft.index.reads and len(draft.index.bindings_of(target)) == 1
    return False


def _removals(draft: Draft) -> Iterator[Change]:
    for statement in draft.statements:
        is_short_branch = isinstance(statement, ast.If) and last_line(statement) - statement.lineno < _MOST_MOVED
        if not (_is_one_line(draft, statement) or (is_short_branch and not draft.is_elif(statement))):
            continue
        if _is_only_binding(draft, statement):
            continue
        line, splices = statement.lineno, draft.put(statement, "pass")
        is_alone = len(draft.block_of(statement)) == 1
        if not is_alone:
            splices = draft.layout.remove_lines(line, last_line(statement))
        match statement:
            case ast.Expr(value) if called_name(value) == "print":
                yield Change(splices, line, 5, "extra-output", "tried")
            case _ if is_alone:  # to empty a block would only switch the student's work off
                pass
            case ast.Assign([ast.Name(name) as target]) if isinstance(draft.index.bindings_of(target)[0], ast.arg):
                yield Change(splices, line, 6, "needless-statement", "parameter", name)
            case _:
                yield Change(splices, line, 4.5 if isinstance(statement, ast.Break) else 2.2, "needless-statement")


def results(draft: Draft) -> Iterator[Change]:
    """Values that are printed for returned, returned for printed, or dropped."""
    returned = []
    for statement in draft.all(ast.Expr):
        value, line, text = statement.value, statement.lineno, draft.text(statement)
        if isinstance(value, ast.Call) and called_name(value) == "print":
            if draft.in_function(statement) and value.args:
                splices = draft.put(statement, f"return {draft.text(value.args[-1])}")
                returned.append(Change(splices, line, 8, "prints-instead-of-returning"))
            match value.args:
                case [ast.Call(callee) as inner] if "None" in draft.actual and draft.is_function(callee):
                    yield Change(draft.put(statement, draft.text(inner)), line, 7.5, "prints-no-value")
        elif not isinstance(value, ast.Constant) and method(value) not in _IN_PLACE:
            for name in [name for name in names_in(value) if name in draft.variables(statement)][:2]:
                yield Change(draft.put(statement, f"{name} = {text}"), line, 8, "no-effect", "result-dropped")
            keeping = f"return {text}" if draft.in_function(statement) else f"print({text})"
            yield Change(draft.put(statement, keeping), line, 7, "no-effect", "result-dropped")
            if draft.in_function(statement) and not draft.case.call:
                yield Change(draft.put(statement, f"print({text})"), line, 3, "no-output", "dropped")
            if isinstance(value, ast.Compare) and isinstance(value.ops[0], ast.Eq):
                yield Change(
                    draft.put_between(value.left, value.comparators[0], "="), line, 12, "no-effect", "compares"
                )
    for ending in draft.all(ast.Return):
        if ending.value is None or literal(ending.value) is None:
            for name in reversed(draft.variables(ending)):
                yield Change(draft.put(ending, f"return {name}"), ending.lineno, 5, "wrong-constant", "result")
    for hint in draft.all(ast.AnnAssign):
        if hint.value is None:
            yield Change(draft.put_between(hint.target, hint.annotation, " ="), hint.lineno, 9, "no-effect")
    yield from together(returned)
    yield from returned
    values = [(node, node.value) for node in draft.all(ast.Return) if node.value]
    printed = [
        Change(draft.put(node, f"print({draft.text(value)})"), node.lineno, 1.5, "no-output", "returned")
        for node, value in values
    ]
    yield from printed
    yield from together(printed)
    for call in draft.index.calls.get("sort", ()):
        if isinstance(call.func, ast.Attribute) and not isinstance(draft.parent[call], ast.Expr):
            given = ", ".join([draft.text(call.func.value), *map(draft.text, call.keywords)])
            yield Change(draft.put(call, f"sorted({given})"), call.lineno, 9.5, "none-kept", name="sort")
    for node in draft.all(ast.Assign):
        match node.value:
            case ast.Call(ast.Attribute(owner, name)) if name in _IN_PLACE:
                splices = draft.put(node, draft.text(node.value))
                if draft.text(owner) != draft.text(node.targets[0]):
                    splices += draft.below(node, f"{draft.text(node.targets[0])} = {draft.text(owner)}")
                yield Change(splices, node.lineno, 2 if name in _GIVES_AN_ITEM else 9, "none-kept", name=name)


def missing_statements(draft: Draft) -> Iterator[Change]:
    for function in draft.all(ast.FunctionDef):
        last = function.body[-1]
        if not isinstance(last, ast.Return):
            never_returns = not any(isinstance(node, ast.Return) for node in ast.walk(function))
            for value in [*reversed(draft.variables(last)), *draft.reference.returned_constants]:
                splices = draft.below(last, f"return {value}")
                variant = "return" if never_returns else "otherwise"
                yield Change(splices, last_line(last), 8 if never_returns else 3.8, "missing-statement", variant)
    if draft.tree.body and "print" in draft.reference.index.reads:
        last = draft.tree.body[-1]
        for name in reversed(draft.variables(last)):
            weight = 1.5 if "print" in draft.index.reads else 8
            yield Change(draft.below(last, f"print({name})"), last_line(last), weight, "missing-statement", "print")
    for loop in draft.all(ast.While):
        yield from _missing_steps(draft, loop)
    for branch in draft.all(ast.If):
        last = branch.body[-1]
        if draft.loop_around(branch) and not isinstance(last, ast.Return | ast.Break | ast.Continue):
            yield Change(draft.below(last, "break"), last_line(last), 2.5, "missing-statement", "break")
    for statement in draft.all(ast.Expr):
        match statement.value:
            case ast.Call(ast.Attribute(owner, "append"), [item]) if _is_one_line(draft, statement):
                check = draft.above(statement, f"if {draft.text(item)} not in {draft.text(owner)}:")
                deeper = draft.layout.wrap(
                    [statement.value], "\t" if "\t" in (draft.margin(statement) or "") else "    ", ""
                )
                weight = 6 if "not in" in draft.reference.program.source else 2.5
                yield Change(check + deeper, statement.lineno, weight, "missing-statement", "repeats")


def empty_arguments(draft: Draft) -> Iterator[Change]:
    """A first check for an empty or zero argument, if the failing call has one, and its answer is as plain."""
    answer = draft.case.expected.strip()
    if answer not in _PLAIN_ANSWERS:
        return
    for call in parse(draft.case.call).index.all(ast.Call):
        for function in draft.all(ast.FunctionDef) if called_name(call) not in ("print", "repr") else ():
            given = zip(function.args.args, map(ast.unparse, call.args), strict=False)
            tests = [f"{name.arg} == {value}" for name, value in given if value in ("[]", "''", "{}", "0")]
            first = draft.body_of(function)[0]
            if function.name == called_name(call) and (margin := draft.margin(first)):
                for test in dict.fromkeys([*tests, " and ".join(tests)] if tests else ()):
                    step = margin.removeprefix(draft.margin(function) or "")
                    splices = draft.above(first, f"if {test}:") + draft.above(first, f"{step}return {answer}")
                    line = draft.line or first.lineno
                    yield Change(splices, line, 2.4, "missing-statement", "special-case", repeats=1)


def _missing_steps(draft: Draft, loop: ast.While) -> Iterator[Change]:
    last = loop.body[-1]
    changed = [node.id for node in ast.walk(loop) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    tested = [name for name in names_in(loop.test) if name in draft.variables(loop)]
    reads = [node for node in draft.all(ast.Assign) if node.lineno < loop.lineno and "input" in names_in(node.value)]
    for name in tested:
        if draft.holds_items(name, loop) and name not in draft.texts_read:
            continue
        weight = 2 if name in changed else 7 if not set(tested) & set(changed) else 4
        repeated = [draft.text(read) for read in reads if names_in(read.targets[0]) == [name]]
        for step in (*repeated, f"{name} += 1", f"{name} -= 1"):
            yield Change(draft.below(last, step), last_line(last), weight, "missing-statement", "step", name)


def keywords(draft: Draft) -> Iterator[Change]:
    for statement in draft.all(ast.If):
        start, line = draft.layout.span(statement)[0], statement.lineno
        block, place = draft.index.place[statement]
        if draft.is_elif(statement):
            yield Change((Splice(start, start + len("el"), ""),), line, 2.5, "if-for-elif", "elif-for-if")
            if not statement.orelse:
                splices = draft.layout.substitute(r"elif\b[^#]*:(?=\s*(#|$))", "else:", line)
                yield Change(splices, line, 3.2, "wrong-comparison", "last-branch")
        elif place and isinstance(block[place - 1], ast.If):
            yield Change((Splice(start, start, "el"),), line, 6.5, "if-for-elif")
        elif not statement.orelse and not draft.loop_around(statement):
            yield Change((Splice(start, start + len("if"), "while"),), line, 1.5, "wrong-keyword", name="if")
        match statement.test:
            case ast.Compare(ast.Name() as item, [ast.In()]) if not draft.is_set_by(item.id, statement):
                splices = draft.put_at(start, start + len("if"), "for") if not draft.is_elif(statement) else ()
                yield Change(splices, line, 9, "wrong-keyword", name="if", rebinds=True)
    for jump in draft.all(ast.Break, ast.Continue):
        old, new = ("break", "continue") if isinstance(jump, ast.Break) else ("continue", "break")
        yield Change(draft.put(jump, new), jump.lineno, 3, "wrong-keyword", name=old)
    for loop in draft.all(ast.For):
        name = draft.text(loop.iter)
        if isinstance(loop.iter, ast.Name) and any(f"{name}.{change}(" in draft.text(loop) for change in _IN_PLACE):
            yield Change(draft.put(loop.iter, f"list({name})"), loop.lineno, 9, "changed-while-iterated")
    for function in draft.all(ast.FunctionDef):
        for one, other in combinations(function.args.args[:4], 2):
            splices = draft.put(one, draft.text(other)) + draft.put(other, draft.text(one))
            yield Change(splices, function.lineno, 2.7, "misplaced-arguments", "parameters")
