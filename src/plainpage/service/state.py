"""What the routes share."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from starlette.requests import Request

from plainpage.access.capacity import Capacity, Ticket
from plainpage.access.clients import Addresses, Keys
from plainpage.access.rate import RateLimit
from plainpage.page import Page
from plainpage.reader import Reader
from plainpage.reader.viewer import Viewer
from plainpage.service.jobs import Jobs
from plainpage.service.settings import ServiceSettings
from plainpage.settings import Settings

if TYPE_CHECKING:
    from plainpage.access.payment.till import Till

T = TypeVar("T")


class Service:
    def __init__(self, settings: Settings, own: ServiceSettings) -> None:
        self.settings = own
        self.reader = Reader(replace(settings, rendering=bool(settings.rendering)), workers=True)
        self.keys = Keys(own.api_keys)
        self.addresses = Addresses(own.trust_proxy)
        self.rate = RateLimit(own.rate_per_min, self.reader.shared)
        self.capacity = Capacity(
            self.rate, own.max_concurrent, settings.max_bytes, own.client_share
        )
        self.viewer = Viewer(self.reader, own.max_markdown_bytes)
        self.jobs = Jobs(self.reader, self.capacity, own)
        self.till: Till | None = None
        """Set in paid mode."""
        self.ready = False

    def ticket(self, request: Request) -> Ticket:
        return Ticket(self.capacity, request.scope["state"]["client"])

    async def derive(
        self, ticket: Ticket, page: Page, function: Callable[..., T], *arguments: Any
    ) -> T:
        """Work on a page that the caller already has. That takes a worker, but no token."""
        async with ticket.unmetered() as claim:
            return await self.reader.compute(
                function, *arguments, size=page.length, admission=claim
            )


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service
