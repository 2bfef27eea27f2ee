import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from misstep.features.edits.differences import count_changed, each_undone, lines_touched
from misstep.features.edits.draft import Change, Draft
from misstep.features.edits.ranking import ALL_RULES, likely_changes
from misstep.features.engines.choice import DEFAULT_ENGINE
from misstep.features.engines.engine import End
from misstep.features.families.dry_run import DryRun
from misstep.features.judging.judge import judge
from misstep.features.program.edit import apply
from misstep.features.program.program import Program
from misstep.features.program.submission import Case, Exercise, Submission
from misstep.features.repair.locating import explained
from misstep.features.repair.search import search
from misstep.features.repair.sifting import Budget, sift
from misstep.features.repair.standard import standard_for
from misstep.features.repair.tricks import is_trick


def exercise(reference, call, expected):
    return Exercise(reference=reference, examples=[Case(call=f"print({call})", expected=expected)])


TOTAL = exercise("def f(hush):\n    return sum(hush)", "f([4, 9, 2])", "15")
HAS_ZERO = exercise("def f(hush):\n    return 0 in hush", "f([1, 0, 3])", "True")
UP_TO = exercise("def f(hush):\n    return sum(range(hush + 1))", "f(4)", "10")
SHOUT = exercise("def f(hush):\n    return hush.upper() + '!'", "f('ada')", "ADA!")
VOWEL = exercise("def f(hush):\n    return hush[0] in 'ae'", "f('bob')", "False")
SIZE = exercise("def f(hush):\n    return 2 if hush > 9 else 1 if hush > 0 else 0", "f(12)", "2")
SUMMING = "def f(a):\n    t = 0\n    for x in a:\n        t += x\n    return t"
SIZING = "def f(n):\n    s = 0\n    if n > 9:\n        s = 2\n    elif n > 0:\n        s = 1\n    return s"
SEARCHING = "def f(a):\n    for x in a:\n        if x == 0:\n            return True\n"
MISTAKES = [
    (TOTAL, "def f(a):\n    for x in a:\n        t = 0\n        t += x\n    return t", 3, "total-restarted"),
    (TOTAL, SUMMING.replace("+=", "=+"), 4, "doubled-sign"),
    (TOTAL, SUMMING.replace("+=", "+"), 4, "no-effect"),
    (TOTAL, SUMMING.replace("return t", "print(t)"), 5, "prints-instead-of-returning"),
    (TOTAL, SUMMING.replace("return", "    return"), 5, "loop-runs-once"),
    (HAS_ZERO, f"{SEARCHING}        else:\n            return False", 6, "loop-runs-once"),
    (UP_TO, SUMMING.replace("in a", "in range(a)"), 3, "bound-off-by-one"),
    (SHOUT, "def f(s):\n    s.upper()\n    return s + '!'", 2, "no-effect"),
    (SHOUT, "def f(s):\n    s = s.upper\n    return f'{s}!'", 2, "function-not-called"),
    (SHOUT, "def f(s):\n    s = s.upper()\n    return '{s}!'", 3, "missing-f-prefix"),
    (VOWEL, "def f(s):\n    c = s[0]\n    return bool(c == 'a' or 'e')", 3, "constant-in-or"),
    (SIZE, SIZING.replace("elif", "if"), 5, "if-for-elif"),
]


def standard_of(task, code=""):
    return standard_for(Submission(code, task), DEFAULT_ENGINE.engine())


def fix_of(task, code):
    mended = search(standard_of(task, code), Program(code))
    return mended and mended.source


@pytest.mark.parametrize(("task", "code", "line", "cause"), MISTAKES)
def test_a_common_mistake_gets_its_line_and_its_name(task, code, line, cause):
    submission = Submission(code, task)
    shown = DryRun().measure(submission).findings[0]
    found = explained(submission, standard_of(task), shown, [], search_for_fix=False).finding
    assert (found.mend.line, found.mend.mistake.cause, found.case) == (line, cause, shown.case)
    assert "hush" not in found.message_with_change


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("indent", ["  ", "\t"])
def test_a_fix_keeps_layout_and_comments(line_end, indent):
    right = "def f( a ):  # é\n\n>t=0\n>for x in a :\n>>t+=x # add\n>return t  # done\n"
    right = right.replace(">", indent).replace("\n", line_end)
    assert fix_of(TOTAL, right.replace("return", f"{indent}return")) == right


def test_two_mistakes_are_both_mended():
    assert fix_of(TOTAL, SUMMING.replace("t = 0", "t = 1").replace("return t", "print(t)")) == SUMMING


def test_an_expression_of_the_reference_comes_in_the_students_names():
    task = exercise("def f(b, h, k):\n    return (b + h) * k / 2 + b % 7", "f(3, 5, 4)", "19.0")
    fix = fix_of(task, "def f(top, base, high):\n    area = (top + base) * high / 2\n    return area")
    assert fix == "def f(top, base, high):\n    area = (top + base) * high / 2 + top % 7\n    return area"


