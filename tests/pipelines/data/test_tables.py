import bz2
import gzip
import json
import lzma
import tarfile
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from misstep.features.program.errors import InputError
from misstep.pipelines.data import limits
from misstep.pipelines.data.load import load, stream
from misstep.pipelines.data.options import ReadOptions

HEADER = ["attemptstepid", "questionId", "studentAnswer", "all_errortype2"]
ROWS = [
    ["007", "q1", 'print（"你好"）  # 输出结果\r\n\tx = 1; y = 2\n', "SyntaxError"],
    ["008", "q1", "None", "LogicError"],
    ["009", "01", "'=' + x ", "NameError"],
    ["010", "q2", "", "No error"],
]
EXPECTED = [
    [*row[:3], label]
    for row, label in zip(ROWS, ["Syntax Error", "Logic Error", "Name Error", "No Error"], strict=True)
]


def read(path, **options):
    return load(path, ReadOptions(**options)).frame[["id", "problem", "code", "label"]].to_numpy().tolist()


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gbk"])
def test_any_separator_and_encoding(save, delimiter, encoding):
    assert read(save([HEADER, *ROWS], encoding=encoding, delimiter=delimiter)) == EXPECTED


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("print('été')", "cp1252"),
        ("# résultat\nx = 1", "cp1252"),
        ("größe = 1", "cp1252"),
        ("print(“hello”)", "cp1252"),
        ("# it’s 5 €", "cp1252"),
        ("# año\nx = 1", "cp1252"),
        ("if x：\n  pass", "gbk"),
        ("print(“hello”)", "gbk"),
        ("# 求两个整数的和\nx = 1", "gbk"),
        ("print('是')", "gbk"),
    ],
)
def test_a_few_characters_far_down_a_file_decide_its_encoding(save, text, encoding):
    path = save([["code"], *[["pass  # " + "padding " * 500]] * 300, [text]], encoding=encoding)
    dataset = load(path, labelled=False)
    assert dataset.frame["code"].iloc[-1] == text
    assert "--encoding" in dataset.notes[0]


@pytest.mark.parametrize("text", ["print（x）", "# 求和"])
def test_too_few_characters_to_tell_get_a_note_and_can_be_overridden(save, text):
    path = save([["code"], *[["pass"]] * 300, [text]], encoding="gbk")
    assert "--encoding overrides" in load(path, labelled=False).notes[0]
    assert load(path, ReadOptions(encoding="gbk"), labelled=False).frame["code"].iloc[-1] == text


def test_utf8_with_a_stray_byte_is_refused_or_noted(save):
    stray = b"caf\xe9 = 3\n"
    with pytest.raises(InputError, match=r"not all utf-8.*--encoding"):
        load(save(("code\n" + "résultat = 1\n" * 20_000).encode() + stray), labelled=False)
    assert "is not UTF-8" in load(save("code\nrésultat = 1\n".encode() + stray), labelled=False).notes[0]


@pytest.mark.parametrize(
    "text", ["a\xa0=\u200b1", "print（“😀”）", "да", "# coding: gbk é", "x" + "求和" * 50_000], ids=range(5)
)
def test_valid_utf8_is_never_taken_for_another_encoding(save, text):
    assert load(save([["code"], [text]]), labelled=False).frame["code"].tolist() == [text]


def test_problems_in_a_detected_encoding_get_a_note(save):
    problems = save('{"id": "1", "statement": "计算两个整数的和，并输出结果。"}', "problems.jsonl", "gbk")
    dataset = load(save("problem,code\n1,x"), ReadOptions(problems), labelled=False)
    assert dataset.problems["1"].exercise.statement.startswith("计算")
    assert "problems.jsonl is not UTF-8 and was read as gb18030" in dataset.notes[0]


def test_a_given_encoding_is_used_or_refused(save):
    path = save([["code"], ["print('да')"]], encoding="cp1251")
    assert load(path, ReadOptions(encoding="cp1251"), labelled=False).frame["code"][0] == "print('да')"
    for encoding, cause in [("utf-8", "not all utf-8"), ("klingon", "no encoding"), ("hex", "no encoding")]:
        with pytest.raises(InputError, match=cause):
            load(path, ReadOptions(encoding=encoding), labelled=False)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "\r\r\n"])
def test_a_title_empty_rows_and_loose_spelling(save, ending):
    header = [" Attempt Step ID", "QUESTION_ID ", "student answer", "All_ErrorType2", ""]
    rows = [[f" {row[0]} ", row[1], row[2], f" {row[3].upper()} ", ""] for row in ROWS]
    table = [["Code"], ["Exported by; someone"], [], header, rows[0], [], [""] * 5, header, *rows[1:], []]
    assert read(save(table, delimiter=";", lineterminator=ending)) == EXPECTED


@pytest.mark.parametrize(("suffix", "pack"), [("gz", gzip.compress), ("bz2", bz2.compress), ("xz", lzma.compress)])
def test_compressed_tables(save, suffix, pack):
    path = save(pack(save([HEADER, *ROWS]).read_bytes()), f"Week.1.csv.{suffix}")
    assert read(path) == EXPECTED
    assert load(path).name == "Week.1"


