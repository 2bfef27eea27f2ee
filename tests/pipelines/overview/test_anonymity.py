from pathlib import Path

import pytest

from misstep.pipelines.data.load import load
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.overview.anonymity import Anonymiser

DOWNLOADS = Path(__file__).parents[2] / "cases" / "files" / "downloads"
CLASS = "First name,Surname,email,code\nBo,Li,b7@uni.example,x\nJosé,Müller,pepe99@uni.example,x\nMark,Long,,x\n"


def anonymiser_of(path):
    return Anonymiser(load(path, ReadOptions(names=True), labelled=False))


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("by Li", "by [name]"),
        ("bo_li", "[name]_[name]"),
        ("Jose MULLER, mueller", "[name] [name], [name]"),
        ("Mu\u0308ller", "[name]"),
        ("jmuller and pepe", "[name] and [name]"),
        ("ask anyone@uni, or else@uni.exa…", "ask [e-mail], or [e-mail]…"),
        ("mark long wrote it, said Long", "[name] [name] wrote it, said [name]"),
        ("li = [mark, 'too long', a@b]", "li = [mark, 'too long', a@b]"),
    ],
)
def test_a_name_is_hidden_in_any_spelling_and_an_ordinary_word_is_not(tmp_path, text, hidden):
    (path := tmp_path / "class.csv").write_text(CLASS, encoding="utf-8")
    assert anonymiser_of(path).text(text) == hidden


def test_students_called_colon_long_and_mark_leave_our_words_and_the_codes_names():
    dataset = load(DOWNLOADS / "surnames.zip", ReadOptions(names=True), labelled=False)
    anonymiser = Anonymiser(dataset)
    for text in (*dataset.column("code"), "lacks a colon", "runs for too long", "open(file)", "submission"):
        assert anonymiser.code(text) == text
    assert anonymiser.code("print('Maria Colon')") == "print('[name] [name]')"


def test_canvas_runs_a_name_together():
    assert anonymiser_of(DOWNLOADS / "canvas.zip").text("Linh, jonas muller") == "[name], [name] [name]"
