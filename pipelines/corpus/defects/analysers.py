"""Asks the compiler, ruff and pylint about snippets, in batches. None of them runs or imports a snippet."""

import ast
import hashlib
import json
import os
import platform
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from typing import Any

from misstep.features.defects.python2 import translate
from misstep.features.defects.snippet import snippet_of
from misstep.features.program.caching import cache_folder
from misstep.features.program.errors import InputError
from misstep.features.program.nodes import FUNCTIONS, last_line, method
from misstep.features.program.program import Program
from misstep.pipelines.corpus.defects.rules import Message, rules_of
from misstep.pipelines.support import progress
from misstep.pipelines.support.journal import Journal

_BATCH = 500
_TARGET = "3.11"
_OUT_OF_CONTEXT = re.compile(r"outside (async )?(function|loop)|not properly in loop|nonlocal")
_USUAL_MODULES = {"np": "numpy"} | {
    name: name
    for name in ("hashlib", "itertools", "os", "pickle", "requests", "subprocess", "sys", "time", "urllib", "yaml")
}
_PYTHON2_METHODS = frozenset({"has_key", "iteritems", "iterkeys", "itervalues", "viewitems", "viewkeys", "xreadlines"})


def versions() -> dict[str, str]:
    try:
        return {"python": platform.python_version(), **{tool: metadata.version(tool) for tool in ("ruff", "pylint")}}
    except metadata.PackageNotFoundError as error:
        raise InputError(f"Labelling needs {error.name}; install misstep with its `linters` extra.") from error


def analyse(codes: Iterable[str]) -> dict[str, list[Message]]:
    """Every message about each snippet. Pylint is slow, so its answers are kept in the cache folder."""
    distinct = list(dict.fromkeys(codes))
    journal = Journal(cache_folder() / "pylint" / f"{_digest(repr((versions(), _pylint_settings(()))))}.jsonl")
    linted = journal.read()
    messages: dict[str, list[Message]] = {}
    with progress.task("Analysing snippets", len(distinct)) as advance:
        for start in range(0, len(distinct), _BATCH):
            batch = [Program(code) for code in distinct[start : start + _BATCH]]
            messages.update((program.source, list(_python(program))) for program in batch)
            compiling = [program for program in batch if program.tree]
            if new := [program for program in compiling if _digest(program.source) not in linted]:
                answers = {
                    _digest(program.source): found for program, found in zip(new, pylint_messages(new), strict=True)
                }
                journal.add(answers)
                linted.update(answers)
            for program, found in zip(compiling, _ruff(compiling), strict=True):
                found += (_placed(Message(*one), program) for one in linted[_digest(program.source)])
                messages[program.source] += found
            advance(len(batch))
    return messages


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="backslashreplace"), digest_size=10).hexdigest()


def _placed(message: Message, program: Program) -> Message:
    """The message, marked with where it points, as a fragment's top level may follow code that was left out."""
    if program.lines[(message.line or 1) - 1].lstrip().startswith("from ."):
        return message._replace(text=f"{message.text}, in a relative import")
    if functions_around(message, program):
        return message
    return message._replace(text=f"{message.text}, outside any function")


def functions_around(message: Message, program: Program) -> list[ast.stmt]:
    return [node for node in program.index.all(*FUNCTIONS) if node.lineno <= (message.line or 0) <= last_line(node)]


def _python(program: Program) -> Iterator[Message]:
    if program.tree:
        for call in program.index.all(ast.Call):
            name = method(call)
            if name in _PYTHON2_METHODS and len(call.args) == (name == "has_key"):  # six.iteritems(d) works everywhere
                yield Message("python", "python-2-method", "", call.lineno, f"`{name}` is gone from Python 3")
        return
    translation = translate(program.source)
    if translation.is_python2:
        line, advice = translation.found[0]
        yield Message("python", "python-2-syntax", "", line, advice.variant or advice.cause)
    elif failure := translation.program.failure or program.failure:
        rule = "cut-from-a-function" if _OUT_OF_CONTEXT.search(failure.message) else "does-not-compile"
        yield Message("python", rule, "", failure.line, failure.message)


