import io
import json
import lzma
import sys
import zipfile
from datetime import date

import numpy as np
import pandas as pd
import pytest

from misstep.features.program.errors import InputError
from misstep.features.program.submission import Case
from misstep.pipelines.cli.options import read_options
from misstep.pipelines.data import limits, sources
from misstep.pipelines.data.dataset import COLUMNS
from misstep.pipelines.data.load import from_frame, load, load_data, load_with_rows, stream
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.data.problems import read_problems
from misstep.pipelines.model.taxonomy import DEFECTS, PYMETA

TESTS = [{"stdin": "1", "expected": "2", "example": True}, {"call": "f()", "expected": "3", "example": "false"}]
PROBLEMS = "\n".join(
    map(json.dumps, [{"id": 1, "reference": "ref", "starter": "go", "group": "g", "tests": TESTS}, {"id": "sum"}])
)
DATED = [
    ["id", "code", "problem", "Submitted at"],
    ["a", "x", "Q1", "2024-01-31 23:59:59"],
    ["b", "x", "Q1", "2024/02/01 08:00"],
    ["c", "x", "Q2", "2 February 2024, 11:30 PM"],
    ["d", "x", "Q2", "1707000000"],
    ["e", "x", "Q2", ""],
]


def ids(path, **options):
    return load(path, ReadOptions(**options), labelled=False).frame["id"].tolist()


def test_a_folder_brings_its_problems_and_only_examples_reach_a_submission(save):
    save(PROBLEMS, "course/problems.jsonl")
    folder = save([["questionId", "code", "label"], ["1", "x", "NameError"]], "course/submissions.csv").parent
    dataset = load(folder)
    exercise = dataset.submissions()[0].exercise
    assert (exercise.reference, exercise.starter, exercise.examples) == ("ref", "go", (Case("1", "", "2"),))
    assert len(dataset.problems["1"].tests) == 2
    assert (dataset.name, dataset.notes, dataset.frame["group"][0]) == ("course", (), "g")
    assert tuple(dataset.frame.columns) == COLUMNS


def test_problems_that_match_no_row_are_reported(save):
    options = ReadOptions(problems=save(PROBLEMS, "p.jsonl"))
    dataset = load(save([["problem", "code"], ["other", "x"]]), options, labelled=False)
    assert dataset.notes[0].startswith("No row matches a problem in p.jsonl")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no problems"),
        ('{"id": 1}\nnonsense', "line 2 is not a JSON object"),
        ('{"statement": "x"}', 'no "id"'),
        ('{"id": 1, "tests": "x"}', "not a list"),
        ('{"id": 1, "tests": [{"input": "1"}]}', "the keys are stdin"),
        ('{"id": 1, "tests": [{"stdin": "1", "expected_output": "2"}]}', "the keys are stdin"),
        ('{"id": 1, "tests": [{"stdin": [1]}]}', "one string"),
        ('{"id": 1}\n{"id": 1, "reference": "x"}', "two different problems"),
        ("<quiz><question>", "not well-formed"),
        ('<!DOCTYPE q [<!ENTITY a "b">]><quiz>&a;</quiz>', "entities"),
    ],
)
def test_a_bad_problems_file(save, text, cause):
    with pytest.raises(InputError, match=f"p.jsonl.*{cause}"):
        read_problems(save(text, "p.jsonl"))


def test_rows_without_labels_are_counted_or_kept(save):
    path = save([["code", "label"], ["a", "ZeroDivisionError"], ["b", ""]])
    assert (load(path).frame["label"].tolist(), load(path).skipped) == (["Other Errors"], {"no label": 1})
    assert load(path, labelled=False).frame["label"].tolist() == ["Other Errors", ""]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([["code", "label"], ["a", "NameError"], ["b", "Banana"]], "row 2 the unknown label 'Banana'"),
        ([["code", "label"], ["a", "1"]], "unknown label '1'"),
        ([["code", "error_category"], ["a", "no_error"], ["b", "error"]], "not which error"),
        ([["code"], ["a"]], "no label column"),
        ([["code", "testOutcome"], ["a", "NameError: x"]], "no label column"),
    ],
)
def test_bad_labels_stop_training_but_not_prediction(save, rows, cause):
    with pytest.raises(InputError, match=cause):
        load(save(rows))
    (batch,) = stream([save(rows)])
    assert len(batch.frame) == len(rows) - 1
    assert "Other Errors" not in batch.frame["label"].tolist()


