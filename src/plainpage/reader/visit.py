"""The requests of one read, under one deadline."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Final

from plainpage.conversion.extract.challenges import challenge_error, is_challenge
from plainpage.conversion.source import Document
from plainpage.errors import FetchFailed, PageError
from plainpage.net.client import Client, Response, Revalidation
from plainpage.net.robots import Robots
from plainpage.options import Options
from plainpage.page import Page
from plainpage.settings import Settings
from plainpage.urls import URL

Convert = Callable[[Document, Options], Awaitable[Page]]

PREFER_MARKDOWN: Final = {"Accept": "text/markdown, text/html;q=0.9, */*;q=0.1"}
# It must not mention Markdown at all: some sites ignore q-values.
PREFER_HTML: Final = {"Accept": "text/html, application/xhtml+xml;q=0.9, */*;q=0.1"}

_ADVICE = {
    401: "It wants a login, which you can send as a header.",
    403: "It may want a login, or may refuse programs.",
    404: "Check the URL.",
    410: "The page was removed.",
    429: "Wait, then try again.",
}


class Visit:
    def __init__(
        self, client: Client, robots: Robots | None, settings: Settings, hold: Callable[[int], None]
    ) -> None:
        self.settings = settings
        self.deadline = self.now() + settings.timeout_ms / 1000
        self._client = client
        self._robots = robots
        self.hold = hold
        self.revalidation: Revalidation | None = None

    @staticmethod
    def now() -> float:
        return asyncio.get_running_loop().time()

    @contextmanager
    def off_the_clock(self) -> Iterator[None]:
        """The deadline is for the site. Our own work, and the queue for it, do not count."""
        began = self.now()
        try:
            yield
        finally:
            self.deadline += self.now() - began

    async def get(
        self,
        url: URL,
        headers: Mapping[str, str],
        *,
        until: float | None = None,
        same_origin: bool = False,
        limit: int | None = None,
        any_type: bool = False,
    ) -> Response:
        deadline = min(until or self.deadline, self.deadline)

        async def check(hop: URL) -> None:
            if same_origin and hop.origin != url.origin:
                raise FetchFailed("It redirected to another origin.")
            if self._robots:
                await self._robots.check(hop, deadline)

        return await self._client.get(
            url,
            headers,
            deadline=deadline,
            check=check,
            limit=limit,
            any_type=any_type,
            hold=self.hold,
            revalidation=self.revalidation,
        )

    async def check_robots(self, url: URL) -> None:
        if self._robots:
            await self._robots.check(url, self.deadline)

    async def get_html(self, url: URL) -> Response:
        return successful(await self.get(url, PREFER_HTML))


def document_of(response: Response) -> Document:
    return Document(response.body, response.url.href, response.header("Content-Type"))


def successful(response: Response) -> Response:
    if response.ok and not _says_challenge(response):
        return response
    raise _failure(response)


def _says_challenge(response: Response) -> bool:
    actions = (response.header("cf-mitigated"), response.header("x-amzn-waf-action"))
    return "challenge" in actions or "captcha" in actions


def _failure(response: Response) -> PageError:
    status = response.status
    if _says_challenge(response) or (
        status in (401, 403, 405, 429, 503) and is_challenge(response.body.decode(errors="replace"))
    ):
        return challenge_error(status)
    advice = _ADVICE.get(status, "Try again later." if status >= 500 else "")
    wait = response.header("Retry-After") or ""
    seconds = int(wait) if wait.isascii() and wait.isdecimal() and len(wait) < 7 else None
    return FetchFailed(f"The site answered with status {status}. {advice}".strip(), status, seconds)
