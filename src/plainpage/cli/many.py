"""What the commands for many pages share: their flags, their progress bar and their summary."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Any

import click
from tqdm import tqdm

from plainpage.bulk.summary import Progress, Summary
from plainpage.cli.flags import Command
from plainpage.conversion.invisible import one_line

_MOST_NAMED = 20


def flags_with(owner: Any, **about: str) -> Callable[[Command], Command]:
    """A flag for each named field of Pace or Scope."""
    defaults = {item.name: item.default for item in fields(owner)}

    def decorate(command: Command) -> Command:
        for name, text in reversed(about.items()):
            flag, default = name.replace("_", "-"), defaults[name]
            shape: dict[str, Any] = {"default": default, "show_default": True}
            if default == ():
                shape = {"multiple": True, "metavar": "PATTERN"}
            elif default is False:
                shape = {"is_flag": True}
            command = click.option(
                f"--{flag}/--no-{flag}" if default is True else f"--{flag}", help=text, **shape
            )(command)
        return command

    return decorate


def built(owner: Any, flags: dict[str, Any]) -> Any:
    return owner(
        **{item.name: flags.pop(item.name) for item in fields(owner) if item.name in flags}
    )


CHUNKS_FLAG = click.option(
    "--chunks",
    metavar="TOKENS",
    type=click.IntRange(50),
    help="Add chunks of this size to each JSON row, for retrieval.",
)
PACE = {
    "concurrency": "Pages at once.",
    "per_host": "Pages at once on one host.",
    "delay_ms": "Between the starts of two pages on one host.",
    "retries": "Further tries after a failure that may pass.",
}
BOUNDS = {
    "max_pages": "Stop at this many pages.",
    "include_paths": "Only paths that match, such as '/docs/*'.",
    "exclude_paths": "No paths that match.",
    "whole_site": "Do not stay under the start's directory.",
    "sitemap": "Take URLs from the site's sitemaps too.",
    "ignore_query": "Drop the query from every link.",
}


@contextmanager
def progress_bar(unit: str) -> Iterator[Progress]:
    with tqdm(unit=unit, disable=None, leave=False) as bar:

        def show(done: int, known: int) -> None:
            bar.total = known or None
            bar.update(done - bar.n)

        yield show


def close_with(summary: Summary) -> None:
    """Exit with 1 if nothing worked, and with 3 if only some things did."""
    lines = [
        f"{outcome}: {name[:300]}{' — ' * bool(why)}{why}"
        for outcome, name, why in summary.named[:_MOST_NAMED]
    ]
    lines += ["… and more."] * (len(summary.named) > _MOST_NAMED)
    for counts in (summary.counts, summary.reasons):
        lines += [
            ", ".join(f"{count} {name.replace('_', ' ')}" for name, count in counts.most_common())
        ] * bool(counts)
    for line in lines or ["There was nothing to read."]:
        click.echo(f"plainpage: {one_line(line)}", err=True)
    faults = summary.counts["failed"] + summary.counts["not_written"]
    if faults or not summary.counts:
        sys.exit(1 if faults == summary.counts.total() - summary.counts["unlisted"] else 3)
