"""Which of a program's functions and classes an exercise asks for, and how a test calls them."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass

from misstep.features.inputs.survey import Survey
from misstep.features.program.nodes import last_name
from misstep.features.program.submission import Exercise

_MOST_TARGETS, _MOST_METHODS = 4, 6
_INPUT_AND_OUTPUT = frozenset({"print", "input", "open", "read", "readline", "readlines", "write"})
_INSTANCE = "instance"

Definition = ast.FunctionDef | ast.ClassDef


@dataclass(frozen=True)
class Call:
    """A function or method, and the parameters that a test gives it."""

    function: ast.FunctionDef
    parameters: tuple[ast.arg, ...]

    @property
    def returns(self) -> bool:
        return any(isinstance(node, ast.Return) and node.value for node in ast.walk(self.function))

    @property
    def yields(self) -> bool:
        return any(isinstance(node, ast.Yield | ast.YieldFrom) for node in ast.walk(self.function))

    @property
    def prints(self) -> bool:
        return any(isinstance(node, ast.Call) and last_name(node.func) == "print" for node in ast.walk(self.function))


@dataclass(frozen=True)
class Target:
    """A function to call, or a class to construct and then call methods of.

    optional: whether nothing shows that the exercise asks for it, other than that the reference has it.
    shown_by: how a test shows a returned value.
    returned: the parameters of the function that it returns, if it returns one. A test then calls that too.
    """

    name: str
    first: Call | None
    methods: tuple[Call, ...] = ()
    is_class: bool = False
    optional: bool = False
    shown_by: str = "print(repr({}))"
    returned: tuple[ast.arg, ...] | None = None

    @property
    def calls(self) -> tuple[Call, ...]:
        return (self.first, *self.methods) if self.first else self.methods

    @property
    def parameters(self) -> list[tuple[ast.arg, ...]]:
        """Those of each call that a test makes."""
        return [*(call.parameters for call in self.calls), *([] if self.returned is None else [self.returned])]

    def test(self, arguments: Sequence[Sequence[str]]) -> str:
        """The code of a test, given the code of the arguments for each of `parameters`."""
        if self.is_class:
            return self._test_of_class([", ".join(some) for some in arguments])
        [call], values = self.calls, arguments[0]
        if not (call.returns or call.yields or call.prints) and values and values[0].startswith(("[", "{")):
            # It can only be meant to change its argument.
            return f"value = {values[0]}\n{self.name}({', '.join(['value', *values[1:]])})\nprint(value)"
        return self.showing(call, self.name + "".join(f"({', '.join(some)})" for some in arguments))

    def showing(self, call: Call, code: str) -> str:
        """The code of a call, made to show its result if it has one."""
        if call.yields:
            return self.shown_by.format(f"[item for _, item in zip(range(20), {code})]")
        return self.shown_by.format(code) if call.returns else code

    def _test_of_class(self, arguments: list[str]) -> str:
        lines = [f"{_INSTANCE} = {self.name}({arguments.pop(0) if self.first else ''})"]
        for method, values in zip(self.methods, arguments, strict=True):
            is_property = any(last_name(node) == "property" for node in method.function.decorator_list)
            lines.append(
                self.showing(method, f"{_INSTANCE}.{method.function.name}{'' if is_property else f'({values})'}")
            )
        return "\n".join(lines)


def is_library(tree: ast.Module, survey: Survey) -> bool:
    """Whether a program only defines things, so that nothing happens until a test calls it."""
    effects = _INPUT_AND_OUTPUT | survey.defined
    statements = [top for top in tree.body if not isinstance(top, ast.FunctionDef | ast.ClassDef | ast.Assert)]
    nodes = (node for top in statements for node in ast.walk(top))
    return not any(isinstance(node, ast.Call) and last_name(node.func) in effects for node in nodes)


def targets_of(tree: ast.Module, survey: Survey, exercise: Exercise) -> list[Target]:
    """What tests call; nothing if the program is a script. A helper is left out, since students need not have it."""
    tests = "\n".join(example.call for example in exercise.examples)
    if not tests.strip() and (exercise.examples or not is_library(tree, survey)):
        return []
    tops = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)}.values()
    # What no other definition uses must be there for the tests to call.
    entries = [node for node in tops if survey.index.users_of(node).isdisjoint(tops)]
    described = [
        node
        for node in tops
        if _is_defined_in(exercise.starter, node.name)
        or (node in entries and _is_named_in(exercise.statement, node.name))
        or (not exercise.examples and not node.name.startswith("_") and ">>>" in (ast.get_docstring(node) or ""))
    ]
    sure = [node for node in tops if node in described or _is_named_in(tests, node.name)] or entries[-1:]
    others = [] if described else [node for node in entries if node not in sure and not node.name.startswith("_")]
    shown_by = "print({})" if tests.strip() and "repr(" not in tests else Target.shown_by
    chosen = [*sure[-_MOST_TARGETS:], *others][:_MOST_TARGETS]
    return [_target(node, survey, exercise, node in others, shown_by) for node in chosen]


def _is_defined_in(code: str, name: str) -> bool:
    return re.search(rf"\b(?:def|class) +{re.escape(name)}\b", code) is not None


def _is_named_in(text: str, name: str) -> bool:
    return re.search(rf"(?<![A-Za-z0-9_]){re.escape(name)}(?![A-Za-z0-9_])", text) is not None


def _target(node: Definition, survey: Survey, exercise: Exercise, optional: bool, shown_by: str) -> Target:
    told = "\n".join([exercise.starter, exercise.statement, *(example.call for example in exercise.examples)])
    if isinstance(node, ast.FunctionDef):
        call, returned = _call(node, node.args.args, survey, told), _returned_parameters(node, survey)
        return Target(node.name, call, optional=optional, shown_by=shown_by, returned=returned)
    functions: dict[str, ast.FunctionDef] = {}
    bases = [survey.classes[last_name(base)] for base in node.bases if last_name(base) in survey.classes]
    for member in (member for owner in (node, *bases) for member in owner.body):
        if isinstance(member, ast.FunctionDef):
            functions.setdefault(member.name, member)
    calls = {name: _call(function, _own_parameters(function), survey, told) for name, function in functions.items()}
    public = [name for name in calls if not name.startswith("_")]
    named = [name for name in public if _is_named_in(told, name)]
    asked = (named or [name for name in public if not survey.calls(name)])[:_MOST_METHODS]
    # Those that only report are called once more, to show what the others have changed.
    reports = [name for name in asked if calls[name].returns and not calls[name].parameters and len(asked) > 1]
    methods = tuple(calls[name] for name in (*asked, *reports, "__str__") if name in calls)
    return Target(node.name, calls.get("__init__"), methods, True, optional, shown_by)


def _returned_parameters(function: ast.FunctionDef, survey: Survey) -> tuple[ast.arg, ...] | None:
    inner = {node.name: node for node in survey.index.all(ast.FunctionDef) if survey.index.scope(node) is function}
    for statement in survey.index.all(ast.Return):
        if statement.value and survey.index.scope(statement) is function:
            value = survey.index.value_of(statement.value)
            returned = inner.get(value.id) if isinstance(value, ast.Name) else value
            if isinstance(returned, ast.Lambda | ast.FunctionDef):
                return tuple(returned.args.args)
    return None


def _own_parameters(method: ast.FunctionDef) -> list[ast.arg]:
    is_static = any(last_name(node) == "staticmethod" for node in method.decorator_list)
    return method.args.args[0 if is_static else 1 :]


def _call(function: ast.FunctionDef, parameters: list[ast.arg], survey: Survey, told: str) -> Call:
    """A parameter with a default is given a value too, unless it may be the author's own, as a memo is."""
    defaults = function.args.defaults[-len(parameters) :] if parameters else []
    count = required = len(parameters) - len(defaults)
    for parameter, default in zip(parameters[required:], defaults, strict=True):
        is_told = re.search(rf"\b{re.escape(function.name)}\([^)]*\b{re.escape(parameter.arg)}\b", told)
        is_placeholder = not required or ast.unparse(default) in ("[]", "{}", "''")
        if count and not is_told and (survey.is_recursive(function) or not is_placeholder):
            break
        count += 1
    return Call(function, tuple(parameters[:count]))
