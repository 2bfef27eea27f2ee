"""Turns an exception, and the line that raised it, into a cause and a sentence for a beginner."""

import ast
import builtins
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from misstep.features.core.program import UNWRITABLE, Program
from misstep.features.core.scopes import scopes_of
from misstep.features.core.spelling import similar_names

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
_CONSTANTS = {"true": "True", "false": "False", "null": "None", "none": "None"}
_MODULES = ("math", "sys", "re", "random", "collections", "itertools", "functools", "ast", "string", "heapq")

Explanation = tuple[str, str]


@dataclass
class _Scene:
    program: Program
    line: int | None
    found: re.Match[str]

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return [node for node in _walk_to(self.program.tree, self.line) if getattr(node, "lineno", None) == self.line]

    def only(self, candidates: list[ast.expr], otherwise: str) -> str:
        """The code at fault, if the line has just one candidate for it."""
        texts = {ast.unparse(node) for node in candidates}
        return f"`{text}`" if len(texts) == 1 and len(text := texts.pop()) <= 40 else otherwise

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


def _is_text(node: ast.expr) -> bool:
    match node:
        case ast.Constant(str()) | ast.JoinedStr() | ast.Call(ast.Name("str" | "input")):
            return True
        case ast.BinOp(left, ast.Add(), right):
            return _is_text(left) or _is_text(right)
    return False


def _undefined(scene: _Scene) -> Explanation:
    name = scene.found[1]
    scopes = scopes_of(scene.program.tree or ast.Module([], []))
    bound = scopes.bound_names
    written = name in scopes.reads or name in bound
    close = similar_names(name, sorted(bound))
    if scene.line is None:
        hint = f"rename `{close[0]}`" if close else "define it with exactly that name"
        return "missing-function", f"does not define `{name}`, which the test uses: {hint}"
    if not written:
        return "eval-of-text", f"evaluates the text `{name}` as if it were code: use input() without eval() for text"
    if name in bound:
        return "used-before-set", f"uses `{name}` where it has no value yet: set or define it earlier, on every path"
    if name in _CONSTANTS:
        return "misspelt-name", f"uses `{name}`, which Python spells `{_CONSTANTS[name]}`"
    if name in _MODULES:
        return "missing-import", f"uses `{name}` without importing it: add `import {name}` at the top"
    if close := close or similar_names(name, dir(builtins)):
        return "misspelt-name", f"uses `{name}`, which is not defined: did you mean `{close[0]}`?"
    return (
        "undefined-name",
        f"uses `{name}`, which is not defined: give it a value, import it, or quote it if it is text",
    )


def _text_plus_number(scene: _Scene) -> Explanation:
    sums = [node for node in scene.nodes if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add)]
    joined = [b for node in sums for a, b in ((node.left, node.right), (node.right, node.left)) if _is_text(a)]
    if numbers := [node for node in joined if not _is_text(node)]:
        return "text-plus-number", f"joins text and a number: convert {scene.only(numbers, 'the number')} with str()"
    return "text-plus-number", "adds text and a number: convert the text with int(), or the number with str()"


def _operands(scene: _Scene) -> Explanation:
    operator, left, right = scene.found.groups()
    what = f"uses `{operator.split()[0]}` on {_kind(left)} and {_kind(right)}"
    if "NoneType" in (left, right):
        return "none-as-value", f"{what}: a function without `return` gives None"
    if "str" in (left, right) and {left, right} <= {"str", "int", "float"}:
        cause = "text-compared-with-number" if operator[0] in "<>" else "arithmetic-on-text"
        return cause, f"{what}: input() gives text, so convert it with int() or float()"
    return "wrong-operands", f"{what}, which do not go together: check what each side holds"


def _not_callable(scene: _Scene) -> Explanation:
    called = [node.func for node in scene.nodes if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)]
    source = scene.program.source
    for name in (node.id for node in called):
        if hasattr(builtins, name) and re.search(rf"\b{name}\s*=[^=]", source):
            return "shadowed-builtin", f"calls `{name}`, but a variable has taken that name: rename the variable"
    what = scene.only(list(called), "something")
    return "not-callable", f"calls {what}, which is {_kind(scene.found[1])}: use [ ] to index, or * to multiply"


