"""Work through many URLs at a pace that each host can bear, trying again where that may help."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from cachetools import TTLCache

from plainpage.environment import FromEnvironment, integer, setting
from plainpage.errors import Busy, FetchFailed, FetchTimeout, PageError, RobotsDisallowed

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# Items that wait for a busy host are cheap. Reading this far ahead finds work for the other hosts.
_LOOK_AHEAD = 1000
_LONGEST_WAIT_SECONDS = 120


@dataclass(frozen=True, slots=True, kw_only=True)
class Pace(FromEnvironment):
    concurrency: int = setting(16, integer(1, 256))
    per_host: int = setting(4, integer(1, 256))
    delay_ms: int = setting(100, integer(0, 600_000))
    """Between the starts of two pages on one host."""
    retries: int = setting(2, integer(0, 10))
    backoff_ms: int = setting(1000, integer(0, 600_000))
    """Before the first retry. It doubles each time."""


def is_transient(error: PageError) -> bool:
    status = error.upstream_status
    if isinstance(error, FetchFailed | RobotsDisallowed) and status is not None:
        return status in (408, 425, 429) or status >= 500
    return isinstance(error, FetchFailed | FetchTimeout | Busy)


class Pacer:
    def __init__(self, pace: Pace) -> None:
        self.delays: dict[str, float] = {}
        """Seconds that a host has asked for between pages."""
        self._pace = pace
        self._room = asyncio.Semaphore(pace.concurrency)
        self._hosts: dict[str, tuple[asyncio.Semaphore, asyncio.Lock]] = {}
        self._users: Counter[str] = Counter()
        self._not_before: TTLCache[str, float] = TTLCache(100_000, 900)

    async def each(
        self,
        items: Iterable[Item],
        host_of: Callable[[Item], str],
        work: Callable[[Item], Awaitable[Outcome]],
    ) -> AsyncGenerator[tuple[Item, Outcome | PageError]]:
        """Every item once, as it finishes. An empty host is not paced."""
        finished: asyncio.Queue[tuple[Item, Outcome | Exception]] = asyncio.Queue()
        tasks: set[asyncio.Task[None]] = set()
        waiting, unreported = iter(items), 0
        try:
            while True:
                for item in islice(waiting, _LOOK_AHEAD - unreported):
                    task = asyncio.create_task(self._run(item, host_of(item), work, finished))
                    tasks.add(task)
                    task.add_done_callback(tasks.discard)
                    unreported += 1
                if not unreported:
                    return
                item, outcome = await finished.get()
                # An outcome keeps its room until it is taken, so a slow consumer stops the work.
                self._room.release()
                unreported -= 1
                if isinstance(outcome, Exception) and not isinstance(outcome, PageError):
                    raise outcome
                yield item, outcome
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            self._room = asyncio.Semaphore(self._pace.concurrency)

    async def _run(
        self,
        item: Item,
        host: str,
        work: Callable[[Item], Awaitable[Outcome]],
        finished: asyncio.Queue[tuple[Item, Outcome | Exception]],
    ) -> None:
        outcome: Outcome | Exception
        for attempt in range(self._pace.retries + 1):
            async with self._turn(host):
                try:
                    outcome = await work(item)
                except Exception as error:  # noqa: BLE001  It is raised again for the consumer.
                    outcome = error.with_traceback(None) if isinstance(error, PageError) else error
                if not isinstance(outcome, PageError) or not is_transient(outcome):
                    break
                wait = max(self._pace.backoff_ms / 1000 * 2**attempt, outcome.retry_after or 0)
                if outcome.upstream_status in (429, 503):
                    self._hold_back(host, min(wait, _LONGEST_WAIT_SECONDS))
            if attempt == self._pace.retries or wait > _LONGEST_WAIT_SECONDS:
                break
            self._room.release()
            await asyncio.sleep(wait)
        finished.put_nowait((item, outcome))

    @asynccontextmanager
    async def _turn(self, host: str) -> AsyncIterator[None]:
        """Wait for the host, and take room. No fetch's deadline runs meanwhile."""
        if host not in self._hosts:
            size = self._pace.per_host if host else self._pace.concurrency
            self._hosts[host] = asyncio.Semaphore(size), asyncio.Lock()
        places, queue = self._hosts[host]
        self._users[host] += 1
        try:
            async with places:
                async with queue:
                    while (wait := self._not_before.get(host, 0) - time.monotonic()) > 0:  # noqa: ASYNC110
                        await asyncio.sleep(wait)
                    await self._room.acquire()
                    if host:
                        self._hold_back(
                            host, max(self._pace.delay_ms / 1000, self.delays.get(host, 0))
                        )
                yield
        finally:
            self._users[host] -= 1
            if not self._users[host]:
                del self._users[host], self._hosts[host]

    def _hold_back(self, host: str, seconds: float) -> None:
        if seconds:
            self._not_before[host] = max(self._not_before.get(host, 0), time.monotonic() + seconds)
