"""How long a page may be kept, by what its responses said (RFC 9111). Pure."""

import re
from collections.abc import Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime

from plainpage.net.client import Response, Revalidation
from plainpage.page import Page

_DIRECTIVE = re.compile(r"([a-z-]+)(?:\s*=\s*\"?(\d{1,10}))?")


def lifetime(responses: Sequence[Response], most: float) -> float | None:
    """Seconds for which the page needs no asking again, or None if it must not be stored.

    Every request header but Accept is fixed, and the key covers both, so only `Vary: *` matters.
    """
    for response in responses:
        directives = dict(_DIRECTIVE.findall(response.cache_control.lower()))
        if (
            "no-store" in directives
            or "private" in directives
            or "*" in (response.header("Vary") or "")
        ):
            return None
        stated = directives.get("s-maxage") or directives.get("max-age")
        age = response.header("Age") or ""
        if "no-cache" in directives:
            most = 0
        elif stated:
            most = min(
                most, int(stated) - (int(age[:10]) if age.isascii() and age.isdigit() else 0)
            )
        elif response.header("Expires"):
            most = min(most, _until_expiry(response))
    return max(most, 0)


def _until_expiry(response: Response) -> float:
    with suppress(ValueError, TypeError, OverflowError):
        expires, date = (
            parsedate_to_datetime(response.header(n) or "") for n in ("Expires", "Date")
        )
        return (expires - date).total_seconds()
    return 0


def revalidation_of(page: Page, sources: Sequence[Response]) -> Revalidation | None:
    """How to ask whether the page still holds. Unchanged HTML says nothing of what scripts show."""
    if len(sources) != 1 or page.provenance.method == "rendered":
        return None
    (response,) = sources
    pairs = (("If-None-Match", "ETag"), ("If-Modified-Since", "Last-Modified"))
    asks = {name: value for name, given in pairs if (value := response.header(given))}
    return Revalidation(response.url.resource, response.accept, asks) if asks else None
