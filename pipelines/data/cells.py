"""Single values: any cell as text, and the times and yes-or-no answers that cells spell in many ways."""

import math
import re
import unicodedata
import warnings
from collections.abc import Iterable
from datetime import UTC, date, datetime

_TRUE_OR_FALSE = {
    **dict.fromkeys(("true", "1", "1.0", "yes", "y", "pass", "passed", "correct"), "true"),
    **dict.fromkeys(("false", "0", "0.0", "no", "n", "fail", "failed", "incorrect"), "false"),
}
_YEAR_LAST = re.compile(r"\A(\d\d?)[-/.](\d\d?)[-/.](\d{4})\b", re.ASCII)
_UNIX_TIME = re.compile(r"(\d{9,10})(\d{3}|\.\d+)?", re.ASCII)
_YEAR_FIRST_OR_MONTH_NAMED = re.compile(
    r"\d{4}[-/.](0?[1-9]|1[0-2])[-/.]\d|(?=.*\b\d{4}\b).*\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)",
    re.IGNORECASE,
)


def text_of(value: object) -> str:
    """A cell as text: "" for one that is missing, and 7 for the 7.0 that a gap makes of a column of ids."""
    if isinstance(value, str):
        return value
    if value is None or isinstance(value, int):
        return "" if value is None else str(value)
    if isinstance(value, float):
        return "" if math.isnan(value) else str(value).removesuffix(".0")
    return _text_of_rarer(value)


def _text_of_rarer(value: object) -> str:
    import numpy as np
    import pandas as pd

    if value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, np.floating):
        return "" if np.isnan(value) else str(value).removesuffix(".0")
    if isinstance(value, bytes):
        return value.decode("utf-8", errors="surrogateescape")
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, list | tuple | np.ndarray):
        return "|".join(map(text_of, value))
    return str(value)


def tidied(name: str) -> str:
    """A name or an id as it looks: trimmed, with plain spaces, composed accents and no invisible characters."""
    if not name.isascii():
        visible = (" " if letter.isspace() else letter for letter in name if unicodedata.category(letter) != "Cf")
        name = unicodedata.normalize("NFC", "".join(visible))
    return name.strip()


def standard_spelling(name: str) -> str:
    """The same for all ways to type a name, as with full-width digits or a doubled space."""
    return " ".join(unicodedata.normalize("NFKC", tidied(name)).split())


def true_or_false(cell: str) -> str:
    """Any spelling of a yes or a no as "true" or "false"; "" for anything else."""
    return _TRUE_OR_FALSE.get(tidied(cell).lower(), "")


def is_day_first(cells: Iterable[str]) -> bool | None:
    """Whether a column writes 31/01/2024 or 01/31/2024; None if no cell shows which, or it writes neither."""
    for cell in filter(None, map(str.strip, cells)):
        if not (match := _YEAR_LAST.match(cell)):
            break
        if max(int(match[1]), int(match[2])) > 12:
            return int(match[1]) > 12
    return None


def iso_time(cell: str, day_first: bool | None = None) -> str | None:
    """A time in ISO 8601; None unless it can be read in just one way, which 01/02/2024 by itself cannot."""
    if day_first is not None:
        cell = _YEAR_LAST.sub(r"\3/\2/\1" if day_first else r"\3/\1/\2", cell)
    try:
        if unix := _UNIX_TIME.fullmatch(cell):
            return datetime.fromtimestamp(int(unix[1]), UTC).isoformat()
        return datetime.fromisoformat(cell).isoformat()
    except ValueError:
        if len(cell) > 60 or not _YEAR_FIRST_OR_MONTH_NAMED.match(cell):
            return None
    import pandas as pd

    try:
        with warnings.catch_warnings(action="ignore"):
            return pd.Timestamp(cell).isoformat()
    except (ValueError, OverflowError):
        return None
