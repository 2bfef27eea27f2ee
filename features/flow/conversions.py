"""Reading input lines, and turning text into numbers and lists."""

import ast

from misstep.features.causes.catalogue import ON_SOME_TEXTS, Advice, advise
from misstep.features.flow.machine import Machine, quoted
from misstep.features.flow.shapes import converts, fields, has_bare_word, mask_of, parsed, shape_of, text
from misstep.features.flow.values import ANY, CALLABLE, FLOAT, INT, KNOWN, NUMBERS, STR, Note, Value, in_words, join_all


def read_line(m: Machine, node: ast.expr, ending: str = "") -> Value:
    """`ending` is the line break that readline() keeps; unlike input(), it does not fail at the end."""
    stdin, position = m.input.stdin, m.input.reads
    if m.mode.repeating or m.mode.in_uncalled_code:
        return Value("str")
    m.input.reads += 1
    m.input.read_depths.append(len(m.path.loops))
    if position >= len(stdin.masks):
        if stdin.complete and position == len(stdin.masks) and not ending:
            advice = advise("reads-too-much", "reads-past-input", line=position + 1, lines=position)
            m.fail("EOFError", node, advice, not stdin.guessed)
        mask = None
    else:
        mask = stdin.masks[position] if m.input.position_known else None
    line = text(None if mask is None else (mask + ending,), Note.GUESSED if stdin.guessed else None)
    if m.input.position_known:
        line.line = position
    return line


def note_use(m: Machine, value: Value, use: str) -> None:
    if value.line is not None:
        m.input.uses.setdefault(value.line, use)


def to_number(m: Machine, value: Value, kind: str, node: ast.expr) -> Value:
    """`int(value)` or `float(value)`."""
    if value.kind == "str":
        note_use(m, value, kind)
        masks = value.masks if value.const is None else (mask_of(value.const.lower()) or "9",)
        if masks and (bad := [mask for mask in masks if not converts(mask, kind)]):
            _report_bad_text(m, value, len(bad) == len(masks), "ValueError", node, _why_not(bad[0], kind))
    elif value.kind in KNOWN and value.kind not in NUMBERS and value.kind != "sequence":
        variant = "function" if value.kind in CALLABLE else "list" if value.kind == "list" else ""
        m.fail("TypeError", node, advise("bad-conversion", variant, kind=in_words(value), name=kind))
    elif value.kind == "int" and kind == "int":
        return value
    return INT if kind == "int" else FLOAT


def _why_not(mask: str, kind: str) -> Advice:
    mask = mask.strip()
    if not mask:
        return advise("not-a-number", "converts-blank", name=kind)
    if converts(mask, "float"):
        return advise("decimal-to-int", "converts-decimal")
    if any(mark in mask for mark in "[](){}\"'"):
        return advise("input-not-split", "converts-brackets", name=kind)
    if "9" in mask and (" " in mask or "," in mask):
        return advise("input-not-split", "converts-several", name=kind)
    return advise("not-a-number", "converts-word", name=kind)


def _report_bad_text(m: Machine, value: Value, always: bool, exception: str, node: ast.expr, advice: Advice) -> None:
    """`always` says that every shape that the text takes on the example is bad."""
    if value.const is not None:
        m.fail(exception, node, advice)
    elif always or not (value.note is Note.PICKED or m.path.in_loop_branch):
        m.fail_unless_guarded(exception, node, advice, value.note is not Note.GUESSED)
    else:
        m.risk(exception, node, advice._replace(doubt=ON_SOME_TEXTS))


def evaluate(m: Machine, value: Value, node: ast.expr, name: str) -> Value:
    """The shape that `eval`, `literal_eval` or `loads` gives."""
    if value.kind != "str":
        if value.kind in KNOWN and value.kind != "sequence":
            exception = "ValueError" if name == "literal_eval" else "TypeError"
            m.fail(exception, node, advise("bad-conversion", "needs-text", kind=in_words(value), name=name))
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
            advice = advise("eval-of-text", "evaluates-non-python", name=name)
            _report_bad_text(m, value, len(value.masks) == 1, "SyntaxError", node, advice)
            return ANY
        elif has_bare_word(mask):
            exception = "NameError" if name == "eval" else "ValueError"
            _report_bad_text(
                m, value, len(value.masks) == 1, exception, node, advise("eval-of-text", "evaluates-word", name=name)
            )
            return ANY
        else:
            results.append(shape_of(tree))
    result = join_all(results) or ANY
    return ANY if value.note is Note.GUESSED and result.kind not in NUMBERS else result


def _punctuation(value: Value) -> bool:
    """Whether this is literal text that masks keep as it is."""
    return isinstance(value.const, str) and not any(character.isalnum() for character in value.const)


def split(m: Machine, string: Value, arguments: list[Value], node: ast.expr) -> Value:
    separator = arguments[0].const if arguments else None
    if separator == "":
        m.fail("ValueError", node, advise("empty-separator"))
        return Value("list", STR)
    note_use(m, string, f"split{separator if isinstance(separator, str) else ' '}")
    if separator == " ":
        m.count("splits at single spaces")
    masks = string.masks
    if not masks or len(arguments) > 1 or (arguments and not _punctuation(arguments[0])):
        return Value("list", STR)
    if string.note is Note.GUESSED and separator and separator != separator.strip() != "":
        return Value("list", STR)  # a guess does not know whether spaces follow the commas
    if len(masks) == 1:
        return fields(masks[0].split(separator), string.note)
    pieces = tuple(dict.fromkeys(piece for mask in masks for piece in mask.split(separator)))
    return Value("list", text(pieces or None, Note.PICKED if string.note is Note.PICKED else None))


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
    length = size[1] if size is not None and size[0] == 0 and value.note is not Note.TESTED else value.sample
    if length is not None and length != wanted:
        report = m.fail_unless_guarded if length == value.sample else m.fail
        advice = advise(
            "wrong-count-unpacked", "unpack-count", what=quoted(source, "a value"), length=length, wanted=wanted
        )
        report("ValueError", node, advice)
    elif length is None and value.kind == "list":
        m.count("unchecked unpacking")
