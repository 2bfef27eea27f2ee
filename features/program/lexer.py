"""A lexer that never fails and gives the same tokens on every Python version, unlike `tokenize`."""

import keyword
import re
from functools import lru_cache

Token = tuple[str, str]
"""A kind and its text. Keywords, common builtins and operators are their own kind."""

_PATTERN = re.compile(
    r"""
      (?P<STRING>(?:[rRbBuUfF]{1,2})?
        (?:\"\"\"(?:[^\\]|\\.)*?\"\"\"|'''(?:[^\\]|\\.)*?'''
          |"(?!"")(?:[^"\\\n]|\\.)*+"|'(?!'')(?:[^'\\\n]|\\.)*+'))
    | (?P<NAME>[^\W\d]\w*)
    | (?P<NEWLINE>\n[ \t]*+(?![\n\#]|\Z))  # blank lines and comments have no margin
    | (?P<NUMBER>0[xXoObB]\w+|(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:[eE][-+]?\d+)?[jJ]?)
    | (?P<OPERATOR>\*\*=?|//=?|<<=?|>>=?|->|[-+*/%&|^@<>=!:]=|[-+*/%&|^@<>=~:;,.()\[\]{}])
    | (?P<COMMENT>\#[^\n]*)
    | (?P<OPEN_STRING>(?:\"\"\"|''').*|["'](?:[^\\\n]|\\.)*+)
    | (?P<STRAY>[^ \t\n])
    """,
    re.VERBOSE | re.DOTALL,
)
_TEXTS = re.compile(re.sub(r"\?P<\w+>", "?:", _PATTERN.pattern), _PATTERN.flags)  # faster without its groups

# Listed rather than read from `builtins`, whose names differ between versions.
_COMMON_BUILTINS = frozenset(
    "abs all any bin bool chr dict divmod enumerate eval exec exit filter float format input int isinstance len list "  # noqa: SIM905
    "map max min open ord pow print range repr reversed round set sorted str sum tuple type zip".split()
)
_RESERVED = frozenset(keyword.kwlist) | _COMMON_BUILTINS
_OPERATORS = "** **= // //= << <<= >> >>= -> += -= *= /= %= &= |= ^= @= <= >= == != :=".split()  # noqa: SIM905
_KINDS = (*_PATTERN.groupindex, "INDENT", "DEDENT", *sorted(_RESERVED), *_OPERATORS, *"-+*/%&|^@<>=~:;,.()[]{}")
KIND_LETTERS = {kind: chr(number) for number, kind in enumerate(_KINDS)}
"""One character to stand for each kind of token."""


def with_line_feeds(text: str) -> str:
    """Every line end as CPython reads it."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def lex(source: str) -> list[Token]:
    """Split any text into tokens. A line break is NEWLINE, INDENT or DEDENT, by the next line's margin."""
    tokens: list[Token] = []
    margin = 0
    for text in _TEXTS.findall("\n" + with_line_feeds(source)):
        if text[0] == "\n":
            width = len(text[1:].expandtabs())
            tokens.append(("INDENT" if width > margin else "DEDENT" if width < margin else "NEWLINE", text))
            margin = width
        else:
            tokens.append(_common_token(text) if len(text) < 40 else _token(text))
    return tokens


def _token(text: str) -> Token:
    match = _PATTERN.match(text)
    kind = match.lastgroup if match and match.lastgroup else "STRAY"
    return text if kind == "OPERATOR" or text in _RESERVED else kind, text


_common_token = lru_cache(maxsize=4096)(_token)
