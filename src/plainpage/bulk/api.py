"""The library's calls for many pages. Each returns when its output is written."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from plainpage.bulk.engine import Batch, Crawl
from plainpage.bulk.export import Files, json_lines
from plainpage.bulk.inputs import files_in, urls_in
from plainpage.bulk.job import Job
from plainpage.bulk.mapping import site_urls
from plainpage.bulk.scope import Scope
from plainpage.bulk.summary import Progress, Summary
from plainpage.errors import InvalidOption, needing_extra
from plainpage.options import Options
from plainpage.reader import Reader
from plainpage.reader.admission import Admission
from plainpage.reader.pacing import Pace
from plainpage.reader.sync import run
from plainpage.settings import Settings
from plainpage.urls import parse_url
from plainpage.version import VERSION

StrPath = str | Path


@contextmanager
def _job_for(
    output: Path,
    subject: str,
    options: Options,
    summary: Summary,
    *,
    scope: Scope | None = None,
    chunks: int | None,
    llms: str | None = None,
) -> Iterator[Job]:
    """Open the job that belongs to an output, and write the output when the run has ended."""
    as_lines = output.suffix.lower() == ".jsonl"
    root = output.parent if as_lines else output
    if as_lines and llms is not None:
        raise InvalidOption("llms.txt goes with a folder of pages. Name a folder as the output.")
    if chunks is not None and not (as_lines and type(chunks) is int and chunks > 0):
        raise InvalidOption(
            "chunks is a number of tokens, and needs an output that ends in .jsonl."
        )
    if str(output) == "-":
        raise InvalidOption(
            "Name a folder or a .jsonl file. Without an output, batch prints its rows."
        )
    if not as_lines and (options.include or options.fields):
        raise InvalidOption(
            "include and fields add to the JSON. Name an output that ends in .jsonl."
        )
    try:
        root.mkdir(parents=True, exist_ok=True)
        with closing(Job(root / (f".{output.name}.job" if as_lines else ".plainpage.job"))) as job:
            files = Files(job, root, summary)
            if job.fact("subject") not in (None, subject):
                raise InvalidOption(f"{output} holds another job's pages. Name another output.")
            if as_lines and not files.is_free(output.name):
                raise InvalidOption(
                    f"{output} is a file of yours, or you have changed it. Name another."
                )
            job.note(subject=subject)
            job.begin(repr((VERSION, (options, scope) if scope else options)))
            yield job
            summary.merge(job.summary())
            if as_lines:
                files.write(output.name, json_lines(job, chunks))
            else:
                files.write_pages(with_host=subject == "batch")
                if llms is not None:
                    files.write_llms(
                        next((s.page.site_name or s.page.title for s in job.pages()), None) or llms
                    )
                if job.count("error IS NOT NULL") or (root / "errors.jsonl").exists():
                    files.write(
                        "errors.jsonl",
                        (
                            json.dumps({"input": name, **error}) + "\n"
                            for name, _, error in job.errors()
                        ),
                    )
            job.note(running=False)
    except (OSError, sqlite3.OperationalError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InvalidOption(
            f"{output} cannot be written: {cause}. Mend that, and run again to resume."
        ) from None


def batch(
    inputs: Iterable[str] | StrPath,
    output: StrPath,
    *,
    pace: Pace | None = None,
    chunks: int | None = None,
    scheduler: str | None = None,
    settings: Settings | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Summary:
    """Read URLs, a file that lists them, or a folder of saved pages, into a folder or a `.jsonl` file."""
    wanted, summary, target = Options.of(options), Summary(), Path(output)
    pace, settings = pace or Pace(), settings or Settings.from_env()
    names, folder = inputs_of(inputs, target)
    if folder and scheduler:
        raise InvalidOption("A folder is read on this machine. Leave out the scheduler.")
    subject = f"folder {folder}" if folder else "batch"
    with _job_for(target, subject, wanted, summary, chunks=chunks) as job:
        if folder:  # A file that has left the folder is still asked after, and reported as gone.
            job.add(((name, None) for name in names), 0)
        else:
            job.list_only(names)

        async def read() -> None:
            async with Reader(settings, workers=True) as reader:
                await Batch(reader, job, wanted, pace, folder=folder).run(progress)

        if scheduler is None:
            run(read())
        else:
            with needing_extra("bulk", "scheduler"):
                from plainpage.bulk.cluster import read_batch
            read_batch(scheduler, job, wanted, pace, settings, progress)
    return summary


def inputs_of(
    inputs: Iterable[str] | StrPath, output: Path | None
) -> tuple[Iterable[str], Path | None]:
    if not isinstance(inputs, str | Path):
        return inputs, None
    path = Path(inputs)
    try:
        return (
            (files_in(path, output), path.resolve())
            if path.is_dir()
            else (urls_in(path.read_bytes()), None)
        )
    except OSError as error:
        raise InvalidOption(
            f"{inputs} cannot be read: {error.strerror}. Name a list of URLs, or a folder."
        ) from None


def crawl(
    url: str,
    output: StrPath,
    *,
    scope: Scope | None = None,
    pace: Pace | None = None,
    chunks: int | None = None,
    llms_txt: bool = False,
    settings: Settings | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Summary:
    """Read a site into a folder or a `.jsonl` file. Run again, it resumes or refreshes."""
    start, wanted, summary, scope = parse_url(url), Options.of(options), Summary(), scope or Scope()
    llms = start.host if llms_txt else None
    with _job_for(
        Path(output), start.resource, wanted, summary, scope=scope, chunks=chunks, llms=llms
    ) as job:

        async def read() -> None:
            async with Reader(settings, workers=True) as reader:
                engine = Crawl(reader, job, wanted, pace or Pace(), start=url, scope=scope)
                await engine.run(progress)
                summary.counts += Counter(links_filtered_out=len(engine.filtered))

        run(read())
    return summary


def map_site(
    url: str, *, scope: Scope | None = None, settings: Settings | None = None
) -> list[str]:
    """A site's URLs, from its sitemaps, its llms.txt and the links of this page."""

    async def find() -> list[str]:
        async with Reader(settings) as reader:
            return list(await site_urls(reader, parse_url(url), scope or Scope(), Admission()))

    return run(find())


def archive(
    sources: Iterable[StrPath] | StrPath,
    output: StrPath,
    *,
    format: str = "jsonl",
    scheduler: str | None = None,
    settings: Settings | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Summary:
    """Convert WARC files, named by fsspec paths or globs, to one shard each in the folder `output`."""
    with needing_extra("bulk", "archive"):
        from plainpage.bulk import archives

    wanted, settings, summary = Options.of(options), settings or Settings.from_env(), Summary()
    if format not in ("jsonl", "parquet") or wanted.needs_browser:
        raise InvalidOption("An archive is written as jsonl or parquet, and is never rendered.")
    shards = archives.plan(
        [sources] if isinstance(sources, str | Path) else sources, str(output), format, wanted
    )
    report = progress or (lambda done, known: None)

    async def convert() -> None:
        async with Reader(settings, workers=True) as reader:
            for done, shard in enumerate(shards, 1):
                summary.merge(await archives.convert_archive(reader, shard))
                report(done, len(shards))

    if scheduler is None:
        run(convert())
    else:
        from plainpage.bulk.cluster import convert_archives

        for done, part in enumerate(convert_archives(scheduler, shards, settings), 1):
            summary.merge(part)
            report(done, len(shards))
    archives.remove_drafts(shards)
    return summary
