"""What Monty lacks, so that "cannot run here" is never taken for "the program failed"."""

import builtins
import collections
import datetime
import decimal
import importlib
import re
import sys
from functools import lru_cache

from misstep.features.engines.monty import shims

NATIVE_MODULES = frozenset(
    "bisect collections copy dataclasses datetime decimal functools itertools json math os pathlib random re "  # noqa: SIM905
    "statistics time typing".split()
)
BUILTINS = frozenset(
    "abs all any bin bool bytes chr complex dict divmod enumerate eval exec exit filter float format frozenset "  # noqa: SIM905
    "getattr hasattr hash hex id input int isinstance iter len list map max min next object oct open ord pow print "
    "quit range repr reversed round set slice sorted str sum tuple type zip".split()
)
"""Those that Monty has, or is given, and that a program might reuse as the name of a variable."""

_TYPES: dict[str, type] = {
    kind.__name__: kind
    for kind in (
        *(str, bytes, int, float, bool, complex, list, tuple, dict, set, frozenset, range, type, type(lambda: 0)),
        *(collections.deque, collections.Counter, collections.defaultdict, decimal.Decimal, re.Match, re.Pattern),
        *(datetime.date, datetime.datetime, datetime.timedelta),
    )
}
_MISSING_ATTRIBUTE = re.compile(r"(module |type object )?'([\w.]+)' (?:object )?has no attribute '(\w+)'")
_ADMISSION = re.compile(r"[Mm]onty|not yet|not (currently )?implemented")
_STAND_IN = re.compile(rf"{shims.ABSENT_MODULE}|'_m_std")
_REFUSED_TYPES = ("cannot create 'object' instances", "metaclass conflict")
_QUOTED = re.compile(r"(?<!\w)'[^']*'")  # the program's own names and data, which may say anything


@lru_cache(maxsize=64)
def public_names(module: str) -> frozenset[str] | None:
    """What CPython's module offers. A student's text chooses the name, so only known modules are imported."""
    if module not in NATIVE_MODULES and module not in shims.MODULES:
        return None
    return frozenset(name for name in dir(importlib.import_module(module)) if not name.startswith("_"))


def is_no_submodule(name: str) -> bool:
    """Whether this is like `math.sqrt`, which CPython refuses to import."""
    package, dot, _ = name.partition(".")
    if not dot or public_names(package) is None:
        return False
    return not hasattr(importlib.import_module(package), "__path__") and name not in sys.modules


def is_gap(exception: str, message: str, source: str) -> bool:
    """Whether Monty raised this where CPython might well have gone on."""
    if _STAND_IN.search(message) or _ADMISSION.search(_QUOTED.sub("", message)):
        return True
    match exception:
        case "NotImplementedError":
            return exception not in source
        case "PermissionError" | "OSError":
            return True
        case "RuntimeError":
            return "changed size" not in message and exception not in source
        case "NameError" | "UnboundLocalError":
            if "exec(" in source:  # names that it defines do not reach a function's locals, as ours are
                return True
            name = re.search(r"'(\w+)'", message)
            return name is not None and name[1] not in BUILTINS and hasattr(builtins, name[1])
        case "AttributeError":
            return _cpython_has_attribute(message)
        case "ImportError":
            wanted = re.search(r"cannot import name '(\w+)' from '(\w+)'", message)
            return wanted is None or wanted[1] in (public_names(wanted[2]) or {wanted[1]})
        case "ValueError":  # CPython reads the digits of every script
            return any(character.isdecimal() and not character.isascii() for character in message)
        case "TypeError":
            return message.startswith(_REFUSED_TYPES) or _needs_a_protocol(message, source)
        case "RecursionError":
            return "setrecursionlimit" in source
    return False


def _cpython_has_attribute(message: str) -> bool:
    missing = _MISSING_ATTRIBUTE.match(message)
    if missing is None:
        return False
    if message.startswith("'function' object") and "for setting" in message:
        return True
    kind, owner, name = missing.groups()
    owner = owner.rpartition(".")[2]
    if name.startswith("__") and name.endswith("__") and owner not in _TYPES:
        return True
    if kind == "module " or owner.startswith("_m_"):
        names = public_names(owner.removeprefix("_m_"))
        return names is None or name in names or name == "_exit"
    return owner == "module" or (owner in _TYPES and hasattr(_TYPES[owner], name))


def _needs_a_protocol(message: str, source: str) -> bool:
    if "is not an iterator" in message:  # generator expressions are lists in Monty
        return re.search(r"\([^\n]*\bfor\b", source) is not None
    classes = re.findall(r"\bclass\s+(\w+)", source)
    return any(f"'{name}'" in message for name in classes) and bool(re.search(r"def __(?!init__)\w+__", source))
