"""metrics.json: a run's results without any students' code."""

import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, cast, get_args, get_origin, get_type_hints

from misstep.features.core.errors import InputError
from misstep.pipelines.evaluation.results import Results

FORMAT = 1


def metrics_json(results: Results) -> str:
    return json.dumps({"format": FORMAT, **_plain(results)}, indent=1, allow_nan=False) + "\n"


def read_metrics(path: str | Path) -> Results:
    """The results in a metrics.json of this or any earlier release."""
    try:
        stored = json.loads(Path(path).read_bytes())
        if stored["format"] <= FORMAT:
            return cast(Results, _built(Results, stored))
    except OSError as error:
        raise InputError(f"Cannot read {path} ({error.strerror}); give the path of a report's metrics.json.") from error
    except (ValueError, TypeError, KeyError) as error:
        raise InputError(f"{path} is damaged or is not misstep's metrics.json; make the report again.") from error
    raise InputError(f"{path} has format {stored['format']}, but this release reads up to {FORMAT}; upgrade misstep.")


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return {f.name: _plain(getattr(value, f.name)) for f in fields(value) if not f.metadata.get("private")}
    if isinstance(value, Mapping):
        return dict(value)
    return [_plain(part) for part in value] if isinstance(value, tuple) else value


def _built(kind: Any, stored: Any) -> Any:
    """Stored data as an instance of `kind`. Absent fields take their defaults, and unknown ones are passed over."""
    if isinstance(kind, UnionType):
        return None if stored is None else _built(get_args(kind)[0], stored)
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(**{name: _built(hint, stored[name]) for name, hint in _fields(kind).items() if name in stored})
    if get_origin(kind) is tuple:
        return tuple(_built(get_args(kind)[0], part) for part in stored)
    return stored


_fields = cache(get_type_hints)
