"""Gives the tests a `subprocess` that can run Python scripts, and nothing else.

No process is started. `Popen` asks the program's side to run the script (see `scripts`), and `run`, `check_output`
and the rest of the library work through it unchanged. A script runs to its end as soon as its input is complete.
"""

import errno
import io
import os
import re
import shlex
import subprocess
import sys
import types
from collections.abc import Callable
from contextlib import suppress
from os import chdir, environ, getcwd
from os.path import abspath, isdir, isfile
from subprocess import DEVNULL, PIPE, STDOUT, CalledProcessError
from typing import Any, ClassVar, NoReturn, Self

from ..errors import BUILTINS, message_of, name_of
from ..protocol import EXITS
from ..scratch import PROGRAM
from .scripts import ScriptResult, run_script
from .tests_side import TestsLink

globals().update(__builtins__=BUILTINS)

_PYTHON = re.compile(r"(?:.*/)?(?:python[\d.]*|py)(?:\.exe)?")
_HARMLESS_OPTION = re.compile(r"-[uBqsE3]+")
_SHELL_SYNTAX = re.compile(r"[|&;()<>]+")
_CONVERSES = "the tests read the program's output before its input is complete, which the sandbox cannot follow"


class Processes:
    """own: the text of each of the student's files.
    asked: the other files that they were asked to write.
    seconds: the CPU time for each script.
    refuse: ends the tests, for a reason that is not the program's fault.
    """

    def __init__(
        self,
        link: TestsLink,
        own: dict[str, bytes],
        asked: list[str],
        seconds: float,
        refuse: Callable[[str], NoReturn],
    ) -> None:
        self._link, self._own, self._asked, self._seconds, self.refuse = link, own, asked, seconds, refuse
        self.folder, Popen.processes = link.folder, self
        self._test = ""
        self._last: tuple[tuple[str, ...], ScriptResult] | None = None

    def begin(self, test: str) -> None:
        """A script that was run as the test file loaded may explain the first test's failure."""
        self._last, self._test = None if self._test else self._last, test

    def behind(self, error: BaseException) -> BaseException:
        """What to report for a test that has failed with this exception, given the script that it ran last."""
        if self._last is None or self._link.has_raised(error):
            return error
        command, (_, _, _, crash) = self._last
        if crash is not None and self._link.has_raised(crash):
            return crash
        if isinstance(error, CalledProcessError):
            return AssertionError(f"{EXITS} {error.returncode}")
        if isinstance(error, FileNotFoundError):
            name = str(error.filename).rpartition("/")[2]
            was_told = any(argument.endswith(name) for argument in command[1:])
            return AssertionError(f"the program does not write {name}") if was_told else error
        if isinstance(error, LookupError | ValueError | StopIteration) or "'NoneType'" in message_of(error):
            return AssertionError(f"the test cannot read the output ({name_of(error)}: {message_of(error)})")
        return error

    def run(self, command: tuple[str, ...], stdin: bytes, cwd: str, env: Any, merges_streams: bool) -> ScriptResult:
        link, before = self._link, getcwd()  # noqa: PTH109
        variables = tuple((str(name), str(value)) for name, value in env.items() if not name.startswith("PYTEST"))
        chdir(cwd)  # the program's side follows, and finds from here the data files that the command names
        try:
            asked = (file := self._file_of(command), command, stdin.decode("utf-8", "surrogateescape"), variables)
            if file in link.withheld and file != PROGRAM:  # the solution, or another script that only the tests may see
                return run_script(self.folder, *asked, merges_streams)
            link.allow(self._seconds)
            status, stdout, stderr, crash = link.ask("script", *asked, merges_streams)
        finally:
            chdir(before)
        if (type(status), type(stdout), type(stderr)) != (int, bytes, bytes):
            self.refuse("a value could not be passed between the program and its tests")
        self._last = command, (status, stdout, stderr, crash if issubclass(type(crash), BaseException) else None)
        return self._last[1]

    def _file_of(self, command: tuple[str, ...]) -> str:
        """Within the working folder. A test may run a copy that it has made of one of the student's files."""
        if command[0] == "-c":
            if re.search(r"\bassert\b", command[1]):
                self.refuse("the tests give `python -c` an assertion, which the program could read")
            return ""
        inner = command[1].replace(".", "/") if command[0] == "-m" else ""
        paths = [abspath(one) for one in ([f"{inner}.py", f"{inner}/__main__.py"] if inner else command[:1])]  # noqa: PTH100
        for path in filter(isfile, paths):
            with io.FileIO(path) as file:
                text = file.readall()
            name = path.removeprefix(f"{self.folder}/")
            if name in self._own or name in self._link.withheld:
                return name
            return next((own for own, original in self._own.items() if original == text), name)
        if lacked := next((one for one in paths if one.removeprefix(f"{self.folder}/") in self._asked), ""):
            name = lacked.rpartition("/")[2].removesuffix(".py")
            raise ModuleNotFoundError(f"No module named {name!r}")
        return self.refuse(
            f"the tests run `python {' '.join(command[: 1 + bool(inner)])}`, which is no file of the exercise"
        )


