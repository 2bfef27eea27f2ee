"""`@needs_sandbox` skips a test, and says why, where the judge's sandbox does not work. In CI it never skips."""

import os

import pytest

from misstep.features.program.errors import InputError
from misstep.pipelines.labelling.judge import Judge


def reason_to_skip():
    if os.environ.get("CI"):
        return ""
    try:
        with Judge(workers=1):
            return ""
    except InputError as error:
        return str(error)


_reason = reason_to_skip()
needs_sandbox = pytest.mark.skipif(bool(_reason), reason=_reason)
