"""An exception's class follows from what it is, not from how its name is spelt."""

import json

import pytest
from command import misstep

from misstep.features.families.flow import Flow
from misstep.features.families.tfidf import JudgeTfidf
from misstep.features.program.program import Program
from misstep.pipelines import Submission, diagnose
from misstep.pipelines.diagnosis.records import read_record
from misstep.pipelines.model.taxonomy import Evidence, class_of_exception
from misstep.pipelines.stored import built_in_file, load_predictor

OWN = ["NoError", "LogicError", "KeyError", "SyntaxError", "keyerror", "Name_Error", "Oops"]


def raising(name):
    return f"class {name}(Exception):\n    pass\nraise {name}()\n"


def test_only_a_built_ins_exact_name_has_its_class():
    names = ["EOFError", "UnboundLocalError", None, "OSError", "NoError", "Key Error", "keyerror", "__main__.KeyError"]
    assert list(map(class_of_exception, names)) == [
        *("EOF Error", "Unbound Local Error", "Logic Error"),
        *["Other Errors"] * 5,
    ]


def test_predict_calls_a_students_own_exception_other_errors(tmp_path):
    for number, name in enumerate(OWN):
        (tmp_path / f"{number}.py").write_text(raising(name), encoding="utf-8")
    rows = [json.loads(line) for line in misstep("predict", tmp_path, "--format", "jsonl").stdout.splitlines()]
    assert [(row["task_c"], row["line"]) for row in rows] == [("Other Errors", 3)] * len(OWN)


def test_static_evidence_agrees():
    found = diagnose(load_predictor(built_in_file("starter", Evidence.STATIC)), list(map(raising, OWN)))
    assert [(one.label, one.line) for one in found] == [("Other Errors", 3)] * len(OWN)


def test_a_handler_of_its_base_class_may_catch_it():
    code = "class Oops(ValueError):\n    pass\ntry:\n    raise Oops()\nexcept ValueError:\n    print(1)"
    assert Flow().measure(Submission(code)).findings == ()


@pytest.mark.parametrize("name", OWN)
def test_a_judges_traceback_is_read_with_the_program(name):
    output = f'Test 1 failed\nTraceback (most recent call last):\n  File "p.py", line 3, in <module>\n{name}: no'
    assert class_of_exception(read_record(output, Program(raising(name)), ()).exception) == "Other Errors"
    terms = JudgeTfidf().measure(Submission(raising(name), judge_output=output))
    assert "ends with Exception" in terms and name not in terms
