"""Which header holds what."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

from misstep.features.program.errors import InputError

_MAY_BE_CODE = ("program", "submission", "answer", "response")  # or a degree, or a number
HEADERS = {
    "id": ("attemptstepid", "submissionid", "id", "answerid"),
    "code": ("studentanswer", "sourcecode", "studentcode", "code", *_MAY_BE_CODE),
    "problem": ("questionid", "problemid", "problem", "exerciseid", "exercise", "taskid", "task", "assignment"),
    "problem_name": ("qname", "questionname", "problemname", "exercisename", "moodlequestionid"),
    "group": ("problemgroup", "group"),
    "student": (
        "userid",
        "studentid",
        "subjectid",
        "student",
        "user",
        "hashedemail",
        "email",
        "emailaddress",
        "username",
        "studentname",
    ),
    "student_name": ("studentname", "fullname"),
    "first_name": ("firstname", "givenname"),
    "last_name": ("lastname", "surname", "familyname"),
    "statement": ("question", "statement", "questiontext", "problemstatement", "questionsummary", "description"),
    "reference": ("exceptedanswer", "expectedanswer", "reference", "referencesolution", "modelanswer"),
    "starter": ("answerpreload", "starter", "startercode"),
    "judge_output": ("testoutcome", "judgeoutput", "traceback"),
    "label": ("allerrortype2", "label", "errortype", "errorcategory"),
    "status": ("status",),
    "errors": ("errors",),
    "split": ("split",),
    "time": ("time", "timestamp", "submittedat", "submitted", "datetime", "date", "timecreated", "createdat"),
    "source": ("source",),
    "passed": ("passed", "correct", "iscorrect"),
    "lesson": ("lesson", "lessonname", "quizname"),
    "unjudged": ("misstepunjudged",),
}
"""Our columns, each with the headers that mean it, best first."""
_HEADERS_SHOWN = 12
_CALL_OR_ASSIGNMENT = re.compile(r"[a-z]\((?!s\))|^[a-z_]\w* ?= ?\S|^import \w", re.MULTILINE)
_CODE_LOOKED_AT = 1000


@lru_cache(maxsize=1024)
def squashed(header: str) -> str:
    """A header without its case, spacing and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", header)).casefold()


def positions(header: Sequence[str], chosen: Mapping[str, str], origin: str) -> dict[str, int]:
    """Where each of our columns is, for those that are there. `chosen` outranks HEADERS; "" in it means none."""
    if unknown := [name for name in chosen if name not in HEADERS]:
        raise InputError(f"--column cannot set {unknown[0]!r}; choose from {', '.join(HEADERS)}.")
    spelt = [squashed(cell) for cell in header]
    found = {name: _position_of(wanted, header, origin) for name, wanted in chosen.items() if wanted}
    free = ["" if position in found.values() else cell for position, cell in enumerate(spelt)]
    for name, spellings in HEADERS.items():
        spelling = next((spelling for spelling in spellings if spelling in free), None)
        if spelling and name not in chosen:
            found[name] = free.index(spelling)
            if free.count(spelling) > 1:
                raise InputError(f"{origin} has two columns called {header[found[name]].strip()!r}; rename one.")
    # Anywhere but among PyMETA's own headers, `name` is likelier a student's than a lesson's.
    if {"name", "userid", "exceptedanswer"} <= set(free) and "lesson" not in {*found, *chosen}:
        found["lesson"] = free.index("name")
    if "code" not in found:
        if not found and any(map(looks_like_code, header)):
            raise no_header(origin)
        raise missing(origin, "code", header)
    rivals = [header[position].strip() for position, cell in enumerate(free) if cell in _MAY_BE_CODE]
    if len(rivals) > 1 and free[found["code"]] in _MAY_BE_CODE:
        raise InputError(f"{origin} has {listed(rivals)}; say which holds the programs with --column code=HEADER.")
    return found


def looks_like_code(cell: str) -> bool:
    return bool(_CALL_OR_ASSIGNMENT.search(cell[:_CODE_LOOKED_AT]))


def no_header(origin: str) -> InputError:
    return InputError(
        f"{origin} seems to have no header; add a first row that names its columns, such as id,code, "
        "or say which holds the programs with --column code=HEADER."
    )


def missing(origin: str, name: str, header: Sequence[str]) -> InputError:
    return InputError(
        f"{origin} has no {name} column, such as {'studentAnswer' if name == 'code' else 'all_errortype2'}, "
        f"among {listed(header)}; name it with --column {name}=HEADER"
        + (", or make labels with `misstep label`." if name == "label" else ".")
    )


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name[:40]) for name in names[:_HEADERS_SHOWN]) or "none"
    return shown + (f" and {len(names) - _HEADERS_SHOWN:,} more" if len(names) > _HEADERS_SHOWN else "")


def _position_of(wanted: str, header: Sequence[str], origin: str) -> int:
    matches = [position for position, cell in enumerate(header) if cell == wanted]
    if not matches and squashed(wanted):
        matches = [position for position, cell in enumerate(header) if squashed(cell) == squashed(wanted)]
    if not matches:
        raise InputError(f"{origin} has no column {wanted!r}; choose from {listed(header)}.")
    if len(matches) > 1:
        raise InputError(f"{origin} has two columns called {wanted!r}; rename one.")
    return matches[0]
