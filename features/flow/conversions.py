"""Reading input lines, and turning text into numbers and lists."""

import ast

from misstep.features.flow.machine import Machine, quoted
from misstep.features.flow.shapes import converts, fields, has_bare_word, mask_of, parsed, shape_of, text
from misstep.features.flow.values import ANY, FLOAT, INT, KNOWN, NUMBERS, STR, Value, in_words, join_all


def read_line(m: Machine, node: ast.expr, ending: str = "") -> Value:
    """`ending` is the line break that readline() keeps; unlike input(), it does not fail at the end."""
    stdin, position = m.stdin, m.reads
    if m.repeating or m.uncalled:
        return Value("str")
    m.reads += 1
    m.read_depths.append(len(m.loops))
    if position >= len(stdin.masks):
        if stdin.complete and position == len(stdin.masks) and not ending:
            message = f"reads input line {position + 1}, but the input has only {position}: check how it is laid out"
            m.fail("EOFError", node, "reads-past-input", message, not stdin.guessed)
        mask = None
    else:
        mask = stdin.masks[position] if m.cursor_known else None
    line = text(None if mask is None else (mask + ending,), "guessed" if stdin.guessed else "")
    if m.cursor_known:
        line.line = position
    return line


def note_use(m: Machine, value: Value, use: str) -> None:
    if value.line is not None:
        m.uses.setdefault(value.line, use)


def to_number(m: Machine, value: Value, kind: str, node: ast.expr) -> Value:
    """`int(value)` or `float(value)`."""
    if value.kind == "str":
        note_use(m, value, kind)
        masks = value.masks if value.const is None else (mask_of(value.const.lower()) or "9",)
        if masks and (bad := [mask for mask in masks if not converts(mask, kind)]):
            _blame(m, value, len(bad) == len(masks), "ValueError", node, *_why_not(bad[0], kind))
    elif value.kind in KNOWN and value.kind not in NUMBERS and value.kind != "sequence":
        advice = "convert each item instead" if value.kind == "list" else "it needs text or a number"
        if value.kind in ("builtin", "method", "function"):
            advice = "add () to call it"
        m.fail("TypeError", node, "bad-conversion", f"gives {in_words(value)} to {kind}(): {advice}")
    elif value.kind == "int" and kind == "int":
        return value
    return INT if kind == "int" else FLOAT


def _why_not(mask: str, kind: str) -> tuple[str, str]:
    mask = mask.strip()
    if not mask:
        return "converts-blank", f"gives blank text to {kind}(): use split() with no argument, or skip the blanks"
    if converts(mask, "float"):
        return "converts-decimal", "gives text with a decimal point to int(): use float()"
    if any(mark in mask for mark in "[](){}\"'"):
        return "converts-brackets", f"gives text with brackets or quotes to {kind}(): remove them first"
    if "9" in mask and (" " in mask or "," in mask):
        return "converts-several", f"gives several values at once to {kind}(): split the line where they are separated"
    return "converts-word", f"gives {kind}() text that is not a number: convert only digits"


def _blame(m: Machine, value: Value, always: bool, exception: str, node: ast.expr, cause: str, message: str) -> None:
    if value.const is not None:
        m.fail(exception, node, cause, message)
    elif always or not (value.note == "picked" or m.in_loop_branch):
        m.misfit(exception, node, cause, message, value.note != "guessed")
    else:
        m.risk(exception, node, "converts-unchecked-text", message)


def evaluate(m: Machine, value: Value, node: ast.expr, name: str) -> Value:
    """The shape that `eval`, `literal_eval` or `loads` gives."""
    if value.kind != "str":
        if value.kind in KNOWN and value.kind != "sequence":
            exception = "ValueError" if name == "literal_eval" else "TypeError"
            m.fail(exception, node, "bad-conversion", f"gives {in_words(value)} to {name}(), which needs text")
        return ANY
    note_use(m, value, "eval")
    if not value.masks:
        return ANY
    results = []
    for mask in value.masks[:8]:
        tree = parsed(mask)
        if name == "loads":
            results.append(ANY if tree is None else shape_of(tree))
        elif tree is None:
            message = f"gives {name}() text that is not a Python value: split the line and convert each part"
            _blame(m, value, len(value.masks) == 1, "SyntaxError", node, "evaluates-non-python", message)
            return ANY
        elif has_bare_word(mask):
            exception = "NameError" if name == "eval" else "ValueError"
            message = f"gives {name}() a word without quotes, which is read as a variable: keep it as text"
            _blame(m, value, len(value.masks) == 1, exception, node, "evaluates-word", message)
            return ANY
        else:
            results.append(shape_of(tree))
    result = join_all(results) or ANY
    return ANY if value.note == "guessed" and result.kind not in NUMBERS else result


def _punctuation(value: Value) -> bool:
    """Whether this is literal text that masks keep as it is."""
    return isinstance(value.const, str) and not any(character.isalnum() for character in value.const)


def split(m: Machine, string: Value, arguments: list[Value], node: ast.expr) -> Value:
    separator = arguments[0].const if arguments else None
    if separator == "":
        m.fail("ValueError", node, "empty-separator", "splits at an empty separator: for the characters, use list()")
        return Value("list", STR)
    note_use(m, string, f"split{separator if isinstance(separator, str) else ' '}")
    if separator == " ":
        m.count("splits at single spaces")
    masks = string.masks
    if not masks or len(arguments) > 1 or (arguments and not _punctuation(arguments[0])):
        return Value("list", STR)
    if string.note == "guessed" and separator and separator != separator.strip() != "":
        return Value("list", STR)  # a guess does not know whether spaces follow the commas
    if len(masks) == 1:
        return fields(masks[0].split(separator), string.note)
    pieces = tuple(dict.fromkeys(piece for mask in masks for piece in mask.split(separator)))
    return Value("list", text(pieces or None, "picked" if string.note == "picked" else ""))


def trimmed(string: Value, method: str, arguments: list[Value]) -> Value:
    """The result of strip, lstrip, rstrip or replace."""
    result = Value("str")
    literals = [argument.const for argument in arguments]
    if string.masks and all(map(_punctuation, arguments)) and (method != "replace" or _shortens(literals)):
        result = text(tuple(getattr(mask, method)(*literals) for mask in string.masks), string.note)
    if not arguments:
        result.line = string.line
    return result


def _shortens(replacement: list[str]) -> bool:
    return len(replacement) == 2 and len(replacement[1]) <= len(replacement[0]) > 0


def check_unpacking(m: Machine, value: Value, wanted: int, node: ast.expr, source: ast.expr | None) -> None:
    size = value.size
    length = size[1] if size is not None and size[0] == 0 and value.note != "tested" else value.sample
    if length is not None and length != wanted:
        message = f"unpacks {quoted(source, 'a value')} of length {length} into {wanted} variables: make them match"
        (m.misfit if length == value.sample else m.fail)("ValueError", node, "unpack-count", message)
    elif length is None and value.kind == "list":
        m.count("unchecked unpacking")
