import pytest
from hypothesis import given
from hypothesis import strategies as st

from misstep.features.program.lexer import lex


@pytest.mark.parametrize(
    ("code", "kinds"),
    [
        ("x=f'{a}'+1e3", "NAME = STRING + NUMBER"),
        ("if a：\r\n\tb\r\n\r\n  # note\r\nc", "if NAME STRAY INDENT NAME COMMENT DEDENT NAME"),
        ("print('a, 3)\nx", "print ( OPEN_STRING NEWLINE NAME"),
        ('"""a\nb', "OPEN_STRING"),
        ("总数 //= 007", "NAME //= NUMBER"),
    ],
)
def test_kinds(code, kinds):
    assert [kind for kind, _ in lex(code)][1:] == kinds.split()


@given(st.one_of(st.text(), st.text("'\"\\\n #a1.")))
def test_no_character_is_lost(text):
    assert "".join("".join(part for _, part in lex(text)).split()) == "".join(text.split())
