"""Mistakes in what a program does and when: missing cases, misplaced statements, loops and recursion."""

from collections.abc import Iterator
from itertools import pairwise

import libcst as cst

from misstep.features.program.edit import Splices
from misstep.pipelines.corpus.starter.mistakes.kind import Context, mistake
from misstep.pipelines.corpus.starter.source import ParsedSource


def _ifs(source: ParsedSource, within: cst.CSTNode | None = None) -> list[cst.If]:
    """Each `if`, but no `elif`."""
    return [node for node in source.find(cst.If, within=within) if node in source.statements]


def _replaced_by_branch(source: ParsedSource, statement: cst.CSTNode, branch: cst.BaseSuite) -> Splices:
    lines = source.moved(source.rows(branch), source.margin(branch), source.margin(statement))
    return source.replace_rows(source.rows(statement), lines)


def _without_test(source: ParsedSource, node: cst.If) -> Iterator[Splices]:
    """The ways to forget a case."""
    if node.orelse is None:
        leaves = source.find(cst.Return, cst.Continue, cst.Break, within=node)
        yield source.remove(node) if leaves else _replaced_by_branch(source, node, node.body)
    elif isinstance(node.orelse, cst.Else):
        yield _replaced_by_branch(source, node, node.body)
        yield _replaced_by_branch(source, node, node.orelse.body)
    else:
        rows = range(source.rows(node).start, source.rows(node.orelse).start + 1)
        yield source.replace_rows(rows, [source.line(rows[-1]).replace("elif", "if", 1)])


def _recursive_functions(source: ParsedSource) -> Iterator[tuple[cst.FunctionDef, list[cst.Call]]]:
    for function in source.find(cst.FunctionDef):
        if calls := source.calls(function.name.value, within=function):
            yield function, calls


