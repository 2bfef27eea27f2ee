"""What happens when misstep itself crashes on a program: the batch goes on, and that program's row says so."""

import os

STOP_VARIABLE = "MISSTEP_DEBUG"
"""With this environment variable set, the crash is raised instead. The tests set it, so that none goes unseen."""


def failure_note(error: Exception, doing: str) -> str:
    """What to say of the row. The error's message is left out, since it may quote a hidden test."""
    if os.environ.get(STOP_VARIABLE):
        raise error
    return f"misstep failed on this program ({type(error).__name__} in {doing})"
