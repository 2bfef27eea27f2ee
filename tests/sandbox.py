"""`@needs_sandbox` skips a test, and says why, where CPython's sandbox does not work. In CI it never skips."""

import os

import pytest

from misstep.features.engines.choice import EngineChoice

needs_sandbox = pytest.mark.needs_sandbox


def skip_what_cannot_run(tests):
    marked = [test for test in tests if test.get_closest_marker(needs_sandbox.name)]
    if marked and not os.environ.get("CI") and (reason := EngineChoice().why_no_cpython()):
        for test in marked:
            test.add_marker(pytest.mark.skip(reason=reason))
