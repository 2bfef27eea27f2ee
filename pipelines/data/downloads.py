"""Who handed a file in, when and for what, as each platform's bulk download writes that into the file's path."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

from misstep.features.program.errors import InputError
from misstep.pipelines.data import limits
from misstep.pipelines.data.archives import READING_ERRORS, FileReader
from misstep.pipelines.data.cells import standard_spelling
from misstep.pipelines.data.matching import stem_of
from misstep.pipelines.data.opening import File

Parts = tuple[str, ...]

MOODLE, CANVAS, GRADESCOPE = "Moodle", "Canvas", "Gradescope"
TEAM_SEPARATOR = " & "
_MOODLE = re.compile(r"(?P<name>.+?)_(?P<number>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)")
_CANVAS = re.compile(
    r"(?:(?:LATE_)?(?P<anonymous>anon_[A-Za-z\d]+)|(?P<name>[^_]\S*?)(?:_LATE)?_(?P<number>[1-9]\d*))"
    r"_(?:[1-9]\d{2,}_(?P<file>.+)|(?:text|link)\.html)"
)
_BLACKBOARD = re.compile(
    r"(?P<title_and_user>.+_.+)_attempt_(?P<day>\d{4}-\d\d-\d\d)-(?P<clock>\d\d-\d\d-\d\d)(?:_(?P<file>.+)|\.txt)"
)
_RECEIPT_NAME = re.compile(r"[^:\n]{1,30}: *(?P<name>.+?) *\((?P<user>[^()\s]+)\)")
_GRADESCOPE = re.compile(r"submission_\d+")
_GRADESCOPE_METADATA = "submission_metadata.yml"
_NBGRADER = "submitted"
_NBGRADER_COPIES = ("source", "release", "autograded", "feedback")
_TIME_AND_ZONE = re.compile(r"(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d:\d\d)[.\d]* ?(?:(Z|UTC)|([+-]\d\d:?\d\d))?")
_NOTE_BYTES = 4096


@dataclass(frozen=True)
class HandIn:
    """What one student, or one team, handed in at one time."""

    place: Parts
    """The path that its files share, whether as a folder or as the start of their names."""
    student: str
    name: str = ""
    time: str = ""
    assignment: str = ""


@dataclass(frozen=True)
class Owned:
    """`path` is the file's path without what the platform added to it."""

    hand_in: HandIn
    path: Parts


def name_in_path(parts: Sequence[str]) -> str | None:
    """The student whom one file's path names; None unless it is Moodle's, Canvas's or Blackboard's."""
    for part in parts:
        if match := _BLACKBOARD.fullmatch(part):
            return match["title_and_user"].rpartition("_")[2]
        if match := _MOODLE.fullmatch(part) or _CANVAS.fullmatch(part):
            return match["name"] or ""
    return None


def id_in_path(parts: Sequence[str]) -> tuple[str, str]:
    """The platform that one file's path shows, and the number by which its gradebook knows the student, if any."""
    for part in parts:
        if match := _MOODLE.fullmatch(part):
            return MOODLE, match["number"]
        if (match := _CANVAS.fullmatch(part)) and match["number"] and not _BLACKBOARD.fullmatch(part):
            return CANVAS, match["number"]
        if _GRADESCOPE.fullmatch(part):
            return GRADESCOPE, ""
    return "", ""


def owners(files: Sequence[File], depth: int, repositories: Collection[Parts], reader: FileReader) -> dict[File, Owned]:
    """The owner of each file that has one. The first `depth` parts of each path are those of DATA itself."""
    by_parts = {file.parts: file for file in files}
    found: dict[Parts, Owned] = {}
    for layout in (_moodle, _blackboard, _gradescope, _nbgrader, _canvas):
        rest = {parts: file for parts, file in by_parts.items() if parts not in found}
        found |= layout(rest, depth, reader)
    found |= _clones([parts for parts in by_parts if parts not in found], depth, repositories)
    return {by_parts[parts]: owned for parts, owned in found.items()}


def is_nbgrader_copy(parts: Parts, courses: Collection[Parts]) -> bool:
    """Whether a file is the teacher's version, or a graded copy, in one of these nbgrader course folders."""
    return any(part in _NBGRADER_COPIES and parts[:at] in courses for at, part in enumerate(parts))


