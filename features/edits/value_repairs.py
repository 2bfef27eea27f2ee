"""Repairs for values of the wrong type, and for methods, indexes and keys that are not there."""

import ast
import json
import math
import random
import re
from collections.abc import Iterator

from misstep.features.edits.draft import Change, Draft
from misstep.features.edits.name_repairs import BUILTINS, likely_spellings
from misstep.features.program.edit import Splices
from misstep.features.program.nodes import called_name, method, names_in
from misstep.features.program.spelling import similar_names

_FOREIGN_METHODS = {
    "add": "append", "push": "append", "append": "add", "iteritems": "items", "load": "loads", "loads": "load",
}  # fmt: skip
_TURTLE = "forward backward left right penup pendown goto circle color speed setheading begin_fill end_fill"
_METHODS = sorted(
    {name for kind in (str, list, dict, set, math, random, json) for name in dir(kind) if name[0] != "_"}
    | {"read", "readline", "readlines", "write", "close", *_TURTLE.split()}
)
_EMPTY_VALUES = ("[]", "{}", "0", "''")
_FIRST_VALUE = re.compile(r"""\[\]|\{\}|\(\)|0|''|""|None""")


def conversions(draft: Draft) -> Iterator[Change]:
    """Text where a number is needed, and the reverse. The place where the value was made is the better one to mend."""
    is_about_text = bool(re.search(r"\bstr\b|sequence|formatting|^$", draft.complaint))
    for assignment in draft.assignments_read if is_about_text else ():
        value, line = assignment.value, assignment.lineno
        if method(value) == "split":
            splices = draft.layout.wrap([value], "list(map(int, ", "))")
            yield Change(splices, line, 7, "missing-call", "text")
        elif called_name(value) == "input":
            for rank, kind in enumerate(draft.reference.number_types):
                splices = draft.layout.wrap([value], f"{kind}(", ")")
                yield Change(splices, line, 9 - rank, "missing-call", "text", evident=not _joins_quoted_text(draft))
    reads = [one.value for one in draft.assignments_read if called_name(one.value) == "input"]
    for kind in draft.reference.number_types if is_about_text and len(reads) > 1 else ():
        splices = draft.layout.wrap(reads, f"{kind}(", ")")
        yield Change(splices, reads[0].lineno, 9.5, "missing-call", "text", evident=not _joins_quoted_text(draft))
    for assignment in draft.assignments_read:
        if called_name(assignment.value) in ("map", "filter", "zip", "reversed"):
            splices, name = draft.layout.wrap([assignment.value], "list(", ")"), called_name(assignment.value)
            yield Change(splices, assignment.lineno, 9, "missing-call", "lazy", name, evident=True)
    values = draft.values_on_line
    terms = [node for node in values if isinstance(draft.parent[node], ast.BinOp | ast.Compare | ast.AugAssign)]
    for group in [terms, *([value] for value in values)] if is_about_text else ():
        evident = _joins_quoted_text(draft) and group is terms
        yield Change(
            draft.layout.wrap(group, "str(", ")"),
            draft.line,
            4 + 6 * evident,
            "missing-call",
            "number",
            evident=evident,
        )
        if _joins_quoted_text(draft) and group is not terms:
            yield Change(
                draft.layout.wrap(group, "str(", ")"), draft.line, 10.5, "missing-call", "number", evident=True
            )
        for kind in ("int", "float"):
            yield Change(draft.layout.wrap(group, f"{kind}(", ")"), draft.line, 3.8, "missing-call", "text")
    for call in draft.nodes_on_line:
        if isinstance(call, ast.Call) and method(call) == "join" and call.args and is_about_text:
            splices = draft.layout.wrap(call.args[:1], "map(str, ", ")")
            yield Change(splices, draft.line, 9, "missing-call", "number", evident=True)


def _joins_quoted_text(draft: Draft) -> bool:
    sums = (node for node in draft.nodes_on_line if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add))
    return any(isinstance(getattr(side, "value", 0), str) for node in sums for side in (node.left, node.right))


