"""The Reader: connections, and what has been learnt of each site, shared between reads."""

from functools import cached_property
from typing import Any, Self

from plainpage.conversion.document import Document, convert_document
from plainpage.conversion.html import explain_html
from plainpage.net.client import Client
from plainpage.net.robots import Robots
from plainpage.options import Options
from plainpage.page import Page
from plainpage.reader.ladder import Ladder
from plainpage.reader.twins import SiteNotes
from plainpage.reader.visit import Visit, document_of
from plainpage.settings import Settings
from plainpage.urls import parse_url


class Reader:
    """Use it as `async with Reader() as reader`, within one event loop."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or Settings.from_env()
        self._notes = SiteNotes()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        self.__dict__.pop("_robots", None)
        if client := self.__dict__.pop("_client", None):
            await client.close()

    async def read(self, url: str, **options: Any) -> Page:
        """Fetch a page and return its main content. Keywords are `Options`."""
        target, wanted = parse_url(url), Options.of(options)
        return await Ladder(self._visit(), self._notes, self._convert, wanted).climb(target)

    async def explain(self, url: str, **options: Any) -> str:
        """Fetch a page's HTML, and return the view that `plainpage.explain` gives of it."""
        target, wanted = parse_url(url), Options.of(options)
        return explain_html(document_of(await self._visit().get_html(target)), wanted)

    @cached_property
    def _client(self) -> Client:
        return Client(self.settings)

    @cached_property
    def _robots(self) -> Robots | None:
        return Robots(self._client, self.settings) if self.settings.obey_robots else None

    def _visit(self) -> Visit:
        return Visit(self._client, self._robots, self.settings)

    async def _convert(self, document: Document, options: Options) -> Page:
        return convert_document(document, options)
