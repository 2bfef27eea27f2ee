"""A teacher's example tests as plain cases, since the dry run does not start pytest.

Each check becomes a case of its own, which repeats what the test did before it and prints the value that is checked. A
test is followed as far as it is understood: a later check may need what an unknown statement, name or fixture sets up.
"""

import ast
import builtins
import copy
import sys
from collections.abc import Iterator, Mapping, Sequence

from misstep.features.program.nodes import last_name, names_bound_in, text_of
from misstep.features.program.program import UNWRITABLE, Program
from misstep.features.program.submission import Case

_CLAIMS = {
    "assertEqual": "{} == {}", "assert_equal": "{} == {}", "assertIs": "{} == {}", "assertListEqual": "{} == {}",
    "assertDictEqual": "{} == {}", "assertNotEqual": "{} != {}", "assertIn": "{} in {}", "assertNotIn": "{} not in {}",
    "assertTrue": "{}", "assertFalse": "not {}", "assertIsNone": "{} == None", "assertIsInstance": "isinstance({}, {})",
    "assertAlmostEqual": "round({} - {}, 7) == 0",
}  # fmt: skip
_HARMLESS_PARAMETERS = {"self", "monkeypatch"}

Outer = Mapping[str, ast.stmt | None]
"""The names at the top of a test file, each with the statement that a case needs for it, or None if none would do."""


def plain_examples(source: str, module: str, *, all_are_examples: bool) -> Iterator[Case]:
    """From a file of tests, of which the examples have that word in their name, or in their class's."""
    tree = Program(source).tree
    if tree is None:
        return
    outer = _outer_names(tree, module)
    parents: list[ast.Module | ast.ClassDef] = [tree, *(node for node in tree.body if isinstance(node, ast.ClassDef))]
    for parent in parents:
        in_example = all_are_examples or "example" in getattr(parent, "name", "").lower()
        functions = {node.name: node for node in parent.body if isinstance(node, ast.FunctionDef)}
        before = [line for name in ("setUp", "setup_method") if name in functions for line in functions[name].body]
        for name, test in functions.items():
            is_plain = not test.decorator_list and {one.arg for one in test.args.args} <= _HARMLESS_PARAMETERS
            if name.startswith("test") and is_plain and (in_example or "example" in name.lower()):
                yield from leading_checks([*before, *test.body], module, outer)


def leading_checks(test: Sequence[ast.stmt], module: str, outer: Outer | None = None) -> Iterator[Case]:
    """`module` is the program's, whose names a case uses bare."""
    setup: list[ast.stmt] = []
    try:
        for statement in test:
            match statement:
                case ast.Expr(ast.Constant()) | ast.ImportFrom("nose.tools"):
                    continue
            statement = _Bare(module).visit(copy.deepcopy(statement))
            shown, expected, effect = _check(statement) or ("", "", statement)
            needed = _needed([*setup, *(_statements(shown) or [effect])], outer or {})
            if needed is None or not (shown or isinstance(statement, ast.Assign | ast.AugAssign | ast.Expr)):
                return
            if shown:
                yield Case(call="\n".join([*map(ast.unparse, (*needed, *setup)), shown]), expected=expected)
            if not shown or (setup and any(isinstance(node, ast.Call) for node in ast.walk(effect))):
                setup.append(effect)  # a call in a check may change what was set up
    except UNWRITABLE:
        return


def _check(statement: ast.stmt) -> tuple[str, str, ast.stmt] | None:
    """The code that shows what a statement checks, what it must print, and the statement without the check."""
    match statement:
        case ast.With([ast.withitem(ast.Call(raises, [ast.Name(error)], []), None)], [ast.Expr() as body]):
            if last_name(raises) not in ("raises", "assertRaises"):
                return None
            attempt = f"try:\n    {ast.unparse(body)}\nexcept {error}:\n    "
            return f"{attempt}print({error!r})\nelse:\n    print('no {error}')", error, _statements(attempt + "pass")[0]
        case ast.Expr(ast.Call(function, arguments, [])) if claim := _CLAIMS.get(last_name(function), ""):
            if len(arguments) != claim.count("{}"):
                return None
            [written] = _statements("assert " + claim.format(*(f"({ast.unparse(one)})" for one in arguments)))
            return _check(written)
        case ast.Assert(ast.Compare(value, [ast.Eq() | ast.Is()], [wanted])) if _is_literal(wanted):
            expected, text = ast.literal_eval(wanted), ast.unparse(value)
            shown = f"print(repr({text}))" if isinstance(expected, str) else f"print({text})"
            return shown, repr(expected), ast.Expr(value)
        case ast.Assert(claimed):
            return f"print(bool({ast.unparse(claimed)}))", "True", ast.Expr(claimed)
    return None


class _Bare(ast.NodeTransformer):
    """Takes the program's module, and a test's `self`, from before a name. A patch is simply made."""

    def __init__(self, module: str) -> None:
        self._module = module

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        is_own = ast.unparse(node.value) in (self._module, "self")
        return ast.Name(node.attr, node.ctx) if is_own else ast.Attribute(self.visit(node.value), node.attr, node.ctx)

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        match node.value:
            case ast.Call(ast.Attribute(ast.Name("monkeypatch"), "setattr"), [ast.Name(owner), name, value], []):
                if text_of(name).isidentifier() and owner != self._module:
                    return _statements(f"{owner}.{text_of(name)} = {ast.unparse(self.visit(value))}")[0]
        return self.generic_visit(node)


def _outer_names(tree: ast.Module, module: str) -> Outer:
    outer: dict[str, ast.stmt | None] = {}
    for top in tree.body:
        match top:
            case ast.ImportFrom(name, aliases) if name == module or (name or "").endswith(f".{module}"):
                outer |= {alias.asname: None for alias in aliases if alias.asname}
            case ast.ImportFrom(str(name)) | ast.Import([ast.alias(name)]):
                is_harmless = name.partition(".")[0] in sys.stdlib_module_names - {"unittest"}
                outer |= dict.fromkeys(names_bound_in(top), top if is_harmless else None)
            case ast.Assign(_, value) if _is_literal(value):
                outer |= dict.fromkeys(names_bound_in(top), top)
            case ast.FunctionDef(name) | ast.ClassDef(name):
                outer[name] = None
            case _:
                outer |= dict.fromkeys(names_bound_in(top))
    return outer


def _needed(statements: Sequence[ast.stmt], outer: Outer) -> list[ast.stmt] | None:
    """What they need from the top of the file. None if they use a name that is not known to be the program's."""
    nodes = [node for statement in statements for node in ast.walk(statement)]
    known = {name for statement in statements for name in names_bound_in(statement)}.union(vars(builtins))
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    needed = []
    for node in nodes:
        if isinstance(node, ast.Name) and node.id not in known:
            if top := outer.get(node.id):
                needed.append(top)
            elif node.id in outer or node not in called or node.id.startswith(("assert", "fail")):
                return None
    return list(dict.fromkeys(needed))


def _statements(code: str) -> list[ast.stmt]:
    tree = Program(code).tree
    return tree.body if tree else []


def _is_literal(node: ast.expr) -> bool:
    try:
        ast.literal_eval(node)
    except (TypeError, ValueError):
        return False
    return True
