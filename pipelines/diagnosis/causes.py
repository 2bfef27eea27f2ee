"""The catalogue of causes, as text to read."""

from textwrap import indent

from misstep.features.causes.catalogue import CAUSE_BY_ID, CAUSES, Cause
from misstep.features.program.errors import InputError
from misstep.features.program.spelling import similar_names

_MARGIN = "    "


def list_causes() -> str:
    """Each cause's id and main message, under its concept."""
    width = max(len(cause.id) for cause in CAUSES)
    lines_by_concept: dict[str, list[str]] = {}
    for cause in CAUSES:
        lines_by_concept.setdefault(cause.concept, []).append(f"  {cause.id:{width}}  {cause.message}")
    return "\n\n".join("\n".join([concept, *lines]) for concept, lines in lines_by_concept.items())


def describe_cause(name: str) -> str:
    """All that the catalogue holds on the cause with this id."""
    cause = CAUSE_BY_ID.get(name)
    if cause is None:
        near = similar_names(name, CAUSE_BY_ID)
        hint = f"Did you mean {near[0]}?" if near else "`misstep causes` lists them."
        raise InputError(f"There is no cause {name!r}. {hint}")
    parts = [f"{cause.id} ({cause.concept})"]
    parts += [f"{title}:\n{indent(text.rstrip(), _MARGIN)}" for title, text in _sections(cause).items() if text]
    return "\n\n".join(parts)


def _sections(cause: Cause) -> dict[str, str]:
    return {
        "Messages": "\n".join(dict.fromkeys([cause.message, *cause.variants.values()])),
        "Example": cause.example.program,
        "Its input": cause.example.stdin,
        "The test's call": cause.example.call,
        "The output expected": cause.example.expected,
        "The reference": cause.example.reference,
    }
