"""Why a program does not compile.

The compiler's wording differs between versions of Python, so the code is asked first: for a character that Python does
not accept, then for an edit that mends the statement. The compiler's complaint is explained only if neither is found.
"""

import re

from misstep.features.causes.catalogue import advise
from misstep.features.causes.findings import Finding
from misstep.features.causes.syntax_advice import explain_character, explain_complaint
from misstep.features.edits.rewrites import rewrites
from misstep.features.edits.statement import STRING_OR_COMMENT, BrokenStatement, statement_at
from misstep.features.program.program import NOT_UTF8, CompileFailure, Program

_LONGEST_PROGRAM, _LONGEST_LINE = 20_000, 2_000  # characters; past these, only the complaint is explained
# These say all that there is to say, or are about a statement's place and not its text.
_TELLING_COMPLAINT = re.compile(rf"{NOT_UTF8}|triple-quoted|^f-string|unicode error|outside|global|local")
# CPython reads every character beyond ASCII as part of a name, and only then checks the name.
_NAME_OR_CONTROL = re.compile(r"[A-Za-z_\x80-\U0010ffff][\w\x80-\U0010ffff]*|[\x01-\x08\x0b\x0e-\x1f\x7f]")
_FIELD_OR_LINE_END = re.compile(r"""(?<=\{)[^{}:'"\n]*|\n""")


def explain_failure(program: Program, failure: CompileFailure) -> Finding:
    """The finding for a program that does not compile.

    >>> program = Program("unit-price = 4")
    >>> explain_failure(program, program.failure).message
    'has a space or a hyphen in a name: join the words with `_`'
    """
    if program.beyond_limits:
        return Finding(failure.exception, None, advise("beyond-limits", why=failure.message))
    if rejected := rejected_character(program, failure):
        return Finding(failure.exception, rejected[0], explain_character(rejected[1]))
    statement = broken_statement(program, failure)
    if statement and (rewrite := next(rewrites(statement), None)):
        return Finding(failure.exception, statement.line_of(rewrite.position), rewrite.advice)
    line = failure.line and min(failure.line, len(program.lines))
    return Finding(failure.exception, line, explain_complaint(failure, program.lines[: line or 0]))


def rejected_character(program: Program, failure: CompileFailure) -> tuple[int, str] | None:
    """The line and the character, if the failing line has one that Python accepts only in strings and comments.

    A NUL is rejected wherever it stands.
    """
    if failure.exception != "SyntaxError" or failure.message == NOT_UTF8:
        return None
    if nul_line := next((number for number, text in enumerate(program.lines, 1) if "\0" in text), None):
        return nul_line, "\0"
    line = min(failure.line or 1, len(program.lines))
    code = STRING_OR_COMMENT.sub(_code_within, "\n".join(program.lines)).split("\n")[line - 1]
    before_unclosed_quote = re.split("[\"']", code)[0]
    for word in _NAME_OR_CONTROL.findall(before_unclosed_quote):
        for position, character in enumerate(word):
            if not (f"_{character}" if position else character).isidentifier():
                return line, character
    return None


def _code_within(match: re.Match[str]) -> str:
    """What is left of a string or a comment: its line ends, and the expressions of an f-string."""
    prefix = match.string[max(match.start() - 2, 0) : match.start()].lower()
    if match[0][0] != "#" and prefix.endswith(("f", "fr")):
        return " ".join(["", *_FIELD_OR_LINE_END.findall(match[0].replace("{{", "")), ""])
    return " " + "\n" * match[0].count("\n")


def broken_statement(program: Program, failure: CompileFailure) -> BrokenStatement | None:
    """None unless rewriting one statement may mend the failure."""
    if failure.exception != "SyntaxError" or not failure.line or len(program.source) > _LONGEST_PROGRAM:
        return None
    if _TELLING_COMPLAINT.search(failure.message) or max(map(len, program.lines)) > _LONGEST_LINE:
        return None
    return statement_at(program.lines, min(failure.line, len(program.lines)) - 1, max((failure.column or 1) - 1, 0))
