"""Tests as teachers write them: pytest and unittest files, doctests, folders, Kattis packages, or only a solution."""

import json
import pickle
from pathlib import Path

import pytest

from misstep.features.program.comparison import comparison_named
from misstep.features.program.errors import InputError
from misstep.features.program.submission import Case
from misstep.pipelines.data.load import load
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.data.problems import read_problems
from misstep.pipelines.overview.course import assess_course
from misstep.pipelines.support.engines import EngineChoice

FILES = Path(__file__).parents[2] / "cases" / "files"
RIGHT = "def double(n):\n    return 2 * n\n"
PYTEST = """import pytest
from twice import double

def test_example():
    assert double(2) == 4

@pytest.mark.parametrize("n", [3, 71])
def test_odd(n):
    assert double(n) == n + n

def test_nothing():
    with pytest.raises(TypeError):
        double(None)
"""
UNITTEST = """import unittest
import twice

class TestDouble(unittest.TestCase):
    def test_two(self):
        self.assertEqual(twice.double(2), 4)

    def test_odd(self):
        for n in (3, 71):
            with self.subTest(n):
                self.assertEqual(twice.double(n), n + n)

    def test_nothing(self):
        self.assertRaises(TypeError, twice.double, None)

if __name__ == "__main__":
    unittest.main()
"""
PROGRAMS = {
    RIGHT: ("No Error", None),
    RIGHT + "print('hello')\nif __name__ == '__main__':\n    input()\n": ("No Error", None),
    "# coding: latin-1\n" + RIGHT + "assert len('é') == 1\n": ("No Error", None),
    "def double(n):\n    return n ** 2\n": ("Logic Error", None),
    "def double(n):\n    return 2 * (n or 0)\n": ("Logic Error", None),
    "def double(n):\n    return 0 if n == 2 else [][n]\n": ("Index Error", 2),
    "def double(n):\n    assert n != 71\n    return 2 * n\n": ("Other Errors", 2),
    "def double(n):\n    return double(n)\n": ("Recursion Error", 2),
    "def double(n):\n    raise SystemExit\n": ("Logic Error", None),
    "def double():\n    return 4\n": ("Type Error", None),
    "def duble(n):\n    return 2 * n\n": ("Name Error", None),
    "def double(n)\n    return 2 * n\n": ("Syntax Error", 1),
    RIGHT + "n = input()\n": ("EOF Error", 3),
    RIGHT + "print(tota)\n": ("Name Error", 3),
    RIGHT + "exit()\n": ("Logic Error", None),
    RIGHT + "import os\nos._exit(0)\n": ("Logic Error", None),
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


@pytest.fixture
def judged(judge, tmp_path):
    def judged(files, *programs, problems=".", reference=None):
        folder = write(tmp_path / "task", files)
        (table := tmp_path / "rows.jsonl").write_text("\n".join(json.dumps({"code": code}) for code in programs))
        options = ReadOptions(problems and folder / problems, reference=reference and folder / reference)
        dataset = judge.prepared(load(table, options, labelled=False))
        judged.notes = " ".join(dataset.notes)
        (judged.problem,) = dataset.problems.values()
        return judge.run_all((code, judged.problem) for code in programs)

    return judged


def labels(verdicts):
    return [verdict.label for verdict in verdicts]


@pytest.mark.parametrize(
    "files", [{"test_twice.py": PYTEST, "solution.py": RIGHT}, {"twice_test.py": UNITTEST}], ids=["pytest", "unittest"]
)
def test_a_test_file_gives_each_class(judged, files):
    verdicts = judged(files, *PROGRAMS, problems=next(iter(files)))
    assert dict(zip(PROGRAMS, [(one.label, one.line) for one in verdicts], strict=True)) == PROGRAMS


def test_the_failing_test_is_named_even_if_it_never_ends(judged):
    wrong, endless = judged(
        {"test_twice.py": PYTEST},
        RIGHT.replace("2 * n", "n * n"),
        RIGHT.replace("return", "while n == 3: pass\n    return"),
    )
    assert wrong.output == "Test 2 failed\ntest_twice.py::test_odd[3]\nassert double(n) == n + n\nassert 9 == (3 + 3)"
    assert (endless.label, endless.output) == (
        "Logic Error",
        "Test 2: ***Time limit exceeded***\ntest_twice.py::test_odd[3]",
    )


def test_fixtures_and_files_work_as_at_home(judged):
    files = {
        "tests/conftest.py": "import pytest\nimport task\n@pytest.fixture\ndef name():\n    return 'Ada'\n",
        "tests/test_greeting.py": "import task\ndef test(name, monkeypatch, capsys, tmp_path):\n"
        "    monkeypatch.setattr('builtins.input', lambda *_: name)\n    task.greet(tmp_path / 'log')\n"
        "    assert capsys.readouterr().out == 'café Ada\\n'\n",
        "task.py": "def greet(log):\n    pass\n",
        "words.txt": "café".encode("latin-1"),
    }
    right = "def greet(log):\n    log.write_text('')\n    print(open('words.txt', encoding='latin-1').read(), input())"
    assert labels(judged(files, right, files["task.py"], "1 + ''")) == ["No Error", "Logic Error", "Type Error"]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"test_twice.py": "import twice"}, "no test ran"),
        ({"test_twice.py": "import twice, pytest\n@pytest.mark.skip\ndef test(): 1"}, "no test ran"),
        ({"test_twice.py": "import twice\ndef test(mocker): 1"}, "fixture mocker"),
        ({"test_twice.py": "import twice\ndef test(): assert twice.double(2) == fuor"}, "themselves raise NameError"),
        ({"test_twice.py": "import twice, our_tools\ndef test(): 1"}, "our_tools"),
        ({"test_twice.py": "import twice\ndef test(): 1"}, "even an empty program passes"),
        ({"test_twice.py": "import pexpect\ndef test(): pexpect.spawn('python twice.py')"}, "another process"),
        ({"test_twice.py": "def test(:"}, "does not compile"),
        ({"test_all.py": "import one, two"}, "several modules"),
        ({"test_twice.py": PYTEST, "solution.py": "def double(n): return 4"}, "reference fails its own tests"),
        ({"1.in": "2"}, "no expected output"),
        ({"solution.py": "import random\nprint(random.random() + int(input()))", "1.in": "2"}, "chance"),
        ({"problem.yaml": "validation: custom", "data/secret/1.in": "", "data/secret/1.ans": ""}, "validator"),
        ({"problem.yaml": "validator_flags: any_order", "data/secret/1.in": ""}, "flags"),
    ],
)
def test_what_cannot_be_judged_says_why(judged, files, cause):
    (verdict,) = judged(files, RIGHT)
    assert verdict.label is None and cause in verdict.output


