"""The two small tables that the builder reads: snippets, and corrections."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from misstep.features.program.errors import InputError
from misstep.pipelines.data.columns import listed, squashed
from misstep.pipelines.data.opening import File, existing
from misstep.pipelines.data.options import DEFAULTS
from misstep.pipelines.data.tables import Skip, read_table
from misstep.pipelines.model.taxonomy import DEFECTS

SET_ASIDE = "set aside"


def read_rows(path: Path, needed: Sequence[str]) -> Iterator[dict[str, str]]:
    """Rows by header, in lower case and without punctuation."""
    table = read_table(File(existing(path)), DEFAULTS)
    for name in needed:
        if not table.has(squashed(name)):
            raise InputError(f"{path} has no {name} column among {listed(table.header)}; add one.")
    for number, row in enumerate(table.records(), 1):
        if isinstance(row, Skip):
            raise InputError(f"Row {number} of {path} cannot be read ({row.reason}); mend it or delete it.")
        yield row


def read_corrections(path: Path) -> dict[str, tuple[str, str]]:
    """For each id, its class or SET_ASIDE, and the reason given."""
    corrections: dict[str, tuple[str, str]] = {}
    for row in read_rows(path, needed=("id", "label")):
        name, spelling = row["id"].strip(), row["label"].strip()
        label = SET_ASIDE if squashed(spelling) == squashed(SET_ASIDE) else DEFECTS.find(spelling)
        if label is None:
            choices = ", ".join((*DEFECTS.leaves, SET_ASIDE))
            raise InputError(f"{path} gives {name} the label {spelling!r}; choose from {choices}.")
        if corrections.setdefault(name, (label, row.get("reason", "").strip()))[0] != label:
            raise InputError(f"{path} gives {name} two labels; keep one.")
    return corrections
