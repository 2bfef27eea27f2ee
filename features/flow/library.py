"""Built-in functions and a few standard modules."""

import ast
import importlib
from collections.abc import Callable
from functools import cache

from misstep.features.causes.catalogue import advise
from misstep.features.flow.conditions import mark_tested
from misstep.features.flow.conversions import evaluate, read_line, to_number
from misstep.features.flow.indexing import check_hashable, is_empty
from misstep.features.flow.machine import Machine, handles, quoted
from misstep.features.flow.operators import element_of, maybe_none, need_whole
from misstep.features.flow.state import Printed
from misstep.features.flow.values import (
    ANY,
    BOOL,
    EMPTY,
    FLOAT,
    INT,
    ITERABLE,
    KNOWN,
    NEVER,
    NONE,
    NUMBER,
    NUMBERS,
    PLAIN,
    SCALARS,
    STR,
    WHOLE,
    Bound,
    Note,
    Value,
    collection,
    constant_of,
    copied,
    forget_contents,
    in_words,
    join_all,
    length_of,
    pair,
    shifted,
    whole,
    widened,
)

Arguments = list[Value]
FUNCTIONS: dict[str, Callable[[Machine, str, Arguments, ast.Call], Value]] = {}

_MODULES = frozenset(
    {
        "ast", "bisect", "cmath", "collections", "copy", "decimal", "fractions", "functools", "heapq", "itertools",
        "json", "math", "operator", "random", "re", "statistics", "string", "time", "typing",
    }
)  # fmt: skip
"""The only modules that are ever imported to list their names."""

_ARITY = {
    **dict.fromkeys(("len", "abs", "ord", "chr", "bin", "hex", "oct", "repr", "reversed", "sorted"), (1, 1)),
    **dict.fromkeys(("any", "all", "ast.literal_eval", "json.loads"), (1, 1)),
    **dict.fromkeys(("list", "tuple", "set", "float", "bool", "input", "dict"), (0, 1)),
    **dict.fromkeys(("sum", "round", "enumerate", "format", "math.log"), (1, 2)),
    **dict.fromkeys(("divmod", "filter", "isinstance", "math.pow"), (2, 2)),
    **dict.fromkeys(("math.sqrt", "math.floor", "math.ceil", "math.factorial"), (1, 1)),
    "int": (0, 2), "str": (0, 3), "range": (1, 3), "pow": (2, 3), "eval": (1, 3), "max": (1, 9999), "min": (1, 9999),
    "map": (2, 9999),
}  # fmt: skip
_KEYWORDS = {
    "print": ("sep", "end", "file", "flush"), "sorted": ("key", "reverse"), "max": ("key", "default"),
    "min": ("key", "default"), "input": (), "len": (), "range": (), "list": (),
}  # fmt: skip
_RESULTS = {
    **dict.fromkeys(("repr", "format"), STR),
    **dict.fromkeys(("bool", "isinstance", "callable", "hasattr"), BOOL),
    **dict.fromkeys(("type", "id", "hash", "copy.copy", "copy.deepcopy"), ANY),
    **dict.fromkeys(("exit", "quit", "sys.exit"), NEVER),
}


@cache
def module_names(name: str) -> frozenset[str] | None:
    return frozenset(dir(importlib.import_module(name))) if name in _MODULES else None


def module_member(module: str, name: str) -> Value:
    path = f"{module}.{name}"
    if path in FUNCTIONS or path in _RESULTS:
        return Value("builtin", const=path)
    if path in ("sys.stdin", "sys.stdout"):
        return Value("any", const=path)
    return FLOAT if path in ("math.pi", "math.e") else ANY


def is_followed(module: str) -> bool:
    return module in _MODULES or module == "sys"


