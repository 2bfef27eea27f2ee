from misstep.features.engines.engine import Job, RunOptions
from misstep.features.program.program import Program
from misstep.features.program.submission import Case
from misstep.pipelines.support.engines import EngineChoice, engine_and_python


def test_the_recorded_python_is_the_one_that_runs_in_webassembly():
    choice = EngineChoice("wasm")
    [run] = choice.engine().run(Program("import sys\nprint(sys.version)"), [Job(Case())], RunOptions())
    engine, python = engine_and_python(choice)
    assert engine == "wasm" and run.output.startswith(f"{python}.")
