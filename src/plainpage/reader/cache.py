"""Converted pages, kept for as long as their sites and the operator allow."""

import hashlib
import json
import sys
import time
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from plainpage.net.client import Response, Revalidation
from plainpage.options import Options
from plainpage.page import Page
from plainpage.reader.freshness import lifetime, revalidation_of
from plainpage.settings import Settings
from plainpage.state.shared import Shared
from plainpage.state.shelf import Bounds, Codec, Shelf
from plainpage.urls import URL
from plainpage.version import VERSION

# A stale page is kept this much longer, since asking whether it changed is cheaper than fetching.
_STALE_MS = 600_000


class Entry(NamedTuple):
    page: Page
    lifetime: float
    checked_at: float
    revalidation: Revalidation | None

    @property
    def is_fresh(self) -> bool:
        return time.time() < self.checked_at + self.lifetime


def _dump(entry: Entry) -> bytes:
    return json.dumps([entry.page.to_record(), *entry[1:]], ensure_ascii=False).encode()


def _load(data: bytes) -> Entry:
    page, seconds, checked_at, asks = json.loads(data)
    return Entry(Page.from_record(page), seconds, checked_at, asks and Revalidation(*asks))


def weight(page: Page) -> int:
    """About what a Page takes in memory."""
    anchors = sum(300 + len(anchor.heading) + len(name) for name, anchor in page.anchors.items())
    return 4000 + sys.getsizeof(page.markdown) + anchors + 2 * len(repr(page.extras))


class PageCache:
    def __init__(self, settings: Settings, shared: Shared | None) -> None:
        self._most = settings.cache_ms / 1000
        bounds = Bounds(
            lifetime_ms=settings.cache_ms + _STALE_MS,
            entries=settings.cache_entries,
            size=settings.cache_bytes,
        )
        self._shelf = Shelf("pages", bounds, Codec(_dump, _load, lambda e: weight(e.page)), shared)
        self._policy = f"{VERSION} {settings.policy}"
        self.key = lru_cache(256)(self._key)

    def _key(self, url: URL, options: Options) -> str:
        """The options settle the Accept header; the policy has every other one."""
        same_page = replace(options, fresh=False)
        return hashlib.sha256(f"{self._policy} {same_page!r} {url.resource}".encode()).hexdigest()

    async def get(self, key: str) -> Entry | None:
        return await self._shelf.get(key)

    async def store(self, key: str, page: Page, sources: list[Response]) -> None:
        seconds, revalidation = lifetime(sources, self._most), revalidation_of(page, sources)
        if seconds is None or not (seconds or revalidation):
            await self._shelf.delete(key)
        else:
            await self._shelf.put(key, Entry(page, seconds, time.time(), revalidation))

    async def renew(self, key: str, entry: Entry, not_modified: Response) -> None:
        seconds = lifetime(
            [not_modified], self._most if not_modified.cache_control else entry.lifetime
        )
        if seconds is None:
            await self._shelf.delete(key)
        else:
            await self._shelf.put(key, entry._replace(lifetime=seconds, checked_at=time.time()))
