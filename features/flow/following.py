"""Follows a value forwards through a program's text, to every place that uses it, and notes each use as a hint.

The value is followed into the variables that it is assigned to, the functions that it is passed to or returned from,
and what is made of it: its items, its pieces and its conversions. The order of execution is ignored, so a variable
that is reused for something else mixes the hints of both. That is tolerable, since hints only make a guess.
"""

import ast
from collections import defaultdict

from misstep.features.flow.use import Hint, Use
from misstep.features.program.index import TreeIndex, Variable
from misstep.features.program.nodes import (
    MUTATORS,
    called_name,
    constants_in,
    keyword,
    last_name,
    literal,
    same,
    unparsed,
)

_TEXT_METHODS = frozenset(vars(str)) - frozenset(dir(list))
_LIST_METHODS = frozenset({"append", "extend", "insert", "sort", "reverse"})
_HINTS_OF_A_CONTAINER = frozenset({Hint.LIST, Hint.MAPPING, Hint.CHANGED})
_SAME_TEXT = frozenset({"strip", "rstrip", "lstrip", "lower", "upper", "replace", "title", "capitalize", "copy"})
_SAME_ITEMS = frozenset({"list", "tuple", "sorted", "reversed", "set", "array", "deque", "iter", "Counter"})
_NUMERIC = frozenset({"abs", "round", "range", "divmod", "pow", "sqrt", "bin", "hex", "chr", "floor", "ceil", "gcd"})
_ARRAY_ATTRIBUTES = frozenset({"shape", "ndim", "dtype", "T", "reshape", "flatten", "astype", "tolist", "transpose"})
_ARRAY_METHODS = frozenset({"sum", "mean", "std", "var", "min", "max", "argmin", "argmax", "dot", "cumsum", "size"})
_ARRAY_FROM_SIZE = frozenset({"zeros", "ones", "empty", "full", "eye", "identity", "arange", "linspace"})
_MAX_VISITS, _MAX_VISITS_IN_ALL = 1500, 40_000  # for one value, and for all those of a program
_MAX_DEPTH = 40
_MAX_WIDTH = 12


