"""What a program's text shows of its input: where it reads, what it asks, and the constants that it tests for."""

import ast
from dataclasses import dataclass

from misstep.features.program.index import TreeIndex
from misstep.features.program.nodes import (
    COMPREHENSIONS,
    FUNCTIONS,
    LOOPS,
    called_name,
    constants_in,
    keyword,
    last_name,
    literal,
    method,
)
from misstep.features.program.program import Program

_LONGEST_WORD, _LARGEST_NUMBER = 20, 10**6
_MOST_OF_A_KIND = 24
_SEARCHES = ("count", "endswith", "find", "index", "replace", "startswith")


@dataclass(frozen=True)
class Constants:
    """What a program tests its values for: numbers, remainders by divisors, texts, and two values being equal."""

    numbers: tuple[float, ...] = ()
    divisors: tuple[int, ...] = ()
    texts: tuple[str, ...] = ()
    tests_for_ties: bool = False


def constants_of(index: TreeIndex) -> Constants:
    comparisons = index.all(ast.Compare)
    tested = [side for node in comparisons for side in (node.left, *node.comparators)]
    tested += [argument for name in _SEARCHES for call in index.calls.get(name, ()) for argument in call.args[:1]]
    tested += [key for table in index.all(ast.Dict) for key in table.keys if key]
    values = [value for node in tested for value in constants_in(index.value_of(node))]
    numbers = (value for value in values if type(value) in (int, float) and abs(value) <= _LARGEST_NUMBER)
    texts = (value for value in values if isinstance(value, str) and value.isprintable() and value != "__main__")
    remainders = (node.right for node in index.all(ast.BinOp) if isinstance(node.op, ast.Mod))
    divisors = (value for node in remainders for value in constants_in(index.value_of(node)))
    equalities = (node for node in comparisons if isinstance(node.ops[0], ast.Eq | ast.NotEq))
    return Constants(
        tuple(dict.fromkeys(numbers))[:_MOST_OF_A_KIND],
        tuple(dict.fromkeys(one for one in divisors if type(one) is int and 1 < one <= _LARGEST_NUMBER))[:6],
        tuple(dict.fromkeys(text for text in texts if 0 < len(text) <= _LONGEST_WORD))[:_MOST_OF_A_KIND],
        any(not constants_in(node.left) and not constants_in(node.comparators[0]) for node in equalities),
    )


class Survey:
    """`readers` are the calls that read a line, in the order of the text."""

    def __init__(self, program: Program) -> None:
        self.source = program.source
        self.index = index = program.index
        self.classes = {node.name: node for node in index.all(ast.ClassDef)}
        self.defined = {*self.classes, *(node.name for node in index.all(ast.FunctionDef))}
        self.readers = sorted(filter(self._reads, index.all(ast.Call)), key=lambda call: (call.lineno, call.col_offset))
        self.constants = constants_of(index)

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
    def arguments(self) -> list[ast.Subscript]:
        """For each of a script's arguments in turn, a place that takes it from `sys.argv`. A slice takes the rest."""
        places: dict[int, ast.Subscript] = {}
        for node in self.index.all(ast.Subscript):
            position = literal(node.slice.lower if isinstance(node.slice, ast.Slice) else node.slice)
            if last_name(node.value) == "argv" and isinstance(position, int) and position > 0:
                places.setdefault(position, node)
        return [places[position] for position in sorted(places)]

    @property
    def reads_fixed_lines(self) -> bool:
        """Whether each line has a call of its own, so that no number in the input counts the lines."""
        around = (node for call in self.readers for node in self.index.ancestors(call))
        is_repeated = any(isinstance(node, (*LOOPS, *COMPREHENSIONS, *FUNCTIONS)) for node in around)
        return bool(self.readers) and not is_repeated and "stdin" not in self.source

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
