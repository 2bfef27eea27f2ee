"""The repair loop, both where edits are run against known outputs and where a model must judge them."""

import pytest
from small_course import READ

from misstep.pipelines import Case, Exercise, Submission, diagnose
from misstep.pipelines.diagnosis.repairing import LONGEST_REPAIRED

DOUBLE = Exercise(reference=f"{READ}print(n * 2)\n", examples=(Case("4\n", expected="8\n"),))


def diagnosed(model, code, detail="reason"):
    [found] = diagnose(model, [Submission(code, DOUBLE)], detail)
    return found


def test_a_model_that_runs_nothing_still_sees_behind_a_syntax_error(static_model):
    assert diagnosed(static_model, "number = int(input()\nprint(numbr * 2)").errors == ("Syntax Error", "Name Error")


def test_of_several_repairs_the_one_that_passes_is_taken(dry_run_model):
    code = "total1 = 0\ntotal2 = int(input())\ntotal3 = 0\nprint(total * 2)"
    found = diagnosed(dry_run_model, code, "fix")
    assert (found.errors, found.fix) == (("Name Error",), code.replace("total *", "total2 *"))


@pytest.mark.parametrize(("shown", "errors"), [("twice[0]", ["Type"]), ("[][n]", ["Type", "Index"])])
def test_an_error_that_a_dropped_statement_may_cause_is_not_counted(dry_run_model, shown, errors):
    found = diagnosed(dry_run_model, f"{READ}twice = None + n\nprint({shown})")
    assert found.errors == tuple(f"{name} Error" for name in errors)


def test_the_line_stays_that_of_the_first_error(dry_run_model):
    found = diagnosed(dry_run_model, f"{READ}twice = 3 * m\nprint(twice")
    assert (found.errors[:2], found.line) == (("Syntax Error", "Name Error"), 3)


def test_a_long_program_has_its_first_error_alone(dry_run_model):
    found = diagnosed(dry_run_model, f"# {'-' * LONGEST_REPAIRED}\n{READ}print(m * 2", "fix")
    assert (found.errors, found.line, found.fix) == (("Syntax Error",), 3, None)
