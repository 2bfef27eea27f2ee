"""Flow analysis's faults as findings of the defect families, and the released columns that those faults fill."""

import ast
from collections.abc import Iterator

from misstep.features.core.findings import Finding
from misstep.features.defects.nodes import FUNCTIONS, last_name
from misstep.features.defects.outline import cached_per_snippet
from misstep.features.defects.snippet import Snippet
from misstep.features.flow.machine import FlowFault, Grade

# A fragment may rely on names from code that is not shown, need not print, and may raise on purpose.
_USUAL_IN_FRAGMENTS = frozenset({"undefined-name", "used-before-definition", "never-prints", "no-effect", "raises"})


def flow_findings(snippet: Snippet) -> Iterator[Finding]:
    """The faults that flow analysis finds, as far as they hold for a fragment of a program."""
    for fault in snippet.faults:
        if fault.advice.check not in _USUAL_IN_FRAGMENTS:
            # The faults that have a column of their own are defects whatever the data.
            certain = fault.grade != Grade.RISK or _released_column(snippet, fault) is not None
            yield Finding.from_advice(fault.exception, fault.line, fault.advice, certain)


def released_columns(snippet: Snippet, family: str) -> Iterator[tuple[int | None, str]]:
    """The line and the column's cause, for each fault that released models of this family count a second time."""
    for fault in snippet.faults:
        column = _released_column(snippet, fault)
        if column and column[0] == family:
            yield fault.line, column[1]


def _released_column(snippet: Snippet, fault: FlowFault) -> tuple[str, str] | None:
    """The family and cause of a column that counts a narrower kind of fault than flow's cause does."""
    match fault.advice.check:
        case "loop-runs-once" if fault.line in _lines_of_for_loops_with_exit(snippet):
            return "logic", "loop-leaves-at-once"
        case "endless-loop" | "reads-for-ever" if fault.line in _lines_of_loops_on_variables(snippet):
            return "logic", "condition-never-changes"
        case "constant-in-or":
            return "logic", "constant-in-condition"
        case "argument-count" if fault.line in _lines_calling_own_classes(snippet):
            return "runtime", "arguments-do-not-fit"
        case "unhashable" if fault.line in _lines_of_dictionaries(snippet):
            return "runtime", "unhashable-key"
    return None


@cached_per_snippet
def _lines_of_for_loops_with_exit(snippet: Snippet) -> set[int]:
    return {loop.lineno for loop in snippet.nodes[ast.For] if snippet.has(loop.body[-1], ast.Return, ast.Break)}


@cached_per_snippet
def _lines_of_loops_on_variables(snippet: Snippet) -> set[int]:
    return {loop.lineno for loop in snippet.nodes[ast.While] if snippet.has(loop.test, ast.Name)}


@cached_per_snippet
def _lines_calling_own_classes(snippet: Snippet) -> set[int]:
    """The lines that call one of the snippet's classes, or one of their methods."""
    classes = snippet.nodes[ast.ClassDef]
    methods = [member for owner in classes for member in owner.body if isinstance(member, FUNCTIONS)]
    names = {definition.name for definition in (*classes, *methods)}
    return {call.lineno for call in snippet.nodes[ast.Call] if last_name(call) in names}


@cached_per_snippet
def _lines_of_dictionaries(snippet: Snippet) -> set[int]:
    return {node.lineno for node in snippet.nodes[ast.Dict]}
