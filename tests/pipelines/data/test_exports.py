import pytest

from misstep.features.program.errors import InputError
from misstep.features.program.submission import Case
from misstep.pipelines.data.load import load, load_with_rows
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.data.problems import read_problems
from misstep.pipelines.data.writing import write_csv

HEADER = "quizattemptid firstname lastname email slot questionid qname timestamp attemptstepid qasdname value"
ADA, BO = ["1", "Ada", "Quill", "ada@example.org"], ["2", "Bo", "Reed", "bo@example.org"]
DOUBLE, EDITED, CHOICE = ["1", "41", "Double it"], ["1", "57", "Double it"], ["2", "42", "Pick one"]


@pytest.fixture
def export(outcomes):
    steps = [
        (ADA, DOUBLE, 8, {"answer": "first", "-precheck": "1", "_testoutcome": outcomes["precheck"]}),
        (ADA, DOUBLE, 9, {"answer": "@first", "-submit": "1", "_testoutcome": outcomes["crashed"]}),
        (BO, EDITED, 10, {"answer": "unlucky", "-submit": "1", "_testoutcome": outcomes["status 4"]}),
        (ADA, DOUBLE, 11, {"answer": "second", "-submit": "1", "_testoutcome": outcomes["passed"]}),
        (ADA, CHOICE, 12, {"answer": "2", "-submit": "1"}),
        (ADA, DOUBLE, 13, {"-finish": "1", "_testoutcome": outcomes["passed"]}),
        (BO, EDITED, 14, {"answer": "left in the editor"}),
        (BO, EDITED, 15, {"-finish": "1", "_testoutcome": outcomes["syntax"]}),
    ]
    rows = [
        [*person, *question, str(1_700_000_000 + step), str(step), name, value]
        for person, question, step, variables in steps
        for name, value in variables.items()
    ]
    return [HEADER.split(), *rows]


def summary(dataset):
    return sorted(dataset.frame[["id", "code", "label"]].to_numpy().tolist())


SUBMITTED = [["11", "second", "No Error"], ["15", "left in the editor", "Syntax Error"], ["9", "@first", "Name Error"]]


def test_each_submission_counts_once_and_prechecks_stay_apart(save, export):
    dataset = load(save(export))
    assert summary(dataset) == SUBMITTED
    assert dataset.skipped == {
        "a precheck": 1,
        "CodeRunner never ran this question": 1,
        "graded again when the quiz was finished": 1,
        "a saved draft": 1,
        "the platform failed to run it": 1,
    }
    assert summary(load(save(export), ReadOptions(prechecks=True))) == [["8", "first", "No Error"]]


def test_the_order_of_rows_and_the_marks_of_buttons_do_not_matter(save, export):
    rows = [row for row in reversed(export[1:]) if not row[-2].startswith("-")]
    assert summary(load(save([export[0], *rows]))) == SUBMITTED


def test_apostrophes_come_off_only_if_moodle_put_them_on(save, export):
    escaped = [[f"'{cell}" if cell[0] in "-@" else cell for cell in row] for row in export]
    assert summary(load(save(escaped))) == SUBMITTED
    own = [[cell.replace("@first", "'-'.join(x)") for cell in row] for row in export]
    assert "'-'.join(x)" in load(save(own)).frame["code"].tolist()


def test_no_key_name_or_address_gets_through(save, export, tmp_path):
    dataset, own = load_with_rows(save(export))
    everything = dataset.frame.to_csv() + own.to_csv() + repr((dataset.notes, dataset.names))
    assert not [secret for secret in ("MADE-UP-KEY", "example.org", "Ada", "Quill") if secret in everything]
    assert dataset.frame["student"].tolist() == ["person 1", "person 1", "person 2", "person 2"]
    assert load(save(export), ReadOptions(names=True)).names == {"person 1": "Ada Quill", "person 2": "Bo Reed"}


def test_an_export_that_is_written_back_keeps_its_problems(save, export, tmp_path):
    dataset, own = load_with_rows(save(export))
    write_csv(tmp_path / "labelled.csv", own)
    columns = ["id", "code", "problem", "student", "time"]
    assert load(tmp_path / "labelled.csv", labelled=False).frame[columns].equals(dataset.frame[columns])


def test_question_xml_gives_references_and_examples(save, export, samples):
    (problem,) = read_problems(samples / "questions.xml").values()
    assert problem.tests == (Case("3\n", "", "6"), Case("4\n", "print(n)", "8\n4"))
    assert problem.exercise.examples == problem.tests[:1]
    assert problem.exercise.starter == "n = int(input())"
    options = ReadOptions(problems=samples / "questions.xml")
    by_number = load(save([["questionId", "code"], ["41", "x"]], "flat.csv"), options, labelled=False)
    for dataset in (load(save(export), options), by_number):
        assert {row.exercise.reference for row in dataset.submissions()} == {"n = int(input())\nprint(n * 2)"}


def test_the_responses_report_points_to_the_right_export(save):
    with pytest.raises(InputError, match="Download quiz attempts"):
        load(save([["Last name", "Email address", "Response 1"], ["Quill", "ada@example.org", "x"]]))


CODE = [["CodeStateID", "Code"], ["1", "print(1)"], ["2", "print(2)"], ["3", "if x:\nprint(3)"]]
EVENTS = [
    ["EventType", "EventID", "SubjectID", "ProblemID", "CodeStateID", "Score"],
    ["File.Edit", "e0", "s1", "p", "1", ""],
    ["Run.Program", "e1", "s1", "p", "1", "1.0"],
    ["Run.Program", "e2", "s1", "p", "2", "0.5"],
    ["Run.Program", "e3", "s1", "p", "3", "0"],
    ["Run.Program", "e4", "s1", "p", "4", "0"],
]


@pytest.mark.parametrize("where", ["CodeStates/CodeStates.csv", "LinkTables/CodeStates.csv", "CodeState.csv"])
def test_progsnap_labels_only_what_it_knows(save, where):
    save(CODE, f"log/{where}")
    main = save(EVENTS, "log/MainTable.csv")
    for data in (main, main.parent):
        assert load(data, labelled=False).frame[["id", "label", "passed"]].to_numpy().tolist() == [
            ["e1", "No Error", "true"],
            ["e2", "", "false"],
            ["e3", "Indentation Error", "false"],
        ]
    assert load(main).skipped == {
        "an event that is not a submission": 1,
        "its code state is missing": 1,
        "it failed, but the error is not recorded": 1,
    }


def test_a_submit_and_its_run_are_one_submission(save):
    save(CODE, "CodeStates.csv")
    main = save([*EVENTS[:3], ["Submit", "e5", "s1", "p", "1", ""]], "MainTable.csv")
    assert summary(load(main)) == [["e5", "print(1)", "No Error"]]


def test_progsnap_without_code_or_in_another_language(save):
    main = save([EVENTS[0], *[EVENTS[2]] * 3], "MainTable.csv")
    with pytest.raises(InputError, match=r"CodeStates.csv"):
        load(main)
    save([CODE[0], ["1", "public int f() { return 1; }"]], "CodeStates.csv")
    with pytest.raises(InputError, match="not Python 3"):
        load(main)
