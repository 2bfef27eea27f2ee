"""A process that runs requests in WebAssembly, each in a new instance. It is run as a script, to start quickly.

Fuel stands for CPU time: wasmtime counts the instructions that run, so a limit is met at the same place on any machine.
But nothing can interrupt a guest that sleeps, and wasmtime puts no limit on files. So the guests run in threads, this
process watches them, and it ends itself to stop one.
"""

import marshal
import os
import queue
import shutil
import signal
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import wasmtime
from wasmtime import component

FUEL_PER_SECOND = 5e10
"""As much as a fast laptop does natively in a second. WebAssembly takes five to ten seconds over it."""
_SPARE_SECONDS = 2  # behind the timer, which a program can stop
_TIMES_SLOWER_AT_WORST = 60
_STACK = 64 << 20
_SCRATCH_BYTES, _BYTES_OF_AN_ENTRY = 64 << 20, 4096
_OPEN_FILES = 128
_PARENT = os.getppid()
_SECONDS_BETWEEN_LOOKS = 0.05
_LONGEST_GAP = 0.25  # a longer one means that this process was paused, or the laptop slept
_SHARE_OF_CPU_WHILE_WAITING = 0.02


def make_engine() -> wasmtime.Engine:
    config = wasmtime.Config()
    config.consume_fuel = True
    # The stack may be no larger than that of asynchronous calls, for which wasmtime's Python has no setting of its own.
    wasmtime._ffi.wasmtime_config_async_stack_size_set(config.ptr(), _STACK)
    config.max_wasm_stack = _STACK - (2 << 20)
    return wasmtime.Engine(config)


class Guest(threading.Thread):
    """One run. Its public methods are what the guest imports."""

    def __init__(self, host: "Host", settings: dict[str, Any], request: dict[str, Any]) -> None:
        super().__init__(daemon=True)
        self._host, self.settings, self._packed = host, settings, marshal.dumps((settings, request), 4)
        self.folder = Path(tempfile.mkdtemp(dir=host.scratch))
        for name in ("scratch", "dev", "tmp"):
            (self.folder / name).mkdir()
        (self.folder / "dev/null").touch()
        # Opened now, since the guest could put a link to a file of the user's in their place.
        self._stdout, self._report = ((self.folder / "dev" / name).open("w+b") for name in ("stdout", "report"))
        self.peer, self.inbox, self._unread = self, queue.SimpleQueue[str](), ""
        self._failure, self._status, self._out_of_fuel = "the run did not start", 0, False
        self._most_fuel = int((settings["time_limit"] + _SPARE_SECONDS) * FUEL_PER_SECOND)
        self._fuel_given = self._most_fuel

    def run(self) -> None:
        wasi, self._store = wasmtime.WasiConfig(), wasmtime.Store(self._host.engine)
        wasi.env = [("HOME", "/scratch"), ("TMPDIR", "/scratch")]
        wasi.preopen_dir(str(self.folder), "/")
        wasi.preopen_dir(str(self._host.folder / "app"), "/0", False)
        wasi.preopen_dir(str(self._host.folder / "app/python"), "/python", False)
        self._store.set_wasi(wasi)
        self._store.set_limits(memory_size=self.settings["memory_limit"])
        self._store.set_fuel(self._fuel_given)
        try:
            run = self._host.linker.instantiate(self._store, self._host.python).get_func(self._store, "run")
            assert run is not None
            self._failure = run(self._store, self._packed.decode("latin-1"))
        except wasmtime.ExitTrap:
            pass
        except wasmtime.WasmtimeError as trap:
            self._out_of_fuel = not self._store.get_fuel()
            if "call stack exhausted" in str(trap):
                self._status = -signal.SIGSEGV  # as natively
            elif not self._out_of_fuel:
                self._failure = f"WebAssembly stopped it: {str(trap).strip().splitlines()[-1].strip()}"
        finally:
            self._store.close()
            self.peer.inbox.put("")

    def begin(self) -> None:
        self._failure = ""

    def set_timer(self, seconds: float) -> None:
        used = self._fuel_given - self._store.get_fuel()
        left = min(int(seconds * FUEL_PER_SECOND) if seconds else self._most_fuel, self._most_fuel - used)
        self._fuel_given = used + left
        self._store.set_fuel(left)

    def cpu_time(self) -> float:
        return (self._fuel_given - self._store.get_fuel()) / FUEL_PER_SECOND

    def set_status(self, status: int) -> None:
        self._status = status

    def send(self, message: str) -> None:
        if message and self.peer is not self and self.peer.inbox.qsize() < 2:  # the two sides speak in turn
            self.peer.inbox.put(message)

    def receive(self, most: int) -> str:
        """Empty once the other side has ended."""
        if not self._unread and self.peer is not self:
            self._unread = self.inbox.get()
            self.peer = self.peer if self._unread else self
        text, self._unread = self._unread[:most], self._unread[most:]
        return text

    def has_written_too_much(self) -> bool:
        if os.fstat(self._stdout.fileno()).st_size >= self.settings["output_limit"]:
            return True
        try:
            return _size_of(str(self.folder)) > _SCRATCH_BYTES
        except FileNotFoundError:  # the guest is at work, and the next look will tell
            return False
        except (OSError, RecursionError):  # folders within folders, too deep to measure
            return True

    def reply(self, is_overdue: bool) -> dict[str, Any]:
        with self._stdout, self._report:
            return {
                "out of space": self.has_written_too_much(),
                "out of time": self._out_of_fuel or is_overdue,
                "stdout": self._stdout.read(self.settings["output_limit"]),
                "report": self._report.read(self.settings["output_limit"]),
                "failure": self._failure,
                "status": self._status,
            }


