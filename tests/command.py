"""Runs the installed command as a user would."""

import os
import subprocess
import sysconfig
from pathlib import Path


def misstep(*arguments, stdin=None, cwd=None, env=None):
    return subprocess.run(
        [Path(sysconfig.get_path("scripts"), "misstep"), *map(str, arguments)],
        input=stdin,
        cwd=cwd,
        env={**os.environ, **(env or {})},
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