def test_a_script_is_imported_with_the_tests_own_input(judged):
    test = "def test(monkeypatch, capsys):\n    lines = iter(['2'])\n"
    test += "    monkeypatch.setattr('builtins.input', lambda _: next(lines))\n    import twice\n"
    test += "    assert capsys.readouterr().out == '4\\n'"
    programs = ("print(2 * int(input('n')))", "print(2 * int(input()))", "input('n')\ninput('m')")
    assert labels(judged({"test_twice.py": test}, *programs)) == ["No Error", "Logic Error", "EOF Error"]


def test_a_test_that_skips_a_missing_function_is_no_pass(judged):
    test = "import twice, pytest\ndef test_two(): assert twice.double(2) == 4\n"
    test += "@pytest.mark.skipif(not hasattr(twice, 'half'), reason='')\ndef test_half(): assert twice.half(4) == 2"
    whole = RIGHT + "def half(n): return n / 2"
    assert labels(judged({"test_twice.py": test, "solution.py": whole}, whole, RIGHT)) == ["No Error", None]


def test_tests_may_compare_with_the_solution(judged):
    test = "import solution, twice\ndef test(): assert twice.double(5) == solution.double(5)"
    assert labels(judged({"test_it.py": test, "solution.py": RIGHT}, RIGHT, "double = abs")) == [
        "No Error",
        "Logic Error",
    ]


def test_the_references_doctests_are_tests(judged):
    reference = 'def double(n):\n    """\n    >>> double(3)\n    6\n    """\n    return 2 * n\n'
    programs = (RIGHT, "double = abs", "def double(n):\n    return n + ''", "")
    verdicts = judged({"solution.py": reference}, *programs, problems=None, reference="solution.py")
    assert labels(verdicts) == ["No Error", "Logic Error", "Type Error", "Name Error"]
    assert "double(3)\n'3' in place of '6'" in verdicts[1].output


@pytest.mark.parametrize("name", ["pytest.jsonl", "unittest.jsonl"])
def test_a_failing_runner_in_a_call_is_a_failed_test(judge, name):
    (problem,) = read_problems(FILES / "unit-tests" / name).values()
    programs = ((FILES / "unit-tests/wrong.py").read_text(), RIGHT, "def double(n): return n[0]")
    assert labels(judge.run_all((code, problem) for code in programs)) == ["Logic Error", "No Error", "Type Error"]


