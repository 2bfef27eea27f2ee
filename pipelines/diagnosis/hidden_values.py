"""A finding's sentence without any value from the run that gave it, for a run that students may not see."""

import re
from functools import cache
from string import Formatter

from misstep.features.causes.catalogue import find_cause
from misstep.features.causes.findings import Finding

_WITHHELD = "…"
# These fields hold our own words for a type or an operator, or else quote the program.
_DESCRIBING_FIELDS = frozenset({"kind", "other", "what", "operator", "amount", "number", "text"})
_OUR_WORDS = re.compile(r"(?:[a-z-]+|None|True|False)(?: (?:[a-z-]+|None|True|False))*|[-+*/%<>=&|^@]{1,3}")
_NAME = re.compile(r"[^\W\d]\w*")


def without_values(finding: Finding, known_text: str) -> str:
    """The catalogue's wording, whose blanks are filled only with our own words or with what `known_text` holds.

    The sentence is built anew rather than censored, so whatever an analyser adds to it is left out.
    """
    cause = find_cause(finding.cause)
    if cause is None:
        return ""
    templates = (cause.message, *cause.variants.values())
    for template in sorted(templates, key=lambda one: -len(_blank(one))):
        if match := _pattern(template).match(finding.message):
            values = match.groupdict()
            return template.format_map(
                {name: value if _is_known(name, value, known_text) else _WITHHELD for name, value in values.items()}
            )
    return _blank(cause.message)


def _is_known(field: str, value: str, known_text: str) -> bool:
    if field in _DESCRIBING_FIELDS and _OUR_WORDS.fullmatch(value):
        return True
    if field == "meant":  # a name of the program's, or of Python's
        return bool(_NAME.fullmatch(value))
    code = value.strip("`")
    # A number or a quoted text is a value, even if the program happens to hold the same one.
    is_code = bool(_NAME.match(code))
    return is_code and bool(re.search(rf"(?<!\w){re.escape(code)}(?!\w)", known_text))


def _blank(template: str) -> str:
    return "".join(text + (_WITHHELD if field else "") for text, field, _, _ in Formatter().parse(template))


@cache
def _pattern(template: str) -> re.Pattern[str]:
    pattern, seen = "", set()
    for text, field, _, _ in Formatter().parse(template):
        pattern += re.escape(text)
        if field:
            pattern += f"(?P={field})" if field in seen else f"(?P<{field}>.+?)"
            seen.add(field)
    return re.compile(pattern + r"\Z" * template.endswith("}"), re.DOTALL)
