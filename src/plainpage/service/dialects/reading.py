"""One page for a dialect, by the same path and under the same limits as the native route's."""

import asyncio
from dataclasses import replace
from typing import NamedTuple

from plainpage.access.capacity import Ticket
from plainpage.conversion.source import Document
from plainpage.errors import FetchTimeout
from plainpage.options import Options
from plainpage.page import Page, PageWarning
from plainpage.service.state import Service
from plainpage.urls import URL
from plainpage.views.request import WHOLE, View

NOT_FOR_CALLERS = "is refused: callers cannot send cookies, headers, proxies or scripts"


def screenshot_url(page: Page) -> str | None:
    return page.screenshot and f"data:image/png;base64,{page.screenshot}"


class Reading(NamedTuple):
    source: URL | Document
    options: Options
    timeout_ms: float | None = None
    max_age_ms: float | None = None
    store: bool = True
    robots: bool = False
    view: View = WHOLE

    async def page(self, service: Service, ticket: Ticket) -> Page:
        try:
            async with asyncio.timeout(self.timeout_ms and self.timeout_ms / 1000):
                shown = await service.viewer.show(
                    lambda: self._obtain(service, ticket), None, self.view, ticket, store=self.store
                )
        except TimeoutError:
            raise FetchTimeout("The page was not ready within the request's timeout.") from None
        if shown.part and shown.part.cursor:
            message = f"The content was cut. The rest is at /v1/markdown?cursor={shown.part.cursor}"
            if not self.store:
                message = "The content was cut, and nothing was stored. Allow storing for the rest."
            return shown.page.warned(PageWarning("truncated", message))
        return shown.page

    async def _obtain(self, service: Service, ticket: Ticket) -> Page:
        reader = service.reader
        if isinstance(self.source, Document):
            async with ticket:
                ticket.hold(len(self.source.body))
                return await reader.convert(self.source, self.options, ticket)
        if self.robots or not self.store:
            page, _ = await reader.fetch(
                self.source, self.options, ticket, None, robots=self.robots
            )
            return page
        too_old = self.max_age_ms is not None and self.max_age_ms < reader.settings.cache_ms
        return await reader.obtain(
            self.source, replace(self.options, fresh=True) if too_old else self.options, ticket
        )
