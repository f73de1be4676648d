"""The Reader: connections, cache and what has been learnt of each site, shared between reads."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import aclosing
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeVar

from plainpage.conversion.document import Document, convert_document
from plainpage.conversion.html import explain_html
from plainpage.errors import Busy, PageError, RateLimited
from plainpage.net.client import Client, NotModified, Response, Revalidation
from plainpage.net.robots import Robots
from plainpage.options import Options
from plainpage.page import Page
from plainpage.reader.admission import Admission
from plainpage.reader.cache import Entry, PageCache
from plainpage.reader.ladder import Ladder
from plainpage.reader.pacing import Pace, Pacer
from plainpage.reader.rendering import Renderer
from plainpage.reader.twins import SiteNotes
from plainpage.reader.visit import Visit, document_of
from plainpage.reader.workers import Workers
from plainpage.settings import Settings
from plainpage.state.shared import Shared
from plainpage.urls import URL, host_in, parse_url

T = TypeVar("T")


class Result(NamedTuple):
    """It has either a page or an error."""

    url: str
    page: Page | None
    error: PageError | None


class Reader:
    """Use it as `async with Reader() as reader`, within one event loop.

    With `workers=True`, pages are converted in other processes, under caps on time and memory.
    """

    def __init__(self, settings: Settings | None = None, *, workers: bool = False) -> None:
        self.settings = settings or Settings.from_env()
        self.shared = Shared(self.settings.redis_url) if self.settings.redis_url else None
        self.workers = Workers(self.settings) if workers else None
        self.counts: Counter[str] = Counter()
        """How reads were answered: `hit`, `joined`, `revalidated` or `miss`."""
        self._cache = PageCache(self.settings, self.shared)
        self._notes = SiteNotes()
        self._flights: dict[str, asyncio.Task[Page]] = {}

    async def __aenter__(self) -> Self:
        if self.workers:
            await self.workers.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        flights = list(self._flights.values())
        for flight in flights:
            flight.cancel()
        await asyncio.gather(*flights, return_exceptions=True)
        self.__dict__.pop("robots", None)
        opened = (self.__dict__.pop(name, None) for name in ("_renderer", "_client"))
        for part in (*opened, self.workers, self.shared):
            if part:
                await part.close()

    async def read(self, url: str, **options: Any) -> Page:
        """Fetch a page and return its main content. Keywords are `Options`."""
        return await self.obtain(parse_url(url), Options.of(options), Admission())

    async def read_many(
        self, urls: Iterable[str], *, pace: Pace | None = None, **options: Any
    ) -> AsyncIterator[Result]:
        """A Result for every URL, as each finishes. Only a few pages are in memory at once."""
        wanted = Options.of(options)

        async def read(url: str) -> Page:
            return await self.obtain(parse_url(url), wanted, Admission())

        async with aclosing(Pacer(pace or Pace()).each(urls, host_in, read)) as outcomes:
            async for url, outcome in outcomes:
                yield (
                    Result(url, None, outcome)
                    if isinstance(outcome, PageError)
                    else Result(url, outcome, None)
                )

    async def explain(self, url: str, **options: Any) -> str:
        """Fetch a page's HTML, and return the view that `plainpage.explain` gives of it."""
        target, wanted = parse_url(url), Options.of(options)
        return explain_html(document_of(await self.visit(Admission()).get_html(target)), wanted)

    async def extract(
        self, page: Page, schema: dict[str, Any] | None = None, prompt: str | None = None
    ) -> Any:
        """Have the operator's language model fill a JSON Schema from a page."""
        from plainpage.reader.model_json import Question

        return await Question(schema, prompt).answer(self, page, Admission())

    async def obtain(self, url: URL, options: Options, admission: Admission) -> Page:
        """`read` for a door: from the cache, from a fetch under way, or else by a new one."""
        key = self._cache.key(url, options)
        page = None
        while page is None:
            entry = None if options.fresh else await self._cache.get(key)
            if entry and entry.is_fresh:
                self.counts["hit"] += 1
                page = entry.page
            elif key in self._flights:
                page = await self._join(self._flights[key])
            else:
                flight = asyncio.create_task(
                    self._fetch_for_cache(url, options, admission, key, entry)
                )
                flight.add_done_callback(lambda done: done.cancelled() or done.exception())
                self._flights[key] = flight
                # Others may have joined it by the time we leave.
                page = await asyncio.shield(flight)
        if page.url == url.href:
            return page
        # The cache is by resource, and this caller's fragment is its own.
        moved = (page.final_url or "").partition("#")[0] != url.resource
        return replace(page, url=url.href, final_url=page.final_url if moved else url.href)

    async def convert(self, document: Document, options: Options, admission: Admission) -> Page:
        size = len(document.body)
        return await self.compute(
            convert_document, document, options, size=size, admission=admission
        )

    async def compute(
        self, function: Callable[..., T], *arguments: Any, size: int, admission: Admission
    ) -> T:
        """Call a function on a stranger's `size` bytes: in a worker, if there are any."""
        if self.workers is None:
            return function(*arguments)
        return await self.workers.run(function, *arguments, size=size, admission=admission)

    async def _join(self, flight: asyncio.Task[Page]) -> Page | None:
        try:
            page = await asyncio.shield(flight)
        except (RateLimited, Busy):
            return None  # That was the other caller's refusal, not ours.
        self.counts["joined"] += 1
        return page

    async def _fetch_for_cache(
        self, url: URL, options: Options, admission: Admission, key: str, stale: Entry | None
    ) -> Page:
        try:
            page, sources = await self.fetch(url, options, admission, stale and stale.revalidation)
            self.counts["miss"] += 1
            await self._cache.store(key, page, sources)
            return page
        except NotModified as answer:
            assert stale
            self.counts["revalidated"] += 1
            await self._cache.renew(key, stale, answer.response)
            return stale.page
        finally:
            del self._flights[key]

    async def fetch(
        self,
        url: URL,
        options: Options,
        admission: Admission,
        revalidation: Revalidation | None,
        *,
        robots: bool = False,
    ) -> tuple[Page, list[Response]]:
        """A page and its responses, past the cache. Raises NotModified if `revalidation` holds."""
        async with admission:
            visit = self.visit(admission, robots=robots)
            visit.revalidation = revalidation

            async def convert(document: Document, options: Options) -> Page:
                with visit.off_the_clock():
                    return await self.convert(document, options, admission)

            ladder = Ladder(visit, self._notes, convert, self._renderer, options)
            return await ladder.climb(url), ladder.sources

    def visit(self, admission: Admission, *, robots: bool = False) -> Visit:
        rules = self.robots if robots or self.settings.obey_robots else None
        return Visit(self._client, rules, self.settings, admission.hold)

    @cached_property
    def robots(self) -> Robots:
        return Robots(self._client, self.settings)

    @cached_property
    def _client(self) -> Client:
        return Client(self.settings)

    @cached_property
    def _renderer(self) -> Renderer:
        return Renderer(self.settings, self._client.guard)
