"""Steps past a failing statement that no repair mends, so that later errors can show."""

import ast

from misstep.features.edits.draft import Draft
from misstep.features.program.edit import Edit
from misstep.features.program.nodes import last_line, names_bound_in, names_in

_SPREADING_PASSES = 3  # in a loop, a value can reach an assignment that comes before it


def step_past(draft: Draft) -> Edit:
    """Puts `pass` in place of the failing statement. The other lines keep their numbers."""
    lines = list(draft.program.lines)
    for statement in draft.enclosing(ast.stmt)[:1]:
        first, last = statement.lineno, last_line(statement)
        lines[first - 1] = f"{draft.layout.before(statement)}pass"
        lines[first:last] = [""] * (last - first)
    return Edit(draft.layout.change_lines(lines), "leave out the failing statement", guesses=True)


def names_affected(draft: Draft) -> set[str]:
    """The names whose values may be wrong once the failing statement is left out."""
    statements = draft.enclosing(ast.stmt)
    if not statements:
        return set()
    affected = {function.name for function in draft.enclosing(ast.FunctionDef)}
    affected.update(names_bound_in(statements[0]))
    for node in ast.walk(statements[0]):
        if isinstance(node, ast.Attribute | ast.Subscript):  # it may have changed the object in place
            affected |= set(names_in(node.value))
    steps = [node for node in draft.statements if isinstance(node, ast.Assign | ast.AugAssign | ast.For)]
    mentioned_and_bound = [(set(names_in(step)), names_bound_in(step)) for step in steps]
    for _ in range(_SPREADING_PASSES):
        for mentioned, bound in mentioned_and_bound:
            if affected & mentioned:
                affected.update(bound)
    return affected
