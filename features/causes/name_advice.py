"""Advice for a name that nothing in the program defines, shared by flow analysis and the dry run."""

import ast
import builtins
import math
from collections.abc import Iterable
from functools import lru_cache

from misstep.features.causes.catalogue import Advice, advise
from misstep.features.program.index import TreeIndex
from misstep.features.program.spelling import similar_names

_FOREIGN_CONSTANTS = {"true": "True", "false": "False", "null": "None", "none": "None"}
COMMON_MODULES = frozenset(
    {"ast", "collections", "functools", "heapq", "itertools", "math", "os", "random", "re", "string", "sys"}
)
MODULE_OF = {name: "math" for name in dir(math) if len(name) > 1 and not name.startswith("_")}
MODULE_OF |= dict.fromkeys(("randint", "randrange", "shuffle"), "random")
MODULE_OF |= dict.fromkeys(("Counter", "defaultdict", "deque"), "collections")
_BUILTINS = tuple(name for name in dir(builtins) if not name.startswith("_"))


def explain_undefined(name: str, defined: Iterable[str], index: TreeIndex, line: int) -> Advice:
    if _is_member_of_class_around(name, index, line):
        return advise("missing-self", name=name)
    if name in COMMON_MODULES:
        return advise("missing-import", name=name)
    if name in _FOREIGN_CONSTANTS:
        return advise("misspelt-name", name=name, meant=_FOREIGN_CONSTANTS[name])
    # In `timer = Timer()` or `for name in names`, what the line is about to set is no suggestion.
    set_here = _first_set_on(index, line)
    defined = [other for other in defined if other not in set_here]
    if name in MODULE_OF and not similar_names(name, defined):
        return advise("missing-import", "member", name=name, module=MODULE_OF[name])
    # NOME is no slip for None, though Print is one for print.
    builtins_alike = (one for one in _BUILTINS if not name.isupper() or one.lower() == name.lower())
    if near := similar_names(name, (*defined, *builtins_alike)):
        return advise("misspelt-name", name=name, meant=near[0])
    return advise("undefined-name", name=name)


def explain_deleted(name: str, index: TreeIndex, line: int) -> Advice | None:
    """Advice if the last thing done to the name above this line was to delete it."""
    use = next((node for node in index.reads.get(name, ()) if node.lineno == line), None)
    above = (
        [node for node in index.bindings_of(use) if isinstance(node, ast.Name) and node.lineno < line] if use else []
    )
    last = max(above, key=lambda node: node.lineno, default=None)
    if last and isinstance(last.ctx, ast.Del):
        return advise("used-before-set", "deleted", name=name, line=last.lineno)
    return None


@lru_cache(maxsize=8)  # one line can hold thousands of unknown names
def _first_set_on(index: TreeIndex, line: int) -> set[str]:
    """The variables that get their first value on this line, a comprehension's aside."""
    usable_at_once = {part for node in index.all(ast.comprehension) for part in ast.walk(node.target)}
    return {
        name
        for (_, name), nodes in index.bindings.items()
        if isinstance(first := min(nodes, key=lambda node: getattr(node, "lineno", 0)), ast.Name)
        and first.lineno == line
        and first not in usable_at_once
    }


def _is_member_of_class_around(name: str, index: TreeIndex, line: int) -> bool:
    for use in index.reads.get(name, ()):
        method = index.scope(use)
        owner = index.scope(method)
        if use.lineno == line and isinstance(method, ast.FunctionDef) and isinstance(owner, ast.ClassDef):
            stored = (node for node in ast.walk(owner) if isinstance(node, ast.Attribute))
            attributes = {node.attr for node in stored if isinstance(node.ctx, ast.Store)}
            return (owner, name) in index.bindings or name in attributes
    return False