def counting(draft: Draft) -> Iterator[Change]:
    """A list, its length and the range of its positions, taken for one another."""
    line, is_not_iterable = draft.line, bool(re.search("not iterable|^$", draft.complaint))
    for loop in draft.nodes_on_line + draft.all(ast.comprehension):
        if not isinstance(loop, ast.For | ast.comprehension) or loop.iter.lineno != line:
            continue
        items, text = loop.iter, draft.text(loop.iter)
        if isinstance(items, ast.Tuple) and isinstance(loop.target, ast.Tuple):
            yield Change(draft.put(items, f"zip({text.strip('()')})"), line, 9, "missing-call")
        if isinstance(items, ast.Call) and called_name(items) == "range":
            for bound in items.args:
                yield Change(draft.put(items, draft.text(bound)), line, 7, "item-or-position", "range-of-items")
        elif is_not_iterable:
            is_length = called_name(items) == "len"
            yield Change(draft.put(items, f"range({text})"), line, 9, "item-or-position", "count", evident=is_length)
            for counted in (f"range({text} + 1)", f"range(1, {text} + 1)"):
                yield Change(draft.put(items, counted), line, 6, "item-or-position", "count")
            yield Change(draft.put(items, f"str({text})"), line, 5, "missing-call", "number")
    for value in draft.values_on_line:
        outer = next(node for node in draft.ancestors(value) if not isinstance(node, ast.BinOp))
        weight = 8.5 if called_name(outer) == "range" else 4 if isinstance(outer, ast.Compare | ast.Slice) else 2.5
        if called_name(outer) != "len" and called_name(value) != "len":
            yield Change(draft.layout.wrap([value], "len(", ")"), line, weight, "item-or-position", "length")
        if isinstance(value, ast.Name) and called_name(draft.parent[value]) != "len":
            for counter in draft.counters_around(value):
                splices = draft.put(value, f"{value.id}[{counter}]") if counter != value.id else ()
                yield Change(splices, line, 4.5, "item-or-position", "whole", value.id)
    for call in draft.nodes_on_line:
        match call:
            case ast.Call(ast.Name("len" | "range" as name), [ast.BinOp(left, _, right)]):
                start, end = draft.layout.span(left)[1], draft.layout.span(right)[1]
                splices = draft.put(call, f"{name}({draft.text(left)}){draft.program.source[start:end]}")
                yield Change(splices, line, 7, "wrong-precedence")


def brackets(draft: Draft) -> Iterator[Change]:
    line = draft.line
    for node in draft.nodes_on_line:
        match node:
            case ast.Subscript(owner, index) if re.search("subscriptable|^$", draft.complaint):
                is_function = (
                    isinstance(owner, ast.Attribute) or draft.text(owner) in BUILTINS or draft.is_function(owner)
                )
                splices = draft.put(node, f"{draft.text(owner)}({draft.text(index)})")
                yield Change(splices, line, 9 if is_function else 3, "wrong-brackets", "square", evident=is_function)
            case ast.Subscript(owner, ast.Tuple([first, second])):
                for between in ("][", ":"):
                    splices = draft.put_between(first, second, between)
                    yield Change(splices, line, 8, "wrong-brackets", "comma")
            case ast.Call(owner, [item]) if re.search("callable|^$", draft.complaint):
                if draft.text(owner) not in BUILTINS and not (draft.is_function(owner) or method(node)):
                    end = draft.layout.span(owner)[1]
                    end = draft.program.source.index("(", end)
                    is_number = isinstance(owner, ast.Constant | ast.BinOp) or bool(
                        re.search("'(int|float)'", draft.complaint)
                    )
                    yield Change(
                        draft.put_at(end, end, " * "),
                        line,
                        8 if is_number else 3,
                        "wrong-brackets",
                        "product",
                        evident=is_number,
                    )
                    splices = draft.put(node, f"{draft.operand(owner)}[{draft.text(item)}]")
                    yield Change(splices, line, 7, "wrong-brackets", "round", evident=not is_number)
            case ast.BinOp(left, ast.Mult(), right) if "function" in draft.complaint:
                last = left.right if isinstance(left, ast.BinOp) else left
                yield Change(draft.put_between(last, right, ""), line, 6, "wrong-brackets", "star")
    for node in [*draft.nodes_on_line, *(one.value for one in draft.assignments_read)]:
        is_callable = isinstance(node, ast.Attribute) or (isinstance(node, ast.Name) and draft.is_function(node))
        is_parameter = isinstance(node, ast.Name) and "function" in draft.complaint and node in draft.values_on_line
        if (is_callable or is_parameter) and getattr(draft.parent[node], "func", None) is not node:
            assert isinstance(node, ast.expr)
            for argument in ["", *draft.counters_around(node)]:
                splices = draft.layout.wrap([node], "", f"({argument})")
                yield Change(splices, node.lineno, 5, "function-not-called")