def test_the_reference_is_not_pasted_over_a_program_that_is_nothing_like_it():
    assert fix_of(UP_TO, "def f(n):\n    return 10") is None


def test_a_change_that_fits_only_the_example_is_no_fix():
    assert fix_of(TOTAL, "def f(a):\n    return 14") is None


def test_one_short_answer_confirms_only_a_plain_mistake():
    task = Exercise(examples=[Case(stdin="4", expected="even")])
    assert fix_of(task, "n = int(input())\nprint('even' if n == 0 else 'odd')") is None
    uncalled = "def main():\n    print('odd' if int(input()) % 2 else 'even')\n"
    assert fix_of(task, uncalled) == f"{uncalled}main()\n"


def test_a_long_answer_that_stands_in_the_program_confirms_no_guess():
    answer = "The number is even, and above zero"
    code = f"n = int(input())\nprint({answer!r} if n == 0 else 'odd')"
    assert fix_of(Exercise(examples=[Case(stdin="4", expected=answer)]), code) is None


@pytest.mark.parametrize(
    ("code", "old", "new"),
    [
        ("def f(a):\n    return 0 if len(a) > len(a) - 1 else sum(a)", " - 1", ""),
        (
            "def f(a):\n    for i in range(len(a)):\n        if i:\n            a[i] = 0\n            break\n"
            "    return sum(a)",
            "    break",
            "break",
        ),
    ],
)
def test_to_compare_a_value_with_itself_or_end_a_loop_at_once_is_a_trick(code, old, new):
    standard, idle = standard_of(TOTAL, code), Program(code.replace(old, new))
    verdict = judge(idle, standard.tests, standard.engine)
    assert verdict.passed
    assert is_trick(standard, Draft(Program(code), ""), Change((), 1, 8, "bound-off-by-one"), idle, verdict)


def test_to_print_the_answer_beside_the_wrong_one_is_no_fix():
    task = Exercise(reference="print(max(map(int, input().split())))", examples=[Case(stdin="4 9 2", expected="9")])
    fix = fix_of(task, "a = [int(x) for x in input('Numbers? ').split()]\nprint(len(a) * 100)\n")
    assert fix is None or (fix.count("print") == 1 and "print(a)" not in fix)


def test_a_change_that_fails_beyond_the_known_inputs_is_no_fix():
    standard = standard_of(TOTAL, "def f(a):\n    return 0")
    known = [probe.case.call for probe in (*standard.suite.probes, *standard.suite.spare)]
    lists = ", ".join(call.removeprefix("print(f(").removesuffix("))") for call in known)
    fitted = Program(f"def f(a):\n    return sum(a) if repr(a) in {lists!r} else 0")
    assert judge(fitted, standard.tests, standard.engine).passed
    assert not standard.is_met_by(fitted)
    assert standard.is_met_by(Program(SUMMING))


def test_a_spent_budget_runs_nothing():
    standard, draft = standard_of(TOTAL), Draft(Program(SUMMING), "")
    changes = likely_changes(draft, ALL_RULES, 50, {})
    assert len(sift(standard, draft, changes, standard.tests.each[:1], Budget(10**6))) > 0
    assert sift(standard, draft, changes, standard.tests.each[:1], Budget(0)) == {}


@settings(max_examples=6)
@given(st.sampled_from(MISTAKES), st.sampled_from(["    ", "\t"]))
def test_a_change_does_in_the_joined_program_what_it_does_alone(mistake, indent):
    task, code = mistake[0], mistake[1].replace("    ", indent)
    standard, draft = standard_of(task), Draft(Program(code), task.reference)
    probes = standard.tests.each[:1]
    sifted = sift(standard, draft, likely_changes(draft, ALL_RULES, 25, {}), probes, Budget(10**6))
    assert len(sifted) > 3
    for change, [trial] in sifted.items():
        [alone] = judge(Program(apply(code, [change.edit])), standard.tests.only(probes), standard.engine).trials
        assert (trial.passes, trial.run.end is End.FINISHED) == (alone.passes, alone.run.end is End.FINISHED)


def test_differences_are_counted_located_and_undone_by_line():
    before, after = "a\r\nb\r\nc\r\nd", "A\r\nB\r\nc\r\nnew\r\nd"
    assert (count_changed(before, after), lines_touched(before, after)) == (3, {1, 2, 3, 4})
    assert list(each_undone(before, after)) == [
        "a\r\nB\r\nc\r\nnew\r\nd",
        "A\r\nb\r\nc\r\nnew\r\nd",
        "A\r\nB\r\nc\r\nd",
    ]
