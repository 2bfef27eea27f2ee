"""What a run wrote, with its prompts, typed lines, printed text and returned values kept apart.

An engine writes one of the marks below into stdout wherever the kind of text changes. A program that writes a mark
itself gains nothing: it only hides text that it need not have printed.
"""

import ast
import re
from dataclasses import dataclass
from functools import lru_cache

from misstep.features.program.caching import cached_property
from misstep.features.program.program import Program
from misstep.features.program.submission import Files, comparable_output

_MARK = "\x1e\x03"
PRINTED, PROMPT, TYPED, RETURNED = (f"{_MARK}{kind}" for kind in "optr")
TEST_BEGINS = f"{_MARK}c"
"""Comes after the program has loaded, where a test has code of its own. Printed text follows it."""
TEST_PRINT = "_m_pr"
"""Stands for `print` in a test's code, to mark what it shows as returned. Being as long, it moves no column."""
WORD = r"-?\d+\.\d+|-?\w+"
ANY_WORD = "\u22ef"
"""Three raised dots. In an expected output they stand for a word or number that is drawn at random."""

_ADDRESS = re.compile(r"(?<= at 0x)[0-9a-f]{6,16}\b")


@dataclass(frozen=True)
class Transcript:
    """Text with marks in it. Plain text, such as a test's expected output, counts as printed.

    files: the data files that the run made or changed, if it finished.
    """

    marked: str = ""
    files: Files = ()

    @cached_property
    def stdout(self) -> str:
        """As a pipe would receive it."""
        return self._text(PRINTED, PROMPT, RETURNED, TEST_BEGINS)

    @cached_property
    def plain(self) -> str:
        """Stdout without trailing white space, as are all the views below."""
        return comparable_output(self.stdout)

    @cached_property
    def echoed(self) -> str:
        """As a terminal would show it, with each typed line after its prompt."""
        return comparable_output(self._text(PRINTED, PROMPT, TYPED, RETURNED, TEST_BEGINS))

    @cached_property
    def without_prompts(self) -> str:
        if PROMPT not in self.marked:
            return self.plain
        return comparable_output(self._text(PRINTED, RETURNED, TEST_BEGINS))

    @cached_property
    def answer(self) -> str:
        """The values that a test showed or, if it shows none, what was printed once the program had loaded."""
        if self.has_returned_values:
            return comparable_output(self._text(RETURNED))
        _, began, during_test = self.marked.partition(TEST_BEGINS)
        return Transcript(during_test).without_prompts if began else self.without_prompts

    @property
    def has_returned_values(self) -> bool:
        return RETURNED in self.marked

    def _text(self, *marks: str) -> str:
        if _MARK not in self.marked:
            return self.marked
        first, *parts = self.marked.split(_MARK)
        kinds = {mark[-1] for mark in marks}
        return (first if PRINTED in marks else "") + "".join([part[1:] for part in parts if part[:1] in kinds])


def without_addresses(text: str) -> str:
    """Text that is the same on every run, though it shows an object's place in memory."""
    return _ADDRESS.sub("7f0000000000", text) if " at 0x" in text else text


@lru_cache(maxsize=4096)
def with_marked_prints(call: str) -> str:
    """A test's code, with TEST_PRINT for each call of `print`."""
    program = Program(call)
    if program.tree is None:
        return call
    lines = [bytearray(line.encode()) for line in program.lines]  # the tree's columns count bytes
    for node in program.descendants.nodes:
        if isinstance(node, ast.Call) and isinstance(name := node.func, ast.Name):
            line, place = lines[name.lineno - 1], slice(name.col_offset, name.end_col_offset)
            if line[place] == b"print":
                line[place] = TEST_PRINT.encode()
    return b"\n".join(lines).decode()
