"""Reads from a program what it expects of its input, by following each value to the places that use it."""

import ast
from collections import defaultdict
from collections.abc import Iterator

from misstep.features.inputs.use import Use
from misstep.features.program.nodes import last_name
from misstep.features.program.program import Program

_TEXT_METHODS = frozenset(vars(str)) - frozenset(dir(list))
_LIST_METHODS = frozenset(vars(list)) - frozenset(dir(str))
_SAME_TEXT = frozenset({"strip", "rstrip", "lstrip", "lower", "upper", "replace", "title", "capitalize", "copy"})
_SAME_ITEMS = frozenset({"list", "tuple", "sorted", "reversed", "set", "array", "deque", "iter", "Counter"})
_NUMERIC = frozenset({"abs", "round", "range", "divmod", "pow", "sqrt", "bin", "hex", "chr", "floor", "ceil", "gcd"})
_ARRAY_ATTRIBUTES = frozenset({"shape", "ndim", "dtype", "T", "reshape", "flatten", "astype", "tolist", "transpose"})
_ARRAY_METHODS = frozenset({"sum", "mean", "std", "var", "min", "max", "argmin", "argmax", "dot", "cumsum", "size"})
_ARRAY_FROM_SIZE = frozenset({"zeros", "ones", "empty", "full", "eye", "identity", "arange", "linspace"})
_MAX_VISITS = 1500
_MAX_DEPTH = 40
_MAX_WIDTH = 12


