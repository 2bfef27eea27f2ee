"""How much the readers take. Each limit is far above anything that a course produces."""

from misstep.features.program.errors import InputError
from misstep.features.program.program import MAX_CHARACTERS, MAX_DEPTH

PROGRAM_CHARACTERS = MAX_CHARACTERS
PROGRAM_BYTES = 4 * PROGRAM_CHARACTERS + 4  # in the widest encoding, with a byte-order mark
CELL_CHARACTERS = 5_000_000
LINE_CHARACTERS = 50_000_000
"""Past this, in one line or cell, the next row cannot be found without holding all of it, so the file is refused."""
UNPACKED_BYTES = 4_000_000_000
COMPRESSION_RATIO = 100
UNPACKED_AT_ANY_RATIO = 250_000_000
"""A gzip, bzip2 or xz file does not state its size, so one that swells out of all proportion is refused early."""
OWN_FILE_BYTES = 100_000_000
"""For what is held whole: a notebook with its pictures, or a student's zip within a download."""
OWN_ZIP_PROGRAMS = 1000

LONG_PROGRAM = f"the program is over {PROGRAM_CHARACTERS:,} characters"
DEEP_PROGRAM = f"the program is nested too deeply (the limit is {MAX_DEPTH} levels)"
LONG_CELL = f"a cell is over {CELL_CHARACTERS:,} characters"


class TooLargeError(InputError):
    """A whole file is past a limit. Other files in the same batch can still be read."""


def check_unpacked(name: str, size: int) -> None:
    if size > UNPACKED_BYTES:
        raise TooLargeError(f"{name} unpacks to over {UNPACKED_BYTES / 1e9:g} GB; unpack it yourself or split it.")


def check_ratio(name: str, size: int, packed_size: int) -> None:
    if size > max(UNPACKED_AT_ANY_RATIO, COMPRESSION_RATIO * packed_size):
        raise TooLargeError(
            f"{name} unpacks to over {UNPACKED_AT_ANY_RATIO // 10**6} MB and over {COMPRESSION_RATIO} times its own "
            "size; unpack it yourself."
        )
