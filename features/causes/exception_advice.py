"""Turns an exception, and the line that raised it, into a cause and a sentence for a beginner."""

import ast
import builtins
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from misstep.features.causes.catalogue import Advice, advise
from misstep.features.causes.name_advice import explain_deleted, explain_undefined
from misstep.features.program.caching import cached_property
from misstep.features.program.modules import meant_module
from misstep.features.program.program import UNWRITABLE, Program
from misstep.features.program.spelling import similar_names

_KINDS = {
    "str": "text",
    "int": "a number",
    "float": "a decimal number",
    "bool": "True or False",
    "list": "a list",
    "tuple": "a tuple",
    "dict": "a dictionary",
    "set": "a set",
    "NoneType": "None",
    "function": "a function",
    "builtin_function_or_method": "a function",
    "type": "a type",
    "map": "a one-pass iterator",
}
_NOT_INDEXABLE_VARIANTS = {
    **dict.fromkeys(("map", "zip", "set", "dict_keys", "dict_values", "dict_items"), "unordered"),
    **dict.fromkeys(("function", "builtin_function_or_method"), "function"),
    "NoneType": "none",
}
_LONGEST_QUOTE = 40
_GIVES_NONE = frozenset(
    {"add", "append", "clear", "extend", "insert", "remove", "reverse", "shuffle", "sort", "update"}
)


@dataclass
class _RaisingLine:
    """The line that raised an exception, and the match of a rule's pattern in the exception's message."""

    program: Program
    line: int | None
    found: re.Match[str]

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return [node for node in _walk_to(self.program.tree, self.line) if getattr(node, "lineno", None) == self.line]

    def only(self, candidates: list[ast.expr], otherwise: str) -> str:
        """The code at fault, if the line has just one candidate for it."""
        texts = {ast.unparse(node) for node in candidates}
        return f"`{text}`" if len(texts) == 1 and len(text := texts.pop()) <= _LONGEST_QUOTE else otherwise

    def subscripts(self) -> list[ast.Subscript]:
        return [n for n in self.nodes if isinstance(n, ast.Subscript) and not isinstance(n.slice, ast.Slice)]

    def indexed(self, otherwise: str) -> str:
        return self.only([node.value for node in self.subscripts()], otherwise)


def _walk_to(tree: ast.AST | None, line: int | None) -> Iterator[ast.AST]:
    pending = [tree] if tree and line else []
    while pending:
        node = pending.pop()
        if not isinstance(node, ast.stmt) or node.lineno <= (line or 0) <= (node.end_lineno or 0):
            yield node
            pending += ast.iter_child_nodes(node)


def _kind(name: str) -> str:
    return _KINDS.get(name, f"a `{name}`")


def _undefined(raised: _RaisingLine) -> Advice:
    name = raised.found[1]
    index = raised.program.index
    bound = index.bound_names
    written = name in index.reads or name in bound
    if raised.line is None:
        if near := similar_names(name, bound):
            return advise("missing-function", "misspelt", name=name, written=near[0])
        return advise("missing-function", name=name)
    if not written:
        return advise("eval-of-text", "word", name=name)
    if lacking := raised.program.import_lacking(name, raised.line):
        variant = "member" if lacking.startswith("from ") else ""
        return advise("missing-import", variant, name=name, module=lacking.split()[1])
    advice = explain_undefined(name, bound, index, raised.line)
    if name in bound and advice.cause != "missing-self":
        return explain_deleted(name, index, raised.line) or advise("used-before-set", name=name)
    return advice


def _unbound_local(raised: _RaisingLine) -> Advice:
    name = raised.found[1]
    deleted = explain_deleted(name, raised.program.index, raised.line) if raised.line else None
    return deleted or advise("used-before-set", "local-before-set", name=name)


def _kept_none(raised: _RaisingLine) -> Advice | None:
    """For a line that reads a variable whose last value came from a call such as `items.sort()`."""
    index = raised.program.index
    if raised.line is None:
        return None
    for use in (node for node in raised.nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)):
        targets = (node for node in index.bindings_of(use) if isinstance(node, ast.Name))
        last = max((node for node in targets if node.lineno <= raised.line), key=lambda node: node.lineno, default=None)
        match index.parent[last] if last else None:
            case ast.Assign(value=ast.Call(func=ast.Attribute(attr=method)), lineno=line) if method in _GIVES_NONE:
                variant = "sorted" if method == "sort" else "no-result"
                return advise("none-as-value", variant, name=use.id, method=method, line=line)
    return None


def _index_not_integer(raised: _RaisingLine) -> Advice:
    kind = raised.found[1]
    if kind == "tuple" and any(isinstance(node.slice, ast.Tuple) for node in raised.subscripts()):
        return advise("whole-number-needed", "pair")
    return advise("whole-number-needed", "text-index" if kind == "str" else "index-not-integer", kind=_kind(kind))


