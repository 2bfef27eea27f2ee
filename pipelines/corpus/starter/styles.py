"""Harmless edits: each made-up student's habits, applied to a solution before any mistake is."""

import random
import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import libcst as cst

from misstep.features.program.edit import Edit, Splice, Splices, apply
from misstep.pipelines.corpus.starter.catalogue import Task
from misstep.pipelines.corpus.starter.patterns import Rule
from misstep.pipelines.corpus.starter.source import ParsedSource

_MOST_REWRITES = 4
_SOLUTION_INDENT = "    "
_VOCABULARIES = (
    "a b c d e f g h k m n p q r s t u w x y z",
    "a1 a2 b1 n1 n2 s1 s2 x1 x2 l1 l2 t1 num1 num2 list1 list2 str1 temp1 res1 ls lst arr",
    "shu jieguo zong liebiao geshu zhi weizhi shuru linshi daan changdu biaoji xin jiu hang ge",
    "value result temp data number item current answer counter my_list index amount info element flag tmp",
    "myVar theList curNum tempVal newList userInput maxNum resultNum inputStr N M L S T Ans cnt",
    "sum max min list str dict len id all type next num res ans val nums",
)
_ENGLISH_COMMENTS = (
    "read the input", "work it out", "check this", "TODO: tidy up", "special case", "go through them all", "step 1",
    "update", "don't change this", "the answer", "not sure (seems ok)", "from the lecture", "second try",
)  # fmt: skip
_CHINESE_COMMENTS = (
    "读入数据", "计算结果", "初始化", "遍历", "特殊情况：单独处理", "输出", "判断（注意边界）", "更新，继续", "第一步",
)  # fmt: skip
_HEADERS = ("# -*- coding: utf-8 -*-", "#!/usr/bin/env python3", '"""Exercise for this week."""', "# homework", "")
_SPARE_IMPORTS = ("import math", "import sys", "import re", "import collections", "from math import *", "import os")
_SPARE_LINES = ("temp0 = 0", "flag0 = True", "spare = []", "debug = False", "k0 = 1", "text0 = ''", "pass")
# Some would fail if they ever ran.
_SPARE_FUNCTIONS = (
    "def show(things):\n    for thing in things:\n        print(thing)\n",
    "def swap(p, q):\n    return q, p\n",
    "def helper(v):\n    pass\n",
    "def old_version(v):\n    tally += v\n    return tally / size0\n",
    "def read_more():\n    return [int(v) for v in input().split()]\n",
    "def count_down(v):\n    if v == 0:\n        return 0\n    return count_down(v - 1)\n",
)
_OPERATORS = (
    cst.Add, cst.Subtract, cst.Multiply, cst.Divide, cst.FloorDivide, cst.Modulo, cst.Power, cst.Equal, cst.NotEqual,
    cst.LessThan, cst.LessThanEqual, cst.GreaterThan, cst.GreaterThanEqual, cst.AddAssign, cst.SubtractAssign,
    cst.MultiplyAssign, cst.FloorDivideAssign, cst.Comma,
)  # fmt: skip


@dataclass(frozen=True)
class Student:
    """Habits. Each fraction is how often the student does that thing."""

    id: str
    indent: str
    newline: str
    quote: str
    vocabulary: tuple[str, ...]
    renames: float
    crams: float
    comments: float
    brackets_conditions: float
    writes_main: float


def make_students(count: int, rng: random.Random) -> list[Student]:
    return [
        Student(
            id=f"style-{number:03}",
            indent=rng.choices(["    ", "  ", "   ", "\t"], [80, 6, 4, 10])[0],
            newline=rng.choices(["\n", "\r\n"], [3, 1])[0],
            quote=rng.choice("'\""),
            vocabulary=tuple(rng.choice(_VOCABULARIES).split()),
            renames=rng.choice([0.1, 0.5, 0.9]),
            crams=rng.choice([0, 0, 0.5, 0.9, 1]),
            comments=rng.choice([0, 0, 0, 0.05, 0.25]),
            brackets_conditions=rng.choice([0, 0, 0, 0.8]),
            writes_main=rng.choice([0, 0.1, 0.7]),
        )
        for number in range(1, count + 1)
    ]


def restyle(solution: ParsedSource, task: Task, student: Student, rng: random.Random) -> str:
    """The solution as this student might have written it."""
    source = _reworded(solution, task, rng)
    habits = {
        "own-names": _renamings(source, task, student, rng),
        "own-spacing": _spacing(source, student, rng),
        "own-quotes": _quotes(source, student),
        "own-comments": _comments(source, task, student, rng),
    }
    text = apply(source.text, [Edit(splices, habit) for habit, changes in habits.items() for splices in changes])
    if task.reads_stdin and not task.problem.exercise.starter and rng.random() < student.writes_main:
        text = apply(text, [Edit(_into_main(text, rng), "main-function")])
    if rng.random() < 0.1:
        text = apply(text, [Edit((Splice(0, 0, f"{rng.choice(_HEADERS)}\n"),), "header")])
    return apply(text, [Edit(_indentation(text, student), "own-indentation")])


def _reworded(solution: ParsedSource, task: Task, rng: random.Random) -> ParsedSource:
    """The solution with a few things written another way, and perhaps some leftovers."""
    rewrites_by_rule = [rewrites for rule in _rules() if (rewrites := list(rule.rewrites(solution)))]
    count = min(len(rewrites_by_rule), rng.randint(0, _MOST_REWRITES))
    edits = [Edit(rng.choice(rewrites), "written-another-way") for rewrites in rng.sample(rewrites_by_rule, count)]
    edits += [Edit(splices, "left-over") for splices in _leftovers(solution, task, rng)]
    try:
        return ParsedSource(apply(solution.text, _not_touching(edits)))
    except cst.ParserSyntaxError:  # a rule put a statement where only an expression may go
        return solution


