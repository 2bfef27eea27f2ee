"""Keeps who a student is out of the data."""

import re

from misstep.pipelines.data.cells import standard_spelling

# Bounded, so that a long run of letters costs no more than its length. `A@B.T` multiplies matrices.
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]{1,200}+@[\w-]{1,63}+(?:\.[\w-]{1,63})+(?<=\w\w)")
_PLAIN_ID = re.compile(r"(?:[a-z]{0,2}|student|user)[ _-]?\d{1,20}", re.IGNORECASE)


def without_addresses(text: str) -> str:
    return _ADDRESS.sub("[e-mail]", text) if "@" in text else text


class Pseudonyms:
    """Numbers people as they appear. A hash would not do: a class list is enough to undo one."""

    def __init__(self) -> None:
        self.by_identity: dict[str, str] = {}
        self.names: dict[str, str] = {}

    def of(self, identity: str, name: str = "", *, is_id: bool = False) -> str:
        """What to call a student. A value from a column of ids stays as typed, unless it is an address or a name."""
        name, identity = name or identity, standard_spelling(identity)
        if not identity:
            return ""
        if identity not in self.by_identity:
            kept = _PLAIN_ID.fullmatch(identity) or (is_id and not re.search(r"[@\s]", identity))
            self.by_identity[identity] = identity if kept else f"person {len(self.by_identity) + 1}"
            self.names[self.by_identity[identity]] = name
        return self.by_identity[identity]
