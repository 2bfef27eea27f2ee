"""The kind of value that flow analysis sees at each expression, for checks and edits that need a type."""

import ast
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache

from misstep.features.flow.analysis import setting_of, walk
from misstep.features.flow.following import Follower
from misstep.features.flow.machine import Machine
from misstep.features.flow.methods import TEXT_METHODS
from misstep.features.flow.state import Stdin
from misstep.features.flow.values import ANY, KNOWN, NUMBERS, PLAIN, Value
from misstep.features.program.index import Variable
from misstep.features.program.program import MEASURED_TOGETHER, Program

_USUAL_RESULT_OF_METHOD = {
    **dict.fromkeys(TEXT_METHODS | {"decode"}, "str"),
    **dict.fromkeys(("split", "splitlines", "readlines"), "list"),
    **dict.fromkeys(("keys", "values", "items"), "view"),
    "encode": "bytes",
}
# For calls that the search for faults does not follow, such as those with starred arguments.
_RESULT_OF_BUILTIN = {"bytes": "bytes", **dict.fromkeys(("iter", "map", "filter", "zip"), "iterator")}
_JOINABLE_KINDS = ("str", "bytes", "list", "tuple")
_ANNOTATED_KINDS = frozenset({"str", "bytes", "list", "dict", "set", "tuple", "int", "float", "range"})
_REPORTED_KINDS = KNOWN | {"bytes"}


@lru_cache(maxsize=MEASURED_TOGETHER)
def kinds_in(program: Program) -> Mapping[ast.AST, str]:
    """The kind of each expression of `program.tree` whose kind is known.

    A kind is one of `values.KNOWN`, such as "int", "number", "str", "list", "view" or "none", or else "bytes".
    An expression is left out if it takes several kinds, cannot be reached, or lies past the walk's budget. A name
    that would be left out, or that is being assigned, has the kind of its variable's values if they are all of one.

    These are likely kinds. Unlike the search for faults, this walk trusts a parameter's annotation, takes a method of
    an unknown object for the builtin method of that name, and takes a sum with text or a list in it to be one too.

    >>> program = Program("words = line.split()\\nprint(words, len(words), line)")
    >>> [kinds_in(program).get(argument) for argument in program.tree.body[1].value.args]
    ['list', 'int', None]
    """
    recorder = walk(program, setting_of("", "", None), machine_type=_KindRecorder)
    assert isinstance(recorder, _KindRecorder)
    seen_at: dict[ast.AST, str] = {}
    for node, seen in recorder.kinds_seen.items():
        if len(seen) == 1:
            seen_at[node] = seen.pop()
        elif seen <= NUMBERS:
            seen_at[node] = "number"
    index = program.index
    kinds: dict[ast.AST, str] = {}
    for variable, bindings in index.bindings.items():
        statements = (index.parent[binding] for binding in bindings)
        values = (one.value for one in statements if isinstance(one, ast.Assign | ast.AnnAssign))
        if len(given := {seen_at[value] for value in values if value in seen_at}) == 1:
            names = (name for name in (*bindings, *index.reads_of(variable)) if isinstance(name, ast.Name))
            kinds.update(dict.fromkeys(names, given.pop()))
    return kinds | seen_at


def kinds_of_variable(program: Program, variable: Variable) -> frozenset[str]:
    """The kinds that a variable is seen to hold or, if none is, the kind that its uses suggest, which may be "any".

    >>> program = Program("def last(items):\\n    n = len(items)\\n    return items[n - 1]")
    >>> [set(kinds_of_variable(program, variable)) for variable in list(program.index.bindings)[1:]]
    [{'sequence'}, {'int'}]
    """
    index, kinds = program.index, kinds_in(program)
    mentions = (*index.bindings.get(variable, ()), *index.reads_of(variable))
    seen = frozenset(kinds[name] for name in mentions if name in kinds)
    return seen or frozenset({Follower(index).of_variable(variable).kind})


class _KindRecorder(Machine):
    """A walk that notes the kind of every expression that it evaluates."""

    def __init__(self, program: Program, stdin: Stdin) -> None:
        super().__init__(program, stdin)
        self.kinds_seen: defaultdict[ast.expr, set[str]] = defaultdict(set)
        self._index = program.index
        self._bound_names = frozenset(self._index.bound_names)

    def value(self, node: ast.expr) -> Value:
        value = super().value(node)
        if value.kind == "any" and (kind := self._likely_kind(node)):
            value = PLAIN.get(kind) or Value(kind, ANY, key=ANY)
        if value.kind in _REPORTED_KINDS:
            self.kinds_seen[node].add(value.kind)
        return value

    def _likely_kind(self, node: ast.expr) -> str | None:
        match node:
            case ast.Constant(value=bytes()):
                return "bytes"
            case ast.Call(func=ast.Name() as function) if function.id not in self._bound_names:
                is_number = function.id == "round" or (function.id == "sum" and len(node.args) == 1)
                return "number" if is_number and not node.keywords else _RESULT_OF_BUILTIN.get(function.id)
            case ast.Call(func=ast.Attribute(value=owner, attr=method)) if not self._is_imported(owner):
                return _USUAL_RESULT_OF_METHOD.get(method)
            case ast.BinOp(op=ast.Add() | ast.Mult(), left=left, right=right):
                seen = {*self.kinds_seen.get(left, ()), *self.kinds_seen.get(right, ())}
                return next((kind for kind in _JOINABLE_KINDS if kind in seen), None)
            case ast.Name():
                match self._index.bindings_of(node):
                    case [ast.arg(annotation=ast.Name(id=name) | ast.Subscript(value=ast.Name(id=name)))]:
                        return name.lower() if name.lower() in _ANNOTATED_KINDS else None
        return None

    def _is_imported(self, node: ast.expr) -> bool:
        """Whether a dotted name starts with an import, as in `os.path.split`, which is no method."""
        while isinstance(node, ast.Attribute):
            node = node.value
        return isinstance(node, ast.Name) and node.id in self._index.imports
