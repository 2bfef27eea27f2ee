"""The slips that keep one statement from compiling: how each looks, the edit that mends it, and its cause.

Among slips that could explain the same text, the one that students make more often comes first.
"""

import keyword
import re
from functools import cache
from typing import NamedTuple

from misstep.features.edits.statement import HEADER


class Slip(NamedTuple):
    """One way to miswrite a statement.

    regex: is searched for in the masked statement. Its named groups fill `replacement` and the cause's message.
    replacement: takes the place of the group `at`. None if only the student can know what belongs there.
    cause: an id in the catalogue, and after a space its variant.
    evident: the pattern alone shows a fault. Any other slip is believed only if its edit makes the statement compile.
    needs_block: it applies only if an indented block follows.
    needs_variable: it applies only if the group `name` is one of the program's variables.
    """

    regex: str
    replacement: str | None
    cause: str
    evident: bool = False
    needs_block: bool = False
    needs_variable: bool = False

    @property
    def pattern(self) -> re.Pattern[str]:
        """Compiled on first use, since compiling them all would slow the start of every command."""
        return _compiled(self.regex)


@cache
def _compiled(regex: str) -> re.Pattern[str]:
    return re.compile(regex)


def _evident(pattern: str, replacement: str | None, cause: str) -> Slip:
    return Slip(pattern, replacement, cause, evident=True)


_KEYWORD = rf"(?:{'|'.join(word for word in keyword.kwlist if word.islower())})\b"
_NAME = rf"(?<![\w])(?!{_KEYWORD})[^\W\d]\w*+"
_NUMBER = r"(?<![\w.])\d++(?:\.\d++)?+"
_VALUE_END = rf"""(?:{_NAME}|{_NUMBER}|[)\]}}"'])"""
_VALUE_START = rf"""(?!{_KEYWORD})[\w"']"""
_BRACKETS = r"(?:\((?:[^()]|\([^()]*+\))*+\)|\[(?:[^\[\]]|\[[^\[\]]*+\])*+\])"
_OPERAND = rf"""(?:[\w.]++|"[^"]*+"|'[^']*+'){_BRACKETS}*+"""
_LONE_EQUALS = r"(?<![=<>!+\-*/%:^&|])=(?![=<>])"
_NEEDS_VALUE = r"(?P<word>[=!<>]=|[-+*/]?=|[<>]|\b(?:and|or|in|not)\b)"
_ASSIGNS = r" *[-+*/]?=(?!=)"
_CONDITION = r"(?:if|elif|while|assert)\b"
_TYPE = r"(?:int|long|float|double|char|bool|boolean|str|string|String|void|var|let|const)"
_FUNCTION = r"(?:\b(?:range|len|int|float|str|input|sum|abs|round|sorted|sqrt|sin|cos)|\.[a-z]\w*)"

_NOT_PYTHON = (
    _evident(r"^(?P<at>%%?time(?:it)? +)", "", "not-python notebook"),
    _evident(
        r"^(?P<at>[!%]%?(?:pip|conda|python|ls|cd|matplotlib|[Rr]un|Debug|load\w*)\b.*)", "pass", "not-python notebook"
    ),
    _evident(r"^(?P<at>(?:pip3?|conda) +install\b.*|(?:python3?|py) +(?:-m .*|\S+\.py\b.*))", "pass", "not-python"),
    _evident(r"^(?P<at>>>> *)", "", "not-python prompt"),
    _evident(r"^(?P<at>```\w*)$", "", "not-python fence"),
    _evident(r"^(?P<at>//|/\*|<!--)", "#", "foreign-syntax comment"),
    _evident(r"^(?P<at>(?:public|private|static|using|package) +\w.*[;{])", None, "foreign-syntax"),
    _evident(rf"^(?P<at>(?:{_TYPE} +)++)\w+ *\(.*\)\s*(?:\{{|;?$)", None, "foreign-syntax"),
    _evident(r"^for *(?P<at>\().*;.*;", None, "malformed-for counting"),
    _evident(rf"^{HEADER}[^{{]*?(?<=[\w)])(?P<at> *\{{)(?:$|\n)", None, "foreign-syntax braces"),
    _evident(r"^(?P<at>do) *[:{]", None, "foreign-syntax do"),
    _evident(rf"(?:^|^def .*?[(,] *)(?P<at>(?P<word>{_TYPE}) +)(?={_NAME} *[=,);])", "", "foreign-syntax type"),
    Slip(rf"(?P<at>\((?P<name>int|float|str)\) *(?P<value>{_OPERAND}))", "{name}({value})", "foreign-syntax cast"),
    Slip(r"^(?P<at>catch)\b", "except", "misspelt-keyword"),
    Slip(r"^(?P<at>throw)\b", "raise", "misspelt-keyword"),
    Slip(r"^except +[\w.]+(?P<at> *, *)\w+ *:", " as ", "foreign-syntax except"),
)

