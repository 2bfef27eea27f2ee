"""A program that does not compile is told what is wrong with it, and where."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from misstep.features.causes.catalogue import advise
from misstep.features.edits import slips
from misstep.features.edits.syntax_reasons import explain_failure
from misstep.features.edits.syntax_repairs import mend
from misstep.features.program.edit import apply
from misstep.features.program.program import Program

BODY = "\n    pass"


def reason(code):
    program = Program(code)
    return explain_failure(program, program.failure)


@pytest.mark.parametrize(
    ("code", "line", "advice"),
    [
        ("unit-price = 4", 1, "a hyphen in a name"),
        ("a = 1\nb = 2\na-b = c", 3, "wrong way round"),
        ("math.sin(b) = n * math.sin(a)", 1, "assigns to the call `math.sin(b)`"),
        ("if a:\n    pass\nelse if b = 1" + BODY, 3, "spells it `elif`"),
        ("if a:\n    pass\nelse b > 1:" + BODY, 3, "gives `else` a condition"),
        ("if a:\n    pass\nelse:\n    pass\nelif b:" + BODY, 5, "after the `else`"),
        ("if a:\n    pass\nx = 1\nelif b:" + BODY, 4, "`elif` with no `if`"),
        ("if a == 1 and b = 2:" + BODY, 1, "compare with `==`"),
        ("if a ==" + BODY, 1, "nothing after `==`"),
        ("if a > 1 and < 5:" + BODY, 1, "repeat `a`"),
        ("n = int(input()\nif n > 1:" + BODY, 1, "`(` that is never closed"),
        ("xs = [\n    1,\n    2 3,\n]", 3, "side by side"),
        ("for i in renge len(a):\n    pass", 1, "a bracket missing?"),
        ("import.math", 1, "put a space in its place"),
        ("s = 'if a = (' # ) it's\nwhlie s:" + BODY, 2, "did you mean `while`?"),
        ("if a == 1 of a == 2:" + BODY, 1, "did you mean `or`?"),
        ("fot i in xs:" + BODY, 1, "did you mean `for`?"),
        ("for i in range len(xs):" + BODY, 1, "write `range(len(xs))`"),
        ("area(r):" + BODY, 1, "without `def`"),
        ("area(r):\nx = 1", 1, "remove the colon"),
        ("def f('a'):" + BODY, 1, "plain names"),
        ("v = (4/3)math.pi", 1, "multiplies without `*`"),
        ("print('it's late')", 1, "apostrophe"),
        ("def f():\n    return [::-1]", 2, "the slice `[::-1]`"),
        ("def f():\n    return 1\\", 2, "ends with a `\\`"),
        ("for x in xs:\n", 1, "nothing in it"),
        ("x = 1\r\nclass = 2\r\n", 2, "reserves"),
        ("print(f'total)", 1, "quote with no partner"),
        ("s = '，' + 1 2  # ，", 1, "side by side"),
        ("s = 1\nprint('a，b)", 2, "closing quote"),
        ("print(f'{{，}} {a:·^9}' 1)", 1, "comma"),
        ("x = 1\ny = '\0'", 2, "NUL"),
        ("x = [" + "1, " * 20_000 + "\n", 1, "never closed"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_the_reason_names_the_slip_and_its_line(code, line, advice):
    found = reason(code)
    assert advice in found.message
    assert found.line == line


@pytest.mark.parametrize(
    ("code", "line", "character"),
    [
        ("if 1：" + BODY, 1, "："),
        ("if a：" + BODY, 1, "："),
        ("s = '''，\n'''\nx = (9.8）", 3, "）"),
        ("größe = [0x7，9]", 1, "，"),
        ("x = 100\xa0+ 1", 1, "\xa0"),
        ("x = ２", 1, "２"),
        ("x = a²", 1, "²"),
        ("x = 1\x1b", 1, "\x1b"),
        ("print(f'{1，2}')", 1, "，"),
    ],
)
@pytest.mark.parametrize("wording", ["invalid decimal literal", "expected ':'", "words of a later Python"])
def test_a_rejected_character_is_named_whatever_the_compiler_calls_it(code, line, character, wording):
    program = Program(code)
    found = explain_failure(program, replace(program.failure, message=wording))
    assert f"U+{ord(character):04X}" in found.message
    assert found.line == line


@pytest.mark.parametrize(
    ("broken", "meant"),
    [
        ("if a = 1 and b = 2" + BODY, "if a == 1 and b == 2:" + BODY),
        ("if f(key=1) = 2:" + BODY, "if f(key=1) == 2:" + BODY),
        ("for i in range(len(xs - 1):" + BODY, "for i in range(len(xs) - 1):" + BODY),
        ("w * h = area  # m2", "area = w * h  # m2"),
        ("xs = [7，9]", "xs = [7,9]"),
        ("d[xs[i] = 1", "d[xs[i]] = 1"),
        ("parts = line.split(,)", "parts = line.split(',')"),
        ("def f():\n while a:\n b()\n c()\n return 1", "def f():\n while a:\n     b()\n     c()\n return 1"),
    ],
)
def test_the_first_repair_is_the_one_that_was_meant(broken, meant):
    assert apply(broken, mend(Program(broken)).edits[:1]) == meant


def test_every_slip_has_the_fields_that_its_advice_and_its_edit_need():
    for slip in (*slips.BEFORE_BRACKETS, *slips.AFTER_BRACKETS):
        fields = dict.fromkeys(slip.pattern.groupindex, "x")
        cause, _, variant = slip.cause.partition(" ")
        assert "at" in fields
        assert advise(cause, variant, old="x", new="x", **fields).message
        (slip.replacement or "").format_map(fields)


PARTS = [*"()[]{}:=,.'\"\\#!*-\n\t 1x", "if ", "else", "for ", "def ", " in ", "print", "\n    ", '"""', "\r\n"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PARTS), max_size=14).map("".join))
def test_any_text_that_does_not_compile_gets_a_reason_on_one_of_its_lines(code):
    program = Program(code)
    if program.failure:
        found = reason(code)
        assert 1 <= found.line <= len(program.lines)
        assert "\n" not in found.message
