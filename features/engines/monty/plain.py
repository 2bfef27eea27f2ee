"""The part of Python that Monty is known to run as CPython does. Whatever is not listed here is not plain."""

import ast
import builtins
import keyword
import re
from collections.abc import Sequence
from functools import lru_cache

from misstep.features.engines.engine import End, Run
from misstep.features.program.nodes import called_name, method
from misstep.features.program.program import Program
from misstep.features.program.submission import Case

BUILTINS = frozenset(
    "abs all any bin bool chr dict divmod enumerate eval float format input int len list map max min ord print range "  # noqa: SIM905
    "repr reversed round sorted str sum tuple zip".split()
)
_KEYWORDS = frozenset(
    "False None True and as break continue def elif else for from global if import in lambda not or pass return "  # noqa: SIM905
    "while".split()
)
_METHODS = frozenset(
    "append capitalize clear copy count endswith extend find format get index insert isalnum isalpha isdigit islower "  # noqa: SIM905
    "isspace isupper items join keys lower lstrip pop remove replace reverse rfind rstrip setdefault sort split "
    "startswith strip title update upper values".split()
)
_OF_THE_C_LIBRARY = frozenset({"acos", "asin", "atan", "atan2", "cos", "exp", "log", "log10", "log2", "sin", "tan"})
_OF_MATH = _OF_THE_C_LIBRARY | {"ceil", "degrees", "e", "fabs", "factorial", "floor", "gcd", "pi", "radians", "sqrt"}
_COMMON_MODULES = frozenset(
    {"numpy", "pandas", "collections", "functools", "itertools", "random", "re", "string", "sys", "time"}
)
_OTHER_WORDS = frozenset({*keyword.kwlist, *vars(builtins)}) - _KEYWORDS - BUILTINS - {"__name__"}
# Monty makes lists of these, and of generator expressions. That does not show if they are used up at once.
_LAZY = frozenset({"enumerate", "reversed", "zip"})
_USING_UP = frozenset({"dict", "join", "list", "max", "min", "sorted", "sum", "tuple"})
_CHECKED = frozenset({
    ast.AnnAssign, ast.Attribute, ast.Call, ast.FunctionDef, ast.GeneratorExp, ast.Import, ast.ImportFrom, ast.Set,
    ast.SetComp,
})  # fmt: skip
_WORD = re.compile(r"[^\W\d]\w*")
# An object's own description, as of a function or an iterator, and a complex number.
_UNPLAIN_OUTPUT = re.compile(r"<[a-z]|\dj\b|_(?:keys|values|items)\(")
_MAKES_DECIMALS = re.compile(r"(?<!/)/(?!/)|\d\.|\.\d")
_LAYOUT_WITHOUT_TYPE = re.compile(r":[^{}]*[\d<>^}]}")  # as in {:>5}, by which Monty also pads a list or None
_DECIMAL = re.compile(r"\d\.\d")


@lru_cache(maxsize=16)
def is_plain(program: Program) -> bool:
    """Whether it keeps to functions, loops, numbers, text, lists, tuples and dictionaries, and their common methods."""
    if program.tree is None or program.own_modules:
        return False
    parts = [text for kind, text in program.tokens if kind != "COMMENT" and (kind != "STRING" or _is_f_string(text))]
    words = _WORD.findall(" ".join(parts))
    if not _OTHER_WORDS.isdisjoint(words):
        return False
    if "sum" in words and ("float" in words or _MAKES_DECIMALS.search(" ".join(parts))):  # see `can_be_believed`
        return False
    if any(kind == "STRING" and _LAYOUT_WITHOUT_TYPE.search(text) for kind, text in program.tokens):
        return False
    if any(
        not _is_called(name, program)
        for word in _LAZY.intersection(words)
        for name in program.index.reads.get(word, ())
    ):
        return False
    nodes, parents, _ = program.descendants
    return all(_is_plain_node(*pair, words) for pair in zip(nodes, parents, strict=True) if type(pair[0]) in _CHECKED)


def _is_plain_node(node: ast.AST, parent: ast.AST | None, words: list[str]) -> bool:
    match node:
        case ast.Call(ast.Name(name)):
            return name not in _LAZY or _is_used_up(node, parent)
        case ast.Call():
            return True
        case ast.GeneratorExp():
            return _is_used_up(node, parent)
        case ast.Attribute(owner, name):  # a method can be called where it is named, and nothing else
            is_called = isinstance(parent, ast.Call) and parent.func is node
            is_on_a_type = getattr(owner, "id", "") in ("dict", "list", "str")
            return name in _OF_MATH or (name in _METHODS and is_called and not is_on_a_type)
        case ast.FunctionDef() if "global" in words and not isinstance(parent, ast.Module):
            return False  # we make `global` into `nonlocal`, which would find an outer function's variable
        case ast.FunctionDef(args=arguments):  # Monty never evaluates an annotation
            return not node.returns and not any(getattr(part, "annotation", None) for part in ast.walk(arguments))
        case ast.Import(names):
            return all(alias.name == "math" or _is_idle(alias, words) for alias in names)
        case ast.ImportFrom("math", names, 0):
            return all(alias.name in _OF_MATH for alias in names)
    return False


def _is_called(name: ast.Name, program: Program) -> bool:
    return getattr(program.index.parent[name], "func", None) is name


def _is_used_up(node: ast.AST, parent: ast.AST | None) -> bool:
    if isinstance(parent, ast.Call) and parent.args == [node]:
        return (called_name(parent) or method(parent)) in _USING_UP
    return isinstance(parent, ast.comprehension) and parent.iter is node


def _is_idle(module: ast.alias, words: list[str]) -> bool:
    """Whether it is imported out of habit, and never used."""
    return module.name in _COMMON_MODULES and words.count(module.asname or module.name) == 1


def _is_f_string(text: str) -> bool:
    return "f" in text[:2].lower().partition(text[-1])[0]


@lru_cache(maxsize=8192)
def _is_plain_text(code: str) -> bool:
    return not code or is_plain(Program(code))


def is_plain_on(program: Program, prelude: str, cases: Sequence[Case]) -> bool:
    """Whether all that would run is plain. Braces on stdin may be a set for `eval`."""
    are_plain = (_is_plain_text(case.call) and "{" not in case.stdin for case in cases)
    return is_plain(program) and _is_plain_text(prelude) and all(are_plain)


def uses_c_library(code: str) -> bool:
    """Whether its last digits may depend on the C library. Monty has the native CPython's, and WebAssembly another."""
    return "math" in code and not _OF_THE_C_LIBRARY.isdisjoint(_WORD.findall(code))


def can_be_believed(program: Program, runs: Sequence[Run]) -> bool:
    """Monty's `sum` makes up for rounding, as Python does only from 3.12. That shows in the last of many digits."""
    if ("sum", "sum") in program.tokens and any(_DECIMAL.search(run.transcript.marked) for run in runs):
        return False
    return not any(run.end is End.CANNOT_RUN or _is_stalled(run) or _UNPLAIN_OUTPUT.search(run.output) for run in runs)


def _is_stalled(run: Run) -> bool:
    """A run that is stopped with no steps counted met Monty's limit on time or memory, which is the lower one."""
    return run.end is End.UNFINISHED and not run.steps
