"""Tidies samples, and finds those that are of no use: too small, too large, not code, or copies."""

import math
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from misstep.features.defects.python2 import placed_tokens
from misstep.features.program.lexer import lex, with_line_feeds
from misstep.pipelines.corpus.defects.sample import STACK_OVERFLOW, TEMPLATES, Sample

_FEWEST_TOKENS = 10
_MOST_LINES = 80
_MOST_CHARACTERS = 6_000
_SHINGLE = 3
_NEARLY_EQUAL = 0.9
"""The share of their runs of three tokens that two near duplicates have in common (Jaccard)."""

# Directions to linters are among these: they name the defect, and would hide it from the analysers.
_TELLING = re.compile(
    r"noqa|nosec|pylint|ruff|flake8|type:|pragma|coding[:=]|fixme|todo|xxx|hack|\bbug|\bfix|wrong|correct|broken|error"
    r"|exception|\bfail|crash|\braise|typo|missing|\bbad\b|\bgood\b|safe|secur|vulnerab|inject|danger|slow|fast|efficien"
    r"|perform|quadratic|\bO\(|deprecat|compat|legacy|removed|\bpy(thon)?\s*[23]",
    re.IGNORECASE,
)
_TRANSCRIPT = re.compile(r"^\s*(>>>|In \[\d+\]:|\$ |Traceback \(most recent)", re.MULTILINE)
_STATEMENT = re.compile(
    r"^\s*((def|class|import|from|for|while|if|with|try|return|print)\b|[\w.]+\(|[\w.,\[\] ]{1,80}[-+*/]?=)",
    re.MULTILINE,
)


def tidied(sample: Sample) -> Sample:
    """The code with LF line ends and no comment that names its defect. Every line keeps its number."""
    code = with_line_feeds(sample.code)
    if sample.source == STACK_OVERFLOW:
        code = textwrap.dedent(code)  # a post's margin is not part of its code
    if "#" in code and len(code) <= _MOST_CHARACTERS:
        for token in reversed(list(placed_tokens(code))):
            if token.kind == "COMMENT" and _TELLING.search(token.text):
                code = code[: token.start].rstrip(" \t") + code[token.end :]
    return replace(sample, code=code.rstrip("\n") + "\n")


def unfit(sample: Sample) -> str | None:
    """Why a sample is filtered out, if it is."""
    code = sample.code
    if code.count("\n") > _MOST_LINES or len(code) > _MOST_CHARACTERS:
        return "too long"
    if sample.source == TEMPLATES:
        return None
    if re.search("[\0\ud800-\udfff]", code):
        return "not text"
    if sample.source == STACK_OVERFLOW and (_TRANSCRIPT.search(code) or not _STATEMENT.search(code)):
        return "a transcript, output or another language"
    if sum(bool(text.strip()) for text in _texts(code)) < _FEWEST_TOKENS:
        return "too short"
    return None


def _texts(code: str) -> list[str]:
    return [text for kind, text in lex(code) if kind != "COMMENT"]


def duplicates(samples: Sequence[Sample]) -> dict[int, str]:
    """The positions of the samples that repeat an earlier one, and how closely.

    Near copies must share a label, since a defect and its mended twin may differ by one token.
    """
    texts = [_texts(sample.code) for sample in samples]
    numbers: defaultdict[tuple[str, ...], int] = defaultdict(lambda: len(numbers))
    shingles = [
        frozenset(numbers[sample.label, *tokens[i : i + _SHINGLE]] for i in range(len(tokens)))
        for sample, tokens in zip(samples, texts, strict=True)
    ]
    frequency = Counter(shingle for some in shingles for shingle in some)
    found: dict[int, str] = {}
    seen: set[tuple[str, ...]] = set()
    holders: defaultdict[int, list[frozenset[int]]] = defaultdict(list)
    for position, (tokens, own) in enumerate(zip(map(tuple, texts), shingles, strict=True)):
        # Two sets that overlap this much must share one of their few rarest members, so only those are indexed.
        rarest = sorted(own, key=lambda one: (frequency[one], one))[: math.ceil(len(own) * (1 - _NEARLY_EQUAL)) + 1]
        candidates = {other for one in rarest for other in holders[one]}
        if tokens in seen:
            found[position] = "an exact duplicate"
        elif any(len(own & other) >= _NEARLY_EQUAL * len(own | other) for other in candidates):
            found[position] = "a near duplicate"
        else:
            seen.add(tokens)
            for one in rarest:
                holders[one].append(own)
    return found