def call_builtin(m: Machine, name: str, arguments: Arguments, node: ast.Call) -> Value:
    limits = _ARITY.get(name)
    if limits is not None and not limits[0] <= len(arguments) <= limits[1]:
        return miscounted(m, name, len(arguments) < limits[0], node)
    for keyword in node.keywords:
        if keyword.arg and name in _KEYWORDS and keyword.arg not in _KEYWORDS[name]:
            m.fail("TypeError", node, advise("wrong-arguments", "unknown-keyword", name=name, keyword=keyword.arg))
    rule = FUNCTIONS.get(name)
    if rule is not None:
        return rule(m, name, arguments, node)
    if name in ("exec", "globals", "locals", "vars"):
        m.names.any_may_exist = True
    if name not in _RESULTS:
        for argument in arguments:
            forget_contents(argument)
    return _RESULTS.get(name, ANY)


def miscounted(m: Machine, name: str, too_few: bool, node: ast.Call) -> Value:
    """A call with the wrong number of positional arguments. Keywords may make up for too few."""
    if too_few and node.keywords:
        return ANY
    return m.fail("TypeError", node, advise("wrong-arguments", "too-few" if too_few else "too-many", name=name))


def note_ordering(m: Machine, item: Value, node: ast.Call) -> None:
    """For a call that sorts such items, or picks the largest or smallest."""
    if item.masks and "99" in item.masks and not node.keywords:
        m.count("orders digits as text")


def _first(node: ast.Call) -> ast.expr:
    return node.args[0] if node.args else node


@handles(FUNCTIONS, "print", "sys.stdout.write")
def _print(m: Machine, name: str, arguments: Arguments, node: ast.Call) -> Value:
    if not (m.mode.repeating or m.mode.in_uncalled_code):
        ends_line = name == "print" and not any(keyword.arg == "end" for keyword in node.keywords)
        m.observed.prints.append(
            Printed(
                arguments, ends_line, len(m.path.loops), m.path.depth, None if m.mode.in_exercise_code else node.lineno
            )
        )
    return NONE if name == "print" else ANY


@handles(FUNCTIONS, "input")
def _input(m: Machine, name: str, arguments: Arguments, node: ast.Call) -> Value:
    if arguments and arguments[0].const != "":
        m.count("input prompts")
        m.input.prompt_line = m.input.prompt_line or (None if m.mode.in_exercise_code else node.lineno)
    return read_line(m, node)


@handles(FUNCTIONS, "sys.stdin.readline")
def _readline(m: Machine, name: str, arguments: Arguments, node: ast.Call) -> Value:
    return read_line(m, node, "\n")


@handles(FUNCTIONS, "int", "float")
def _number(m: Machine, name: str, arguments: Arguments, node: ast.Call) -> Value:
    if len(arguments) == 1 and not node.keywords:
        return to_number(m, arguments[0], name, node)
    if len(arguments) == 2 and arguments[0].kind in NUMBERS:
        m.fail("TypeError", node, advise("bad-conversion", "base"))
    return PLAIN[name]


@handles(FUNCTIONS, "str")
def _str(m: Machine, name: str, arguments: Arguments, node: ast.Call) -> Value:
    if arguments and arguments[0].kind == "str":
        return arguments[0]
    return Value("str", made_from=arguments[0].kind if arguments else "any")


@handles(FUNCTIONS, "eval", "ast.literal_eval", "json.loads")
def _eval(m: Machine, name: str, arguments: Arguments, node: ast.Call) -> Value:
    return evaluate(m, arguments[0], node, name.rpartition(".")[2])


@handles(FUNCTIONS, "len")
def _len(m: Machine, name: str, arguments: Arguments, node: ast.Call) -> Value:
    value = arguments[0]
    if value.kind in SCALARS or value.kind == "iterator":
        variant = "number" if value.kind in NUMBERS else "none" if value.kind == "none" else "named"
        m.fail("TypeError", node, advise("no-length", variant, what=quoted(_first(node)), kind=in_words(value)))
        return INT
    if value.kind == "optional":
        maybe_none(m, value, _first(node))
    return measure_length(m, value)


