"""Find and fetch a page's Markdown twin. Nothing here can fail a read, or hold it up for long."""

import asyncio
import re

from cachetools import TTLCache

from plainpage.errors import Busy, FetchTimeout, PageError
from plainpage.net.client import Response
from plainpage.reader import llms
from plainpage.reader.visit import PREFER_MARKDOWN, Visit
from plainpage.settings import MIB
from plainpage.urls import URL, parse_url

BUDGET_SECONDS = 1.5
_REMEMBER_SECONDS = 600
_LARGEST_INDEX = 2 * MIB
_TRACKING = re.compile(r"(?:^|[?&])(?:utm_\w+|ref|fbclid|gclid)=[^&]*")

Twins = dict[str, str]


class SiteNotes:
    """What a Reader remembers of sites between reads. Absence is remembered too."""

    def __init__(self) -> None:
        self.indexes: TTLCache[str, Twins] = TTLCache(16 * MIB, _REMEMBER_SECONDS, getsizeof=_size)
        self.slow_origins: TTLCache[str, bool] = TTLCache(10_000, _REMEMBER_SECONDS)
        self.loading: dict[str, asyncio.Event] = {}


def _size(twins: Twins) -> int:
    return 500 + min(sum(2 * len(url) + 200 for url in twins.values()), 8 * MIB)


class NoTwin(Exception):
    """Its message is the outcome, for the provenance."""


class TwinSearch:
    def __init__(self, visit: Visit, notes: SiteNotes, page: URL) -> None:
        self._visit, self._notes, self._page = visit, notes, page
        self._until = visit.now() + min(BUDGET_SECONDS, (visit.deadline - visit.now()) / 2)

    async def listed(self, named_indexes: list[URL]) -> URL:
        """The twin that the most specific llms.txt lists for the page."""
        if _TRACKING.sub("", self._page.query):
            raise NoTwin("not tried: the URL has a query, which a listed file would not answer")
        candidates = dict.fromkeys([*named_indexes[:1], *llms.index_candidates(self._page)])
        indexes = await asyncio.gather(*map(self._index, candidates))
        key = llms.page_key(self._page)
        for twins in indexes:
            if key in twins:
                return parse_url(twins[key])
        raise NoTwin(
            "llms.txt does not list this page"
            if any(indexes)
            else "no llms.txt lists Markdown pages"
        )

    async def fetch(self, url: URL, limit: int | None = None) -> Response:
        if url.origin in self._notes.slow_origins:
            raise NoTwin("not tried: the site was lately too slow to answer")
        try:
            response = await self._visit.get(
                url, PREFER_MARKDOWN, until=self._until, same_origin=True, limit=limit
            )
        except PageError as error:
            if isinstance(error, Busy):
                raise  # Our own want of room says nothing of the site.
            if isinstance(error, FetchTimeout):
                self._notes.slow_origins[url.origin] = True
            raise NoTwin(f"it could not be fetched ({error.code})") from None
        if not response.ok:
            raise NoTwin(f"it answered with status {response.status}")
        return response

    async def _index(self, url: URL) -> Twins:
        notes, key = self._notes, url.resource
        if key in notes.loading:
            await notes.loading[key].wait()
        elif key not in notes.indexes:
            notes.loading[key] = asyncio.Event()
            try:
                response = await self.fetch(url, _LARGEST_INDEX)
                text = response.body.decode("utf-8-sig", "replace")
                notes.indexes[key] = llms.twins_in(text, response.url)
            except NoTwin:
                notes.indexes[key] = {}
            finally:
                notes.loading.pop(key).set()
        return notes.indexes.get(key, {})
