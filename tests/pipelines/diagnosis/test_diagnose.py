import pytest
from small_course import READ, course

from misstep.pipelines import Case, ErrorClassifier, Exercise, Submission, diagnose
from misstep.pipelines.training.extractors import TokenNgramsExtractor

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
    assert found.reason.startswith("line 3 joins text and a number: convert `age` with str()")


def test_a_logic_error_shows_an_input_and_both_outputs_but_not_the_reference(dry_run_model):
    found = diagnosis_of(dry_run_model, f"{READ}print(n * 3)")
    assert found.label == "Logic Error"
    assert "for the input '4', expected '8', got '12'" in found.reason
    assert "hush" not in found.reason


def test_a_guess_without_a_finding_says_so_and_names_features():
    table = course()
    model = ErrorClassifier("static", extractors=[TokenNgramsExtractor()]).fit(table, table["all_errortype2"])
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
