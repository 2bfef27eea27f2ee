"""The shapes of example inputs and outputs.

A mask keeps a line's punctuation and spacing, and nothing of its values: "[12, ab]" becomes "[99, aa]".
"""

import ast
import re
from functools import lru_cache

from misstep.features.flow.values import ANY, BOOL, FLOAT, INT, NONE, NUMBERS, STR, Note, Value, join_all
from misstep.features.program.compiler import QuietCompiler

_LONGEST_MASK = 2000
_MOST_PARTS = 8
_MASKED = re.compile(r"\b(True|False|None|inf|nan)\b|(?<=\d)([eE])(?=[-+]?\d)|(\d)|[^\W\d_]")
_INT = re.compile(r"\s*[-+]?9+(_9+)*\s*")
_FLOAT = re.compile(r"\s*[-+]?((9[9_]*\.?9*|\.9+)([eE][-+]?9+)?|inf|nan|aaaaaaaa)\s*")  # the mask of "infinity"


def mask_of(text: str) -> str | None:
    if len(text) > _LONGEST_MASK:
        return None
    return _MASKED.sub(lambda found: found[1] or found[2] or ("9" if found[3] else "a"), text)


def converts(mask: str, kind: str) -> bool:
    """Whether `int` or `float` accepts text of this shape."""
    return (_INT if kind == "int" else _FLOAT).fullmatch(mask) is not None


def text(masks: tuple[str, ...] | None, note: Note | None = None) -> Value:
    length = len(masks[0]) if masks and len(masks) == 1 and note is not Note.GUESSED else None
    return Value("str", note=note, masks=masks, sample=length)


def fields(pieces: list[str], note: Note | None) -> Value:
    """The list that splitting a line gives."""
    if note is Note.GUESSED:
        return Value("list", text(tuple(dict.fromkeys(pieces)), note))
    value = Value("list", text(tuple(dict.fromkeys(pieces))) if pieces else STR)
    value.sample = len(pieces)
    if len(pieces) <= _MOST_PARTS and value.item is not None and len(value.item.masks or ()) > 1:
        value.parts = tuple(text((piece,)) for piece in pieces)
    return value


@lru_cache(maxsize=2048)
def parsed(mask: str) -> ast.expr | None:
    """The expression that text of this shape spells, if any."""
    try:
        return QuietCompiler().parse_expression(mask.strip())
    except (SyntaxError, ValueError):
        return None
    except (MemoryError, RecursionError):
        return ast.Constant(...)


@lru_cache(maxsize=2048)
def has_bare_word(mask: str) -> bool:
    tree = parsed(mask)
    return tree is not None and any(type(node) is ast.Name for node in ast.walk(tree))


def shape_of(node: ast.expr, depth: int = 0) -> Value:
    """The kind and length of a literal, without its value."""
    if isinstance(node, ast.UnaryOp) and isinstance(node.operand, ast.Constant):
        node = node.operand
    if isinstance(node, ast.Constant):
        if isinstance(node.value, str):
            mask = mask_of(node.value)
            return text(None if mask is None else (mask,))
        return {int: INT, float: FLOAT, bool: BOOL, type(None): NONE}.get(type(node.value), ANY)
    if depth > 3:
        return ANY
    if isinstance(node, ast.List | ast.Tuple | ast.Set):
        parts = [shape_of(element, depth + 1) for element in node.elts[:_MOST_PARTS]]
        rest = [shape_of(element, depth + 1) for element in node.elts[_MOST_PARTS:][-2:]]
        value = Value(type(node).__name__.lower(), join_all(parts + rest) or ANY)
        value.sample = len(node.elts)
        if not rest and value.item is not None and value.item.kind not in NUMBERS and value.kind == "tuple":
            value.parts = tuple(parts)
        return value
    if isinstance(node, ast.Dict):
        value = Value("dict", join_all([shape_of(item, depth + 1) for item in node.values[:_MOST_PARTS]]) or ANY)
        value.key = join_all([shape_of(key, depth + 1) for key in node.keys[:_MOST_PARTS] if key]) or ANY
        return value
    return ANY


def output_kind(line: str) -> str:
    """The kind of value that prints as this line; "str" if only text does."""
    mask = mask_of(line.strip()[:200]) or ""
    if converts(mask, "int"):
        return "int"
    if "9" in mask and converts(mask, "float"):
        return "float"
    if mask in ("True", "False", "None"):
        return "none" if mask == "None" else "bool"
    return {"[": "list", "(": "tuple", "{": "dict"}.get(mask[:1], "str")
