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

import charset_normalizer

from misstep.features.core.errors import InputError
from misstep.pipelines.data import limits

_UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\x00": lzma.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
}
_PACKED_SUFFIXES = (".gz", ".xz", ".bz2")
# zipfile raises RuntimeError for a password, and its subclass NotImplementedError for an unknown method.
DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_CHUNK = 1 << 20
_BLOCK = 1 << 16
_HIGH_BYTE = re.compile(rb"[\x80-\xff]")
# A Chinese character is two high bytes. An accent is one alone, or two letters inside a word, as in größe.
_ACCENT = re.compile(rb"(?<![\x80-\xff])[\x80-\xff](?![\x80-\xff])|[A-Za-z][\xdf-\xff]{2}[a-z]")


@dataclass(frozen=True)
class File:
    """A file on disk, or a member of the zip archive at `path`."""

    path: Path
    member: str = ""

    def __str__(self) -> str:
        return f"{self.path}/{self.member}" if self.member else str(self.path)

    @property
    def plain_name(self) -> PurePosixPath:
        """Its name in lower case, without a suffix for compression."""
        name = PurePosixPath((self.member or self.path.name).lower())
        return PurePosixPath(name.stem if name.suffix in _PACKED_SUFFIXES else name.name)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Its unpacked bytes. Damage found while they are read becomes an InputError."""
        try:
            with ExitStack() as stack:
                stream: IO[bytes] = stack.enter_context(self.path.open("rb"))
                if self.member:
                    stream = stack.enter_context(stack.enter_context(zipfile.ZipFile(stream)).open(self.member))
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
        """The encoding to read it in. The whole file is looked at, since its first accent may be on its last line."""
        first_beyond_ascii = first_beyond_utf8 = b""
        decoder = codecs.getincrementaldecoder("utf-8")()
        for chunk in self.chunks():
            if given or first_beyond_utf8:
                continue  # only to check its size
            if not (first_beyond_ascii or chunk.isascii()):
                first_beyond_ascii = chunk
            try:
                decoder.decode(chunk)
            except UnicodeDecodeError:
                first_beyond_utf8 = chunk
        evidence = first_beyond_ascii + first_beyond_utf8 if first_beyond_utf8 else b""
        start = self.start(4096)
        if given:
            return checked_encoding(given)
        if found := _detected(start if _is_wide(start) else evidence):
            return found
        raise InputError(f"{self} is not text in one known encoding; save it as UTF-8 or give --encoding.")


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


def decoded(raw: bytes, encoding: str | None) -> str | None:
    """A small file's text; None if it is not text."""
    encoding = checked_encoding(encoding) if encoding else _detected(raw)
    try:
        return raw.decode(encoding).removeprefix("\ufeff") if encoding else None
    except UnicodeError:
        return None


def _is_wide(raw: bytes) -> bool:
    return raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or raw.count(0) > max(2, len(raw) // 4)


def _is_utf8(raw: bytes) -> bool:
    try:
        raw.decode("utf-8")
    except UnicodeDecodeError:
        return False
    return True


def _detected(raw: bytes) -> str | None:
    if _is_wide(raw):
        return next(iter(_possible(raw, "utf_16", "utf_32", "utf_16_le", "utf_16_be")), None)
    if _is_utf8(raw):
        return "utf-8"
    lines = [line for line in raw.splitlines() if not line.isascii()]
    if raw.startswith(codecs.BOM_UTF8) or sum(map(_is_utf8, lines)) > len(lines) / 2:
        return None  # UTF-8 with something else pasted in: any one encoding would alter programs
    sample = b"\n".join(lines)
    possible = _possible(sample, "gb18030", "cp1252")
    if len(possible) < 2:
        return next(iter(possible), None)
    # Code has too little prose for the detector to choose between these: it takes GBK's （x） for £¨x£©.
    return "gb18030" if len(_HIGH_BYTE.findall(sample)) > 4 * len(_ACCENT.findall(sample)) else "cp1252"


def _possible(raw: bytes, *encodings: str) -> list[str]:
    """Those that fit, likeliest first. Code looks like noise to the detector, so none is rejected for being messy."""
    matches = charset_normalizer.from_bytes(raw, cp_isolation=list(encodings), threshold=100)
    return [match.encoding for match in matches]