_HEADERS = (
    _evident(r"^(?P<at>else\s+if|else_?if|elsif)\b", "elif", "else-if"),
    _evident(r"^(?P<at>elif *):?$", "else", "missing-condition elif"),
    _evident(r"^(?P<at>if|while) *:?$", None, "missing-condition"),
    _evident(r"^(?:if|elif|while|for|def|return)(?P<at> *: *)(?=\S)", " ", "stray-symbol early-colon"),
    _evident(r"^(?P<at>else\b *:?)(?= *[^:\s].*:$)(?! *(?:if|for|while)\b)", "elif", "else-with-condition"),
    Slip(r"^else\b(?P<at> *[^:\s].*):$", "", "else-with-condition"),
    Slip(r"^(?P<at>else)\b(?= *[^:\s][^:]*$)", "else:", "missing-colon inline"),
    _evident(r"\b(?:and|or|if|elif|while) +(?P<at>(?P<word>if|elif|while) +)", "", "repeated-keyword"),
    _evident(r"^(?P<at>(?:if|while) +)for\b", "", "malformed-for in-condition"),
    _evident(r"^for\b.*\b(?P<at>and|or) +(?:for +)?(?:\w+ +)?in\b", None, "malformed-for two"),
    _evident(rf"^def +{_NAME}(?P<at>) *:?$", "()", "malformed-def brackets"),
    _evident(r"^def(?P<at>) *(?:[(.\"']|:?$)", None, "malformed-def"),
    _evident(r"^def(?P<at>)(?=_\w*\(.*:$)", " ", "missing-keyword space"),
    _evident(rf"^{HEADER}.*[\w)\]\"'](?P<at> +(?:then|do) *:?)$", ":", "foreign-syntax then"),
    _evident(rf"^{_CONDITION} *(?P<at>(?P<word>[<>]=?|[=!]=|(?:is +)?(?:not +)?in\b))", None, "missing-value before"),
    _evident(rf"^{_CONDITION} +(?P<at>\w+(?: *, *\w+)+) *==", None, "missing-brackets several"),
    Slip(r"^(?P<at>)open *\(.* as \w+ *:$", "with ", "missing-keyword"),
    Slip(
        r"\b(?:input *\( *|print *\( *(?=[A-Z][a-z]+[, !]))(?P<at>(?P<text>[^\W\d]\w*[,!]? +\w[\w ,.?!:]*))\)",
        '"{text}"',
        "missing-quotes",
    ),
    _evident(r"^def +\w+(?P<at>[ -]+)(?=\w[\w -]*\()", "_", "bad-name separator"),
    _evident(r"^def +(?P<at>)(?P<name>\d\w*)", "_", "bad-name digit"),
    _evident(r"""^def +\w+ *\((?:[^=:]*?,)? *(?P<at>[-\d"'\[(]|\w+ *[-+*/.\[(])""", None, "malformed-def parameter"),
    Slip(r"^def +\w+(?P<at> *= *)\(", "", "stray-symbol"),
    Slip(r"^for +\w+(?:, *\w+)*(?P<at> +(?:of +|on +|= *|em +)?)(?!in\b)(?=[\w\[(])", " in ", "malformed-for in"),
    Slip(r"\bfor +(?P<at>)in\b(?! +in\b)", "_ ", "malformed-for variable"),
    Slip(r"^for +(?P<at>)range\b(?!.*\bin\b)", "_ in ", "malformed-for variable"),
    _evident(r"^(?P<at>for)\b(?:.*\bnot in\b|(?!.*\bin\b).*(?:==|!=))", "if", "malformed-for condition"),
    _evident(r"^(?P<at>for)\b(?!.*\bin\b).*[<>]", "while", "malformed-for condition"),
    Slip(r"^for +\w+(?P<at> *[<>=]+) *in\b", "", "stray-symbol"),
    _evident(r"^(?P<at>for)\b(?!.*\bin\b)", None, "malformed-for"),
    _evident(r"^for +(?P<at>\d+|[\w.]+\(.*?\)) +in\b", None, "malformed-for variable"),
    Slip(r"^(?P<at>import +(?P<name>\w+) +from +(?P<module>[\w.]+))$", "from {module} import {name}", "bad-import"),
    _evident(r"^(?P<at>import|from +[\w.]+(?: +import)?)$", None, "bad-import"),
    Slip(r"^(?:import|del|return)(?P<at> *\. *)(?=[^\W\d])", " ", "stray-symbol for-space"),
)

