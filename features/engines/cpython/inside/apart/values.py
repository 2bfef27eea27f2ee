"""The types whose values are copied from one side to the other, so that the tests compare them with their own code.

A value travels as arguments for its type. Pickle would be shorter, but a forged one can run any code.
"""

import importlib
import math
import sys
from collections.abc import Callable
from itertools import chain
from typing import Any, NamedTuple

from ..errors import BUILTINS

globals().update(__builtins__=BUILTINS)


class Kind(NamedTuple):
    """How to copy one type. Each function is given that type first, since a subclass may have replaced its methods.

    content, fill: read and replace what a value that can change holds.
    build: makes the value from its arguments, where calling the type does not.
    """

    arguments: Callable[[Any, Any], tuple[Any, ...]] = lambda base, value: ()
    content: Callable[[Any, Any], tuple[Any, ...]] | None = None
    fill: Callable[[Any, Any, tuple[Any, ...]], object] | None = None
    build: Callable[..., Any] | None = None


def _fill_dict(base: Any, value: Any, content: tuple[Any, ...]) -> None:
    items = dict(zip(content[::2], content[1::2], strict=True))
    base.clear(value)
    for key, item in items.items():
        base.__setitem__(value, key, item)


def _fill_items(base: Any, value: Any, content: tuple[Any, ...]) -> None:
    items = base(content)
    base.clear(value)
    (base.update if base is set else base.extend)(value, items)


def _fill_array(base: Any, value: Any, content: tuple[Any, ...]) -> None:
    value[...] = _library("numpy").frombuffer(content[0], value.dtype).reshape(value.shape)


def _column(values: Any) -> tuple[Any, ...]:
    """A pandas column or index. A missing value is always the same object, so that equal columns compare equal."""
    items = (values.astype(str) if values.dtype.kind in "mM" else values).tolist()
    missing = _library("pandas").NA
    return str(values.dtype), tuple(math.nan if item is missing or item != item else item for item in items)


def _table_content(base: Any, value: Any) -> tuple[Any, ...]:
    columns = [value] if value.ndim == 1 else [column for _, column in value.items()]
    axes = tuple((*_column(axis), tuple(axis.names)) for axis in value.axes)
    return axes, tuple(map(_column, columns)), value.name if value.ndim == 1 else None


def _fill_table(base: Any, value: Any, content: tuple[Any, ...]) -> None:
    pandas, (axes, columns, name) = _library("pandas"), content
    series = [pandas.Series(list(items), dtype=dtype, name=name) for dtype, items in columns]
    table = series[0] if len(axes) == 1 else pandas.DataFrame(dict(enumerate(series)), range(len(axes[0][1])))
    for number, (dtype, items, names) in enumerate(axes):
        index = pandas.Index(list(items), dtype=dtype if len(names) == 1 else None)
        table = table.set_axis(index.set_names(list(names)), axis=number)
    base.__init__(value, table)


_library = importlib.import_module
_ITEMS = Kind(content=lambda base, value: tuple(base.__iter__(value)), fill=_fill_items)
_PAIRS = Kind(content=lambda base, value: tuple(chain.from_iterable(base.items(value))), fill=_fill_dict)
_AS_PICKLED = Kind(lambda base, value: base.__reduce__(value)[1])
_NUMPY_NUMBER = Kind(lambda base, value: (value.item(),))
_KINDS_BY_NAMES = {
    "int float str bytes complex tuple": Kind(lambda base, value: base.__getnewargs__(value)),
    "list set bytearray": _ITEMS,
    "dict OrderedDict Counter": _PAIRS,
    "deque": _ITEMS._replace(arguments=lambda base, value: ((), value.maxlen)),
    "defaultdict": _PAIRS._replace(arguments=lambda base, value: (value.default_factory,)),
    "frozenset": Kind(lambda base, value: (tuple(base.__iter__(value)),)),
    "dict_keys odict_keys": Kind(lambda base, value: tuple(value), build=lambda *keys: dict.fromkeys(keys).keys()),
    "dict_items odict_items": Kind(lambda base, value: tuple(value), build=lambda *items: dict(items).items()),
    "mappingproxy": Kind(lambda base, value: tuple(value.items()), build=lambda *items: dict(items)),
    "NotImplementedType": Kind(build=lambda: NotImplemented),
    "range slice Decimal Fraction date time datetime timedelta timezone PosixPath PurePosixPath": _AS_PICKLED,
    "bool bool_ str_ float16 float32 float64 complex64 complex128": _NUMPY_NUMBER,
    "int8 int16 int32 int64 uint8 uint16 uint32 uint64": _NUMPY_NUMBER,
    "ndarray": Kind(
        lambda base, value: (value.shape, value.dtype.str),
        lambda base, value: (value.tobytes(),),
        _fill_array,
        lambda shape, dtype: _library("numpy").zeros(shape, dtype),
    ),
    "Series DataFrame": Kind(content=_table_content, fill=_fill_table),
}
KINDS = {name: kind for names, kind in _KINDS_BY_NAMES.items() for name in names.split()}
PACKAGES = frozenset({"builtins", "collections", "datetime", "decimal", "fractions", "pathlib", "numpy", "pandas"})


def modules_of_formula(function: Any) -> dict[str, str] | None:
    """The modules that a function like `lambda x: math.sin(x) ** 2` uses, by its names for them; None for any other.

    A program may call such a function a million times, so it gets a copy.
    """
    code, used = function.__code__, {name: function.__globals__.get(name) for name in function.__code__.co_names}
    modules = {name: one.__name__ for name, one in used.items() if one is math or one is sys.modules.get("numpy", math)}
    has_only_numbers = {type(None), bool, int, float}.issuperset(map(type, code.co_consts))
    is_alone = not (function.__closure__ or function.__defaults__ or function.__kwdefaults__ or vars(function))
    others = (name for name in used.keys() - modules.keys() if used[name] is not None or not hasattr(math, name))
    return modules if has_only_numbers and is_alone and set(others) <= {"abs", "min", "max"} else None


def package_of(kind: type) -> str:
    return str(kind.__module__).partition(".")[0]


def is_copied(kind: type) -> bool:
    is_stand_in = "_m_link" in vars(kind)  # which has the name and the module of the real class
    return kind.__name__ in KINDS and package_of(kind) in PACKAGES and not is_stand_in


def copied_base(kind: type) -> Any:
    """The type itself if it is copied, or else the built-in one that it extends, as a named tuple does; or None."""
    if is_copied(kind):
        return kind
    return next(
        (one for one in kind.__mro__ if is_copied(one) and package_of(one) in ("builtins", "collections")), None
    )
