"""Finds what may be examples in a statement. The reference decides later which of them really are."""

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, takewhile
from typing import NamedTuple

from misstep.features.program.markup import statement_text
from misstep.features.program.nodes import unparsed
from misstep.features.program.program import Program

_MAX_LENGTH = 20_000
_FENCE = re.compile(r"```[a-z]*", re.IGNORECASE)
_EXAMPLE = r"(?:样例|示例|范例|例子|举例|sample|example)"
_LABEL = re.compile(
    rf"(?:^[ \t#*>【\[-]*|(?<=[ ,，;；。:：]))(?:测试)?{_EXAMPLE}?[ ]?\d?[ ]?"
    r"(?:(?P<input>输入|input)|(?P<output>输出|output|result)|解释|说明|提示|注意|explanation|note|(?<=例)|(?<=ple))"
    rf"[ ]?{_EXAMPLE}?[ #]*\d?[ *】\]]*(?:[:：][ \t*】]*|$)|^#+ .*$",
    re.IGNORECASE | re.MULTILINE,
)
_ASSIGNMENT = re.compile(r"(?:^|[,，]\s*|\s+)[A-Za-z_]\w*\s*=\s*")
_LITERAL_START = re.compile(r"""[\[{]|(?<!\w)'[^'\n]*'|"[^"\n]*"|(?<=`)(?:-?\d+(?:\.\d+)?|True|False)(?=`)""")
_BRACKET = re.compile(r"[\[\]{}]")
_ANY_PROMPT = re.compile(r"[^\W\d][^:?：]*[:?：] ?(\S.*)")
_LONGEST_LITERAL, _MOST_LITERAL_STARTS, _MOST_SESSIONS = 1500, 200, 8
_PROSE = re.compile(r"[\u4e00-\u9fff].*[，。：≤]|[\u4e00-\u9fff]{8}")


class StatementExample(NamedTuple):
    """Ways to read one example's input, likeliest first; the text after it; whether that looks like its output."""

    spellings: tuple[str, ...]
    output: str
    paired: bool
    verbatim: bool
    """Whether the first spelling is the text as it stands, and looks like data rather than a description of it."""


def samples(statement: str) -> list[StatementExample]:
    blocks = _blocks(statement)
    found: list[StatementExample] = []
    answered = False
    for (role, text), (next_role, following) in zip(blocks, [*blocks[1:], ("", "")], strict=False):
        if role in ("input", "code") and len(text) < 1000 and not _PROSE.search(text):
            fenced_pair = role == next_role == "code" and not answered and not _PROSE.search(following)
            answered = fenced_pair or (role, next_role) == ("input", "output")
            verbatim = not _ASSIGNMENT.search(text) and bool(re.search(r"\d|^[!-~]+\s*$", text, re.MULTILINE))
            found.append(StatementExample(_spellings(text), following.strip(), answered, verbatim))
        else:
            answered = False
    return found[:16]


def calls(statement: str, function: str) -> list[str]:
    """The calls of this function, with literal arguments, that the statement shows."""
    text = statement_text(statement[:_MAX_LENGTH])
    found = []
    for start in list(re.finditer(rf"(?<![A-Za-z_.]){re.escape(function)}\(", text))[:16]:
        rest = text[start.start() : start.start() + 300]
        for end in re.finditer(r"\)", rest):
            if _values(rest[len(start[0]) : end.start()]) is not None:
                found.append(rest[: end.end()])
                break
    return list(dict.fromkeys(found))


def docstrings(code: str) -> list[str]:
    index = Program(code if ">>>" in code else "").index
    holders: list[ast.Module | ast.ClassDef | ast.FunctionDef] = [index.tree]
    holders += [*index.all(ast.ClassDef), *index.all(ast.FunctionDef)]
    return [text for holder in holders if (text := ast.get_docstring(holder))]


def doctests(text: str) -> Iterator[tuple[str, str, str]]:
    """For each `>>>` expression with an output: the code that must run before it, the expression, and that output."""
    if ">>>" not in text:
        return
    import doctest  # slow to import

    setup = ""
    with suppress(ValueError):  # its lines are not indented alike
        for example in doctest.DocTestParser().get_examples(_FENCE.sub("", text[:_MAX_LENGTH])):
            program = Program(example.source)
            match program.tree:
                case ast.Module([ast.Expr(value)]) if example.want:
                    yield setup, unparsed(value), example.want
                    if not set(re.findall(r"(\w+) *=", setup)).isdisjoint(program.index.reads):
                        setup += example.source  # it may have changed what the next one uses
                case ast.Module():
                    setup += example.source


