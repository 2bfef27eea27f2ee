"""The catalogue of causes: every kind of fault that an analyser can name, and the only place where its wording lives.

To add one, write a `Cause` in the module for its topic and call `advise` with its id. The tests run its example.
"""

from misstep.features.causes.catalogue import (
    compatibility,
    containers,
    control,
    input_output,
    logic,
    names,
    performance,
    security,
    statements,
    syntax,
    values,
    wrong_answers,
)
from misstep.features.causes.catalogue.cause import Advice, Cause

__all__ = ["CAUSES", "CAUSE_IDS", "IN_BRANCH", "Advice", "Cause", "advise", "find_cause"]

CAUSES: tuple[Cause, ...] = (
    *syntax.CAUSES,
    *statements.CAUSES,
    *names.CAUSES,
    *values.CAUSES,
    *containers.CAUSES,
    *control.CAUSES,
    *input_output.CAUSES,
    *logic.CAUSES,
    *wrong_answers.CAUSES,
    *performance.CAUSES,
    *compatibility.CAUSES,
    *security.CAUSES,
)
CAUSE_IDS = frozenset(cause.id for cause in CAUSES)
IN_BRANCH = "-in-branch"
"""Ends the name of a flow check whose fault a condition may be guarding against."""

_BY_NAME = {name: cause for cause in CAUSES for name in (cause.id, *cause.aliases)}
# The first release made an id of the name of any exception that it had no advice for, such as "overflow-error".
_EXCEPTION_ENDINGS = ("error", "exception", "stop-iteration", "keyboard-interrupt")


def find_cause(name: str) -> Cause | None:
    """The cause with this id or alias.

    >>> find_cause("index-past-end").id
    'index-out-of-range'
    """
    cause = _BY_NAME.get(name) or _BY_NAME.get(name.removesuffix(IN_BRANCH))
    if cause is None and name.endswith(_EXCEPTION_ENDINGS):
        return _BY_NAME["uncaught-exception"]
    return cause


def advise(check: str, variant: str = "", /, **fields: object) -> Advice:
    """The advice of the cause whose id or alias is `check`. An unknown check, variant or field is a KeyError.

    >>> advise("missing-import", name="math").message
    'uses `math`, which is not defined: add `import math`'
    """
    cause = _BY_NAME[check]
    template = cause.variants[variant] if variant else cause.variants.get(check, cause.message)
    return Advice(cause.id, template.format_map(fields), check)