def test_the_older_cards_label_column(save):
    assert load(save([["studentAnswer", "error_category"], ["a", "Key Error"]])).frame["label"][0] == "Key Error"


@pytest.mark.parametrize(
    ("labels", "taxonomy"),
    [(["RuntimeError", "SyntaxError"], PYMETA), (["Runtime Error", "correct code", "Syntax Error"], DEFECTS)],
)
def test_the_taxonomy_is_known_by_its_labels(save, labels, taxonomy):
    assert load(save([["code", "label"], *(["x", label] for label in labels)])).taxonomy == taxonomy


def test_a_built_corpus(save, monkeypatch):
    row = dict.fromkeys(COLUMNS, "") | {"id": "s1", "code": "x", "problem": "sum", "group": "g", "source": "mutant"}
    row |= {"label": "Name Error", "errors": "Name Error|Logic Error", "split": "test", "student": "s7"}
    save(lzma.compress(PROBLEMS.encode()), "built/problems.jsonl.xz")
    folder = save(lzma.compress(json.dumps(row).encode()), "built/submissions.jsonl.xz").parent
    assert (load(folder).folder, load(folder).synthetic) == (folder, False)
    monkeypatch.setitem(sources.BUILT_IN, "starter", folder)
    dataset = load("starter")
    assert (dataset.name, dataset.synthetic, set(dataset.problems)) == ("starter", True, {"1", "sum"})
    assert dataset.frame.to_dict("records") == [row]


def test_other_headers_can_be_named(save):
    path = save([["Woche 1"], ["Antwort", "Fehler", "code"], ["x", "NameError", "A7"]], delimiter=";")
    frame = load(path, read_options(column=["code=antwort", "Label=Fehler"])).frame
    assert (frame["code"][0], frame["label"][0]) == ("x", "Name Error")
    for pair, cause in [("code", "NAME=HEADER"), ("cod=Antwort", "choose from id, code"), ("code=A", "no column 'A'")]:
        with pytest.raises(InputError, match=cause):
            load(path, read_options(column=[pair]))


def test_rows_are_chosen_by_date_and_question(save):
    path = save(DATED)
    assert ids(path, since=date(2024, 2, 1), until=date(2024, 2, 2)) == ["b", "c"]
    assert ids(path, since=date(2024, 2, 3)) == ["d"]
    assert ids(path, questions=("q1",)) == ["a", "b"]
    with pytest.raises(InputError, match="no question 'Q3'; choose from 'Q1', 'Q2'"):
        ids(path, questions=("Q1", "Q3"))
    with pytest.raises(InputError, match="outside the chosen dates: 4; no date: 1"):
        ids(path, since=date(2030, 1, 1))
    with pytest.raises(InputError, match="not a date"):
        read_options(since="01/02/2024")


@pytest.mark.parametrize("time", ["01/02/2024", "01/02/2024 10:00 GMT", "1.2.24", "45323"])
def test_an_unclear_date_is_never_guessed(save, time):
    path = save([*DATED, ["f", "x", "Q2", time]])
    assert time in load(path, labelled=False).notes[0]
    with pytest.raises(InputError, match="row f"):
        ids(path, until=date(2024, 2, 1))


@pytest.mark.parametrize("times", [["01/02/2024 10:00", "13.02.2024"], ["2/1/2024 10:00 AM", "2/13/2024"]])
def test_one_clear_date_settles_a_columns_order(save, times):
    frame = load(save([["code", "date"], *(["x", time] for time in times)]), labelled=False).frame
    assert frame["time"].tolist() == ["2024-02-01T10:00:00", "2024-02-13T00:00:00"]


def test_pymetas_status_column_marks_rows_that_never_ran(save):
    dataset = load(
        save([["studentAnswer", "status", "all_errortype2"], ["a", "4", "No error"], ["b", "1", "No error"]])
    )
    assert (dataset.frame["code"].tolist(), dataset.skipped) == (["b"], {"the platform failed to run it": 1})


def test_a_submission_counts_once(save):
    dataset = load(save([["attemptstepid", "code"], ["1", "x"], ["2", "x"], ["1", "x"]]), labelled=False)
    assert (dataset.frame["id"].tolist(), dataset.skipped) == (["1", "2"], {"a repeat of an earlier row": 1})


