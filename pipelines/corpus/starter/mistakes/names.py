"""Mistakes with names, scopes, constants and the signatures of functions."""

import random
from collections.abc import Iterator

import libcst as cst

from misstep.features.program.edit import Splices
from misstep.pipelines.corpus.starter.mistakes.kind import Context, mistake
from misstep.pipelines.corpus.starter.source import ParsedSource

_BUILTINS = ("sum", "max", "min", "len", "list", "str", "int", "sorted", "abs", "range", "input", "set")


def _misspelt(word: str, rng: random.Random) -> str:
    at = rng.randrange(len(word))
    slips = [word.capitalize(), word.lower(), word + "s", word + "1"]
    if len(word) > 2:
        slips += [word[:at] + word[at + 1 :], word[:at] + word[at : at + 2][::-1] + word[at + 2 :]] * 2
    return rng.choice([slip for slip in slips if slip != word and slip.isidentifier()])


def _assignments(source: ParsedSource, within: cst.CSTNode) -> Iterator[tuple[cst.Assign, str]]:
    """The first plain assignment to each variable."""
    seen = set()
    for node in source.find(cst.Assign, within=within):
        target = node.targets[0].target
        if isinstance(target, cst.Name) and target.value not in seen:
            seen.add(target.value)
            yield node, target.value


def _starting_values(source: ParsedSource, within: cst.CSTNode) -> Iterator[cst.Assign]:
    for node, _ in _assignments(source, within):
        if isinstance(node.value, cst.Integer | cst.Float | cst.SimpleString | cst.List | cst.Dict | cst.Name):
            yield node


@mistake(110)
def variable_misspelt(source: ParsedSource, context: Context) -> Iterator[Splices]:
    for name in source.reads:
        yield source.replace(name, _misspelt(name.value, context.rng))


@mistake(60)
def variable_half_renamed(source: ParsedSource, context: Context) -> Iterator[Splices]:
    for name in source.reads:
        yield source.replace(name, context.rng.choice(["n", "s", "a", "i", "x", "res", "nums", "count", "lst"]))


@mistake(50)
def function_misspelt(source: ParsedSource, context: Context) -> Iterator[Splices]:
    for call in source.find(cst.Call):
        if isinstance(call.func, cst.Name):
            yield source.replace(call.func, _misspelt(call.func.value, context.rng))


@mistake(60)
def method_misspelt(source: ParsedSource, context: Context) -> Iterator[Splices]:
    for node in source.find(cst.Attribute):
        yield source.replace(node.attr, _misspelt(node.attr.value, context.rng))


@mistake(260)
def wrong_variable(source: ParsedSource, context: Context) -> Iterator[Splices]:
    for name in source.reads:
        earlier = [other.value for other in source.bindings if source.span(other) < source.span(name)]
        if others := [other for other in earlier if other != name.value]:
            yield source.replace(name, context.rng.choice(others))


@mistake(60)
def variable_reused(source: ParsedSource, context: Context) -> Iterator[Splices]:
    for position, variable in enumerate(source.variables[1:], 1):
        yield source.rename(variable, context.rng.choice(source.variables[:position]))


@mistake(50)
def builtin_shadowed(source: ParsedSource, context: Context) -> Iterator[Splices]:
    for builtin in _BUILTINS:
        if source.calls(builtin) and source.variables:
            yield source.rename(context.rng.choice(source.variables), builtin)


@mistake(35)
def variable_named_after_its_function(source: ParsedSource, _: Context) -> Iterator[Splices]:
    """As in `len = len(items)`."""
    for function in source.find(cst.FunctionDef):
        for node, variable in _assignments(source, function):
            for call in source.calls(*_BUILTINS, within=node):
                yield source.rename(variable, source.code(call.func))


@mistake(45)
def function_named_after_a_builtin_it_calls(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for function in source.find(cst.FunctionDef):
        if source.calls(function.name.value) and len(function.params.params) == 1:
            for call in source.calls(*_BUILTINS, within=function):
                yield source.rename(function.name.value, source.code(call.func))


@mistake(55)
def import_forgotten(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for node in [*source.find(cst.Import), *source.find(cst.ImportFrom)]:
        yield source.remove(node)


@mistake(30)
def import_misspelt(source: ParsedSource, context: Context) -> Iterator[Splices]:
    for alias in source.find(cst.ImportAlias):
        yield source.replace(alias.name, _misspelt(source.code(alias.name), context.rng))


@mistake(50)
def variable_not_started(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for node in _starting_values(source, source.module):
        yield source.remove(node)


@mistake(125)
def local_not_started(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for function in source.find(cst.FunctionDef):
        for node in _starting_values(source, function):
            yield source.remove(node)


@mistake(140)
def global_changed_in_function(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for function in source.find(cst.FunctionDef):
        for node in _starting_values(source, function):
            yield source.insert(0, source.code(node)) + source.remove(node)
    for declaration in source.find(cst.Global):
        yield source.remove(declaration)


@mistake(35)
def quotes_forgotten(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for string in source.find(cst.SimpleString):
        if string.raw_value.strip() and len(string.quote) == 1:
            yield source.replace(string, string.raw_value)


@mistake(90)
def text_misspelt(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for string in source.find(cst.SimpleString):
        text = string.raw_value
        if any(map(str.isalpha, text)) and len(string.quote) == 1:
            for slip in (text.lower(), text.upper(), text.capitalize(), text[:-1]):
                yield source.replace(string, string.quote + slip + string.quote)


@mistake(110)
def number_off_by_one(source: ParsedSource, context: Context) -> Iterator[Splices]:
    for number in source.find(cst.Integer):
        yield source.replace(number, str(number.evaluated_value + context.rng.choice([-1, 1])))


@mistake(120)
def table_entry_wrong(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for table in source.find(cst.Dict):
        entries = [entry for entry in table.elements if isinstance(entry, cst.DictElement)]
        for entry in entries:
            kept = [f"{source.code(other.key)}: {source.code(other.value)}" for other in entries if other is not entry]
            yield source.replace(table, "{" + ", ".join(kept) + "}")
            key = source.code(entry.key)
            yield source.replace(entry.key, f"'{key}'" if key.isdigit() else key.swapcase())


@mistake(70)
def function_misnamed(source: ParsedSource, context: Context) -> Iterator[Splices]:
    for function in source.find(cst.FunctionDef):
        yield source.replace(function.name, _misspelt(function.name.value, context.rng))
        if not context.task.reads_stdin:
            yield source.rename(function.name.value, context.rng.choice(["f", "solution", "my_function"]))


@mistake(60)
def wrong_parameters(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for function in source.find(cst.FunctionDef):
        if names := [parameter.name.value for parameter in function.params.params]:
            for changed in (names[:-1], names[1:], [*names, "result"], ["self", *names], names[::-1]):
                yield source.replace(function.params, ", ".join(changed))


@mistake(50)
def wrong_arguments(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for call in source.find(cst.Call):
        if len(call.args) > 1 and not any(argument.keyword for argument in call.args):
            values = [source.code(argument.value) for argument in call.args]
            for changed in (values[:-1], values[::-1]):
                yield source.replace(call, f"{source.code(call.func)}({', '.join(changed)})")
