"""Repairs for input that is read too often, or split or converted in the wrong way."""

import ast
import re
from collections.abc import Iterator

from misstep.features.program.edit import Edit
from misstep.features.program.nodes import names_in
from misstep.features.program.program import Program, parse
from misstep.features.repair.edits.site import FailureSite

_MOST_UNUSED_NAMES = 3
_READ = re.compile(r"\s*(?:(?P<target>\w+)\s*=\s*)?(?:\w+\()*input\(.*")
_SPLIT = r"""\.split\((?:"[^"]*"|'[^']*')?\)"""


def unreadable_value(site: FailureSite) -> Iterator[Edit]:
    yield from _unused_reads_removed(site)
    for name in site.unused_names[:_MOST_UNUSED_NAMES]:
        yield site.substitute_on_line(rf",\s*{name}\s*=(?:\s*map\((\w+),)?.*", r" = \1(input())", "read one value")
    yield from read_like_reference(site)
    yield site.substitute_everywhere(_SPLIT, ".split(',')", "split at commas")
    yield site.substitute_everywhere(_SPLIT, ".split()", "split at spaces")
    for kind in ("float", "eval", "str"):
        yield site.substitute_on_line(r"\bint\b", kind, f"convert with `{kind}`")


def needless_eval(site: FailureSite) -> Iterator[Edit]:
    yield site.substitute_on_line(r"\beval\(", "str(", "keep the input as text")
    yield site.substitute_on_line(r"\beval\((input\([^()]*\))\)", r"\1.split()", "split the input")
    yield from read_like_reference(site)


def extra_read(site: FailureSite) -> Iterator[Edit]:
    yield from _unused_reads_removed(site)
    # A function exercise is given its arguments, and has no input to read.
    if not re.search(r"\binput\(|stdin", site.reference):
        yield site.substitute_everywhere(r"^(\s*)\S.*\binput\(.*|^print\(.*", r"\1pass", "read no input")
    yield from read_like_reference(site)


def _unused_reads_removed(site: FailureSite) -> Iterator[Edit]:
    lines = site.program.lines
    for number, text in enumerate(lines, 1):
        read = _READ.fullmatch(text)
        is_repeated = lines[number : number + 1] == [text]
        if read and (read["target"] is None or read["target"] in site.unused_names or is_repeated):
            yield Edit(site.layout.substitute(r"\S.*", "pass", number), "remove a read whose value is not used")


def read_like_reference(site: FailureSite) -> Iterator[Edit]:
    """Converts the program's nth line of input as the reference converts its own."""
    for own, theirs in zip(_reads(site.program), _reads(parse(site.reference)), strict=False):
        if own.lineno == site.line or own in site.assignments_read:
            yield Edit(site.layout.replace([own.value], ast.unparse(theirs.value)), "read the input as it is given")


def _reads(program: Program) -> list[ast.Assign]:
    reads = [node for node in program.index.all(ast.Assign) if "input" in names_in(node.value)]
    return sorted(reads, key=lambda read: read.lineno)
