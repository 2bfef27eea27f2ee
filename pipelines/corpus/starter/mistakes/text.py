"""Slips of the keyboard, which mostly stop a program from parsing."""

import re
from collections.abc import Iterator

import libcst as cst

from misstep.features.program.edit import Splice, Splices
from misstep.pipelines.corpus.starter.mistakes.kind import Context, mistake
from misstep.pipelines.corpus.starter.source import ParsedSource

_FULL_WIDTH = {":": "：", ",": "，", "(": "（", ")": "）", "[": "【", "]": "】"}
_STRING_OR_COMMENT = re.compile(r"""(?s:'''.*?'''|\"\"\".*?\"\"\")|'[^'\n]*'|"[^"\n]*"|#.*""")


def _respell(source: ParsedSource, pattern: str, *replacements: str) -> Iterator[Splices]:
    """Each match outside strings and comments, with each replacement."""
    code = _STRING_OR_COMMENT.sub(lambda match: "\0" * len(match[0]), source.text)
    for match in re.finditer(pattern, code, re.MULTILINE):
        for replacement in replacements:
            yield (Splice(*match.span(), match.expand(replacement)),)


def _with_margin(source: ParsedSource, statement: cst.CSTNode, margin: str) -> Splices:
    """Only the statement's first line moved."""
    start = source.span(statement)[0]
    return (Splice(start - len(source.margin(statement)), start, margin),)


@mistake(120)
def colon_forgotten(source: ParsedSource, _: Context) -> Iterator[Splices]:
    return _respell(source, r":(?= *\0*$)", "", "", "", ";")


@mistake(100)
def bracket_not_closed(source: ParsedSource, _: Context) -> Iterator[Splices]:
    return _respell(source, r"[)\]](?=[)\]:]* *$)", "")


@mistake(45)
def bracket_too_many(source: ParsedSource, _: Context) -> Iterator[Splices]:
    yield from _respell(source, r"\)(?=:? *$)", "))", "]")
    yield from _respell(source, r"\](?=\))", ")")


@mistake(45)
def quote_not_closed(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for string in source.find(cst.SimpleString):
        yield source.replace(string, string.value[:-1])
        yield source.replace(string, string.value[:-1] + ("'" if string.quote == '"' else '"'))


@mistake(70)
def f_prefix_forgotten(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for string in source.find(cst.FormattedString):
        start = source.span(string)[0]
        yield (Splice(start, start + 1, ""),)


@mistake(80)
def full_width_punctuation(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for narrow, wide in _FULL_WIDTH.items():
        yield from _respell(source, re.escape(narrow), wide)
    for string in source.find(cst.SimpleString):
        yield source.replace(string, f"“{string.raw_value}”")


@mistake(35)
def comma_forgotten(source: ParsedSource, _: Context) -> Iterator[Splices]:
    return _respell(source, r", ?", " ", ".")


@mistake(50)
def keyword_misused(source: ParsedSource, _: Context) -> Iterator[Splices]:
    yield from _respell(source, r"\belif\b", "else if", "elseif", "else")
    yield from _respell(source, r"\b(def|in) ", "")
    yield from _respell(source, r"\breturn\b", "retrun", "Return")
    yield from _respell(source, r"\belse:", "elif:", "Else:")
    yield from _respell(source, r"\bwhile\b", "While", "for")
    yield from _respell(source, r"\bif\b", "If")


@mistake(40)
def line_left_unfinished(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for assignment in source.find(cst.Assign):
        yield source.replace(assignment.value, "")
    for operation in source.find(cst.BinaryOperation):
        yield source.replace(operation.right, "")


@mistake(45)
def stray_text(source: ParsedSource, context: Context) -> Iterator[Splices]:
    notes = ["// check this", "//计算结果", "输出结果", "```", "end", "}", "my answer:", ">>> ", "、", "\\"]
    for statement in source.statements:
        yield source.insert_before(statement, context.rng.choice(notes))


@mistake(110)
def stray_indent(source: ParsedSource, context: Context) -> Iterator[Splices]:
    for statement in source.statements:
        yield _with_margin(source, statement, source.margin(statement) + context.rng.choice([" ", "  ", source.indent]))


@mistake(90)
def body_not_indented(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for block in source.blocks[1:]:
        yield source.shift(block[0], source.margin(block[0]).removesuffix(source.indent))


@mistake(80)
def margin_misaligned(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for statement in [*source.statements, *source.find(cst.Else)]:
        if margin := source.margin(statement):
            yield _with_margin(source, statement, margin[:-1])


@mistake(45)
def body_left_empty(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for block in source.find(cst.IndentedBlock):
        rows = source.rows(block)
        yield source.remove(block)
        yield source.replace_rows(rows, source.moved(rows, "", "#"))


@mistake(430)
def tabs_and_spaces_mixed(source: ParsedSource, context: Context) -> Iterator[Splices]:
    other = context.rng.choice(["    ", "        "]) if source.indent == "\t" else "\t"
    for statement in source.statements:
        if margin := source.margin(statement):
            yield _with_margin(source, statement, margin.replace(source.indent, other))
            yield source.shift(statement, margin.replace(source.indent * 2, other).replace(source.indent, other))
