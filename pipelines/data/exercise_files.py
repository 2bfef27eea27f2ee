"""Reads the files in an exercise's folder: programs, texts, and tests as `NAME.in`, `NAME.args` and `NAME.ans`."""

import shlex
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from misstep.features.program.lexer import with_line_feeds
from misstep.features.program.submission import Case
from misstep.pipelines.data import limits
from misstep.pipelines.data.archives import FileReader
from misstep.pipelines.data.opening import File
from misstep.pipelines.data.programs import read_program
from misstep.pipelines.data.tables import Skip
from misstep.pipelines.data.written_tests import CannotFollowError, WrittenTest

_ANSWER_ENDINGS = (".ans", ".out")


def program_text(path: Path, encoding: str | None = None) -> str:
    with FileReader() as reader:
        code = read_program(File(path), reader, encoding)
    if isinstance(code, Skip):
        raise CannotFollowError(f"{path.name} was not read: {code.reason}")
    return code


def text(path: Path) -> str:
    if path.stat().st_size > limits.CELL_CHARACTERS:
        raise CannotFollowError(f"{path.name} is over {limits.CELL_CHARACTERS // 10**6} MB")
    file = File(path)
    return with_line_feeds("".join(file.lines(file.encoding(None))))


def is_example(name: str) -> bool:
    path = PurePosixPath(name.lower())
    return "example" in path.name or not {"sample", "samples"}.isdisjoint(path.parts[:-1])


def input_tests(paths: Mapping[str, Path]) -> tuple[list[WrittenTest], set[str]]:
    """The tests, examples first, and the names of the files that hold them."""
    tests, names = [], set()
    stems = {name.rpartition(".")[0] for name in paths if name.endswith((".in", ".args"))}
    for stem in sorted(stems, key=lambda stem: (not is_example(stem), f"{stem}.in")):
        stdin, args, *answers = (stem + ending for ending in (".in", ".args", *_ANSWER_ENDINGS))
        answers = [answer for answer in answers if answer in paths]
        case = Case(
            text(paths[stdin]) if stdin in paths else "",
            expected=text(paths[answers[0]]) if answers else "",
            args=_arguments(paths[args]) if args in paths else (),
        )
        tests.append(WrittenTest(case, is_example(stem), bool(answers)))
        names |= {stdin, args, *answers} - {*case.args}  # a file that an argument names is laid beside the program
    return tests, names


def _arguments(path: Path) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(text(path)))
    except ValueError:
        raise CannotFollowError(f"{path.name} has a quotation that does not end") from None