def test_a_class_group_is_not_taken_for_a_group_of_problems(save):
    dataset = load(save([["code", "problem", "group"], ["x", "q", "Mon"], ["y", "q", "Tue"]]), labelled=False)
    assert dataset.frame["group"].tolist() == ["", ""]
    assert "group column was ignored" in dataset.notes[0]


def test_students_are_ids_or_pseudonyms(save):
    people = ["ada@example.org", "Bo Li", "007", "ada@example.org", "cjones2"]
    path = save([["student", "code"], *([person, "x"] for person in people)])
    dataset = load(path, labelled=False)
    assert dataset.frame["student"].tolist() == ["person 1", "person 2", "007", "person 1", "person 4"]
    assert dataset.names == {}
    assert load(path, ReadOptions(names=True), labelled=False).names["person 2"] == "Bo Li"


def test_a_folder_and_a_zip_of_programs(save, tmp_path):
    programs = {"ada@example.org/sum.py": "a\r\n", "sum/bo.PY": "", "x.py": "é", ".git/x.py": "", "notes.txt": ""}
    with zipfile.ZipFile(tmp_path / "week.zip", "w") as archive:
        for name, code in programs.items():
            archive.write(save(code, f"week/{name}", "utf-8-sig"), name)
    for path in (tmp_path / "week", tmp_path / "week.zip"):
        frame = load(path, ReadOptions(problems=save(PROBLEMS, "p.jsonl")), labelled=False).frame
        assert frame[["code", "problem"]].to_numpy().tolist() == [["a\r\n", "sum"], ["", "sum"], ["é", ""]]
        assert "ada@" not in frame.to_csv()
        with pytest.raises(InputError, match="misstep label"):
            load(path)


def test_a_program_is_read_by_its_coding_line_and_given_the_chosen_problem(save):
    path = save(code := "# coding: koi8-r\nprint('да')", "a.py", "koi8-r")
    (batch,) = stream([path], ReadOptions(problems=save(PROBLEMS, "p.jsonl"), questions=("sum",)))
    assert (batch.frame["code"][0], batch.frame["problem"][0]) == (code, "sum")
    assert batch.notes == ("Programs whose path names no problem were taken as answers to sum.",)


def test_a_path_that_names_two_problems_is_refused(save, tmp_path):
    torn, plain = save("x", "week/1/sum.py"), save("y", "week/1/1.py")
    (batch,) = stream([tmp_path / "week"], ReadOptions(problems=save(PROBLEMS, "p.jsonl")))
    assert batch.frame["id"].tolist() == [str(plain)]
    assert batch.notes == (f"Refused because its name and its folder's are those of two problems: {torn}.",)


def test_other_files_beside_programs_are_counted(save, tmp_path):
    for name in ("ada.py", "bo.pdf", "cy.txt", "test.csv"):
        save("x", name)
    dataset = load(tmp_path, labelled=False)
    assert dataset.frame["code"].tolist() == ["x"]
    assert dataset.notes == (
        "Tables that were not read: test.csv. To read one, give it as DATA.",
        "Only submitted programs and notebooks were read; other files ('.pdf', '.txt'): 2.",
    )


@pytest.mark.parametrize(
    ("names", "data"),
    [
        (["attempts.csv", "problems.jsonl"], "."),
        (["train.csv", "test.csv", "metadata/question_groups.csv"], "."),
        (["ada/q1.py", "bo/q1.py"], "."),
        (["MainTable.csv", "CodeStates/CodeStates.csv"], "MainTable.csv"),
    ],
)
def test_no_output_may_replace_a_file_that_is_read(save, tmp_path, names, data):
    for path in [save("x", name) for name in names]:
        with pytest.raises(InputError, match="is one of the inputs"):
            sources.check_output(path, [tmp_path / data])
    sources.check_output(save("an earlier run's", "results/out.csv"), [tmp_path / data])


def test_labels_that_may_be_mistyped_are_named(save):
    rows = [["x", label] for label in ("NmaeError", "ZeroDivisionError", "other errors", "error", "JSONDecodeError")]
    dataset = load(save([["code", "all_errortype2"], *rows]))
    assert set(dataset.frame["label"]) == {"Other Errors"}
    assert dataset.notes[0].endswith("read as Other Errors: 'JSONDecodeError', 'NmaeError'.")