def _ruff(programs: Sequence[Program]) -> list[list[Message]]:
    entries = [entry.partition(" ") for entry in rules_of("ruff")]
    selected = sorted({rule.rstrip("*") for rule, _, _ in entries})
    settings = [
        f'target-version = "py{_TARGET.replace(".", "")}"',
        f"lint.select = {json.dumps(selected)}",
        *(
            f'lint.flake8-tidy-imports.banned-api."{name}".msg = "not in Python 3"'
            for rule, _, name in entries
            if rule == "TID251"
        ),
    ]
    found: list[list[Message]] = [[] for _ in programs]
    with _laid_out([f"{_implied_imports(program)}\n{program.source}" for program in programs], settings) as folder:
        options = ("--config", "settings.toml", "--no-cache", "--no-respect-gitignore", "--ignore-noqa")
        for one in _run(folder, "ruff", "check", *options, "--output-format", "json", "snippets"):
            message = Message("ruff", one["code"] or "", "", one["location"]["row"] - 1, one["message"])
            if message.line or message.rule == "TID251":
                found[_number(one["filename"])].append(message)
    return found


def _implied_imports(program: Program) -> str:
    """One line of imports for the modules that a fragment takes for granted, or ruff would not know `pickle.load`."""
    snippet = snippet_of(program)
    used = {one.value.id for one in snippet.index.all(ast.Attribute) if isinstance(one.value, ast.Name)}
    return "; ".join(
        f"import {_USUAL_MODULES[name]} as {name}" for name in sorted(used - snippet.bound) if name in _USUAL_MODULES
    )


def pylint_messages(
    programs: Sequence[Program], rules: Sequence[str] = (), seconds: float | None = None
) -> list[list[Message]]:
    """Under these rules or, by default, the corpus's. Raises TimeoutExpired after `seconds`."""
    found: list[list[Message]] = [[] for _ in programs]
    with _laid_out([program.source for program in programs], _pylint_settings(programs, rules)) as folder:
        for one in _run(
            folder, "pylint", "--rcfile", "settings.toml", "--output-format", "json", "snippets", seconds=seconds
        ):
            if Path(one["path"]).suffix == ".py":
                text = one["message"].partition("\n")[0].replace(str(folder), "")
                found[_number(one["path"])].append(
                    Message("pylint", one["message-id"], one["symbol"], one["line"], text)
                )
    return found


def _pylint_settings(programs: Sequence[Program], rules: Sequence[str] = ()) -> list[str]:
    """Pylint may look into the standard library alone, so that no label depends on what is installed."""
    foreign = {name for program in programs for name in _imported(program)}
    foreign = {name for name in foreign if name.partition(".")[0] not in sys.stdlib_module_names}
    enabled = rules or sorted(rule.rstrip("*") for rule in rules_of("pylint") if " " not in rule)
    return [
        "[tool.pylint.main]",
        f'py-version = "{_TARGET}"',
        "persistent = false",
        "recursive = true",
        f"ignored-modules = {json.dumps(sorted(foreign), ensure_ascii=False)}",
        'disable = ["all"]',
        f"enable = {json.dumps(enabled)}",
    ]


def _imported(program: Program) -> Iterator[str]:
    for node in ast.walk(program.tree) if program.tree else ():
        if isinstance(node, ast.Import | ast.ImportFrom):
            package = f"{node.module}." if isinstance(node, ast.ImportFrom) and node.module else ""
            for alias in node.names:
                parts = f"{package}{alias.name}".removesuffix(".*").split(".")
                yield from (".".join(parts[:count]) for count in range(1, len(parts) + 1) if parts != ["*"])


@contextmanager
def _laid_out(codes: Sequence[str], settings: Sequence[str]) -> Iterator[Path]:
    """A folder of numbered files, whose names no import statement can spell."""
    with tempfile.TemporaryDirectory(prefix="misstep-") as name:
        folder = Path(name)
        (folder / "settings.toml").write_text("\n".join(settings), encoding="utf-8")
        (folder / "snippets").mkdir()
        for number, code in enumerate(codes):
            (folder / "snippets" / f"{number}.py").write_text(code, encoding="utf-8", newline="")
        yield folder


def _number(path: str) -> int:
    return int(Path(path).stem)


def _run(folder: Path, tool: str, *arguments: str, seconds: float | None = None) -> Any:
    done = subprocess.run(
        [sys.executable, "-P", "-m", tool, *arguments],
        cwd=folder,
        env={**os.environ, "PYLINTHOME": str(folder), "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
        timeout=seconds,
    )
    try:
        return json.loads(done.stdout)
    except ValueError:
        cause = (done.stderr.strip().splitlines() or [f"exit status {done.returncode}"])[-1].strip()
        raise InputError(f"{tool} failed ({cause}); install misstep's `linters` extra again.") from None
