import csv
import io
import json
from dataclasses import replace

import pytest
from small_course import READ, course

from misstep.features.program.errors import InputError
from misstep.pipelines import Case, ErrorClassifier, Exercise, Submission, diagnose
from misstep.pipelines.diagnosis.classification import classify
from misstep.pipelines.diagnosis.detail import Detail
from misstep.pipelines.diagnosis.output import WRITERS
from misstep.pipelines.diagnosis.repairing import repair
from misstep.pipelines.training.extractors import EXTRACTORS

DOUBLE = Exercise(reference=f"{READ}hush = n * 2\nprint(hush)\n", examples=(Case("4\n", expected="8\n"),))


def diagnosis_of(model, code):
    [found] = diagnose(model, [Submission(code, DOUBLE)])
    return found


def test_a_correct_program_has_no_errors_line_or_reason(dry_run_model):
    found = diagnosis_of(dry_run_model, f"{READ}print(n + n)")
    assert (found.label, found.errors, found.line, found.reason) == ("No Error", (), None, None)


@pytest.mark.parametrize("model", ["static_model", "dry_run_model"])
def test_an_exception_has_its_line_and_a_mend(model, request):
    found = diagnosis_of(request.getfixturevalue(model), "age = int(input())\n\nprint('age: ' + age)")
    assert (found.label, found.line) == ("Type Error", 3)
    assert found.reason.startswith("line 3 joins text and a number")


def test_a_logic_error_shows_an_input_and_both_outputs_but_not_the_reference(dry_run_model):
    found = diagnosis_of(dry_run_model, f"{READ}print(n * 3)")
    assert found.label == "Logic Error"
    assert "for the input '4', expected '8', got '12'" in found.reason
    assert "hush" not in found.reason


def test_a_guess_without_a_finding_says_so_and_names_features():
    table = course()
    model = ErrorClassifier("static", extractors=[EXTRACTORS["tokens"]()]).fit(table, table["all_errortype2"])
    [found] = diagnose(model, list(table["studentAnswer"][5:6]))
    assert (found.label, found.line) == ("Type Error", None)
    assert "statistical guess" in found.reason
    assert "[tokens: " in found.reason


@pytest.mark.parametrize(
    ("code", "errors"),
    [
        (f"{READ}print(n * 2", ["Syntax"]),
        (f"{READ}print(n * 3", ["Syntax", "Logic"]),
        ("number = int(input()\nprint(numbr * 2)", ["Syntax", "Name"]),
        ("number = input()\n  twice = 3 * number - 0\nprint(twise)", ["Indentation", "Type", "Name", "Logic"]),
        # Nothing repairs the second line, and without it the output says nothing about the logic.
        (f"{READ}twice = None + n\nprint(twice)", ["Type"]),
        (f"{READ}twice = None + n\nprint(misspelt)", ["Type", "Name"]),
    ],
)
def test_the_errors_behind_the_first(dry_run_model, code, errors):
    assert diagnosis_of(dry_run_model, code).errors == tuple(f"{name} Error" for name in errors)


def test_a_batch_gives_each_row_what_it_gets_alone(dry_run_model):
    table = course()[::9]
    together = diagnose(dry_run_model, table)
    assert together == [diagnose(dry_run_model, table[row : row + 1])[0] for row in range(len(table))]
    assert [found.label for found in together] == list(dry_run_model.predict(table))


@pytest.mark.parametrize("code", ["x = 1\n" * 40_000, "x = " + "+".join("1" * 20_000)], ids=["long", "deep"])
def test_a_program_past_the_limits_is_refused_and_the_batch_goes_on(dry_run_model, code):
    refused, ordinary = diagnose(dry_run_model, [code, "print(x)"])
    assert refused.unsure
    assert refused.reason.startswith("the program cannot be analysed")
    assert ordinary.label == "Name Error"


def test_a_logic_error_has_a_line_and_a_cause_but_no_fix_by_default(dry_run_model):
    found = diagnosis_of(dry_run_model, f"{READ}print(n * 3)")
    assert (found.line, found.cause, found.fix) == (2, "wrong-constant", None)


def test_the_label_alone_is_the_same_label(dry_run_model):
    submissions = [Submission("number = int(input()\nprint(numbr * 2)", DOUBLE)]
    [bare], [full] = (diagnose(dry_run_model, submissions, detail) for detail in ("label", "reason"))
    assert (bare.label, bare.probabilities, bare.unsure) == (full.label, full.probabilities, full.unsure)
    assert (bare.line, bare.reason, bare.cause, bare.errors) == (None, None, None, ("Syntax Error",))


@pytest.mark.parametrize(
    "code",
    [f"{READ}print(n * 3)", f"{READ}print(n * 2", f"{READ}print(m * 2)", f"{READ}print(n * 3", f"{READ}print(m * 3"],
)
def test_a_fix_mends_errors_of_every_kind(dry_run_model, code):
    [found] = diagnose(dry_run_model, [Submission(code, DOUBLE)], detail="fix")
    assert found.fix == f"{READ}print(n * 2)"


def test_no_fix_is_offered_that_was_not_run_against_known_outputs(static_model, dry_run_model):
    code = f"{READ}print(n * 2"
    assert diagnose(static_model, [Submission(code, DOUBLE)], detail="fix")[0].fix is None
    assert diagnose(dry_run_model, [code], detail="fix")[0].fix is None


def test_a_loop_that_ends_at_once_points_at_its_return_without_a_run(static_model):
    [classified] = classify(static_model.predictor_, [Submission("def f(a):\n    for x in a:\n        return x")])
    repaired = repair(static_model.predictor_, replace(classified, label="Logic Error"), Detail.REASON)
    assert (repaired.finding.line, repaired.finding.cause) == (3, "loop-runs-once")


def test_an_unknown_detail_is_refused(dry_run_model):
    with pytest.raises(InputError, match="label, reason, fix"):
        diagnose(dry_run_model, ["print(1)"], detail="all")


def written(model, format, detail):
    code, sink = f"{READ}print(n * 3)\n", io.StringIO()
    [found] = diagnose(model, [Submission(code, DOUBLE)], detail)
    WRITERS[format](model.predictor_, sink, Detail(detail))("a.py", code, found)
    return sink.getvalue()


def test_text_shows_a_diff_only_when_a_fix_is_wanted(dry_run_model):
    assert written(dry_run_model, "text", "fix").endswith("  -   2 | print(n * 3)\n  +   2 | print(n * 2)\n")
    assert "+   2 |" not in written(dry_run_model, "text", "reason")


def test_json_has_the_same_fields_at_every_detail(dry_run_model):
    bare, full = (json.loads(written(dry_run_model, "jsonl", detail)) for detail in ("label", "fix"))
    assert bare.keys() == full.keys()
    assert [bare[name] for name in ("line", "reason", "errors", "cause", "case", "actual", "fix")] == [None] * 7
    assert (full["case"], full["actual"]) == ({"stdin": "4\n", "call": "", "expected": "8\n"}, "12")
    assert max(full["probabilities"], key=full["probabilities"].get) == "Logic Error"


def test_a_fix_in_csv_reads_back_as_a_program(dry_run_model):
    [row] = csv.DictReader(io.StringIO(written(dry_run_model, "csv", "fix")))
    assert row["fix"] == f"{READ}print(n * 2)\n"
