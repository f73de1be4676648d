"""Run a job: read what waits, depth by depth, and in a crawl follow the links."""

import asyncio
import hashlib
import re
from collections.abc import Callable
from contextlib import aclosing, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from plainpage.bulk.job import Job, Task
from plainpage.bulk.scope import MOST_OF_A_SHAPE, Bounds, Scope, goes_in_circles, shape_of
from plainpage.bulk.sitemaps import listed_urls
from plainpage.bulk.summary import Progress
from plainpage.conversion.source import Document
from plainpage.errors import (
    FetchFailed,
    NoContent,
    PageError,
    RobotsDisallowed,
    TooLarge,
    UnsupportedContentType,
)
from plainpage.media import label_for_file
from plainpage.net.client import NotModified, Revalidation
from plainpage.options import Options
from plainpage.page import Page
from plainpage.reader import Reader
from plainpage.reader.admission import Admission
from plainpage.reader.freshness import revalidation_of
from plainpage.reader.pacing import Pace, Pacer
from plainpage.urls import host_in, parse_url

_ROUND = 2000
_MOST_REMEMBERED = 10_000
_LONGEST_CRAWL_DELAY = 60
_KEPT = "The earlier page is kept."
_TARGETS = re.compile(r"\]\([^ )]*\)|^\[\d+\]: .*", re.M)


class Fetched(NamedTuple):
    page: Page | None
    """None if the site says that the stored one still holds."""
    revalidation: Revalidation | None = None


class Batch:
    """`folder` says that the inputs are the names of files in it."""

    def __init__(
        self,
        reader: Reader,
        job: Job,
        options: Options,
        pace: Pace,
        admit: Callable[[], Admission] = Admission,
        folder: Path | None = None,
    ) -> None:
        self.reader, self.job, self.options = reader, job, options
        self.pacer, self.admit = Pacer(pace), admit
        self.room = 10**12
        """How many more pages may be stored."""
        self.obeys_robots = False
        self._folder = folder

    async def run(self, progress: Progress | None = None) -> None:
        done, job = self.job.count("outcome IS NOT NULL"), self.job
        while tasks := job.waiting(_ROUND, self.room):
            known = job.count() if progress else 0
            outcomes = self.pacer.each(
                tasks, lambda task: "" if self._folder else host_in(task.input), self.fetch
            )
            async with aclosing(outcomes):
                async for task, outcome in outcomes:
                    await self.record(task, outcome)
                    if progress:
                        progress(done := done + 1, known)

    async def fetch(self, task: Task) -> Fetched:
        if self._folder:
            return Fetched(
                await self.reader.convert(
                    self._file(self._folder / task.input), self.options, self.admit()
                )
            )
        return await fetch_task(self.reader, task, self.options, self.admit(), self.obeys_robots)

    def _file(self, path: Path) -> Document:
        limit = self.reader.settings.max_bytes
        try:
            if path.stat().st_size > limit:
                raise TooLarge.over(limit)
            return Document(path.read_bytes(), None, label_for_file(path.name))
        except OSError as error:
            raise FetchFailed(f"The file cannot be read: {error.strerror}.", 404) from None

    async def record(self, task: Task, outcome: Fetched | PageError) -> None:
        record(self.job, task, outcome)


async def fetch_task(
    reader: Reader, task: Task, options: Options, admission: Admission, robots: bool = False
) -> Fetched:
    try:
        page, sources = await reader.fetch(
            parse_url(task.input), options, admission, task.revalidation, robots=robots
        )
    except NotModified:
        return Fetched(None)
    return Fetched(page, revalidation_of(page, sources))


def record(job: Job, task: Task, outcome: Fetched | PageError, content: str | None = None) -> None:
    if isinstance(outcome, PageError):
        is_gone = task.digest is not None and outcome.upstream_status in (404, 410)
        job.settle(task, "gone" if is_gone else "failed", outcome, forget=is_gone)
    elif outcome.page is None:
        job.settle(task, "unchanged")
    elif task.digest and any(warning.code == "soft_404" for warning in outcome.page.warnings):
        job.settle(task, "failed", FetchFailed(f"It now reads like a missing page. {_KEPT}", 200))
    else:
        job.store(task, outcome.page, outcome.revalidation, content)


