"""Whether a program's answers may change from one run to the next."""

import re

from misstep.features.program.lexer import lex

_MODULES_OF_CHANCE = frozenset({"random", "secrets", "uuid"})
_READS_THE_CLOCK = re.compile(r"\.(?:now|today)\(|\btime\.\w*time\(")


def draws_at_random(source: str) -> bool:
    is_mentioned = any(name in source for name in _MODULES_OF_CHANCE)
    return is_mentioned and any(text in _MODULES_OF_CHANCE for _, text in lex(source))


def depends_on_chance(source: str) -> bool:
    """Whether it draws with no seed of its own, or reads the date or the time."""
    return (draws_at_random(source) and "seed(" not in source) or bool(_READS_THE_CLOCK.search(source))
