"""misstep causes"""

from typing import Annotated

import typer


def causes(
    name: Annotated[str | None, typer.Argument(metavar="[ID]", help="Show this cause's messages and example.")] = None,
) -> None:
    """List the causes that a diagnosis can name, by concept."""
    from misstep.pipelines.diagnosis.causes import describe_cause, list_causes

    print(list_causes() if name is None else describe_cause(name))