_OPERATORS = (
    _evident(r"(?P<at>=(?P<sign>[<>]))", "{sign}=", "misspelt-comparison known"),
    _evident(r"(?P<at>=!)", "!=", "misspelt-comparison known"),
    _evident(r"(?P<at>(?P<sign>[<>=!]) +=)(?!=)", "{sign}=", "misspelt-comparison known"),
    _evident(r"(?P<at><>|!==|=/=)", "!=", "misspelt-comparison known"),
    _evident(r"(?P<at>={3,})", "==", "misspelt-comparison known"),
    Slip(r"(?P<at>(?P<sign>[<>])==)", "{sign}=", "misspelt-comparison known"),
    Slip(r"\b(?P<at>not *==?)", "!=", "misspelt-comparison known"),
    _evident(r"\b(?P<at>is +not +in|in +not|not +is +in)\b", "not in", "misspelt-comparison words"),
    _evident(r"\b(?P<at>is +in)\b", "in", "misspelt-comparison words"),
    _evident(r"\b(?P<at>not +is)\b", "is not", "misspelt-comparison words"),
    Slip(r"\b(?P<at>is +)(?=[<>=!])", "", "stray-symbol"),
    Slip(r"^[\w.\[\]]+ *(?P<at>(?P<sign>[-+*/]) +=)", "{sign}=", "split-operator"),
    _evident(r"(?P<at> *&& *)", " and ", "foreign-operator"),
    _evident(r"(?P<at> *\|\| *)", " or ", "foreign-operator"),
    _evident(r"[\w)](?P<at>!)(?!=) *(?:$|[-+*/)](?!=))", None, "foreign-operator factorial"),
    Slip(r"(?P<at>!)(?!=)", " not ", "foreign-operator"),
    _evident(r"[\w\]](?P<at> *(?P<operator>(?P<sign>[+-])(?P=sign));?)$", " {sign}= 1", "foreign-operator increment"),
    _evident(r"(?P<at>\*{3,}|\^\^|\* +\*)", "**", "foreign-operator power"),
    _evident(r"(?P<at>\?)[^?:]+:.", None, "foreign-operator choice"),
    _evident(r"(?P<at> *\\+)$", "", "stray-backslash last"),
    Slip(r"(?P<at>\\)(?![n\n])", "/", "stray-backslash"),
    Slip(r"(?P<at>\\)(?![n\n])", "", "stray-backslash"),
    Slip(r"\( *(?P<at>\\n)", "'\\n'", "stray-backslash newline"),
    _evident(r"(?P<at>\\n)\b", None, "stray-backslash newline"),
    _evident(
        rf"(?P<name>{_OPERAND}) *(?:[<>]=?|[=!]=|in\b)[^<>=]*?\b(?:and|or) +(?P<at>)(?=[<>]|[=!]=|(?:not )?in\b)",
        "{name} ",
        "missing-value comparison",
    ),
)

