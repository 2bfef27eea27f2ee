"""The folds of docs/evaluation.md. They depend on an id alone, so every machine and release makes the same ones."""

import zlib

FOLDS = range(5)


def fold_of(group: str) -> int:
    return zlib.crc32(group.encode()) % len(FOLDS)
