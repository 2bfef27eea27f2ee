from contextlib import closing

import pytest
from sandbox import needs_sandbox

from misstep.features.causes.exception_advice import explain
from misstep.features.engines.cpython.engine import CPythonEngine
from misstep.features.engines.cpython.worker import Settings
from misstep.features.engines.engine import End, Job, Run, RunOptions
from misstep.features.engines.libraries import excused
from misstep.features.program.program import Program
from misstep.features.program.submission import Case, Exercise

COURSE = Exercise(reference="import course_tools, sets\nimport commands", files={"shapes.py": ""})


def without(module, exercise=COURSE):
    run = Run(End.RAISED, exception="ModuleNotFoundError", message=f"No module named '{module}'")
    return excused(run, Case(), exercise)


@pytest.mark.parametrize(
    "module",
    [
        *("otter", "google.colab", "seaborn", "_tkinter", "winsound", "course_tools", "commands", "helpers", "stats"),
        *("ujson", "json5", "lxml", "httpx", "scapy", "simpy", "mpmath", "urllib3", "fontTools", "timer"),
    ],
)
def test_a_module_that_may_be_real_is_named_and_is_not_the_students_error(module):
    run = without(module)
    assert (run.end, run.message) == (End.CANNOT_RUN, f"the module {module} is not installed here")


@pytest.mark.parametrize(
    "module",
    [
        *("maths", "amth", "numpyy", "Random", "andom", "tiem", "iteraltools", "pil", "course_tols", "shape"),
        *("Tkinter", "urllib2", "urllib.requests", "matplotlib.pyplt", "helpers.area'; 'helpers' is not a package"),
    ],
)
def test_a_plain_slip_stays_the_students_error(module):
    assert without(module).end is End.RAISED


@pytest.mark.parametrize(
    ("message", "end"),
    [
        ("libtk8.6.so: cannot open shared object file: No such file or directory", End.CANNOT_RUN),
        ("Missing optional dependency 'xlrd'. Use pip or conda to install xlrd.", End.CANNOT_RUN),
        ("cannot import name 'squareroot' from 'math'", End.RAISED),
    ],
)
def test_a_library_that_is_only_partly_installed_is_not_the_students_error(message, end):
    assert excused(Run(End.RAISED, exception="ImportError", message=message), Case(), Exercise()).end is end


@pytest.mark.parametrize(("module", "meant"), [("maths", "math"), ("Random", "random"), ("otter", ""), ("mpmath", "")])
def test_advice_speaks_of_a_slip_only_where_it_can_name_the_module_meant(module, meant):
    advice = explain(Program(f"import {module}"), 1, "ModuleNotFoundError", f"No module named '{module}'")
    assert advice.message.endswith(f"did you mean `{meant}`?" if meant else "found no module of that name")


@needs_sandbox
def test_a_slow_library_is_imported_once_and_no_program_changes_it_for_the_next(monkeypatch):
    monkeypatch.setattr("misstep.features.engines.cpython.engine._MOST_SETS_OF_LIBRARIES", 1)
    spoiler = "import sys\nprint('numpy' in sys.modules)\nimport numpy as np\nprint(np.pi, np.random.rand())\nnp.pi = 3"
    programs = (spoiler, spoiler, "import numpy.fft", spoiler, "import sys\nprint('numpy' in sys.modules)")
    with closing(CPythonEngine(Settings(1, 60, 1 << 30, 1 << 20, syntax_warnings=False, confined=True))) as engine:
        first, again, _, later, plain = (engine.run(Program(one), [Job(Case())], RunOptions())[0] for one in programs)
    assert first.output == again.output == later.output and first.output.startswith("True\n3.14")
    assert plain.output == "False"