def measure_length(m: Machine, value: Value) -> Value:
    size = length_of(value)
    if m.mode.in_condition or size == EMPTY:
        mark_tested(value)
    elif value.sample is not None and size[0] < 0:
        m.lengths.samples[size[0]] = value.sample - size[1]
    value.empty_at = None
    return whole(size)


@handles(FUNCTIONS, "range")
def _range(m: Machine, name: str, arguments: Arguments, node: ast.Call) -> Value:
    for argument in arguments:
        if argument.kind != "int":
            need_whole(m, argument, node, "in range()")
    start, stop = (None, arguments[0]) if len(arguments) == 1 else arguments[:2]
    step = constant_of(arguments[2]) if len(arguments) == 3 else 1
    first = (0, 0) if start is None else start.exact
    last = stop.high if stop.note is Note.RANGED else stop.exact
    if step == 0:
        m.fail("ValueError", node, advise("zero-step"))
    if stop.exact is not None and stop.exact[1] == 0 and first == (0, 0):
        m.lengths.counted.add(stop.exact[0])
    size = None
    if step is None or step == 0:
        item = whole(None, note=Note.RANGED)
    elif step > 0:
        low = first if start is None or start.low is None else start.low
        item = whole(None, low, shifted(last, -1), Note.RANGED if step == 1 else Note.STRIDE)
        if first is not None and stop.exact is not None:
            size = _rising_range_size(first, stop.exact, step)
    else:
        item = whole(None, shifted(stop.exact, -step), (start and start.high) or first, Note.RANGED)
        if first is not None and stop.exact is not None and first[0] == stop.exact[0]:
            size = (0, max(0, -((stop.exact[1] - first[1]) // -step)))
    return Value("range", item, size)


def _rising_range_size(start: Bound, stop: Bound, step: int) -> Bound | None:
    span = stop[1] - start[1]
    if start[0] == stop[0]:
        return (0, max(0, -(-span // step)))  # rounded up
    return (stop[0], span) if start[0] == 0 and step == 1 else None


@handles(FUNCTIONS, "list", "tuple", "sorted", "reversed", "set", "frozenset")
def _collect(m: Machine, name: str, arguments: Arguments, node: ast.Call) -> Value:
    if name == "frozenset":
        return ANY
    kind = {"sorted": "list", "reversed": "iterator"}.get(name, name)
    if not arguments:
        return Value(kind, None, EMPTY)
    source = arguments[0]
    item = element_of(m, source, _first(node))
    if kind == "set":
        check_hashable(m, item, node)
        return Value(kind, item, EMPTY if source.size == EMPTY else None)
    if name == "sorted":
        note_ordering(m, item, node)
    result = copied(kind, source, item)
    if name == kind:
        result.parts = source.parts
    return result


@handles(FUNCTIONS, "dict")
def _dict(m: Machine, name: str, arguments: Arguments, node: ast.Call) -> Value:
    result = Value("dict", None, EMPTY)
    if arguments or node.keywords:
        forget_contents(result)
    return result


@handles(FUNCTIONS, "enumerate", "zip")
def _pairs(m: Machine, name: str, arguments: Arguments, node: ast.Call) -> Value:
    if name == "zip":
        parts = [element_of(m, argument, node) for argument in arguments]
        return Value("iterator", collection("tuple", parts))
    source = arguments[0]
    from_zero = len(arguments) == 1 and not node.keywords
    index = whole(None, (0, 0), shifted(length_of(source), -1), Note.RANGED) if from_zero else INT
    return copied("iterator", source, pair(index, element_of(m, source, _first(node))))


@handles(FUNCTIONS, "max", "min")
def _extreme(m: Machine, name: str, arguments: Arguments, node: ast.Call) -> Value:
    if len(arguments) > 1:
        kinds = {"number" if argument.kind in NUMBERS else argument.kind for argument in arguments}
        if "number" in kinds and kinds & {"str", "list", "none", "tuple"} and not node.keywords:
            return m.fail("TypeError", node, advise("wrong-operands", "extreme", name=name))
        return widened(join_all([PLAIN.get(argument.kind, ANY) for argument in arguments]) or ANY)
    source = arguments[0]
    item = element_of(m, source, _first(node))
    if any(keyword.arg == "default" for keyword in node.keywords):
        return ANY
    if is_empty(m, source):
        m.fail("ValueError", node, advise("empty-sequence", "extreme", name=name))
    elif source.note is Note.GROWN:
        m.risk("ValueError", node, advise("empty-sequence", "may-be-empty", name=name))
    note_ordering(m, item, node)
    return PLAIN.get(item.kind, item)


@handles(FUNCTIONS, "sum", "any", "all")
def _sum(m: Machine, name: str, arguments: Arguments, node: ast.Call) -> Value:
    source = arguments[0]
    item = element_of(m, source, _first(node))
    if name != "sum":
        return BOOL
    if len(arguments) > 1 or node.keywords:
        return ANY
    if item.kind in ITERABLE and source.size != EMPTY:
        return m.fail("TypeError", node, advise("wrong-operands", "sum", kind=in_words(item)))
    return INT if item.kind in WHOLE else PLAIN[item.kind] if item.kind in NUMBERS else ANY


_WHOLE_RESULT = ("math.floor", "math.ceil", "math.factorial", "math.gcd", "math.isqrt", "math.comb", "math.trunc")
_FLOAT_RESULT = ("math.sqrt", "math.pow", "math.log", "math.log2", "math.log10", "math.fabs", "math.sin", "math.cos")


@handles(FUNCTIONS, "abs", "round", "pow", "divmod", *_WHOLE_RESULT, *_FLOAT_RESULT)
def _numeric(m: Machine, name: str, arguments: Arguments, node: ast.Call) -> Value:
    for argument in arguments:
        if argument.kind in KNOWN and argument.kind not in NUMBERS and argument.kind != "none":
            return m.fail("TypeError", node, advise("number-needed", kind=in_words(argument), name=name))
    if name in _FLOAT_RESULT:
        if name.startswith(("math.sqrt", "math.log")):
            m.count("root or logarithm")
        return FLOAT
    if name in _WHOLE_RESULT:
        return INT
    kinds = {argument.kind for argument in arguments}
    if not kinds <= NUMBERS:
        return ANY
    if name == "round" and len(arguments) == 1 and not node.keywords:
        return INT
    result = INT if kinds <= WHOLE else FLOAT if "float" in kinds else NUMBER
    return collection("tuple", [result, result]) if name == "divmod" else result


@handles(FUNCTIONS, "re.findall", "re.split")
def _matches(m: Machine, name: str, arguments: Arguments, node: ast.Call) -> Value:
    pattern = arguments[0].const if arguments else None
    return Value("list", STR if isinstance(pattern, str) and "(" not in pattern else ANY)


@handles(FUNCTIONS, "itertools.permutations", "itertools.combinations")
def _arrangements(m: Machine, name: str, arguments: Arguments, node: ast.Call) -> Value:
    item = element_of(m, arguments[0], _first(node)) if arguments else ANY
    return Value("iterator", Value("tuple", PLAIN.get(item.kind, ANY)))


@handles(FUNCTIONS, "chr", "bin", "hex", "oct")
def _from_whole(m: Machine, name: str, arguments: Arguments, node: ast.Call) -> Value:
    need_whole(m, arguments[0], node, f"in {name}()")
    return STR


@handles(FUNCTIONS, "ord")
def _ord(m: Machine, name: str, arguments: Arguments, node: ast.Call) -> Value:
    value = arguments[0]
    if (value.kind in KNOWN and value.kind not in ("str", "sequence")) or (value.sample or 1) > 1:
        m.fail("TypeError", node, advise("bad-conversion", "character"))
    return INT