def _text_plus_number(raised: _RaisingLine) -> Advice:
    """Beside quoted text, the number is the one to convert. The exception's message tells which side it is on."""
    sums = [node for node in raised.nodes if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add)]
    quotes = [
        side
        for node in sums
        for side in (node.left, node.right)
        if isinstance(side, ast.JoinedStr) or (isinstance(side, ast.Constant) and isinstance(side.value, str))
    ]
    if not quotes:
        return advise("text-plus-number", "either", text="the text", number="the number")
    number_is_right = "concatenate" in raised.found[0]
    sides = [node.right if number_is_right else node.left for node in sums]
    numbers = [side for side in sides if side not in quotes and side not in sums]
    return advise("text-plus-number", number=raised.only(numbers, "the number"))


def _operands(raised: _RaisingLine) -> Advice:
    written, left, right = raised.found.groups()
    operator, kind, other = written.split()[0], _kind(left), _kind(right)
    is_comparison = operator in ("<", "<=", ">", ">=")
    if "NoneType" in (left, right):
        return advise("none-as-value", "result", operator=operator, kind=kind, other=other)
    if "str" in (left, right) and {left, right} <= {"str", "int", "float"}:
        cause = "text-compared-with-number" if is_comparison else "arithmetic-on-text"
        return advise(cause, "input", operator=operator, kind=kind, other=other)
    return advise("wrong-operands", operator=operator, kind=kind, other=other)


def _not_callable(raised: _RaisingLine) -> Advice:
    called = [node.func for node in raised.nodes if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)]
    source = raised.program.source
    for name in (node.id for node in called):
        if hasattr(builtins, name) and re.search(rf"\b{name}\s*=[^=]", source):
            return advise("shadowed-builtin", name=name)
    own = [node for node in called if not hasattr(builtins, node.id)]
    is_only_call = len(own) == sum(isinstance(node, ast.Call) for node in raised.nodes) - (len(called) - len(own))
    return advise(
        "not-callable", what=raised.only(list(own) if is_only_call else [], "something"), kind=_kind(raised.found[1])
    )


def _not_subscriptable(raised: _RaisingLine) -> Advice:
    variant = _NOT_INDEXABLE_VARIANTS.get(raised.found[1], "")
    return advise("not-indexable", variant, what=raised.indexed("a value"), kind=_kind(raised.found[1]))


def _no_attribute(raised: _RaisingLine) -> Advice:
    kind, name = raised.found.groups()
    owners = [node.value for node in raised.nodes if isinstance(node, ast.Attribute) and node.attr == name]
    owner = raised.only(owners, "a value")
    if raised.found.string.startswith("module "):
        return advise("no-such-attribute", "module", module=kind, name=name)
    if kind == "NoneType":
        return advise("none-as-value", name=name, what=owner)
    if near := similar_names(name, dir(getattr(builtins, kind, object))):
        return advise("no-such-attribute", "misspelt", name=name, what=owner, kind=_kind(kind), meant=near[0])
    return advise("no-such-attribute", name=name, what=owner, kind=_kind(kind))


def _bad_number(raised: _RaisingLine) -> Advice:
    text = raised.found[1][:_LONGEST_QUOTE]
    if re.fullmatch(r"'-?\d+\.\d*'", text):
        return advise("decimal-to-int", text=text)
    if re.search(r"\w[ ,]+-?\w|[\[\]]", text):
        return advise("input-not-split", text=text)
    return advise("not-a-number", text=text)


def _index(raised: _RaisingLine) -> Advice:
    if "assignment" in raised.found.string:
        return advise("index-out-of-range", "store-past-end", what=raised.indexed("a list"))
    return advise("index-out-of-range", what=raised.only(list(raised.subscripts()), "an item"))


def _key(raised: _RaisingLine) -> Advice:
    key = raised.found.string[:_LONGEST_QUOTE]
    variant = "" if key else "unquoted"
    return advise("missing-key", variant, key=key, what=raised.indexed("a dictionary or set"))


def _unhashable(raised: _RaisingLine) -> Advice:
    kind = raised.found["kind"]
    classes = (node for node in raised.program.index.all(ast.ClassDef) if node.name == kind)
    compares = any((node, "__eq__") in raised.program.index.bindings for node in classes)
    return advise("unhashable", "own-class" if compares else "", kind=_kind(kind))


def _missing_module(raised: _RaisingLine) -> Advice:
    meant = meant_module(name := raised.found["name"])
    return advise("no-such-module", "misspelt-module" if meant else "", name=name, meant=meant)


def _from_groups(cause: str, variant: str = "") -> Callable[[_RaisingLine], Advice]:
    """A rule whose message's fields are the pattern's named groups. The group `kind` holds the name of a type."""

    def rule(raised: _RaisingLine) -> Advice:
        fields = raised.found.groupdict()
        if "kind" in fields:
            fields["kind"] = _kind(fields["kind"])
        return advise(cause, variant, **fields)

    return rule