_NAMES_AND_TARGETS = (
    Slip(rf"(?:^|[(,=+\-*/] *|^for +)(?P<at>(?P<word>{_KEYWORD}))(?= *(?:[-+*/]?=|[,)]|in\b))", "{word}_", "bad-name"),
    _evident(r"^(?P<at>True|False|None) *=(?!=)", None, "bad-target constant"),
    _evident(rf"^(?P<at>)(?P<name>\d+[^\W\d]\w+){_ASSIGNS}", "_", "bad-name digit"),
    Slip(rf"^(?=[\w-]*[^\W\d]{{2}})[^\W\d][\w-]*?(?P<at>-)(?=[^\W\d][\w-]*{_ASSIGNS})", "_", "bad-name separator"),
    Slip(
        rf"^(?P<name>\w+)(?P<at> *\((?P<index>[^()]+)\)){_ASSIGNS}",
        "[{index}]",
        "bad-target round-brackets",
        needs_variable=True,
    ),
    Slip(
        rf"^(?P<at>(?!{_KEYWORD})(?P<value>[^=]*[^=\s]) *{_LONE_EQUALS} *(?P<name>{_NAME}))$",
        "{name} = {value}",
        "bad-target backwards",
    ),
    _evident(rf"^(?P<at>(?!{_KEYWORD})[\w.]+ *{_BRACKETS})(?<=\)){_ASSIGNS}", None, "bad-target call"),
    _evident(r"^return\b.*?(?P<at>, *(?P<word>end|sep) *=[^,()]*)", "", "assignment-as-comparison print-option"),
    Slip(rf"^return +(?P<at>\w+ *{_LONE_EQUALS} *)", "", "assignment-as-comparison return"),
    _evident(r"^return +[\w\[\]]+ *(?P<at>(?P<sign>[-+*/])=)", "{sign}", "assignment-as-comparison return"),
)

_COMPARISONS = (
    Slip(rf"(?P<at>{_LONE_EQUALS})(?=.*:)", "==", "assignment-as-comparison", needs_block=True),
    _evident(
        rf"^{_CONDITION}(?:[^=(]|[=<>!]=|(?<=[\w\]]){_BRACKETS}(?<!if\()|\()*?(?P<at>{_LONE_EQUALS})(?= *[^\s:])",
        "==",
        "assignment-as-comparison",
    ),
    Slip(rf"(?:^return|\bif)\b.*?(?P<at>{_LONE_EQUALS})", "==", "assignment-as-comparison"),
)

