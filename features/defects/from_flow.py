"""Flow analysis's faults as findings of the defect families, and the released columns that those faults fill."""

import ast
from collections.abc import Iterator

from misstep.features.causes.findings import Finding
from misstep.features.defects.nodes import FUNCTIONS, last_name
from misstep.features.defects.outline import cached_per_snippet, is_in_branch
from misstep.features.defects.snippet import Snippet
from misstep.features.flow.analysis import ExerciseSetting, walk
from misstep.features.flow.machine import FlowFault, Grade
from misstep.features.flow.parameters import entries_of

# A fragment may rely on names from code that is not shown, need not print, and may raise on purpose.
_USUAL_IN_FRAGMENTS = frozenset({"undefined-name", "used-before-definition", "never-prints", "no-effect", "raises"})
# Whether these happen depends on what the caller promises, such as that two lists are equally long.
_UP_TO_THE_CALLER = ("unchecked-counter", "index-may-be-empty", "may-be-empty", "index-reaches-count")
_SELDOM_HARMLESS = ("assigned-only-in-loop", "index-reaches-length-in-branch")
_SET_UNDER_A_CONDITION = ("assigned-only-in-if", "assigned-only-in-branch")
_MEMBERS_OF_BUILTINS = frozenset(dir(str) + dir(list) + dir(dict))


def flow_findings(snippet: Snippet) -> Iterator[Finding]:
    """The faults that flow analysis finds, as far as they hold for a fragment of a program."""
    for fault in (*snippet.faults, *_faults_when_called(snippet)):
        if _is_defect(snippet, fault):
            # The faults that have a column of their own are defects whatever the data.
            has_column = _released_column(snippet, fault) is not None
            certain = fault.grade != Grade.RISK or has_column or fault.advice.check in _SELDOM_HARMLESS
            yield Finding.from_advice(fault.exception, fault.line, fault.advice, certain)


def _is_defect(snippet: Snippet, fault: FlowFault) -> bool:
    check = fault.advice.check
    if check in _USUAL_IN_FRAGMENTS:
        return check == "used-before-definition" and snippet.is_script
    if check in _SET_UNDER_A_CONDITION:
        # A use under a condition may repeat the one that set it, and several branches may cover every case.
        return fault.depth == 0 and fault.line in _lines_reading_what_is_set_once(snippet)
    return not (fault.grade == Grade.RISK and check.startswith(_UP_TO_THE_CALLER))


@cached_per_snippet
def _lines_reading_what_is_set_once(snippet: Snippet) -> set[int]:
    """Set in one branch, that is, and not by a loop's search for an item that the caller may promise."""
    lines = set()
    for read in snippet.nodes[ast.Name]:
        match snippet.bindings(read):
            case [binding] if snippet.nearest(binding, is_in_branch) and not any(snippet.loops(binding)):
                lines.add(read.lineno)
    return lines


@cached_per_snippet
def _faults_when_called(snippet: Snippet) -> list[FlowFault]:
    """The further exceptions that show when each uncalled function is given arguments of the kinds that it expects."""
    functions = {node.name: node for node in snippet.tree.body if isinstance(node, ast.FunctionDef)}
    entries = entries_of(snippet.tree) if functions else ()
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
