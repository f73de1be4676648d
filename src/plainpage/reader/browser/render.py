"""Load one page in a tab, act on it, and take what it shows once it has settled."""

import asyncio
import time
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from playwright.async_api import Error, Request, Route

from plainpage.actions import Action
from plainpage.errors import (
    BlockedAddress,
    FetchFailed,
    FetchTimeout,
    InvalidOption,
    NoContent,
    PageError,
    TooLarge,
)
from plainpage.net.client import Response
from plainpage.options import Options
from plainpage.reader.browser.chromium import Chromium, Tab, script
from plainpage.reader.visit import Visit, successful
from plainpage.urls import URL, parse_url

_POLL_SECONDS = 0.03
_QUIET_SECONDS = 0.1
# How long unchanged text may be kept waiting by each thing that could still change it.
_PATIENCE_SECONDS = {"timers": 2.5, "requests": 5.0, "empty": 5.0}
_LONGEST_SETTLING_SECONDS = 8.0
_ELEMENT_MS = 5000
_TALLEST_SCREENSHOT = 8000
_UNSEEN = ("image", "media", "font")
_AWAITED = ("document", "script", "stylesheet", "xhr", "fetch")
_NOT_PASSED = ("content-encoding", "content-length", "transfer-encoding", "connection")


class Rendered(NamedTuple):
    html: bytes
    url: URL
    screenshot: bytes | None
    settled: bool


async def render(
    chromium: Chromium, visit: Visit, response: Response, options: Options
) -> Rendered:
    """`response` is the page's HTML, which the browser is given and does not fetch again."""
    deadline = visit.now() + visit.settings.render_timeout_ms / 1000
    visit.deadline = max(visit.deadline, deadline)
    try:
        async with asyncio.timeout_at(deadline):
            # Another page may have brought the browser down, which should not cost this one.
            for _ in range(2):
                with suppress(Error):
                    async with chromium.tab() as tab:
                        return await _Rendering(tab, visit, response, options).run()
    except TimeoutError:
        raise FetchTimeout(
            "The page did not finish in the browser. MARKDOWN_RENDER_TIMEOUT_MS sets the limit."
        ) from None
    raise TooLarge("The page crashed the browser, most likely by its use of memory.")


