"""Measures how many slips in a course's references the dry run shows, of those that its hidden tests show.

    python benchmarks/mutants.py FOLDER... [--problems N] [--each N] [--folds N...]

The slips are the starter corpus's mistakes, which share no code with those that the search for inputs plants. A slip
counts as shown if the program raises, does not end, or gives another value than the reference does.
"""

import argparse
import ast
from collections import Counter
from itertools import islice
from random import Random

from folds import FOLDS, fold_of

from misstep.features.engines.choice import DEFAULT_ENGINE
from misstep.features.engines.engine import End, RunOptions
from misstep.features.inputs.probe import Probe, interleaved
from misstep.features.inputs.reference import Reference
from misstep.features.inputs.trying import dry_run
from misstep.features.judging.judge import judge
from misstep.features.judging.running import REFERENCE_STEPS
from misstep.features.judging.tests import Origin, Tests
from misstep.features.program.comparison import Comparison
from misstep.features.program.edit import apply
from misstep.features.program.program import Program
from misstep.features.program.submission import Submission
from misstep.pipelines import load_data
from misstep.pipelines.corpus.starter.catalogue import Task
from misstep.pipelines.corpus.starter.mistakes import Context, all_mistakes
from misstep.pipelines.corpus.starter.source import ParsedSource
from misstep.pipelines.data.dataset import Problem
from misstep.pipelines.support import progress

BY_VALUES = (Comparison.VALUES,)
COLUMNS = ("hidden tests", "any input", "not by the examples", "those, by any input", "those, by no edge case")


def mutants_of(problem: Problem, count: int) -> list[str]:
    """One of each kind of mistake in turn. Misspelt names and the like are left out, since any run shows them."""
    rng, source = Random(problem.id), ParsedSource(ast.unparse(ast.parse(problem.exercise.reference)) + "\n")
    task = Task(problem, (source.text,), "")
    kinds = [kind for kind in all_mistakes() if kind.find.__module__.endswith((".kind", ".structure"))]
    edits = [kind.edits(source, Context(task, [task], rng)) for kind in rng.sample(kinds, len(kinds))]
    codes = (apply(source.text, [edit]) for edit in interleaved(rng.sample(some, len(some)) for some in edits))
    return list(islice((code for code in dict.fromkeys(codes) if Program(code).tree), count))


def count_kills(problem: Problem, each: int) -> Counter[str]:
    engine, exercise, counts = DEFAULT_ENGINE.engine(), problem.exercise, Counter[str]()
    runs = Reference(engine, exercise, Program(exercise.reference)).run(problem.tests, REFERENCE_STEPS, REFERENCE_STEPS)
    answered = [pair for pair in zip(problem.tests, runs, strict=False) if pair[1].end is End.FINISHED]
    probes = tuple(Probe.answered(case, Origin.HIDDEN, run) for case, run in answered)
    hidden = Tests(exercise, probes, BY_VALUES, RunOptions(stop_at_crash=True))
    for code in mutants_of(problem, each):
        if judge(Program(code), hidden, engine).failure:
            origins = {one.origin for one in dry_run(Submission(code, exercise), engine).under(BY_VALUES).failures}
            is_hard = not any(origin.is_example for origin in origins)
            shown = (True, bool(origins), is_hard, is_hard and bool(origins), is_hard and bool(origins - {Origin.EDGE}))
            counts.update(dict(zip(COLUMNS, map(int, shown), strict=True)))
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+")
    parser.add_argument("--problems", type=int, default=60, help="at most so many from each course")
    parser.add_argument("--each", type=int, default=50, help="at most so many mutants of each reference")
    parser.add_argument("--folds", type=int, nargs="+", choices=FOLDS, default=FOLDS)
    options = parser.parse_args()
    progress.show()
    print("| course | problems |", " | ".join(COLUMNS), "|")
    for course in map(load_data, options.folders):
        group_of = dict(zip(course.column("problem"), course.column("group"), strict=True))
        problems = [
            problem
            for key, problem in course.problems.items()
            if problem.tests and Program(problem.exercise.reference).tree
            if fold_of(group_of.get(key) or key) in options.folds
        ]
        problems = Random(0).sample(problems, min(options.problems, len(problems)))
        counts = Counter[str]()
        with progress.task(course.name, len(problems)) as advance:
            for problem in problems:
                counts.update(count_kills(problem, options.each))
                advance(1)
        print("|", course.name, "|", len(problems), "|", " | ".join(str(counts[name]) for name in COLUMNS), "|")


if __name__ == "__main__":
    main()
