"""A request's body, within the limits on size, time and memory."""

import asyncio
import json
from typing import Any

from starlette.requests import ClientDisconnect, Request

from plainpage.access.capacity import Ticket
from plainpage.errors import FetchTimeout, InvalidOption, TooLarge
from plainpage.service.state import service_of


async def body_of(request: Request, ticket: Ticket, limit: int) -> bytes:
    """Call it within the ticket, which accounts for the bytes."""
    settings = service_of(request).reader.settings
    too_large = (
        TooLarge.over(limit)
        if limit == settings.max_bytes
        else TooLarge(f"The request is over {limit:,} bytes. Send less at a time.")
    )
    if request.headers.get("content-encoding", "identity") != "identity":
        raise InvalidOption("Send the document without a Content-Encoding.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(settings.timeout_ms / 1000):
            async for chunk in request.stream():
                if len(body) + len(chunk) > limit:
                    raise too_large
                ticket.hold(len(chunk))
                body += chunk
    except (TimeoutError, ClientDisconnect):
        raise FetchTimeout("The upload did not arrive whole within MARKDOWN_TIMEOUT_MS.") from None
    return bytes(body)


def json_object(body: bytes) -> dict[str, Any]:
    """A field that is null counts as left out."""
    try:
        value = json.loads(body or "{}")
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise InvalidOption("The request's body must be a JSON object.")
    return {name: item for name, item in value.items() if item is not None}