class Usage:
    """A program's places of reading, its entry points and its constants."""

    def __init__(self, program: Program) -> None:
        self._index = program.index
        self._tree = tree = program.index.tree
        self._parents = program.index.parent
        self._own_attributes: defaultdict[str, list[ast.Attribute]] = defaultdict(list)
        self._calls: defaultdict[str, list[ast.Call]] = defaultdict(list)
        self._seen: set[tuple[ast.AST, int]] = set()
        self._tables: dict[str, ast.expr] = {}
        self._depth = 0
        self.functions: dict[str, ast.FunctionDef] = {}
        self.classes: dict[str, ast.ClassDef] = {}
        self.numbers: list[int | float] = []
        self.strings: list[str] = []
        for node in ast.walk(tree):
            self._note(node)
        self.readers = sorted(
            (call for name in ("input", "readline") for call in self._calls[name] if self._reads(call)),
            key=lambda call: (call.lineno, call.col_offset),
        )

    def _note(self, node: ast.AST) -> None:
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load) and last_name(node.value) == "self":
            self._own_attributes[node.attr].append(node)
        elif isinstance(node, ast.ClassDef):
            self.classes[node.name] = node
        elif isinstance(node, ast.Call):
            self._calls[last_name(node.func)].append(node)
        elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Dict | ast.List | ast.Tuple | ast.Set):
            self._tables[last_name(node.targets[0])] = node.value
        elif isinstance(node, ast.FunctionDef):
            self.functions[node.name] = node
        elif isinstance(node, ast.Compare):
            for value in (value for side in (node.left, *node.comparators) for value in _constants(side)):
                if isinstance(value, str) and 0 < len(value) <= 20 and value.isprintable() and value != "__main__":
                    self.strings.append(value)
                elif type(value) in (int, float) and isinstance(value, int | float) and abs(value) <= 10**6:
                    self.numbers.append(value)

    def _reads(self, call: ast.Call) -> bool:
        node: ast.AST = call
        while isinstance(node, ast.expr) and not isinstance(node, ast.JoinedStr):
            node = self._parents[node]
        named = isinstance(call.func, ast.Name) == (last_name(call.func) == "input")
        return named and not isinstance(node, ast.JoinedStr)

    def entry_points(self) -> list[ast.FunctionDef | ast.ClassDef]:
        """The top-level functions and classes that no other of them uses: tests must be calling them."""
        tops = [node for node in self._tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
        return [
            node
            for node in {node.name: node for node in tops}.values()
            if not any(self._owner(read) in tops and self._owner(read) is not node for read in self._reads_of(node))
        ]

    def calls(self, function: str) -> bool:
        return bool(self._calls[function])

    def defines(self, name: str) -> bool:
        return name in self.functions or name in self.classes

    def is_recursive(self, function: ast.FunctionDef) -> bool:
        return any(self._index.scope(call) is function for call in self._calls[function.name])

    def _reads_of(self, definition: ast.FunctionDef | ast.ClassDef) -> list[ast.Name]:
        reads = self._index.reads.get(definition.name, [])
        return [read for read in reads if self._index.variable(read)[0] is self._tree]

    def _owner(self, node: ast.AST) -> ast.AST:
        """The top-level statement that holds a node."""
        while self._parents[node] is not self._tree:
            node = self._parents[node]
        return node

    def _around(self, node: ast.AST) -> Iterator[ast.AST]:
        while node is not self._tree:
            node = self._parents[node]
            yield node

    @property
    def reads_until_told(self) -> bool:
        """Whether it reads in a `while` loop, as a program does whose input ends with a sentinel."""
        return any(isinstance(node, ast.While) for call in self.readers for node in self._around(call))

    @property
    def prompts(self) -> list[str]:
        texts = [value for call in self.readers for argument in call.args for value in _constants(argument)]
        return [text.strip() for text in texts if isinstance(text, str) and text.strip()]

    @property
    def files_read(self) -> list[str]:
        """The constant names of the files that it opens to read."""
        names = []
        for call in (call for call in self._calls["open"] if call.args):
            modes = [*call.args[1:2], *(keyword.value for keyword in call.keywords if keyword.arg == "mode")]
            if all("r" in str(mode) for node in modes for mode in _constants(node)):
                names += _constants(call.args[0]) or self._first_values(call.args[0])
        return [name for name in dict.fromkeys(names) if isinstance(name, str)]

    def of_reader(self, call: ast.Call) -> Use:
        self._seen.clear()
        use = Use()
        self._follow(call, use)
        return use

    def of_parameter(self, function: ast.FunctionDef, parameter: ast.arg) -> Use:
        self._seen.clear()
        use = Use()
        if parameter.annotation:
            use.note_annotation(parameter.annotation)
        defaults = dict(zip(reversed(function.args.args), reversed(function.args.defaults), strict=False))
        if parameter in defaults:
            use.note_default(defaults[parameter])
        self._variable(parameter.arg, function, use)
        return use

    def _variable(self, name: str, scope: ast.AST, use: Use) -> None:
        use.names.append(name.lower())
        for load in self._index.reads.get(name, []):
            if scope is self._tree or self._index.variable(load)[0] is scope:
                self._follow(load, use)

    def _bind(self, target: ast.expr, use: Use) -> None:
        if isinstance(target, ast.Name):
            self._variable(target.id, self._index.scope(target), use)
        elif isinstance(target, ast.Attribute) and last_name(target.value) == "self":
            for load in self._own_attributes[target.attr]:
                self._follow(load, use)
        elif isinstance(target, ast.Tuple | ast.List):
            use.width = min(len(target.elts), _MAX_WIDTH)
            for position, element in enumerate(target.elts[:_MAX_WIDTH]):
                self._bind(element, use.item())
                self._bind(element, use.fields.setdefault(position, Use()))

    def _follow(self, node: ast.AST, use: Use) -> None:
        """Note in `use` what is done with the value of this expression."""
        if (node, id(use)) in self._seen or len(self._seen) > _MAX_VISITS or self._depth > _MAX_DEPTH:
            return
        self._seen.add((node, id(use)))
        self._depth += 1
        self._step(node, self._parents[node], use)
        self._depth -= 1

    def _step(self, node: ast.AST, parent: ast.AST, use: Use) -> None:
        match parent:
            case ast.Assign(targets):
                for target in targets:
                    self._bind(target, use)
            case ast.Tuple(elements):
                match self._parents[parent]:
                    case ast.Assign([ast.Tuple(targets)]) if len(targets) == len(elements):
                        self._bind(next(t for t, e in zip(targets, elements, strict=True) if e is node), use)
            case ast.For() | ast.comprehension() if parent.iter is node:
                self._iterated(parent, use)
            case ast.Subscript(value, index) if value is node:
                self._subscripted(parent, index, use)
            case ast.Subscript(table):
                self._looked_up(table, use)
            case ast.Slice():
                use.hints.add("number")
            case ast.Attribute():
                self._method(parent, use)
            case ast.Call() if parent.func is node:
                use.hints.add("opaque")
            case ast.Call():
                self._argument(node, parent, use)
            case ast.BinOp(left, operator, right):
                self._operand(operator, right if left is node else left, use)
                if isinstance(operator, ast.Add | ast.Sub) and "number" in use.hints:
                    self._counted(parent, use)
            case ast.AugAssign(target, operator, value):
                self._operand(operator, value if target is node else target, use)
            case ast.Compare():
                self._compared(node, parent, use)
            case ast.If() | ast.BoolOp() | ast.UnaryOp(ast.Not()):
                use.hints.add("flag")
            case ast.Return() if isinstance(function := self._index.scope(parent), ast.FunctionDef):
                for call in self._calls[function.name]:
                    self._follow(call, use)

    def _counted(self, node: ast.AST, use: Use) -> None:
        parent = self._parents[node]
        if isinstance(parent, ast.Call) and last_name(parent.func) == "range":
            use.hints.add("count")

    def _iterated(self, loop: ast.For | ast.comprehension, use: Use) -> None:
        self._bind(loop.target, use.item())
        use.hints.add("any length")
        whole = self._parents[loop]
        if isinstance(whole, ast.ListComp | ast.GeneratorExp) and isinstance(whole.elt, ast.Call):
            self._follow(whole, use)

    def _subscripted(self, node: ast.Subscript, index: ast.expr, use: Use) -> None:
        if isinstance(index, ast.Slice):
            use.hints.add("sequence")
            if index.lower and index.upper and _constants(index.lower) == [1] and ast.unparse(index.upper)[-1] == "1":
                use.hints.add("bracketed")
            self._follow(node, use)
            return
        if isinstance(index, ast.Constant) and isinstance(index.value, str):
            use.hints.add("mapping")
            self._follow(node, use.entries.setdefault(index.value, Use()))
        elif isinstance(index, ast.Tuple) and self._uses_numpy:
            use.hints.update(["array", "matrix"])
        elif isinstance(index, ast.Name) and (source := self._iterated_for(index)):
            use.hints.add("mapping" if ast.dump(source) == ast.dump(node.value) else "looked up in")
            use.hints.add("any length")
        elif isinstance(index, ast.Constant) and isinstance(index.value, int) and index.value < _MAX_WIDTH:
            use.least = max(use.least, index.value + 1)
            self._follow(node, use.fields.setdefault(index.value, Use()))
        else:
            use.hints.add("any length")
        if isinstance(node.ctx, ast.Store):
            use.hints.add("list")
        self._follow(node, use.item())

    def _iterated_for(self, name: ast.Name) -> ast.expr | None:
        """The collection whose items a variable takes in turn, unless it is made by a call, as a range is."""
        loops = [self._parents[binding] for binding in self._index.bindings_of(name)]
        sources = [loop.iter for loop in loops if isinstance(loop, ast.For | ast.comprehension)]
        return sources[0] if sources and not any(isinstance(source, ast.Call) for source in sources) else None

    @property
    def _uses_numpy(self) -> bool:
        return any(name.startswith("numpy") for name in self._index.imports.values())

    def _mapping_method(self, name: str, call: ast.Call, use: Use) -> None:
        match name, self._parents[call]:
            case "items", ast.For(target=ast.Tuple([_, value])) | ast.comprehension(target=ast.Tuple([_, value])):
                self._bind(value, use.item())
            case "values", _:
                self._follow(call, use)
            case "get", _:
                self._follow(call, use.item())

    def _numpy_argument(self, name: str, call: ast.Call, use: Use) -> None:
        if name in _ARRAY_FROM_SIZE:
            use.hints.update(["number", "count"])
        elif name in ("array", "asarray"):
            use.hints.update(["list", "any length"])
            self._follow(call, use)
        else:
            use.hints.add("array")
            if "linalg" in ast.unparse(call.func) and name != "norm":
                use.hints.add("matrix")

    def _method(self, attribute: ast.Attribute, use: Use) -> None:
        name, call = attribute.attr, self._parents[attribute]
        if name in ("items", "keys", "values", "get"):
            use.hints.add("mapping")
            if isinstance(call, ast.Call) and call.func is attribute:
                self._mapping_method(name, call, use)
        elif name in _ARRAY_ATTRIBUTES or (name in _ARRAY_METHODS and self._uses_numpy):
            unpacked = isinstance(call, ast.Assign) and isinstance(call.targets[0], ast.Tuple)
            by_axis = any(keyword.arg == "axis" for keyword in getattr(call, "keywords", []))
            use.hints.update(["array", "matrix"] if name in ("T", "transpose") or unpacked or by_axis else ["array"])
        elif name in _TEXT_METHODS or name in _LIST_METHODS:
            use.hints.add("text" if name in _TEXT_METHODS else "list")
        elif name not in ("count", "index"):
            use.hints.add("opaque")
            if not isinstance(call, ast.Call) or call.func is not attribute:
                self._follow(attribute, use.attributes.setdefault(name, Use()))
        if not isinstance(call, ast.Call) or call.func is not attribute:
            return
        first = next((value for argument in call.args[:1] for value in _constants(argument)), None)
        if name == "split":
            use.pieces = use.pieces or Use()
            if isinstance(first, str) and first.isprintable():
                use.separator = first
            self._follow(call, use.pieces)
        elif name in _SAME_TEXT:
            if isinstance(first, str) and "[" in first:
                use.hints.add("bracketed")
            self._follow(call, use)

    def _argument(self, node: ast.AST, call: ast.Call, use: Use) -> None:
        name = last_name(call.func)
        position = next(number for number, argument in enumerate([*call.args, node]) if argument is node)
        if name in ("index", "get") and isinstance(call.func, ast.Attribute) and position == 0:
            self._looked_up(call.func.value, use)
        elif self._is_numpy(call.func) and name not in _NUMERIC and position == 0:
            self._numpy_argument(name, call, use)
            if any(keyword.arg == "axis" for keyword in call.keywords):
                use.hints.add("matrix")
        elif name in self.functions:
            parameters = [p for p in self.functions[name].args.args if p.arg != "self"]
            if position < len(parameters) and self._index.scope(call) is not self.functions[name]:
                self._variable(parameters[position].arg, self.functions[name], use)
        elif name == "map" and position == 1:
            use.item().note_conversion(last_name(call.args[0]))
            self._follow(call, use)
        elif name in ("eval", "literal_eval", "loads"):
            use.parsed = use.parsed or Use()
            self._follow(call, use.parsed)
        elif name in ("int", "float", "str"):
            use.note_conversion(name)
            if len(call.args) == 2:
                use.hints.add("binary")
            if name != "str" or isinstance(node, ast.Call):
                self._follow(call, use)
        elif name in _SAME_ITEMS:
            use.hints.add("sequence")
            self._follow(call, use)
        elif name in ("sum", "max", "min") and len(call.args) == 1:
            use.item().hints.add("number")
            use.hints.add("any length")
        elif name in ("len", "enumerate", "zip", "join"):
            use.item().hints.update(["text"] if name == "join" else [])
            use.hints.add("any length")
        elif name in _NUMERIC:
            use.hints.update(["number", "count"] if name == "range" else ["number"])
        elif name == "ord":
            use.hints.add("text")

    def _is_numpy(self, function: ast.expr) -> bool:
        while isinstance(function, ast.Attribute):
            function = function.value
        return self._index.imports.get(last_name(function), "").startswith("numpy")

    def _operand(self, operator: ast.operator, other: ast.expr, use: Use) -> None:
        values = _constants(other) or self._first_values(other)
        if isinstance(operator, ast.MatMult):
            use.hints.update(["array", "matrix"])
        elif isinstance(other, ast.List):
            use.hints.update(["number", "count"] if isinstance(operator, ast.Mult) else ["list"])
        elif any(isinstance(value, str) for value in values):
            use.hints.add("text" if isinstance(operator, ast.Add) else "number")
        elif values or not isinstance(operator, ast.Add):
            use.hints.add("number")

    def _looked_up(self, table: ast.expr, use: Use) -> None:
        """A value that is looked up in a constant table should be one of its keys."""
        literal = self._tables.get(table.id) if isinstance(table, ast.Name) else table
        entries = literal.keys if isinstance(literal, ast.Dict) else getattr(literal, "elts", [])
        keys = [entry.value for entry in entries[:40] if isinstance(entry, ast.Constant)]
        by_position = isinstance(self._parents[table], ast.Subscript) and not isinstance(literal, ast.Dict)
        if keys and not by_position:
            use.hints.add("text" if isinstance(keys[0], str) else "number")
            use.hints.add("key")
            use.constants += keys

    def _first_values(self, node: ast.expr) -> list[object]:
        """The constants that a variable is ever set to, which tell a total from a text being built."""
        if not isinstance(node, ast.Name) or isinstance(self._index.scope(node), ast.Lambda):
            return []
        return [
            statement.value.value
            for statement in getattr(self._index.scope(node), "body", ())
            if isinstance(statement, ast.Assign)
            and isinstance(statement.value, ast.Constant)
            and last_name(statement.targets[0]) == node.id
        ]

    def _compared(self, node: ast.AST, comparison: ast.Compare, use: Use) -> None:
        membership = isinstance(comparison.ops[0], ast.In | ast.NotIn)
        if isinstance(comparison.ops[0], ast.Lt | ast.LtE | ast.Gt | ast.GtE):
            use.hints.add("ordered")
        if membership and comparison.left is not node:
            use.item().constants += _constants(comparison.left)
            return
        if membership and isinstance(comparison.comparators[0], ast.Name | ast.Dict):
            self._looked_up(comparison.comparators[0], use)
        for other in (comparison.left, *comparison.comparators):
            for value in _constants(other) or (self._first_values(other) if membership else []):
                if isinstance(value, str):
                    use.hints.add("text")
                    use.constants += (
                        list(value) if membership and not isinstance(other, ast.List | ast.Tuple) else [value]
                    )
                elif isinstance(value, int | float):
                    use.hints.add("flag" if isinstance(value, bool) else "float" if value % 1 else "number")
                    use.constants.append(value)


def _constants(node: ast.expr) -> list[object]:
    match node:
        case ast.Constant(value):
            return [value]
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
            return [-number]
        case ast.List(elements) | ast.Tuple(elements) | ast.Set(elements):
            return [element.value for element in elements[:20] if isinstance(element, ast.Constant)]
    return []
