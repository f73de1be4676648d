"""The guarded HTTP client: fixed headers, no cookies, and every hop checked before it connects."""

import asyncio
import ssl
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import aiohttp
import yarl
from aiohttp.abc import AbstractResolver
from multidict import CIMultiDict, MultiMapping

from plainpage.errors import (
    BlockedAddress,
    FetchFailed,
    FetchTimeout,
    InvalidURL,
    PageError,
    TooLarge,
)
from plainpage.media import SNIFFED_BYTES, kind_of, labelled_kind
from plainpage.net.decompression import ACCEPT_ENCODING, decompress
from plainpage.net.guard import Guard
from plainpage.net.policy import parse_address
from plainpage.settings import Settings
from plainpage.urls import URL, parse_url

_REDIRECTS = (301, 302, 303, 307, 308)
_LONGEST_HEADER = 64 * 1024  # Content security policies outgrow aiohttp's default.
_LONGEST_ERROR_PAGE = 512 * 1024

HopCheck = Callable[[URL], Awaitable[None]]
"""Called before each request. It raises to refuse."""


@dataclass(frozen=True, slots=True)
class Response:
    url: URL
    status: int
    headers: MultiMapping[str]
    body: bytes
    private: bool
    """Whether any hop carried the user's own headers or went to an allowed network."""
    accept: str
    """What was asked for."""
    cache_control: str
    """That of every hop."""

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300 and self.status != 206

    def header(self, name: str) -> str | None:
        """Every line of that name, joined, as printable text."""
        value = ", ".join(self.headers.getall(name, ()))
        return "".join(filter(str.isprintable, value)) or None


class Revalidation(NamedTuple):
    """Conditions to send, should the same resource be asked for in the same form."""

    resource: str
    accept: str
    headers: Mapping[str, str]


class NotModified(Exception):
    def __init__(self, response: Response) -> None:
        self.response = response


class Client:
    def __init__(self, settings: Settings, resolver: AbstractResolver | None = None) -> None:
        """Needs a running event loop."""
        self._settings = settings
        self.guard = Guard(settings, resolver)
        # Behind a proxy only the proxy is dialled, and the operator chose its address.
        connector = aiohttp.TCPConnector(
            resolver=None if settings.proxy else self.guard,
            socket_factory=None if settings.proxy else self.guard.open_socket,
            use_dns_cache=False,  # A cached look-up would outlive the deadline.
            limit=0,
        )
        self._session = aiohttp.ClientSession(
            connector=connector,
            headers={
                "User-Agent": settings.agent,
                "Accept-Encoding": ACCEPT_ENCODING,
            },
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(),
            auto_decompress=False,
            max_line_size=_LONGEST_HEADER,
            max_field_size=_LONGEST_HEADER,
            proxy=settings.proxy,
        )

    async def close(self) -> None:
        await self._session.close()
        await self.guard.close()

    async def get(
        self,
        url: URL,
        headers: Mapping[str, str],
        *,
        deadline: float,
        check: HopCheck | None = None,
        limit: int | None = None,
        any_type: bool = False,
        hold: Callable[[int], None] = lambda size: None,
        revalidation: Revalidation | None = None,
    ) -> Response:
        """Follow redirects to an answer of any status. `deadline` is in the event loop's time.

        `hold` hears of the body's bytes as they come, and raises to refuse them.
        """
        limit = min(limit or self._settings.max_bytes, self._settings.max_bytes)
        private, accept, cache_control = False, headers.get("Accept", ""), ""
        with _our_errors():
            async with asyncio.timeout_at(deadline):
                for hop in range(self._settings.max_redirects + 1):
                    with _blaming_the_site(hop > 0):
                        # A literal address skips the resolver, and so does all behind a proxy.
                        if self._settings.proxy or parse_address(url.host):
                            await self.guard.addresses(url)
                        if check:
                            await check(url)
                        asks = (
                            revalidation.headers
                            if revalidation and revalidation[:2] == (url.resource, accept)
                            else {}
                        )
                        answer = await self._request(url, {**headers, **asks})
                    async with answer:
                        private = private or self.is_private(url)
                        cache_control += "".join(
                            f"{v}," for v in answer.headers.getall("Cache-Control", ())
                        )
                        location = answer.headers.get("Location")
                        if answer.status not in _REDIRECTS or location is None:
                            body = await _read(answer, limit, hold, any_type)
                            response = Response(
                                url,
                                answer.status,
                                answer.headers,
                                body,
                                private,
                                accept,
                                cache_control,
                            )
                            if asks and answer.status == 304:
                                raise NotModified(response)
                            return response
                    with _blaming_the_site(True):
                        url = parse_url(_as_sent(location), url.href)
        raise FetchFailed(
            f"The site redirected more than {self._settings.max_redirects} times. If that is no "
            "loop, raise MARKDOWN_MAX_REDIRECTS."
        )

    def is_private(self, url: URL) -> bool:
        return bool(self._settings.headers_for(url.origin)) or self.guard.is_private(url.host)

    async def _request(self, url: URL, headers: Mapping[str, str]) -> aiohttp.ClientResponse:
        return await self._session.get(
            yarl.URL(url.resource, encoded=True),  # Else yarl would requote what ada has settled.
            headers=CIMultiDict({**headers, **self._settings.headers_for(url.origin)}),
            allow_redirects=False,
            ssl=self._tls if url.href.startswith("https:") else True,
        )

    @cached_property
    def _tls(self) -> ssl.SSLContext | bool:
        if self._settings.ca_file is None:
            return True
        context = ssl.create_default_context()
        context.load_verify_locations(self._settings.ca_file)
        return context


