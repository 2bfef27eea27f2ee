"""Mends a program with statements from others that pass, where no small change of our own does."""

from collections.abc import Callable, Sequence

from misstep.features.edits.borrowed_statements import Alignment, size_of
from misstep.features.program.program import Program, parse

_MOST_TAKEN_BACK = 10  # differences; each costs a run
_ALWAYS_SMALL = 4  # lines
_LEAST_KEPT = 0.25  # of the student's lines

Passes = Callable[[Program], bool]


def borrowed_fix(program: Program, donors: Sequence[str], check_for: Callable[[Program], Passes | None]) -> str | None:
    """The program with as few of a donor's statements as were found to be needed. The nearest donor should be first.

    `check_for` gives the test that a fix from a donor must pass, or None if that donor is not to be trusted. A fix
    that leaves hardly anything of the student's own is a replacement, and is not offered.
    """
    if not (program.tree and program.tree.body) or len(program.files) > 1:
        return None
    sound = (donor for donor in map(parse, donors) if donor.tree and len(donor.files) == 1)
    for alignment in sorted((Alignment(program, donor) for donor in sound), key=lambda one: size_of(one.differences)):
        needed = list(alignment.differences)
        if not needed or (passes := check_for(Program(alignment.source_with(needed)))) is None:
            continue
        for difference in sorted(needed, key=lambda one: -one.size)[:_MOST_TAKEN_BACK]:
            fewer = [one for one in needed if one is not difference]
            if fewer and (smaller := Program(alignment.source_with(fewer))).tree and passes(smaller):
                needed = fewer
        replaced = sum(one.end - one.start for one in needed)
        if size_of(needed) <= _ALWAYS_SMALL or replaced <= (1 - _LEAST_KEPT) * len(alignment.rows):
            return alignment.source_with(needed)
    return None
