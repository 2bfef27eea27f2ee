"""Starts this Python inside bubblewrap, with sight of nothing but its own libraries."""

import json
import os
import platform
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import IO

from misstep.features.engines.cpython.inside.syscalls import MACHINES
from misstep.features.engines.cpython.mends import OR_TRUST
from misstep.features.program.errors import InputError

NOBODY = 65534
SCRATCH_BYTES = 64 << 20
INSIDE = Path(__file__).with_name("inside")
ENVIRONMENT = {
    "LANG": "C.UTF-8",
    "MALLOC_ARENA_MAX": "1",  # each further arena would take 64 MB of the memory limit
    "MPLBACKEND": "Agg",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "TZ": "UTC",
}
_SYSTEM_LIBRARIES = (
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/share/zoneinfo",
    "/etc/alternatives",
    "/etc/ld.so.cache",
)


def find_bubblewrap() -> str:
    if sys.platform != "linux" or platform.machine() not in MACHINES:
        raise InputError(
            "The sandbox needs Linux on x86-64 or Arm64; run misstep in a Linux virtual machine (on macOS: "
            f"`brew install lima && limactl start`, then `lima`), {OR_TRUST}."
        )
    if found := shutil.which("bwrap"):
        return found
    raise InputError(
        f"Students' code runs only in a sandbox, and there is none: install bubblewrap "
        f"(sudo apt install bubblewrap, or sudo dnf install bubblewrap), {OR_TRUST}."
    )


def package_folders() -> dict[str, str]:
    """Each folder of installed packages, and its name in the sandbox."""
    folders = [Path(entry) for entry in dict.fromkeys(sys.path)]
    installed = [folder for folder in folders if folder.name in ("site-packages", "dist-packages") and folder.is_dir()]
    return {str(folder): f"/packages/{number}" for number, folder in enumerate(installed)}


def unprivileged_user() -> int | None:
    """The user that the sandbox must change to, if it starts as root."""
    if os.getuid():
        return None
    return NOBODY if any(first <= NOBODY < first + count for first, count in _own_ids("uid_map")) else None


def start(arguments: list[str], *, stdin: int, stdout: int, stderr: int | IO[bytes]) -> subprocess.Popen[bytes]:
    """Run `python ARGUMENTS` as process 1 of a new sandbox, in an empty /tmp."""
    python = ["/python/bin/python", *arguments]

    def launch(options: list[str], descriptors: tuple[int, ...] = ()) -> subprocess.Popen[bytes]:
        command = [find_bubblewrap(), *_isolation(), *_files(), *options, *python]
        return subprocess.Popen(
            command, stdin=stdin, stdout=stdout, stderr=stderr, env={}, pass_fds=descriptors, start_new_session=True
        )

    if unprivileged_user() is None:
        return launch([])
    # bubblewrap maps one user only, so it waits while the others are mapped from outside.
    (hear, tell), (wait, release) = os.pipe(), os.pipe()
    with os.fdopen(hear, "rb") as information, os.fdopen(release, "wb"):
        try:
            options = f"--info-fd {tell} --userns-block-fd {wait} --cap-add CAP_SETUID --cap-add CAP_SETGID"
            process = launch(options.split(), (tell, wait))
        finally:
            os.close(tell)
            os.close(wait)
        with suppress(ValueError, OSError):  # then bubblewrap fails, and says why
            _map_users(json.load(information)["child-pid"])
    return process


def _own_ids(kind: str) -> list[tuple[int, int]]:
    lines = Path("/proc/self", kind).read_text(encoding="ascii").splitlines()
    return [(int(first), int(count)) for first, _, count in map(str.split, lines)]


def _map_users(process: int) -> None:
    for kind in ("uid_map", "gid_map"):
        same = "".join(f"{first} {first} {count}\n" for first, count in _own_ids(kind))
        Path("/proc", str(process), kind).write_text(same, encoding="ascii")


def _isolation() -> list[str]:
    options = ["--unshare-all", "--unshare-user", "--as-pid-1", "--new-session", "--cap-drop", "ALL"]
    places = {
        "HOME": "/tmp",
        "PYTHONHOME": "/python",
        "LD_LIBRARY_PATH": "/python/lib",
        "LD_ORIGIN_PATH": "/python/bin",
    }
    for name, value in (ENVIRONMENT | places).items():
        options += ["--setenv", name, value]
    return [*options, "--hostname", "judge"]


def _files() -> list[str]:
    """Python's parts go under fixed names, so that no output shows a path of this machine. There is no /proc."""
    binds = {name: Path(name) for name in _SYSTEM_LIBRARIES}
    binds["/python/bin/python"] = Path(getattr(sys, "_base_executable", sys.executable))
    binds |= {f"/python/{name}": Path(sys.base_prefix, name) for name in ("lib", sys.platlibdir)}
    binds |= {name: Path(folder) for folder, name in package_folders().items()}
    binds["/judge/inside"] = INSIDE
    binds = {name: source.resolve() for name, source in binds.items() if source.exists()}
    options = []
    for folder in sorted({str(parent) for name in binds for parent in Path(name).parents[:-1]} | {"/dev"}):
        options += ["--dir", folder]  # those that bubblewrap makes unasked can be closed to other users
    for name, source in binds.items():
        options += ["--ro-bind", str(source), name]
    own = INSIDE.resolve().parents[3]  # once installed, it holds the starter corpus with its expected outputs
    for name, source in binds.items():
        if own.is_relative_to(source):
            hidden = f"{name}/{own.relative_to(source)}"
            options += ["--tmpfs", hidden, "--remount-ro", hidden]
    for device in ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"):
        options += ["--dev-bind", device, device]
    options += ["--symlink", "/tmp/.stdin", "/dev/stdin"]
    options += ["--perms", "1777", "--size", str(SCRATCH_BYTES), "--tmpfs", "/tmp"]
    return [*options, "--remount-ro", "/", "--chdir", "/tmp"]