async def _read(
    answer: aiohttp.ClientResponse, limit: int, hold: Callable[[int], None], any_type: bool
) -> bytes:
    if answer.status < 300:
        return await _read_whole(answer, limit, hold, any_type)
    try:
        return await _read_whole(answer, min(limit, _LONGEST_ERROR_PAGE), hold, any_type)
    except (PageError, aiohttp.ClientError):
        return b""  # The status says enough.


async def _read_whole(
    answer: aiohttp.ClientResponse, limit: int, hold: Callable[[int], None], any_type: bool
) -> bytes:
    """What cannot be read is refused by its label, or else by its first bytes."""
    label, codings = (
        answer.headers.get("Content-Type"),
        ",".join(answer.headers.getall("Content-Encoding", ())),
    )
    if not any_type:
        labelled_kind(label)
    if (answer.content_length or 0) > limit:
        raise TooLarge.over(limit)
    body, sniffed = bytearray(), any_type or bool(codings)
    async for chunk in answer.content.iter_any():
        body += chunk
        if len(body) > limit:
            raise TooLarge.over(limit)
        hold(len(chunk))
        if not sniffed and (sniffed := len(body) >= SNIFFED_BYTES):
            kind_of(bytes(body[:SNIFFED_BYTES]), label)
    plain = decompress(bytes(body), codings, limit)
    hold(max(len(plain) - len(body), 0))
    return plain


def _as_sent(location: str) -> str:
    """Bytes that were not UTF-8 go back to the server as they came."""
    return "".join(f"%{ord(c) & 0xFF:02X}" if "\udc80" <= c <= "\udcff" else c for c in location)


@contextmanager
def _blaming_the_site(redirected: bool) -> Iterator[None]:
    """A bad URL in a redirect is not the caller's mistake."""
    try:
        yield
    except InvalidURL as error:
        if not redirected:
            raise
        raise BlockedAddress(f"The site redirected to a URL that is refused. {error}") from None


@contextmanager
def _our_errors() -> Iterator[None]:
    """aiohttp's messages name resolved addresses, so none is passed on, not even as a cause."""
    try:
        yield
    except TimeoutError:
        raise FetchTimeout(
            "The site did not answer in time. Try again, or raise MARKDOWN_TIMEOUT_MS."
        ) from None
    except (aiohttp.ClientError, OSError, ValueError) as error:
        message = next((text for kind, text in _CAUSES if isinstance(error, kind)), _OTHER_CAUSE)
        raise FetchFailed(message) from None


_CAUSES = (
    (
        aiohttp.ClientConnectorCertificateError,
        "The site's TLS certificate is not trusted. For a private authority, set MARKDOWN_CA_FILE.",
    ),
    (aiohttp.ClientSSLError, "No TLS connection could be made. The site may speak only http."),
    (
        aiohttp.ClientProxyConnectionError | aiohttp.ClientHttpProxyError,
        "The proxy could not be reached, or refused the request. Check MARKDOWN_PROXY.",
    ),
    (aiohttp.ClientConnectorDNSError, "The host's name was not found. Check its spelling."),
    (aiohttp.ClientConnectorError, "The host refused the connection. Check the URL and its port."),
    (aiohttp.ClientPayloadError, "The site's answer was cut short. Try again."),
)
_OTHER_CAUSE = "The site could not be reached, or its answer was not valid HTTP. Try again."