def _size_of(folder: str) -> int:
    with os.scandir(folder) as entries:
        sizes = (
            _size_of(one.path) if one.is_dir(follow_symlinks=False) else one.stat(follow_symlinks=False).st_size
            for one in entries
        )
        return sum(_BYTES_OF_AN_ENTRY + size for size in sizes)


class Host:
    def __init__(self, folder: Path, scratch: Path) -> None:
        self.folder, self.scratch, self.engine = folder, scratch, make_engine()
        self.python = component.Component.deserialize_file(self.engine, str(folder / "python.cwasm"))
        self.linker = component.Linker(self.engine)
        self.linker.add_wasip2()
        with self.linker.root() as root:
            for name in ("begin", "set_timer", "cpu_time", "set_status", "send", "receive"):
                root.add_func(name.replace("_", "-"), self._imported(name))

    @staticmethod
    def _imported(name: str) -> Any:
        return lambda store, *arguments: getattr(threading.current_thread(), name)(*arguments)

    def serve(self) -> None:
        """Each request is for one guest, or for two that speak to each other. It ends when stdin does."""
        threading.stack_size(_STACK - (1 << 16))
        with suppress(EOFError):
            while True:
                guests = [Guest(self, *pair) for pair in marshal.load(sys.stdin.buffer)]
                guests[0].peer, guests[-1].peer = guests[-1], guests[0]
                overdue = _watch(guests)
                is_stuck = any(guest.is_alive() for guest in guests)
                # Of two, it is the program that is held to be at fault, and that comes last.
                replies = [guest.reply(overdue and guest is guests[-1]) for guest in guests]
                marshal.dump((replies, is_stuck), sys.stdout.buffer)
                sys.stdout.buffer.flush()
                if is_stuck:
                    os._exit(0)
                for guest in guests:
                    shutil.rmtree(guest.folder, ignore_errors=True)


def _watch(guests: list[Guest]) -> bool:
    """Runs them until they end or meet a limit, and says whether that was of time.

    A busy machine must change no verdict, so only the time spent waiting counts toward the wall limit.
    """
    settings, waited, elapsed = guests[0].settings, 0.0, 0.0
    last_look = time.monotonic()
    cpu_then, longest = time.process_time(), settings["wall_limit"] + settings["time_limit"] * _TIMES_SLOWER_AT_WORST
    for guest in guests:
        guest.start()
    for guest in guests:
        guest.join(_SECONDS_BETWEEN_LOOKS)
        while guest.is_alive():
            passed = min(time.monotonic() - last_look, _LONGEST_GAP)
            elapsed += passed
            waited += passed * (time.process_time() - cpu_then < passed * _SHARE_OF_CPU_WHILE_WAITING)
            if os.getppid() != _PARENT:  # it was killed, and nobody wants the reply
                raise EOFError
            if any(one.has_written_too_much() for one in guests):
                return False
            last_look, cpu_then = time.monotonic(), time.process_time()
            if waited > settings["wall_limit"] or elapsed > longest:
                return True
            guest.join(_SECONDS_BETWEEN_LOOKS)
    return False


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    snapshot = Path(sys.argv[1])
    if sys.argv[2] == "compile":
        compiled = component.Component.from_file(make_engine(), snapshot / "python.wasm").serialize()
        (snapshot / "python.cwasm").write_bytes(compiled)
    else:
        if sys.platform != "win32":  # these also hold for a file that has been deleted, and so cannot be watched
            import resource

            resource.setrlimit(resource.RLIMIT_FSIZE, (_SCRATCH_BYTES + 1, _SCRATCH_BYTES + 1))
            resource.setrlimit(resource.RLIMIT_NOFILE, (_OPEN_FILES, _OPEN_FILES))
        try:
            Host(snapshot, Path(sys.argv[2])).serve()
        finally:
            shutil.rmtree(sys.argv[2], ignore_errors=True)
        os._exit(0)  # a guest may still be running
