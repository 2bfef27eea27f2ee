"""Cuts the Python files under a folder into functions and blocks, each with the imports that it needs."""

import ast
import os
import re
import tokenize
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib import metadata
from itertools import groupby
from pathlib import Path

from misstep.features.defects.python2 import translate
from misstep.features.program.errors import InputError
from misstep.features.program.nodes import FUNCTIONS
from misstep.features.program.program import Program
from misstep.pipelines.corpus.defects.sample import REPOSITORIES, Sample
from misstep.pipelines.support import progress

_NOT_ITS_OWN = frozenset({"__pycache__", "site-packages", "node_modules", "venv"})
_LONGEST_WHOLE_CLASS = 30
_IMPORTS = (ast.Import, ast.ImportFrom)
_WORD = re.compile(r"(?<![\w.])[^\W\d]\w*")


def from_repositories(folders: Sequence[Path], unread: Counter[str]) -> Iterator[Sample]:
    """`unread` counts the files that were passed over, by reason."""
    files = {folder: _python_files(folder) for folder in folders}
    with progress.task("Cutting files", sum(map(len, files.values()))) as advance:
        for folder, paths in files.items():
            licence = licence_of(folder.resolve())
            for path in paths:
                advance(1)
                name = f"{folder.resolve().name}/{path.relative_to(folder).as_posix()}"
                try:
                    with tokenize.open(path) as stream:
                        program = Program(stream.read())
                except (OSError, SyntaxError, UnicodeError, LookupError):
                    unread["files that could not be read as text"] += 1
                    continue
                if program.beyond_limits:
                    unread["files too long or too deeply nested to analyse"] += 1
                    continue
                for line, code in cut(program):
                    yield Sample(code, REPOSITORIES, name, licence, f"{name}#L{line}")


def _python_files(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder; give the folder of a repository or an installed package.")
    paths = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in _NOT_ITS_OWN and not name.startswith(".")]
        paths += [Path(parent, name) for name in names if name.endswith(".py")]
    # A link may lead out of the repository, to code under another licence.
    paths = [path for path in paths if path.is_file() and not path.is_symlink()]
    if not paths:
        raise InputError(f"{folder} holds no .py file; give the folder of a Python repository.")
    return sorted(paths)


def cut(program: Program) -> Iterator[tuple[int, str]]:
    """Each piece with its first line. A file that is neither Python 3 nor Python 2 is one piece."""
    tree = program.tree or translate(program.source).program.tree
    if tree is None:
        yield 1, program.source
        return
    imports = _imports(tree)
    for piece in _pieces(tree.body):
        first = min(node.lineno for node in (piece[0], *getattr(piece[0], "decorator_list", ())))
        lines = program.lines[first - 1 : piece[-1].end_lineno]
        margin = lines[0][: len(lines[0]) - len(lines[0].lstrip())]
        code = "".join(f"{line.removeprefix(margin)}\n" for line in lines)
        used = set(_WORD.findall(code))
        header = "".join(f"{statement}\n" for name, statement in imports if name is None or name in used)
        yield first, f"{header}\n{code}" if header else code


def _pieces(body: list[ast.stmt], in_class: bool = False) -> Iterator[list[ast.stmt]]:
    for is_code, run in groupby(body, lambda node: not isinstance(node, (*FUNCTIONS, ast.ClassDef, *_IMPORTS))):
        if is_code:
            block = [node for node in run if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))]
            if block and not in_class:
                yield block
            continue
        for node in run:
            if isinstance(node, ast.ClassDef) and (node.end_lineno or 0) - node.lineno >= _LONGEST_WHOLE_CLASS:
                yield from _pieces(node.body, in_class=True)
            elif not isinstance(node, _IMPORTS):
                yield [node]


def _imports(tree: ast.Module) -> list[tuple[str | None, str]]:
    """A statement for each imported name. None stands for one that any piece may need."""
    imports: list[tuple[str | None, str]] = []
    for node in tree.body:
        if isinstance(node, ast.Import):
            imports += [
                (one.asname or one.name.partition(".")[0], ast.unparse(ast.Import([one]))) for one in node.names
            ]
        elif isinstance(node, ast.ImportFrom):
            for one in node.names:
                name = None if one.name == "*" or node.module == "__future__" else one.asname or one.name
                imports.append((name, ast.unparse(ast.ImportFrom(node.module, [one], node.level))))
    return imports


def licence_of(folder: Path) -> str:
    """The licence's name, from the project's or installed package's metadata, else from its licence file."""
    for name in (*_declared(folder), *_installed(folder), *_titles(folder)):
        if isinstance(name, str) and name.strip() and name != "UNKNOWN":
            return name.strip().splitlines()[0][:100]
    return "unknown"


def _declared(folder: Path) -> Iterator[object]:
    with suppress(OSError, ValueError, KeyError, TypeError):
        licence = tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8-sig"))["project"]["license"]
        yield licence.get("text") if isinstance(licence, dict) else licence


def _installed(folder: Path) -> Iterator[object]:
    for package in metadata.distributions(path=[str(folder.parent)]):
        if f"\n{folder.name}/" in f"\n{package.read_text('RECORD')}":
            about = package.metadata
            yield from about.get_all("License-Expression", [])
            yield from (
                one.rpartition(" :: ")[2] for one in about.get_all("Classifier", []) if one.startswith("License")
            )
            yield from about.get_all("License", [])


def _titles(folder: Path) -> Iterator[object]:
    for path in sorted(folder.iterdir()):
        if path.name.upper().startswith(("LICENSE", "LICENCE", "COPYING")):
            with suppress(OSError):
                yield path.read_text(encoding="utf-8-sig", errors="replace")
