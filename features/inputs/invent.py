"""Makes up inputs for a program that came with no examples, and finds by trial the form that it accepts."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from random import Random

from misstep.features.engines.engine import End, Job, Run, RunOptions
from misstep.features.flow.following import Follower
from misstep.features.flow.use import Hint, Use
from misstep.features.inputs.reference import Reference
from misstep.features.inputs.shapes import Maker, Shape, line_shapes, value_shapes
from misstep.features.inputs.targets import Target
from misstep.features.judging.running import REFERENCE_STEPS, run_in_exercise
from misstep.features.program.submission import Case

_STEPS, _STEPS_OF_SLOW_PROGRAM = 3000, 300_000
_BUDGET = 20_000
_SIZES = (4, 3, 5, 2, 6, 3, 4, 5)
_TRIALS = 4
_ENOUGH_ACCEPTED = 0.25
_WHATEVER_THE_INPUT = frozenset({"ImportError", "ModuleNotFoundError", "NameError"})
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
    """Inputs for a program that reads stdin or, given `target`, for its tests. `shown`: an example's arguments."""

    def __init__(self, reference: Reference, target: Target | None, shown: Sequence[object] = ()) -> None:
        self._reference, self._target = reference, target
        program, survey = reference.program, reference.survey
        self._random = Random("\n".join(program.lines))
        self._steps = _STEPS
        readers = tuple(survey.readers[:_MAX_PLACES])
        self._run_options = RunOptions(budget=_BUDGET, branches=True, readers=readers)
        follower = Follower(program.index)
        uses = [follower.of_expression(call) for call in readers]
        self._shapes = [line_shapes(use, counts=place < len(uses) - 1) for place, use in enumerate(uses)]
        self._readers, self._until_told = len(readers), survey.reads_until_told
        self._arguments = [_argument_shapes(node, follower) for node in survey.arguments]
        if self._arguments and survey.calls("open"):  # the first names a file to read
            self._arguments[0][:0] = [Shape("fixed", constants=(name,)) for name, _ in reference.exercise.files[:3]]
        self._shapes += self._arguments
        calls = target.parameters if target else []
        self._counts = list(map(len, calls))
        uses = [follower.of_parameter(parameter) for parameters in calls for parameter in parameters]
        for place, use in enumerate(uses):
            use.note_statement(reference.exercise.statement)
            if len(shown) == len(uses):
                use.note_example(shown[place])
        self._shapes += map(value_shapes, uses)
        reads_whole_input = bool(re.search(r"\bstdin\b", program.source)) and not readers
        self.opaque = reads_whole_input or any(Hint.OPAQUE in use.hints for use in uses)
        """Whether it wants something that is at best guessed here: a whole file of input, an object or a function."""

    def try_inputs(self, ordinary: int, edges: int, lines: bool = False) -> list[TriedInput]:
        """Runs on inputs of the likeliest form, or of another if the program accepts too few of those."""
        if not self._shapes:
            ordinary, edges = 1, 0
        likeliest = [shapes[0] for shapes in self._shapes]
        tried = self._try_forms([likeliest], ordinary, edges, lines)
        if _acceptance(tried) >= _ENOUGH_ACCEPTED or not tried or tried[0].run.end is End.CANNOT_RUN:
            return tried
        if all(one.run.exception in _WHATEVER_THE_INPUT for one in tried):
            return tried
        if not lines and self._shapes and all(one.run.end is End.UNFINISHED for one in tried):
            return self._try_patiently(likeliest) or tried
        forms = self._other_forms(likeliest)
        trials = self._try_forms(forms, _TRIALS, 0, False)
        scores = [_acceptance(trials[start : start + _TRIALS]) for start in range(0, len(trials), _TRIALS)]
        if max(scores, default=0) <= _acceptance(tried):
            return tried
        return self._try_forms([forms[scores.index(max(scores))]], ordinary, edges, lines)

    def _try_patiently(self, form: Form) -> list[TriedInput]:
        """For a program that does much work whatever its input, such as filling a table of primes."""
        self._steps = _STEPS_OF_SLOW_PROGRAM
        self._run_options = replace(self._run_options, budget=_STEPS_OF_SLOW_PROGRAM - 1)
        return self._try_forms([form], _TRIALS, 0, False)

    def _other_forms(self, likeliest: Form) -> list[Form]:
        forms: list[Form] = []
        for rank in range(1, 6):
            others = [shapes[min(rank, len(shapes) - 1)] for shapes in self._shapes]
            forms += [[*likeliest[:place], shape, *likeliest[place + 1 :]] for place, shape in enumerate(others)]
            forms += [others] if len(others) > 1 else []
        return forms[:_MAX_FORMS]

    def _try_forms(self, forms: Sequence[Form], ordinary: int, edges: int, lines: bool) -> list[TriedInput]:
        plans = [(_SIZES[number % len(_SIZES)], False) for number in range(ordinary)]
        plans += [((1, 0 if self._target else 2, 3, 4)[number % 4], True) for number in range(edges)]
        jobs = [
            self._job(form, Maker(self._random, size, edge, small=number % 4 == 2))
            for form in forms
            for number, (size, edge) in enumerate(plans)
        ]
        options = replace(self._run_options, lines=lines)
        reference = self._reference
        runs = run_in_exercise(reference.engine, reference.program, reference.exercise, jobs, options)
        return [
            TriedInput(
                replace(job.case, stdin=done.supplied and done.supplied + "\n", expected=done.output), done, edge
            )
            for job, done, (_, edge) in zip(jobs, runs, plans * len(forms), strict=False)
        ]

    def _job(self, form: Form, maker: Maker) -> Job:
        steps = self._steps if form else REFERENCE_STEPS  # with no input to choose, there is only this one run
        depth = 7 if self._readers > 1 else 5
        supplies = [
            maker.lines_to_sentinel(shape)
            if self._until_told and shape.constants
            else [maker.line(shape) for _ in range(depth)]
            for shape in form[: self._readers]
        ]
        given = self._readers + len(self._arguments)
        arguments = tuple(word for shape in form[self._readers : given] for word in maker.line(shape).split())
        if self._target is None:
            return Job(Case(args=arguments), steps, supplies)
        values = iter([repr(maker.value(shape)) for shape in form[given:]])
        test = self._target.test([list(islice(values, count)) for count in self._counts])
        classes = "".join(_class_with(name, attributes) for name, attributes in maker.objects.items())
        imports = "import numpy as np\n" if "np.array(" in test else ""
        return Job(Case(call=imports + classes + test, args=arguments), steps, supplies)


def _argument_shapes(node: ast.Subscript, follower: Follower) -> list[Shape]:
    """`sys.argv[1:]` is used as the pieces of a line are."""
    use = follower.of_expression(node)
    return line_shapes(Use(pieces=use) if isinstance(node.slice, ast.Slice) else use, counts=False)


def _class_with(name: str, attributes: Sequence[str]) -> str:
    """A class for objects that only hold values, which the exercise's own tests must be bringing too."""
    assignments = "".join(f"        self.{attribute} = {attribute}\n" for attribute in attributes)
    return f"class {name}:\n    def __init__(self, {', '.join(attributes)}):\n{assignments}"


def _acceptance(tried: Sequence[TriedInput]) -> float:
    ordinary = [one.run.end is End.FINISHED for one in tried if not one.edge]
    return sum(ordinary) / max(len(ordinary), 1)
