"""misstep causes"""

from typing import Annotated

import typer

from misstep.pipelines.support import progress


def causes(
    name: Annotated[str | None, typer.Argument(metavar="[ID]", help="Show this cause's messages and example.")] = None,
) -> None:
    """List the causes that a diagnosis can name, by concept."""
    from misstep.pipelines.diagnosis.causes import describe_cause, list_causes

    text = list_causes() if name is None else describe_cause(name)
    progress.print_result(*text.split("\n"))
