"""The one index of a program's tree: each node's parent and scope, and where each name is set and read."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Any, TypeVar

from misstep.features.program.caching import cached_property
from misstep.features.program.nodes import FUNCTIONS, constants_in, last_name, name_bound_by
from misstep.features.program.walking import Descendants

Node = TypeVar("Node", bound=ast.AST)
Variable = tuple[ast.AST, str]
"""The scope that gives a name its values, and the name."""

_MOST_BINDINGS = 20
_SCOPES = (*FUNCTIONS, ast.Lambda, ast.ClassDef, ast.Module)
# The parser shares one instance of each, so they have no parent of their own.
_OPERATORS = (ast.operator, ast.unaryop, ast.boolop, ast.cmpop)


class TreeIndex:
    """Built once for each program, when `Program.index` is first asked for.

    A scope is the module, a class, a function or a lambda, with its signature. A comprehension counts as part of the
    scope around it, and `global` and `nonlocal` are not followed.

    Attributes
    ----------
    parent : the node that holds each node, operators aside, in the order of `ast.walk`.
    bindings : the nodes that give each variable a value, imports aside.
    reads : the nodes that read each name, in any scope, in the order of their lines.
    imports : the dotted name that each imported name stands for. A star import is filed under "*".
    bound_names : every name that is bound in any scope, the least nested first.

    Examples
    --------
    >>> from misstep.features.program.program import Program
    >>> index = Program("import numpy as np\\ndef double(n):\\n    return 2 * n").index
    >>> index.bound_names, index.imports
    (('double', 'np', 'n'), {'np': 'numpy'})
    >>> [type(node).__name__ for node in index.ancestors(index.reads["n"][0])]
    ['BinOp', 'Return', 'FunctionDef', 'Module']
    """

    def __init__(self, tree: ast.Module, below: Descendants) -> None:
        self.tree = tree
        pairs = zip(below.nodes, below.parents, strict=True)
        self.parent = {node: parent for node, parent in pairs if not isinstance(node, _OPERATORS)}
        self.imports: dict[str, str] = {}
        self._scope_of: dict[ast.AST, ast.AST] = {tree: tree}
        self._of_type: dict[type, list[Any]] = {ast.Module: [tree]}
        bindings: defaultdict[Variable, list[ast.AST]] = defaultdict(list)
        reads: defaultdict[str, list[ast.Name]] = defaultdict(list)
        bound_names = []
        for node, parent in self.parent.items():
            scope = self._scope_of[node] = parent if isinstance(parent, _SCOPES) else self._scope_of[parent]
            self._of_type.setdefault(type(node), []).append(node)
            if name := name_bound_by(node):
                bound_names.append(name)
                if not isinstance(node, ast.alias):
                    bindings[scope, name].append(node)
            elif isinstance(node, ast.Name):
                reads[node.id].append(node)
            elif isinstance(node, ast.Import | ast.ImportFrom):
                self._note_import(node)
        self.bindings = dict(bindings)
        self.reads = {name: sorted(uses, key=lambda use: use.lineno) for name, uses in reads.items()}
        self.bound_names = tuple(dict.fromkeys(bound_names))

    def _note_import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            name = name_bound_by(alias) or "*"
            if isinstance(node, ast.ImportFrom):
                self.imports[name] = f"{'.' * node.level}{node.module or ''}.{alias.name}"
            else:
                self.imports[name] = alias.name if alias.asname else name

    def all(self, *kinds: type[Node]) -> list[Node]:
        """The nodes of exactly these types, one type after another, each in the order of `ast.walk`."""
        return [node for kind in kinds for node in self._of_type.get(kind, ())]

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        """The nodes that hold a node, from its parent up to the module."""
        while node is not self.tree:
            node = self.parent[node]
            yield node

    @cached_property
    def place(self) -> dict[ast.AST, tuple[list[Any], int]]:
        """For each member of a list, such as a block, the list and its position there."""
        return {
            member: (members, position)
            for node in dict.fromkeys(self.parent.values())
            for _, members in ast.iter_fields(node)
            if isinstance(members, list)
            for position, member in enumerate(members)
            if member in self.parent
        }

    def scope(self, node: ast.AST) -> ast.AST:
        """The nearest scope around a node. The module is its own."""
        return self._scope_of[node]

    def variable(self, name: ast.Name) -> Variable:
        """The variable that a name refers to: that of the nearest scope which binds it, or else the module's."""
        scope = self._scope_of[name]
        while (scope, name.id) not in self.bindings and scope is not self.tree:
            scope = self._scope_of[scope]
        return scope, name.id

    def bindings_of(self, name: ast.Name) -> list[ast.AST]:
        """The nodes that give values to the variable that a name refers to."""
        return self.bindings.get(self.variable(name), [])

    def reads_of(self, variable: Variable) -> list[ast.Name]:
        return self._reads_by_variable.get(variable, [])

    @cached_property
    def _reads_by_variable(self) -> dict[Variable, list[ast.Name]]:
        reads = defaultdict(list)
        for read in chain.from_iterable(self.reads.values()):
            reads[self.variable(read)].append(read)
        return reads

    def users_of(self, definition: ast.FunctionDef | ast.ClassDef) -> set[ast.AST]:
        """The other top-level statements that use a top-level function or class."""
        return {[*self.ancestors(read)][-2] for read in self.reads_of((self.tree, definition.name))} - {definition}

    def value_of(self, node: ast.expr) -> ast.expr:
        """What is assigned to a variable that is set only once, here or in the module; else the node itself."""
        if isinstance(node, ast.Name):
            bindings = self.bindings.get((self.scope(node), node.id)) or self.bindings.get((self.tree, node.id)) or []
            if len(bindings) == 1 and isinstance(assignment := self.parent[bindings[0]], ast.Assign):
                return assignment.value
        return node

    def constants_behind(self, node: ast.expr) -> list[Any]:
        """The constants in an expression or, for a variable, those that its scope sets it to outside any block."""
        if not isinstance(node, ast.Name):
            return constants_in(node)
        scope = self.scope(node)
        statements = (self.parent[binding] for binding in self.bindings.get((scope, node.id), [])[:_MOST_BINDINGS])
        values = (one.value for one in statements if isinstance(one, ast.Assign) and self.parent[one] is scope)
        return [value.value for value in values if isinstance(value, ast.Constant)]

    @cached_property
    def calls(self) -> dict[str, list[ast.Call]]:
        """The calls of each name, whether as a function or as a method."""
        calls = defaultdict(list)
        for call in self.all(ast.Call):
            calls[last_name(call)].append(call)
        return dict(calls)

    def variables_of(self, scope: ast.AST) -> list[str]:
        """A scope's parameters and variables, without the functions and classes that it defines."""
        return self._variables.get(scope, [])

    @cached_property
    def _variables(self) -> dict[ast.AST, list[str]]:
        variables = defaultdict(list)
        for (scope, name), bindings in self.bindings.items():
            if isinstance(bindings[0], ast.Name | ast.arg):
                variables[scope].append(name)
        return variables

    @cached_property
    def stored_attributes(self) -> frozenset[str]:
        """The names of the attributes that are assigned anywhere, on any object."""
        return frozenset(node.attr for node in self.all(ast.Attribute) if isinstance(node.ctx, ast.Store))

    @cached_property
    def function_locals(self) -> frozenset[str]:
        """The variables that any function assigns. A parameter or an inner function alone does not count."""
        return frozenset(
            name
            for (scope, name), nodes in self.bindings.items()
            if isinstance(scope, FUNCTIONS) and any(isinstance(node, ast.Name) for node in nodes)
        )
