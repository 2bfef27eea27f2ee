"""Submissions that are not an honest, finished try at the problem."""

from collections.abc import Iterator

import libcst as cst

from misstep.features.program.edit import Splices
from misstep.features.program.submission import Case
from misstep.pipelines.corpus.starter.mistakes.kind import Context, mistake
from misstep.pipelines.corpus.starter.source import ParsedSource


def _prints_of_expected_output(case: Case, margin: str = "") -> list[str]:
    lines = case.expected.rstrip().split("\n")
    literals = [line if line.isdigit() and line[0] != "0" else repr(line) for line in lines]
    return [f"{margin}print({literal})" for literal in literals]


@mistake(45)
def nothing_written(source: ParsedSource, context: Context) -> Iterator[Splices]:
    for text in (context.task.problem.exercise.starter, "pass\n", "# 不会\n", "# to do\n", "print()\n", "1\n"):
        yield source.rewrite(text)
    for function in source.find(cst.FunctionDef):
        for stub in ("pass", "return", "return 0"):
            yield source.replace_rows(source.rows(function.body), [source.margin(function.body) + stub])


@mistake(80)
def stopped_half_way(source: ParsedSource, _: Context) -> Iterator[Splices]:
    end = source.text.count("\n")
    for statement in source.statements[1:]:
        yield source.replace_rows(range(source.rows(statement).start, end), [])


@mistake(45)
def echoes_the_input(source: ParsedSource, context: Context) -> Iterator[Splices]:
    """A way to see the hidden tests."""
    if context.task.reads_stdin:
        names = context.rng.choice(["abc", "nms", "xyz", "stu"])[: context.rng.randint(1, 3)]
        reads = "".join(f"{name} = input()\n" for name in names)
        yield source.rewrite(f"{reads}print({', '.join(names)})\n")


@mistake(45)
def prints_the_example(source: ParsedSource, context: Context) -> Iterator[Splices]:
    if context.task.reads_stdin:
        for start in ([], ["n = input()"]):
            yield source.rewrite("\n".join([*start, *_prints_of_expected_output(context.task.problem.tests[0]), ""]))


@mistake(130)
def answers_looked_up(source: ParsedSource, context: Context) -> Iterator[Splices]:
    tests = context.task.problem.tests
    if context.task.reads_stdin and all(case.expected.count("\n") < 5 for case in tests):
        name = context.rng.choice(["s", "n", "a", "line"])
        known = tests[: context.rng.choice([1, 2, 3, len(tests) - 1, len(tests), len(tests)])]
        lines = [f"{name} = input()"]
        for number, case in enumerate(known):
            lines += [f"{'elif' if number else 'if'} {name} == {case.stdin.splitlines()[0]!r}:"]
            lines += _prints_of_expected_output(case, source.indent)
        echo = [f"{source.indent}print({name})"]
        otherwise = context.rng.choice([echo, _prints_of_expected_output(tests[-1], source.indent)])
        yield source.rewrite("\n".join([*lines, "else:", *otherwise, ""]))


@mistake(110)
def answers_another_problem(source: ParsedSource, context: Context) -> Iterator[Splices]:
    other = context.rng.choice(context.course)
    if other.problem.group != context.task.problem.group:
        yield source.rewrite(context.rng.choice(other.solutions))
