"""What a program does with one value, which shows what kind of value it expects."""

import ast
import re
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from misstep.features.program.nodes import last_name

_DICTIONARY = re.compile(r"\bdic[tci]|字典", re.IGNORECASE)
_TEXT_OR_LIST = re.compile(
    r"(?P<text>\bstr(?:ings?)?\b|字符串)|\blist|\barray|\bdic[tci]|列表|数组|字典", re.IGNORECASE
)
_DICT_NAME = re.compile(r"d\d?|dic.*|.*dict|.*map(ping)?")
_LIST_NAME = re.compile(r"l|li?ste?.*|.*list|l\d|arr.*|vec.*|tab.*|[a-z_]{3,}s\d?")
_TEXT_NAME = re.compile(r"s\d?|ch|.*(str|text|word|name|sentence|phrase|char|letter|mot|chaine|lettre|nom$).*")


class Hint(Enum):
    """What one use of a value `x` suggests of it."""

    NUMBER = auto()  # x - 1, abs(x)
    INT = auto()  # int(x)
    FLOAT = auto()  # float(x), x > 0.5
    BINARY = auto()  # int(x, 2)
    COUNT = auto()  # range(x), [0] * x
    FLAG = auto()  # if x:
    ORDERED = auto()  # x < y
    TEXT = auto()  # x.upper(), x == "end"
    BRACKETED = auto()  # x[1:-1], x.strip("[]"): text that spells a list
    KEY = auto()  # x is looked up in a constant table
    SEQUENCE = auto()  # x has items of some sort
    ANY_LENGTH = auto()  # for item in x, len(x): its length is not taken for granted
    CHANGED = auto()  # x.pop(), x[i] = y: a container, and so no text
    LIST = auto()  # x.append(y), x + [y]
    MAPPING = auto()  # x.keys(), x["name"]
    LOOKED_UP_IN = auto()  # x[key], where the keys are another collection's items
    ARRAY = auto()  # x.shape, numpy.mean(x)
    MATRIX = auto()  # x.T, x[i, j]
    OPAQUE = auto()  # x(), x.radius: a function, or an object of a class that is not shown


_HINTS_OF_CONVERSION = {"int": [Hint.NUMBER, Hint.INT], "eval": [Hint.NUMBER], "float": [Hint.NUMBER, Hint.FLOAT]}
_HINT_OF_TYPE = {
    "int": Hint.NUMBER,
    "float": Hint.FLOAT,
    "str": Hint.TEXT,
    "list": Hint.LIST,
    "dict": Hint.MAPPING,
    "bool": Hint.FLAG,
    "ndarray": Hint.ARRAY,
}


