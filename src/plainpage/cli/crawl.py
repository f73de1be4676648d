"""`plainpage crawl`: a whole site."""

from pathlib import Path
from typing import Any

import click

from plainpage.bulk import Pace, Scope, crawl
from plainpage.cli.flags import HELP, flags_for, setting_flags, take_settings
from plainpage.cli.many import (
    BOUNDS,
    CHUNKS_FLAG,
    PACE,
    built,
    close_with,
    flags_with,
    progress_bar,
)
from plainpage.options import Options
from plainpage.urls import with_scheme


@click.command(context_settings=HELP)
@click.argument("url")
@click.option(
    "-o", "--output", type=Path, required=True, help="A folder for .md files, or a .jsonl file."
)
@click.option("--llms-txt", is_flag=True, help="Also write llms.txt and llms-full.txt.")
@CHUNKS_FLAG
@flags_with(
    Scope, **BOUNDS, max_depth="Follow links this far.", ignore_robots="Do not ask robots.txt."
)
@flags_with(Pace, **PACE)
@flags_for(Options)
@setting_flags
def command(url: str, output: Path, **flags: Any) -> None:
    """Read the pages under a URL. Run again, it resumes, or reports what is new, changed and gone."""
    settings = take_settings(flags, url := with_scheme(url))
    scope, pace = built(Scope, flags), built(Pace, flags)
    with progress_bar("page") as progress:
        summary = crawl(
            url, output, scope=scope, pace=pace, settings=settings, progress=progress, **flags
        )
    close_with(summary)
