"""A store bounded by entries, bytes and time. Pages, holds, receipts and snapshots each have one.

The rules are written twice, in Python and in Lua, because Redis must apply them in one step. The
same tests run against both.
"""

import time
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from plainpage.state.shared import Shared, Unavailable

T = TypeVar("T")


@dataclass(frozen=True, slots=True, kw_only=True)
class Bounds:
    lifetime_ms: int
    entries: int
    size: int
    evicts: bool = True
    """Whether the oldest entries make room for a new one. If not, the new one is refused."""
    per_owner: int = 0
    """If set, an owner's oldest entry goes when it has more than this."""


class Codec(NamedTuple, Generic[T]):
    dump: Callable[[T], bytes]
    load: Callable[[bytes], T]
    size: Callable[[T], int]


BYTES = Codec[bytes](bytes, bytes, len)

_FORGET = """
local shelf = KEYS[1]
local function forget(key)
  local size = redis.call('HGET', shelf .. 'sizes', key)
  if size then redis.call('DECRBY', shelf .. 'total', size) end
  redis.call('HDEL', shelf .. 'sizes', key)
  redis.call('ZREM', shelf .. 'ages', key)
  redis.call('DEL', shelf .. 'value:' .. key)
end
"""
_DELETE = _FORGET + "forget(ARGV[1])"
_GET = "return redis.call('GET', KEYS[1] .. 'value:' .. ARGV[1])"
_PUT = (
    _FORGET
    + """
local key, value, owned = ARGV[1], ARGV[2], shelf .. 'owner:' .. ARGV[3]
local replace, evicts = ARGV[4] == '1', ARGV[5] == '1'
local lifetime, entries, size, per_owner = ARGV[6] + 0, ARGV[7] + 0, ARGV[8] + 0, ARGV[9] + 0
local clock = redis.call('TIME')
local now = clock[1] * 1000 + clock[2] / 1000
for _, old in ipairs(redis.call('ZRANGEBYSCORE', shelf .. 'ages', 0, now)) do forget(old) end
if not replace and redis.call('EXISTS', shelf .. 'value:' .. key) == 1 then return 0 end
forget(key)
if per_owner > 0 then
  redis.call('LREM', owned, 0, key)
  for _, old in ipairs(redis.call('LRANGE', owned, 0, -1)) do
    if redis.call('HEXISTS', shelf .. 'sizes', old) == 0 then redis.call('LREM', owned, 0, old) end
  end
  if redis.call('LLEN', owned) >= per_owner then forget(redis.call('LPOP', owned)) end
end
if #value > size then return 0 end
while redis.call('ZCARD', shelf .. 'ages') >= entries
    or (redis.call('GET', shelf .. 'total') or 0) + #value > size do
  local oldest = redis.call('ZRANGE', shelf .. 'ages', 0, 0)[1]
  if not oldest then redis.call('DEL', shelf .. 'total') break end
  if not evicts then return 0 end
  forget(oldest)
end
redis.call('SET', shelf .. 'value:' .. key, value, 'PX', lifetime)
redis.call('ZADD', shelf .. 'ages', now + lifetime, key)
redis.call('HSET', shelf .. 'sizes', key, #value)
redis.call('INCRBY', shelf .. 'total', #value)
if per_owner > 0 then
  redis.call('RPUSH', owned, key)
  redis.call('PEXPIRE', owned, lifetime)
end
return 1
"""
)


class _Item(NamedTuple, Generic[T]):
    value: T
    size: int
    owner: str
    expires: float


class Shelf(Generic[T]):
    def __init__(
        self,
        name: str,
        bounds: Bounds,
        codec: Codec[T],
        shared: Shared | None,
        strict: bool = False,
    ) -> None:
        """While Redis is away a shelf works locally, or if `strict` raises Unavailable."""
        self._keys = [f"plainpage:{{{name}}}:"]
        self._bounds, self._codec, self._shared = bounds, codec, shared
        self._tolerated = () if strict else (Unavailable,)
        self._items: OrderedDict[str, _Item[T]] = OrderedDict()
        self._owned: dict[str, dict[str, None]] = {}
        self._size = 0

    async def get(self, key: str) -> T | None:
        if self._shared:
            with suppress(*self._tolerated):
                if (data := await self._shared.run(_GET, self._keys, [key])) is not None:
                    return self._codec.load(data)
        item = self._items.get(key)
        return item.value if item and item.expires > time.monotonic() else None

    async def put(self, key: str, value: T, owner: str = "", *, replace: bool = True) -> bool:
        """False if there was no room, or if the key was taken and not to be replaced."""
        if self._shared:
            bounds = self._bounds
            limits = (bounds.lifetime_ms, bounds.entries, bounds.size, bounds.per_owner)
            flags = (int(replace), int(bounds.evicts))
            with suppress(*self._tolerated):
                arguments = [key, self._codec.dump(value), owner, *flags, *limits]
                stored = await self._shared.run(_PUT, self._keys, arguments)
                self._forget(key)
                return bool(stored)
        return self._put_locally(key, value, owner, replace)

    async def delete(self, key: str) -> None:
        self._forget(key)
        if self._shared:
            with suppress(Unavailable):
                await self._shared.run(_DELETE, self._keys, [key])

    def _put_locally(self, key: str, value: T, owner: str, replace: bool) -> bool:
        items, bounds, now = self._items, self._bounds, time.monotonic()
        while items and next(iter(items.values())).expires <= now:
            self._forget(next(iter(items)))
        if key in items and not replace:
            return False
        self._forget(key)
        if bounds.per_owner and len(self._owned.get(owner, ())) >= bounds.per_owner:
            self._forget(next(iter(self._owned[owner])))
        size = self._codec.size(value)
        while len(items) >= bounds.entries or self._size + size > bounds.size:
            if not bounds.evicts or size > bounds.size:
                return False
            self._forget(next(iter(items)))
        items[key] = _Item(value, size, owner, now + bounds.lifetime_ms / 1000)
        self._size += size
        if bounds.per_owner:
            self._owned.setdefault(owner, {})[key] = None
        return True

    def _forget(self, key: str) -> None:
        if item := self._items.pop(key, None):
            self._size -= item.size
            if owned := self._owned.get(item.owner):
                del owned[key]
                if not owned:
                    del self._owned[item.owner]
