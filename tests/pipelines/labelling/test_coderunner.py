"""CodeRunner's questions are graded as CodeRunner grades them, or left unjudged with the cause."""

import csv
import json
from pathlib import Path
from xml.sax.saxutils import escape

import pytest

from misstep.pipelines.data import twig
from misstep.pipelines.data.load import load, stream
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.data.problems import read_problems
from misstep.pipelines.diagnosis.streaming import write_predictions
from misstep.pipelines.labelling.labeller import Labeller
from misstep.pipelines.labelling.table import label_table
from misstep.pipelines.overview.course import assess_course

FILES = Path(__file__).parents[2] / "cases" / "files" / "coderunner"
BANK = ReadOptions(FILES / "bank.xml", names=True)
COMBINATOR = """{{ STUDENT_ANSWER }}
__student_answer__ = \"\"\"{{ STUDENT_ANSWER | e('py') }}\"\"\"
SEPARATOR = "#<>#"
{% for TEST in TESTCASES %}
{{ TEST.testcode }}
{% if not loop.last %}
print(SEPARATOR)
{% endif %}
{% endfor %}"""


def question(name="q", testcode="", stdin="", expected="6", **settings):
    fields = "".join(
        f"<{tag}>{escape(text)}</{tag}>" for tag, text in ({"coderunnertype": "python3"} | settings).items()
    )
    test = {"testcode": testcode, "stdin": stdin, "expected": expected}
    parts = "".join(f"<{tag}><text>{escape(text)}</text></{tag}>" for tag, text in test.items())
    tests = f'<testcases><testcase useasexample="1">{parts}</testcase></testcases>'
    return f'<question type="coderunner"><name><text>{name}</text></name>{fields}{tests}</question>'


@pytest.fixture
def bank(tmp_path):
    def bank(*questions):
        (path := tmp_path / "bank.xml").write_text(f"<quiz>{''.join(questions)}</quiz>")
        return path

    return bank


def labelled(data, options, out):
    summary = label_table(data, options, out, Labeller(workers=1))
    with out.open(newline="") as file:
        return list(csv.DictReader(file)), summary


def test_each_questions_own_answer_passes(tmp_path):
    rows, summary = labelled(FILES / "bank-answers.csv", BANK, tmp_path / "out.csv")
    assert {row["problem"]: row["all_errortype2"] for row in rows if row["all_errortype2"] != "No error"} == {
        "in C": ""
    }
    assert (len(rows), summary.unjudged) == (12, {"the program is not in Python": 1})


@pytest.mark.parametrize("name", ["echo-class.csv", "attempts-echo.csv", "twig-class.csv"])
def test_correct_programs_are_not_called_wrong(tmp_path, name):
    rows, _ = labelled(FILES / name, BANK, tmp_path / "out.csv")
    assert {row["all_errortype2"] for row in rows} == {"No error"}
    course = assess_course(load(FILES / name, BANK, labelled=False), lambda: pytest.fail("no model is needed"))
    assert [one.passed for one in course.assessments] == [True] * len(rows)


@pytest.mark.parametrize(
    ("settings", "right", "wrong"),
    [
        ({"grader": "NearEqualityGrader", "expected": "a b\nc"}, "print('\\nA   b\\n\\nc')", "print('a b c')"),
        ({"grader": "RegexGrader", "expected": r"^a.*[[:digit:]]$"}, "print('x\\na\\n1')", "print('^a.*[[:digit:]]$')"),
        (
            {"coderunnertype": "python3_w_input", "grader": "NearEqualityGrader", "stdin": "3", "expected": "N? 3\n6"},
            "print(2 * int(input('n? ')))",
            "print(2 * int(input()))",
        ),
        ({"template": COMBINATOR, "testcode": "print('for' in __student_answer__)", "expected": "False"}, "1", "'for'"),
        (
            {"template": "N = {{ QUESTION.parameters.n / 2 }}\n{{ STUDENT_ANSWER }}", "templateparams": '{"n": 12}'},
            "print(N)",
            "print(N + 1)",
        ),
    ],
)
def test_graders_and_templates(judge, bank, settings, right, wrong):
    problem = read_problems(bank(question(**settings)))["q"]
    assert [one.label for one in judge.run_all([(right, problem), (wrong, problem)])] == ["No Error", "Logic Error"]


def test_a_prototype_in_the_file_is_followed(bank):
    prototype = question("p", coderunnertype="ours", prototypetype="2", template="import math\n{{ STUDENT_ANSWER }}")
    assert read_problems(bank(prototype, question(coderunnertype="ours")))["q"].exercise.prelude == "import math\n"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"coderunnertype": "java_method"}, "not in Python"),
        ({"coderunnertype": "python3_ours"}, "prototype"),
        ({"grader": "TemplateGrader"}, "grader of its own"),
        ({"grader": "RegexGrader", "expected": "("}, "pattern"),
        ({"uiplugin": "gapfiller"}, "not whole programs"),
        ({"template": "def f():\n    {{ STUDENT_ANSWER }}"}, "template does more"),
        ({"template": "exec('''{{ STUDENT_ANSWER | e('py') }}''')"}, "template does more"),
        ({"template": "{% if 'for' in STUDENT_ANSWER %}1/0{% endif %}\n{{ STUDENT_ANSWER }}"}, "Twig"),
        ({"templateparams": '{"n": {{ random(9) }} }', "twigall": "1", "expected": "{{ n }}"}, "random"),
    ],
)
def test_what_cannot_be_followed_keeps_no_test_or_reference(bank, settings, cause):
    problem = read_problems(bank(question(answer="print(6)", **settings)))["q"]
    assert cause in problem.unjudged
    assert not (problem.tests or problem.exercise.examples or problem.exercise.reference)


@pytest.mark.parametrize(
    "text",
    [
        "{{ word.__class__ }}",
        "{{ word['upper'] }}",
        "{{ range(9) }}",
        "{{ 9 ** 9 }}",
        "{{ word * 9 }}",
        "{% include 'other' %}",
        "{% for a in word %}{% for b in word %}{% endfor %}{% endfor %}",
        "{{ unknown }}",
    ],
)
def test_twig_reaches_only_data(text):
    with pytest.raises(twig.UnsupportedTwigError):
        twig.expand(text, {"word": "abc"})


def test_a_question_whose_answer_fails_is_used_by_no_command(bank, tmp_path, dry_run_model):
    path = bank(question("bad", answer="print(5 + 0)", expected="6"), question("good", answer="print(6)"))
    options = ReadOptions(path, names=True)
    (data := tmp_path / "rows.csv").write_text(
        "problem,code,all_errortype2\nbad,print(2+3),No error\nbad,print(7),\ngood,print(6),\n"
    )
    rows, summary = labelled(data, options, tmp_path / "out.csv")
    assert [row["all_errortype2"] for row in rows] == ["No error", "", "No error"]
    assert summary.unjudged == {"its reference fails its own tests (Test 1 failed)": 2}
    course = assess_course(load(data, options, labelled=False), lambda: pytest.fail("no model is needed"))
    assert [(one.passed, one.fault) for one in course.assessments] == [(True, None), (False, None), (True, None)]
    write_predictions(dry_run_model.predictor_, stream([data], options), "jsonl", out := tmp_path / "out.jsonl")
    assert [json.loads(line)["case"] for line in out.read_text().splitlines()] == [None] * 3
