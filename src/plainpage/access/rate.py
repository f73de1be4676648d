"""The rate limit: so many tokens in any minute, for each client. A token can be given back."""

import math
import time
from collections import deque
from contextlib import suppress
from typing import NamedTuple

from cachetools import TTLCache

from plainpage.errors import RateLimited
from plainpage.state.shared import Shared, Unavailable

WINDOW_SECONDS = 60
_MOST_CLIENTS = 100_000
_CHANGE = """
local limit, change, window = ARGV[1] + 0, ARGV[2] + 0, ARGV[3] * 1000
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
while (redis.call('LINDEX', KEYS[1], 0) or now) + window <= now do redis.call('LPOP', KEYS[1]) end
local granted = change <= 0 or redis.call('LLEN', KEYS[1]) < limit
if change > 0 and granted then
  redis.call('RPUSH', KEYS[1], now)
  redis.call('PEXPIRE', KEYS[1], window)
elseif change < 0 then
  redis.call('RPOP', KEYS[1])
end
local oldest = redis.call('LINDEX', KEYS[1], 0)
return {granted and 1 or 0, redis.call('LLEN', KEYS[1]), oldest and oldest + window - now or 0}
"""


class Allowance(NamedTuple):
    limit: int
    remaining: int
    reset: int
    """Seconds until the oldest token comes back."""


class RateLimit:
    def __init__(self, per_minute: int, shared: Shared | None) -> None:
        self._limit, self._shared = per_minute, shared
        self._taken: TTLCache[str, deque[float]] = TTLCache(_MOST_CLIENTS, WINDOW_SECONDS)

    async def take(self, client: str) -> None:
        granted, allowance = await self._change(client, 1)
        if not granted:
            raise RateLimited(
                "Too many pages were fetched in a minute. Wait, or raise MARKDOWN_RATE_PER_MIN.",
                retry_after=max(allowance.reset, 1),
            )

    async def give_back(self, client: str) -> None:
        await self._change(client, -1)

    async def allowance(self, client: str) -> Allowance:
        return (await self._change(client, 0))[1]

    async def _change(self, client: str, change: int) -> tuple[bool, Allowance]:
        result = None
        if self._shared:
            with suppress(Unavailable):
                arguments = [self._limit, change, WINDOW_SECONDS]
                result = await self._shared.run(_CHANGE, [f"plainpage:rate:{client}"], arguments)
        granted, used, wait_ms = result or self._change_locally(client, change)
        return bool(granted), Allowance(
            self._limit, max(self._limit - used, 0), math.ceil(wait_ms / 1000)
        )

    def _change_locally(self, client: str, change: int) -> tuple[bool, int, float]:
        now = time.monotonic()
        taken = self._taken.get(client) or deque()
        while taken and taken[0] + WINDOW_SECONDS <= now:
            taken.popleft()
        granted = change <= 0 or len(taken) < self._limit
        if change > 0 and granted:
            taken.append(now)
            self._taken[client] = taken
        elif change < 0 and taken:
            taken.pop()
        return granted, len(taken), (taken[0] + WINDOW_SECONDS - now) * 1000 if taken else 0