def literals(statement: str) -> list[str]:
    """The statement's lists, dictionaries, quoted texts and numbers set as code, as `repr` writes them."""
    text = statement_text(statement[:_MAX_LENGTH])
    found: list[str] = []
    position = 0
    for start in islice(_LITERAL_START.finditer(text), _MOST_LITERAL_STARTS):
        if start.start() >= position and (end := _end_of_literal(text, start)):
            values = _values(text[start.start() : end])
            if values and len(values) == 1 and not _holds_set(values[0]):
                found.append(repr(values[0]))
                position = end
    return found


def _end_of_literal(text: str, start: re.Match[str]) -> int | None:
    if start[0] not in "[{":
        return start.end()
    depth = 0
    for bracket in _BRACKET.finditer(text, start.start(), start.start() + _LONGEST_LITERAL):
        depth += 1 if bracket[0] in "[{" else -1
        if not depth:
            return bracket.end()
    return None


def _holds_set(value: object) -> bool:
    """A set is written in an order that depends on the hash seed. In a statement it is usually a formula's braces."""
    if isinstance(value, dict):
        return any(map(_holds_set, value.values()))
    return isinstance(value, set) or (isinstance(value, list | tuple) and any(map(_holds_set, value)))


def code_blocks(statement: str) -> list[str]:
    parts = _FENCE.split(statement_text(statement[:_MAX_LENGTH]))
    return [part.strip("\n") + "\n" for part in parts[1::2] if part.strip()]


def sessions(statement: str, prompts: Sequence[str]) -> list[list[str]]:
    """For each place where a session at a terminal may begin, the lines typed after the prompts from there on."""
    known = "|".join(map(re.escape, sorted(prompts, key=len, reverse=True)))
    text = statement_text(statement[:_MAX_LENGTH])
    pattern, texts = re.compile(rf"[ \t>`]*(?:{known})[ *`]*(\S.*?)[*`]*"), [text]
    if not prompts or not any(map(pattern.fullmatch, text.split("\n"))):
        pattern, texts = _ANY_PROMPT, code_blocks(statement)
    found = []
    for block in texts:
        typed = [pattern.fullmatch(line.rstrip()) for line in block.split("\n")]
        starts = [row for row, line in enumerate(typed) if line and not (row and typed[row - 1])]
        found += [[line[1] for line in typed[start:] if line] for start in starts]
    return found[:_MOST_SESSIONS]


def _values(text: str) -> list[object] | None:
    """What a text of literals, with commas between them, stands for."""
    # Given text, literal_eval would print the compiler's warnings.
    match Program(f"[{text}]").tree:
        case ast.Module([ast.Expr(ast.List() as values)]):
            with suppress(ValueError, TypeError, RecursionError):
                return list(ast.literal_eval(values))
    return None


def _blocks(statement: str) -> list[tuple[str, str]]:
    """Stretches of text, each with its role: "input", "output", "code" (fenced, with no label) or ""."""
    text = statement_text(statement[:_MAX_LENGTH])
    blocks, role = [], ""
    for number, part in enumerate(_FENCE.split(text)):
        position = 0
        for label in [*_LABEL.finditer(part), None]:
            if content := part[position : label.start() if label else None].lstrip():
                content = _without_prose(content) if role and number % 2 == 0 else content.rstrip("\n")
                blocks.append((role or ("code" if number % 2 else ""), content))
                role = ""
            if label:
                role, position = label.lastgroup or "", label.end()
    return blocks


def _without_prose(text: str) -> str:
    """Unfenced, each line of an example may be a paragraph, and the example ends where sentences begin."""
    first, *others = re.split(r"\n\s*\n", text.rstrip())
    return "\n".join([first, *takewhile(lambda part: not re.search(r"[\u4e00-\u9fff]|[a-z]+ [a-z]+ ", part), others)])


def _spellings(text: str) -> tuple[str, ...]:
    """As it stands; then as values alone, for examples written like `nums = [1, 2], k = "a"`."""
    # A stray space after numbers is often in the tests too, where it trips up split(" ").
    lines = [re.sub(r"(?<![\d ]) +$", "", line.lstrip().strip("`")) for line in text.split("\n")]
    exact = "\n".join(lines)
    values = "\n".join(value for line in lines for value in _ASSIGNMENT.split(line) if value.strip()).rstrip(",，。")
    unquoted = re.sub(r'(?m)^"(.*)"$', r"\1", values)
    bare = re.sub(r"(?m)^\[([^\[\]]*)\]$", r"\1", unquoted)
    spellings = [exact] if values == exact else []
    spellings += [values, unquoted, bare, *([exact] if values != exact else [])]
    return tuple(spelling + "\n" for spelling in dict.fromkeys(spellings) if spelling)
