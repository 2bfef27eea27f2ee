"""What a course may give its programs that this machine lacks. Its absence is our limit, not the student's error."""

import re
import sys
from dataclasses import replace

from misstep.features.engines.engine import End, Run
from misstep.features.program.submission import Case, Exercise

COURSE_LIBRARIES = frozenset(
    "PIL bs4 colorama cs50 cv2 flask graphics jieba matplotlib networkx nltk numpy openpyxl pandas plotly pygame "  # noqa: SIM905
    "pylab pytest requests scipy seaborn sklearn sortedcontainers statsmodels sympy tabulate tensorflow torch tqdm "
    "wordcloud yaml".split()
)
_QUOTED = re.compile(r"'([^']+)'")


def module_exists(name: str) -> bool:
    """Whether a course's CPython could be expected to have this top-level module."""
    return name in sys.stdlib_module_names or name in COURSE_LIBRARIES


def excused(run: Run, case: Case, exercise: Exercise) -> Run:
    """The run as it is, or as one that could not be made if it failed for want of something that the course has."""
    if run.end is not End.RAISED:
        return run
    if run.exception == "TclError":
        return replace(run, end=End.CANNOT_RUN, message="it needs a screen")
    if run.exception not in ("ModuleNotFoundError", "FileNotFoundError") or not (quoted := _QUOTED.search(run.message)):
        return run
    name, given = quoted[1], f"{exercise.reference}\n{exercise.starter}\n{exercise.prelude}\n{case.call}"
    if run.exception == "ModuleNotFoundError":
        lacking = module_exists(name) or bool(re.search(rf"\b(?:import|from) +{re.escape(name)}\b", given))
        message = f"the module {name} is not installed here"
    else:
        is_named = re.search(rf"(?<![\w.]){re.escape(name)}(?!\.?\w)", f"{given}\n{exercise.statement}", re.ASCII)
        lacking = bool(is_named) and not (exercise.files or case.files)
        message = f"the exercise's file {name} was not given"
    return replace(run, end=End.CANNOT_RUN, message=message) if lacking else run