class Crawl(Batch):
    def __init__(
        self,
        reader: Reader,
        job: Job,
        options: Options,
        pace: Pace,
        admit: Callable[[], Admission] = Admission,
        *,
        start: str,
        scope: Scope,
    ) -> None:
        super().__init__(reader, job, options, pace, admit)
        self._scope, self._wants_urls = scope, "urls" in self.options.include
        self.options = replace(self.options, include=(*self.options.include, "urls"))
        self.obeys_robots = not scope.ignore_robots
        self.room = scope.max_pages - self.job.count("digest IS NOT NULL")
        self.job.add([(parse_url(start).resource, None)], 0)
        self._bounds: Bounds | None = None
        self.filtered: set[int] = set()
        """The hashes of the URLs that the patterns kept out."""
        self._seen: set[str] = set()

    async def run(self, progress: Progress | None = None) -> None:
        if arrival := self.job.fact("arrival"):
            await self._arrive(arrival)
        await super().run(progress)

    async def _arrive(self, address: str) -> Bounds:
        """The start's final URL sets the bounds."""
        start = parse_url(address)
        self._bounds = Bounds(self._scope, start)
        self.job.note(arrival=address)
        if self.obeys_robots:
            with suppress(PageError):
                delay = await self.reader.robots.crawl_delay(
                    start.origin, self.reader.visit(self.admit()).deadline
                )
                self.pacer.delays[start.host] = min(delay, _LONGEST_CRAWL_DELAY)
                await asyncio.sleep(self.pacer.delays[start.host])
        if self._scope.sitemap and self._scope.max_depth and not self.job.fact("seeded"):
            async with aclosing(
                listed_urls(self.reader, start, self.admit(), llms=False)
            ) as listed:
                found = 0
                async for url in listed:
                    if (found := found + self._follow([url], 1)) > 2 * self._scope.max_pages:
                        break
            self.job.note(seeded=True)
        return self._bounds

    async def fetch(self, task: Task) -> Fetched:
        try:
            return await super().fetch(task)
        except NoContent:
            # A page of menus, or one that `select` does not match, still leads to others.
            options = Options(whole_page=True, include=("urls",), render=self.options.render)
            with suppress(PageError):
                page, _ = await self.reader.fetch(
                    parse_url(task.input), options, self.admit(), None, robots=self.obeys_robots
                )
                await self._follow_from(task, page)
            raise

    async def record(self, task: Task, outcome: Fetched | PageError) -> None:
        job, before = self.job, task.digest is not None
        if (
            isinstance(outcome, RobotsDisallowed | UnsupportedContentType)
            and not outcome.upstream_status
            and task.depth
        ):
            job.settle(task, "skipped", outcome)
        elif isinstance(outcome, PageError) or outcome.page is None:
            record(job, task, outcome)
        else:
            page = outcome.page
            inside = await self._follow_from(task, page)
            # Relative links differ between two addresses of one page, so targets do not count.
            words = f"{page.title} {_TARGETS.sub('', page.markdown)}"
            content = hashlib.sha256(words.encode()).hexdigest()
            if not inside and before:  # To a login, perhaps.
                job.settle(
                    task, "failed", FetchFailed(f"It now leads out of the crawl. {_KEPT}", 302)
                )
            elif not inside:
                job.settle(task, "outside")
            elif job.has_copy(content, task.input):
                job.settle(task, "gone" if before else "duplicate", forget=True, copy_of=content)
            else:
                extras = {n: v for n, v in page.extras.items() if n != "urls" or self._wants_urls}
                record(job, task, outcome._replace(page=replace(page, extras=extras)), content)
        self.room += before - job.count("input = ? AND digest IS NOT NULL", task.input)

    async def _follow_from(self, task: Task, page: Page) -> bool:
        """Whether the page is in bounds, after its redirects."""
        address = page.final_url or task.input
        bounds = self._bounds or await self._arrive(address)
        if task.depth and not bounds.holds(address):
            return False
        if task.depth < self._scope.max_depth:
            self._follow(page.urls or [], task.depth + 1)
        return True

    def _follow(self, links: list[str], depth: int) -> int:
        assert self._bounds
        job, added = self.job, 0
        if len(self._seen) > _MOST_REMEMBERED:
            self._seen.clear()
        for link in links:
            if link in self._seen:  # Most links are the menus', and are the same on every page.
                continue
            self._seen.add(link)
            url = self._bounds.page_at(link)
            if url is not None and not self._bounds.wants(url):
                self.filtered.add(hash(url))
                continue
            if url is None or job.knows(url):
                continue
            shape = shape_of(url)
            job.add([(url, shape)], depth)
            if goes_in_circles(url) or (shape and job.count("shape = ?", shape) > MOST_OF_A_SHAPE):
                job.give_up(url)
            added += 1
        return added
