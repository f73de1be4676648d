"""Bounds on the work in progress, and on one client's share of it."""

import asyncio

from plainpage.access.rate import RateLimit
from plainpage.errors import Busy, RateLimited
from plainpage.reader.admission import Admission
from plainpage.settings import MIB


class Pool:
    """So much of something, of which no client may have more than its share."""

    def __init__(self, total: int, percent: int) -> None:
        self.used = 0
        self._total, self._share = total, max(total * percent // 100, 1)
        self._by_client: dict[str, int] = {}

    def take(self, client: str, amount: int) -> None:
        own = self._by_client.get(client, 0) + amount
        if self.used + amount > self._total or own > self._share:
            raise Busy.now()
        self.used += amount
        self._by_client[client] = own

    def give_back(self, client: str, amount: int) -> None:
        self.used -= amount
        if own := self._by_client.pop(client, 0) - amount:
            self._by_client[client] = own


class Capacity:
    def __init__(self, rate: RateLimit, concurrent: int, max_bytes: int, percent: int) -> None:
        self.rate = rate
        # A page keeps its slot until it is converted, so this bounds the workers' queue too.
        self.slots = Pool(concurrent, percent)
        # Any one client has room for the largest page, compressed and not.
        self.bytes = Pool(max(96 * MIB, 2 * max_bytes * 100 // percent + 100), percent)


class Ticket(Admission):
    """One request's claim: a slot, a rate-limit token, and the bytes that it comes to hold."""

    patient = False

    def __init__(self, capacity: Capacity, client: str, metered: bool = True) -> None:
        self.caller = client
        self._metered = metered
        self.tokens = 0
        self._capacity = capacity
        self._held = 0

    async def __aenter__(self) -> "Ticket":
        self._capacity.slots.take(self.caller, 1)
        try:
            if self._metered:
                await self.take_token()
        except BaseException:
            self._capacity.slots.give_back(self.caller, 1)
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        self._capacity.slots.give_back(self.caller, 1)
        self._capacity.bytes.give_back(self.caller, self._held)
        self._held = 0

    def unmetered(self) -> "Ticket":
        return type(self)(self._capacity, self.caller, metered=False)

    def hold(self, size: int) -> None:
        self._capacity.bytes.take(self.caller, size)
        self._held += size

    async def take_token(self) -> None:
        await self._capacity.rate.take(self.caller)
        self.tokens += 1


class PatientTicket(Ticket):
    """A job's claim. It is held to the same limits, but waits where a request would be refused."""

    patient = True

    async def __aenter__(self) -> Ticket:
        while True:
            try:
                return await super().__aenter__()
            except (Busy, RateLimited) as refusal:
                await asyncio.sleep(refusal.retry_after or 1)
