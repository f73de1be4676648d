"""The ways to pay, behind the x402 package's resource server."""

import asyncio
import hashlib
import json
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, NamedTuple

import httpx
from x402 import x402ResourceServer
from x402.http.utils import decode_payment_signature_header, encode_payment_required_header
from x402.schemas import (
    PaymentPayload,
    PaymentRequirements,
    ResourceConfig,
    SettleResponse,
    VerifyResponse,
)

from plainpage.access.payment import offer, zcash
from plainpage.access.payment.facilitator import Facilitator, NoAnswer
from plainpage.access.payment.settings import PaymentSettings, UsdcSettings
from plainpage.errors import InvalidSetting

_ANNOUNCE_SECONDS = 30
_EXACT_FIELDS = ("signature", "authorization")
_AUTHORIZATION_FIELDS = ("from", "to", "value", "validAfter", "validBefore", "nonce")
_log = logging.getLogger("plainpage")


class Payment(NamedTuple):
    payload: PaymentPayload
    requirements: PaymentRequirements

    @property
    def id(self) -> str:
        """Covers the signature, so only who holds the voucher can name it."""
        signed = {
            name: value for name, value in self.payload.payload.items() if name != "depositTxid"
        }
        return self._digest(signed)

    @property
    def slot(self) -> str:
        """The same for any two payments of which only one can settle."""
        body = self.payload.payload
        authorization = body.get("authorization") or {}
        names = [
            body.get("sessionKey"),
            body.get("cumulativeZat"),
            authorization.get("from"),
            authorization.get("nonce"),
        ]
        return self._digest(str(names).lower())

    def _digest(self, value: object) -> str:
        text = json.dumps(
            [self.requirements.network, self.requirements.pay_to, value], sort_keys=True
        )
        return hashlib.sha256(text.encode()).hexdigest()


class Rails:
    def __init__(
        self, server: x402ResourceServer, configs: list[ResourceConfig], public_url: str
    ) -> None:
        self._server = server
        self.accepts = [
            entry for config in configs for entry in server.build_payment_requirements(config)
        ]
        self._resource = offer.resource(public_url)

    async def offer(
        self, error: str, refused: Payment | None = None, session: object = None
    ) -> str:
        """The PAYMENT-REQUIRED header. A payer resyncs from the session in a refusal."""
        accepts = [
            entry.model_copy(update={"extra": entry.extra | {"session": session}})
            if session and refused and entry is refused.requirements
            else entry
            for entry in self.accepts
        ]
        required = await self._server.create_payment_required_response(
            accepts, self._resource, error, offer.EXTENSIONS
        )
        return encode_payment_required_header(required)

    @staticmethod
    def decode(header: str) -> PaymentPayload | None:
        try:
            payload = decode_payment_signature_header(header)
        except (ValueError, AttributeError, RecursionError):
            return None
        return payload if isinstance(payload, PaymentPayload) else None

    def match(self, payload: PaymentPayload) -> Payment | None:
        """Rebuilt from known fields, so that nothing a client echoes carries its URL onward."""
        requirements = self._server.find_matching_requirements(self.accepts, payload)
        if requirements is None:
            return None
        names = zcash.VOUCHER_FIELDS if requirements.scheme == zcash.SCHEME else _EXACT_FIELDS
        body = _only(payload.payload, names)
        if "authorization" in body:
            body["authorization"] = _only(body["authorization"], _AUTHORIZATION_FIELDS)
        clean = PaymentPayload(
            x402_version=payload.x402_version,
            payload=body,
            accepted=requirements,
            resource=self._resource,
            extensions=offer.EXTENSIONS,
        )
        return Payment(clean, requirements)

    async def verify(self, payment: Payment) -> VerifyResponse:
        async with _answered():
            return (await self._server.verify_payment(*payment)).verify

    async def settle(self, payment: Payment, *, again: bool) -> SettleResponse:
        """`again` says that an earlier try may have committed. A payment cannot settle twice."""
        async with _answered():
            result = await self._server.settle_payment(*payment)
        if result.success:
            return result
        reason = result.error_reason or ""
        if again and (
            zcash.was_committed(payment.payload.payload, result) or "nonce_already_used" in reason
        ):
            paid = {
                "success": True,
                "amount": payment.requirements.amount,
                "error_reason": None,
                "error_message": None,
            }
            return result.model_copy(update=paid)
        if (
            reason.startswith("unexpected_")
            or reason == "settlement_pending"
            or (again and reason == "z402_chain_unavailable")
        ):
            raise NoAnswer(reason)
        return result

    async def announce(self, facilitator: Facilitator) -> None:
        """List the route with Bazaar discovery, which takes only its own rail's entries."""
        described = self._resource.model_dump(by_alias=True, exclude_none=True)
        accepts = [a.model_dump(by_alias=True) for a in self.accepts if a.scheme == zcash.SCHEME]
        item = {
            "resource": described.pop("url"),
            "type": "http",
            "x402Version": 2,
            "accepts": accepts,
        }
        body = {"items": [item | described | {"extensions": offer.EXTENSIONS}]}
        while True:
            try:
                async with _answered():
                    status = (await facilitator.post("/discovery/resources", body, 10)).status_code
                if status != 200:
                    _log.warning("discovery refused our listing with status %d", status)
            except NoAnswer:
                pass
            await asyncio.sleep(_ANNOUNCE_SECONDS)