def _not_subscriptable(scene: _Scene) -> Explanation:
    kind = scene.found[1]
    mend = {
        "map": "wrap it in list() first",
        "NoneType": "methods such as sort() and append() give None",
        "function": "call it with ( )",
        "builtin_function_or_method": "call it with ( )",
    }.get(kind, "only lists, text, tuples and dictionaries take [ ]")
    return "not-indexable", f"indexes {scene.indexed('a value')}, which is {_kind(kind)}: {mend}"


def _no_attribute(scene: _Scene) -> Explanation:
    kind, name = scene.found.groups()
    owners = [node.value for node in scene.nodes if isinstance(node, ast.Attribute) and node.attr == name]
    owner = scene.only(owners, "a value")
    if kind == "NoneType":
        return (
            "none-as-value",
            f"uses `.{name}` on {owner}, which is None: methods such as append() and sort() give None",
        )
    close = similar_names(name, dir(getattr(builtins, kind, object)))
    mend = f"did you mean `.{close[0]}`?" if close else "check the name, and what the value holds"
    return "no-such-attribute", f"uses `.{name}` on {owner}, but {_kind(kind)} has none: {mend}"


def _bad_number(scene: _Scene) -> Explanation:
    text = scene.found[1][:40]
    if re.fullmatch(r"'-?\d+\.\d*'", text):
        return "decimal-to-int", f"gives int() the text {text}, which has a decimal point: use float()"
    if re.search(r"\w[ ,]+-?\w|[\[\]]", text):
        return "input-not-split", f"converts {text} as one number: split the line as the input is laid out"
    return "not-a-number", f"converts {text}, which is not a number: check what is read and how it is split"


def _index(scene: _Scene) -> Explanation:
    if "assignment" in scene.found.string:
        return "store-past-end", f"stores past the end of {scene.indexed('a list')}: use append() to make a list longer"
    what = scene.only(list(scene.subscripts()), "an item")
    return "index-out-of-range", f"asks for {what}, which is not there: indexes run from 0 to the length minus 1"


def _key(scene: _Scene) -> Explanation:
    key, where = scene.found.string[:40], scene.indexed("a dictionary or set")
    return "missing-key", f"looks for the key {key} in {where}, which lacks it: test with `in` first, or use get()"


def _says(cause: str, sentence: str) -> Callable[[_Scene], Explanation]:
    """{0} is the pattern's first group, and {kind} the same as a kind of value."""

    def explain(scene: _Scene) -> Explanation:
        groups = [group or "" for group in scene.found.groups()]
        return cause, sentence.format(*groups, kind=_kind(groups[0]) if groups else "")

    return explain


