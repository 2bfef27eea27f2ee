"""Reads Universal Binary JSON (ubjson.org), the form in which XGBoost saves its trees.

The libraries for it are published only as source, with C extensions that every user would have to build.
"""

import struct
from typing import Any

import numpy as np

_NUMBER_CODES = {"i": "b", "U": "B", "I": "h", "l": "i", "L": "q", "d": "f", "D": "d"}
_NUMBERS = {marker: struct.Struct(f">{code}") for marker, code in _NUMBER_CODES.items()}
_ARRAY_TYPES = {marker: np.dtype(f">{code}") for marker, code in _NUMBER_CODES.items()}
_CONSTANTS = {"Z": None, "T": True, "F": False}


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
        numbers = np.frombuffer(self._data, item_type, count, self._position)
        self._position += numbers.nbytes
        return numbers

    def _object(self) -> dict[str, Any]:
        members = {}
        while not self._skip("}"):
            name = self._text()
            members[name] = self.value()
        return members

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