def _only(value: object, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: value[name] for name in names if name in value} if isinstance(value, dict) else {}


@asynccontextmanager
async def _answered() -> AsyncIterator[None]:
    try:
        yield
    except (httpx.HTTPError, TimeoutError, ValueError, NoAnswer) as error:
        _log.warning(
            "the facilitator gave no usable answer (%s)",
            error if isinstance(error, NoAnswer) else type(error).__name__,
        )
        raise NoAnswer from None


@asynccontextmanager
async def open_rails(settings: PaymentSettings, public_url: str) -> AsyncIterator[Rails]:
    async with httpx.AsyncClient(timeout=None, trust_env=False) as http:
        facilitators: list[Any] = []
        schemes: list[Any] = []
        configs: list[ResourceConfig] = []
        if own := settings.zcash:
            facilitators.append(Facilitator(http, "Z402", own.url, own.token, own.timeout_ms))
            configs.append(await zcash.check_provider(own, facilitators[-1]))
            schemes.append(zcash.VoucherScheme())
        if usdc := settings.usdc:
            facilitators.append(Facilitator(http, "X402", usdc.url, usdc.token, usdc.timeout_ms))
            schemes.append(_exact_scheme(usdc))
            await facilitators[-1].find_kind(
                "exact", usdc.network, time.monotonic() + usdc.wait_ms / 1000
            )
            configs.append(
                ResourceConfig(
                    scheme="exact",
                    network=usdc.network,
                    pay_to=usdc.pay_to,
                    price=f"${usdc.price_usd}",
                    max_timeout_seconds=60,
                )
            )
        server = x402ResourceServer(facilitators)
        for config, scheme in zip(configs, schemes, strict=True):
            server.register(config.network, scheme)
        server.initialize()
        rails = Rails(server, configs, public_url)
        announcing = (
            asyncio.create_task(rails.announce(facilitators[0])) if settings.zcash else None
        )
        try:
            yield rails
        finally:
            if announcing:
                announcing.cancel()


def _exact_scheme(settings: UsdcSettings) -> Any:
    from x402.mechanisms.evm.exact import ExactEvmServerScheme

    scheme = ExactEvmServerScheme()
    try:
        scheme.parse_price(f"${settings.price_usd}", settings.network)
    except ValueError:
        raise InvalidSetting(
            "X402_NETWORK: the x402 package knows no dollar token on that chain"
        ) from None
    return scheme
