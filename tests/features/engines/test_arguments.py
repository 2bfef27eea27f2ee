"""A case's arguments reach the program, however it is run."""

import pytest
from sandbox import needs_sandbox

from misstep.features.engines.choice import EngineChoice
from misstep.features.engines.engine import Job, RunOptions
from misstep.features.program.program import Program
from misstep.features.program.submission import Case


@pytest.mark.parametrize("name", ["auto", "wasm", pytest.param("cpython", marks=needs_sandbox)])
def test_each_run_has_its_own_arguments(name):
    program = Program("import sys\nprint(sys.argv[1:])\nsys.argv.append('left over')")
    jobs = [Job(Case(args=["a b", "é"])), Job(Case()), Job(Case(args=["-h"]))]
    runs = EngineChoice(name).engine().run(program, jobs, RunOptions())
    assert [run.output for run in runs] == ["['a b', 'é']", "[]", "['-h']"]


@pytest.mark.parametrize("args", ["a b", [3]])
def test_arguments_must_be_a_list_of_texts(args):
    with pytest.raises(TypeError, match="list of texts"):
        Case(args=args)