def nbgrader_courses(found: Collection[Owned]) -> set[Parts]:
    return {one.hand_in.place[:-3] for one in found if one.hand_in.place[-3:-2] == (_NBGRADER,)}


def _matches(pattern: re.Pattern[str], paths: Collection[Parts], depth: int) -> dict[Parts, tuple[int, re.Match[str]]]:
    """For each path, the position and the match of its first part that fits."""
    found = {}
    for parts in paths:
        for at in range(depth, len(parts)):
            if match := pattern.fullmatch(parts[at]):
                found[parts] = (at, match)
                break
    return found


def _own_path(parts: Parts, at: int, name: str | None) -> Parts:
    """The path with the platform's part replaced by the file's own name, if that part holds one."""
    return tuple(filter(None, (*parts[:at], name, *parts[at + 1 :])))


def _moodle(files: dict[Parts, File], depth: int, _: FileReader) -> dict[Parts, Owned]:
    matches = _matches(_MOODLE, files, depth)
    # A student's number changes from one assignment to the next, so it serves only to tell namesakes apart.
    people = {(parts[:at], standard_spelling(match["name"]), match["number"]) for parts, (at, match) in matches.items()}
    namesakes = {name for (_folder, name), count in Counter(person[:2] for person in people).items() if count > 1}
    found = {}
    for parts, (at, match) in matches.items():
        name, numbered = match["name"], f"{match['name']}_{match['number']}"
        hand_in = HandIn((*parts[:at], numbered), numbered if standard_spelling(name) in namesakes else name, name)
        found[parts] = Owned(hand_in, _own_path(parts, at, match["file"]))
    return found


def _canvas(files: dict[Parts, File], depth: int, _: FileReader) -> dict[Parts, Owned]:
    matches = _matches(_CANVAS, files, depth)
    if 2 * len(matches) <= len(files):  # a name such as lab_1_2024_final.py fits by chance
        return {}
    found = {}
    for parts, (at, match) in matches.items():
        student = match["anonymous"] or f"{match['name']}_{match['number']}"
        hand_in = HandIn((*parts[:at], student), student, match["name"] or student)
        found[parts] = Owned(hand_in, _own_path(parts, at, match["file"] or "text.html"))
    return found


def _blackboard(files: dict[Parts, File], depth: int, reader: FileReader) -> dict[Parts, Owned]:
    matches = _matches(_BLACKBOARD, files, depth)
    receipts = {
        match["title_and_user"]: _RECEIPT_NAME.match(_short_text(files[parts], reader))
        for parts, (_, match) in matches.items()
        if not match["file"]
    }
    # A title and a user name can both hold "_". Without a receipt, the title is the shortest that any path suggests.
    titles = sorted({match["title_and_user"].rpartition("_")[0] for _, match in matches.values()}, key=len)
    found = {}
    for parts, (at, match) in matches.items():
        both = match["title_and_user"]
        if (receipt := receipts.get(both)) and both.endswith(f"_{receipt['user']}"):
            title, name = both.removesuffix(f"_{receipt['user']}"), receipt["name"]
        else:
            title, name = next(title for title in titles if both.startswith(f"{title}_")), ""
        user, time = both.removeprefix(f"{title}_"), f"{match['day']}T{match['clock'].replace('-', ':')}"
        hand_in = HandIn((*parts[:at], f"{both}_attempt_{match['day']}-{match['clock']}"), user, name, time, title)
        found[parts] = Owned(hand_in, _own_path((*parts[:at], title, *parts[at:]), at + 1, match["file"] or "receipt"))
    return found


def _gradescope(files: dict[Parts, File], depth: int, reader: FileReader) -> dict[Parts, Owned]:
    exports = {
        parts[:-1]: _metadata(file, reader) for parts, file in files.items() if parts[-1] == _GRADESCOPE_METADATA
    }
    found = {}
    for parts, (at, match) in _matches(_GRADESCOPE, files, depth).items():
        if parts[:at] in exports or re.fullmatch(r"assignment_\d+_export", parts[at - 1]):
            hand_in = exports.get(parts[:at], {}).get(match[0]) or HandIn((), match[0])
            found[parts] = Owned(replace(hand_in, place=parts[: at + 1]), _own_path(parts, at, None))
    return found


