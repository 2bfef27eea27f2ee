"""Tries a program on inputs guessed from its own code, when nothing else is known about its task."""

import re
from collections.abc import Sequence

from misstep.features.engines.engine import End, Engine, Run
from misstep.features.inputs.invent import Inventor, TriedInput
from misstep.features.inputs.reference import Reference
from misstep.features.inputs.targets import Target
from misstep.features.program.program import Program
from misstep.features.program.submission import Exercise

_INPUTS = 6
_FILLED_TABLE = re.compile(r"""\{\s*["'\d]|dict\([^)]|\.index\(""")
_ABOUT_THE_INPUT = re.compile(r"invalid literal|could not convert|values to unpack|malformed")


def try_own_inputs(engine: Engine, program: Program, exercise: Exercise) -> list[TriedInput]:
    """The runs, without the failures for which a wrong guess at the input may be to blame."""
    own = Reference(engine, exercise, program)
    survey = own.survey
    targets: Sequence[Target | None] = own.targets or [None]
    kept = []
    for target in targets:
        inventor = Inventor(own, target)
        tried = inventor.try_inputs(_INPUTS, 0, lines=True)
        always = not inventor.opaque and all(one.run.end is not End.FINISHED for one in tried)
        guessed = bool(survey.readers or re.search("input|stdin|argv", program.source))
        kept += [
            one
            for one in tried
            if one.run.end in (End.FINISHED, End.CANNOT_RUN)
            or not (guessed or (target and (target.is_class or target.calls[0].function.args.args)))
            or _is_programs_fault(program, one.run, always)
        ]
    return kept


def _is_programs_fault(program: Program, run: Run, always: bool) -> bool:
    """Whether the program, not our guess at its input, caused this failure. `always`: every guess failed."""
    if run.exception == "NameError":
        name = re.search(r"name '(\w+)' is not defined", run.message)
        if name:  # otherwise it is set somewhere, on a path that real input may always take
            return re.search(rf"\b{name[1]}\b", program.source) is not None
    if run.exception in ("EOFError", "SyntaxError") or _ABOUT_THE_INPUT.search(run.message):
        quoted = re.search(r": '(.+)'$", run.message)
        return always and quoted is not None and quoted[1] not in run.supplied and quoted[1] in program.source
    if run.exception == "KeyError" or "not in list" in run.message:
        return always and not _FILLED_TABLE.search(program.source)  # real input may keep to the table's keys
    return always
