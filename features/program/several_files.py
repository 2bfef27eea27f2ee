"""A submission of several files as one text, in which each file stands under a comment that names it.

The text is stored, compared, analysed and edited as any program is, and one number tells any line in it. Only the
engines take it apart, to run each file as a module of its own. The file that is run comes last, after the modules that
it imports, so that an analysis which reads from the top meets each definition before its use.
"""

import ast
import math
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from misstep.features.program.lexer import with_line_feeds

SHARING = "\nvars(__import__('builtins')).update({k: v for k, v in globals().items() if not k.startswith('__')})\n"
"""Code that lets every file use the names which have been defined so far in the one that is run."""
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


def with_opening(source: str, opening: str) -> str:
    """The program with code of ours that runs first, and whose names every file can use."""
    *modules, main = files_in(source)
    if not modules:
        return f"{opening}\n{source}"
    return joined_files({file.name: file.text for file in modules} | {main.name: f"{opening}{SHARING}{main.text}"})


def unparsed(tree: ast.Module, files: Sequence[SourceFile]) -> str:
    """The text of a changed tree of these files, whose statements still have their line numbers."""
    ends = [*(file.offset for file in files[1:]), math.inf]
    bodies = (
        [top for top in tree.body if file.offset < top.lineno <= end] for file, end in zip(files, ends, strict=True)
    )
    return joined_files(
        {file.name: ast.unparse(ast.Module(body, [])) for file, body in zip(files, bodies, strict=True)}
    )


def is_module_path(name: str) -> bool:
    """Whether a file of this name can be laid in the working folder, to be imported or run."""
    return bool(_MODULE_PATH.fullmatch(name))


def module_name(path: str) -> str:
    """`shop.cart` for `shop/cart.py`, and `shop` for `shop/__init__.py`."""
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
