"""Whether an output matches the one expected, under each named comparison."""

import ast
import math
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from misstep.features.engines.transcript import ANY_WORD, WORD, Transcript
from misstep.features.program.comparison import Comparison
from misstep.features.program.program import UNWRITABLE, Program

_RELATIVE_TOLERANCE, _ABSOLUTE_TOLERANCE = 1e-6, 1e-9
_NUMBER = r"(?<![\w.])-?\d{1,300}(?:\.\d{1,300})?(?:[eE][-+]?\d{1,3})?(?!\d)"
_NUMBERS = re.compile(f"({_NUMBER})")
# A Chinese or Japanese character is a word by itself, since those scripts have no spaces.
_WORDS = re.compile(rf"({_NUMBER})|([\u3040-\u9fff]|[^\W\d\u3040-\u9fff]+|\d+)")
_ANY_OR_WORD = re.compile(rf"{ANY_WORD}|{WORD}")
_FACTORY = re.compile(r"(?<=defaultdict\()<[^,]*>, ")
_CONTAINERS_OF_ONE_VALUE = re.compile(r"Counter|defaultdict|OrderedDict|frozenset|np\.(?:u?int|float|str_)\d*")
_LONGEST_LITERAL = 20_000
_FLOAT = re.compile(r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?", re.ASCII)
_SECONDS_FOR_A_PATTERN = 2
# A file is no pattern, and has no prompts or remarks around its answer.
_FOR_FILES = {Comparison.REGEX: Comparison.EXACT, Comparison.CONTAINS: Comparison.VALUES}

Word = str | int | float


def shown(transcript: Transcript, comparison: Comparison) -> str:
    """The part of a transcript that this comparison looks at."""
    match comparison.without_flags:
        case Comparison.EXACT | Comparison.TOKENS | Comparison.NEAR | Comparison.REGEX:
            return transcript.plain
        case Comparison.ECHO:
            return transcript.echoed
        case Comparison.NO_PROMPTS:
            return transcript.without_prompts
        case Comparison.VALUES | Comparison.CONTAINS:
            return transcript.answer


class WrongFile(NamedTuple):
    """`actual` is None if the file was not written."""

    name: str
    expected: str
    actual: str | None


def matches(actual: Transcript, expected: Transcript, comparison: Comparison) -> bool:
    return _same_output(actual, expected, comparison) and not _first_wrong_file(actual, expected, comparison)


def wrong_file(actual: Transcript, expected: Transcript, comparison: Comparison) -> WrongFile | None:
    """The first file that is not as expected, if the output itself is right."""
    is_right = expected.files and _same_output(actual, expected, comparison)
    return _first_wrong_file(actual, expected, comparison) if is_right else None


def _first_wrong_file(actual: Transcript, expected: Transcript, comparison: Comparison) -> WrongFile | None:
    """Other files that the program writes do no harm."""
    for name, wanted in expected.files:
        got = dict(actual.files).get(name)
        way = _FOR_FILES.get(comparison.without_flags, comparison)
        if got is None or not _same_output(Transcript(got), Transcript(wanted), way):
            return WrongFile(name, wanted, got)
    return None


def _same_output(actual: Transcript, expected: Transcript, comparison: Comparison) -> bool:
    if comparison is Comparison.REGEX:
        return _fits_pattern(actual.stdout, expected.stdout.rstrip())
    if actual.marked == expected.marked:
        return True
    got, wanted = shown(actual, comparison), shown(expected, comparison)
    if got == wanted:
        return True
    if ANY_WORD in wanted:
        wanted = _with_drawn_words(wanted, got)
        if got == wanted:
            return True
    match comparison.without_flags:
        case Comparison.TOKENS:
            return _same_tokens(got, wanted, comparison.flags)
        case Comparison.NEAR:
            return _reduced(got) == _reduced(wanted)
        case Comparison.VALUES:
            return _same_values(got, wanted)
        case Comparison.CONTAINS:
            # [1, 2] stands within [1, 2, 3], but no test takes one returned value for the other.
            return _same_values(got, wanted) or (not actual.has_returned_values and _holds_answer(got, wanted))
    return False


def _with_drawn_words(wanted: str, got: str) -> str:
    """What is expected, with the program's own word for each that may be any."""
    count = len(_ANY_OR_WORD.findall(wanted))
    own = iter(_ANY_OR_WORD.findall(got)[-count:])  # the answer comes last, after any words of the program's own

    def filled(word: re.Match[str]) -> str:
        drawn = next(own, "")
        return drawn if word[0] == ANY_WORD else word[0]

    return _ANY_OR_WORD.sub(filled, wanted)


def _fits_pattern(output: str, pattern: str) -> bool:
    """As in PHP, a search that takes too long finds nothing."""
    import regex

    try:
        flags = regex.MULTILINE | regex.DOTALL | regex.ASCII
        return regex.search(pattern, output, flags, timeout=_SECONDS_FOR_A_PATTERN) is not None
    except (regex.error, TimeoutError):
        return False


def _reduced(output: str) -> list[bytes]:
    """As CodeRunner reduces it, which lowers only ASCII letters."""
    lines = re.sub(r"[ \t]{2,}", " ", output).encode("utf-8", "replace").lower().split(b"\n")
    return [line for line in lines if line]


def _same_tokens(got: str, wanted: str, flags: dict[str, float]) -> bool:
    if "case_sensitive" not in flags:
        got, wanted = got.casefold(), wanted.casefold()
    keeps_spaces = "space_change_sensitive" in flags
    tokens, wanted_tokens = (re.split(r"(\s+)", text) if keeps_spaces else text.split() for text in (got, wanted))
    if not any(name.startswith("float") for name in flags):
        return tokens == wanted_tokens
    absolute, relative = (
        flags.get(f"float_{kind}_tolerance", flags.get("float_tolerance", 0)) for kind in ("absolute", "relative")
    )

    def same(token: str, other: str) -> bool:
        if token == other or not (_FLOAT.fullmatch(token) and _FLOAT.fullmatch(other)):
            return token == other
        return abs(float(token) - float(other)) <= max(absolute, relative * abs(float(other)))

    return _all_pairs(same, tokens, wanted_tokens)


def _all_pairs(same: Callable[..., bool], got: Sequence[object], wanted: Sequence[object]) -> bool:
    return len(got) == len(wanted) and all(map(same, got, wanted))


def _same_values(got: str, wanted: str) -> bool:
    return _all_pairs(_same_line, got.split("\n"), wanted.split("\n"))


def _same_line(got: str, wanted: str) -> bool:
    if got == wanted:
        return True
    if (wanted_value := _literal(wanted)) is not None:
        return (value := _literal(got)) is not None and _same_value(value[0], wanted_value[0])
    return _all_pairs(_same_value, _text_and_numbers(got), _text_and_numbers(wanted))


def _same_value(got: object, wanted: object) -> bool:
    if got == wanted:
        return True
    if isinstance(got, int | float) and isinstance(wanted, int | float):
        return float in (type(got), type(wanted)) and _is_close(got, wanted)
    if isinstance(got, dict) and isinstance(wanted, dict):
        return got.keys() == wanted.keys() and all(_same_value(got[key], wanted[key]) for key in wanted)
    if isinstance(got, list | tuple) and isinstance(wanted, list | tuple):
        return type(got) is type(wanted) and _all_pairs(_same_value, got, wanted)
    return False


def _is_close(got: float, wanted: float) -> bool:
    try:
        return math.isclose(got, wanted, rel_tol=_RELATIVE_TOLERANCE, abs_tol=_ABSOLUTE_TOLERANCE)
    except OverflowError:  # a whole number that no float can hold
        return False


class _Unwrapped(ast.NodeTransformer):
    """`Counter({1: 2})` equals `{1: 2}`, and `np.float64(1.5)` equals `1.5`."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if len(node.args) == 1 and _CONTAINERS_OF_ONE_VALUE.fullmatch(ast.unparse(node.func)):
            unwrapped: ast.AST = self.visit(node.args[0])
            return unwrapped
        return node


@lru_cache(maxsize=1024)
def _literal(line: str) -> tuple[object] | None:
    """The value that a line spells, if any, in a tuple since it may be None. Nothing is run."""
    if _NUMBERS.fullmatch(line):
        return (_number(line),)
    if len(line) > _LONGEST_LITERAL or not line.endswith((*"])}'\"", "True", "False")):
        return None
    match Program(_FACTORY.sub("", line)).tree:
        case ast.Module([ast.Expr(value)]):
            try:
                return (ast.literal_eval(_Unwrapped().visit(value) if "(" in line else value),)
            except (*UNWRITABLE, TypeError, OverflowError):
                return None
    return None


def _number(text: str) -> int | float:
    return int(text) if text.lstrip("-").isdecimal() else float(text)


def _text_and_numbers(line: str) -> list[Word]:
    return [_number(part) if place % 2 else part.strip() for place, part in enumerate(_NUMBERS.split(line))]


def _words(text: str) -> list[Word]:
    return [_number(number) if number else word for number, word in _WORDS.findall(text.casefold())]


def _holds_answer(got: str, wanted: str) -> bool:
    """Whether the words and numbers that were expected all appear, in order, with no other word within a line."""
    words, position = _words(got), 0
    lines = [line for line in map(_words, wanted.split("\n")) if line]
    for line in lines:
        starts = range(position, len(words) - len(line) + 1)
        found = next((at for at in starts if all(_same_value(words[at + n], one) for n, one in enumerate(line))), None)
        if found is None:
            return False
        position = found + len(line)
    return bool(lines)
