"""A submission of several files as one text, in which each file stands under a comment that names it.

The text is stored, compared, analysed and edited as any program is, and one number tells any line in it. Only the
engines take it apart, to run each file as a module of its own. The file that is run comes last, after the modules that
it imports, so that an analysis which reads from the top meets each definition before its use.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from misstep.features.program.lexer import with_line_feeds

_HEADING = "# %% submitted file "
_HEADING_LINE = re.compile(rf"^{_HEADING}(.+)\n?", re.MULTILINE)
_MODULE_PATH = re.compile(r"(?:\w{1,60}/){0,8}\w[\w-]{0,60}\.py")


class SourceFile(NamedTuple):
    """`offset` is the number of lines above it in the whole text."""

    name: str
    text: str
    offset: int

    @property
    def in_place(self) -> str:
        """Its text after empty lines, so that each line has the number that it has in the whole."""
        return "\n" * self.offset + self.text


def joined_files(files: Mapping[str, str]) -> str:
    r"""One text for these names and texts, of which the last is the file that is run.

    >>> print(joined_files({"cart.py": "TAX = 2", "shop.py": "from cart import TAX"}), end="")
    # %% submitted file cart.py
    TAX = 2
    # %% submitted file shop.py
    from cart import TAX
    """
    if len(files) == 1:
        return next(iter(files.values()))
    parts = []
    for name, text in files.items():
        own = _HEADING_LINE.sub(lambda heading: f"#{heading[0]}", with_line_feeds(text.removeprefix("\ufeff")))
        parts += [_HEADING, " ".join(name.split()), "\n", own.removesuffix("\n"), "\n"]
    return "".join(parts)


def files_in(source: str) -> list[SourceFile]:
    """The files of a text, with the one that is run last. An ordinary program is one file with no name."""
    if _HEADING not in source:
        return [SourceFile("", source, 0)]
    above, *parts = _HEADING_LINE.split(with_line_feeds(source))
    names, texts = parts[::2], parts[1::2]
    if len(names) < 2 or len(set(names)) < len(names) or not all(map(is_module_path, names[:-1])):
        return [SourceFile("", source, 0)]
    offset, files = 0, list[SourceFile]()
    for name, text in zip(names, texts, strict=True):
        if above and not files:  # an edit has put a line at the very top
            text = f"{above}\n{text}"
        else:
            offset += 1
        files.append(SourceFile(name, text, offset))
        offset += text.count("\n")
    return files


def is_module_path(name: str) -> bool:
    """Whether a file of this name can be laid in the working folder, to be imported or run."""
    return bool(_MODULE_PATH.fullmatch(name))


def module_name(path: str) -> str:
    """`shop.cart` for `shop/cart.py`, and `shop` for `shop/__init__.py`."""
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
