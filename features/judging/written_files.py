"""Which of the files that a run has written are part of its answer. A reference may leave others that are its own."""

import re
from dataclasses import replace

from misstep.features.engines.engine import Run
from misstep.features.engines.stand_ins import DRAWING
from misstep.features.program.chance import depends_on_chance
from misstep.features.program.submission import Case, Exercise

_READS_FILES = re.compile(r"\b(?:open|read_\w+|load\w*)\(")


def with_asked_files(run: Run, case: Case, exercise: Exercise) -> Run:
    """The run without the other files. Where the reference depends on chance or the date, only their names are kept."""
    if not (written := run.transcript.files):
        return run
    if case.writes:
        asked = tuple((name, text) for name, text in written if name in dict(case.writes))
    else:
        keeps_text = not depends_on_chance(exercise.reference)
        asked = tuple((name, text * keeps_text) for name, text in written if _is_asked(name, case, exercise))
    return replace(run, transcript=replace(run.transcript, files=asked))


def _is_asked(name: str, case: Case, exercise: Exercise) -> bool:
    if _READS_FILES.search(case.call):  # the test looks for itself, and may not mind all that a comparison would
        return False
    if name == DRAWING or case.args or not exercise.statement.strip():  # the name may be made from an argument
        return True
    told = "\n".join((exercise.statement, exercise.starter, case.stdin, case.call))
    return name.rpartition("/")[2] in told
