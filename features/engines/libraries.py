"""What a course may give its programs that this machine lacks. Its absence is our limit, not the student's error."""

import re
from dataclasses import replace

from misstep.features.engines.engine import End, Run
from misstep.features.program.cells import is_notebook
from misstep.features.program.modules import PYTHON2_MODULES, meant_module, module_exists
from misstep.features.program.program import Program
from misstep.features.program.several_files import module_name
from misstep.features.program.submission import Case, Exercise

_QUOTED = re.compile(r"'([^']+)'")
_IMPORTED = re.compile(r"\b(?:import|from) +(\w+)")
_PART_OF_A_LIBRARY = re.compile(r"cannot open shared object|DLL load failed|Missing optional dependency|please install")
# A notebook's program keeps each shell command and magic as a comment.
_MAKES_FILES = re.compile(
    r"# +(?:[\w, ]+= *)?([!%] *(?:wget|curl|gdown|git|kaggle|gsutil|aws|unzip|unrar|7z|tar|gunzip|gzip|cp|mv|ln|mkdir"
    r"|touch|cd)\b|!(?=.*>)\w+|%%(?:bash|sh|script)\b|get_ipython\(\)\.system)"
)
_COPES_WITHOUT_A_FILE = re.compile(r"\b(?:except|exists|isfile|is_file|i?glob|listdir|iterdir|walk)\b")


def excused(run: Run, case: Case, exercise: Exercise) -> Run:
    """The run as it is, or as one that could not be made if it failed for want of what the course may have."""
    lack = _what_is_lacking(run, case, exercise) if run.end is End.RAISED else ""
    return replace(run, end=End.CANNOT_RUN, message=lack) if lack else run


def lacks_asked_module(run: Run, exercise: Exercise) -> bool:
    """Whether it failed for want of a module that the student was to write. One that only the tests name may be a
    library's.
    """
    if run.exception != "ModuleNotFoundError" or not (quoted := _QUOTED.search(run.message)):
        return False
    asked = (path for path in exercise.modules if f"{module_name(path)}.".startswith(f"{quoted[1]}."))
    return any(path.rpartition("/")[2] in exercise.statement + exercise.reference for path in asked)


def command_that_makes_files(run: Run, program: Program, exercise: Exercise) -> str:
    """A notebook's command, such as `!wget`, for want of whose file the run may have failed; "" if there is none."""
    source = program.files[-1].text
    if run.end is not End.RAISED or not is_notebook(source) or not (command := _MAKES_FILES.search(source)):
        return ""
    may_have_coped = run.fails_test_assertion and not exercise.files and _COPES_WITHOUT_A_FILE.search(source)
    return command[1] if run.exception == "FileNotFoundError" or may_have_coped else ""


def _what_is_lacking(run: Run, case: Case, exercise: Exercise) -> str:
    if lacks_asked_module(run, exercise):
        return ""
    if run.exception == "TclError":
        return "it needs a screen"
    if run.exception == "ImportError" and _PART_OF_A_LIBRARY.search(run.message):
        return f"a part of a library is not installed here ({run.message.splitlines()[0][:100]})"
    if run.exception not in ("ModuleNotFoundError", "FileNotFoundError") or not (quoted := _QUOTED.search(run.message)):
        return ""
    name, given = quoted[1], f"{exercise.reference}\n{exercise.starter}\n{exercise.prelude}\n{case.call}"
    if run.exception == "ModuleNotFoundError":
        supplied = [file.removesuffix(".py") for file, _ in (*exercise.files, *case.files) if file.endswith(".py")]
        is_slip = "is not a package" in run.message or _is_slip(name, {*_IMPORTED.findall(given), *supplied})
        return "" if is_slip else f"the module {name} is not installed here"
    is_named = re.search(rf"(?<![\w.]){re.escape(name)}(?!\.?\w)", f"{given}\n{exercise.statement}", re.ASCII)
    return f"the exercise's file {name} was not given" if is_named and not (exercise.files or case.files) else ""


def _is_slip(module: str, course_modules: set[str]) -> bool:
    package, _, part = module.partition(".")
    if part and module_exists(package):  # the package was found, and has no such part
        return True
    if package in ("solution", "reference"):  # no course lets a program import these
        return True
    return package in PYTHON2_MODULES - course_modules or meant_module(package, course_modules) is not None