def test_a_zipped_table(save, tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(save([HEADER, *ROWS]), "export/course.csv")
        archive.writestr("__MACOSX/export/._course.csv", "")
    assert read(tmp_path / "export.zip") == EXPECTED


def test_json_lines(save):
    lines = [json.dumps(dict(zip(HEADER, row, strict=True))) for row in ROWS]
    path = save("\n".join(['{"studentAnswer": "x"}', "", "{broken", "[" * 5000, *lines]), "course.jsonl")
    assert read(path) == EXPECTED
    assert load(path).skipped == {"the line is not a JSON object": 2, "no label": 1}
    assert "line 3" in load(path).notes[0]


def test_parquet(tmp_path, save):
    pd.DataFrame(ROWS, columns=HEADER).to_parquet(path := tmp_path / "course.parquet")
    assert read(path) == read(save(gzip.compress(path.read_bytes()), "course.parquet.gz")) == EXPECTED


def test_a_workbook_with_a_cover_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Rows")
    for row in [["Week 1"], [], HEADER, *ROWS, [11, 2.0, "x", "No error"]]:
        sheet.append([cell.replace("\r", "_x000D_") if isinstance(cell, str) else cell for cell in row])
    book.save(path := tmp_path / "course.xlsx")
    assert read(path) == [*EXPECTED, ["11", "2", "x", "No Error"]]
    assert "'Rows'" in load(path).notes[0]


def test_an_empty_program_is_a_row_even_in_a_table_of_one_column(save):
    assert load(save([["code"], ["a"], [""], [], ["b"]]), labelled=False).frame["code"].tolist() == ["a", "", "b"]


def test_rows_of_another_width_are_refused_by_number(save):
    dataset = load(save("id,code,label\n1,print(a,b),NameError\n2,x,NameError\n3\n"))
    assert dataset.frame["id"].tolist() == ["2"]
    assert sum(dataset.skipped.values()) == 2
    assert [note[-6:] for note in dataset.notes] == ["row 2.", "row 4."]


def test_empty_cells_may_be_left_off_the_end_of_a_row(save):
    assert load(save("id,code,label,comment\n1,x,NameError\n")).frame["label"].tolist() == ["Name Error"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"code,label\n", "has no rows"),
        (b'code,label\nx,NameError\n"print(1\n', "cut short.*line 3"),
        (b"code,Code,label\nx,y,NameError\n", "two columns"),
        (b"text,label\nx,NameError\n", "no code column.*'text', 'label'.*--column code="),
        (gzip.compress(b"code,label\n" * 99, mtime=0)[:-9], "Cannot read"),
        (b"PK\x03\x04 cut short", "Cannot read"),
        (b"id, code, label\n1, x, NameError\n", "a space after every ','"),
        (b'id, code, label\n1,"x,y", NameError\n', "a space after every ','"),
        (b'{"code": {"0": "x", "1": "y"}, "label": {"0": "NameError", "1": "NameError"}}', "JSON Lines"),
        pytest.param(gzip.compress(tarfile.TarInfo("a.py").tobuf(), mtime=0), "a tar archive", id="tar"),
        (b"PAR1 cut short", "Cannot read"),
        (b"\xd0\xcf\x11\xe0", "Excel"),
        (b'<?xml version="1.0"?><quiz/>', "--problems"),
        (b'[\n{"code": "x"}\n]', "JSON Lines"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(save, content, cause):
    with pytest.raises(InputError, match=f"(?=.*course.csv).*{cause}"):
        load(save(content))


def test_rows_past_a_limit_are_refused_and_the_rest_read(save):
    longest = "x" * limits.PROGRAM_CHARACTERS
    rows = [["a", longest + "x", ""], ["b", "x", "y" * (limits.CELL_CHARACTERS + 1)], ["c", longest, ""]]
    (batch,) = stream([save([["id", "code", "question"], *rows])])
    assert batch.frame["id"].tolist() == ["c"]
    assert batch.notes == (f"Refused because {limits.LONG_PROGRAM}: a.", f"Refused because {limits.LONG_CELL}: b.")


@pytest.mark.parametrize(
    "nested",
    [
        lambda n: "+".join("1" * n),
        lambda n: "-" * n + "x",
        lambda n: "f" + "()" * n,
        lambda n: "(" + "1 +\n" * n + "1)",
        lambda n: "if x: pass\n" + "elif x: pass\n" * n,
    ],
    ids=["sum", "signs", "calls", "many lines", "elif"],
)
def test_rows_nested_past_the_limit_are_refused_and_the_rest_read(save, nested):
    (batch,) = stream([save([["id", "code"], *([str(levels), nested(levels)] for levels in (495, 501, 9000))])])
    assert batch.frame["id"].tolist() == ["495"]
    assert batch.submissions()[0].program.failure is None
    assert batch.notes == (f"Refused because {limits.DEEP_PROGRAM}: 501, 9000.",)


def test_files_past_a_limit_are_refused_and_the_rest_read(save, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    with zipfile.ZipFile(zipped := tmp_path / "big.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.py", "x\n" * 1000)
    for path in (zipped, save(gzip.compress(b"code\n" + b"x\n" * 1000), "big.csv.gz")):
        with pytest.raises(InputError, match="unpacks to over"):
            load(path, labelled=False)
        (batch,) = stream([path, save("x", "a.py")])
        assert (len(batch.frame), batch.skipped) == (1, {"the file is too large": 1})


def test_an_endless_line_is_refused(save, monkeypatch):
    monkeypatch.setattr(limits, "LINE_CHARACTERS", 1000)
    with pytest.raises(InputError, match="a line of over 1,000"):
        load(save("code\n" + "x" * 100_000), labelled=False)


PIECES = [
    b"code",
    b"label",
    b"id",
    b"qasdname",
    b",",
    b";",
    b'"',
    b"\n",
    b"\r",
    b"\0",
    b"\xff\xfe",
    b"\xe9",
    b"{",
    b"}",
]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(PIECES) | st.binary(max_size=4)).map(b"".join))
def test_any_bytes_give_rows_of_text_or_a_message(save, content):
    try:
        frame = load(save(content), labelled=False).frame
    except InputError as error:
        assert "course.csv" in str(error)
    else:
        assert {type(cell) for cell in frame.to_numpy().flat} == {str}
