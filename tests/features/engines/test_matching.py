"""Transcripts, the named comparisons, and what a reference shows about them."""

import pytest
from sandbox import needs_sandbox

from misstep.features.engines.choice import EngineChoice
from misstep.features.engines.engine import Job, RunOptions
from misstep.features.engines.matching import matches
from misstep.features.engines.transcript import Transcript
from misstep.features.program.comparison import INFERRED_COMPARISONS
from misstep.features.program.program import Program
from misstep.features.program.submission import Case

PROMPTS = "print(2 * int(input('n? ')))"


@pytest.fixture(params=["monty", "wasm", pytest.param("cpython", marks=needs_sandbox)])
def run(request):
    engine = EngineChoice(request.param).engine()
    return lambda code, call="": engine.run(Program(code), [Job(Case("2\n", call))], RunOptions())[0]


def test_prompts_prints_and_returned_values_are_kept_apart(run):
    seen = run(PROMPTS, "print([1])").transcript
    assert (seen.plain, seen.echoed) == ("n? 4\n[1]", "n? 2\n4\n[1]")
    assert (seen.without_prompts, seen.answer) == ("4\n[1]", "[1]")


@pytest.mark.parametrize(
    ("code", "call", "expected", "passing"),
    [
        (PROMPTS, "", "n? 4", "exact tokens"),
        (PROMPTS, "", "n? 2\n4", "echo"),
        (PROMPTS, "", "4", "no-prompts values contains"),
        ("print('A  b')", "", "a\nb", "tokens contains"),
        ("print('It is 14.')", "", "14", "contains"),
        ("print('It is 14.')", "", "4", ""),
        ("print('loaded')", "print({'b': 0.1 + 0.2, 'a': 1})", "{'a': 1, 'b': 0.3}", "values contains"),
        ("pass", "print([1, 2, 3])", "[1, 2]", ""),
    ],
)
def test_each_comparison_passes_what_it_should(run, code, call, expected, passing):
    seen = run(code, call).transcript
    assert [way for way in INFERRED_COMPARISONS if matches(seen, Transcript(expected), way)] == passing.split()
