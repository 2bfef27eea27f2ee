"""Turns a program into the body of a function that Monty can call once for each input.

As a function's locals, the program's variables start afresh with each call, and it is parsed only once. The edits are
made in the text, since unparsing a tree costs more than the runs do.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from misstep.features.engines.monty import differences, gaps, shims
from misstep.features.program.edit import character_column, spliced
from misstep.features.program.modules import module_exists
from misstep.features.program.program import Program

INDENT = " " * 8
"""A whole tab stop, which leaves any mixture of tabs and spaces as consistent as it was."""

_KINDS = (str, list, dict, set, tuple, int, float)
_SPECIAL_METHODS = {
    "__len__": "_m_len(o)",
    "__str__": "f'{o}'",
    "__abs__": "abs(o)",
    "__contains__": "a[0] in o",
    "__getitem__": "o[a[0]]",
    "__eq__": "o == a[0]",
    "__ne__": "o != a[0]",
    "__add__": "o + a[0]",
}
_METHODS = {
    name: tuple(kind.__name__ for kind in _KINDS if hasattr(kind, name))
    for name in {*_SPECIAL_METHODS, *(n for kind in _KINDS for n in vars(kind) if not n.startswith("_"))}
    - {"fromkeys", "maketrans", "from_bytes", "fromhex", "real", "imag", "numerator", "denominator"}
}
_KIND_NAMES = frozenset(kind.__name__ for kind in _KINDS)
_EDITED_IN_THEIR_PARENT = frozenset({ast.comprehension, ast.Is, ast.IsNot})
_WORD = re.compile(r"[^\W\d]\w*")
_STEP = "_m_next(_m_fuel)"
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")


@dataclass(frozen=True)
class Script:
    """Indented code. `origins` has the program's line for each of its lines; `shared` has the names declared global.

    `methods` has CPython's description of each built-in method that the program uses as a value.
    """

    text: str
    origins: tuple[int, ...]
    words: frozenset[str]
    shared: frozenset[str]
    program: Program
    methods: tuple[str, ...]


def rewrite(program: Program, branches: bool = False, readers: Sequence[ast.Call] = ()) -> Script:
    """`branches` records the branches taken. Each call in `readers` reads from a supply of its own, not from stdin."""
    assert program.tree is not None
    editor = _Editor(program, branches)
    editor.edit(program.tree)
    for place, call in enumerate(readers):
        end = "" if isinstance(call.func, ast.Name) else "\n"
        editor.replace(call.func, f"_m_reader({place}, {end!r})", "_m_reader")
    return editor.script()


class _Editor:
    def __init__(self, program: Program, branches: bool) -> None:
        self.program = program
        self.branches = branches
        source = "\n".join(program.lines)
        self.words = set(_WORD.findall(source))
        self.shared: set[str] = set()
        self.edits: defaultdict[int, list[tuple[int, int, str]]] = defaultdict(list)
        self.added: defaultdict[int, list[str]] = defaultdict(list)
        self.verbatim: set[int] = set()
        self.makes_sets = differences.makes_sets(program)
        self.methods: set[str] = set()
        self.notable = set(range(len(program.lines) + 1) if self.makes_sets else _lines_to_edit(program))

    def script(self) -> Script:
        lines, origins = [], []
        for number, line in enumerate(self.program.lines, 1):
            if number in self.added:
                lines += self.added[number]
                origins += [number] * len(self.added[number])
            if number in self.edits:
                line = _edited(line, self.edits[number])
            lines.append(line if number in self.verbatim else INDENT + line)
            origins.append(number)
        text = "\n".join(lines) + "\n"
        methods = tuple(f"built-in method {name} of {kind} object" for name in self.methods for kind in _METHODS[name])
        return Script(text, tuple(origins), frozenset(self.words), frozenset(self.shared), self.program, methods)

    def edit(self, tree: ast.Module) -> None:
        pending: list[tuple[ast.AST, bool]] = [(node, False) for node in tree.body]
        while pending:
            node, nested = pending.pop()
            if not self._replaced(node, nested):
                self._count_steps(node)
                if self.notable:
                    self._edit_expressions(node)
            if isinstance(node, ast.ExceptHandler):
                self._note_what_is_caught(node)
            if hasattr(node, "body") or isinstance(node, ast.Match):
                nested = nested or isinstance(node, ast.FunctionDef | ast.ClassDef)
                pending += [(child, nested) for block in _BLOCKS for child in getattr(node, block, ())]
                if self.branches:
                    self._mark_branches(node)

    def _replaced(self, node: ast.AST, nested: bool) -> bool:
        if isinstance(node, ast.Global):
            self.shared.update(node.names)
            self.replace(node, f"nonlocal {', '.join(node.names)}" if nested else "pass")
        elif isinstance(node, ast.Import):
            self.replace(node, "; ".join(self._import(alias) for alias in node.names))
        elif isinstance(node, ast.ImportFrom):
            self.replace(node, self._import_from(node))
        elif isinstance(node, ast.Delete):
            self.replace(node, "; ".join(self._delete(target) for target in node.targets), "_m_delete")
        else:
            return False
        return True

    def _count_steps(self, node: ast.AST) -> None:
        if isinstance(node, ast.For):
            self._wrap(node.iter, "_m_paced((", "), _m_fuel)")
        elif isinstance(node, ast.While):
            self._wrap(node.test, f" {_STEP} and (", ")")
        elif isinstance(node, ast.FunctionDef):
            self._precede(node.body[0], _STEP)
            # Judges' CPython evaluates annotations, so `List[int]` without its import is a NameError.
            hints = [hint for hint in (node.returns, *(argument.annotation for argument in node.args.args)) if hint]
            names = [part.id for hint in hints for part in ast.walk(hint) if isinstance(part, ast.Name)]
            if names and "__future__" not in self.words:
                self._precede(node, f"_m_hints = [{', '.join(names)}]")

    def _mark_branches(self, node: ast.AST) -> None:
        if isinstance(node, ast.If | ast.For | ast.While | ast.ExceptHandler):
            for block in (node.body, getattr(node, "orelse", ())):
                if block and not self.program.lines[block[0].lineno - 1].lstrip().startswith("elif"):
                    self._precede(block[0], f"_m_hits.add({block[0].lineno})")

    def _edit_expressions(self, statement: ast.AST) -> None:
        if isinstance(statement, ast.stmt):
            body = getattr(statement, "body", None)
            last = body[0].lineno if body else statement.end_lineno or statement.lineno
            if self.notable.isdisjoint(range(statement.lineno, last + 1)):
                return
        called, exhausted = set(), set()
        for node in _expressions(statement):
            for part in differences.whose_order_shows(node) if self.makes_sets else ():
                pops = isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "pop"
                self._wrap(part, " _m_ordered(", f", {pops})")
                self.words.add("_m_ordered")
            if isinstance(node, ast.Call):
                called.add(node.func)
                exhausted.add(differences.exhausted_generator(node))
            elif isinstance(node, ast.GeneratorExp) and node not in exhausted:
                self._make_lazy(node)
            elif isinstance(node, ast.Compare) and differences.compares_identity(node):
                self._wrap(node.left, " _m_left(", ")")
                self._wrap(node.comparators[0], " _m_right(", ")")
                self.words.add("_m_left")
            elif isinstance(node, ast.Attribute) and node.attr in _METHODS and isinstance(node.ctx, ast.Load):
                on_type = isinstance(node.value, ast.Name) and node.value.id in _METHODS[node.attr]
                if node not in called or on_type or node.attr in _SPECIAL_METHODS:
                    self._method_as_value(node)
            elif isinstance(node, ast.comprehension) and isinstance(node.iter, ast.Call):
                self._weigh(node.iter)
            elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult) and isinstance(node.left, ast.List):
                self._weigh(node.right)
            elif isinstance(node, ast.Constant | ast.JoinedStr):
                self.verbatim.update(range(node.lineno + 1, _end(node)[0] + 1))

    def _weigh(self, size: ast.expr) -> None:
        self._wrap(size, " _m_weighed(", ")")
        self.words.add("_m_weighed")

    def _make_lazy(self, node: ast.GeneratorExp) -> None:
        line, column = _end(node)
        if any(isinstance(part, ast.NamedExpr) for part in ast.walk(node)):  # in a lambda it would bind a local
            opening = f"({_doubt('Monty cannot run a generator expression that has :=')} or ("
            self.edits[node.lineno].append((node.col_offset, node.col_offset + 1, opening))
            self.edits[line].append((column - 1, column, "))"))
            return
        self.edits[node.lineno].append((node.col_offset, node.col_offset + 1, "(_m_lazy(lambda _m_take: ["))
        self.edits[line].append((column - 1, column, "]))"))
        self._wrap(node.generators[0].iter, " _m_take(lambda: (", "))")
        self.words.add("_m_lazy")

    def _note_what_is_caught(self, handler: ast.ExceptHandler) -> None:
        if handler.type is None:
            column = handler.col_offset + len("except")
            self.edits[handler.lineno].append((column, column, " BaseException as _m_error"))
        elif handler.name is None:
            # Brackets around one name lie outside its node, so `as` could not simply follow the node.
            line, column = _end(handler.type)
            colon = self.program.lines[line - 1].encode().find(b":", column)
            if colon < 0:
                return
            self.edits[line].append((colon, colon, " as _m_error"))
        self._precede(handler.body[0], f"_m_caught({handler.name or '_m_error'})")
        self.words.add("_m_caught")

    def _method_as_value(self, node: ast.Attribute) -> None:
        """In Monty a built-in type's method can be called where it is named, and nothing else."""
        line, column = _end(node)
        start = column - len(node.attr) - 1
        if self.program.lines[line - 1].encode()[start : start + 1] == b".":
            call = _SPECIAL_METHODS.get(node.attr, f"o.{node.attr}(*a, **k)")
            self.edits[node.lineno].append((node.col_offset, node.col_offset, "_m_method("))
            self.edits[line].append(
                (start, column, f", {node.attr!r}, {_METHODS[node.attr]}, lambda o, *a, **k: {call})")
            )
            self.words.add("_m_method")
            self.methods.add(node.attr)

    def _import(self, alias: ast.alias) -> str:
        package = alias.name.partition(".")[0]
        name = alias.asname or package
        if gaps.is_no_submodule(alias.name):
            message = f"No module named '{alias.name}'; '{package}' is not a package"
            return f"raise ModuleNotFoundError({message!r})"
        if alias.name in gaps.NATIVE_MODULES or not module_exists(package):
            return f"import {alias.name}" + (f" as {name}" if alias.asname else "")
        if package in gaps.NATIVE_MODULES and not alias.asname:
            return f"import {package}"
        return f"{name} = {self._stand_in(alias.name)}"

    def _import_from(self, node: ast.ImportFrom) -> str:
        module = node.module or ""
        if node.level:
            return "raise ImportError('attempted relative import with no known parent package')"
        if not module_exists(module.partition(".")[0]):
            return f"import {module}"
        offered = gaps.public_names(module)
        names = [(alias.name, alias.asname or alias.name) for alias in node.names]
        if names[0][0] == "*":
            if offered is None:
                return f"raise NotImplementedError('Monty has no module {module}')"
            names = [(name, name) for name in sorted(offered & self.words)]
        steps = []
        for name, bound in names:
            if offered is not None and name not in offered:
                steps.append(f"raise ImportError(\"cannot import name '{name}' from '{module}'\")")
            elif module in gaps.NATIVE_MODULES:
                steps.append(f"from {module} import {name} as {bound}")
            else:
                steps.append(f"{bound} = getattr({self._stand_in(module)}, {name!r}, {self._stand_in('')})")
        return "; ".join(steps) or "pass"

    def _stand_in(self, module: str) -> str:
        """A module that is absent stops the run only if it is used."""
        name = f"_m_{module}" if module in shims.MODULES else shims.ABSENT_MODULE
        self.words.add(name)
        return f"{name}()"

    def _delete(self, target: ast.expr) -> str:
        if isinstance(target, ast.Name):
            is_read = differences.is_read_after_deletion(self.program, target)
            return _doubt("Monty cannot delete a variable") if is_read else target.id
        if isinstance(target, ast.Subscript) and not isinstance(target.slice, ast.Slice):
            return f"_m_delete({ast.unparse(target.value)}, ({ast.unparse(target.slice)}))"
        if isinstance(target, ast.Subscript) and isinstance(target.slice, ast.Slice) and target.slice.step is None:
            return f"{ast.unparse(target)} = []"
        return "raise NotImplementedError('Monty has no del')"

    def replace(self, node: ast.stmt | ast.expr, text: str, *needs: str) -> None:
        last, column = _end(node)
        self.words.update(needs)
        if last == node.lineno:
            self.edits[last].append((node.col_offset, column, text))
            return
        # Backslashes keep the statement whole, and its lines where they were.
        for line in range(node.lineno, last):
            start, opening = (node.col_offset, text) if line == node.lineno else (0, "")
            self.edits[line].append((start, len(self.program.lines[line - 1].encode()), opening + " \\"))
        self.edits[last].append((0, column, ";" if isinstance(node, ast.stmt) else ""))

    def _wrap(self, node: ast.expr, before: str, after: str) -> None:
        line, column = _end(node)
        if self.program.lines[node.lineno - 1][: node.col_offset].isspace() or not node.col_offset:
            before = before.lstrip()  # the space that parts it from a keyword would change the indentation
        self.edits[node.lineno].append((node.col_offset, node.col_offset, before))
        self.edits[line].insert(0, (column, column, after))  # what was opened last is closed first

    def _precede(self, node: ast.stmt, text: str) -> None:
        decorators = getattr(node, "decorator_list", None)
        number = decorators[0].lineno if decorators else node.lineno
        margin = self.program.lines[number - 1][: node.col_offset]
        if margin.strip():
            self.edits[number].append((node.col_offset, node.col_offset, f"{text}; "))
        else:
            self.added[number].append(INDENT + margin + text)


