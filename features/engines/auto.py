"""CPython's answers at Monty's speed: Monty runs the programs that keep to what the two are known to do alike."""

import ast
import builtins
import keyword
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from misstep.features.engines.engine import End, Engine, Job, Run, RunOptions
from misstep.features.engines.monty.engine import MONTY, MontyEngine
from misstep.features.program.program import Program

_BRIEF_MONTY = MontyEngine(seconds=0.05)  # a longer run is sooner done in CPython
_PLAIN_KEYWORDS = frozenset(
    "False None True and as break continue def elif else for from global if import in lambda not or pass return "  # noqa: SIM905
    "while".split()
)
_PLAIN_BUILTINS = frozenset(
    "__name__ abs all any bin bool chr dict divmod enumerate eval exit float format input int len list map max min "  # noqa: SIM905
    "ord print range repr reversed round sorted str sum tuple zip".split()
)
_PLAIN_ATTRIBUTES = frozenset(
    "append capitalize clear copy count endswith extend find format get index insert isalnum isalpha isdigit islower "  # noqa: SIM905
    "isspace isupper items join keys lower lstrip pop remove replace reverse rfind rstrip setdefault sort split "
    "startswith strip title update upper values "
    "ceil e fabs factorial floor gcd pi sqrt".split()
)
_PLAIN_MODULES = frozenset({"math"})
_COMMON_MODULES = frozenset({"collections", "functools", "itertools", "random", "re", "string", "sys", "time"})
_IMPORTS_AND_SETS = frozenset({ast.Import, ast.ImportFrom, ast.Set, ast.SetComp})
_OTHER_WORDS = frozenset({*keyword.kwlist, *vars(builtins)}) - _PLAIN_KEYWORDS - _PLAIN_BUILTINS
_WORD = re.compile(r"[^\W\d]\w*")
_ATTRIBUTE = re.compile(r"\.\s*([^\W\d]\w*)")
# An object's own description, as of a function or an iterator, and a complex number.
_UNPLAIN_OUTPUT = re.compile(r"<[a-z]|\dj\b|_(?:keys|values|items)\(")
_DECIMAL = re.compile(r"\d\.\d")
_PLAIN_EXCEPTIONS = frozenset(
    "AttributeError EOFError IndexError KeyError NameError TypeError UnboundLocalError ValueError "  # noqa: SIM905
    "ZeroDivisionError".split()
)


@dataclass(frozen=True)
class AutoEngine:
    """Monty takes half the time. Whatever it is not known to get right goes to CPython."""

    cpython: Engine
    name: str = "auto"

    def run(self, program: Program, jobs: Sequence[Job], options: RunOptions) -> list[Run]:
        if is_plain(program) and _is_plain_text(options.prelude) and all(map(_is_plain_job, jobs)):
            runs = _BRIEF_MONTY.run(program, jobs, options)
            if all(map(_is_plain_run, runs)) and not _may_sum_decimals(program, runs):
                return runs
        return self.cpython.run(program, jobs, options)


def engine_for_edits(engine: Engine, program: Program) -> Engine:
    """For our own edits of a program, whose runs decide no label. `auto` would repeat them all for one that is odd."""
    if isinstance(engine, AutoEngine):
        return MONTY if is_plain(program) else engine.cpython
    return engine


@lru_cache(maxsize=16)
def is_plain(program: Program) -> bool:
    """Whether it keeps to functions, loops, numbers, text, lists, tuples and dictionaries, and their common methods."""
    if program.tree is None:
        return False
    parts = [text for kind, text in program.tokens if kind != "COMMENT" and (kind != "STRING" or _is_f_string(text))]
    code = " ".join(parts)
    words = _WORD.findall(code)
    if not _OTHER_WORDS.isdisjoint(words) or not _PLAIN_ATTRIBUTES.issuperset(_ATTRIBUTE.findall(code)):
        return False
    return all(_is_plain_node(node, words) for node in program.descendants.nodes if type(node) in _IMPORTS_AND_SETS)


def _is_plain_node(node: ast.AST, words: list[str]) -> bool:
    if isinstance(node, ast.Import):
        return all(alias.name in _PLAIN_MODULES or _is_idle(alias, words) for alias in node.names)
    if isinstance(node, ast.ImportFrom):
        return node.module in _PLAIN_MODULES and all(alias.name in _PLAIN_ATTRIBUTES for alias in node.names)
    return False


def _is_idle(module: ast.alias, words: list[str]) -> bool:
    """Whether it is imported out of habit, and never used."""
    return module.name in _COMMON_MODULES and not module.asname and words.count(module.name) == 1


def _is_f_string(text: str) -> bool:
    return "f" in text[:2].lower().partition(text[-1])[0]


@lru_cache(maxsize=8192)
def _is_plain_text(code: str) -> bool:
    return not code or is_plain(Program(code))


def _is_plain_job(job: Job) -> bool:
    """Braces on stdin may be a set for `eval`."""
    return _is_plain_text(job.case.call) and "{" not in job.case.stdin


def _is_plain_run(run: Run) -> bool:
    """A run that is stopped with no steps counted met Monty's limit on time or memory, which is the lower one."""
    if run.end is End.CANNOT_RUN or (run.end is End.UNFINISHED and not run.steps):
        return False
    if run.exception == "KeyError" and not run.message:  # Monty could not tell 101 from '101'
        return False
    if "local variable" in run.message:  # to Monty every variable is a local, so its kind and line are guesses
        return False
    return (run.end is not End.RAISED or run.exception in _PLAIN_EXCEPTIONS) and not _UNPLAIN_OUTPUT.search(run.output)


def _may_sum_decimals(program: Program, runs: Sequence[Run]) -> bool:
    """Monty's `sum` makes up for rounding, as Python does only from 3.12. That shows in the last of many digits."""
    return ("sum", "sum") in program.tokens and any(_DECIMAL.search(run.transcript.marked) for run in runs)
