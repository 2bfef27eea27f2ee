"""The messages between the two sides. All that a transport must offer is a stream of bytes each way.

In a message, a number or a text is itself, and any other value is a list that starts with a tag. An object that has
crossed gets a number, by which it is known from then on: positive if the tests had it first, and else negative.

A list, or any other copied value that can change, then exists on both sides. Each side remembers what it last held,
and sends the content of those that differ with its next message. So changed arguments and aliases behave as usual.
Once one side has no more use for such a value, both stop watching it.
"""

import copy
import itertools
import marshal
import operator
import os
import pickle
import sys
import threading
import types
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from pathlib import Path
from typing import IO, Any, NoReturn

from ..errors import BUILTINS
from .stand_ins import StandInClass, stand_in_class
from .values import KINDS, PACKAGES, copied_base, is_copied, modules_of_formula, package_of

globals().update(__builtins__=BUILTINS)

RETURN, RAISE = "return", "raise"
_SCALARS = frozenset({type(None), bool, int, float, str, bytes})
_NAMEABLE = (type, types.ModuleType, types.FunctionType, types.BuiltinFunctionType, types.MethodDescriptorType)
_ALWAYS_PASSED_ON = {"__repr__": True, "__str__": True, "__dir__": True}


class _DataOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError("a message holds only plain data")


def _call_method(instance: Any, owner: type, name: str, arguments: tuple[Any, ...], named: Any) -> Any:
    member = next(vars(kind)[name] for kind in owner.__mro__ if name in vars(kind))
    bind = getattr(type(member), "__get__", None)
    return (bind(member, instance, type(instance)) if bind else member)(*arguments, **dict(named))


