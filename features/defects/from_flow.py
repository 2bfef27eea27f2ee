"""Flow analysis's faults as findings of the defect families."""

import ast
from collections.abc import Iterator

from misstep.features.causes.findings import Finding
from misstep.features.defects.outline import cached_per_snippet, is_in_branch
from misstep.features.defects.snippet import Snippet
from misstep.features.flow.analysis import ExerciseSetting, entries_of, walk
from misstep.features.flow.machine import FlowFault, Grade
from misstep.features.program.nodes import last_name

# A fragment may rely on names from code that is not shown, need not print, and may raise on purpose.
_USUAL_IN_FRAGMENTS = frozenset(
    {"undefined-name", "misspelt-name", "missing-import", "missing-self"}
    | {"no-output", "no-effect", "uncaught-exception"}
)
# Whether these variants happen depends on what the caller promises, such as that two lists are equally long.
_UP_TO_THE_CALLER = ("unchecked-counter", "index-may-be-empty", "may-be-empty", "index-reaches-count")
_SELDOM_HARMLESS = ("assigned-only-in-loop", "index-reaches-length")
_SET_UNDER_A_CONDITION = ("assigned-only-in-if", "assigned-only-in-branch")
_MEMBERS_OF_BUILTINS = frozenset(dir(str) + dir(list) + dir(dict))


def flow_findings(snippet: Snippet) -> Iterator[Finding]:
    """The faults that flow analysis finds, as far as they hold for a fragment of a program."""
    for fault in (*snippet.faults, *_faults_when_called(snippet)):
        if _is_defect(snippet, fault):
            yield Finding(fault.exception, fault.line, fault.advice, _is_certain(snippet, fault))


def _is_certain(snippet: Snippet, fault: FlowFault) -> bool:
    """Some of what flow analysis calls a risk is a defect whatever the data."""
    if fault.advice.cause == "loop-runs-once":
        return fault.line in _lines_of_for_loops_with_exit(snippet)
    return (
        fault.grade != Grade.RISK or fault.advice.cause == "constant-in-or" or fault.advice.variant in _SELDOM_HARMLESS
    )


def _is_defect(snippet: Snippet, fault: FlowFault) -> bool:
    variant = fault.advice.variant
    if fault.advice.cause in _USUAL_IN_FRAGMENTS:
        return False
    if variant == "used-before-definition":
        return snippet.is_script
    if variant in _SET_UNDER_A_CONDITION:
        # A use under a condition may repeat the one that set it, and several branches may cover every case.
        return fault.depth == 0 and fault.line in _lines_reading_what_is_set_once(snippet)
    return not (fault.grade == Grade.RISK and variant.startswith(_UP_TO_THE_CALLER))


@cached_per_snippet
def _lines_reading_what_is_set_once(snippet: Snippet) -> set[int]:
    """Set in one branch, that is, and not by a loop's search for an item that the caller may promise."""
    lines = set()
    for read in snippet.index.all(ast.Name):
        match snippet.bindings(read):
            case [binding] if snippet.nearest(binding, is_in_branch) and not any(snippet.loops(binding)):
                lines.add(read.lineno)
    return lines


@cached_per_snippet
def _faults_when_called(snippet: Snippet) -> list[FlowFault]:
    """The further exceptions that show when each uncalled function is given arguments of the kinds that it expects."""
    functions = {node.name: node for node in snippet.tree.body if isinstance(node, ast.FunctionDef)}
    entries = entries_of(snippet.program) if functions else ()
    plain = tuple(entry for entry in entries if _takes_plain_values(snippet, functions[entry.name]))
    if not any(kind != "any" for entry in plain for kind in entry.kinds):
        return []
    known_lines = {fault.line for fault in snippet.faults if fault.exception and fault.grade != Grade.RISK}
    faults = walk(snippet.program, ExerciseSetting(entries=plain)).faults
    return [fault for fault in faults if fault.exception and fault.line and fault.line not in known_lines]


def _takes_plain_values(snippet: Snippet, function: ast.FunctionDef) -> bool:
    """An object or an array allows what a list or a number does not, so no kind may be guessed beside one."""
    parameters = {one.arg for one in snippet.find(function.args, ast.arg)}
    for node in snippet.find(function.body, (ast.Attribute, ast.Subscript)):
        if isinstance(node, ast.Subscript):
            if isinstance(node.slice, ast.Tuple | ast.Compare):
                return False
        elif last_name(node) not in _MEMBERS_OF_BUILTINS and not snippet.name(node).startswith("math."):
            return False
    return not (parameters & {"self", "cls"} or function.decorator_list)


@cached_per_snippet
def _lines_of_for_loops_with_exit(snippet: Snippet) -> set[int]:
    return {loop.lineno for loop in snippet.index.all(ast.For) if snippet.has(loop.body[-1], ast.Return, ast.Break)}
