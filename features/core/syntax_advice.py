"""The compiler's complaints, put so that a beginner can act on them."""

import re
import unicodedata

from misstep.features.core.causes import Advice, advise
from misstep.features.core.findings import Finding
from misstep.features.core.program import NOT_UTF8, CompileFailure, Program

_LOOK_ALIKES = dict(zip("“”‘’。、【】《》−–—×÷≤≥≠", [*"\"\"''.,[]<>---*/", "<=", ">=", "!="], strict=True))

_CHARACTERS_SEARCHED = 500

# A pattern for the compiler's message, and the cause. Named groups fill the message's fields. The first match wins.
_BY_MESSAGE = (
    (NOT_UTF8, "not-utf-8"),
    ("inconsistent use of tabs", "tabs-and-spaces"),
    (r"expected an indented block after .* on line (?P<line>\d+)", "missing-indent"),
    ("unexpected indent", "stray-indent"),
    ("unindent", "uneven-indent"),
    ("expected ':'", "missing-colon"),
    ("'(?P<bracket>.)' was never closed", "unclosed-bracket"),
    ("unmatched '(?P<bracket>.)'", "stray-bracket"),
    ("closing parenthesis '(?P<closing>.)' does not match opening parenthesis '(?P<opening>.)'", "mismatched-bracket"),
    ("unterminated .*string", "unclosed-quote"),
    (r"Missing parentheses in call to '(?P<name>\w+)'", "python-2-call"),
    ("Maybe you meant '=='", "assignment-as-comparison"),
    ("forgot a comma", "missing-comma"),
    ("'(?P<word>return|yield)' outside function", "outside-function"),
    ("'(?P<word>break|continue)' (outside|not properly)", "outside-loop"),
    ("leading zeros", "leading-zero"),
    (r"invalid \w+ literal", "number-joined-to-name"),
    ("cannot assign to|illegal expression for", "bad-target"),
    ("expected 'except' or 'finally'", "try-without-except"),
    ("line continuation", "stray-backslash"),
)

# When the compiler says only "invalid syntax", the line itself often tells: a pattern, the cause and its variant.
_BY_LINE = (
    (r"^\s*else\s+if\b", "else-if", ""),
    (r"^\s*else\s+[^:\s]", "else-with-condition", ""),
    (r"^\s*else\s*:", "else-without-if", ""),
    (r"&&|\|\||!(?!=)", "foreign-operator", ""),
    (r"\w(?P<operator>\+\+|--)\s*$", "foreign-operator", "increment"),
    (r"=[<>]|<>|[<>=!] =", "misspelt-comparison", ""),
    (r"^\s*(if|elif|else|for|while|def)\b[^:]*$", "missing-colon", "guessed"),
)


def plain_spelling(character: str) -> str:
    """What a student meant by a character that Python rejects; "" if it should just go."""
    if character in _LOOK_ALIKES:
        return _LOOK_ALIKES[character]
    plain = unicodedata.normalize("NFKC", character)
    return plain if plain.isascii() and plain.isprintable() else ""


def explain_failure(program: Program, failure: CompileFailure) -> Finding:
    if program.beyond_limits:
        return Finding.from_advice(failure.exception, None, advise("beyond-limits", why=failure.message))
    line = failure.line or next((n for n, text in enumerate(program.lines, 1) if "\0" in text), None)
    line = line and min(line, len(program.lines))
    text = program.lines[line - 1][:_CHARACTERS_SEARCHED] if line else ""
    return Finding.from_advice(failure.exception, line, _advice(failure.message, text))


def _advice(complaint: str, text: str) -> Advice:
    if code_point := re.search(r"U\+([0-9A-F]{4,6})", complaint):
        return _character_advice(chr(int(code_point[1], 16)))
    if "null bytes" in complaint:
        return advise("invisible-character", name="NUL character (U+0000)")
    for pattern, cause in _BY_MESSAGE:
        if match := re.search(pattern, complaint):
            return advise(cause, **match.groupdict())
    if complaint != "invalid syntax":
        return advise("invalid-syntax", "complaint", complaint=complaint)
    for pattern, cause, variant in _BY_LINE:
        if match := re.search(pattern, text):
            return advise(cause, variant, **match.groupdict())
    return advise("invalid-syntax")


def _character_advice(character: str) -> Advice:
    name = f"{unicodedata.name(character, 'control character').lower()} (U+{ord(character):04X})"
    plain = plain_spelling(character)
    if not character.isprintable():
        return advise("invisible-character", "space" if plain else "", name=name)
    return advise("foreign-character", "look-alike" if plain else "", character=character, name=name, plain=plain)
