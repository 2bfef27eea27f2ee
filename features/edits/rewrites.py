"""Searches for the small edits that make one statement compile. Each comes with the advice that it stands for."""

import builtins
import keyword
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from misstep.features.causes.catalogue import Advice, advise
from misstep.features.edits import slips
from misstep.features.edits.slips import Slip
from misstep.features.edits.statement import CLOSER, BrokenStatement, compiles_alone, masked
from misstep.features.program.edit import Splice, spliced
from misstep.features.program.spelling import similar_names

_LONGEST_STATEMENT = 600  # characters
_MOST_COMPILED = 60
_MOST_SLIPS = 5  # in one statement
_MOST_PLACES = 3  # at which one slip is tried by itself
_LONGEST_QUOTE = 30
_KEYWORDS = [word for word in keyword.kwlist if word.islower()]
_WORD_BETWEEN_VALUES = re.compile(r"^[A-Za-z]{2,9}\b(?! *[=.\[])|(?<= )[A-Za-z]{2,9}(?= +[\w(\[\"'])")
_SIMPLE_ARGUMENT = re.compile(r"(?<=len)\([\w\[\]]+(?= *[-<>=!*/%])")


class Rewrite(NamedTuple):
    """`code` is None if the fault is plain but its mend is not. `position` is where in the statement the fault is."""

    code: str | None
    advice: Advice
    why: str
    position: int
    evident: bool = False


def rewrites(statement: BrokenStatement) -> Iterator[Rewrite]:
    """Ways to make the statement compile, likeliest first. One without code may come last.

    Where a statement has several slips, a rewrite mends them all, and has the advice of the first.
    """
    code, whys = statement.code, list[str]()
    if len(code) > _LONGEST_STATEMENT or compiles_alone(code):
        return
    first: Rewrite | None = None
    tried = {code}
    for _ in range(_MOST_SLIPS):
        evident, is_mended = None, False
        for rewrite in _single_rewrites(code, statement):
            if evident and rewrite.advice.cause != evident.advice.cause:
                break  # a less likely edit might compile, but only by hiding the evident slip
            if rewrite.evident and evident is None:
                evident = rewrite
            if rewrite.code is None or rewrite.code in tried or len(tried) > _MOST_COMPILED:
                continue
            tried.add(rewrite.code)
            if compiles_alone(rewrite.code):
                is_mended = True
                yield (first or rewrite)._replace(code=rewrite.code, why="; ".join([*whys, rewrite.why]))
        if is_mended:
            return
        first = first or evident
        if evident is None or evident.code is None:
            break
        code = evident.code
        whys.append(evident.why)
    if first:
        yield first._replace(code=None)


def _single_rewrites(code: str, statement: BrokenStatement) -> Iterator[Rewrite]:
    bare = masked(code)
    if (quote := _lone_quote(bare)) is not None:
        yield from _quoted(code, quote)
        return
    for slip in slips.BEFORE_BRACKETS:
        yield from _mended(slip, code, bare, statement)
    yield from _balanced(code, bare)
    yield from _respelt(code, bare)
    for slip in slips.AFTER_BRACKETS:
        yield from _mended(slip, code, bare, statement)


def _mended(slip: Slip, code: str, bare: str, statement: BrokenStatement) -> Iterator[Rewrite]:
    """The slip mended at each of the places nearest to where the compiler stopped, then at all of them."""
    if (slip.needs_block and not statement.opens_block) or not slip.pattern.search(bare):
        return
    places: list[tuple[Splice, Rewrite]] = []
    for match in slip.pattern.finditer(bare):
        fields = {name: code[match.start(name) : match.end(name)] for name in match.groupdict()}
        if slip.needs_variable and fields["name"] not in statement.variables:
            continue
        splice = Splice(*match.span("at"), (slip.replacement or "").format_map(fields))
        old, new = fields["at"].strip(), splice.text.strip()
        shown = {name: _short(text) for name, text in (fields | {"old": old, "new": new}).items()}
        cause, _, variant = slip.cause.partition(" ")
        mended = None if slip.replacement is None else spliced(code, [splice])
        rewrite = Rewrite(mended, advise(cause, variant, **shown), _why(old, new), splice.start, slip.evident)
        places.append((splice, rewrite))
    places.sort(key=lambda place: abs(place[0].start - statement.column))
    yield from (rewrite for _, rewrite in places[:_MOST_PLACES])
    if len(places) > 1 and slip.replacement is not None:
        yield places[0][1]._replace(code=spliced(code, [splice for splice, _ in places]))


def _short(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}..."


