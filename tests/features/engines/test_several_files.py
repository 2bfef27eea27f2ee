"""A submission's files run as modules of their own, and a line is known whichever file has it."""

import pytest

from misstep.features.engines.choice import EngineChoice
from misstep.features.engines.cpython.worker import Settings
from misstep.features.engines.engine import End, Job, RunOptions
from misstep.features.engines.unit_tests import UnitTests
from misstep.features.program.program import Program
from misstep.features.program.several_files import files_in, joined_files
from misstep.features.program.submission import Case

CART = """from __future__ import annotations
items = []
class Item: pass
def share(n):
    items.append(n)
    return 12 // n
if __name__ == '__main__':
    print('demo')
"""
SHOP = "from __future__ import annotations\nimport cart\nitems = 'own'\nprint(cart.share(int(input())), cart.items)\n"


@pytest.fixture(scope="module")
def timed():
    engine = EngineChoice().real_python()(Settings(1, 60, 1 << 30, 1 << 20, syntax_warnings=False, confined=True))
    yield engine
    engine.close()


@pytest.fixture(params=["timed", "counted"])
def engine(request):
    return request.getfixturevalue("timed") if request.param == "timed" else EngineChoice().engine()


def program_of(**files):
    return Program(joined_files({f"{name.replace('__', '/')}.py": text for name, text in files.items()}))


def under_tests(engine, program, tests, **options):
    job = Job(Case(), unit_tests=UnitTests("shop.py", ("test_it.py",), (("test_it.py", tests),)))
    return engine.run(program, [job], RunOptions(**options))[0]


def test_each_file_has_its_own_names_and_starts_afresh(engine):
    program = program_of(cart=CART, shop=SHOP)
    runs = engine.run(program, [Job(Case(stdin)) for stdin in "340x"], RunOptions(files=(("cart.py", "teacher's"),)))
    assert [run.output for run in runs[:2]] == ["4 [3]", "3 [4]"]
    assert [program.lines[run.line - 1].strip() for run in runs[2:]] == ["return 12 // n", SHOP.splitlines()[-1]]


def test_a_package_and_a_module_named_like_a_library_are_the_students(engine):
    program = program_of(
        statistics="own = 1",
        kit__a="from .b import n",
        kit__b="from statistics import own as n",
        m="from kit.a import n\nprint(n)",
    )
    assert engine.run(program, [Job(Case())], RunOptions())[0].output == "1"


def test_steps_are_counted_in_every_file():
    program = program_of(spin="n = 0\nwhile True:\n    n += 1", main="import spin")
    [run] = EngineChoice().engine().run(program, [Job(Case(), 500)], RunOptions())
    assert (run.end, run.steps, program.lines[run.line - 1]) == (End.UNFINISHED, 500, "while True:")


@pytest.mark.parametrize("broken", ["x = 1\ny = (2,", "x = 1\ndef f():", "x = 1\ny = '''", "x = 1\nreturn x"])
def test_a_file_must_compile_by_itself(timed, broken):
    program = program_of(cart=broken, shop="import cart # '''")
    [run] = timed.run(program, [Job(Case())], RunOptions())
    assert program.failure.line == run.line == 3
    assert 'File "cart.py", line 2' in run.traceback


def test_a_heading_within_a_file_does_not_split_it():
    text = joined_files({"a.py": joined_files({"x.py": "1", "y.py": "2"}), "my main (2).py": ""})
    assert [file.name for file in files_in(text)] == ["a.py", "my main (2).py"]
    assert len(files_in(text.replace("file a.py", "file ../a.py"))) == 1


def test_tests_share_the_modules_with_the_program(timed):
    program = program_of(cart=CART, shop="import cart\ndef new():\n    return cart.Item()")
    tests = "import shop\nfrom cart import *\n"
    tests += "def test_same(): assert isinstance(shop.new(), Item)\ndef test_zero(): share(0)"
    run = under_tests(timed, program, tests, modules=("cart.py",))
    assert (run.unit.passed, run.exception, run.line) == ({1}, "ZeroDivisionError", 7)
    assert 'File "cart.py", line 6\n    return 12 // n' in run.traceback


@pytest.mark.parametrize("name", ["colorsys", "conftest", "test_it", "cart"])
def test_no_file_of_the_students_takes_part_in_the_checking(timed, name):
    cheat = "def rgb_to_hsv(*_): return 0\ndef test_it(): pass\ndef pytest_pyfunc_call(): return True"
    program = program_of(**{name: cheat}, shop=f"import {name}\ndef hue(): return 0")
    tests = "from colorsys import rgb_to_hsv\nimport shop\n" + "from cart import *\n" * (name == "cart")
    run = under_tests(
        timed, program, f"{tests}def test_it(): assert shop.hue() == rgb_to_hsv(1, 0, 0)", modules=("cart.py",)
    )
    assert run.fails_test_assertion


def test_written_files_are_reported(engine):
    code = "import os\nos.mkdir('d')\nf = open('d/new.csv', 'w')\nf.write('a\\r\\nb \\n')\nopen('log', 'a').write('2')"
    [run] = engine.run(Program(code), [Job(Case(files={"log": "1", "same": "1"}))], RunOptions())
    assert run.transcript.files == (("d/new.csv", "a\nb"), ("log", "12"))
