"""Makes up inputs for a program that came with no examples, and finds by trial the form that it accepts."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

from misstep.features.core.program import Program
from misstep.features.core.submission import Case, Exercise
from misstep.features.execution.engine import End, Engine, Job, Run, RunOptions
from misstep.features.execution.trials import REFERENCE_STEPS, run_in_exercise
from misstep.features.inputs.shapes import Maker, Shape, line_shapes, value_shapes
from misstep.features.inputs.usage import Usage

_STEPS = 3000
_BUDGET = 20_000
_SIZES = (3, 2, 4, 5, 3, 6, 4, 2)
_TRIALS = 4
_ENOUGH_ACCEPTED = 0.25
_MAX_FORMS = 18
_MAX_PLACES = 24

Form = Sequence[Shape]


@dataclass(frozen=True)
class TriedInput:
    """A made-up input and the run on it. `edge` is for empty, zero and negative values."""

    case: Case
    run: Run
    edge: bool


class Inventor:
    """Inputs for a program that reads stdin or, given `function`, for calls of that function."""

    def __init__(
        self, engine: Engine, program: Program, usage: Usage, exercise: Exercise, function: ast.FunctionDef | None
    ) -> None:
        self._engine, self._program, self._exercise, self._function = engine, program, exercise, function
        self._random = Random("\n".join(program.lines))
        readers = tuple(usage.readers[:_MAX_PLACES])
        self._run_options = RunOptions(budget=_BUDGET, branches=True, readers=readers)
        uses = [usage.of_reader(call) for call in readers]
        self._shapes = [line_shapes(use, counts=place < len(uses) - 1) for place, use in enumerate(uses)]
        self._readers = len(readers)
        self.opaque = bool(re.search(r"\bstdin\b", program.source)) and not readers
        """Whether it wants something that is not made up here: a whole file of input, an object or a function."""
        if function:
            parameters = function.args.args[: len(function.args.args) - len(function.args.defaults)]
            uses = [usage.of_parameter(function, parameter) for parameter in parameters[:_MAX_PLACES]]
            self._shapes += map(value_shapes, uses)
            self.opaque |= any("opaque" in use.hints for use in uses)

    def try_inputs(self, ordinary: int, edges: int, lines: bool = False) -> list[TriedInput]:
        """Runs on inputs of the likeliest form, or of another if the program accepts too few of those."""
        if not self._shapes:
            ordinary, edges = 1, 0
        likeliest = [shapes[0] for shapes in self._shapes]
        tried = self._try_forms([likeliest], ordinary, edges, lines)
        if _acceptance(tried) >= _ENOUGH_ACCEPTED or not tried or tried[0].run.end is End.CANNOT_RUN:
            return tried
        forms = self._other_forms(likeliest)
        trials = self._try_forms(forms, _TRIALS, 0, False)
        scores = [_acceptance(trials[start : start + _TRIALS]) for start in range(0, len(trials), _TRIALS)]
        if max(scores, default=0) <= _acceptance(tried):
            return tried
        return self._try_forms([forms[scores.index(max(scores))]], ordinary, edges, lines)

    def _other_forms(self, likeliest: Form) -> list[Form]:
        forms: list[Form] = []
        for rank in range(1, 6):
            others = [shapes[min(rank, len(shapes) - 1)] for shapes in self._shapes]
            forms += [[*likeliest[:place], shape, *likeliest[place + 1 :]] for place, shape in enumerate(others)]
            forms += [others] if len(others) > 1 else []
        return forms[:_MAX_FORMS]

    def _try_forms(self, forms: Sequence[Form], ordinary: int, edges: int, lines: bool) -> list[TriedInput]:
        plans = [(_SIZES[number % len(_SIZES)], False) for number in range(ordinary)]
        plans += [((1, 0 if self._function else 2, 3, 4)[number % 4], True) for number in range(edges)]
        jobs = [
            self._job(form, Maker(self._random, size, edge, small=number % 4 == 0))
            for form in forms
            for number, (size, edge) in enumerate(plans)
        ]
        options = replace(self._run_options, lines=lines)
        runs = run_in_exercise(self._engine, self._program, self._exercise, jobs, options)
        return [
            TriedInput(Case(done.supplied + "\n" if done.supplied else "", job.case.call, done.output), done, edge)
            for job, done, (_, edge) in zip(jobs, runs, plans * len(forms), strict=False)
        ]

    def _job(self, form: Form, maker: Maker) -> Job:
        steps = _STEPS if form else REFERENCE_STEPS  # with no input to choose, there is only this one run
        depth = 7 if self._readers > 1 else 5
        supplies = [[maker.line(shape) for _ in range(depth)] for shape in form[: self._readers]]
        if self._function is None:
            return Job(Case(), steps, supplies)
        arguments = ", ".join(repr(maker.value(shape)) for shape in form[self._readers :])
        return Job(Case(call=as_test(self._function, f"{self._function.name}({arguments})")), steps, supplies)


def as_test(function: ast.FunctionDef, call: str) -> str:
    """Turns a call into a test, which prints the result if the function has one."""
    returns = any(isinstance(node, ast.Return) and node.value for node in ast.walk(function))
    return f"print(repr({call}))" if returns else call


def _acceptance(tried: Sequence[TriedInput]) -> float:
    ordinary = [one.run.end is End.FINISHED for one in tried if not one.edge]
    return sum(ordinary) / max(len(ordinary), 1)