class _Rendering:
    def __init__(self, tab: Tab, visit: Visit, response: Response, options: Options) -> None:
        self._page, self._proxy = tab.page, tab.proxy
        self._visit, self._options = visit, options
        self._response, self._served = response, False
        self._pending: set[Request] = set()
        self._status = 200
        self._bytes = 0

    async def run(self) -> Rendered:
        page, options = self._page, self._options
        self._proxy.count = self._count
        page.on("requestfinished", lambda request: self._pending.discard(request))
        page.on("requestfailed", lambda request: self._pending.discard(request))
        page.on("response", self._note_status)
        await page.route("**/*", self._route)
        await page.goto(self._response.url.href, wait_until="commit", timeout=0)
        if options.wait_for:
            await self._act(Action("wait", options.wait_for))
        settled = await self._settle()
        for action in options.actions:
            await self._act(action)
            settled = await self._settle()
        url = await self._arrival()
        limit = self._visit.settings.max_bytes
        html = await page.evaluate(script("snapshot"), limit)
        if not isinstance(html, str) or len(html) > limit:
            raise TooLarge.over(limit)
        area: Any = {"x": 0, "y": 0, "width": 1280, "height": _TALLEST_SCREENSHOT}
        picture = (
            await page.screenshot(full_page=True, clip=area)
            if "screenshot" in options.include
            else None
        )
        return Rendered(html.encode(errors="replace"), url, picture, settled)

    def _count(self, size: int) -> None:
        self._bytes += size
        if self._bytes > 2 * self._visit.settings.max_bytes:
            raise TooLarge("The page loaded more than twice MARKDOWN_MAX_BYTES in the browser.")

    def _note_status(self, response: Any) -> None:
        if response.request.is_navigation_request() and response.frame is self._page.main_frame:
            self._status = response.status

    async def _route(self, route: Route) -> None:
        kind = route.request.resource_type
        with suppress(Error):
            if kind in _UNSEEN and "screenshot" not in self._options.include:
                await route.abort()
                return
            if kind in _AWAITED:
                self._pending.add(route.request)
            try:
                response = await self._our_response(route.request)
            except PageError:
                await route.abort()
            else:
                await (route.continue_() if response is None else _fulfil(route, response))

    async def _our_response(self, request: Request) -> Response | None:
        if not self._served:
            self._served = True
            return self._response
        # The browser would carry the user's headers along a redirect; our own client does not.
        if self._visit.settings.headers and request.method == "GET":
            url = parse_url(request.url)
            if url.origin == self._response.url.origin and self._visit.settings.headers_for(
                url.origin
            ):
                return await self._visit.get(url, {"Accept": request.headers.get("accept", "*/*")})
        return None

    async def _settle(self) -> bool:
        """Wait until the text stops changing and nothing is on its way. False if it never did."""
        began = changed = time.monotonic()
        last = None
        while (now := time.monotonic()) < began + _LONGEST_SETTLING_SECONDS:
            if self._proxy.stopped_by:
                raise self._proxy.stopped_by
            try:
                state = await self._page.evaluate("window.__plainpage?.() ?? {}")
            except Error as error:
                if "navigat" not in error.message:
                    raise
                state = {"text": now}
            state = (state if isinstance(state, dict) else {}) | {"requests": bool(self._pending)}
            if state.get("text") != last:
                last, changed = state.get("text"), now
            waits = [seconds for reason, seconds in _PATIENCE_SECONDS.items() if state.get(reason)]
            if now - changed >= max([_QUIET_SECONDS, *waits]):
                return not state["requests"]
            await asyncio.sleep(_POLL_SECONDS)
        return False

    async def _act(self, action: Action) -> None:
        page, (verb, value, into) = self._page, action
        selector = into if verb == "type" else value if verb in ("click", "wait") else None
        if isinstance(selector, str):
            await self._act_on(selector, action)
        elif verb == "wait":
            await asyncio.sleep(int(value) / 1000)
        elif verb == "scroll":
            await page.evaluate(
                "down => scrollTo(0, down ? document.documentElement.scrollHeight : 0)",
                value == "down",
            )
        else:
            await (page.keyboard.type if verb == "type" else page.keyboard.press)(str(value))

    async def _act_on(self, selector: str, action: Action) -> None:
        # Playwright would read `>>` as a step into another selector language.
        if ">>" in selector:
            raise InvalidOption("A selector for the browser must be plain CSS.")
        element = self._page.locator(f"css={selector}").first
        try:
            if action.verb == "click":
                await element.click(timeout=_ELEMENT_MS)
            elif action.verb == "type":
                await element.fill(str(action.value), timeout=_ELEMENT_MS)
            else:
                await element.wait_for(
                    state="attached", timeout=self._visit.settings.render_timeout_ms * 0.6
                )
        except Error as error:
            if self._page.is_closed() or "crash" in error.message.partition("\n")[0]:
                raise
            raise NoContent(
                f"The selector of a {action.verb} step matched nothing usable."
            ) from None

    async def _arrival(self) -> URL:
        """Where the page has ended up, which its scripts may have changed."""
        if not self._page.url.startswith(("http:", "https:")):
            if self._proxy.refused:
                raise BlockedAddress("The page sent the browser to an address that is not allowed.")
            raise FetchFailed("The page sent the browser somewhere that could not be loaded.")
        url = parse_url(self._page.url)
        await self._visit.check_robots(url)
        successful(replace(self._response, status=self._status, body=b""))
        return url


async def _fulfil(route: Route, response: Response) -> None:
    names = (name for name in response.headers if name.lower() not in _NOT_PASSED)
    headers = {name: "\n".join(response.headers.getall(name)) for name in names}
    await route.fulfill(status=response.status, headers=headers, body=response.body)
