"""Single values: any cell as text, and the times and verdicts that cells spell in many ways."""

import re
import warnings
from datetime import UTC, date, datetime

import numpy as np
import pandas as pd

_VERDICTS = {
    **dict.fromkeys(("true", "1", "1.0", "yes", "y", "pass", "passed", "correct"), "true"),
    **dict.fromkeys(("false", "0", "0.0", "no", "n", "fail", "failed", "incorrect"), "false"),
}
_UNIX_TIME = re.compile(r"(\d{9,10})(\d{3}|\.\d+)?", re.ASCII)
_YEAR_FIRST_OR_MONTH_NAMED = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d|(?=.*\b\d{4}\b).*\b[A-Za-z]{3}")


def text_of(value: object) -> str:
    """A cell as text: "" for one that is missing, and 7 for the 7.0 that a gap makes of a column of ids."""
    if isinstance(value, str):
        return value
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else str(value).removesuffix(".0")
    if isinstance(value, bytes):
        return value.decode("utf-8", errors="surrogateescape")
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, list | tuple | np.ndarray):
        return "|".join(map(text_of, value))
    return str(value)


def verdict(cell: str) -> str:
    return _VERDICTS.get(cell.strip().lower(), "")


def iso_time(cell: str) -> str | None:
    """A time in ISO 8601; None unless it can be read in just one way, which 01/02/2024 cannot."""
    try:
        if unix := _UNIX_TIME.fullmatch(cell):
            return datetime.fromtimestamp(int(unix[1]), UTC).isoformat()
        return datetime.fromisoformat(cell).isoformat()
    except ValueError:
        if len(cell) > 60 or not _YEAR_FIRST_OR_MONTH_NAMED.match(cell) or re.match(r"\d\d?[-/.]\d", cell):
            return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return pd.Timestamp(cell).isoformat()
    except (ValueError, OverflowError):
        return None
