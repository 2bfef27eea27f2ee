"""Why a program does not compile: from the edit that mends its statement, or else from the compiler's complaint."""

import re

from misstep.features.causes.catalogue import advise
from misstep.features.causes.findings import Finding
from misstep.features.causes.syntax_advice import explain_complaint
from misstep.features.program.program import NOT_UTF8, CompileFailure, Program
from misstep.features.repair.edits.rewrites import rewrites
from misstep.features.repair.edits.statement import BrokenStatement, statement_at

_LONGEST_PROGRAM, _LONGEST_LINE = 20_000, 2_000  # characters; past these, only the complaint is explained
# These say all that there is to say, or are about a statement's place and not its text.
_TELLING_COMPLAINT = re.compile(rf"U\+|null bytes|{NOT_UTF8}|triple-quoted|f-string|unicode error|outside|global|local")


def explain_failure(program: Program, failure: CompileFailure) -> Finding:
    """The finding for a program that does not compile.

    >>> program = Program("unit-price = 4")
    >>> explain_failure(program, program.failure).message
    'has a space or a hyphen in a name: join the words with `_`'
    """
    if program.beyond_limits:
        return Finding(failure.exception, None, advise("beyond-limits", why=failure.message))
    statement = broken_statement(program, failure)
    if statement and (rewrite := next(rewrites(statement), None)):
        return Finding(failure.exception, statement.line_of(rewrite.position), rewrite.advice)
    line = failure.line or next((n for n, text in enumerate(program.lines, 1) if "\0" in text), None)
    line = line and min(line, len(program.lines))
    return Finding(failure.exception, line, explain_complaint(failure.message, program.lines[: line or 0]))


def broken_statement(program: Program, failure: CompileFailure) -> BrokenStatement | None:
    """None unless rewriting one statement may mend the failure."""
    if failure.exception != "SyntaxError" or not failure.line or len(program.source) > _LONGEST_PROGRAM:
        return None
    if _TELLING_COMPLAINT.search(failure.message) or max(map(len, program.lines)) > _LONGEST_LINE:
        return None
    return statement_at(program.lines, min(failure.line, len(program.lines)) - 1, max((failure.column or 1) - 1, 0))