_MISSING_PARTS = (
    Slip(r"\.(?:split|join|append|strip|count)\((?P<at>(?P<text>[,;*.:-]))\)", "'{text}'", "missing-quotes"),
    Slip(rf"^{_NAME}(?P<at> *)(?:\[\]|\{{\}})$", " = ", "missing-operator assignment"),
    _evident(rf"(?P<name>{_NAME})(?:{_BRACKETS})*?(?P<at>\[ *\])", None, "missing-value index"),
    _evident(r"(?:^|[=(,+]|\b(?:return|in)) *(?P<at>\[[^\[\]{}\"']*:[^\[\]{}]*\])", None, "missing-value slice"),
    _evident(r"""(?:[=(,]|\breturn) *(?P<at>\[) *["'][^\[\]{}]*:""", None, "malformed-dictionary brackets"),
    _evident(rf"(?P<at>{_NEEDS_VALUE}) *(?:$|[)\],:]|and\b|or\b)", None, "missing-value"),
    _evident(r"[\w)\]\"'](?P<at> *(?P<word>\*\*|//|[-+*/%])) *(?:$|[)\],:])", "", "missing-value"),
    _evident(r"(?:^|[(\[=]|\breturn) *(?P<at>(?P<word>[-+*/]?=(?!=)|/))(?<!==)", None, "missing-value before"),
    _evident(r"[\[(] *(?P<at>)for\b", None, "missing-value comprehension"),
    Slip(r"(?:^return +|= *)(?P<at>(?P<value>[^=]+ for .+ in .+))$", "[{value}]", "missing-brackets comprehension"),
    Slip(r"(?P<at>(?P<text>\{[\d:.,]*f?\}))\.format\b", "'{text}'", "missing-quotes"),
    _evident(r"[\w)](?P<at> *: *[\d,]*\.\d+f)\b", None, "format-outside-string"),
    Slip(r"\brange *\([^:()]*(?P<at>[:;])", ",", "missing-comma other-symbol"),
    _evident(r"^print(?P<at> +(?P<value>[^\s(=].*?) *,)$", "({value}, end=' ')", "python-2-call print-statement"),
    _evident(r"^print(?P<at> *(?P<value>(?<= )[^\s(=].*|[\"'].*))$", "({value})", "python-2-call print"),
    Slip(rf"(?P<name>{_FUNCTION})(?P<at> +(?!{_KEYWORD})(?P<value>{_OPERAND}))", "({value})", "missing-brackets"),
    Slip(r"(?P<name>\.\w+)(?P<at>\{(?P<value>[^{}]*)\})", "({value})", "missing-brackets"),
    Slip(r"(?P<name>\.\w+)(?P<at>(?P<value>\[.* for .*\]))", "({value})", "missing-brackets"),
)

_COLONS = (
    _evident(rf"^{HEADER}.*(?P<at> *;)$", ":", "missing-colon"),
    Slip(
        rf"^{HEADER}.*?[\w)\]\"'](?P<at> *)(?=\b(?:return|print|break|continue|pass)\b)", ": ", "missing-colon inline"
    ),
    _evident(
        rf"^{HEADER}(?:[^:\[{{]|\[(?:[^\[\]]|\[[^\[\]]*+\])*+\]|\{{[^{{}}]*+\}})*+(?P<at>)$", ":", "missing-colon"
    ),
    Slip(rf"^(?P<at>){_NAME} *\([\w, ]*\) *:$", "def ", "missing-keyword def", needs_block=True),
    Slip(rf"^(?P<at>\w+) +{_NAME} *\([\w, ]*\) *:$", "def", "misspelt-keyword", needs_block=True),
    Slip(rf"^(?P<at>{_NAME}) +\w+(?:, *\w+)* +in\b.*:$", "for", "misspelt-keyword", needs_block=True),
    Slip(r"^(?:while|if|elif|for|def|return|import)(?P<at>)(?=\w)", " ", "missing-keyword space"),
    Slip(r"^(?P<at>)\w+ +in +range\b.*:$", "for ", "missing-keyword", needs_block=True),
    Slip(r"^(?P<at>).*(?:[<>]|[=!]=|\bin\b).*:$", "if ", "missing-keyword", needs_block=True),
    Slip(rf"^{HEADER}.*:(?P<at> *:)$", "", "stray-symbol"),
    Slip(r"(?P<at> *:)$", "", "stray-symbol colon"),
)