@pytest.mark.parametrize("ending", ["pytest.main()", "raise SystemExit(pytest.main([__file__]))"])
def test_pytest_main_in_a_call(verdict_on, ending):
    case = Case(call=f"import pytest\ndef test():\n    assert double(2) == 4\n{ending}")
    assert [verdict_on(code, case).label for code in (RIGHT, "double = abs")] == ["No Error", "Logic Error"]
    assert verdict_on(RIGHT, Case(call="import unittest\nunittest.main()")).label is None


def test_only_examples_reach_a_model(tmp_path):
    files = {
        "twice/test_twice.py": PYTEST + "def test_file(): assert open('answers.txt')",
        "twice/answers.txt": "71",
        "twice/README.md": "Double it.",
        "sum/solution.py": "print(open('data.csv').read())",
        "sum/data.csv": "1",
        "sum/sample/1.in": "1\r\n",
        "sum/sample/1.ans": "1",
        "sum/2.in": "71",
        "sum/2.out": "71",
    }
    problems = read_problems(write(tmp_path, files))
    assert problems["twice"].exercise.examples == (Case(call="print(double(2))", expected="4"),)
    assert problems["sum"].exercise.examples == (Case("1\n", expected="1"),)
    assert problems["sum"].exercise.files == (("data.csv", "1"),) and len(problems["sum"].tests) == 2
    assert "71" not in repr([problem.exercise for problem in problems.values()])


def test_the_reference_shows_how_a_folders_output_is_compared(judged):
    files = {"solution.py": "print(2 * int(input('n? ')))", "1.in": "2", "1.out": "4", "2.in": "3"}
    assert labels(judged(files, "print(int(input('Number: ')) * 2)", "print(4)")) == ["No Error", "Logic Error"]


@pytest.mark.parametrize(
    ("settings", "passing"),
    [
        ({}, ["YES  0.5"]),
        ({"problem.yaml": "validator_flags: case_sensitive float_tolerance 1e-2"}, ["Yes 0.504"]),
        ({"data/test_group.yaml": "output_validator_args: [float_relative_tolerance, 0.001]"}, ["YES  0.5"]),
        ({"data/testdata.yaml": "output_validator_flags: space_change_sensitive"}, []),
    ],
)
def test_a_kattis_package_follows_its_flags(judged, settings, passing):
    files = {"problem.yaml": "", "data/secret/a/1.in": "", "data/secret/a/1.ans": "Yes 0.5\n", **settings}
    files["submissions/accepted/a.py"] = "print('Yes 0.5')"
    outputs = ["YES  0.5", "Yes 0.504", "Yes 0.6"]
    verdicts = judged(files, *(f"print({output!r})" for output in outputs))
    assert labels(verdicts) == ["No Error" if output in passing else "Logic Error" for output in outputs]
    comparison = comparison_named(judged.problem.exercise.compare)
    assert pickle.loads(pickle.dumps(comparison)).flags == comparison.flags


def test_a_reference_alone_gives_tests_that_are_called_made_up(judged):
    files = {"solution.py": "n = int(input('Number? '))\nprint(2 * n)"}
    programs = ("print('Twice that is', int(input()) * 2)", "print(int(input()) + 2)", "print(input() + 2)")
    assert labels(judged(files, *programs, problems=None, reference="solution.py")) == [
        "No Error",
        "Logic Error",
        "Type Error",
    ]
    assert "were made up" in judged.notes


def test_without_native_python_the_overview_still_runs_test_files(tmp_path):
    write(tmp_path, {"test_twice.py": PYTEST, "rows.csv": "id,code\n1,double = abs\n"})
    dataset = load(tmp_path / "rows.csv", ReadOptions(tmp_path / "test_twice.py"), labelled=False)
    (assessment,) = assess_course(dataset, lambda: pytest.fail("no model is needed"), EngineChoice("monty")).assessments
    assert (assessment.fault.label, assessment.engine) == ("Logic Error", "wasm")


def test_a_reference_is_for_one_problem(tmp_path):
    write(tmp_path, {"solution.py": RIGHT, "rows.csv": "problem,code\nq1,1\nq2,2\n"})
    with pytest.raises(InputError, match="--question"):
        load(tmp_path / "rows.csv", ReadOptions(reference=tmp_path / "solution.py"), labelled=False)
    chosen = load(
        tmp_path / "rows.csv", ReadOptions(questions=("q2",), reference=tmp_path / "solution.py"), labelled=False
    )
    assert [row.exercise.reference for row in chosen.submissions()] == [RIGHT]


def test_a_test_without_expected_takes_the_references_output(judged):
    files = {"problems.jsonl": json.dumps({"id": "q", "reference": RIGHT, "tests": [{"call": "print(double(4))"}]})}
    assert labels(judged(files, RIGHT, "double = abs")) == ["No Error", "Logic Error"]
