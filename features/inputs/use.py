"""What a program does with one value, which shows what kind of value it expects."""

import ast
import re
from dataclasses import dataclass, field

from misstep.features.program.nodes import last_name

_DICTIONARY = re.compile(r"\bdic[tci]|字典", re.IGNORECASE)
_TEXT_OR_LIST = re.compile(
    r"(?P<text>\bstr(?:ings?)?\b|字符串)|\blist|\barray|\bdic[tci]|列表|数组|字典", re.IGNORECASE
)
_HINTS_OF_CONVERSION = {"int": ["number", "int"], "eval": ["number"], "float": ["number", "float"]}
_HINT_OF_TYPE = {
    "int": "number",
    "float": "float",
    "str": "text",
    "list": "list",
    "dict": "mapping",
    "bool": "flag",
    "ndarray": "array",
}


@dataclass
class Use:
    """How one value is used.

    hints: any of number, int, float, binary, count, text, sequence, list, mapping, flag, key, bracketed, opaque,
      ordered, array, matrix, "any length" and "looked up in".
    items, parsed, pieces: the uses of its elements, of what `eval` makes of it, and of what `split` makes of it.
    entries, attributes: the uses of what it holds under constant keys, and under names.
    width: how many elements it is unpacked into; `least`: how many its constant indexes need.
    """

    hints: set[str] = field(default_factory=set)
    names: list[str] = field(default_factory=list)
    constants: list[object] = field(default_factory=list)
    items: "Use | None" = None
    parsed: "Use | None" = None
    pieces: "Use | None" = None
    fields: "dict[int, Use]" = field(default_factory=dict)
    entries: "dict[str, Use]" = field(default_factory=dict)
    attributes: "dict[str, Use]" = field(default_factory=dict)
    separator: str = " "
    width: int = 0
    least: int = 0

    def item(self) -> "Use":
        self.hints.add("sequence")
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
        if (hint := _HINT_OF_TYPE.get(type(value).__name__)) and "array" not in self.hints:
            self.hints -= {*_HINT_OF_TYPE.values(), *(() if isinstance(value, str | list | dict) else ["sequence"])}
            self.hints.add(hint)
        if isinstance(value, list | dict) and value:
            self.item().note_example(next(iter(value.values() if isinstance(value, dict) else value)))

    def note_statement(self, statement: str) -> None:
        """Code that only loops or indexes suits several types. The statement may name one, in many languages alike."""
        if "sequence" not in self.hints or self.hints & {"list", "text", "mapping"}:
            return
        if "looked up in" in self.hints and _DICTIONARY.search(statement):
            self.hints.add("mapping")
        elif (named := _TEXT_OR_LIST.search(statement)) and named["text"] and not self._holds_more_than_letters:
            self.hints.add("text")

    @property
    def _holds_more_than_letters(self) -> bool:
        return self.items is not None and bool(
            self.items.hints & {"number", "sequence", "mapping"} or self.items.pieces
        )