# For each exception, patterns for its message and their rules. The first match wins.
_RULES: dict[str, list[tuple[str, Callable[[_RaisingLine], Advice]]]] = {
    "NameError": [(r"'(\w+)'", _undefined)],
    "UnboundLocalError": [(r"'(\w+)'", _unbound_local)],
    "TypeError": [
        (r'concatenate str \(not "(?:int|float)|for \+=?: \'(?:int|float)\' and \'str', _text_plus_number),
        (r"operand type\(s\) for (.+): '(\w+)' and '(\w+)'", _operands),
        (r"'(\S+)' not supported between instances of '(\w+)' and '(\w+)'", _operands),
        (r'concatenate \w+ \(not "(?P<kind>\w+)', _from_groups("wrong-operands", "joined")),
        (r"as left operand, not (?P<kind>\w+)", _from_groups("wrong-operands", "in-text")),
        (r"multiply sequence|during string formatting", _from_groups("arithmetic-on-text")),
        (r"'(\w+)' object is not callable", _not_callable),
        (r"'(\w+)' object is not subscriptable", _not_subscriptable),
        (r"'NoneType' has no len", _from_groups("no-length", "none")),
        (
            r"NoneType'? (?:object )?is not (?:a container or )?iterable|non-iterable NoneType",
            _from_groups("not-iterable", "none"),
        ),
        (r"'(?P<kind>\w+)' (?:object )?is not (?:a container or )?iterable", _from_groups("not-iterable")),
        (r"non-iterable (?P<kind>\w+)", _from_groups("not-iterable", "unpacked")),
        (r"type '(?P<kind>\w+)' has no len", _from_groups("no-length")),
        (r"indices must be integers.* not '?(\w+)", _index_not_integer),
        (
            r"'(?P<kind>\w+)' object cannot be interpreted as an integer",
            _from_groups("whole-number-needed", "not-an-integer"),
        ),
        (r"'(?P<kind>\w+)' object does(?: not|n't) support item", _from_groups("changes-immutable")),
        (r"argument must be a string.* not '(?P<kind>\w+)'", _from_groups("bad-conversion", "converts-a-collection")),
        (r"expected str instance, (?P<kind>\w+)", _from_groups("joins-non-text")),
        (r"unhashable type: '(?P<kind>\w+)'", _unhashable),
        (r"(?P<name>\w+)(?:\(\) (?:missing|takes|got)| expected \w)", _from_groups("wrong-arguments")),
        (r"(?:must be real number, not |for abs\(\): ')(?P<kind>\w+)", _from_groups("number-needed", "unnamed")),
        (r"must be str(?: or None)?, not (?P<kind>\w+)", _from_groups("text-needed", "unnamed")),
        (r"for format string|format: a", _from_groups("bad-format")),
    ],
    "AttributeError": [(r"'([\w.]+)' (?:object )?has no attribute '(\w+)'", _no_attribute)],
    "ValueError": [
        (r"(?:with base \d+|string to float): (.*)", _bad_number),
        (r"(?P<amount>too many|not enough) values", _from_groups("wrong-count-unpacked")),
        (r"empty separator", _from_groups("empty-separator")),
        (r"empty", _from_groups("empty-sequence")),
        (r"not in list|not found", _from_groups("value-not-found")),
        (r"range\(\) arg 3", _from_groups("zero-step")),
        (r"format code|incomplete format|format character", _from_groups("bad-format")),
    ],
    "IndexError": [(r"empty", _from_groups("empty-sequence", "pop")), (r"", _index)],
    "KeyError": [(r"", _key)],
    "EOFError": [(r"", _from_groups("reads-too-much"))],
    "RecursionError": [(r"", _from_groups("endless-recursion"))],
    "ZeroDivisionError": [(r"", _from_groups("division-by-zero"))],
    "SyntaxError": [(r"", _from_groups("eval-of-text"))],
    "ModuleNotFoundError": [
        (r"'(?P<module>[\w.]+)\.(?P<name>\w+)'; .* is not a package", _from_groups("no-such-module", "member")),
        (r"'(?P<name>[\w.]+)'", _missing_module),
    ],
    "ImportError": [(r"import name '(?P<name>\w+)' from '(?P<module>[\w.]+)'", _from_groups("no-such-import"))],
    "NotImplementedError": [(r"", _from_groups("not-written"))],
    "AssertionError": [(r"", _from_groups("failed-assertion"))],
}


def explain(program: Program, line: int | None, exception: str, message: str) -> Advice:
    """The advice for an exception with this name and message, raised on this line."""
    for pattern, rule in _RULES.get(exception, ()):
        if found := re.search(pattern, message):
            try:
                raised = _RaisingLine(program, line, found)
                return (_kept_none(raised) if "NoneType" in message else None) or rule(raised)
            except UNWRITABLE:
                break
    if exception == "SystemExit" and "exit status" in message:
        return advise("uncaught-exception", "exits")
    name = exception.removeprefix("__main__.")
    return advise("uncaught-exception", "detailed" if message else "", exception=name, detail=message)
