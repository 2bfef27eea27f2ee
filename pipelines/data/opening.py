"""From a path to bytes or lines of text, whatever the compression and encoding."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

from misstep.features.program.caching import cached_property
from misstep.features.program.errors import InputError
from misstep.pipelines.data import limits

_UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\x00": lzma.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
}
_PACKED_SUFFIXES = (".gz", ".xz", ".bz2")
# zipfile raises RuntimeError for a password, and its subclass NotImplementedError for an unknown method.
DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_WIDE_LINE_END = re.compile(rb"[^\n\0]*+\n?\0")  # a NUL in or right after the first line
_CHUNK = 1 << 20
_BLOCK = 1 << 16
_ENCODINGS = ["utf_8", "gb18030", "cp1252", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_STRETCH = 128  # bytes
_WIDEST_CHARACTER = 4  # bytes
_ANY_MESS = 100  # Code looks like noise to charset-normalizer, which by default rejects an encoding for that.


@dataclass(frozen=True)
class File:
    """A file on disk, or one in the zip archive at `path`. Each of `members` lies in the zip named before it."""

    path: Path
    members: tuple[str, ...] = ()

    def __str__(self) -> str:
        return "/".join((str(self.path), *self.members))

    @cached_property
    def parts(self) -> tuple[str, ...]:
        """Its whole path, in which an archive counts as a folder."""
        return (*self.path.parts, *filter(None, re.split(r"[/\\]", "/".join(self.members))))

    @property
    def plain_name(self) -> PurePosixPath:
        """Its name in lower case, without a suffix for compression."""
        name = PurePosixPath((self.members[-1] if self.members else self.path.name).lower())
        return PurePosixPath(name.stem if name.suffix in _PACKED_SUFFIXES else name.name)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Its unpacked bytes. Damage found while they are read becomes an InputError."""
        try:
            with ExitStack() as stack:
                stream: IO[bytes] = stack.enter_context(self.path.open("rb"))
                for member in self.members:
                    stream = stack.enter_context(stack.enter_context(zipfile.ZipFile(stream)).open(member))
                start = stream.read(8)
                stream.seek(0)
                for magic, unpack in _UNPACKERS.items():
                    if start.startswith(magic):
                        stream = stack.enter_context(unpack(stream))
                yield stream
        except DAMAGE as error:
            raise unreadable(self, error) from error

    def start(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def chunks(self) -> Iterator[bytes]:
        """Its bytes in pieces that end with a line where they can."""
        size = 0
        with self.open() as stream:
            packed = not isinstance(stream, io.BufferedReader)
            while chunk := stream.read(_CHUNK) + stream.readline(_CHUNK):
                size += len(chunk)
                if packed:
                    limits.check_unpacked(str(self), size)
                    limits.check_ratio(str(self), size, self.path.stat().st_size)
                yield chunk

    def lines(self, encoding: str) -> Generator[str]:
        """Its lines, with their own line ends."""
        with self.open() as stream:
            text = io.TextIOWrapper(stream, encoding=encoding, newline="")
            try:
                block = text.read(_BLOCK).lstrip("\ufeff")
                while block:  # in blocks, since asking a gzip stream for each line takes twice as long
                    rest = text.readline(limits.LINE_CHARACTERS)
                    if len(rest) == limits.LINE_CHARACTERS:
                        raise limits.TooLargeError(
                            f"{self} has a line of over {limits.LINE_CHARACTERS:,} characters; remove it."
                        )
                    yield from io.StringIO(block + rest, newline="")
                    block = text.read(_BLOCK)
            except UnicodeError:
                raise InputError(f"{self} is not all {encoding} text; save it as UTF-8 or give --encoding.") from None

    def encoding(self, given: str | None) -> str:
        """The encoding to read it in. If the rest of the file does not fit the sample's, `lines` refuses it."""
        for _ in self.chunks():  # refuses a file that unpacks past the limit before any row is used
            pass
        if given:
            return checked_encoding(given)
        import charset_normalizer

        sample = self._sample()
        matches = charset_normalizer.from_bytes(
            sample,
            cp_isolation=_ENCODINGS,
            threshold=_ANY_MESS,
            steps=1,
            chunk_size=len(sample),
            preemptive_behaviour=False,  # a program's coding line says nothing about the table that holds it
        )
        # Valid UTF-8 is UTF-8, however odd its characters look; only UTF-16 and -32 fit by chance.
        is_wide = _WIDE_LINE_END.match(self.start(_BLOCK))
        if not is_wide and any("utf_8" in match.could_be_from_charset for match in matches):
            return "utf-8"
        if (best := matches.best()) is None:
            raise InputError(f"{self} is not text in one known encoding; save it as UTF-8 or give --encoding.")
        return codecs.lookup(best.encoding).name

    def _sample(self) -> bytes:
        """Its first stretches that are not all ASCII, as only those tell encodings apart. If none, its start."""
        sample = b""
        with self.open() as stream:
            for block in _pieces(stream, _BLOCK):
                if not block.isascii():
                    sample += b"".join(piece for piece in _pieces(io.BytesIO(block), _STRETCH) if not piece.isascii())
                if len(sample) >= _BLOCK:
                    break
        return sample or self.start(_BLOCK)


def _pieces(stream: IO[bytes], size: int) -> Iterator[bytes]:
    """Pieces of about this size. Each runs on to an ASCII byte, so that no character is cut in two."""
    while piece := bytearray(stream.read(size)):
        while not piece[-1:].isascii() and len(piece) < _CHUNK and (more := stream.read(_WIDEST_CHARACTER)):
            piece += more
        yield bytes(piece)


def unreadable(file: object, error: BaseException) -> InputError:
    cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return InputError(f"Cannot read {file} ({cause}); check the file, or export it again.")


def existing(path: Path) -> Path:
    try:
        if path.is_file() or path.is_dir():
            return path
        if path.exists():
            raise InputError(f"{path} is a pipe or a device; save the data to a file and give its name.")
    except OSError as error:
        raise unreadable(path, error) from error
    raise InputError(f"{path} does not exist; check the path.")


def checked_encoding(name: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding=name)
    except (LookupError, ValueError):
        raise InputError(f"There is no encoding {name!r}; try utf-8, utf-16, gbk or cp1252.") from None
    return name
