"""One warm browser, which gives each page a fresh context behind a guard proxy of its own."""

import asyncio
import os
import shutil
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from importlib.resources import files
from typing import NamedTuple

from playwright.async_api import Browser, Error, Page, Playwright, async_playwright

from plainpage.errors import NeedsRendering
from plainpage.net.guard import Guard
from plainpage.net.proxy import GuardProxy
from plainpage.settings import Settings

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_FLAGS = [
    # With these, nothing leaves but through a proxy: not loopback, a look-up, QUIC or WebRTC.
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--js-flags=--max-old-space-size=512",
    "--disable-gpu",
]
_PASSED_ON = ("PATH", "HOME", "LANG", "LC_", "TMP", "XDG_", "FONTCONFIG", "SYSTEMROOT")
_CLOSING_SECONDS = 5


def script(name: str) -> str:
    return (files(__package__) / f"{name}.js").read_text("utf-8")


class Tab(NamedTuple):
    page: Page
    proxy: GuardProxy
    browser: Browser
    closing: AsyncExitStack


class Chromium:
    def __init__(self, settings: Settings, guard: Guard) -> None:
        self._settings, self._guard = settings, guard
        self._room = asyncio.Semaphore(settings.browser_pages)
        self._starting = asyncio.Lock()
        self._closing = AsyncExitStack()
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._spare: asyncio.Task[Tab] | None = None
        self._chores: set[asyncio.Task[None]] = set()
        self._pages = 0

    async def close(self) -> None:
        if self._spare:
            with suppress(Error, NeedsRendering):
                await self._discard(await self._spare)
        await asyncio.gather(*self._chores)
        if self._browser:
            await self._browser.close()
        await self._closing.aclose()

    @asynccontextmanager
    async def tab(self) -> AsyncIterator[Tab]:
        await self._room.acquire()
        opening, self._spare = asyncio.create_task(self._live_tab(self._spare)), None
        try:
            yield await asyncio.shield(opening)
        finally:
            chore = asyncio.create_task(self._finish(opening))
            self._chores.add(chore)
            chore.add_done_callback(self._chores.discard)
            # Opening a context is half of a render's time. A one-off read needs no second.
            self._pages += 1
            if self._pages > 1 and self._spare is None:
                self._spare = asyncio.create_task(self._open())

    async def _live_tab(self, spare: asyncio.Task[Tab] | None) -> Tab:
        """The browser may have died since it last worked. That must not cost this page a try."""
        with suppress(Error):
            tab = await (spare or self._open())
            if tab.browser.is_connected():
                return tab
            await self._discard(tab)
        return await self._open()

    async def _finish(self, opening: asyncio.Task[Tab]) -> None:
        try:
            with suppress(Error, NeedsRendering):
                await self._discard(await opening)
        finally:
            self._room.release()

    async def _discard(self, tab: Tab) -> None:
        tab.proxy.count = None
        try:
            with suppress(Error):
                await asyncio.wait_for(tab.page.context.close(), _CLOSING_SECONDS)
        except TimeoutError:
            await tab.browser.close()  # The next page starts another.
        finally:
            await tab.closing.aclose()

    async def _open(self) -> Tab:
        browser = await self._running()
        try:
            return await self._open_in(browser)
        except Error:
            # A browser that is dying still counts as connected for a moment.
            self._browser = None if self._browser is browser else self._browser
            await browser.close()
            raise

    async def _open_in(self, browser: Browser) -> Tab:
        async with AsyncExitStack() as stack:
            proxy = await stack.enter_async_context(GuardProxy(self._guard, self._settings.proxy))
            context = await browser.new_context(
                proxy={"server": proxy.url, "bypass": "<-loopback>"},
                user_agent=self._settings.agent,
                accept_downloads=False,
                viewport={"width": 1280, "height": 900},
            )
            await context.add_init_script(script("watch"))
            page = await context.new_page()
            context.on("page", lambda popup: popup.close())
            return Tab(page, proxy, browser, stack.pop_all())

    async def _running(self) -> Browser:
        async with self._starting:
            if self._playwright is None:
                self._playwright = await self._closing.enter_async_context(async_playwright())
                # What the browser asks for on its own behalf meets a proxy that refuses all.
                self._dead_end = await self._closing.enter_async_context(
                    GuardProxy(self._guard, None)
                )
            if self._browser is None or not self._browser.is_connected():
                self._browser = await self._launch(self._playwright)
            return self._browser

    async def _launch(self, playwright: Playwright) -> Browser:
        try:
            return await playwright.chromium.launch(
                executable_path=self._settings.browser_path
                or next(filter(None, map(shutil.which, _NAMES)), None),
                args=_FLAGS,
                proxy={"server": self._dead_end.url},
                chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
                env={
                    name: value for name, value in os.environ.items() if name.startswith(_PASSED_ON)
                },
                handle_sigint=False,
                handle_sigterm=False,
            )
        except Error:
            raise NeedsRendering(
                "The page needs a browser, and none could be started. Install Chromium, run "
                "`playwright install chromium`, or set MARKDOWN_BROWSER_PATH. Its sandbox must work."
            ) from None