def _lines_to_edit(program: Program) -> Iterator[int]:
    """Only the statements on these lines have their expressions walked."""
    nodes, parents, _ = program.descendants
    for node, parent in zip(nodes, parents, strict=True):
        if type(node) is ast.Attribute:
            is_called = type(parent) is ast.Call and parent.func is node
            if not is_called or node.attr in _SPECIAL_METHODS or getattr(node.value, "id", "") in _KIND_NAMES:
                yield node.lineno
        elif type(node) is ast.Constant or type(node) is ast.JoinedStr:
            if node.lineno != node.end_lineno:
                yield node.lineno
        elif type(node) in _EDITED_IN_THEIR_PARENT or (type(node) is ast.List and type(parent) is ast.BinOp):
            assert isinstance(parent, ast.expr)
            yield parent.lineno


def _doubt(reason: str) -> str:
    """Code that marks the run as one that Monty could not make, in a way that no handler can undo."""
    return f"_m_doubts.add('NotImplementedError {reason}')"


def _end(node: ast.stmt | ast.expr) -> tuple[int, int]:
    assert node.end_lineno is not None and node.end_col_offset is not None
    return node.end_lineno, node.end_col_offset


def _expressions(statement: ast.AST) -> Iterator[ast.AST]:
    """What a statement holds outside its blocks, parents first. Positions within f-strings vary with the version."""
    pending = [statement]
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, ast.JoinedStr | ast.Name | ast.Constant):
            pending += [
                child
                for child in ast.iter_child_nodes(node)
                if not isinstance(child, ast.stmt | ast.ExceptHandler | ast.match_case)
            ]


def _edited(line: str, edits: list[tuple[int, int, str]]) -> str:
    if not line.isascii():
        edits = [(character_column(line, start), character_column(line, end), text) for start, end, text in edits]
    return spliced(line, edits)
