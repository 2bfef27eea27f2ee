"""Advice for a name that nothing in the program defines, shared by flow analysis and the dry run."""

import builtins
from collections.abc import Iterable

from misstep.features.core.causes import Advice, advise
from misstep.features.core.spelling import similar_names

_FOREIGN_CONSTANTS = {"true": "True", "false": "False", "null": "None", "none": "None"}
_COMMON_MODULES = frozenset(
    {"ast", "collections", "functools", "heapq", "itertools", "math", "os", "random", "re", "string", "sys"}
)
_BUILTINS = tuple(name for name in dir(builtins) if not name.startswith("_"))


def explain_undefined(name: str, defined: Iterable[str]) -> Advice:
    if name in _COMMON_MODULES:
        return advise("missing-import", name=name)
    if name in _FOREIGN_CONSTANTS:
        return advise("misspelt-name", name=name, meant=_FOREIGN_CONSTANTS[name])
    # NOME is no slip for None, though Print is one for print.
    builtins_alike = (one for one in _BUILTINS if not name.isupper() or one.lower() == name.lower())
    if near := similar_names(name, (*defined, *builtins_alike)):
        return advise("misspelt-name", name=name, meant=near[0])
    return advise("undefined-name", name=name)
