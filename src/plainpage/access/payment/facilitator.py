"""A facilitator, as the x402 resource server wants one and as z402 extends it."""

import asyncio
import logging
import time
from typing import Any

import httpx
from x402.schemas import SettleResponse, SupportedResponse, VerifyResponse

from plainpage.errors import InvalidSetting

_LOOKUP_SECONDS = 5
_RETRY_SECONDS = 2
_log = logging.getLogger("plainpage")


class NoAnswer(Exception):
    """The facilitator's verdict is unknown. The message never holds what it sent."""


class Facilitator:
    """The package's own client blocks at start-up, and puts the bodies of replies in its errors."""

    def __init__(
        self, http: httpx.AsyncClient, prefix: str, url: str, token: str, timeout_ms: int
    ) -> None:
        """`prefix` starts the names of this rail's variables."""
        self._http, self._prefix, self._url = http, prefix, url
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._seconds = timeout_ms / 1000
        self.supported = SupportedResponse(kinds=[])

    def get_supported(self) -> SupportedResponse:
        return self.supported

    async def verify(self, payload: Any, requirements: Any) -> VerifyResponse:
        return VerifyResponse.model_validate(await self._judge("/verify", payload, requirements))

    async def settle(self, payload: Any, requirements: Any) -> SettleResponse:
        return SettleResponse.model_validate(await self._judge("/settle", payload, requirements))

    async def post(self, path: str, body: Any, seconds: float) -> httpx.Response:
        async with asyncio.timeout(seconds):
            return await self._http.post(self._url + path, json=body, headers=self._headers)

    async def _judge(self, path: str, payload: Any, requirements: Any) -> Any:
        parts = (
            part.model_dump(by_alias=True, exclude_none=True) for part in (payload, requirements)
        )
        body = {
            "x402Version": 2,
            **dict(zip(("paymentPayload", "paymentRequirements"), parts, strict=True)),
        }
        response = await self.post(path, body, self._seconds)
        # Some facilitators send a refusal with status 400.
        if response.status_code not in (200, 400):
            raise NoAnswer(f"status {response.status_code}")
        return response.json()

    async def look_up(self, path: str, until: float) -> dict[str, Any]:
        """At start-up: wait for a facilitator that is not up yet, and name the variable at fault."""
        while True:
            try:
                async with asyncio.timeout(_LOOKUP_SECONDS):
                    response = await self._http.get(self._url + path, headers=self._headers)
                if response.status_code < 500 and response.status_code not in (408, 429):
                    break
            except (httpx.HTTPError, TimeoutError):
                pass
            if time.monotonic() + _RETRY_SECONDS > until:
                raise self.bad_url(
                    f"the facilitator did not answer {path} within {self._prefix}_FACILITATOR_WAIT_MS"
                )
            _log.info("waiting for the facilitator")
            await asyncio.sleep(_RETRY_SECONDS)
        if response.status_code in (401, 403):
            raise InvalidSetting(f"{self._prefix}_FACILITATOR_TOKEN: the facilitator refuses it")
        try:
            body = response.json() if response.status_code == 200 else None
        except ValueError:
            body = None
        if not isinstance(body, dict):
            raise self.bad_url(
                f"{path} gave status {response.status_code} and no facilitator's answer"
            )
        return body

    async def find_kind(self, scheme: str, network: str, until: float) -> dict[str, Any]:
        """Learn what is supported, and return the terms for one scheme and network."""
        try:
            supported = SupportedResponse.model_validate(await self.look_up("/supported", until))
        except ValueError:
            raise self.bad_url("/supported did not list what is supported") from None
        kinds = [
            k
            for k in supported.kinds
            if (k.x402_version, k.scheme, k.network) == (2, scheme, network)
        ]
        if not kinds:
            raise InvalidSetting(
                f"{self._prefix}_NETWORK: the facilitator has no {scheme} on {network}"
            )
        # Only this kind, so that one rail's facilitator is never given the other's payments.
        self.supported = supported.model_copy(update={"kinds": kinds[:1]})
        return kinds[0].extra or {}

    def bad_url(self, reason: str) -> InvalidSetting:
        return InvalidSetting(f"{self._prefix}_FACILITATOR_URL: {reason}")
