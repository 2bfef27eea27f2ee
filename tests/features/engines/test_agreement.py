"""Monty, WebAssembly and native CPython give the same answers."""

import json
from pathlib import Path
from random import Random

import pytest
from sandbox import needs_sandbox

from misstep.features.engines.choice import EngineChoice
from misstep.features.engines.engine import End, Job, RunOptions
from misstep.features.families.dry_run import DryRun
from misstep.features.inputs.tryouts import without_tryouts
from misstep.features.judging.running import run_in_exercise
from misstep.features.program.submission import Case, Exercise, Submission
from misstep.pipelines.data.load import load

CASES = [json.loads(line) for line in (Path(__file__).parents[2] / "cases/programs.jsonl").read_bytes().splitlines()]


def examples_of(case):
    return [Case(*(test.get(part, "") for part in ("stdin", "call", "expected"))) for test in case.get("tests") or ()]


def outcome(run):
    # Which of these two a comprehension raises depends on CPython's version.
    exception = "NameError" if "cannot access" in run.message else run.exception
    # So does the very depth at which recursion is stopped, and with it how much has been printed by then.
    output = run.output[:100] if exception == "RecursionError" else run.output
    return (run.end,) if run.end is End.UNFINISHED else (run.end, exception, output)


@pytest.mark.parametrize("engines", [("monty", "wasm"), pytest.param(("wasm", "cpython"), marks=needs_sandbox)])
@pytest.mark.parametrize("source", ["cases", "starter"])
def test_the_engines_agree(source, engines):
    if source == "starter":
        submissions = Random(0).sample(load("starter").submissions(), 150)
    else:
        submissions = [Submission(case["code"], Exercise(examples=examples_of(case))) for case in CASES]
    submissions = [one for one in submissions if one.program.tree]
    ran, differences = 0, []
    for one in submissions:
        jobs = [Job(next(iter(one.exercise.examples), Case()), 20_000)]
        [ours], [real] = (
            run_in_exercise(engine, one.program, one.exercise, jobs, RunOptions(lines=True))
            for engine in (EngineChoice(name).engine() for name in engines)
        )
        if ours.end is not End.CANNOT_RUN:
            ran += 1
            if outcome(ours) != outcome(real) or (ours.end is End.RAISED and ours.line not in (None, real.line)):
                differences.append((one.code, ours, real))
    assert differences == []
    assert ran >= 0.9 * len(submissions)


@pytest.mark.parametrize("engine", ["monty", pytest.param("cpython", marks=needs_sandbox)])
def test_a_correct_program_is_not_at_fault_beside_itself(engine):
    family = DryRun().with_run_time_settings(engine=EngineChoice(engine))
    correct = [case for case in CASES if case["label"] == "No error" and case["kind"] != "grading conventions"]
    assert len(correct) > 20
    for case in correct:
        exercise = Exercise(reference=case["code"], examples=examples_of(case))
        answer = case["code"] if exercise.examples else without_tryouts(case["code"])
        assert not family.measure(Submission(answer, exercise)).findings, case["code"]
