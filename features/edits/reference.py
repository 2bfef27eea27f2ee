"""What a reference offers to a repair: its constants, the functions that it calls, and the shapes of its lines."""

import ast
import builtins
import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from rapidfuzz import fuzz, process

from misstep.features.program.caching import cached_property
from misstep.features.program.nodes import called_name, is_constant
from misstep.features.program.program import Program

_WORD = re.compile(r"(?<![\w.])[^\W\d]\w*")
_DECIMAL_PLACES = re.compile(r"\.0?(\d)f\b")
_ANY_VARIABLE = "§"
_MOST_CONSTANTS = 12
_NOT_CONVERSIONS = ("print", "input", "open", "eval", "exec", "exit")


def shape(code: str, variables: Collection[str]) -> str:
    """A line without its spaces, its comment and its own choice of names and quotes."""
    renamed = _WORD.sub(lambda word: _ANY_VARIABLE if word[0] in variables else word[0], code.partition("#")[0])
    return "".join(renamed.replace('"', "'").split())


class Reference:
    """One that is missing, or does not compile, offers nothing."""

    def __init__(self, source: str) -> None:
        self.program = Program(source)
        self.nodes, self.index = self.program.descendants.nodes, self.program.index
        self.variables = frozenset(name for _, name in self.index.bindings)
        self.line_shapes = [found for line in self.program.lines if (found := shape(line, self.variables))]

    def likeness(self, line_shape: str) -> float:
        """How like the nearest of its lines this one is, from 0 to 1."""
        nearest = process.extractOne(line_shape, self.line_shapes, scorer=fuzz.ratio)
        return nearest[1] / 100 if nearest else 0

    @cached_property
    def numbers(self) -> list[int | float]:
        values = (node.value for node in self.index.all(ast.Constant))
        numbers = (value for value in values if isinstance(value, int | float) and not isinstance(value, bool))
        return list(dict.fromkeys(numbers))[:_MOST_CONSTANTS]

    @cached_property
    def texts(self) -> list[str]:
        values = (node.value for node in self.index.all(ast.Constant))
        return _first_distinct(value for value in values if isinstance(value, str))

    @cached_property
    def returned_constants(self) -> list[str]:
        values = (node.value for node in self.index.all(ast.Return))
        return _first_distinct(ast.unparse(value) for value in values if value and is_constant(value))

    @cached_property
    def functions(self) -> list[str]:
        """The builtins, and the imported functions by their full names, that it calls on one value."""
        names = []
        for node in self.index.all(ast.Call):
            if len(node.args) == 1:
                match node.func:
                    case ast.Name(name) if name in self.index.imports:
                        names.append(self.index.imports[name])
                    case ast.Name(name) if hasattr(builtins, name) and name not in _NOT_CONVERSIONS:
                        names.append(name)
                    case ast.Attribute(ast.Name(module), name) if module in self.index.imports:
                        names.append(f"{self.index.imports[module]}.{name}")
        return _first_distinct(names)

    @property
    def number_types(self) -> tuple[str, str]:
        """The one that it converts with comes first."""
        return ("float", "int") if "float" in self.index.calls else ("int", "float")

    @cached_property
    def methods(self) -> list[str]:
        """The methods that it calls with no argument."""
        calls = (node for node in self.index.all(ast.Call) if not node.args)
        return _first_distinct(call.func.attr for call in calls if isinstance(call.func, ast.Attribute))

    @cached_property
    def decimal_places(self) -> list[str]:
        """The numbers of decimals that it formats or rounds to."""
        calls = (node for node in self.index.all(ast.Call) if called_name(node) == "round")
        rounded = [str(places.value) for call in calls for places in call.args[1:] if isinstance(places, ast.Constant)]
        return _first_distinct([*_DECIMAL_PLACES.findall(self.program.source), *rounded])


def _first_distinct(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))[:_MOST_CONSTANTS]


reference_of = lru_cache(maxsize=256)(Reference)
