"""`plainpage archive`: WARC files as a data set."""

from typing import Any

import click

from plainpage.bulk import archive
from plainpage.cli.flags import HELP, flags_for
from plainpage.cli.many import close_with, progress_bar
from plainpage.options import Options


@click.command(context_settings=HELP)
@click.argument("sources", metavar="WARC...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="FOLDER", required=True, help="Where the shards go.")
@click.option(
    "--format", type=click.Choice(["jsonl", "parquet"]), default="jsonl", show_default=True
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@flags_for(Options)
def command(sources: tuple[str, ...], output: str, **flags: Any) -> None:
    """Convert WARC files, at any fsspec path or glob, to one shard each. Done ones are skipped."""
    with progress_bar("file") as progress:
        summary = archive(sources, output, progress=progress, **flags)
    close_with(summary)
