"""The dry run of the seven-class model. It looks only for crashes and endless loops, as no output is expected."""

import ast
import re
from dataclasses import replace
from typing import ClassVar

from misstep.features.causes.measurement import Measurement
from misstep.features.defects.snippet import Snippet, snippet_of
from misstep.features.engines.engine import End, Run
from misstep.features.families.dry_run import DryRun
from misstep.features.inputs.trying import dry_run
from misstep.features.judging.tests import Origin
from misstep.features.judging.trials import Mark, Trial
from misstep.features.program.submission import Submission

_SELF_CONTAINED_MODULES = frozenset({
    "__future__", "abc", "array", "ast", "base64", "bisect", "calendar", "cmath", "collections", "contextlib", "copy",
    "csv", "dataclasses", "datetime", "decimal", "enum", "fractions", "functools", "hashlib", "heapq", "io",
    "itertools", "json", "logging", "math", "numbers", "numpy", "operator", "pprint", "queue", "random", "re",
    "statistics", "string", "struct", "sys", "textwrap", "typing", "unicodedata",
})  # fmt: skip
"""With any other, a snippet may need a network, a program or a library that the sandbox lacks."""
_FOR_WANT_OF_SURROUNDINGS = frozenset({
    "FileNotFoundError", "ImportError", "IsADirectoryError", "ModuleNotFoundError", "OSError", "PermissionError",
})  # fmt: skip
_UNDEFINED = re.compile(r"name '\w+' is not defined")


class SnippetRun(DryRun):
    """Runs a snippet on made-up inputs, and calls its functions on made-up arguments.

    What it lacks is no defect: a file, a module, or a name, which the static checks judge. Nor is its own `raise`.
    """

    family: ClassVar[str] = "snippet run"

    def measure(self, submission: Submission) -> Measurement:
        program = submission.program
        if program.tree is None:
            return Measurement({})
        snippet = snippet_of(program)
        if module := _outside_module(snippet):
            return Measurement({}, facts={"gap": f"it was not run, since it imports {module}"})
        verdict = dry_run(submission, self.engine.engine())
        trials = [trial for trial in verdict.trials if trial.origin is not Origin.EDGE]
        obstacles = [_obstacle(snippet, trial) for trial in trials]
        telling = [trial for trial, obstacle in zip(trials, obstacles, strict=True) if not obstacle]
        crashes = [trial for trial in telling if _crashes(snippet, trial)]
        endless = [trial for trial in telling if trial.mark is Mark.DOES_NOT_END]

        values = {"raises": float(bool(crashes)), "does not end": float(bool(endless))}
        if crashes:
            values[f"raises {crashes[0].run.exception}"] = 1
            values["share of runs that raise"] = len(crashes) / len(trials)
        findings = [
            replace(trial.finding(program), certain=trial.mark is Mark.RAISES and not _is_made_up(trial))
            for trial in (*crashes[:1], *endless[:1])
        ]
        ran = verdict.among(trials).engine or None
        obstacle = next(filter(None, obstacles), None) if trials else "no input could be made for it"
        return Measurement(values, findings, {"ran": ran, "gap": obstacle and f"it could not be run: {obstacle}"})


def _outside_module(snippet: Snippet) -> str | None:
    """The first module that it imports which does more than compute."""
    modules = [alias.name for statement in snippet.index.all(ast.Import) for alias in statement.names]
    modules += ["." * one.level + (one.module or "") for one in snippet.index.all(ast.ImportFrom)]
    return next((module for module in modules if module.partition(".")[0] not in _SELF_CONTAINED_MODULES), None)


def _obstacle(snippet: Snippet, trial: Trial) -> str:
    """What stopped a run through no fault of the snippet's, if anything."""
    run = trial.run
    if run.end is End.CANNOT_RUN or _lacks_something(snippet, run):
        return run.message or run.exception
    return ""


def _lacks_something(snippet: Snippet, run: Run) -> bool:
    if run.exception in _FOR_WANT_OF_SURROUNDINGS or (run.exception == "NameError" and _UNDEFINED.search(run.message)):
        return True
    if run.exception == "RuntimeError" and run.message.startswith("super()"):  # a method without its class
        return True
    return run.exception in ("IndexError", "ValueError") and snippet.source_has(r"\bargv\b")


def _crashes(snippet: Snippet, trial: Trial) -> bool:
    """A failure outside the snippet's own lines is that of the call which was made up for it."""
    if trial.mark is not Mark.RAISES or trial.run.line is None:
        return False
    on_purpose = (*snippet.index.all(ast.Raise), *snippet.index.all(ast.Assert))
    return not any(statement.lineno <= trial.run.line <= (statement.end_lineno or 0) for statement in on_purpose)


def _is_made_up(trial: Trial) -> bool:
    return not trial.origin.is_example and bool(trial.case.stdin or trial.case.call)
