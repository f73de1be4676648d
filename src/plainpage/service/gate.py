"""What every request passes before any route: its host, its key, and the rule for paid mode.

A path is closed unless it is named here, so a new route cannot give pages away by oversight.
"""

import logging
import time
from urllib.parse import urlsplit

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from plainpage.errors import ConvertFailed, ForbiddenOrigin, NotReady, PageError, Unauthorized
from plainpage.net.policy import is_loopback
from plainpage.service.dialects.routes import refusal_for
from plainpage.service.metrics import Metrics
from plainpage.service.state import Service

OPEN = frozenset({"/", "/app.js", "/app.css", "/health", "/openapi.json"})
"""To GET, these hold no page's content."""
CHARGED = frozenset({"/v1/markdown"})
"""These ask for payment themselves."""

_log = logging.getLogger("plainpage")
_ALWAYS = [(b"x-content-type-options", b"nosniff"), (b"referrer-policy", b"no-referrer")]


def _headers_of(scope: Scope) -> dict[str, str]:
    """A repeated header's lines are joined, so that no check sees only one of them."""
    headers: dict[str, str] = {}
    for raw_name, raw_value in scope["headers"]:
        name, value = raw_name.decode("latin-1"), raw_value.decode("latin-1")
        headers[name] = f"{headers[name]},{value}" if name in headers else value
    return headers


class Gate:
    def __init__(self, app: ASGIApp, service: Service, metrics: Metrics) -> None:
        self._app, self._service, self._metrics = app, service, metrics
        settings = service.settings
        self._local = is_loopback(settings.host)
        public = urlsplit(settings.public_url or "").hostname
        self._hosts = {"localhost", "127.0.0.1", "::1", settings.host, public or "localhost"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status = time.perf_counter(), 0
        state = scope.setdefault("state", {})

        async def answer(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [
                    *message["headers"],
                    *_ALWAYS,
                    *await self._closing_headers(scope, message),
                ]
            await send(message)

        try:
            self._admit(scope, _headers_of(scope))
            await self._app(scope, receive, answer)
        except Exception as error:  # noqa: BLE001  Its text could hold a URL, so it is not logged.
            if not isinstance(error, PageError):
                _log.error("a request failed with %s", type(error).__name__)
            known = error if isinstance(error, PageError) else ConvertFailed("The request failed.")
            state["error"] = known.code
            state["reason"] = getattr(known, "reason", known.code)
            if not status:
                await refusal_for(scope, known)(scope, receive, answer)
        route = getattr(scope.get("route"), "path", "other")
        seconds = time.perf_counter() - started
        self._metrics.observe(route, status, state.get("error", ""), seconds)
        if self._service.settings.log_urls:
            _log.info("%s %r %d %.0f ms", route, scope["query_string"], status, seconds * 1000)

    def _admit(self, scope: Scope, headers: dict[str, str]) -> None:
        service, path = self._service, scope["path"]
        is_open = path in OPEN and scope["method"] in ("GET", "HEAD")
        if self._local:
            self._refuse_other_sites(headers, is_open)
        if is_open or (path == "/metrics" and service.settings.public_metrics):
            return
        holder = service.keys.holder(headers.get("authorization", "")) if service.keys else None
        for_sale = service.till is not None and path in CHARGED
        if holder is None and not for_sale and (service.keys or service.till or path == "/metrics"):
            raise Unauthorized(_why_closed(service, path))
        scope["state"]["pays"] = holder is None and for_sale
        scope["state"]["client"] = holder or service.addresses.client(
            (scope.get("client") or ("",))[0],
            headers.get("x-forwarded-for", ""),
            "forwarded" in headers or "x-real-ip" in headers,
        )
        if not service.ready:
            raise NotReady("The service is starting or stopping. Try again.", retry_after=2)

    def _refuse_other_sites(self, headers: dict[str, str], is_open: bool) -> None:
        """A web page may reach a loopback port by rebinding its name, or blindly by a form."""
        host = headers.get("host", "").lower()
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if name.removesuffix(".") not in self._hosts:
            raise ForbiddenOrigin("The Host header is not this service's. Name it in PUBLIC_URL.")
        origin = headers.get("origin")
        own = origin is None or origin in (
            f"http://{host}",
            f"https://{host}",
            *self._public_origin(),
        )
        if not is_open and (
            not own or headers.get("sec-fetch-site") in ("cross-site", "same-site")
        ):
            raise ForbiddenOrigin("Pages of other sites may not call this service.")

    def _public_origin(self) -> list[str]:
        url = urlsplit(self._service.settings.public_url or "")
        return [f"{url.scheme}://{url.netloc}"] if url.netloc else []

    async def _closing_headers(self, scope: Scope, start: Message) -> list[tuple[bytes, bytes]]:
        service, state = self._service, scope["state"]
        headers = []
        if "client" in state and scope["path"] != "/metrics":
            allowance = await service.rate.allowance(state["client"])
            headers += [
                (b"x-ratelimit-" + n.encode(), b"%d" % v) for n, v in allowance._asdict().items()
            ]
        if service.till and (payment := _headers_of(scope).get("payment-signature")):
            # A payer who hears nothing assumes that it was charged.
            if not any(name.startswith(b"payment-re") for name, _ in start["headers"]):
                refusal = service.till.uncharged(state.get("reason", "not_charged"), payment)
                headers.append((b"payment-response", refusal.encode()))
        return headers


def _why_closed(service: Service, path: str) -> str:
    if service.keys:
        return "Send an API key as `Authorization: Bearer <key>`."
    if path == "/metrics":
        return "Metrics need MARKDOWN_API_KEYS, or MARKDOWN_PUBLIC_METRICS=true."
    return "In paid mode this route needs a key from MARKDOWN_API_KEYS."