_NEIGHBOURS = (
    Slip(rf"^{_CONDITION}.*?{_VALUE_END} +(?P<at>of|ou|ro) ", "or", "misspelt-keyword"),
    Slip(rf"^(?:(?:el)?if|while) +(?P<at>no\w|nt) +{_VALUE_START}", "not", "misspelt-keyword"),
    Slip(rf"\bprint *\(.*{_VALUE_END}(?P<at> *)(?=\b(?:end|sep) *=)", ", ", "missing-comma"),
    Slip(rf"^(?P<name>{_NAME})(?P<at> +)(?=(?P=name)\b)", " = ", "missing-operator assignment"),
    Slip(rf"^{_NAME}(?P<at> +)(?=\d+{_ASSIGNS})", "", "bad-name separator"),
    Slip(rf"^(?!print\b).*?[\"'](?P<at> *)(?={_NAME}(?<!\bjoin)(?<!\bformat))", " + ", "missing-comma text"),
    Slip(r"[\"'](?P<at>)(?=(?:join|format) *\()", ".", "missing-operator dot"),
    _evident(rf"^(?!{HEADER}).*[)\]](?P<at>)(?=(?:def|import|while|class) |(?:if|for)\b.*:$)", None, "two-statements"),
    Slip(rf"^.*[=(].*?{_VALUE_END}(?P<at> *)(?={_NAME}{_ASSIGNS}|\bprint\(|\breturn\b)", "; ", "two-statements"),
    Slip(rf"(?:^|(?<= )){_NAME}(?P<at> +)(?=\w[\w ]*{_ASSIGNS})", "_", "bad-name separator"),
    Slip(rf"^{_NAME}(?P<at> +)(?=[\d\"'\[]|(?:int|float|input|list|len)\()", " = ", "missing-operator assignment"),
    _evident(rf"{_NUMBER}(?P<at>)(?![eE][-+]?\d|[jJ]\b|[xob]\d|{_KEYWORD})(?=[^\W\d])", "*", "number-joined-to-name"),
    Slip(r"(?<![\w.])(?P<at>0+)(?=[1-9])", "", "leading-zero"),
    Slip(rf"(?P<name>{_NAME})(?P<at> +)(?=\d\b)(?![^()]*\))", "", "bad-name space"),
    Slip(rf"""(?:["'](?P<at> *)(?=(?!{_KEYWORD})\w))""", ", ", "missing-comma text"),
    Slip(rf"""{_VALUE_END}(?<!["'])(?P<at> *)(?=["'])(?<!\b[rbfRBF])""", ", ", "missing-comma text"),
    Slip(rf"^(?:def|print)\b.*?{_VALUE_END}(?P<at> +)(?={_VALUE_START})", ", ", "missing-comma"),
    _evident(rf"^(?=.*[*/]).*?(?:\)|{_NUMBER})(?P<at> *)(?=(?!{_KEYWORD})\w)", "*", "missing-operator product"),
    Slip(rf"{_VALUE_END}(?P<at>\s+)(?={_VALUE_START}|[\[(])(?=[^()\[\]]*[,)\]}}])", ", ", "missing-comma"),
    Slip(rf"^(?:el)?if +{_NAME}(?P<at> +)(?={_NAME}\()", "_", "bad-name separator"),
    _evident(rf"(?P<before>{_NAME}|{_NUMBER}|[)\]])(?P<at> *)(?=(?!{_KEYWORD})\w)(?<!\w)", None, "missing-operator"),
    _evident(r"[\d)] *(?P<at>\{)", None, "missing-operator braces"),
)

_STRAYS = (
    _evident(r"[(\[,=] *(?P<at>,)", "", "stray-symbol"),
    Slip(r"(?P<at>\.) *(?:$|[(\[.,):])", "", "stray-symbol"),
    Slip(r"[\d)] *(?P<at>\.) *(?=[\d(])", "*", "missing-operator product"),
    _evident(r"(?P<at>[$?`])", "", "stray-symbol"),
    _evident(r"[-+*/%] *(?P<at>(?<![*/])[*/%]|(?<= )[*/%]|(?<=/)\*|(?<=\*)/)", "", "missing-value between"),
    Slip(r"\([^()]*(?P<at>[;:])", ",", "missing-comma other-symbol"),
    _evident(r"^(?P<at>(?P<word>\.\w+))", None, "missing-value before"),
)

BEFORE_BRACKETS = (*_NOT_PYTHON, *_HEADERS)
"""Slips that are looked for before a statement's brackets are balanced, or its words checked for spelling."""
AFTER_BRACKETS = (*_OPERATORS, *_NAMES_AND_TARGETS, *_COMPARISONS, *_MISSING_PARTS, *_COLONS, *_NEIGHBOURS, *_STRAYS)