class Link(ABC):
    """One side's end. `sign` is that of the numbers that it gives."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes], sign: int) -> None:
        self._incoming, self._outgoing, self._sign = incoming, outgoing, sign
        self.folder = os.getcwd()  # noqa: PTH109
        self._next_number = itertools.count(sign, sign).__next__
        self._objects: dict[int, Any] = {}
        self._numbers: dict[int, int] = {}  # by the object's id
        self._descriptions: dict[int, list[Any]] = {}  # of this side's objects
        self._contents: dict[int, tuple[Any, ...]] = {}  # as both sides last had them
        self._unsent: list[int] = []
        self._reading = 0
        self._turn = threading.RLock()
        self.makers: dict[str, Callable[..., Any]] = {
            "class": self._class,
            "copy": self._copy,
            "instance": self._instance,
        }
        self.operations: dict[str, Callable[..., Any]] = {
            "call": lambda function, arguments, named: function(*arguments, **dict(named)),
            "method": _call_method,
            "get": getattr,
            "set": setattr,
            "delete": delattr,
            "copy": copy.copy,
            "deepcopy": copy.deepcopy,
        }

    @abstractmethod
    def news(self, kind: str, body: Any) -> tuple[Any, ...]:
        """What has changed around this side, to go with this message."""

    @abstractmethod
    def take_news(self, *news: Any) -> None: ...

    @abstractmethod
    def find(self, module: str, name: str) -> Any:
        """This side's own copy of something in a library, or None if a stand-in must do."""

    @abstractmethod
    def give_up(self, error: Exception) -> NoReturn:
        """Ends the process, since the other side has gone or a message could not be made or read."""

    def is_asked_for(self, name: str) -> bool:
        """Whether a class of this name keeps its own methods where it extends a built-in one."""
        return True

    def call_method(self, instance: Any, owner: type, name: str, arguments: tuple[Any, ...], named: Any) -> Any:
        return self.ask("method", instance, owner, name, arguments, tuple(named.items()))

    def perform(self, operation: str, arguments: tuple[Any, ...]) -> Any:
        return self.operations[operation](*arguments)

    def ask(self, operation: str, *arguments: Any) -> Any:
        with self._turn:
            self.send(operation, arguments)
            return self.serve()

    def serve(self) -> Any:
        """Answers requests until a reply comes."""
        while True:
            kind, body = self.receive()
            if kind == RETURN:
                return body
            if kind == RAISE:
                raise body
            try:
                kind, body = RETURN, self.perform(kind, body)
            except BaseException as error:
                kind, body = RAISE, error
            self.send(kind, body)

    def send(self, kind: str, body: Any) -> None:
        try:
            news = self.news(kind, body)
            unused = [] if self._reading else [number for number in self._contents if self._is_unused(number)]
            self._unsent = [number for number in self._contents if self._has_changed(number)]
            encoded, contents = self._encode((body, news)), []
            for number in self._unsent:  # it grows as lists are found within lists
                self._contents[number] = content = self._content(number)
                contents.append((self._encode(self._objects[number]), self._encode(content)))
            self._outgoing.write(pickle.dumps((kind, encoded, contents, unused)))
            self._outgoing.flush()
            self._forget(unused)
        except Exception as error:
            self.give_up(error)

    def receive(self) -> tuple[str, Any]:
        self._reading += 1  # filling a set can ask the other side for a hash
        try:
            kind, encoded, contents, unused = _DataOnly(self._incoming).load()
            body, news = self._decode(encoded)
            for value, content in reversed([(self._decode(one), self._decode(other)) for one, other in contents]):
                number, base = self._numbers[id(value)], copied_base(type(value))
                del self._contents[number]
                KINDS[base.__name__].fill(base, value, content)  # type: ignore[misc]
                self._contents[number] = self._content(number)
            self._forget(unused)
            self.take_news(*news)
        except Exception as error:
            self.give_up(error)
        self._reading -= 1
        return kind, body

    def is_own(self, value: Any) -> bool:
        """Whether it is an object of this side's that the other has been given."""
        return self._numbers.get(id(value), 0) * self._sign > 0

    def is_from_library(self, value: Any) -> bool:
        name = value.__name__ if isinstance(value, types.ModuleType) else value.__module__
        file = vars(sys.modules[name]).get("__file__") or "/" if name in sys.modules and name != "__main__" else ""
        return file.startswith("/") and not file.startswith(f"{self.folder}/")

    def _content(self, number: int) -> tuple[Any, ...]:
        base = copied_base(type(self._objects[number]))
        return KINDS[base.__name__].content(base, self._objects[number])  # type: ignore[misc]

    def _has_changed(self, number: int) -> bool:
        before, now = self._contents[number], self._content(number)
        if package_of(type(self._objects[number])) in ("numpy", "pandas"):  # their items are made anew each time
            return before != now
        return len(before) != len(now) or not all(map(operator.is_, before, now))

    def _is_unused(self, number: int) -> bool:
        """The two references are the table's, and the argument of `getrefcount`."""
        return sys.getrefcount(self._objects[number]) <= 2 and is_copied(type(self._objects[number]))

    def _remember(self, number: int, value: Any) -> int:
        self._objects[number], self._numbers[id(value)] = value, number
        return number

    def _forget(self, numbers: list[int]) -> None:
        for number in numbers:
            del self._contents[number], self._numbers[id(self._objects.pop(number))]
            self._descriptions.pop(number, None)

    def _encode(self, value: Any) -> Any:
        kind = type(value)
        if kind in _SCALARS:
            return value
        if kind is tuple:
            return value if _SCALARS.issuperset(map(type, value)) else ["tuple", *map(self._encode, value)]
        if (number := self._numbers.get(id(value))) and not self.is_own(value):
            return ["yours", number]
        if name := self._name_in_library(value):
            # The program finds its own copy. It gets no number, with which it could use the tests' copy of `open`.
            return ["named", *name, self._described(value) if self._sign < 0 else None]
        if issubclass(kind, types.FrameType | types.TracebackType) and self._sign > 0:
            return None
        if issubclass(kind, os.PathLike) and package_of(kind) == "_pytest":  # `tmpdir`, which could open any file
            return self._encode(Path(value))
        return self._described(value)

    def _name_in_library(self, value: Any) -> tuple[str, str] | None:
        if issubclass(type(value), _NAMEABLE):
            with suppress(AttributeError, KeyError):
                is_module = isinstance(value, types.ModuleType)
                home = getattr(value, "__objclass__", value)
                module, name = (value.__name__, "") if is_module else (home.__module__, value.__qualname__)
                if self.is_from_library(home) and within(sys.modules[module], name) is value:
                    return module, name
        return None

    def _described(self, value: Any) -> list[Any]:
        """All that the other side needs to make a copy or a stand-in. It is repeated at every mention."""
        if number := self._numbers.get(id(value)):
            return self._descriptions.get(number) or ["yours", number]
        kind, copied = type(value), None
        if issubclass(kind, type):
            methods = {name: member is not None for name, member in vars(value).items()}
            methods = (_ALWAYS_PASSED_ON if set(map(package_of, value.__bases__)) <= {"builtins"} else {}) | methods
            bases = [self._described(base) for base in value.__bases__]
            parts = ["class", value.__module__, value.__name__, bool(self._name_in_library(value)), bases, methods]
        elif kind is types.FunctionType and self._sign > 0 and (modules := modules_of_formula(value)) is not None:
            parts = ["formula", marshal.dumps(value.__code__), modules]
        else:
            base = copied_base(kind)
            if kind.__name__ == "ndarray" and value.dtype.kind in "OV":  # its bytes are not its values
                base = None
            copied = KINDS[base.__name__] if base else None
            arguments = copied.arguments(base, value) if copied else ()
            if issubclass(kind, BaseException):
                arguments = value.__reduce__()[1] if self._name_in_library(kind) else ()
            if base is kind:
                parts = ["copy", package_of(kind), kind.__name__, self._encode(arguments)]
                if not (copied and copied.content):
                    return [parts[0], 0, *parts[1:]]
            else:
                parts = ["instance", self._described(kind), self._encode(arguments)]
        number = self._remember(self._next_number(), value)
        self._descriptions[number] = [parts[0], number, *parts[1:]]
        if copied and copied.content:
            self._unsent.append(number)
        return self._descriptions[number]

    def _decode(self, encoded: Any) -> Any:
        match encoded:
            case list(["tuple", *items]):
                return tuple(map(self._decode, items))
            case list(["named", module, name, otherwise]):
                return self._decode(otherwise) if (found := self.find(module, name)) is None else found
            case list([_, number, *_]) if number in self._objects:
                return self._objects[number]
            case list([tag, number, *parts]) if number * self._sign <= 0:
                value = self.makers[tag](*parts)
                if number:
                    self._remember(number, value)
                    if (base := copied_base(type(value))) and KINDS[base.__name__].content:
                        self._contents[number] = self._content(number)
                return value
            case list():
                raise ValueError("an unknown object was named")
        return encoded

    def _class(self, module: str, name: str, in_library: bool, bases: list[Any], methods: dict[str, bool]) -> type:
        """The real class if a stand-in can extend it, and else a stand-in."""
        real: type | None = self.find(module, name) if in_library else None
        if real and _can_be_extended(real):
            return real
        parents = tuple(map(self._decode, bases))
        if not all(isinstance(one, StandInClass) or _can_be_extended(one) for one in parents):
            raise ValueError(f"the class {name} extends one that is not the sender's")
        return stand_in_class(self, module, name, parents, methods)

    def _copy(self, package: str, name: str, arguments: Any) -> Any:
        if package not in PACKAGES:
            raise ValueError(f"values from {package} are not copied")
        return (KINDS[name].build or getattr(__import__(package), name))(*self._decode(arguments))

    def _instance(self, described: list[Any], encoded: Any) -> Any:
        kind, arguments = self._decode(described), self._decode(encoded)
        if not isinstance(kind, StandInClass):
            if kind is not object and not issubclass(kind, BaseException):
                raise ValueError(f"no {kind.__name__} can be made here")
            with suppress(TypeError):  # a library's exception may not take back the arguments that it keeps
                return kind(*arguments)
        base: Any = next(one for one in kind.__mro__ if not isinstance(one, StandInClass))
        instance = base.__new__(kind, *arguments)
        if arguments and is_copied(base) and KINDS[base.__name__].content:
            base.__init__(instance, *arguments)
        return instance


def _can_be_extended(kind: type) -> bool:
    is_simple = is_copied(kind) and package_of(kind) in ("builtins", "collections")
    return kind is object or is_simple or issubclass(kind, BaseException)


def within(module: types.ModuleType, name: str) -> Any:
    """What a dotted name means in a module. An empty one is the module itself."""
    return reduce(getattr, filter(None, name.split(".")), module)
