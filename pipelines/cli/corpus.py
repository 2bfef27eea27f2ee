"""`misstep corpus`: build a corpus, or rebuild one that ships with misstep."""

import os
from pathlib import Path
from typing import Annotated

import typer

from misstep.pipelines.cli.help_text import Command, Group
from misstep.pipelines.support import progress

corpus = typer.Typer(cls=Group, help="Build a corpus, or rebuild a built-in one.", no_args_is_help=True)


@corpus.command(cls=Command)
def defects(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write the corpus into.")],
    repository: Annotated[
        list[Path] | None, typer.Option(metavar="DIR", help="A repository or an installed package. May be repeated.")
    ] = None,
    snippets: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Stack Overflow code: a table with code and question_id.")
    ] = None,
    questions: Annotated[
        int,
        typer.Option(
            "--fetch",
            min=0,
            metavar="N",
            help="Questions to fetch from Stack Overflow; STACK_EXCHANGE_KEY may hold a key.",
        ),
    ] = 0,
    api: Annotated[
        str, typer.Option(metavar="URL", help="The Stack Exchange API.")
    ] = "https://api.stackexchange.com/2.3",
    templates: Annotated[bool, typer.Option(help="Include misstep's own templates.")] = True,
    starter: Annotated[bool, typer.Option("--starter", help="Include the starter corpus's judged programs.")] = False,
    corrections: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Labels that override the builder's: id, label and reason.")
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", help="Label at most N random snippets of the repositories, and N of Stack Overflow."
        ),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="For the templates and for --limit.")] = 0,
) -> None:
    """Build a labelled corpus of seven kinds of defect. No snippet is run. Run it again to resume."""
    from misstep.pipelines.corpus.defects.build import Sources, build
    from misstep.pipelines.corpus.defects.stackexchange import StackExchange

    client = StackExchange(api, os.environ.get("STACK_EXCHANGE_KEY")) if questions else None
    sources = Sources(templates, repository or (), snippets, client, questions, starter)
    record = build(out, sources, corrections, limit, seed)
    progress.print_result(" " * 22 + "".join(f"{funnel.source:>15}" for funnel in record.funnels))
    rows = {
        "acquired": [funnel.acquired for funnel in record.funnels],
        "analysed": [funnel.sampled for funnel in record.funnels],
        "set aside": [funnel.set_aside for funnel in record.funnels],
        "final": [sum(funnel.final.values()) for funnel in record.funnels],
        **{f"  {label}": [funnel.final[label] for funnel in record.funnels] for label in record.funnels[0].final},
    }
    for name, counts in rows.items():
        progress.print_result(f"{name:<22}" + "".join(f"{count:>15,}" for count in counts))
    progress.print_result(f"Wrote {sum(rows['final']):,} samples to {out}")


@corpus.command(cls=Command)
def starter(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write the corpus in.")],
    seed: Annotated[int, typer.Option(help="Seed 0 gives the corpus that ships with misstep.")] = 0,
) -> None:
    """Rebuild the synthetic starter corpus. It runs some 18,000 programs in the judge's sandbox, for some minutes."""
    from misstep.pipelines.corpus.starter.build import build_starter

    counts = build_starter(out, seed)
    for label, count in counts.most_common():
        progress.print_result(f"{count:>6,}  {label}")
    progress.print_result(f"Wrote {counts.total():,} programs to {out}")
