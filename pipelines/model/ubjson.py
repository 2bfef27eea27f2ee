"""Reads Universal Binary JSON (ubjson.org), the form in which XGBoost saves its trees.

The libraries for it are published only as source, with C extensions that every user would have to build.
"""

import re
import struct
from typing import Any

import numpy as np

_NUMBER_CODES = {"i": "b", "U": "B", "I": "h", "l": "i", "L": "q", "d": "f", "D": "d"}
_NUMBERS = {marker: struct.Struct(f">{code}") for marker, code in _NUMBER_CODES.items()}
_ARRAY_TYPES = {marker: np.dtype(f">{code}") for marker, code in _NUMBER_CODES.items()}
_CONSTANTS = {"Z": None, "T": True, "F": False}
# Nearly all of a booster is members like this: a short name, then the type and length of an array of numbers.
_NAMED_ARRAY = re.compile(rb"L\0{7}.(\w+)\[\$(.)#L(.{8})", re.DOTALL)


def decode(data: bytes) -> Any:
    """The value that `data` holds. An array of one type of number becomes a numpy array."""
    return _UbjsonReader(data).value()


class _UbjsonReader:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._position = 0

    def value(self) -> Any:
        marker = self._marker()
        if number := _NUMBERS.get(marker):
            self._position += number.size
            return number.unpack_from(self._data, self._position - number.size)[0]
        if marker == "[":
            return self._array()
        if marker == "{":
            return self._object()
        if marker == "S":
            return self._text()
        if marker in _CONSTANTS:
            return _CONSTANTS[marker]
        raise ValueError(f"Byte {self._position} of the trees, {marker!r}, starts no UBJSON value.")

    def _array(self) -> Any:
        item_type = _ARRAY_TYPES[self._marker()] if self._skip("$") else None
        if not self._skip("#"):
            items = []
            while not self._skip("]"):
                items.append(self.value())
            return items
        count = self.value()
        if item_type is None:
            return [self.value() for _ in range(count)]
        return self._numbers(item_type, count)

    def _numbers(self, item_type: np.dtype[Any], count: int) -> Any:
        numbers = np.frombuffer(self._data, item_type, count, self._position)
        self._position += numbers.nbytes
        return numbers

    def _object(self) -> dict[str, Any]:
        members = {}
        while True:
            if found := _NAMED_ARRAY.match(self._data, self._position):
                self._position = found.end()
                members[found[1].decode()] = self._numbers(_ARRAY_TYPES[found[2].decode()], int.from_bytes(found[3]))
            elif self._skip("}"):
                return members
            else:
                name = self._text()
                members[name] = self.value()

    def _text(self) -> str:
        length = self.value()
        self._position += length
        return self._data[self._position - length : self._position].decode()

    def _marker(self) -> str:
        self._position += 1
        return chr(self._data[self._position - 1])

    def _skip(self, marker: str) -> bool:
        """Moves past this marker if it comes next."""
        found = self._data[self._position] == ord(marker)
        self._position += found
        return found
