"""The ladder's way to a browser, if this process has one and may use it."""

import base64
from dataclasses import replace
from importlib.util import find_spec
from typing import TYPE_CHECKING

from plainpage.conversion.source import Document
from plainpage.errors import NeedsRendering, missing_extra
from plainpage.net.client import Response
from plainpage.net.guard import Guard
from plainpage.options import Options
from plainpage.page import Page, PageWarning
from plainpage.reader.visit import Convert, Visit
from plainpage.settings import Settings

if TYPE_CHECKING:
    from plainpage.reader.browser.chromium import Chromium

_UNSETTLED = PageWarning(
    "render_unsettled", "The page was still loading or changing. To wait for a part, use wait_for."
)


class Renderer:
    def __init__(self, settings: Settings, guard: Guard) -> None:
        self._settings, self._guard = settings, guard
        self._chromium: Chromium | None = None

    def refusal(self) -> NeedsRendering | None:
        """Why no page can be rendered, if none can."""
        if self._settings.rendering is False:
            return NeedsRendering("The page needs a browser, and MARKDOWN_RENDERING is not on.")
        if find_spec("playwright") is None:
            return NeedsRendering(missing_extra("browser", "A page built by JavaScript").message)
        return None

    async def page(
        self, visit: Visit, response: Response, convert: Convert, options: Options
    ) -> Page:
        if refusal := self.refusal():
            raise refusal
        from plainpage.reader.browser.chromium import Chromium
        from plainpage.reader.browser.render import render

        self._chromium = self._chromium or Chromium(self._settings, self._guard)
        rendered = await render(self._chromium, visit, response, options)
        visit.hold(len(rendered.html) + len(rendered.screenshot or b""))
        page = await convert(
            Document(rendered.html, rendered.url.href, "text/html; charset=utf-8"), options
        )
        if rendered.screenshot:
            picture = base64.b64encode(rendered.screenshot).decode()
            page = replace(page, extras={**page.extras, "screenshot": picture})
        return page if rendered.settled else page.warned(_UNSETTLED)

    async def close(self) -> None:
        if self._chromium:
            await self._chromium.close()
