"""`misstep corpus`: rebuild the corpora that ship with misstep."""

from pathlib import Path
from typing import Annotated

import typer

from misstep.pipelines.cli.defects_corpus import defects
from misstep.pipelines.support import progress

corpus = typer.Typer(help="Build a corpus, or rebuild a built-in one.", no_args_is_help=True)
corpus.command()(defects)


@corpus.command()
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
