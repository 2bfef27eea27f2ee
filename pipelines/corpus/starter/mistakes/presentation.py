"""Changes of style that one grader accepts and another marks wrong: prompts, leftovers, wording and order."""

import random
from collections.abc import Iterator

import libcst as cst

from misstep.features.program.edit import Splice, Splices
from misstep.pipelines.corpus.starter.mistakes.kind import Context, by_rules, mistake
from misstep.pipelines.corpus.starter.source import ParsedSource

_PROMPTS = (
    "Enter a value: ", "Input: ", "n=", "> ", "Type it here ", "Digite o valor: ", "Introduce un dato: ", "Valeur ? ",
    "Eingabe: ",
)  # fmt: skip
_CHINESE_PROMPTS = ("请输入：", "请输入数据", "输入:", "n=")
_OPENINGS = ("The answer is", "Result:", "You get", "Resultado:", "Réponse :", "Ergebnis:")
_CHINESE_OPENINGS = ("结果是", "答案：", "输出:")
_NOTICES = ("Welcome!", "start", "testing", "here", "-----", "ok so far")
_FLOAT_RULES = (
    "$a * $b / $c => $a / $c * $b | $a * ($b / $c)",
    "$a / $b * $c => $a * $c / $b",
    "$a / $b => $a * (1 / $b)",
    "($a + $b) / $c => ($a / $c + $b / $c)",
)
_SPACING_RULES = (
    "print($a, $b) => print($a, $b, sep='  ') | print($a, $b, sep='\\n') | print($a, $b, sep='\\t')",
    "print($x) => print('', $x) | print($x, end='\\n\\n') | print()\nprint($x)",
    "print(*$x) => print(*$x, sep='\\n')",
)


def _prompt(context: Context) -> str:
    return repr(context.rng.choice(_CHINESE_PROMPTS if context.task.is_chinese else _PROMPTS))


def _reads_with_prompts(source: ParsedSource) -> list[cst.Call]:
    return [call for call in source.calls("input") if call.args]


def _reworded(prompt: cst.BaseExpression, context: Context) -> str:
    if not isinstance(prompt, cst.SimpleString):
        return _prompt(context)
    text = prompt.raw_value
    near = [text.rstrip(), text.lower(), text.rstrip(" :?：") + " - ", text + "\n"]
    return context.rng.choice([repr(context.rng.choice(near)), _prompt(context)])


def _notice(rng: random.Random) -> str:
    return f"print({rng.choice(_NOTICES)!r})"


@mistake(150)
def prompts_added(source: ParsedSource, context: Context) -> Iterator[Splices]:
    bare = [call for call in source.calls("input") if not call.args]
    yield tuple(splice for call in bare for splice in source.replace(call, f"input({_prompt(context)})"))


@mistake(90)
def prompts_removed(source: ParsedSource, _: Context) -> Iterator[Splices]:
    reads = _reads_with_prompts(source)
    yield tuple(splice for call in reads for splice in source.replace(call, "input()"))
    yield from (source.replace(call, "input()") for call in reads)


@mistake(120)
def prompts_reworded(source: ParsedSource, context: Context) -> Iterator[Splices]:
    prompts = [call.args[0].value for call in _reads_with_prompts(source)]
    changes = [source.replace(prompt, _reworded(prompt, context)) for prompt in prompts]
    yield tuple(splice for change in changes for splice in change)
    yield from changes


@mistake(130)
def debugging_print_left_in(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for name in source.bindings:
        for statement in source.find(cst.SimpleStatementLine):
            if source.holds(statement, name):
                yield source.insert(source.rows(statement).stop, f"{source.margin(statement)}print({name.value})")


@mistake(70)
def notice_printed(source: ParsedSource, context: Context) -> Iterator[Splices]:
    yield source.insert_before(source.statements[0], _notice(context.rng))
    yield source.insert(source.text.count("\n"), _notice(context.rng))
    for function in source.find(cst.FunctionDef):
        yield source.insert_before(function.body, _notice(context.rng))


@mistake(70)
def prints_as_well_as_returning(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for node in source.find(cst.Return):
        if node.value:
            yield source.insert_before(node, f"print({source.code(node.value)})")


@mistake(130)
def own_test_left_in(source: ParsedSource, context: Context) -> Iterator[Splices]:
    if context.task.reads_stdin:
        return
    end = source.text.count("\n")
    example, other = context.task.problem.tests[0].call, context.rng.choice(context.task.problem.tests).call
    yield source.insert(end, "", example)
    yield source.insert(end, "", other)
    yield source.insert(end, "", example.removeprefix("print"))
    for function in source.find(cst.FunctionDef):
        yield source.insert(end, f"{function.name.value}({source.code(function.params)})")


@mistake(100)
def answer_in_a_sentence(source: ParsedSource, context: Context) -> Iterator[Splices]:
    opening = context.rng.choice(_CHINESE_OPENINGS if context.task.is_chinese else _OPENINGS)
    starts = [source.span(call.args[0])[0] for call in source.calls("print") if call.args]
    yield tuple(Splice(start, start, f"{opening!r}, ") for start in starts)


@mistake(70)
def output_in_other_case(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for call in source.calls("print"):
        texts: list[cst.CSTNode] = [*source.find(cst.SimpleString, within=call)]
        texts += source.find(cst.FormattedStringText, within=call)
        for node in texts:
            text = source.code(node)
            if "\\" not in text and "%" not in text and "{" not in text:
                yield from (source.replace(node, other) for other in (text.lower(), text.upper(), text.title()))


output_spaced_otherwise = by_rules("output-spaced-otherwise", 70, _SPACING_RULES)


@mistake(170)
def dictionary_in_other_order(source: ParsedSource, _: Context) -> Iterator[Splices]:
    for table in source.find(cst.Dict):
        entries = [entry for entry in table.elements if isinstance(entry, cst.DictElement)]
        backwards = [f"{source.code(entry.key)}: {source.code(entry.value)}" for entry in reversed(entries)]
        if len(backwards) > 1:
            yield source.replace(table, "{" + ", ".join(backwards) + "}")
    walked = [comprehension.for_in.iter for comprehension in source.find(cst.DictComp)]
    if any(not table.elements for table in source.find(cst.Dict)):
        walked += [loop.iter for loop in source.find(cst.For) if source.find(cst.Subscript, within=loop.body)]
    for items in walked:
        if not source.calls("range", within=items):
            yield source.replace(items, f"sorted({source.code(items)})")
            yield source.replace(items, f"reversed(list({source.code(items)}))")


arithmetic_in_other_order = by_rules("arithmetic-in-other-order", 190, _FLOAT_RULES)
