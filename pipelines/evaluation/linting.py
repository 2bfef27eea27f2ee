"""What a course could have without misstep: the compiler, then pylint's first error."""

import ast
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from importlib import metadata

from misstep.features.program.errors import InputError
from misstep.features.program.program import UNWRITABLE, Program
from misstep.pipelines.corpus.defects.analysers import functions_around, pylint_messages
from misstep.pipelines.corpus.defects.rules import Message
from misstep.pipelines.model.taxonomy import NO_ERROR, class_of_exception

_EXCEPTIONS = {
    "NameError": "undefined-variable undefined-all-variable used-before-assignment",
    "TypeError": (
        "bad-reversed-sequence bad-string-format-type dict-iter-missing-items invalid-sequence-index "
        "invalid-slice-index invalid-unary-operand-type missing-kwoa no-method-argument no-value-for-parameter "
        "not-a-mapping not-an-iterable not-callable not-context-manager raising-bad-type raising-non-exception "
        "redundant-keyword-arg too-few-format-args too-many-format-args too-many-function-args "
        "unexpected-keyword-arg unhashable-member unpacking-non-sequence unsubscriptable-object "
        "unsupported-assignment-operation unsupported-binary-operation unsupported-delete-operation "
        "unsupported-membership-test"
    ),
    "IndexError": "potential-index-error",
    "KeyError": "missing-format-string-key",
    "ValueError": "bad-format-character invalid-slice-step truncated-format-string",
    "AttributeError": "no-member access-member-before-definition",
    "ImportError": "no-name-in-module",
}
"""pylint's errors that foretell an exception. The others, such as a redefined function, may well run."""
_EXCEPTION_OF = {rule: exception for exception, rules in _EXCEPTIONS.items() for rule in rules.split()}
_MOST_SECONDS = 300


def pylint_version() -> str | None:
    try:
        return metadata.version("pylint")
    except metadata.PackageNotFoundError:
        return None


def linted_classes(codes: Sequence[str]) -> list[str]:
    """PyMETA's class for each program. It is never Logic Error. Raises an InputError if pylint gives no answer."""
    programs = {code: Program(code) for code in codes}
    plain = {code: _without_comments(program) for code, program in programs.items() if program.tree}
    distinct = [Program(text) for text in dict.fromkeys(plain.values())]
    try:
        messages = pylint_messages(distinct, list(_EXCEPTION_OF), _MOST_SECONDS) if distinct else []
    except subprocess.TimeoutExpired:
        raise InputError(f"pylint did not finish within {_MOST_SECONDS} s.") from None
    found = {program.source: _first_class(program, own) for program, own in zip(distinct, messages, strict=True)}
    failures = [programs[code].failure for code in codes]
    return [
        class_of_exception(failure.exception) if failure else found[plain[code]]
        for code, failure in zip(codes, failures, strict=True)
    ]


def _without_comments(program: Program) -> str:
    """pylint obeys comments, such as `# pylint: skip-file`. A program that cannot be written out is not linted."""
    assert program.tree is not None
    with suppress(*UNWRITABLE):
        return ast.unparse(program.tree)
    return ""


def _first_class(program: Program, messages: Sequence[Message]) -> str:
    errors = [message for message in messages if message.alias in _EXCEPTION_OF]
    if not errors:
        return NO_ERROR
    first = min(errors, key=lambda message: message.line or 0)
    exception = _EXCEPTION_OF[first.alias]
    if exception == "NameError" and _names_a_local(program, first):
        exception = "UnboundLocalError"
    return class_of_exception(exception)


def _names_a_local(program: Program, message: Message) -> bool:
    """Whether a function around the message's line sets the variable that it quotes. pylint does not say."""
    around = functions_around(message, program)
    names = (node for function in around for node in ast.walk(function) if isinstance(node, ast.Name))
    return any(isinstance(name.ctx, ast.Store) and repr(name.id) in message.text for name in names)
