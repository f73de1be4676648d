"""`plainpage batch`: a list of URLs, or a folder of saved pages."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from plainpage.bulk import Pace, Summary, batch
from plainpage.bulk.api import inputs_of
from plainpage.bulk.export import page_row
from plainpage.bulk.inputs import urls_in
from plainpage.cli.flags import HELP, flags_for, setting_flags, take_settings
from plainpage.cli.many import CHUNKS_FLAG, PACE, built, close_with, flags_with, progress_bar
from plainpage.cli.output import emit, terminal_is_limited
from plainpage.options import Options
from plainpage.reader import Reader
from plainpage.reader.sync import run
from plainpage.settings import Settings


@click.command(context_settings=HELP)
@click.argument("source", metavar="LIST|FOLDER|-", default="-")
@click.option(
    "-o",
    "--output",
    type=Path,
    help="A folder for .md files, or a .jsonl file. Makes the run resumable.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@CHUNKS_FLAG
@flags_with(Pace, **PACE)
@flags_for(Options)
@setting_flags
def command(source: str, output: Path | None, scheduler: str | None, **flags: Any) -> None:
    """Read many pages. Without -o, JSON Lines go to standard output as they finish."""
    settings, pace = take_settings(flags, None), built(Pace, flags)
    inputs = urls_in(sys.stdin.buffer.read()) if source == "-" else source
    if output is not None:
        with progress_bar("page") as progress:
            summary = batch(
                inputs,
                output,
                pace=pace,
                scheduler=scheduler,
                settings=settings,
                progress=progress,
                **flags,
            )
    elif scheduler or Path(source).is_dir():
        raise click.UsageError("a folder, or a run on a cluster, needs -o.")
    else:
        summary = run(_stream(inputs_of(inputs, None)[0], pace, settings, flags))
    close_with(summary)


async def _stream(
    urls: Iterable[str], pace: Pace, settings: Settings, options: dict[str, Any]
) -> Summary:
    summary, chunks = Summary(), options.pop("chunks")
    async with Reader(settings, workers=True) as reader:
        async for url, page, error in reader.read_many(urls, pace=pace, **options):
            row = page_row(url, page, chunks) if page else {"input": url}
            row |= error.to_dict() if error else {}
            summary.add(*(("failed", url, error.code, error.message) if error else ("read", url)))
            if not emit(json.dumps(row, ensure_ascii=terminal_is_limited()) + "\n", None):
                break
    return summary