def containers(draft: Draft) -> Iterator[Change]:
    """A variable that starts as the wrong kind of value, or that is added to in the wrong way."""
    for assignment in draft.assignments_read:
        if _FIRST_VALUE.fullmatch(draft.text(assignment.value)):
            for empty in _EMPTY_VALUES:
                name = draft.text(assignment.targets[0])
                yield Change(draft.put(assignment.value, empty), assignment.lineno, 6.5, "wrong-constant", "kind", name)
    for node in draft.nodes_on_line:
        match node:
            case ast.AugAssign(target, ast.Add(), item) | ast.Assign([target], ast.BinOp(_, ast.Add(), item)):
                splices = draft.put(node, f"{draft.text(target)}.append({draft.text(item)})")
                yield Change(splices, draft.line, 6.5, "wrong-operands", "item-added")
            case ast.Assign([ast.Subscript(owner)], item) if draft.exception == "IndexError":
                splices = draft.put(node, f"{draft.text(owner)}.append({draft.text(item)})")
                yield Change(splices, draft.line, 7, "index-out-of-range", "tried")
            case ast.Expr(ast.Call(ast.Attribute(owner, "append"), [item])):
                whole, part = draft.text(owner), draft.text(item)
                yield Change(draft.put(node, f"{part}.append({whole})"), draft.line, 5, "wrong-expression", "order")
                yield Change(draft.put(node, f"{whole} += {part}"), draft.line, 5, "wrong-function", name="append")


def wrong_attribute(draft: Draft) -> Iterator[Change]:
    named = re.findall(r"attribute '(\w+)'", draft.complaint)
    own = [*draft.index.stored_attributes, *(node.name for node in draft.all(ast.FunctionDef))]
    for node in draft.nodes_on_line:
        if not isinstance(node, ast.Attribute) or (named and node.attr not in named):
            continue
        known = [*sorted(own), *_METHODS]
        near = [] if node.attr in known else similar_names(node.attr, known)
        others = [*likely_spellings(node.attr, known), *filter(None, [_FOREIGN_METHODS.get(node.attr)])]
        if "dict" in draft.complaint:
            others += ["keys", "values", "items"]
        for name in dict.fromkeys([*near, *others, *sorted(draft.index.stored_attributes)]):
            splices = _attribute_renamed(draft, node.attr, name)
            weight = 10 if name in near[:1] else 6 if name in others else 4
            variant = "misspelt" if name in near else "method"
            yield Change(splices, node.lineno, weight, "wrong-name", variant, evident=name in near[:1])
        owner, call = draft.text(node.value), draft.parent[node]
        if node.attr in ("len", "length", "size", "sum", "max", "min"):
            whole = call if isinstance(call, ast.Call) and call.func is node else node
            function = node.attr if node.attr in BUILTINS else "len"
            yield Change(draft.put(whole, f"{function}({owner})"), node.lineno, 9, "wrong-name", "method", evident=True)
        for statement in draft.all(ast.ImportFrom):
            if statement.module == owner and [alias.name for alias in statement.names] == [owner]:
                splices = draft.put(statement, f"import {owner}")
                yield Change(splices, statement.lineno, 11, "missing-import", "namesake", owner, evident=True)


