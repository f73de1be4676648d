"""ASGI middleware by which a site answers `Accept: text/markdown` with its pages as Markdown."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any
from urllib.parse import quote

from plainpage.conversion import convert
from plainpage.errors import PageError
from plainpage.media import MARKDOWN, media_type, prefers_markdown, varied_by
from plainpage.net.decompression import decompress
from plainpage.options import Options
from plainpage.settings import MIB, Settings
from plainpage.text import front_matter_of, with_title
from plainpage.tokens import estimate_tokens

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
App = Callable[[Message, Receive, Send], Awaitable[None]]

# The site would judge these by the HTML's validators.
_CONDITIONS = (b"if-none-match", b"if-modified-since")
_OF_THE_HTML = {
    *b"content-type content-length content-encoding etag last-modified accept-ranges".split(),
    *b"content-digest repr-digest content-md5".split(),
}


def _header(message: Message, name: bytes) -> str:
    values = (value for key, value in message.get("headers", ()) if key.lower() == name)
    return b",".join(values).decode("latin-1")


def _is_html(start: Message) -> bool:
    return media_type(_header(start, b"content-type")) == "text/html"


def _varied(start: Message) -> Message:
    named = varied_by(_header(start, b"vary"))
    if not (_is_html(start) or start["status"] == 304) or "accept" in named or "*" in named:
        return start
    return {**start, "headers": [*start.get("headers", ()), (b"vary", b"Accept")]}


class MarkdownMiddleware:
    """Keywords are `Options`. A page over `max_bytes`, or with nothing to read, stays HTML."""

    def __init__(self, app: App, *, max_bytes: int = 6 * MIB, **options: Any) -> None:
        Options.of(options)
        self.app, self.settings, self.options = app, Settings(max_bytes=max_bytes), options

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] not in ("GET", "HEAD"):
            return await self.app(scope, receive, send)
        if prefers_markdown(_header(scope, b"accept"), "text/html"):
            send = _Converting(self, scope, send)
            extensions = {n: v for n, v in scope.get("extensions", {}).items() if "send" not in n}
            headers = [(n, v) for n, v in scope["headers"] if n not in _CONDITIONS]
            scope = {**scope, "headers": headers, "extensions": extensions}

        async def with_vary(message: Message) -> None:
            await send(_varied(message) if message["type"] == "http.response.start" else message)

        return await self.app(scope, receive, with_vary)


class _Converting:
    """Holds back one response, if it is a page."""

    def __init__(self, middleware: MarkdownMiddleware, scope: Message, send: Send) -> None:
        self._settings, self._options = middleware.settings, middleware.options
        self._scope, self._send = scope, send
        self._start: Message | None = None
        self._body = bytearray()

    async def __call__(self, message: Message) -> None:
        if message["type"] == "http.response.start" and message["status"] == 200:
            may_change = "no-transform" not in _header(message, b"cache-control").lower()
            if _is_html(message) and may_change:
                self._start = message
                return
        if self._start is None or message["type"] != "http.response.body":
            await self._send(message)
            return
        self._body += message.get("body", b"")
        more = message.get("more_body", False)
        if more and len(self._body) <= self._settings.max_bytes:
            return
        start, body, self._start = self._start, bytes(self._body), None
        if not more:
            start, body = await asyncio.to_thread(self._as_markdown, start, body)
        await self._send(start)
        await self._send({**message, "body": body})

    def _as_markdown(self, start: Message, html: bytes) -> tuple[Message, bytes]:
        kept = [(n, v) for n, v in start["headers"] if n.lower() not in _OF_THE_HTML]
        kept.append((b"content-type", MARKDOWN.encode()))
        if self._scope["method"] == "HEAD" and not html:
            return {**start, "headers": kept}, b""
        try:
            plain = decompress(html, _header(start, b"content-encoding"), self._settings.max_bytes)
            label = _header(start, b"content-type")
            page = convert(plain, self._url(), label, settings=self._settings, **self._options)
        except PageError:
            return start, html
        text = front_matter_of(page) + with_title(page)
        body = text.encode()
        tag = f'"{hashlib.sha256(body).hexdigest()[:32]}"'
        kept.append((b"etag", tag.encode()))
        if tag in (asked := _header(self._scope, b"if-none-match")) or asked == "*":
            return {**start, "status": 304, "headers": kept}, b""
        kept.append((b"content-length", b"%d" % len(body)))
        kept.append((b"x-markdown-tokens", b"%d" % estimate_tokens(text)))
        return {**start, "headers": kept}, body

    def _url(self) -> str | None:
        scope, host = self._scope, _header(self._scope, b"host")
        query = scope.get("query_string", b"").decode("latin-1")
        path = quote(scope["path"]) + (query and f"?{query}")
        return f"{scope.get('scheme', 'http')}://{host}{path}" if host else None
