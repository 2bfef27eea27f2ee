import ast

import pytest

from misstep.features.flow.analysis import entries_of
from misstep.features.flow.following import Follower
from misstep.features.flow.use import Hint
from misstep.features.program.program import Program


def use_of_first_parameter(code):
    index = Program(code).index
    return Follower(index).of_parameter(index.all(ast.arg)[0])


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("return x.upper()", "str"),
        ("return x == 'end'", "str"),
        ("x.append(1)", "list"),
        ("return x['age']", "dict"),
        ("for key in x:\n        print(x[key])", "dict"),
        ("return len(x)", "sequence"),
        ("return [0] * x", "int"),
        ("return x > 0.5", "float"),
        ("return 1 if not x else 2", "bool"),
        ("return x.radius", "object"),
        ("return x.shape", "array"),
        ("y = x\n    return range(y)", "int"),
        ("return g(x)\ndef g(y):\n    return y.split()", "str"),
        # These hold for several kinds.
        ("return x", "any"),
        ("return x + x", "any"),
        ("return '%s!' % x", "any"),
        ("return x.copy()", "any"),
        ("x.clear()", "sequence"),
        ("x[0] = 1", "sequence"),
        # What is done to a copy says nothing of the kind of the original.
        ("y = list(x)\n    y.sort()", "sequence"),
        ("y = list(x.strip())\n    y.pop()", "str"),
        ("return Counter(x).keys()", "sequence"),
    ],
)
def test_the_kind_that_uses_show(body, kind):
    assert use_of_first_parameter(f"def f(x):\n    {body}").kind == kind


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("def f(word): return word[0]", "str"),
        ("def f(words): return words[0]", "list"),
        ("def f(word): word[0] = 1", "list"),
        ("def f(my_dict): return len(my_dict)", "dict"),
        ("def f(x): return [c for c in x if c == 'a']", "str"),
        ("def f(name): return name - 1", "int"),
        ("def f(x: str): return x[0]", "str"),
        ("def f(x=0.5): return x", "float"),
    ],
)
def test_names_settle_only_what_uses_leave_open(code, kind):
    assert use_of_first_parameter(code).likeliest_kind == kind


def test_a_line_of_input_is_followed_into_its_pieces():
    index = Program("n, size = map(int, input().split(','))\nfor _ in range(n): pass").index
    pieces = (use := Follower(index).of_expression(index.calls["input"][0])).pieces
    assert (use.separator, pieces.width, pieces.items.kind) == (",", 2, "int")
    assert [Hint.COUNT in field.hints for field in pieces.fields.values()] == [True, False]


def test_tests_are_taken_to_call_the_functions_that_nothing_else_uses():
    code = "def half(n): return n // 2\ndef f(a, b, c=1): return f(half(a), b.lower())\ndef g(f): return f.size"
    assert entries_of(Program(code)) == (("f", ("int", "str")), ("g", ("any",)))
