"""Keeping what has been worked out: for an object, or on disk."""

import hashlib
import importlib
import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class cached_property(Generic[Value]):
    """As `functools.cached_property`, but with no lock. Two threads may both work the value out, and share the first.

    Python 3.11's holds one lock for all objects of a class. That is slow, and a child that is forked while another
    thread holds it waits for ever.
    """

    def __init__(self, work_out: Callable[[Any], Value]) -> None:
        self._work_out = work_out
        self.__doc__ = work_out.__doc__

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type | None = None) -> Value:
        if instance is None:
            return self  # type: ignore[return-value]
        # The object's own attribute hides this descriptor from then on.
        value: Value = instance.__dict__.setdefault(self._name, self._work_out(instance))
        return value


def cache_folder() -> Path:
    """The user's cache folder for misstep, which MISSTEP_CACHE overrides."""
    import platformdirs  # slow to import

    return Path(os.environ.get("MISSTEP_CACHE") or platformdirs.user_cache_path("misstep", appauthor=False))


@cache
def source_digest(*patterns: str) -> str:
    """A hash of the installed files that match, such as "features/**/*", and of the Python version that reads them."""
    digest = hashlib.blake2b(repr(sys.version_info[:2]).encode(), digest_size=8)
    for pattern in patterns:
        package, _, rest = pattern.partition("/")
        for path in sorted(Path(importlib.import_module(f"misstep.{package}").__path__[0]).glob(rest)):
            if path.is_file() and path.suffix != ".pyc":
                digest.update(path.read_bytes())
    return digest.hexdigest()