@mistake(130)
def case_forgotten(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for node in _ifs(source):
        yield from _without_test(source, node)


@mistake(170)
def empty_or_zero_forgotten(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for node in _ifs(source):
        test = source.code(node.test).replace(" ", "").strip("()")
        if isinstance(node.test, cst.Name | cst.UnaryOperation) or "len(" in test or test.endswith(("=0", ">0", "[]")):
            yield from _without_test(source, node)


@mistake(150)
def first_item_taken_for_granted(source: ParsedSource, _: Context) -> Iterator[Splices]:
    """It is read before a loop that would have coped with none."""
    for loop in source.find(cst.For):
        items = source.code(loop.iter).removeprefix("range(len(").removesuffix("))")
        if items.isidentifier() and loop in source.statements:
            yield source.insert_before(loop, f"first = {items}[0]")


@mistake(70)
def result_set_only_in_the_loop(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for last in source.find(cst.Return):
        for loop in source.find(cst.For):
            follows = source.rows(loop).stop == source.rows(last).start and source.margin(loop) == source.margin(last)
            if follows and last.value and isinstance(loop.body, cst.IndentedBlock):
                inner, outer = source.margin(loop.body.body[0]), source.margin(loop)
                lines = [f"{inner}answer = {source.code(last.value)}", f"{outer}return answer"]
                yield source.replace_rows(source.rows(last), lines)


@mistake(90)
def member_left_out(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for test in source.find(cst.ComparisonTarget):
        if isinstance(test.operator, cst.In | cst.NotIn):
            if isinstance(members := test.comparator, cst.Tuple | cst.List | cst.Set):
                texts = [source.code(element.value) for element in members.elements]
                yield from (
                    source.replace(members, f"[{', '.join(texts[:n] + texts[n + 1 :])}]") for n in range(len(texts))
                )
            elif isinstance(members, cst.SimpleString):
                text = str(members.evaluated_value)
                yield from (source.replace(members, repr(text.replace(letter, ""))) for letter in dict.fromkeys(text))


@mistake(130)
def membership_not_checked(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for node in _ifs(source):
        if " in " in source.code(node.test) and "[" in source.text:
            is_negated = " not " in source.code(node.test)
            yield source.remove(node) if is_negated else _replaced_by_branch(source, node, node.body)


@mistake(100)
def else_forgotten(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for node in source.find(cst.Else):
        yield source.remove(node)


@mistake(100)
def if_for_elif(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for node in source.find(cst.If):
        if isinstance(node.orelse, cst.If):
            row = source.rows(node.orelse).start
            yield source.replace_rows(range(row, row + 1), [source.line(row).replace("elif", "if", 1)])


@mistake(25)
def if_for_while(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for node in source.find(cst.While):
        row = source.rows(node).start
        yield source.replace_rows(range(row, row + 1), [source.line(row).replace("while", "if", 1)])


@mistake(140)
def statement_forgotten(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for block in source.blocks:
        if len(block) > 1:
            yield from (source.remove(node) for node in block if isinstance(node, cst.SimpleStatementLine))


@mistake(70)
def statements_in_wrong_order(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for block in source.blocks:
        for first, second in pairwise(block):
            rows = range(source.rows(first).start, source.rows(second).stop)
            yield source.replace_rows(rows, map(source.line, [*source.rows(second), *source.rows(first)]))


@mistake(90)
def indented_into_the_block_above(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for block in source.blocks:
        for first, second in pairwise(block):
            if isinstance(first, cst.BaseCompoundStatement):
                yield source.shift(second, source.margin(second) + source.indent)


@mistake(100)
def left_out_of_its_block(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for block in source.blocks[1:]:
        if len(block) > 1:
            yield source.shift(block[-1], source.margin(block[-1]).removesuffix(source.indent))


@mistake(110)
def restarted_inside_the_loop(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for block in source.blocks:
        for first, loop in pairwise(block):
            if isinstance(first, cst.SimpleStatementLine) and isinstance(loop, cst.For):
                line = source.line(source.rows(first).start).strip()
                yield source.remove(first) + source.insert_before(loop.body, line)


@mistake(35)
def decides_on_the_first_item(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for loop in (*source.find(cst.For), *source.find(cst.While)):
        last = loop.body.body[-1]
        if isinstance(last, cst.If) and last.orelse is None:
            margin = source.margin(last)
            ending = "return True" if source.find(cst.Return, within=last) else "break"
            yield source.insert(source.rows(last).stop, f"{margin}else:", f"{margin}{source.indent}{ending}")


@mistake(90)
def returns_too_early(source: ParsedSource, _: Context) -> Iterator[Splices]:
    """The `return` that follows a loop is made in its first round."""
    for block in source.blocks:
        for loop, last in pairwise(block):
            is_return = isinstance(last, cst.SimpleStatementLine) and isinstance(last.body[0], cst.Return)
            if isinstance(loop, cst.For | cst.While) and is_return:
                yield source.shift(last, source.margin(loop.body))


@mistake(100)
def result_discarded(source: ParsedSource, _: Context) -> Iterator[Splices]:
    """As in `text.strip()` for `text = text.strip()`."""
    for node in source.find(cst.Assign):
        target = node.targets[0].target
        read = {name.value for name in source.find(cst.Name, within=node.value)}
        if isinstance(target, cst.Name) and target.value in read:
            yield source.replace(node, source.code(node.value))


@mistake(80)
def method_not_called(source: ParsedSource, _: Context) -> Iterator[Splices]:
    """Where nothing need crash: the method is a whole statement, or a condition that is then always true."""
    places = [node.value for node in source.find(cst.Expr)] + [node.test for node in source.find(cst.If)]
    places += [node.expression for node in source.find(cst.UnaryOperation)]
    for call in places:
        if isinstance(call, cst.Call) and isinstance(call.func, cst.Attribute) and not call.args:
            yield source.replace(call, source.code(call.func))


@mistake(100)
def reads_once_too_often(source: ParsedSource, context: Context) -> Iterator[Splices]:
    for statement in source.find(cst.SimpleStatementLine):
        if source.calls("input", within=statement):
            yield source.insert_before(statement, source.line(source.rows(statement).start).strip())
    if context.task.reads_stdin:
        pause = context.rng.choice(["input()", "input('Press Enter to finish')"])
        yield source.insert(source.text.count("\n"), pause)


@mistake(30)
def reads_for_ever(source: ParsedSource, context: Context) -> Iterator[Splices]:
    """Written for a judge that sends many cases."""
    if context.task.reads_stdin and not source.find(cst.FunctionDef, cst.ImportFrom):
        rows = range(source.text.count("\n"))
        header = context.rng.choice(["while True:", "while 1:", "for case in range(2):"])
        yield source.replace_rows(rows, [header, *source.moved(rows, "", source.indent)])


@mistake(70)
def function_reads_its_arguments(source: ParsedSource, context: Context) -> Iterator[Splices]:
    if context.task.reads_stdin:
        return
    read = context.rng.choice(["input()", "int(input())", "eval(input())", "input('Enter a value: ')"])
    for function in source.find(cst.FunctionDef):
        names = [parameter.name.value for parameter in function.params.params]
        if names and "self" not in names:
            reads = [f"{name} = {read}" for name in names]
            yield source.insert_before(function.body, "\n".join(reads))
            yield source.insert(source.text.count("\n"), *reads, f"print({function.name.value}({', '.join(names)}))")


@mistake(150)
def base_case_forgotten(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for function, _calls in _recursive_functions(source):
        for node in _ifs(source, function)[:2]:
            yield from _without_test(source, node)


@mistake(80)
def base_case_missed(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for function, _calls in _recursive_functions(source):
        for node in _ifs(source, function)[:1]:
            for test in source.find(cst.Comparison, within=node.test):
                for value in ("0", "1", "2"):
                    yield source.replace(test, f"{source.code(test.left)} == {value}")


@mistake(210)
def recursion_makes_no_progress(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for function, calls in _recursive_functions(source):
        for call in calls:
            for argument, parameter in zip(call.args, function.params.params, strict=False):
                yield source.replace(argument.value, parameter.name.value)
                for minus in source.find(cst.Subtract, within=argument):
                    yield source.replace(minus, "+")


@mistake(45)
def function_returns_itself(source: ParsedSource, _: Context) -> Iterator[Splices]:
    """As in mathematics, where f(x) stands for the result."""
    for function in source.find(cst.FunctionDef):
        names = ", ".join(parameter.name.value for parameter in function.params.params)
        for node in source.find(cst.Return, within=function)[-1:]:
            yield source.replace(node, f"return {function.name.value}({names})")
