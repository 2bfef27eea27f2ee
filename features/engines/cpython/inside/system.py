"""What the runners need of the system, on POSIX and in WebAssembly. All else that they do is the same on both.

set_timer(seconds): ends the process after so much more CPU time; 0 lifts that, though not the limit behind it.
cpu_time(): the CPU time used so far. In WebAssembly both count fuel, and so do not depend on the machine.
"""

import os
import sys
from contextlib import suppress
from typing import IO

_close, _open = os.close, os.open  # the program shares `os`, and may rebind its names


def reopen(descriptor: int, path: str, flags: int) -> None:
    """For a standard stream. WASI has no `dup2`, but like POSIX it gives a new file the lowest descriptor free."""
    with suppress(OSError):
        _close(descriptor)
    _open(path, flags)


if sys.platform == "wasi":
    import io

    from wit_world import cpu_time as cpu_time
    from wit_world import receive, send
    from wit_world import set_timer as set_timer

    EMPTY_INI = "/0/empty.ini"  # /dev/null is a plain file here, and pytest refuses one by that name

    def keep_stdout() -> int:
        return _open("/dev/stdout", os.O_WRONLY | os.O_APPEND)

    def restore_stdout(kept: int) -> None:
        reopen(1, "/dev/stdout", os.O_WRONLY | os.O_APPEND)

    def lift_memory_limit() -> None:
        """There is none to spare here."""

    class _Channel(io.RawIOBase):
        """The host passes text, so each byte travels as a character."""

        def readable(self) -> bool:
            return True

        def readinto(self, buffer: memoryview) -> int:
            received = receive(len(buffer)).encode("latin-1")
            buffer[: len(received)] = received
            return len(received)

        def write(self, message: bytes) -> int:
            send(message.decode("latin-1"))
            return len(message)

    def open_channel() -> tuple[IO[bytes], IO[bytes]]:
        return io.BufferedReader(_Channel(), 1 << 16), _Channel()

else:
    import resource
    from signal import ITIMER_PROF, setitimer
    from time import process_time

    from .protocol import CHANNEL

    EMPTY_INI = os.devnull
    cpu_time = process_time

    def set_timer(seconds: float) -> None:
        setitimer(ITIMER_PROF, seconds)

    def keep_stdout() -> int:
        """A descriptor of the same file, which stays open whatever happens to stdout."""
        return os.dup(1)

    def restore_stdout(kept: int) -> None:
        os.dup2(kept, 1)

    def lift_memory_limit() -> None:
        _, most = resource.getrlimit(resource.RLIMIT_AS)
        resource.setrlimit(resource.RLIMIT_AS, (most, most))

    def open_channel() -> tuple[IO[bytes], IO[bytes]]:
        """The streams from and to the other side, where tests are kept apart from their program."""
        return open(CHANNEL, "rb"), open(CHANNEL, "wb", closefd=False)  # noqa: PTH123
