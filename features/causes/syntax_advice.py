"""The compiler's complaints, put so that a beginner can act on them."""

import re
import unicodedata

from misstep.features.causes.catalogue import Advice, advise
from misstep.features.program.program import NOT_UTF8, CompileFailure

_LOOK_ALIKES = dict(zip("“”‘’。、【】《》−–—×÷≤≥≠", [*"\"\"''.,[]<>---*/", "<=", ">=", "!="], strict=True))

_OPENER = {"else": "if", "elif": "if", "except": "try", "finally": "try"}

# A pattern for the compiler's message, and the cause with any variant. Named groups fill the message's fields.
# The first match wins.
_BY_MESSAGE = (
    (NOT_UTF8, "not-utf-8"),
    ("inconsistent use of tabs", "tabs-and-spaces"),
    (r"expected an indented block after .* on line (?P<line>\d+)", "missing-indent"),
    ("unexpected indent", "stray-indent"),
    ("unexpected unindent", "try-without-except"),
    ("unindent", "uneven-indent"),
    ("^unterminated .*string", "unclosed-quote"),
    ("f-string", "malformed-f-string"),
    ("expected ':'", "missing-colon"),
    ("'(?P<bracket>.)' was never closed", "unclosed-bracket"),
    ("unmatched '(?P<bracket>.)'", "stray-bracket"),
    ("closing parenthesis '(?P<closing>.)' does not match opening parenthesis '(?P<opening>.)'", "mismatched-bracket"),
    (r"Missing parentheses in call to '(?P<name>\w+)'", "python-2-call"),
    ("cannot assign to|illegal expression for", "bad-target"),
    ("Maybe you meant '=='", "assignment-as-comparison"),
    ("forgot a comma", "missing-comma"),
    ("'(?P<word>return|yield)' outside function", "outside-function"),
    ("'(?P<word>break|continue)' (outside|not properly)", "outside-loop"),
    ("leading zeros", "leading-zero"),
    (r"invalid \w+ literal", "number-joined-to-name"),
    ("expected 'except' or 'finally'", "try-without-except"),
    ("line continuation", "stray-backslash"),
    ("unexpected EOF", "stray-backslash last"),
    ("dictionary key", "malformed-dictionary"),
    ("expected 'else' after", "missing-else"),
    ("positional argument follows", "malformed-call"),
    (r"keyword argument repeated: (?P<name>\w+)", "malformed-call repeated"),
    ("expression cannot contain assignment", "malformed-call name"),
    ("Generator expression must", "malformed-call generator"),
    ("follows (default argument|parameter with a default)", "malformed-def order"),
    (r"duplicate argument '(?P<name>\w+)'", "malformed-def repeated"),
    (r"name '(?P<name>\w+)' is .*(?P<word>global|nonlocal)", "misplaced-global"),
    ("nonlocal", "misplaced-global nonlocal"),
    (r"import \* only", "bad-import star"),
    ("unicode error", "bad-escape"),
)


def plain_spelling(character: str) -> str:
    """What a student meant by a character that Python rejects; "" if it should just go."""
    if character in _LOOK_ALIKES:
        return _LOOK_ALIKES[character]
    plain = unicodedata.normalize("NFKC", character)
    return plain if plain.isascii() and plain.isprintable() else ""


def explain_complaint(failure: CompileFailure, lines: list[str]) -> Advice:
    """`lines` run from the program's first up to the one that the compiler names."""
    complaint = failure.message
    if "unindent does not" in complaint and {"\t", " "} <= {mark for line in lines for mark in _indent(line)}:
        return advise("uneven-indent", "tabs")
    if complaint.startswith("expected an indented block") and complaint.endswith(f" line {len(lines)}"):
        return advise("missing-indent", "no-body")
    for pattern, name in _BY_MESSAGE:
        if match := re.search(pattern, complaint):
            cause, _, variant = name.partition(" ")
            return advise(cause, variant, **match.groupdict())
    if stranded := _stranded_branch(lines, failure.column):
        return stranded
    if complaint == "invalid syntax":
        return advise("invalid-syntax")
    return advise("invalid-syntax", "complaint", complaint=complaint)


def _stranded_branch(lines: list[str], column: int | None) -> Advice | None:
    """For an `else` or the like that does not follow what it belongs to, so that the compiler stops at the word."""
    branch = re.match(r"\s*(else|elif|except|finally)\b", lines[-1]) if lines else None
    if branch is None or column != branch.start(1) + 1:
        return None
    level = (line.strip() for line in reversed(lines[:-1]) if len(_indent(line)) <= len(_indent(lines[-1])))
    above = next((line for line in level if line and not line.startswith("#")), "")
    same_level = _indent(lines[-1]) + above in map(str.rstrip, lines)
    if above.startswith("else") and same_level:
        return advise("else-without-if", "after-else", word=branch[1])
    return advise("else-without-if", word=branch[1], opener=_OPENER[branch[1]])


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())] if line.strip() else ""


def explain_character(character: str) -> Advice:
    """For a character that Python does not accept where it stands."""
    if character == "\0":
        return advise("invisible-character", name="NUL character (U+0000)")
    name = f"{unicodedata.name(character, 'control character').lower()} (U+{ord(character):04X})"
    plain = plain_spelling(character)
    if not character.isprintable():
        return advise("invisible-character", "space" if plain else "", name=name)
    return advise("foreign-character", "look-alike" if plain else "", character=character, name=name, plain=plain)