def _attribute_renamed(draft: Draft, old: str, new: str) -> Splices:
    """Everywhere if no value has it, and otherwise on the failing line alone."""
    nodes = [node for node in draft.all(ast.Attribute) if node.attr == old]
    ends = [draft.layout.span(node)[1] for node in nodes if old not in _METHODS or node.lineno == draft.line]
    return tuple(splice for end in ends for splice in draft.put_at(end - len(old), end, new))


def index_too_far(draft: Draft) -> Iterator[Change]:
    lookups = [node for node in draft.nodes_on_line if isinstance(node, ast.Subscript)]
    indexes = {name for lookup in lookups for name in names_in(lookup.slice)}
    for loop in draft.enclosing(ast.While):
        for test in ast.walk(loop.test):
            match test:
                case ast.Compare(ast.Name(name) as left, [ast.LtE()], [right]) if name in indexes:
                    splices, evident = draft.put_between(left, right, "<"), called_name(right) == "len"
                    yield Change(splices, loop.lineno, 10, "bound-off-by-one", "test", evident=evident)
                case ast.Compare(ast.Name(name), [ast.Lt()], [right]) if name in indexes:
                    yield Change(draft.layout.wrap([right], "", " - 1"), loop.lineno, 9, "bound-off-by-one")
    for counted in draft.enclosing(ast.For):
        match counted.iter:
            case ast.Call(ast.Name("range"), [stop] | [_, stop]) if set(names_in(counted.target)) & indexes:
                for splices in list(draft.one_more_and_less(stop))[-1:]:
                    yield Change(splices, counted.lineno, 9, "bound-off-by-one", "range-end")
    for assignment in draft.assignments_read:
        value, name = assignment.value, draft.text(assignment.targets[0])
        if called_name(value) == "len":
            yield Change(draft.layout.wrap([value], "", " - 1"), assignment.lineno, 7, "wrong-constant", "start", name)
        elif isinstance(value, ast.BinOp) and isinstance(value.left, ast.List):
            splices = draft.put(value.right, f"({draft.text(value.right)} + 1)")
            yield Change(splices, assignment.lineno, 6, "bound-off-by-one")
    for lookup in lookups:
        for splices in list(draft.one_more_and_less(lookup.slice))[-1:]:
            yield Change(splices, draft.line, 5, "bound-off-by-one", "index")
        owner, index = draft.text(lookup.value), draft.text(lookup.slice)
        check = f"len({owner}) > 0" if index in ("0", "-1") else f"{index} < len({owner})"
        headers: list[ast.If | ast.While] = [*draft.enclosing(ast.If), *draft.enclosing(ast.While)]
        for guarded in headers:
            if guarded.lineno == draft.line or (isinstance(guarded, ast.While) and index not in ("0", "-1")):
                rest = draft.operand(guarded.test) if isinstance(guarded.test, ast.BoolOp) else draft.text(guarded.test)
                splices = draft.put(guarded.test, f"{check} and {rest}")
                yield Change(splices, guarded.lineno, 2.5, "index-out-of-range", "unchecked", owner)


def missing_key(draft: Draft) -> Iterator[Change]:
    line = draft.line
    for node in draft.nodes_on_line:
        match node:
            case ast.AugAssign(ast.Subscript(owner, key) as target, ast.Add(), value):
                for default in ("0", "[]"):
                    got = f"{draft.text(owner)}.get({draft.text(key)}, {default})"
                    splices = draft.put(node, f"{draft.text(target)} = {got} + {draft.operand(value)}")
                    yield Change(splices, line, 6, "missing-key", "tried")
            case ast.Subscript(owner, key, ast.Load()):
                is_appended_to = getattr(draft.parent[node], "attr", "") == "append"
                getter, default = ("setdefault", "[]") if is_appended_to else ("get", "0")
                splices = draft.put(node, f"{draft.text(owner)}.{getter}({draft.text(key)}, {default})")
                yield Change(splices, line, 6 if is_appended_to else 4.5, "missing-key", "tried")
