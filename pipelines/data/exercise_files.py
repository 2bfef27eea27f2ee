"""Reads the files in an exercise's folder: programs, texts, and tests as `NAME.in` with `NAME.ans` or `NAME.out`."""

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
    for name in sorted((name for name in paths if name.endswith(".in")), key=lambda name: (not is_example(name), name)):
        answers = [answer for ending in _ANSWER_ENDINGS if (answer := name.removesuffix(".in") + ending) in paths]
        expected = text(paths[answers[0]]) if answers else ""
        tests.append(WrittenTest(Case(text(paths[name]), expected=expected), is_example(name), bool(answers)))
        names |= {name, *answers}
    return tests, names
