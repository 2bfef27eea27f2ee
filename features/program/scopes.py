"""One index of a program's scopes and names: where each name gets its values, and where it is read."""

import ast
from collections import defaultdict
from functools import lru_cache

from misstep.features.program.caching import cached_property
from misstep.features.program.program import MEASURED_TOGETHER
from misstep.features.program.walking import descendants

Variable = tuple[ast.AST, str]
"""The scope that gives a name its values, and the name."""

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef, ast.Module)
_FIELD_WITH_BOUND_NAME: dict[type, str] = {
    ast.arg: "arg",
    ast.FunctionDef: "name",
    ast.AsyncFunctionDef: "name",
    ast.ClassDef: "name",
    ast.ExceptHandler: "name",
    ast.MatchAs: "name",
    ast.MatchStar: "name",
    ast.MatchMapping: "rest",
}


def name_bound_by(node: ast.AST) -> str | None:
    """The name that this node itself assigns, deletes, defines, imports or captures, if any."""
    if isinstance(node, ast.Name):
        return None if isinstance(node.ctx, ast.Load) else node.id
    if isinstance(node, ast.alias):
        return None if node.name == "*" else node.asname or node.name.partition(".")[0]
    field = _FIELD_WITH_BOUND_NAME.get(type(node))
    return getattr(node, field) if field else None


def names_bound_in(node: ast.AST) -> list[str]:
    """The names that a node and everything inside it bind, in the order of `ast.walk`."""
    return [name for name in map(name_bound_by, (node, *descendants(node).nodes)) if name]


class ScopeIndex:
    """The scopes and names of a syntax tree, read in one pass.

    A scope is the module, a class, a function or a lambda, with its signature. A comprehension counts as part of the
    scope around it, and `global` and `nonlocal` are not followed.

    Attributes
    ----------
    bindings : the nodes that give each variable a value, imports aside.
    reads : the nodes that read each name, in any scope, in the order of their lines.
    imports : the dotted name that each imported name stands for. A star import is filed under "*".

    Examples
    --------
    >>> index = ScopeIndex(ast.parse("import numpy as np\\ndef double(n):\\n    return 2 * n"))
    >>> index.bound_names, index.imports
    (('double', 'np', 'n'), {'np': 'numpy'})
    >>> index.variable(index.reads["n"][0])[0].name
    'double'
    """

    def __init__(self, tree: ast.Module) -> None:
        self.tree = tree
        self.imports: dict[str, str] = {}
        self._scope_of: dict[ast.AST, ast.AST] = {tree: tree}
        bindings: defaultdict[Variable, list[ast.AST]] = defaultdict(list)
        reads: defaultdict[str, list[ast.Name]] = defaultdict(list)
        bound_names = []
        nodes, parents, _ = descendants(tree)
        for node, parent in zip(nodes, parents, strict=True):
            scope = self._scope_of[node] = parent if isinstance(parent, _SCOPES) else self._scope_of[parent]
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
        """Every name that is bound in any scope, the least nested first."""

    def _note_import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            name = name_bound_by(alias) or "*"
            if isinstance(node, ast.ImportFrom):
                self.imports[name] = f"{'.' * node.level}{node.module or ''}.{alias.name}"
            else:
                self.imports[name] = alias.name if alias.asname else name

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

    @cached_property
    def function_locals(self) -> frozenset[str]:
        """The variables that any function assigns. A parameter or an inner function alone does not count."""
        return frozenset(
            name
            for (scope, name), nodes in self.bindings.items()
            if isinstance(scope, ast.FunctionDef | ast.AsyncFunctionDef)
            and any(isinstance(node, ast.Name) for node in nodes)
        )


@lru_cache(maxsize=MEASURED_TOGETHER)
def scopes_of(tree: ast.Module) -> ScopeIndex:
    """The shared index of this tree."""
    return ScopeIndex(tree)