def _why(old: str, new: str) -> str:
    if old and new:
        return f"write `{_short(new)}` for `{_short(old)}`"
    if old or new:
        return f"add `{new}`" if new else f"remove `{_short(old)}`"
    return "change the spacing"


def _respelt(code: str, bare: str) -> Iterator[Rewrite]:
    for word in islice(_WORD_BETWEEN_VALUES.finditer(bare), _MOST_SLIPS):
        if not keyword.iskeyword(word[0]) and not hasattr(builtins, word[0]):
            for meant in similar_names(word[0], _KEYWORDS)[:_MOST_PLACES]:
                advice = advise("misspelt-keyword", old=word[0], new=meant)
                evident = word[0].lower() == meant and word.start() == 0
                yield Rewrite(
                    spliced(code, [(*word.span(), meant)]), advice, _why(word[0], meant), word.start(), evident
                )


def _balanced(code: str, bare: str) -> Iterator[Rewrite]:
    why = "balance the brackets"
    opened: list[int] = []
    for bracket in re.finditer(r"[()\[\]{}]", bare):
        position, character = bracket.start(), bracket[0]
        if character in CLOSER:
            opened.append(position)
        elif not opened:
            advice = advise("stray-bracket", bracket=character)
            yield Rewrite(code[:position] + code[position + 1 :], advice, why, position, True)
            return
        elif (wanted := CLOSER[opening := bare[opened.pop()]]) != character:
            advice = advise("mismatched-bracket", opening=opening, closing=character)
            for text in (wanted, wanted + character, ""):
                yield Rewrite(spliced(code, [(position, position + 1, text)]), advice, why, position, True)
            return
    if opened:
        advice = advise("unclosed-bracket", bracket=bare[opened[-1]])
        for closed in _closed(code, bare, opened):
            yield Rewrite(closed, advice, why, opened[-1], True)


def _closed(code: str, bare: str, opened: list[int]) -> Iterator[str]:
    closers = "".join(CLOSER[bare[position]] for position in reversed(opened))
    if argument := _SIMPLE_ARGUMENT.search(bare):  # nobody means len(a - 1)
        yield f"{code[: argument.end()]}){code[argument.end() :]}"
    if bare[opened[0]] == "[" and (target := re.match(r"[^=]*[^=\s](?= *=[^=])", bare)) and opened[-1] < target.end():
        yield code[: target.end()] + closers + code[target.end() :]
    end = len(code) - code.endswith((":", ";"))
    yield code[:end] + closers + code[end:]
    for later in islice(re.finditer(r"\)(?=\s*[^\s):])", bare[opened[-1] :]), _MOST_PLACES):
        yield code[: opened[-1] + later.end()] + closers + code[opened[-1] + later.end() :]
    yield code[: opened[-1]] + code[opened[-1] + 1 :]


def _lone_quote(bare: str) -> int | None:
    """The position of a quote that starts a string and never ends it."""
    lone = re.search(r"""["']""", re.sub("""(["'])\ue000*\\1""", lambda string: " " * len(string[0]), bare))
    return lone.start() if lone else None


def _quoted(code: str, start: int) -> Iterator[Rewrite]:
    quote, head, rest = code[start], code[: start + 1], code[start + 1 :]

    def rewrite(text: str, variant: str = "") -> Rewrite:
        return Rewrite(text, advise("unclosed-quote", variant), "close the quotes", start, True)

    if quote == "'" and (apostrophe := re.search(r"(?<=[^\W\d])'(?=(?:s|t|m|d|re|ll|ve)\b)", code[:start])):
        yield rewrite(f"{code[: apostrophe.start()]}\\{code[apostrophe.start() :]}", "apostrophe")
    if re.search("[\"'“”‘’]", rest):
        yield rewrite(head + re.sub("[\"'“”‘’]", quote, rest, count=1))
    unclosed = max(head.count("(") - head.count(")"), 0)
    ends = [end.start() for end in re.finditer(r"[,)\]]|:?$", rest)]
    if not re.search(r"\w$", code[:start]):
        # In print('total: , n) the text ends at its colon, and otherwise where only brackets are left to close.
        for end in sorted(ends, key=lambda end: (not rest[:end].endswith((": ", "= ")), rest[end:] != ")" * unclosed)):
            yield rewrite(head + rest[:end] + quote + rest[end:])
    for opening in reversed(list(re.finditer(r"[(=,]\s*", code[:start]))):
        yield rewrite(code[: opening.end()] + quote + code[opening.end() :], "unpaired")
    # A quote lost early in the line pairs the later ones wrongly.
    for closing in re.finditer(r"[,)\]]", code[:start]):
        yield rewrite(code[: closing.start()] + quote + code[closing.start() :], "unpaired")
    yield rewrite(code[:start] + rest, "unpaired")
