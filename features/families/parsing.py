"""Whether a program compiles and, if not, how and where it fails."""

import re

from misstep.features.causes.measurement import Measurement
from misstep.features.edits.syntax_reasons import explain_failure
from misstep.features.families.base import Family
from misstep.features.program.submission import Submission

_PARTICULARS = re.compile(r"\(U\+\w+\)|\(detected at.*|\d+|'[^\x00-\x7f]'|(?<=name )'\w+'|(?<=argument )'\w+'")


class ParseOutcome(Family):
    family = "parse"

    def measure(self, submission: Submission) -> Measurement:
        program = submission.program
        values: dict[str, float] = {
            "lines": sum(map(bool, map(str.strip, program.lines))),
            "characters": sum(map(len, program.lines)),
        }
        failure = program.failure
        if failure is None:
            return Measurement({**values, "compiles": 1, "syntax warnings": program.syntax_warnings})
        values[f"fails with {failure.exception}"] = 1
        values[f"message {_PARTICULARS.sub('_', failure.message)[:60]}"] = 1
        values["failure line"] = failure.line or 0
        values["failure column"] = failure.column or 0
        values["share of lines before failure"] = (failure.line or 0) / len(program.lines)
        return Measurement(values, [explain_failure(program, failure)])
