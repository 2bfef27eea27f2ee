"""A lexer that never fails and gives the same tokens on every Python version, unlike `tokenize`."""

import keyword
import re

Token = tuple[str, str]
"""A kind and its text. Keywords, common builtins and operators are their own kind."""

_PATTERN = re.compile(
    r"""
      (?P<STRING>(?:[rRbBuUfF]{1,2})?
        (?:\"\"\"(?:[^\\]|\\.)*?\"\"\"|'''(?:[^\\]|\\.)*?'''
          |"(?!"")(?:[^"\\\n]|\\.)*+"|'(?!'')(?:[^'\\\n]|\\.)*+'))
    | (?P<NAME>[^\W\d]\w*)
    | (?P<NEWLINE>\n[ \t]*)
    | (?P<NUMBER>0[xXoObB]\w+|(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:[eE][-+]?\d+)?[jJ]?)
    | (?P<OPERATOR>\*\*=?|//=?|<<=?|>>=?|->|[-+*/%&|^@<>=!:]=|[-+*/%&|^@<>=~:;,.()\[\]{}])
    | (?P<COMMENT>\#[^\n]*)
    | (?P<OPEN_STRING>(?:\"\"\"|''').*|["'](?:[^\\\n]|\\.)*+)
    | (?P<STRAY>[^ \t])
    """,
    re.VERBOSE | re.DOTALL,
)

# Listed rather than read from `builtins`, whose names differ between versions.
_COMMON_BUILTINS = frozenset(
    "abs all any bin bool chr dict divmod enumerate eval exec exit filter float format input int isinstance len list "  # noqa: SIM905
    "map max min open ord pow print range repr reversed round set sorted str sum tuple type zip".split()
)
_RESERVED = frozenset(keyword.kwlist) | _COMMON_BUILTINS


def lex(source: str) -> list[Token]:
    """Split any text into tokens. A line break is NEWLINE, INDENT or DEDENT, by the next line's margin."""
    tokens: list[Token] = []
    margin = 0
    for match in _PATTERN.finditer("\n" + source.replace("\r\n", "\n").replace("\r", "\n")):
        kind, text = match.lastgroup or "STRAY", match[0]
        if kind == "OPERATOR" or (kind == "NAME" and text in _RESERVED):
            kind = text
        elif kind == "NEWLINE":
            if match.string[match.end() : match.end() + 1] in "\n#":
                continue  # blank lines and comments have no margin
            width = len(text[1:].expandtabs())
            kind = "INDENT" if width > margin else "DEDENT" if width < margin else "NEWLINE"
            margin = width
        tokens.append((kind, text))
    return tokens