def test_the_code_column_is_never_guessed(save):
    path = save("Course,CS1,Date,2024-01-31,Exercise,Q1\nProgram,Answer\nBSc Computing,print(1)")
    assert load_data(path, labelled=False, columns={"code": "Answer"}).frame["code"].tolist() == ["print(1)"]
    with pytest.raises(InputError, match="'Program', 'Answer'; say which"):
        load(save("Program,Answer\nBSc Computing,print(1)"), labelled=False)
    assert load(save("Code,Source code\nCS101,x"), labelled=False).frame["code"].tolist() == ["x"]


def test_a_name_in_two_columns(save):
    path = save("Surname,First name,code\nLi,Bo,x\nLi,Mei,x\nLi,Bo,y")
    dataset = load(path, ReadOptions(names=True), labelled=False)
    assert [dataset.names[student] for student in dataset.frame["student"]] == ["Bo Li", "Mei Li", "Bo Li"]
    assert "Li" not in dataset.frame.to_csv()


def test_a_name_that_stands_in_for_a_blank_id_is_hidden(save):
    dataset = load(save("userId,First name,code\ncjones2,Cy,x\n,Ada,y"), labelled=False)
    assert dataset.frame["student"].tolist() == ["cjones2", "person 2"]


def test_a_folder_must_say_which_table(save, tmp_path):
    with pytest.raises(InputError, match=r"no table and no .py file"):
        load(tmp_path)
    save("code\nx", "a.csv"), save("code\ny", "b.csv")
    with pytest.raises(InputError, match="several tables"):
        load(tmp_path)
    with pytest.raises(InputError, match="does not exist"):
        load(tmp_path / "c.csv")


def test_stream_keeps_the_order_and_carries_on(save, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("print('é')\r\n".encode()), encoding="cp1252"))
    table, small = save([["code"], *[["x"]] * 4]), save("y", "small.py")
    huge = save("x" * (limits.PROGRAM_BYTES + 1), "huge.py")
    batches = list(stream([small, "-", table, huge], batch_rows=2))
    assert [batch.frame["id"].tolist() for batch in batches] == [[str(small), "-"], ["1", "2"], ["3", "4"]]
    assert batches[0].frame["code"][1] == "print('é')\r\n"
    assert [batch.skipped for batch in batches] == [{}, {}, {limits.LONG_PROGRAM: 1}]
    assert str(huge) in batches[-1].notes[0]
    with pytest.raises(InputError, match=r"huge.py.*the program is over"):
        list(stream([huge]))


def test_stream_yields_before_it_has_read_the_rest(save):
    batches = stream([save("code\n" + "x\n" * 50 + '"cut short')], batch_rows=10)
    assert len(next(batches).frame) == 10
    with pytest.raises(InputError, match="cut short"):
        list(batches)


def test_stream_finds_a_missing_file_before_any_work(save, tmp_path):
    with pytest.raises(InputError, match=r"absent.py does not exist"):
        next(stream([save("code\nx\ny\nz"), tmp_path / "absent.py"], batch_rows=1))


def test_a_frame_keeps_every_row():
    long = "x" * (limits.PROGRAM_CHARACTERS + 1)
    frame = pd.DataFrame(
        {
            "Student Answer": [None, long, "NA"],
            "questionId": [np.nan, 1, 2],
            "label": [pd.NA, "?", "KeyError"],
            0: None,
        },
        index=[5, 5, 2],
    )
    dataset = from_frame(frame)
    assert dataset.frame[["id", "code", "problem", "label"]].to_numpy().tolist() == [
        ["1", "", "", ""],
        ["2", long, "1", ""],
        ["3", "NA", "2", "Key Error"],
    ]
    assert from_frame(dataset.frame).frame.equals(dataset.frame)
    assert from_frame(frame[:0]).submissions() == []


def test_a_tables_own_rows_stay_beside_ours(save):
    rows = [["Nr", "code", "problem", "Nr"], ["007", "a", "q", " x "], ["8", "b", "r", ""], ["9", "c", "q", "NA"]]
    dataset, own = load_with_rows(save(rows), ReadOptions(questions=("q",)))
    assert dataset.frame["code"].tolist() == ["a", "c"]
    assert own.to_numpy().tolist() == [rows[1], rows[3]]
