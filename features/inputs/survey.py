"""What a program's text shows of its input: where it reads, what it asks, and the constants that it tests for."""

import ast

from misstep.features.program.nodes import called_name, constants_in, keyword, method
from misstep.features.program.program import Program

_LONGEST_WORD, _LARGEST_NUMBER = 20, 10**6


class Survey:
    """readers: the calls that read a line, in the order of the text.
    numbers, strings: the constants in its comparisons.
    """

    def __init__(self, program: Program) -> None:
        self.index = index = program.index
        self.classes = {node.name: node for node in index.all(ast.ClassDef)}
        self.defined = {*self.classes, *(node.name for node in index.all(ast.FunctionDef))}
        self.readers = sorted(filter(self._reads, index.all(ast.Call)), key=lambda call: (call.lineno, call.col_offset))
        sides = (side for node in index.all(ast.Compare) for side in (node.left, *node.comparators))
        compared = [value for side in sides for value in constants_in(side)]
        self.numbers = [value for value in compared if type(value) in (int, float) and abs(value) <= _LARGEST_NUMBER]
        texts = (value for value in compared if isinstance(value, str) and value.isprintable())
        self.strings = [text for text in texts if 0 < len(text) <= _LONGEST_WORD and text != "__main__"]

    def _reads(self, call: ast.Call) -> bool:
        """A call within an f-string is left out, since its position varies with the version of Python."""
        is_reader = called_name(call) == "input" or method(call) == "readline"
        return is_reader and not any(isinstance(node, ast.JoinedStr) for node in self.index.ancestors(call))

    def calls(self, function: str) -> bool:
        return function in self.index.calls

    def is_recursive(self, function: ast.FunctionDef) -> bool:
        return any(self.index.scope(call) is function for call in self.index.calls.get(function.name, ()))

    @property
    def reads_until_told(self) -> bool:
        """Whether it reads in a `while` loop, as a program does whose input ends with a sentinel."""
        return any(isinstance(node, ast.While) for call in self.readers for node in self.index.ancestors(call))

    @property
    def prompts(self) -> list[str]:
        texts = [value for call in self.readers for argument in call.args for value in constants_in(argument)]
        return [text.strip() for text in texts if isinstance(text, str) and text.strip()]

    @property
    def files_read(self) -> list[str]:
        """The constant names of the files that it opens to read."""
        names = []
        for call in self.index.calls.get("open", ()):
            mode = call.args[1] if len(call.args) > 1 else keyword(call, "mode")
            if call.args and all("r" in str(letters) for letters in constants_in(mode)):
                names += self.index.constants_behind(call.args[0])
        return [name for name in dict.fromkeys(names) if isinstance(name, str)]
