"""The link to Redis. When it fails, callers hear so at once and use what they have locally."""

import asyncio
import logging
import time
from collections.abc import Sequence
from typing import Any

from plainpage.errors import needing_extra

_TIMEOUT_SECONDS = 1.0
_REST_SECONDS = 1.0
_log = logging.getLogger("plainpage")


class Unavailable(Exception):
    pass


class Shared:
    def __init__(self, url: str) -> None:
        with needing_extra("redis", "MARKDOWN_REDIS_URL"):
            from redis import asyncio as redis
        # The default pool fails, and does not wait, when all its connections are busy.
        pool: Any = redis.BlockingConnectionPool.from_url(url, max_connections=32)
        self._redis = redis.Redis.from_pool(pool)
        self._failures = (redis.RedisError, OSError)
        self._scripts: dict[str, Any] = {}
        self._resting_until = 0.0

    async def run(self, script: str, keys: Sequence[str], arguments: Sequence[Any]) -> Any:
        """Run a Lua script, which Redis does as one step."""
        if time.monotonic() < self._resting_until:
            raise Unavailable
        if script not in self._scripts:
            self._scripts[script] = self._redis.register_script(script)
        try:
            async with asyncio.timeout(_TIMEOUT_SECONDS):
                result = await self._scripts[script](keys, arguments)
        except self._failures as error:
            if not self._resting_until:
                _log.warning("Redis is unavailable (%s); using local state", type(error).__name__)
            self._resting_until = time.monotonic() + _REST_SECONDS
            raise Unavailable from None
        if self._resting_until:
            _log.info("Redis is back")
            self._resting_until = 0
        return result

    async def is_up(self) -> bool:
        try:
            # A write, since a full or read-only server still answers a ping.
            await self.run("redis.call('SET', KEYS[1], 1, 'PX', 1000)", ["plainpage:health"], [])
        except Unavailable:
            return False
        return True

    async def close(self) -> None:
        await self._redis.aclose()
