"""Runs the installed command as a user would."""

import os
import subprocess
import sysconfig
from pathlib import Path

COMMAND = Path(sysconfig.get_path("scripts"), "misstep")


def misstep(*arguments, stdin=None, cwd=None, env=None):
    return subprocess.run(
        [COMMAND, *map(str, arguments)],
        input=stdin,
        cwd=cwd,
        env={**os.environ, **(env or {})},
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
