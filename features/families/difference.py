"""How a program differs from the reference solution and from the starter code."""

from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz.distance import Indel

from misstep.features.families.base import Family
from misstep.features.program.lexer import KIND_LETTERS
from misstep.features.program.program import Program, parse
from misstep.features.program.submission import Submission

NO_EXERCISE = "nothing to check against"

_MAX_TOKENS = 3_000  # alignment is quadratic
_WATCHED = (
    "input", "print", "return", "def", "for", "while", "if", "else", "elif", "int", "float", "str", "eval", "len",
    "range", "break", "and", "or", "not", "[", ".", "+", "-", "*", "/", "//", "%", "==", "!=", "<", "<=", ">", ">=",
)  # fmt: skip
_WATCHED_LETTERS = [KIND_LETTERS[kind] for kind in _WATCHED]


@dataclass(frozen=True)
class _TokenSummary:
    kinds: str
    texts: list[str]
    watched: list[int]
    strings: frozenset[str]
    numbers: frozenset[str]


class ReferenceDifference(Family):
    family = "difference"

    def measure(self, submission: Submission) -> dict[str, float]:
        exercise, values = submission.exercise, {}
        if exercise.reference.strip():
            values.update(_from_reference(_summarise(submission.program), _summarise_reference(exercise.reference)))
        if exercise.starter.strip():
            values.update(_from_starter(submission.program, parse(exercise.starter)))
        if not (values or exercise.examples):
            values[NO_EXERCISE] = 1
        return values


def _summarise(program: Program) -> _TokenSummary:
    tokens = [token for token in program.tokens[:_MAX_TOKENS] if token[0] != "COMMENT"]
    kinds = program.token_kinds[: len(tokens)]
    return _TokenSummary(
        kinds,
        [text if text[0] != "\n" else kind for kind, text in tokens],
        list(map(kinds.count, _WATCHED_LETTERS)),
        frozenset([text[1:-1] for kind, text in tokens if kind == "STRING"]),
        frozenset([text for kind, text in tokens if kind == "NUMBER"]),
    )


@lru_cache(maxsize=1024)
def _summarise_reference(reference: str) -> _TokenSummary:
    return _summarise(parse(reference))


def _from_reference(own: _TokenSummary, reference: _TokenSummary) -> dict[str, float]:
    edits = Indel.distance(own.kinds, reference.kinds)
    values = {
        "has reference": 1,
        "reference tokens": len(reference.kinds),
        "length against reference": len(own.kinds) / max(len(reference.kinds), 1),
        "token types like reference": 1 - edits / max(len(own.kinds) + len(reference.kinds), 1),
        "tokens like reference": Indel.normalized_similarity(own.texts, reference.texts),
        "token type edits from reference": edits,
        "reference strings missing": len(reference.strings - own.strings),
        "strings not in reference": len(own.strings - reference.strings),
        "reference numbers missing": len(reference.numbers - own.numbers),
        "numbers not in reference": len(own.numbers - reference.numbers),
    }
    for kind, own_count, reference_count in zip(_WATCHED, own.watched, reference.watched, strict=True):
        if surplus := own_count - reference_count:
            values[f"{'more' if surplus > 0 else 'fewer'} `{kind}` than reference"] = abs(surplus)
    return values


def _from_starter(program: Program, starter: Program) -> dict[str, float]:
    own, given = _code_lines(program), _code_lines(starter)
    return {
        "has starter": 1,
        "starter lines removed or changed": len(given - own),
        "lines added to starter": len(own - given),
        "starter untouched": own == given,
    }


def _code_lines(program: Program) -> set[str]:
    return {line.rstrip() for line in program.lines if line.strip() and not line.lstrip().startswith("#")}
