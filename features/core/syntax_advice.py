"""The compiler's complaints, put so that a beginner can act on them."""

import re
import unicodedata

from misstep.features.core.findings import Finding
from misstep.features.core.program import CompileFailure, Program

_LOOK_ALIKES = dict(zip("“”‘’。、【】《》−–—×÷≤≥≠", [*"\"\"''.,[]<>---*/", "<=", ">=", "!="], strict=True))

# The compiler's message, the cause, and the advice, which may use the pattern's groups. The first match wins.
_BY_MESSAGE = (
    ("null bytes", "invisible-character", "holds an invisible NUL character (U+0000): delete it"),
    ("inconsistent use of tabs", "tabs-and-spaces", "mixes tabs and spaces in its indentation: use spaces only"),
    (
        r"expected an indented block after .* on line (\d+)",
        "missing-indent",
        r"should start the block that line \1 opens: indent it, or write that block's body",
    ),
    ("unexpected indent", "stray-indent", "is indented for no reason: line it up with the code before it"),
    ("unindent", "uneven-indent", "does not line up with any earlier line: give it the indentation of its block"),
    ("expected ':'", "missing-colon", "opens a block, so it must end with a colon: add `:` after the header"),
    ("'(.)' was never closed", "unclosed-bracket", r"opens a `\1` that is never closed: add the closing bracket"),
    ("unmatched '(.)'", "stray-bracket", r"has a `\1` that closes nothing: remove it, or add the opening bracket"),
    (
        "closing parenthesis '(.)' does not match opening parenthesis '(.)'",
        "mismatched-bracket",
        r"closes a `\2` with `\1`: check that each bracket has its partner",
    ),
    ("unterminated .*string", "unclosed-quote", "starts a string that never ends: add the closing quote"),
    (r"Missing parentheses in call to '(\w+)'", "python-2-call", r"uses `\1` without brackets: write \1(...)"),
    ("Maybe you meant '=='", "assignment-as-comparison", "uses `=` where it cannot assign: compare with `==`"),
    ("forgot a comma", "missing-comma", "has two values side by side: put a comma or an operator between them"),
    ("'(return|yield)' outside function", "outside-function", r"uses `\1` outside a function: indent it, or print"),
    ("'(break|continue)' (outside|not properly)", "outside-loop", r"uses `\1` outside a loop: check its indentation"),
    ("leading zeros", "leading-zero", "writes a number with a leading zero: remove the zero, or use quotes"),
    (r"invalid \w+ literal", "number-joined-to-name", "runs a number into letters: add an operator such as `*`"),
    ("cannot assign to|illegal expression for", "bad-target", "assigns to a value: put a variable left of `=`"),
    ("expected 'except' or 'finally'", "try-without-except", "follows a `try` block that has no `except`: add one"),
    ("line continuation", "stray-backslash", "has a `\\\\` outside a string: remove it, or divide with `/`"),
)

# When the compiler says only "invalid syntax", the line itself often tells.
_BY_LINE = (
    (r"^\s*else\s+if\b", "else-if", "says `else if`: Python spells it `elif`"),
    (r"^\s*else\s+[^:\s]", "else-with-condition", "gives `else` a condition: use `elif`, or drop the condition"),
    (r"^\s*else\s*:", "else-without-if", "has an `else` with no `if` above it: line it up with its `if`"),
    (r"&&|\|\||!(?!=)", "foreign-operator", "uses another language's operator: write `and`, `or` or `not`"),
    (r"\w(\+\+|--)\s*$", "foreign-operator", r"uses `\1`, which Python lacks: write `+= 1` or `-= 1`"),
    (r"=[<>]|<>|[<>=!] =", "misspelt-comparison", "misspells a comparison: write `<=`, `>=`, `==` or `!=`"),
    (r"^\s*(if|elif|else|for|while|def)\b[^:]*$", "missing-colon", "opens a block but has no colon: add `:`"),
)


def plain_spelling(character: str) -> str:
    """What a student meant by a character that Python rejects; "" if it should just go."""
    if character in _LOOK_ALIKES:
        return _LOOK_ALIKES[character]
    plain = unicodedata.normalize("NFKC", character)
    return plain if plain.isascii() and plain.isprintable() else ""


def explain_failure(program: Program, failure: CompileFailure) -> Finding:
    if program.beyond_limits:
        return Finding(failure.exception, None, "beyond-limits", f"cannot be analysed: {failure.message}")
    line = failure.line or next((n for n, text in enumerate(program.lines, 1) if "\0" in text), None)
    line = line and min(line, len(program.lines))
    cause, message = _advice(failure.message, program.lines[line - 1][:500] if line else "")
    return Finding(failure.exception, line, cause, message)


def _advice(complaint: str, text: str) -> tuple[str, str]:
    if code_point := re.search(r"U\+([0-9A-F]{4,6})", complaint):
        return _character_advice(chr(int(code_point[1], 16)))
    for pattern, cause, advice in _BY_MESSAGE:
        if match := re.search(pattern, complaint):
            return cause, match.expand(advice)
    if complaint != "invalid syntax":
        return "invalid-syntax", f"is not valid Python: {complaint}"
    for pattern, cause, advice in _BY_LINE:
        if match := re.search(pattern, text):
            return cause, match.expand(advice)
    return "invalid-syntax", "is not valid Python: look for a missing or extra symbol here or on the line before"


def _character_advice(character: str) -> tuple[str, str]:
    name = f"{unicodedata.name(character, 'control character').lower()} (U+{ord(character):04X})"
    plain = plain_spelling(character)
    if not character.isprintable():
        return "invisible-character", f"holds an invisible {name}: {'type a plain space' if plain else 'delete it'}"
    mend = f"type `{plain}` with an English keyboard layout" if plain else "remove it, or put it inside quotes"
    return "foreign-character", f"has `{character}`, a {name}: {mend}"
