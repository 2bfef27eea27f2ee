"""The catalogue of causes: every kind of fault that an analyser can name, and the only place where its wording lives.

To add one, write a `Cause` in the module for its topic and call `advise` with its id. The tests run its example.
"""

from misstep.features.causes.catalogue import (
    compatibility,
    containers,
    control,
    first_year,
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
from misstep.features.causes.catalogue.advice import IN_A_BRANCH, ON_SOME_TEXTS, Advice, blanks_in
from misstep.features.causes.catalogue.cause import Cause

__all__ = ["CAUSES", "CAUSE_BY_ID", "IN_A_BRANCH", "ON_SOME_TEXTS", "Advice", "Cause", "advise"]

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
    *first_year.CAUSES,
    *performance.CAUSES,
    *compatibility.CAUSES,
    *security.CAUSES,
)
CAUSE_BY_ID = {cause.id: cause for cause in CAUSES}


def advise(cause: str, variant: str = "", /, **values: object) -> Advice:
    """The advice of a cause, with a value for each blank in its wording. An unknown id or variant is a KeyError.

    >>> advise("missing-import", name="math").message
    'uses `math`, which is not defined: add `import math`'
    """
    entry = CAUSE_BY_ID[cause]
    wording = entry.variants[variant] if variant else entry.message
    return Advice(cause, variant, wording, tuple((name, str(values[name])) for name in blanks_in(wording)))
