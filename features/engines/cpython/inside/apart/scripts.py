"""Runs a script as `python x.py` would, but in this process, since neither sandbox can start another.

What a script can change is put back afterwards: its modules, the built-ins, the streams, the environment and logging.
So are the plain standard modules that it has imported, as `fileinput` keeps state. Other libraries stay loaded, so a
change that one run makes within them is seen by the next.
"""

import atexit
import builtins
import gc
import io
import logging
import os
import sys
import threading
import traceback
import types
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from os import environ, getcwd, unlink
from typing import Any, NoReturn

from ..errors import BUILTINS, exit_status
from ..harness import open_streams
from ..scratch import STDIN
from ..system import reopen

globals().update(__builtins__=BUILTINS)

ScriptResult = tuple[int, bytes, bytes, BaseException | None]
"""The exit status, stdout, stderr, and the exception that the script did not catch."""
_OUTPUTS = (".stdout", ".stderr")
_OF_SYS = ("argv", "path", "stdin", "stdout", "stderr", "__stdin__", "__stdout__", "__stderr__")
_OWN_FRAMES = 20


def run_script(
    folder: str,
    file: str,
    command: tuple[str, ...],
    stdin: str,
    environment: tuple[tuple[str, str], ...],
    merges_streams: bool,
) -> ScriptResult:
    """`command` is what follows `python`: a script's path, `-m` and a module, or `-c` and code; then the arguments.

    `file` is where the code is, within `folder`. The script's path may lead to a copy of it.
    """
    main, crash = types.ModuleType("__main__"), None
    with _as_a_new_process(folder, dict(environment)):
        _open_files(folder, stdin, merges_streams)
        streams = sys.stderr, sys.stdout
        sys.modules["__main__"] = main
        vars(main).update(__builtins__=builtins, __annotations__={})
        status = 0
        try:
            exec(_loaded(main, f"{folder}/{file}", command), vars(main))
        except SystemExit as error:
            status = exit_status(error)
            if not isinstance(error.code, int | None):
                _say(streams[0], f"{error.code}\n")
        except BaseException as error:
            status, crash = 1, error
            within = error.__traceback__ and error.__traceback__.tb_next
            _say(streams[0], "".join(traceback.format_exception(type(error), error, within, limit=-20)))
        _finish(folder, crash)
        for stream in (sys.stdout, *streams):
            with suppress(Exception):  # the script has closed or replaced it
                stream.flush()
    return status, _taken(f"{folder}/{_OUTPUTS[0]}"), _taken(f"{folder}/{_OUTPUTS[1]}"), crash


def _loaded(main: types.ModuleType, path: str, command: tuple[str, ...]) -> Any:
    """The code to run, once `sys` and the module are as Python would have set them."""
    if command[0] == "-c":
        sys.argv, sys.path = ["-c", *command[2:]], [getcwd(), *sys.path]  # noqa: PTH109
        return builtins.compile(command[1], "<string>", "exec")
    if command[0] == "-m":
        main.__package__ = command[1] if path.endswith("/__main__.py") else command[1].rpartition(".")[0]
        main.__file__, sys.argv = path, [path, *command[2:]]
    else:
        main.__file__, sys.argv = os.path.abspath(command[0]), list(command)  # noqa: PTH100
        sys.path = [path.rpartition("/")[0], *sys.path]
    with io.FileIO(path) as source:
        return builtins.compile(source.readall(), path, "exec")


@contextmanager
def _as_a_new_process(folder: str, environment: dict[str, str]) -> Iterator[None]:
    with ExitStack() as undoing:
        for names in (vars(builtins), environ):
            undoing.callback(_refill, names, dict(names))
        for owner, attributes in ((sys, _OF_SYS), (os, ("_exit",)), (logging.root, ("handlers", "level"))):
            undoing.callback(vars(owner).update, {name: getattr(owner, name) for name in attributes})
        undoing.callback(sys.modules.update, _without_own_modules(folder))
        undoing.callback(_forget_standard_modules, set(sys.modules))
        undoing.callback(os.chdir, getcwd())  # noqa: PTH109
        undoing.callback(sys.setrecursionlimit, sys.getrecursionlimit())
        for descriptor in (2, 1):
            undoing.callback(reopen, descriptor, os.devnull, os.O_WRONLY)
        vars(builtins).update(input=BUILTINS["input"], print=BUILTINS["print"])
        _refill(environ, environment)
        sys.path, os._exit, logging.root.handlers = list(sys.path), _exit, []
        logging.root.setLevel(logging.WARNING)
        sys.setrecursionlimit(1000 + _OWN_FRAMES)
        if decimal := sys.modules.get("decimal"):
            decimal.setcontext(decimal.DefaultContext.copy())
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")
        yield


def _open_files(folder: str, stdin: str, merges_streams: bool) -> None:
    """Real descriptors, since a script may use `open(0)` or `os.write`."""
    with io.FileIO(f"{folder}/{STDIN}", "w") as file:
        file.write(stdin.encode("utf-8", "surrogateescape"))
    reopen(0, f"{folder}/{STDIN}", os.O_RDONLY)
    for descriptor, name in enumerate(_OUTPUTS, 1):
        io.FileIO(f"{folder}/{name}", "w").close()
        reopen(descriptor, f"{folder}/{_OUTPUTS[0] if merges_streams else name}", os.O_WRONLY | os.O_APPEND)
    open_streams("stdin", "stdout", "stderr")


def _finish(folder: str, crash: BaseException | None) -> None:
    """As the interpreter ends: threads are waited for, and files that were left open are written."""
    for thread in threading.enumerate():
        if not thread.daemon and thread is not threading.current_thread():
            thread.join()
    atexit._run_exitfuncs()
    if crash:
        traceback.clear_frames(crash.__traceback__)
    for module in _without_own_modules(folder).values():
        for name in [name for name in vars(module) if not name.startswith("__")]:
            vars(module)[name] = None
    gc.collect()


def _without_own_modules(folder: str) -> dict[str, types.ModuleType]:
    """Takes them out of `sys.modules`, and gives them."""
    files = {name: getattr(module, "__dict__", {}).get("__file__") for name, module in list(sys.modules.items())}
    own = [name for name, file in files.items() if name == "__main__" or str(file).startswith(f"{folder}/")]
    return {name: sys.modules.pop(name) for name in own}


def _forget_standard_modules(kept: set[str]) -> None:
    """Packages, and modules in C, cannot safely be imported twice."""
    for name in sys.stdlib_module_names.intersection(sys.modules) - kept:
        if str(getattr(sys.modules[name], "__file__", "")).endswith(f"/{name}.py"):
            del sys.modules[name]


def _refill(names: Any, content: dict[str, Any]) -> None:
    for name in names.keys() - content.keys():
        del names[name]
    names.update(content)


def _exit(status: int) -> NoReturn:
    raise SystemExit(status)


def _say(stream: Any, text: str) -> None:
    with suppress(ValueError):  # the script has closed it
        stream.write(text)


def _taken(path: str) -> bytes:
    with suppress(OSError), io.FileIO(path) as file:  # the script may have removed it
        content = file.readall()
        unlink(path)  # noqa: PTH108
        return content
    return b""
