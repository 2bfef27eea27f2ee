"""Takes the place of a class, or of an instance, that the other side has.

A stand-in class has the same name and the same family tree, which ends in real built-in classes. So `isinstance` and
`except` work as usual, and the stand-in for a named tuple is a tuple that holds the same items.
"""

import builtins
import io
import itertools
import re
import types
from collections.abc import Callable
from typing import Any, Protocol

from ..errors import BUILTINS
from .values import copied_base

globals().update(__builtins__=BUILTINS)

_ARITHMETIC = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor"
_PROTOCOLS = (
    "repr str format bytes hash bool int float complex index round floor ceil trunc abs neg pos invert "
    "len iter next reversed getitem setitem delitem call enter exit get set dir"
)
OPERATORS = frozenset(
    [f"__{side}{name}__" for name in _ARITHMETIC.split() for side in ("", "r", "i")]
    + [f"__{name}__" for name in ("eq", "lt", "le", "gt", "ge", "contains")]
)
"""They are given a second value, which may be the one that a test expects. `!=` is always the opposite of `==`."""
SPECIAL_METHODS = OPERATORS | {f"__{name}__" for name in _PROTOCOLS.split()}
# These would let an object decide what pytest collects, or what numpy reads and compares. The others are Python's own.
_NEVER_PASSED_ON = re.compile(r"__(?:test__|array|class__|copy__|deepcopy__|traceback|cause|context|suppress|notes)")
_OF_THE_CLASS = frozenset({"__name__", "__qualname__", "__module__", "__mro__", "__bases__", "__dict__", "mro"})
_TOLD_BY_ISINSTANCE = {
    (kind.__module__, kind.__name__): kind
    for module in (builtins, types, io, itertools, re)
    for kind in vars(module).values()
    if isinstance(kind, type) and not copied_base(kind) and not issubclass(kind, type | BaseException)
}


class Asker(Protocol):
    def ask(self, operation: str, *arguments: Any) -> Any: ...

    def call_method(self, instance: Any, owner: type, name: str, arguments: tuple[Any, ...], named: Any) -> Any: ...

    def is_asked_for(self, name: str) -> bool: ...


def is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def _link(kind: type) -> Asker:
    link: Asker = type.__getattribute__(kind, "_m_link")
    return link


class StandInClass(type):
    def __new__(cls, name: str, bases: tuple[type, ...], members: dict[str, Any]) -> Any:
        """A class that extends a stand-in is made on the side that has the real one."""
        cell = members.pop("__classcell__", types.CellType())  # where `super()` looks
        members.pop("__classdictcell__", None)  # from 3.12, where annotations look
        link = _link(next(base for base in bases if isinstance(base, StandInClass)))
        cell.cell_contents = link.ask("call", type, (name, bases, members), ())
        return cell.cell_contents

    def __call__(cls, /, *arguments: Any, **named: Any) -> Any:
        return _link(cls).ask("call", cls, arguments, tuple(named.items()))

    def __getattribute__(cls, name: str) -> Any:
        if name in _OF_THE_CLASS or _NEVER_PASSED_ON.match(name):
            return type.__getattribute__(cls, name)
        return _link(cls).ask("get", cls, name)

    def __setattr__(cls, name: str, value: Any) -> None:
        """A patch is undone with what the stand-in class had under that name, which stands for the real member."""
        originals = cls.__dict__["_m_originals"]
        if name in cls.__dict__ and name not in originals:
            originals[name] = _link(cls).ask("get", cls, "__dict__").get(name)
        _link(cls).ask("set", cls, name, originals[name] if name in originals and value is vars(cls)[name] else value)

    def __delattr__(cls, name: str) -> None:
        _link(cls).ask("delete", cls, name)

    def __bool__(cls) -> bool:
        return True

    def __iter__(cls) -> Any:  # this and the next two are for enumerations
        return _link(cls).ask("call", iter, (cls,), ())

    def __len__(cls) -> Any:
        return _link(cls).ask("call", len, (cls,), ())

    def __getitem__(cls, key: Any) -> Any:
        return cls.__members__[key]


def stand_in_class(link: Asker, module: str, name: str, bases: tuple[type, ...], methods: dict[str, bool]) -> type:
    """`methods` has the names in the real class, each with False if its value is None, as `__hash__` may be."""
    base = next(filter(None, map(copied_base, bases)), None)
    # Unless the tests ask for the class, a subclass of float, say, is no more than the number that it holds.
    plain_names = frozenset(dir(base) if base and not link.is_asked_for(name) else ()) - {"__repr__", "__str__"}

    def passed_on(method: str) -> Callable[..., Any]:
        return lambda self, /, *arguments, **named: link.call_method(self, made, method, arguments, named)

    def get(self: Any, attribute: str) -> Any:
        if attribute in plain_names or _NEVER_PASSED_ON.match(attribute):
            return object.__getattribute__(self, attribute)
        return link.ask("get", self, attribute)

    members: dict[str, Any] = {
        method: passed_on(method) if is_set else None
        for method, is_set in methods.items()
        if method not in plain_names and (method in SPECIAL_METHODS or method == "__init__" or not is_dunder(method))
    }
    members.update(
        __module__=module,
        __class__=property(lambda self: _TOLD_BY_ISINSTANCE.get((module, name), type(self))),
        __getattribute__=get,
        __setattr__=_set,
        __delattr__=lambda self, attribute: link.ask("delete", self, attribute),
        __copy__=lambda self: link.ask("copy", self),
        __deepcopy__=lambda self, memo: link.ask("deepcopy", self),
        _m_link=link,
        _m_originals={},
    )
    made: type = type.__new__(StandInClass, name, bases, members)
    return made


def _set(self: Any, attribute: str, value: Any) -> None:
    if _NEVER_PASSED_ON.match(attribute):
        object.__setattr__(self, attribute, value)
    else:
        _link(type(self)).ask("set", self, attribute, value)
