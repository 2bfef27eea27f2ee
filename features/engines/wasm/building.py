"""Builds the snapshot from the Bytecode Alliance's CPython, which comes with componentize-py, and compiles it."""

import hashlib
import importlib.metadata
import importlib.util
import logging
import os
import platform
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from misstep.features.engines.cpython.sandbox import INSIDE
from misstep.features.program.caching import cache_folder
from misstep.features.program.errors import InputError
from misstep.features.program.forking import NO_FORK

PYTHON_VERSION = "3.14"
"""That of the CPython which comes with the pinned componentize-py."""
_SERVER = Path(__file__).with_name("server.py")
_PYTEST = ("pytest", "_pytest", "py", "pluggy", "iniconfig", "packaging", "pygments")
_WORLD = """
package misstep:engine;
world runner {
    import begin: func();
    import set-timer: func(seconds: f64);
    import cpu-time: func() -> f64;
    import set-status: func(status: u8);
    import send: func(message: string);
    import receive: func(most: u32) -> string;
    export run: func(packed: string) -> string;
}
"""
# Python picks the secret behind its hashes as it starts, so each build would order a set of strings in its own way.
# componentize-py passes no environment on, but it links in any extension, and this one's constructor runs first.
_FIXED_HASH_SEED = r"""
(module
  (@dylink.0 (mem-info (memory 32 0)) (needed "libc.so"))
  (import "env" "memory" (memory 1))
  (import "env" "__memory_base" (global $base i32))
  (import "env" "setenv" (func $setenv (param i32 i32 i32) (result i32)))
  (data (global.get $base) "PYTHONHASHSEED\000\00")
  (func (export "__wasm_call_ctors")
    (drop (call $setenv (global.get $base) (i32.add (global.get $base) (i32.const 15)) (i32.const 1)))))
"""
_log = logging.getLogger("misstep")


@cache
def why_no_wasm() -> str:
    """Empty if the packages that it needs are installed."""
    missing = [name for name in ("wasmtime", "componentize_py") if importlib.util.find_spec(name) is None]
    return f"{missing[0]} is not installed (it has no wheel for musl, or for Windows on Arm)" if missing else ""


def server_command(folder: Path) -> list[str]:
    """With -P, no file beside the script or in the user's folder can stand in for a library."""
    return [sys.executable, "-P", str(_SERVER), str(folder)]


def prepared_folder() -> Path:
    """The folder with the compiled snapshot. Of several processes that find none, one builds it and the others wait."""
    folder = cache_folder() / "wasm" / _version()
    if not folder.is_dir():
        from filelock import FileLock

        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.parent / "lock"):
                if not folder.is_dir():
                    _build(draft := folder.with_name("unfinished"))
                    draft.rename(folder)
        except OSError as error:
            raise InputError(
                f"Cannot prepare Python for WebAssembly in {folder.parent} ({error.strerror or error}); "
                "free 150 MB there, or set MISSTEP_CACHE to another folder."
            ) from error
    return folder


@cache
def _version() -> str:
    """Changes with all that goes into the snapshot. Machines may share a home folder, but not compiled code."""
    versions = [importlib.metadata.version(name) for name in ("wasmtime", "componentize-py", "pytest")]
    digest = hashlib.blake2b(repr([versions, sys.platform, platform.machine()]).encode(), digest_size=8)
    for path in (Path(__file__), _SERVER, *sorted(INSIDE.rglob("*.py"))):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _build(folder: Path) -> None:
    import wasmtime

    _log.info("Preparing Python for WebAssembly. This is done once, and takes about a minute.")
    shutil.rmtree(folder, ignore_errors=True)  # what a killed build left
    app = folder / "app"
    for source in (INSIDE, *map(_path_of, _PYTEST)):
        if source.is_dir():
            shutil.copytree(source, app / source.name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copyfile(source, app / source.name)
    # componentize-py would search all the installed packages, unless it is told of an environment that has none.
    for empty in (app / "empty", folder / "environment/site-packages"):
        empty.mkdir(parents=True)
    (app / "empty.ini").touch()
    (app / "seed.cpython-314-wasm32-wasi.so").write_bytes(wasmtime.wat2wasm(_FIXED_HASH_SEED))
    (folder / "world.wit").write_text(_WORLD, encoding="utf-8")
    arguments = "-d world.wit -w runner componentize -p app inside.wasi.guest -o python.wasm".split()  # noqa: SIM905
    _step(
        "1 of 2: starting Python, and keeping a snapshot of it",
        [sys.executable, "-P", "-c", "import componentize_py; componentize_py.script()", *arguments],
        folder,
    )
    _step("2 of 2: compiling it for this machine", [*server_command(folder.absolute()), "compile"], folder)
    (folder / "python.wasm").unlink()


def _path_of(module: str) -> Path:
    spec = importlib.util.find_spec(module)
    assert spec and spec.origin  # pytest is a dependency, and brings the others
    return Path(spec.origin).parent if spec.submodule_search_locations else Path(spec.origin)


def _step(description: str, command: list[str], folder: Path) -> None:
    _log.info("Step %s...", description)
    environment = {**os.environ, "VIRTUAL_ENV": str(folder.absolute() / "environment")}
    # Into a file, since a child that a host forks meanwhile would hold a pipe open.
    with (folder / "log").open("wb") as log, NO_FORK:
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
    if process.wait():
        said = (folder / "log").read_text("utf-8", "replace").strip()[-400:]
        raise InputError(f"Python could not be prepared for WebAssembly ({said}); install with constraints.txt.")