_RULES: dict[str, list[tuple[str, Callable[[_Scene], Explanation]]]] = {
    "NameError": [(r"'(\w+)'", _undefined)],
    "UnboundLocalError": [
        (
            r"'(\w+)'",
            _says(
                "local-before-set",
                "uses `{0}` before this function has set it: set it first on every path, or declare it `global`",
            ),
        ),
    ],
    "TypeError": [
        (r'concatenate str \(not "(?:int|float)|for \+=?: \'(?:int|float)\' and \'str', _text_plus_number),
        (r"operand type\(s\) for (.+): '(\w+)' and '(\w+)'", _operands),
        (r"'(\S+)' not supported between instances of '(\w+)' and '(\w+)'", _operands),
        (
            r'concatenate \w+ \(not "(\w+)',
            _says("wrong-operands", "joins {kind} to another kind of value with `+`: convert it, or use append()"),
        ),
        (
            r"multiply sequence|during string formatting",
            _says("arithmetic-on-text", "does arithmetic on text or a list: convert it with int() or float() first"),
        ),
        (r"'(\w+)' object is not callable", _not_callable),
        (r"'(\w+)' object is not subscriptable", _not_subscriptable),
        (
            r"'(\w+)' (?:object )?is not iterable",
            _says("not-iterable", "goes through {kind} as if it were a list: to count, use range()"),
        ),
        (
            r"non-iterable (\w+)",
            _says("wrong-count-unpacked", "unpacks {kind} into several variables: give one value for each"),
        ),
        (
            r"type '(\w+)' has no len",
            _says("no-length", "asks for the length of {kind}: convert it with list() or str() first"),
        ),
        (
            r"indices must be integers.* not '?(\w+)",
            _says("index-not-integer", "uses {kind} as an index: an index is a whole number, so use int() or `//`"),
        ),
        (
            r"'(\w+)' object cannot be interpreted as an integer",
            _says("not-an-integer", "gives {kind} where a whole number is needed: use int(), len() or `//`"),
        ),
        (
            r"'(\w+)' object does(?: not|n't) support item",
            _says(
                "changes-immutable", "changes part of {kind}, which cannot be changed: build a new one, or use a list"
            ),
        ),
        (
            r"argument must be a string.* not '(\w+)'",
            _says("converts-a-collection", "converts {kind} to one number: convert each item by itself"),
        ),
        (
            r"expected str instance, (\w+)",
            _says("joins-non-text", "gives join() {kind} among its items: convert them with map(str, ...)"),
        ),
        (r"unhashable type: '(\w+)'", _says("unhashable", "uses {kind} as a key or in a set: use a tuple")),
        (
            r"(\w+)\(\) (?:missing|takes|got)|(\w+) expected \w",
            _says("wrong-arguments", "calls `{0}{1}` with the wrong arguments: compare the call with the definition"),
        ),
    ],
    "AttributeError": [(r"'([\w.]+)' (?:object )?has no attribute '(\w+)'", _no_attribute)],
    "ValueError": [
        (r"(?:with base \d+|string to float): (.*)", _bad_number),
        (
            r"(too many|not enough) values",
            _says(
                "wrong-count-unpacked",
                "gets {0} values for its variables: check the separator and how many values there are",
            ),
        ),
        (r"empty", _says("empty-sequence", "is given something empty: handle that case first")),
        (
            r"not in list|not found",
            _says("value-not-found", "looks for a value that is not there: test with `in` first"),
        ),
    ],
    "IndexError": [
        (r"empty", _says("empty-sequence", "takes an item from an empty list: check that it has one first")),
        (r"", _index),
    ],
    "KeyError": [(r"", _key)],
    "EOFError": [
        (
            r"",
            _says(
                "reads-too-much",
                "reads after the input has ended: call input() once a line, and split() values that share one",
            ),
        )
    ],
    "RecursionError": [
        (r"", _says("endless-recursion", "calls itself without end: add a base case that every call moves towards"))
    ],
    "ZeroDivisionError": [(r"", _says("division-by-zero", "divides by zero: handle that case before dividing"))],
    "SyntaxError": [
        (
            r"",
            _says(
                "eval-of-text",
                "evaluates input that is not a Python expression: use split() and int() in place of eval()",
            ),
        )
    ],
    "ModuleNotFoundError": [
        (r"'([\w.]+)'", _says("no-such-module", "imports `{0}`, which does not exist: check its spelling"))
    ],
    "AssertionError": [
        (r"", _says("failed-assertion", "asserts something that is not true: correct the code or the assertion"))
    ],
}


def explain(program: Program, line: int | None, exception: str, message: str) -> Explanation:
    """A cause, and a sentence that follows "line 4 "."""
    for pattern, rule in _RULES.get(exception, ()):
        if found := re.search(pattern, message):
            try:
                return rule(_Scene(program, line, found))
            except UNWRITABLE:
                break
    cause = re.sub(r"(?<=[a-z])(?=[A-Z])|\.", "-", exception).lower()
    return cause, f"raises {exception}" + (f" ({message})" if message else "") + ": check the values that it uses"