class Follower:
    """Tells how one program uses a value.

    >>> from misstep.features.program.program import Program
    >>> index = Program("def mean(marks):\\n    return sum(marks) / len(marks)").index
    >>> use = Follower(index).of_parameter(index.all(ast.arg)[0])
    >>> use.kind, use.likeliest_kind, use.items.kind
    ('sequence', 'list', 'int')
    """

    def __init__(self, index: TreeIndex) -> None:
        self._index, self._parent = index, index.parent
        self._functions = {node.name: node for node in index.all(ast.FunctionDef)}
        self._tables = {
            last_name(node.targets[0]): node.value
            for node in index.all(ast.Assign)
            if isinstance(node.value, ast.Dict | ast.List | ast.Tuple | ast.Set)
        }
        self._own_attributes: defaultdict[str, list[ast.Attribute]] = defaultdict(list)
        for node in index.all(ast.Attribute):
            if isinstance(node.ctx, ast.Load) and last_name(node.value) == "self":
                self._own_attributes[node.attr].append(node)
        self._uses_numpy = any(name.startswith("numpy") for name in index.imports.values())
        self._seen: set[tuple[ast.AST | Variable, int]] = set()
        self._depth = self._visits = 0

    def of_expression(self, node: ast.expr) -> Use:
        self._seen.clear()
        use = Use()
        self._follow(node, use)
        return use

    def of_variable(self, variable: Variable) -> Use:
        self._seen.clear()
        use = Use()
        self._variable(variable, use)
        return use

    def of_parameter(self, parameter: ast.arg) -> Use:
        use = self.of_variable((self._index.scope(parameter), parameter.arg))
        if parameter.annotation:
            use.note_annotation(parameter.annotation)
        match self._parent[parameter]:
            case ast.arguments(args=parameters, defaults=defaults):
                if default := dict(zip(reversed(parameters), reversed(defaults), strict=False)).get(parameter):
                    use.note_default(default)
        return use

    def _variable(self, variable: Variable, use: Use) -> None:
        scope, name = variable
        use.names.append(name.lower())
        # A function may declare it global, and a parameter is often named after the variable that it is given.
        reads = self._index.reads.get(name, []) if scope is self._index.tree else self._index.reads_of(variable)
        if self._visit(variable, use):
            for read in reads[:_MAX_VISITS]:
                self._follow(read, use)

    def _visit(self, place: ast.AST | Variable, use: Use) -> bool:
        """Whether this value comes here for the first time, and within the limits."""
        is_spent = len(self._seen) > _MAX_VISITS or self._visits > _MAX_VISITS_IN_ALL or self._depth > _MAX_DEPTH
        if is_spent or (place, id(use)) in self._seen:
            return False
        self._seen.add((place, id(use)))
        self._visits += 1
        return True

    def _bind(self, target: ast.expr, use: Use) -> None:
        if isinstance(target, ast.Name):
            self._variable((self._index.scope(target), target.id), use)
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
        if self._visit(node, use):
            self._depth += 1
            self._step(node, self._parent[node], use)
            self._depth -= 1

    def _step(self, node: ast.AST, parent: ast.AST, use: Use) -> None:
        match parent:
            case ast.Assign(targets):
                for target in targets:
                    self._bind(target, use)
            case ast.Tuple(elements):
                match self._parent[parent]:
                    case ast.Assign([ast.Tuple(targets)]) if len(targets) == len(elements):
                        self._bind(next(t for t, e in zip(targets, elements, strict=True) if e is node), use)
            case ast.For() | ast.comprehension() if parent.iter is node:
                self._iterated(parent, use)
            case ast.Subscript(value, index) if value is node:
                self._subscripted(parent, index, use)
            case ast.Subscript(table):
                self._looked_up(table, use)
            case ast.Slice():
                use.hints.add(Hint.NUMBER)
            case ast.Attribute():
                self._method(parent, use)
            case ast.Call() if parent.func is node:
                use.hints.add(Hint.OPAQUE)
                use.called_with = len(parent.args)
            case ast.Call():
                self._argument(node, parent, use)
            case ast.BinOp(left, operator, right):
                self._operand(operator, right if left is node else left, use)
                is_in_range = called_name(self._parent[parent]) == "range"
                if isinstance(operator, ast.Add | ast.Sub) and Hint.NUMBER in use.hints and is_in_range:
                    use.hints.add(Hint.COUNT)
            case ast.AugAssign(target, operator, value):
                self._operand(operator, value if target is node else target, use)
            case ast.Compare():
                self._compared(node, parent, use)
            case ast.If() | ast.BoolOp() | ast.UnaryOp(ast.Not()):
                use.hints.add(Hint.FLAG)
            case ast.Return() if isinstance(function := self._index.scope(parent), ast.FunctionDef):
                for call in self._index.calls.get(function.name, ()):
                    self._follow(call, use)

    def _iterated(self, loop: ast.For | ast.comprehension, use: Use) -> None:
        self._bind(loop.target, use.item())
        use.hints.add(Hint.ANY_LENGTH)
        whole = self._parent[loop]
        if isinstance(whole, ast.ListComp | ast.GeneratorExp) and isinstance(whole.elt, ast.Call):
            self._copied(whole, use)

    def _copied(self, copy: ast.expr, use: Use) -> None:
        """The uses of `list(x)` tell of the items of `x` and of its length, but not what kind of container it is."""
        unproved = _HINTS_OF_A_CONTAINER - use.hints
        self._follow(copy, use)
        use.hints -= unproved

    def _subscripted(self, node: ast.Subscript, index: ast.expr, use: Use) -> None:
        if isinstance(index, ast.Slice):
            use.hints.add(Hint.SEQUENCE)
            if literal(index.lower) == 1 and index.upper and unparsed(index.upper).endswith("1"):
                use.hints.add(Hint.BRACKETED)
            self._follow(node, use)
            return
        if isinstance(index, ast.Constant) and isinstance(index.value, str):
            use.hints.add(Hint.MAPPING)
            self._follow(node, use.entries.setdefault(index.value, Use()))
        elif isinstance(index, ast.Tuple) and self._uses_numpy:
            use.hints.update([Hint.ARRAY, Hint.MATRIX])
        elif isinstance(index, ast.Name) and (source := self._iterated_for(index)):
            use.hints.add(Hint.MAPPING if same(source, node.value) else Hint.LOOKED_UP_IN)
            use.hints.add(Hint.ANY_LENGTH)
        elif isinstance(index, ast.Constant) and isinstance(index.value, int) and index.value < _MAX_WIDTH:
            use.least = max(use.least, index.value + 1)
            self._follow(node, use.fields.setdefault(index.value, Use()))
        else:
            use.hints.add(Hint.ANY_LENGTH)
        if isinstance(node.ctx, ast.Store):
            use.hints.add(Hint.CHANGED)
        self._follow(node, use.item())

    def _iterated_for(self, name: ast.Name) -> ast.expr | None:
        """The collection whose items a variable takes in turn, unless it is made by a call, as a range is."""
        loops = [self._parent[binding] for binding in self._index.bindings_of(name)[:_MAX_WIDTH]]
        sources = [loop.iter for loop in loops if isinstance(loop, ast.For | ast.comprehension)]
        return sources[0] if sources and not any(isinstance(source, ast.Call) for source in sources) else None

    def _mapping_method(self, name: str, call: ast.Call, use: Use) -> None:
        match name, self._parent[call]:
            case "items", ast.For(target=ast.Tuple([_, value])) | ast.comprehension(target=ast.Tuple([_, value])):
                self._bind(value, use.item())
            case "values", _:
                self._follow(call, use)
            case "get", _:
                self._follow(call, use.item())

    def _numpy_argument(self, name: str, call: ast.Call, use: Use) -> None:
        if name in _ARRAY_FROM_SIZE:
            use.hints.update([Hint.NUMBER, Hint.COUNT])
        elif name in ("array", "asarray"):
            use.hints.update([Hint.LIST, Hint.ANY_LENGTH])
            self._follow(call, use)
        else:
            use.hints.add(Hint.ARRAY)
            if "linalg" in unparsed(call.func) and name != "norm":
                use.hints.add(Hint.MATRIX)

    def _method(self, attribute: ast.Attribute, use: Use) -> None:
        name, call = attribute.attr, self._parent[attribute]
        if name in ("items", "keys", "values", "get"):
            use.hints.add(Hint.MAPPING)
            if isinstance(call, ast.Call) and call.func is attribute:
                self._mapping_method(name, call, use)
        elif name in _ARRAY_ATTRIBUTES or (name in _ARRAY_METHODS and self._uses_numpy):
            unpacked = isinstance(call, ast.Assign) and isinstance(call.targets[0], ast.Tuple)
            by_axis = isinstance(call, ast.Call) and keyword(call, "axis")
            use.hints.add(Hint.ARRAY)
            if name in ("T", "transpose") or unpacked or by_axis:
                use.hints.add(Hint.MATRIX)
        elif name in _TEXT_METHODS or name in _LIST_METHODS:
            use.hints.add(Hint.TEXT if name in _TEXT_METHODS else Hint.LIST)
        elif name in MUTATORS:
            use.hints.update([Hint.SEQUENCE, Hint.CHANGED])
        elif name not in ("count", "index", "copy"):
            use.hints.add(Hint.OPAQUE)
            if not isinstance(call, ast.Call) or call.func is not attribute:
                self._follow(attribute, use.attributes.setdefault(name, Use()))
        if not isinstance(call, ast.Call) or call.func is not attribute:
            return
        first = literal(call.args[0]) if call.args else None
        if name == "split":
            use.pieces = use.pieces or Use()
            if isinstance(first, str) and first.isprintable():
                use.separator = first
            self._follow(call, use.pieces)
        elif name in _SAME_TEXT:
            if isinstance(first, str) and "[" in first:
                use.hints.add(Hint.BRACKETED)
            self._follow(call, use)

    def _argument(self, node: ast.AST, call: ast.Call, use: Use) -> None:
        name = last_name(call.func)
        position = next(number for number, argument in enumerate([*call.args, node]) if argument is node)
        if name in ("index", "get") and isinstance(call.func, ast.Attribute) and position == 0:
            self._looked_up(call.func.value, use)
        elif self._is_numpy(call.func) and name not in _NUMERIC and position == 0:
            self._numpy_argument(name, call, use)
            if keyword(call, "axis"):
                use.hints.add(Hint.MATRIX)
        elif name in self._functions:
            parameters = [p for p in self._functions[name].args.args if p.arg != "self"]
            if position < len(parameters) and self._index.scope(call) is not self._functions[name]:
                self._variable((self._functions[name], parameters[position].arg), use)
        elif name == "map" and position == 1:
            use.item().note_conversion(last_name(call.args[0]))
            self._copied(call, use)
        elif name in ("eval", "literal_eval", "loads"):
            use.parsed = use.parsed or Use()
            self._follow(call, use.parsed)
        elif name in ("int", "float", "str"):
            use.note_conversion(name)
            if len(call.args) == 2:
                use.hints.add(Hint.BINARY)
            if name != "str" or isinstance(node, ast.Call):
                self._follow(call, use)
        elif name in _SAME_ITEMS:
            use.hints.add(Hint.SEQUENCE)
            self._copied(call, use)
        elif name in ("sum", "max", "min") and len(call.args) == 1:
            use.item().hints.add(Hint.NUMBER)
            use.hints.add(Hint.ANY_LENGTH)
        elif name in ("len", "enumerate", "zip", "join"):
            use.item().hints.update([Hint.TEXT] if name == "join" else [])
            use.hints.add(Hint.ANY_LENGTH)
        elif name in _NUMERIC:
            use.hints.update([Hint.NUMBER, Hint.COUNT] if name == "range" else [Hint.NUMBER])
        elif name == "ord":
            use.hints.add(Hint.TEXT)

    def _is_numpy(self, function: ast.expr) -> bool:
        while isinstance(function, ast.Attribute):
            function = function.value
        return self._index.imports.get(last_name(function), "").startswith("numpy")

    def _operand(self, operator: ast.operator, other: ast.expr, use: Use) -> None:
        values = self._index.constants_behind(other)
        if isinstance(operator, ast.MatMult):
            use.hints.update([Hint.ARRAY, Hint.MATRIX])
        elif isinstance(other, ast.List):
            use.hints.update([Hint.NUMBER, Hint.COUNT] if isinstance(operator, ast.Mult) else [Hint.LIST])
        elif any(isinstance(value, str) for value in values):
            if not isinstance(operator, ast.Mod):  # a format takes any value
                use.hints.add(Hint.TEXT if isinstance(operator, ast.Add) else Hint.NUMBER)
        elif values or not isinstance(operator, ast.Add):
            use.hints.add(Hint.NUMBER)

    def _looked_up(self, table: ast.expr, use: Use) -> None:
        """A value that is looked up in a constant table should be one of its keys."""
        written = self._tables.get(table.id) if isinstance(table, ast.Name) else table
        entries = written.keys if isinstance(written, ast.Dict) else getattr(written, "elts", [])
        keys = [entry.value for entry in entries[:40] if isinstance(entry, ast.Constant)]
        by_position = isinstance(self._parent[table], ast.Subscript) and not isinstance(written, ast.Dict)
        if keys and not by_position:
            use.hints.add(Hint.TEXT if isinstance(keys[0], str) else Hint.NUMBER)
            use.hints.add(Hint.KEY)
            use.constants += keys

    def _compared(self, node: ast.AST, comparison: ast.Compare, use: Use) -> None:
        membership = isinstance(comparison.ops[0], ast.In | ast.NotIn)
        if isinstance(comparison.ops[0], ast.Lt | ast.LtE | ast.Gt | ast.GtE):
            use.hints.add(Hint.ORDERED)
        if membership and comparison.left is not node:
            use.item().constants += constants_in(comparison.left)
            return
        if membership and isinstance(comparison.comparators[0], ast.Name | ast.Dict):
            self._looked_up(comparison.comparators[0], use)
        for other in (comparison.left, *comparison.comparators):
            for value in self._index.constants_behind(other) if membership else constants_in(other):
                if isinstance(value, str):
                    use.hints.add(Hint.TEXT)
                    use.constants += (
                        list(value) if membership and not isinstance(other, ast.List | ast.Tuple) else [value]
                    )
                elif isinstance(value, int | float):
                    use.hints.add(Hint.FLAG if isinstance(value, bool) else Hint.FLOAT if value % 1 else Hint.NUMBER)
                    use.constants.append(value)
