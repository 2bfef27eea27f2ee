"""Each rule has programs that it must put right. Nothing here runs a program."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from small_course import course

from misstep.features.causes.catalogue import advise
from misstep.features.causes.findings import Finding
from misstep.features.edits import (
    borrowed_statements,
    item_changes,
    operator_changes,
    reference_changes,
    statement_changes,
    structure_changes,
    text_changes,
    value_changes,
)
from misstep.features.edits.draft import Draft
from misstep.features.edits.ranking import ALL_RULES, likely_changes
from misstep.features.program.edit import apply
from misstep.features.program.program import Program

LOOP = "t = 0\nfor x in a:\n    t += x\nprint(t)"
SEARCH = "def f(a):\n    for x in a:\n        if x:\n            return True\n    return False"
# For each rule: a wrong program, the right one, which is also its reference, and the cause.
EXAMPLES = {
    statement_changes.indentation: [
        ("t = 0\nfor x in a:\n    t += x\n    print(t)", LOOP, "wrong-indentation"),
        (SEARCH.replace("    return False", "        else:\n            return False"), SEARCH, "loop-runs-once"),
    ],
    statement_changes.results: [
        ("def f(a):\n    print(a)", "def f(a):\n    return a", "prints-instead-of-returning"),
        ("s = input()\ns.upper()", "s = input()\ns = s.upper()", "no-effect"),
        ("a = [2, 1]\na = a.sort()", "a = [2, 1]\na.sort()", "none-kept"),
    ],
    statement_changes.missing_statements: [
        ("def f(a):\n    b = a", "def f(a):\n    b = a\n    return b", "missing-statement"),
        ("for x in a:\n    if x: f(x)", "for x in a:\n    if x: f(x); break", "missing-statement"),
        ("i = 0\nwhile i < 3:\n    f(i)", "i = 0\nwhile i < 3:\n    f(i)\n    i += 1", "missing-statement"),
    ],
    statement_changes.extra_statements: [("print('debug')\nprint(1)", "print(1)", "extra-output")],
    statement_changes.order: [("for x in a:\n    t = 0\n    t += x\nprint(t)", LOOP, "total-restarted")],
    statement_changes.keywords: [
        ("if a:\n    f()\nif b:\n    g()", "if a:\n    f()\nelif b:\n    g()", "if-for-elif"),
        ("for x in a:\n    a.remove(x)", "for x in list(a):\n    a.remove(x)", "changed-while-iterated"),
    ],
    operator_changes.updates: [(LOOP.replace("+=", "="), LOOP, "total-overwritten")],
    operator_changes.comparisons: [("print((a) < b)", "print((a) <= b)", "bound-off-by-one")],
    operator_changes.conditions: [("print(a == 1 or 2)", "print(a == 1 or a == 2)", "constant-in-or")],
    operator_changes.ranges: [("f(range(1, n))", "f(range(1, n + 1))", "bound-off-by-one")],
    operator_changes.indexes: [("print(a[n - 1])", "print(a[n])", "bound-off-by-one")],
    operator_changes.arithmetic: [
        ("print('é', a ^ 2)", "print('é', a ** 2)", "caret-as-power"),
        ("print(a + b / 2)", "print((a + b) / 2)", "wrong-precedence"),
    ],
    value_changes.starting_values: [("s = ' '", "s = ''", "wrong-constant")],
    item_changes.items_and_positions: [
        ("def f(a):\n    for x in a:\n        g(a[x])", "def f(a):\n    for x in a:\n        g(x)", "item-or-position")
    ],
    structure_changes.lasting_values: [
        ("a = []\ndef f():\n    a.append(1)", "def f():\n    a = []\n    a.append(1)", "wrong-place")
    ],
    structure_changes.classes: [
        ("class A:\n    def _str_(self):\n        pass", "class A:\n    def __str__(self):\n        pass", "wrong-name")
    ],
    borrowed_statements.from_reference: [(LOOP, LOOP.replace("print", "t = abs(t)\nprint"), "missing-statement")],
    value_changes.numbers: [(LOOP.replace("0", "1"), LOOP, "wrong-constant")],
    value_changes.returned_constants: [(SEARCH.replace("True", "'True'"), SEARCH, "wrong-constant")],
    text_changes.texts: [
        ("print('yes')", "print('Yes')", "wrong-text"),
        ("n = 1\nprint('{n}')", "n = 1\nprint(f'{n}')", "missing-f-prefix"),
    ],
    value_changes.calls: [
        ("print(min(a))", "print(max(a))", "wrong-function"),
        ("print(s.upper)", "print(s.upper())", "function-not-called"),
    ],
    value_changes.variables: [(LOOP.replace("print(t)", "print(x)"), LOOP, "wrong-variable")],
    reference_changes.number_formats: [("print(f'{a}')", "print(f'{a:.2f}')", "number-format")],
    reference_changes.missing_calls: [("print(a - b)", "print(abs(a - b))", "missing-call")],
    reference_changes.missing_steps: [("a = 2\nprint(a)", "a = 2\nprint(a ** 0.5)", "missing-call")],
    reference_changes.expressions: [
        ("def f(a, b):\n    return a * b", "def f(a, b):\n    return a * b + a", "wrong-expression")
    ],
    reference_changes.special_cases: [
        ("def f(a):\n    g(a)", "def f(a):\n    if not a:\n        return 0\n    g(a)", "missing-statement")
    ],
}
CASES = [(rule, *example) for rule, examples in EXAMPLES.items() for example in examples]
PROGRAMS = sorted({code for code in (*course()["studentAnswer"], *(case[1] for case in CASES)) if Program(code).tree})


def proposals(rule, code, reference=""):
    return [(apply(code, [change.edit]), change.cause) for change in rule(Draft(Program(code), reference))]


@pytest.mark.parametrize(("rule", "wrong", "right", "cause"), CASES)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_rule_undoes_its_mistake(rule, wrong, right, cause, line_end):
    assert (right.replace("\n", line_end), cause) in proposals(rule, wrong.replace("\n", line_end), right)


@pytest.mark.parametrize(
    ("rule", "code", "senseless"),
    [
        (value_changes.variables, "a = [1]\nn = 2\nm = n - 1", "a - 1"),
        (value_changes.variables, "s = input()\nn = len(s)\nm = n - 1", "s - 1"),
        (value_changes.variables, "def f(a, n):\n    return a[0] + n / 2", "n[0]"),
        (value_changes.variables, "a = 1\nprint(a)\nb = 2", "print(b)"),
        (value_changes.variables, "t = x = 1\nwhile x:\n    t += x", "t += t"),
        (reference_changes.missing_calls, "n = int(input())\nprint(n)", "n.lower()"),
        (statement_changes.extra_statements, "a = 1\nprint(a)\nprint(2)", "pass"),
        (statement_changes.results, "a = {1}\na.discard(1)", "a = a.discard"),
        (statement_changes.indentation, "for x in a:\n    f(x)\n    if x:\n        break", "\nif x"),
        (statement_changes.missing_statements, "for x in a:\n    f(x)\nelse:\n    if x:\n        f(x)", "break"),
        (operator_changes.indexes, "print(a[5].upper())", "5.upper"),
    ],
)
def test_a_rule_does_not_propose_what_could_only_fail(rule, code, senseless):
    assert not [changed for changed, _ in proposals(rule, code, "print(input().lower())") if senseless in changed]


def test_one_name_may_hold_another_kind_in_another_function():
    code = "def f(a):\n    return len(a)\ndef g(a, b):\n    return (b - 1) / a"
    assert any("(a - 1)" in changed for changed, _ in proposals(value_changes.variables, code))


def test_the_symptom_and_a_suspected_line_bring_a_change_forward():
    draft = Draft(Program("print(a < b)\nprint(c < d)\nprint('yes')"), "print('Yes')")
    assert likely_changes(draft, ALL_RULES, 5, {2: 3})[0].line == 2
    draft = Draft(draft.program, "", Finding(None, None, advise("wrong-comparison", name="<")))
    assert likely_changes(draft, ALL_RULES, 5, {})[0].cause == "wrong-comparison"


@given(st.sampled_from(PROGRAMS), st.sampled_from(PROGRAMS))
def test_every_likely_change_differs_compiles_and_can_be_explained(code, reference):
    changes = likely_changes(Draft(Program(code), reference), ALL_RULES, 200, {})
    assert len({change.splices for change in changes}) == len(changes)
    for change in changes:
        changed = apply(code, [change.edit])
        assert changed != code
        assert Program(changed).tree, changed
        assert change.advice.cause == change.cause
