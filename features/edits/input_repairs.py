"""Repairs for input and files that are read too often, or opened, split or converted in the wrong way."""

import ast
import re
from collections.abc import Iterator

from misstep.features.edits.draft import Change, Draft
from misstep.features.program.nodes import called_name, last_line, method, names_in, text_of
from misstep.features.program.program import Program
from misstep.features.program.spelling import similar_names

_SEPARATORS = ("','", "", "'\\n'", "', '", "';'")
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)


def unreadable_value(draft: Draft) -> Iterator[Change]:
    is_decimal = bool(re.search(r"'\s*-?\d*\.\d", draft.complaint))
    conversions = [node for node in draft.index.reads.get("int", ()) if not draft.index.bindings_of(node)]
    on_line = [node for node in conversions if node.lineno == draft.line]
    reading = [node for node in conversions if "input" in names_in(draft.parent[node])]
    for nodes, weight in ((on_line, 9), (reading, 8.5)):
        splices = draft.layout.replace(nodes, "float") if on_line else ()
        weight -= 4 * (not is_decimal)
        yield Change(splices, draft.line, weight, "decimal-to-int", "tried", evident=is_decimal)
    for node in on_line:
        if isinstance(call := draft.parent[node], ast.Call) and call.func is node and call.args:
            yield Change(
                draft.put_sum(call, draft.text(call.args[0])), draft.line, 4, "wrong-function", "needless", "int"
            )
    yield from separators(draft)
    yield from _unused_reads_removed(draft)


def separators(draft: Draft) -> Iterator[Change]:
    for call in draft.index.calls.get("split", ()):
        if method(call) == "split":
            for separator in _SEPARATORS:
                splices = draft.put(call, f"{draft.text(call.func)}({separator})")
                yield Change(splices, call.lineno, 5.5, "input-not-split", "separator")


def needless_eval(draft: Draft) -> Iterator[Change]:
    for call in draft.nodes_on_line:
        if isinstance(call, ast.Call) and called_name(call) == "eval" and call.args:
            for ending in ("", ".split()"):
                splices = draft.put(call, draft.text(call.args[0]) + ending)
                yield Change(splices, draft.line, 7, "wrong-function", "needless", "eval", evident=not ending)


def extra_read(draft: Draft) -> Iterator[Change]:
    yield from _unused_reads_removed(draft)
    for call in draft.nodes_on_line:
        if isinstance(call, ast.Call) and called_name(call) == "input" and call.args:
            for statement in draft.enclosing(ast.Expr, ast.Assign)[:1]:
                splices = draft.put(statement, f"print({draft.text(call.args[0])})")
                yield Change(splices, draft.line, 5, "wrong-function", name="input")
    for read in _reads(draft.program):
        value = read.value
        if called_name(value) == "input":
            yield Change(draft.layout.wrap([value], "int(", ")"), read.lineno, 5, "missing-call", "text")
        elif method(value) == "split":
            yield Change(draft.layout.wrap([value], "map(int, ", ")"), read.lineno, 5, "missing-call", "text")


def _unused_reads_removed(draft: Draft) -> Iterator[Change]:
    statements: list[ast.Assign | ast.Expr] = [*draft.all(ast.Assign), *draft.all(ast.Expr)]
    for statement in statements:
        if "input" in names_in(statement.value) and statement.lineno == last_line(statement):
            block, place = draft.index.place[statement]
            targets = [name for target in getattr(statement, "targets", ()) for name in names_in(target)]
            is_repeated = place and draft.text(block[place - 1]) == draft.text(statement)
            is_unused = called_name(statement.value) != "print" and not set(targets) & set(draft.index.reads)
            if len(block) > 1 and (is_repeated or is_unused):
                splices = draft.layout.remove_lines(statement.lineno, statement.lineno)
                yield Change(splices, statement.lineno, 7, "needless-statement", "read", evident=True)


def read_like_reference(draft: Draft) -> Iterator[Change]:
    """Converts the program's nth line of input as the reference converts its own."""
    for own, theirs in zip(_reads(draft.program), _reads(draft.reference.program), strict=False):
        is_self_contained = not draft.reference.variables.intersection(names_in(theirs.value))
        if is_self_contained and (own.lineno == draft.line or own in draft.assignments_read):
            own_read, their_read = (_input_call(node) for node in (own, theirs))
            if own_read and their_read:
                text = ast.unparse(theirs.value).replace(ast.unparse(their_read), draft.text(own_read), 1)
                yield Change(draft.put(own.value, text), own.lineno, 5, "input-not-split", "layout")


def _input_call(node: ast.Assign) -> ast.Call | None:
    return next((call for call in ast.walk(node) if isinstance(call, ast.Call) and called_name(call) == "input"), None)


def _reads(program: Program) -> list[ast.Assign]:
    reads = [node for node in program.index.all(ast.Assign) if "input" in names_in(node.value)]
    return sorted(reads, key=lambda read: read.lineno)


def left_over_code(draft: Draft) -> Iterator[Change]:
    """Where the tests call functions, the lines with which the student tried them out can fail before any test."""
    tested = set(re.findall(r"\w+", draft.case.call))
    functions = [node for node in draft.tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    if not any(function.name in tested for function in functions):
        return
    needed = {name for function in functions for name in _outer_names(draft, function)}
    loose = [node for node in draft.tree.body if not isinstance(node, _DEFINITIONS) and draft.margin(node) == ""]
    loose = [
        node for node in loose if not (isinstance(node, ast.Assign) and needed.intersection(names_in(node.targets[0])))
    ]
    failing = [node for node in loose if node.lineno <= draft.line <= last_line(node)]
    calling = [node for node in loose if any(isinstance(part, ast.Call) for part in ast.walk(node))]
    for statements, weight in ((failing, 5), (loose if calling else [], 4.9 if draft.exception else 3)):
        if statements:
            splices = tuple(
                one for node in statements for one in draft.layout.remove_lines(node.lineno, last_line(node))
            )
            line, evident = (failing or calling)[0].lineno, draft.exception == "EOFError" and bool(failing)
            yield Change(
                splices, line, weight + 4 * evident, "left-over-code", evident=evident, repeats=len(statements)
            )


def _outer_names(draft: Draft, function: ast.AST) -> Iterator[str]:
    names = (node for node in ast.walk(function) if isinstance(node, ast.Name))
    return (name.id for name in names if draft.index.variable(name)[0] is draft.tree)


def files(draft: Draft) -> Iterator[Change]:
    is_written = any(name.startswith("write") for name in draft.index.calls)
    for call in draft.index.calls.get("open", ()):
        if not call.args:
            continue
        if is_written and text_of(call.args[-1]) != "w":
            splices = draft.put(call.args[1], '"w"') if call.args[1:] else draft.layout.wrap(call.args, "", ', "w"')
            yield Change(splices, call.lineno, 7, "file-misused", "mode")
        for name in similar_names(text_of(call.args[0]), [*dict(draft.case.files), *draft.reference.texts]):
            yield Change(draft.put(call.args[0], repr(name)), call.lineno, 10, "wrong-name", "file", evident=True)
    for block in draft.all(ast.With) if "closed file" in draft.complaint else ():
        siblings, place = draft.index.place[block]
        inside = [node for node in siblings[place + 1 :] if node.lineno <= draft.line]
        if inside and (margin := draft.margin(block.body[0])):
            splices = draft.with_margin(inside[0], last_line(inside[-1]), margin)
            repeats = last_line(inside[-1]) - inside[0].lineno
            yield Change(splices, inside[0].lineno, 11, "file-misused", "closed", evident=True, repeats=repeats)
