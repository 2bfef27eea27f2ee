import random

import pytest

from misstep.features.program.edit import apply, spliced
from misstep.features.program.program import parse
from misstep.pipelines.corpus.starter.catalogue import read_tasks
from misstep.pipelines.corpus.starter.mistakes import Context, all_mistakes
from misstep.pipelines.corpus.starter.patterns import Rule
from misstep.pipelines.corpus.starter.source import ParsedSource
from misstep.pipelines.corpus.starter.styles import make_students, restyle

TASKS = read_tasks()
KINDS = {kind.name: kind for kind in all_mistakes()}


def results(name, code):
    edits = KINDS[name].edits(ParsedSource(code), Context(TASKS[0], TASKS, random.Random(0)))
    return {apply(code, [edit]) for edit in edits}


@pytest.mark.parametrize(
    ("rule", "code", "expected"),
    [
        ("int($x) => $x", "n = int( input() )  # 读入\n", ["n = input()  # 读入\n"]),
        ("int($x) => $x", "n = int(s, 16)\n", []),
        ("$x.split(',') => $x.split() | $x", 's.split(",")\n', ["s.split()\n", "s\n"]),
        ("$a = $a + $b => $a += $b", "t[i] = t[ i ]+(x)\nu = t + 1\n", ["t[i] += (x)\nu = t + 1\n"]),
        ("$a[$name] => $a[$name + 1]", "v = a[i] + a[0]\n", ["v = a[i + 1] + a[0]\n"]),
        ("$a < $b => $a <= $b", "名 = (a<b)\n", ["名 = (a <= b)\n"]),
        ("f($x) => if $x:\n\tg()", "if a:\n  f(b)\n", ["if a:\n  if b:\n    g()\n"]),
    ],
)
def test_a_rule_matches_the_tree_and_keeps_the_rest_of_the_layout(rule, code, expected):
    assert [spliced(code, splices) for splices in Rule(rule).rewrites(ParsedSource(code))] == expected


@pytest.mark.parametrize(
    ("name", "code", "expected"),
    [
        (
            "colon-forgotten",
            "if a[1:]:  # so:\n    f(':')\n",
            {"if a[1:]  # so:\n    f(':')\n", "if a[1:];  # so:\n    f(':')\n"},
        ),
        ("prints-instead-of-returning", "def f(x):\n\treturn x+1\n", {"def f(x):\n\tprint(x+1)\n"}),
        ("import-forgotten", "import math\nprint(math.pi)\n", {"print(math.pi)\n"}),
        ("body-not-indented", "for i in a:\n    f(i)\n", {"for i in a:\nf(i)\n"}),
        ("global-changed-in-function", "def f():\n    n = 0\n    n += 1\n", {"n = 0\ndef f():\n    n += 1\n"}),
        ("case-forgotten", "if a:\n    f()\nelse:\n    g()\n", {"f()\n", "g()\n"}),
        ("case-forgotten", "if a:\n    f()\nelif b:\n    g()\n", {"if b:\n    g()\n"}),
        ("restarted-inside-the-loop", "s = 0\nfor x in a:\n    s += x\n", {"for x in a:\n    s = 0\n    s += x\n"}),
        ("indented-into-the-block-above", "for x in a:\n  f(x)\ng()\n", {"for x in a:\n  f(x)\n  g()\n"}),
        ("recursion-makes-no-progress", "def f(n):\n  f(n - 1)\n", {"def f(n):\n  f(n)\n", "def f(n):\n  f(n + 1)\n"}),
        ("recursion-makes-no-progress", "def f(n):\n  g(n - 1)\n", set()),
        ("result-discarded", "s = s.strip()\nt = s.lower()\n", {"s.strip()\nt = s.lower()\n"}),
        ("method-not-called", "a.sort()\nb = a.pop()\n", {"a.sort\nb = a.pop()\n"}),
        ("f-prefix-forgotten", "print(f'{a}')\n", {"print('{a}')\n"}),
        ("returns-too-early", "for x in a:\n  f(x)\nreturn a\n", {"for x in a:\n  f(x)\n  return a\n"}),
        ("prompts-removed", "n = input('n? ')\n", {"n = input()\n"}),
        ("dictionary-in-other-order", "d = {1: 2, 3: 4}\n", {"d = {3: 4, 1: 2}\n"}),
    ],
)
def test_what_a_mistake_does(name, code, expected):
    assert results(name, code) == expected


def test_renaming_leaves_attributes_and_keywords_alone():
    code = "end = s.end\nprint(f'{end}', end='')\n"
    assert spliced(code, ParsedSource(code).rename("end", "e")) == "e = s.end\nprint(f'{e}', end='')\n"


def test_restyled_solutions_compile_and_vary():
    rng = random.Random(0)
    students = make_students(20, rng)
    tasks = TASKS[::4]
    drafts = [restyle(ParsedSource(task.solutions[0]), task, rng.choice(students), rng) for task in tasks]
    assert [draft for draft in drafts if parse(draft).failure] == []
    assert sum(draft != task.solutions[0] for draft, task in zip(drafts, tasks, strict=True)) > 0.9 * len(tasks)
