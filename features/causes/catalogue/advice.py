"""A cause with its named values. It becomes a sentence last, so that a page can still choose to hide a value."""

import re
from functools import cache
from string import Formatter
from typing import NamedTuple

IN_A_BRANCH, ON_SOME_TEXTS = " in a branch", " on some texts"

_WITHHELD = "…"
# These blanks hold our own words for a type or an operator, or else quote the program.
_DESCRIBING_BLANKS = frozenset({"kind", "other", "what", "operator", "amount", "number", "text"})
_OUR_WORDS = re.compile(r"(?:[a-z-]+|None|True|False)(?: (?:[a-z-]+|None|True|False))*|[-+*/%<>=&|^@]{1,3}")
OUR_CLAIMS = (
    "the program exits before the test ends",
    "the program ends the process",
    "the test expects `input` to be called in another way",
)
"""What the harness says in place of an assertion."""
_NAME = re.compile(r"[^\W\d]\w*")


class Advice(NamedTuple):
    """What is wrong, for a beginner. `advise` makes one from the catalogue.

    cause, variant: its entry in the catalogue, such as "text-plus-number", and which of that entry's wordings it has.
    wording: a template for `str.format`. It follows "line 4 " and never quotes the reference. It states a fact.
        After a colon may come a hint, which is a question unless the code alone proves it.
    values: the name of each blank in the wording, and what fills it.
    remark: follows the fact with what one particular run showed.
    doubt: IN_A_BRANCH or ON_SOME_TEXTS, where flow analysis cannot be sure of a fault that it usually is sure of.
    """

    cause: str
    variant: str
    wording: str
    values: tuple[tuple[str, str], ...] = ()
    remark: str = ""
    doubt: str = ""

    @property
    def name(self) -> str:
        """Such as "missing-key/empty". A model's columns are named after it, so a released one must not change."""
        return (f"{self.cause}/{self.variant}" if self.variant else self.cause) + self.doubt

    @property
    def message(self) -> str:
        fact, colon, hint = (part.format_map(dict(self.values)) for part in self.wording.partition(": "))
        return fact + self.remark + colon + hint

    def without_hint(self) -> "Advice":
        return self._replace(wording=self.wording.partition(": ")[0])

    def with_remark(self, remark: str) -> "Advice":
        return self._replace(remark=self.remark + remark)

    def without_values(self, known_text: str) -> "Advice":
        """For a run that students may not see: no remark, and only our own words or code that `known_text` holds."""
        values = ((name, value if _is_known(name, value, known_text) else _WITHHELD) for name, value in self.values)
        return self._replace(values=tuple(values), remark="")


@cache
def blanks_in(wording: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for _, name, _, _ in Formatter().parse(wording) if name))


def _is_known(blank: str, value: str, known_text: str) -> bool:
    if blank in _DESCRIBING_BLANKS and _OUR_WORDS.fullmatch(value):
        return True
    if blank == "claim":  # the sentences that the harness has for a test that ends early
        return value in OUR_CLAIMS
    if blank == "meant":  # a name of the program's, or of Python's
        return bool(_NAME.fullmatch(value))
    code = value.strip("`")
    # A number or a quoted text is a value, even if the program happens to hold the same one.
    is_code = bool(_NAME.match(code))
    return is_code and bool(re.search(rf"(?<!\w){re.escape(code)}(?!\w)", known_text))