def install_popen() -> None:
    """Before the link is made, or it would take this for a patch of the tests' that the program should see too."""
    sys.executable = sys.executable or "/python/python3"  # WebAssembly has none
    subprocess.Popen = Popen  # type: ignore[assignment, misc]
    os.system = lambda command: Popen(command, shell=True).wait() << 8


class Popen:
    """Stands in for `subprocess.Popen`."""

    processes: ClassVar[Processes]
    pid = 2
    __class_getitem__: Any = classmethod(types.GenericAlias)

    def __init__(
        self,
        args: Any,
        bufsize: int = -1,
        executable: Any = None,
        stdin: Any = None,
        stdout: Any = None,
        stderr: Any = None,
        *,
        shell: bool = False,
        cwd: Any = None,
        env: Any = None,
        **options: Any,
    ) -> None:
        self.args, self.returncode = args, None
        self._cwd, self._env = abspath(os.fsdecode(cwd or ".")), dict(environ if env is None else env)  # noqa: PTH100
        if not isdir(self._cwd):  # noqa: PTH112
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), cwd)
        words = [os.fsdecode(one) for one in ([args] if isinstance(args, str | bytes | os.PathLike) else args)]
        if shell:
            words, stdin, stdout, stderr = self._as_a_shell_reads(words[0], [stdin, stdout, stderr])
        self._command = self._for_python(words)
        self._input, self._targets, self._pipes = _Input(self), (stdout, stderr), (_Output(self), _Output(self))
        encoding, errors = options.get("encoding"), options.get("errors")
        is_text = encoding or errors or options.get("text") or options.get("universal_newlines")

        def end(pipe: Any) -> Any:
            return io.TextIOWrapper(pipe, encoding or "utf-8", errors, write_through=True) if is_text else pipe

        self.stdin = end(self._input) if stdin == PIPE else None
        self.stdout = end(io.BufferedReader(self._pipes[0])) if stdout == PIPE else None
        self.stderr = end(io.BufferedReader(self._pipes[1])) if stderr == PIPE else None
        if stdin != PIPE:
            self._input.write(_read_all(stdin))
            self._input.close()
            self.wait()

    def _as_a_shell_reads(self, line: str, streams: list[Any]) -> list[Any]:
        """The words and the three streams. Of a shell's syntax, only `<`, `>` and a final `2>&1` are followed."""
        if line.rstrip().endswith(" 2>&1"):
            line, streams[2] = line.rstrip().removesuffix("2>&1"), STDOUT
        lexer, words = shlex.shlex(line, posix=True, punctuation_chars=True), []
        lexer.whitespace_split = True
        for word in lexer:
            if word in ("<", ">", ">>") and not re.search(r"\s\d>", line):
                path = os.path.join(self._cwd, next(lexer))  # noqa: PTH118
                streams[word != "<"] = io.FileIO(path, {"<": "r", ">": "w", ">>": "a"}[word])
            elif _SHELL_SYNTAX.fullmatch(word):
                self.processes.refuse(f"the tests need a shell for `{word}`, and the sandbox has none")
            else:
                words.append(word)
        return [words, *streams]

    def _for_python(self, words: list[str]) -> tuple[str, ...]:
        """What follows `python` and its options. A script may also be started by its own name."""
        is_python = words[0] == sys.executable or _PYTHON.fullmatch(words[0])
        command = words[1:] if is_python else words
        while is_python and command and _HARMLESS_OPTION.fullmatch(command[0]):
            del command[0]
        if command and (command[0].endswith(".py") or (is_python and command[0] in ("-m", "-c") and command[1:])):
            return tuple(command)
        caller: types.FrameType | None = sys._getframe(2)
        while caller and caller.f_globals.get("__name__") in ("subprocess", "os", __name__):
            caller = caller.f_back
        if caller and abspath(caller.f_code.co_filename).startswith(f"{self.processes.folder}/"):  # noqa: PTH100
            self.processes.refuse(f"the tests start `{' '.join(words[:2])}`, and the sandbox runs only Python scripts")
        raise PermissionError(errno.EPERM, os.strerror(errno.EPERM))  # a library then does without

    def wait(self, timeout: float | None = None) -> int:
        """The script has the exercise's time limit, whatever the test's `timeout`."""
        if self.returncode is None:
            merges_streams = self._targets[1] == STDOUT
            result = self.processes.run(self._command, self._input.content, self._cwd, self._env, merges_streams)
            self.returncode, *printed, crash = result  # type: ignore[assignment]
            if isinstance(crash, EOFError) and not self._input.closed:
                self.processes.refuse(_CONVERSES)
            for target, pipe, content, own in zip(
                self._targets, self._pipes, printed, ("stdout", "stderr"), strict=True
            ):
                pipe.content = io.BytesIO(content)
                _pass_on(pipe.content.getvalue(), target, own)
        return self.returncode  # type: ignore[return-value]

    def poll(self) -> int | None:
        return self.wait() if self._input.closed else self.returncode

    def communicate(self, input: Any = None, timeout: float | None = None) -> tuple[Any, Any]:
        if self.stdin and not self.stdin.closed:
            if input:
                self.stdin.write(input)
            self.stdin.close()
        self.wait()
        return self.stdout and self.stdout.read(), self.stderr and self.stderr.read()

    def send_signal(self, number: int = 9) -> None:
        if self.returncode is None:
            self.returncode = -number  # type: ignore[assignment]

    kill = terminate = send_signal

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._input.close()
        self.wait()


class _Input(io.BufferedIOBase):
    def __init__(self, process: Popen) -> None:
        self._process, self.content = process, b""

    def writable(self) -> bool:
        return True

    def write(self, more: Any) -> int:
        if self._process.returncode is not None:
            self._process.processes.refuse(_CONVERSES)
        self.content += more
        return len(more)


class _Output(io.RawIOBase):
    def __init__(self, process: Popen) -> None:
        self._process, self.content = process, io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._process.wait()
        return self.content.readinto(buffer)


def _read_all(source: Any) -> bytes:
    if source in (None, DEVNULL):
        return b""
    with suppress(io.UnsupportedOperation), _descriptor_of(source, "r") as file:
        return file.readall()
    content: bytes = getattr(source, "buffer", source).read()  # another script's output
    return content


def _pass_on(content: bytes, target: Any, own_stream: str) -> None:
    if target is None:
        getattr(sys, own_stream).write(content.decode("utf-8", "replace"))
    elif target not in (PIPE, DEVNULL, STDOUT):
        with _descriptor_of(target, "w") as file:
            file.write(content)


def _descriptor_of(stream: Any, mode: str) -> io.FileIO:
    return io.FileIO(stream if isinstance(stream, int) else stream.fileno(), mode, closefd=False)