def _metadata(file: File, reader: FileReader) -> dict[str, HandIn]:
    import yaml

    def hand_in(folder: str, entry: Any) -> HandIn:
        people = entry.get(":submitters") or []
        team = sorted(
            (one.get(":email") or one.get(":sid") or one.get(":name", ""), one.get(":name", "")) for one in people
        )
        ids, names = (TEAM_SEPARATOR.join(member[part] for member in team) for part in (0, 1))
        return HandIn((), ids or folder, names, _iso_time(entry.get(":created_at", "")))

    try:
        raw = reader.read(file, limits.OWN_FILE_BYTES)
        if len(raw) > limits.OWN_FILE_BYTES:
            raise ValueError
        # This loader makes only texts, lists and dictionaries, whatever Ruby tags the file has.
        entries = yaml.load(raw, yaml.BaseLoader)
        return {folder: hand_in(folder, entry) for folder, entry in entries.items()}
    except (*READING_ERRORS, yaml.YAMLError, AttributeError, TypeError):
        raise InputError(
            f"{file} is damaged or too large; export it again, or remove it to read the programs without names."
        ) from None


def _nbgrader(files: dict[Parts, File], depth: int, reader: FileReader) -> dict[Parts, Owned]:
    places = {
        parts: parts[: at + 3]
        for parts in files
        for at in reversed(range(max(depth - 1, 0), len(parts) - 3))
        if parts[at] == _NBGRADER
    }
    stamps = {place: files.get((*place, "timestamp.txt")) for place in set(places.values())}
    # Anyone may call a folder "submitted"; nbgrader's has notebooks or time stamps.
    if not (any(stamps.values()) or any(parts[-1].endswith(".ipynb") for parts in places)):
        return {}
    times = {place: _iso_time(_short_text(stamp, reader)) for place, stamp in stamps.items() if stamp}
    found = {}
    for parts, place in places.items():
        student, assignment = place[-2:]
        hand_in = HandIn(place, student, "", times.get(place, ""), f"{assignment}/{stem_of(parts[-1])}")
        found[parts] = Owned(hand_in, _own_path(parts, len(place) - 2, None))
    return found


def _clones(paths: Sequence[Parts], depth: int, repositories: Collection[Parts]) -> dict[Parts, Owned]:
    """Repositories that lie side by side are students'. GitHub Classroom names each ASSIGNMENT-USER."""
    beside: dict[Parts, list[str]] = defaultdict(list)
    for repository in repositories:
        if len(repository) > depth:
            beside[repository[:-1]].append(repository[-1])
    starts = {folder: _shared_start(names) for folder, names in beside.items() if len(names) > 1}
    found = {}
    for parts in paths:
        ends = (
            end for end in range(depth + 1, len(parts)) if parts[:end] in repositories and parts[: end - 1] in starts
        )
        if end := next(ends, None):
            assignment = starts[parts[: end - 1]]
            student = parts[end - 1].removeprefix(f"{assignment}-")
            found[parts] = Owned(HandIn(parts[:end], student), _own_path(parts, end - 1, assignment))
    return found


def _shared_start(names: list[str]) -> str:
    words = zip(*(name.split("-")[:-1] for name in names), strict=False)
    return "-".join(alike[0] for alike in takewhile(lambda alike: len(set(alike)) == 1, words))


def _short_text(file: File, reader: FileReader) -> str:
    with suppress(*READING_ERRORS):  # the name or the time is then unknown, as it is without the file
        return reader.read(file, _NOTE_BYTES).decode("utf-8-sig", "replace")
    return ""


def _iso_time(text: str) -> str:
    """A time as Ruby or nbgrader writes it. With a zone such as Europe/Paris, it stays that zone's clock time."""
    if not (match := _TIME_AND_ZONE.match(text.strip())):
        return text.strip()
    day, clock, utc, offset = match.groups("")
    return f"{day}T{clock}{'+00:00' if utc else offset}"
