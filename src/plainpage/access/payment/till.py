"""One page for one payment: nobody pays for a page that they did not get, and none leaves unpaid.

The unpaid attempt makes the answer and holds it. The paid retry is verified, written down as a
receipt, and only then settled, so that whatever fails afterwards the same voucher finds its page.
"""

import json
import zlib
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple

from x402.http.utils import encode_payment_response_header
from x402.schemas import SettleResponse

from plainpage.access.capacity import Ticket
from plainpage.access.payment import zcash
from plainpage.access.payment.facilitator import NoAnswer
from plainpage.access.payment.offer import ROUTE
from plainpage.access.payment.rails import Payment, Rails
from plainpage.access.rate import RateLimit
from plainpage.errors import Busy, FacilitatorFailed, PaymentInFlight
from plainpage.settings import MIB, Settings
from plainpage.state.shared import Shared, Unavailable
from plainpage.state.shelf import BYTES, Bounds, Codec, Shelf

HOLDS_PER_CLIENT = 4
_RECEIPTS = Bounds(lifetime_ms=600_000, entries=200_000, size=128 * MIB, evicts=False)
# Longer than a fetch, a verify and two settles, in case a replica dies holding one.
_IN_FLIGHT = Bounds(lifetime_ms=240_000, entries=10_000, size=MIB, evicts=False)
_COUNT = """
local total = redis.call('INCRBY', KEYS[1], ARGV[1])
redis.call('EXPIRE', KEYS[1], 2 * 86400)
return total
"""


