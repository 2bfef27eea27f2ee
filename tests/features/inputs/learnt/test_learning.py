"""A problem's labels show what its hidden tests hold, and how they are graded."""

import pickle

import pytest

from misstep.features.engines.choice import DEFAULT_ENGINE
from misstep.features.inputs.learnt.learning import learn_problem
from misstep.features.inputs.learnt.problem_tests import ProblemTests
from misstep.features.inputs.learnt.sample import MOST_PROGRAMS
from misstep.features.judging.judge import judge
from misstep.features.program.comparison import Comparison
from misstep.features.program.program import Program
from misstep.features.program.submission import Exercise, Submission

CLASSES = {None: 1, "IndexError": 2, "ZeroDivisionError": 3}
PASS, LOGIC, INDEX = 0, 1, 2


def learn(exercise, *kinds):
    """Each kind of program, with its class, is handed in by six students who each name things in their own way."""
    rows = [
        (Submission(f"{code}\nsecret_{student} = 0", exercise, student=f"s{student}"), class_id)
        for code, class_id in kinds
        for student in range(6)
    ]
    return learn_problem(DEFAULT_ENGINE.engine(), *zip(*rows, strict=True), lambda name: CLASSES.get(name, 4))


def findings(learnt, exercise, code):
    tests, program = ProblemTests.from_plain_state(learnt.tests.plain_state()), Program(code)
    verdict = judge(program, tests.for_exercise(exercise), DEFAULT_ENGINE.engine())
    return tests.measure([trial.run for trial in verdict.trials], program).findings


LARGEST = Exercise(reference="def largest(xs):\n    return max(xs, default=None)")
GUARDED = "def largest(xs):\n    return sorted(xs)[-1] if xs else None"
UNGUARDED = "def largest(xs):\n    return sorted(xs)[-1]"
SMALLEST = "def largest(xs):\n    return min(xs, default=None)"
OTHER_UNGUARDED = "def largest(xs):\n    best = xs[0]\n    return max(best, max(xs))"


def test_an_edge_case_counts_in_full_if_the_labels_show_that_it_is_tested():
    learnt = learn(LARGEST, (GUARDED, PASS), (UNGUARDED, INDEX), (SMALLEST, LOGIC))
    [finding] = findings(learnt, LARGEST, OTHER_UNGUARDED)[:1]
    assert (finding.exception, finding.certain, finding.line) == ("IndexError", True, 2)
    assert "[]" in finding.case.call


def test_an_input_on_which_passing_programs_crash_is_dropped():
    learnt = learn(LARGEST, (GUARDED, PASS), (UNGUARDED, PASS), (SMALLEST, LOGIC))
    assert findings(learnt, LARGEST, OTHER_UNGUARDED) == ()
    assert findings(learnt, LARGEST, "def largest(xs):\n    return xs[0]")[0].exception is None


@pytest.mark.parametrize("prompts_pass", [True, False])
def test_the_comparison_is_the_one_that_explains_the_labels(prompts_pass):
    exercise = Exercise(reference="print(2 * int(input()))")
    prompting = ("print(int(input('Number? ')) * 2)", PASS if prompts_pass else LOGIC)
    learnt = learn(exercise, ("n = int(input())\nprint(n + n)", PASS), prompting, ("print(input() * 2)", LOGIC))
    assert (Comparison.NO_PROMPTS in learnt.tests.comparisons) == prompts_pass
    assert bool(findings(learnt, exercise, "print(2 * int(input('n: ')))")) != prompts_pass


@pytest.mark.parametrize("reference", ["", "print(3 * float(input()))"])
def test_passing_programs_outvote_a_wrong_reference_and_stand_in_for_a_missing_one(reference):
    exercise = Exercise("Double a whole number.", reference)
    right = [("print(int(input()) * 2)", PASS), ("n = int(input())\nprint(n + n)", PASS)]
    learnt = learn(exercise, *right, ("print(int(input()) + 2)", LOGIC))
    assert all(test.outputs[0].plain == str(2 * int(test.case.stdin)) for test in learnt.tests.tests)
    assert findings(learnt, exercise, "print(int(input()) << 1)") == ()
    assert findings(learnt, exercise, "print(int(input()) * 3)")


def test_a_failing_program_that_nothing_tells_apart_is_searched_further():
    exercise = Exercise(reference="print(2 * int(input()))")
    rare = "n = int(input())\nprint(0 if n == 7391 else 2 * n)"
    learnt = learn(exercise, ("print(int(input()) * 2)", PASS), (rare, LOGIC))
    assert findings(learnt, exercise, rare)[0].case.stdin == "7391\n"


def test_a_training_row_is_measured_without_its_own_students_labels():
    exercise = Exercise(reference="print(2 * int(input()))")
    rows = [Submission(f"print(int(input()) * 2)\nx = {n}", exercise, student=f"s{n}") for n in range(12)]
    rows += [Submission(f"print(int(input()) * 5)\nx = {n}", exercise, student="alone") for n in range(3)]
    learnt = learn_problem(DEFAULT_ENGINE.engine(), rows, [PASS] * 12 + [LOGIC] * 3, CLASSES.get)
    assert learnt.tests.decisive == 1
    for measurement in learnt.out_of_fold[12:]:
        assert (measurement["failing programs that behaved the same"], measurement.leading.certain) == (0, False)


def test_no_program_is_kept():
    learnt = learn(LARGEST, (GUARDED, PASS), (UNGUARDED, INDEX))
    stored = pickle.dumps(learnt.tests.plain_state())
    assert b"largest([" in stored
    assert not [word for word in (b"secret", b"sorted") if word in stored]


def test_too_few_programs_give_no_tests():
    assert learn(LARGEST, (GUARDED, PASS)) is None


def test_a_rare_fault_among_many_programs_is_learnt_from_a_sample():
    kinds = [(f"{GUARDED}\nversion = {number}", PASS) for number in range(40)]
    learnt = learn(LARGEST, *kinds, (UNGUARDED, INDEX))
    assert sum(map(bool, learnt.weights)) == MOST_PROGRAMS and sum(learnt.weights) == 41 * 6
    assert [found.exception for found in findings(learnt, LARGEST, OTHER_UNGUARDED)] == ["IndexError"]