@dataclass
class Use:
    """How one value is used.

    names, constants: the variables that it passes through, and what it is compared with or looked up among.
    items, parsed, pieces: the uses of its elements, of what `eval` makes of it, and of what `split` makes of it.
    entries, attributes: the uses of what it holds under constant keys, and under names.
    width: how many elements it is unpacked into; `least`: how many its constant indexes need.
    called_with: how many arguments it is given, if it is called.
    """

    hints: set[Hint] = field(default_factory=set)
    names: list[str] = field(default_factory=list)
    constants: list[Any] = field(default_factory=list)
    items: "Use | None" = None
    parsed: "Use | None" = None
    pieces: "Use | None" = None
    fields: "dict[int, Use]" = field(default_factory=dict)
    entries: "dict[str, Use]" = field(default_factory=dict)
    attributes: "dict[str, Use]" = field(default_factory=dict)
    separator: str = " "
    width: int = 0
    least: int = 0
    called_with: int | None = None

    @property
    def kind(self) -> str:
        """The kind of value that the hints show: "array", "object", "dict", "list", "bool" or a `scalar_kind`.

        It is "sequence" if they show only that it has items, as text, a list and a dictionary all have.
        """
        if Hint.ARRAY in self.hints:
            return "array"
        if self.attributes and not self.entries:
            return "object"
        if self.entries or Hint.MAPPING in self.hints:
            return "dict"
        if Hint.LIST in self.hints:
            return "list"
        if Hint.SEQUENCE in self.hints:
            return "str" if Hint.TEXT in self.hints and Hint.CHANGED not in self.hints else "sequence"
        return "bool" if self.hints == {Hint.FLAG} else self.scalar_kind

    @property
    def scalar_kind(self) -> str:
        """Its kind if it is known to be a single value: "float", "int", "str" or "any"."""
        if Hint.FLOAT in self.hints and Hint.INT not in self.hints:
            return "float"
        if Hint.INT in self.hints or (Hint.NUMBER in self.hints and Hint.TEXT not in self.hints):
            return "int"
        return "str" if Hint.TEXT in self.hints else "any"

    @property
    def likeliest_kind(self) -> str:
        """`kind`, with what that leaves open guessed from the value's name. It serves to try an input, not to blame."""
        kind, name, item = self.kind, self.name, self.items or Use()
        if kind in ("sequence", "str") and Hint.SEQUENCE in self.hints and _DICT_NAME.fullmatch(name):
            return "dict"
        if kind == "sequence" and Hint.CHANGED in self.hints:
            return "list"
        if kind == "sequence":
            of_letters = Hint.TEXT in item.hints and all(len(text) <= 1 for text in item.texts)
            is_named_text = _TEXT_NAME.fullmatch(name) and Hint.NUMBER not in item.hints
            return "str" if (of_letters or is_named_text) and not _LIST_NAME.fullmatch(name) else "list"
        if not self.hints and _LIST_NAME.fullmatch(name):
            return "list"
        return "str" if self.hints <= {Hint.ORDERED} and _TEXT_NAME.fullmatch(name) else kind

    @property
    def name(self) -> str:
        return self.names[0] if self.names else ""

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(value for value in self.constants if isinstance(value, str) and value.isprintable()))

    def item(self) -> "Use":
        self.hints.add(Hint.SEQUENCE)
        self.items = self.items or Use()
        return self.items

    def note_conversion(self, function: str) -> None:
        self.hints.update(_HINTS_OF_CONVERSION.get(function, []))

    def note_annotation(self, annotation: ast.expr) -> None:
        if isinstance(annotation, ast.Subscript):
            inner = annotation.slice
            self.item().note_annotation(inner.elts[-1] if isinstance(inner, ast.Tuple) and inner.elts else inner)
            annotation = annotation.value
        if hint := _HINT_OF_TYPE.get(last_name(annotation).lower()):
            self.hints.add(hint)

    def note_default(self, default: ast.expr) -> None:
        kind = type(default.value if isinstance(default, ast.Constant) else default)
        if hint := _HINT_OF_TYPE.get(kind.__name__.lower()):
            self.hints.add(hint)

    def note_example(self, value: object) -> None:
        """An example's argument settles the type, and that of the items if it has any."""
        if (hint := _HINT_OF_TYPE.get(type(value).__name__)) and Hint.ARRAY not in self.hints:
            self.hints -= {*_HINT_OF_TYPE.values(), Hint.CHANGED}
            if not isinstance(value, str | list | dict):
                self.hints.discard(Hint.SEQUENCE)
            self.hints.add(hint)
        if isinstance(value, list | dict) and value:
            self.item().note_example(next(iter(value.values() if isinstance(value, dict) else value)))

    def note_statement(self, statement: str) -> None:
        """Code that only loops or indexes suits several types. The statement may name one, in many languages alike."""
        if Hint.SEQUENCE not in self.hints or self.hints & {Hint.CHANGED, Hint.LIST, Hint.TEXT, Hint.MAPPING}:
            return
        if Hint.LOOKED_UP_IN in self.hints and _DICTIONARY.search(statement):
            self.hints.add(Hint.MAPPING)
        elif (named := _TEXT_OR_LIST.search(statement)) and named["text"] and not self._holds_more_than_letters:
            self.hints.add(Hint.TEXT)

    @property
    def _holds_more_than_letters(self) -> bool:
        return self.items is not None and bool(
            self.items.hints & {Hint.NUMBER, Hint.SEQUENCE, Hint.MAPPING} or self.items.pieces
        )