class Reply(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes


class Held(NamedTuple):
    """An answer that waits for its payment, or has had it."""

    order: str
    headers: dict[str, str]
    packed: bytes
    tokens: int = 0
    """The rate-limit tokens that it has cost so far."""
    tried: bool = False
    """Whether a payment for it has been refused."""
    settlement: str = ""
    """The PAYMENT-RESPONSE header, once it is known to be paid."""


def _dump(held: Held) -> bytes:
    return json.dumps(held._asdict() | {"packed": None}).encode() + b"\n" + held.packed


def _load(data: bytes) -> Held:
    head, _, packed = data.partition(b"\n")
    return Held(**json.loads(head) | {"packed": packed})


_HELD = Codec(_dump, _load, lambda held: len(held.packed) + 1000)
IsGone = Callable[[], Awaitable[bool]]
"""Whether the caller has hung up, and so should not be charged."""
Produce = Callable[[], Awaitable[tuple[bytes, dict[str, str]]]]


class Till:
    def __init__(
        self, rails: Rails, settings: Settings, shared: Shared | None, rate: RateLimit
    ) -> None:
        self._rails, self._shared, self._rate = rails, shared, rate
        room = Bounds(
            lifetime_ms=settings.cache_ms,
            entries=settings.cache_entries,
            size=settings.cache_bytes,
            evicts=False,
            per_owner=HOLDS_PER_CLIENT,
        )
        self._holds = Shelf("holds", room, _HELD, shared)
        self._receipts = Shelf("receipts", _RECEIPTS, _HELD, shared, strict=True)
        self._in_flight = Shelf("in-flight", _IN_FLIGHT, BYTES, shared, strict=True)
        self._calls: dict[str, int] = {}

    @property
    def networks(self) -> list[str]:
        return [entry.network for entry in self._rails.accepts]

    async def summary(self) -> dict[str, Any]:
        first = self._rails.accepts[0]
        price = {"priceZat": first.amount} if first.scheme == zcash.SCHEME else {}
        route = {"method": "GET", "path": ROUTE, "unit": "page", **price}
        return {
            "network": first.network,
            **price,
            "callsToday": await self._count(0),
            "routes": [route],
        }

    def uncharged(self, reason: str, header: str) -> str:
        """The PAYMENT-RESPONSE for a request that bore this payment and was not charged."""
        payload = self._rails.decode(header)
        named = payload.accepted.network if payload else None
        network = named if named in self.networks else self.networks[0]
        refusal = SettleResponse(
            success=False, error_reason=reason, transaction="", network=network or ""
        )
        return encode_payment_response_header(refusal)

    async def offer(
        self,
        error: str = "Payment required",
        refused: Payment | None = None,
        session: object = None,
    ) -> Reply:
        return _unpaid({"payment-required": await self._rails.offer(error, refused, session)})

    async def sell(
        self, order: str, header: str, ticket: Ticket, produce: Produce, is_gone: IsGone
    ) -> Reply:
        """`order` names the request, `header` is its PAYMENT-SIGNATURE, and `produce` answers it."""
        payload = self._rails.decode(header) if header else None
        payment = payload and self._rails.match(payload)
        if not payment:
            await self._hold(order, ticket, produce)
            return await self.offer(
                "No matching payment requirements" if payload else "Payment required"
            )
        try:
            receipt = await self._receipts.get(payment.id)
            if receipt and receipt.settlement and receipt.order == order:
                return _paid(receipt)
            if not await self._in_flight.put(payment.slot, b"1", replace=False):
                raise PaymentInFlight("This payment is being settled for another request.")
            try:
                return await self._charge(order, payment, ticket, produce, is_gone)
            finally:
                await self._in_flight.delete(payment.slot)
        except Unavailable:
            raise Busy.now() from None

    async def _hold(self, order: str, ticket: Ticket, produce: Produce) -> Held:
        key = f"{ticket.caller} {order}"
        body, headers = await produce()
        earlier = await self._holds.get(key)
        held = Held(
            order,
            headers,
            zlib.compress(body, 1),
            ticket.tokens + (earlier.tokens if earlier else 0),
            bool(earlier and earlier.tried),
        )
        if not await self._holds.put(key, held, ticket.caller):
            raise Busy.now()
        return held

    async def _charge(
        self, order: str, payment: Payment, ticket: Ticket, produce: Produce, is_gone: IsGone
    ) -> Reply:
        key = f"{ticket.caller} {order}"
        receipt = await self._receipts.get(payment.id)
        if receipt and receipt.order == order:
            if receipt.settlement:
                return _paid(receipt)
            held = receipt
        else:
            held = await self._holds.get(key) or await self._hold(order, ticket, produce)
        # A voucher whose settling went unanswered has bought nothing yet, so it may buy this.
        in_doubt = receipt is not None and not receipt.settlement
        if not in_doubt:
            if refusal := await self._verify(key, held, payment, ticket):
                return refusal
            held = held._replace(tokens=held.tokens + held.tried)
        if await is_gone() or not await self._receipts.put(payment.id, held):
            raise Busy.now()
        result = await self._settle(payment, in_doubt)
        header = encode_payment_response_header(result)
        if not result.success:
            await self._receipts.delete(payment.id)
            return _unpaid({"payment-response": header})
        held = held._replace(settlement=header)
        with suppress(Unavailable):
            await self._receipts.put(payment.id, held)
        await self._holds.delete(key)
        await self._count(1)
        for _ in range(held.tokens):
            await self._rate.give_back(ticket.caller)
        return _paid(held)

    async def _verify(self, key: str, held: Held, payment: Payment, ticket: Ticket) -> Reply | None:
        """The first try is covered by the attempt's token. Made-up payments pay for each other."""
        if held.tried:
            await ticket.take_token()
        try:
            verdict = await self._rails.verify(payment)
        except NoAnswer:
            raise _no_answer("unexpected_verify_error") from None
        if verdict.is_valid:
            return None
        await self._holds.put(
            key, held._replace(tried=True, tokens=min(held.tokens + held.tried, 3)), ticket.caller
        )
        return await self.offer(
            verdict.invalid_reason or "invalid_payload",
            payment,
            (verdict.extra or {}).get("session"),
        )

    async def _settle(self, payment: Payment, in_doubt: bool) -> SettleResponse:
        for again in (in_doubt, True):
            with suppress(NoAnswer):
                return await self._rails.settle(payment, again=again)
        raise _no_answer("unexpected_settle_error")

    async def _count(self, more: int) -> int:
        today = datetime.now(UTC).date().isoformat()
        self._calls = {today: self._calls.get(today, 0) + more}
        if self._shared:
            with suppress(Unavailable):
                return int(await self._shared.run(_COUNT, [f"plainpage:calls:{today}"], [more]))
        return self._calls[today]


def _unpaid(headers: dict[str, str]) -> Reply:
    return Reply(
        402, {"content-type": "application/json", "cache-control": "no-store", **headers}, b"{}"
    )


def _paid(held: Held) -> Reply:
    headers = held.headers | {"cache-control": "private", "payment-response": held.settlement}
    return Reply(200, headers, zlib.decompress(held.packed))


def _no_answer(reason: str) -> FacilitatorFailed:
    error = FacilitatorFailed(
        "The facilitator did not answer. Send the same payment again: it cannot be charged twice."
    )
    error.reason = reason
    return error