@cache
def _rules() -> list[Rule]:
    table = tomllib.loads(Path(__file__).with_name("harmless.toml").read_text(encoding="utf-8"))
    return [Rule(rule) for rule in table["rules"]]


def _not_touching(edits: Iterable[Edit]) -> list[Edit]:
    kept: list[Edit] = []
    for edit in edits:
        if not any(edit.touches(other) for other in kept):
            kept.append(edit)
    return kept


def _leftovers(source: ParsedSource, task: Task, rng: random.Random) -> Iterator[Splices]:
    """What is left over from earlier tries."""
    if rng.random() < 0.08:
        yield source.insert(0, rng.choice(_SPARE_IMPORTS))
    if rng.random() < 0.05:
        yield source.insert(0, rng.choice(_SPARE_FUNCTIONS))
    if rng.random() < 0.12:
        yield source.insert_before(rng.choice(source.statements), rng.choice(_SPARE_LINES))
    if rng.random() < 0.12 and source.variables:
        yield source.insert_before(rng.choice(source.statements), f"#print({rng.choice(source.variables)})")
    if rng.random() < 0.03:
        old = rng.choice(task.solutions).splitlines()[:4]
        yield source.insert(0, *rng.choice([["'''", *old, "'''"], [f"# {line}" for line in old]]))
    if rng.random() < 0.08 and (open_ended := [node for node in source.find(cst.If) if node.orelse is None]):
        node = rng.choice(open_ended)
        yield source.insert(source.rows(node).stop, f"{source.margin(node)}else:", f"{source.margin(node)}    pass")
    if rng.random() < 0.06 and task.reads_stdin and (reads := source.calls("input")):
        # A patch for a test that the program passes anyway.
        case = rng.choice(task.problem.tests)
        if len(reads) == 1 and case.stdin.count("\n") == 1 and not reads[0].args:
            patch = f"if given == {case.stdin.rstrip()!r}:", f"    print({case.expected.rstrip()!r})", "    exit()"
            yield source.insert(0, "given = input()", *patch) + source.replace(reads[0], "given")


def _renamings(source: ParsedSource, task: Task, student: Student, rng: random.Random) -> Iterator[Splices]:
    taken = {name.value for name in source.find(cst.Name)}
    fixed = set(re.findall(r"\w+", task.problem.exercise.starter))
    free = [word for word in student.vocabulary if word not in taken]
    rng.shuffle(free)
    for variable in source.variables:
        if free and variable not in fixed and rng.random() < student.renames * (0.3 if variable in "ij" else 1):
            yield source.rename(variable, free.pop())


def _spacing(source: ParsedSource, student: Student, rng: random.Random) -> Iterator[Splices]:
    marks: list[cst.CSTNode] = source.find(*_OPERATORS)
    places = [source.span(node)[0] for node in marks]
    places += [source.span(node)[1] for node in source.find(cst.AssignTarget)]
    for place in places:
        start = place - 1 if source.text[place - 1] == " " else place
        spaced = re.compile(r" ?([-+*/%=!<>]+|,) ").match(source.text, start)
        if spaced and rng.random() < student.crams:
            yield (Splice(*spaced.span(), spaced[1]),)
    for test in [node.test for node in source.find(cst.If)] + [node.test for node in source.find(cst.While)]:
        start, end = source.span(test)
        if not test.lpar and rng.random() < student.brackets_conditions:
            yield Splice(start - 1, start, "(" if student.crams else " ("), Splice(end, end, ")")


def _quotes(source: ParsedSource, student: Student) -> Iterator[Splices]:
    for string in source.find(cst.SimpleString):
        if len(string.quote) == 1 and not re.search("['\"]", string.raw_value):
            yield source.replace(string, string.prefix + student.quote + string.raw_value + student.quote)


def _comments(source: ParsedSource, task: Task, student: Student, rng: random.Random) -> Iterator[Splices]:
    if not student.comments and not task.problem.exercise.starter:
        yield from (source.replace(comment, "") for comment in source.find(cst.Comment))
    for statement in source.find(cst.SimpleStatementLine):
        end = source.span(statement)[1]
        if rng.random() < student.comments:
            comment = rng.choice(["#", "# "]) + rng.choice(_CHINESE_COMMENTS if task.is_chinese else _ENGLISH_COMMENTS)
            if rng.random() < 0.5:
                yield source.insert_before(statement, comment)
            else:
                yield (Splice(end, end, f" {comment}"),)
        elif source.text[end] == "\n" and rng.random() < 0.04:
            yield (Splice(end, end, rng.choice(["\n", " ", "\n" + source.margin(statement)])),)


def _indentation(text: str, student: Student) -> Splices:
    margins = re.finditer(f"(?m)^(?:{_SOLUTION_INDENT})+", text)
    return tuple(Splice(*margin.span(), margin[0].replace(_SOLUTION_INDENT, student.indent)) for margin in margins)


def _into_main(text: str, rng: random.Random) -> Splices:
    """Moves the closing statements into a function, or under a guard where other functions may need their names."""
    if "__main__" in text:
        return ()
    definitions = re.match(r"(?:(?:import |from |def |class | |#).*\n|\n)*", text)
    start = definitions.end() if definitions else 0
    body = re.sub(r"(?m)^(?=.)", _SOLUTION_INDENT, text[start:])
    if "def " in text:
        return (Splice(start, len(text), f"if __name__ == '__main__':\n{body}"),)
    name = rng.choice(["main", "main", "solve", "func", "run"])
    call = rng.choice([f"{name}()", f'if __name__ == "__main__":\n    {name}()'])
    return (Splice(start, len(text), f"def {name}():\n{body}\n{call}\n"),)
