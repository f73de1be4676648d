"""URLs as browsers read them (WHATWG, through ada), parsed once and in one place."""

import re
from typing import NamedTuple

import ada_url

from plainpage.errors import InvalidURL

MAX_URL_LENGTH = 8192
_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:")
_HOST_AND_PORT = re.compile(r"[\w.-]+:\d+(?:[/?#]|$)")
_LOCAL_HOST = re.compile(r"(?:localhost|[\w.-]+\.localhost|[\d.]+|\[[\w:.]+\])(?:[:/?#]|$)", re.I)
_IGNORED_BY_BROWSERS = re.compile(r"[\x00-\x1f\x7f]")


class URL(NamedTuple):
    """An absolute http(s) URL without credentials, normalised."""

    href: str
    origin: str
    host: str
    """Lower-case and ASCII, without brackets or a trailing dot."""
    port: int
    path: str
    query: str
    """With its `?`, or empty."""

    @property
    def resource(self) -> str:
        """What is asked of the server: everything but the fragment."""
        return self.href.partition("#")[0]


def parse_url(text: str, base: str | None = None) -> URL:
    if not isinstance(text, str) or len(text) > MAX_URL_LENGTH:
        raise InvalidURL(f"A URL must be text of at most {MAX_URL_LENGTH} characters.")
    try:
        parts = ada_url.URL(text, base)
    except ValueError:
        raise InvalidURL("That is not a valid URL. Write it as https://example.com/page.") from None
    if parts.protocol not in ("http:", "https:"):
        raise InvalidURL("Only http and https URLs can be read.")
    if parts.username or parts.password:
        raise InvalidURL("Take the credentials out of the URL, and send them in a header.")
    return URL(
        href=parts.href,
        origin=parts.origin,
        host=parts.hostname.strip("[]").removesuffix("."),
        port=int(parts.port or (443 if parts.protocol == "https:" else 80)),
        path=parts.pathname,
        query=parts.search,
    )


def host_in(text: str) -> str:
    """Empty if the text is no URL."""
    try:
        return parse_url(text).host
    except InvalidURL:
        return ""


def with_scheme(typed: str) -> str:
    """Complete an address as people type it: https, but http for this machine or a bare IP."""
    typed = typed.strip()
    if _SCHEME.match(typed) and not _HOST_AND_PORT.match(typed):
        return typed
    return ("http://" if _LOCAL_HOST.match(typed) else "https://") + typed.removeprefix("//")


def resolve(reference: str, base: str | None, schemes: tuple[str, ...]) -> str | None:
    """Make a page's reference absolute, or None if it has none of `schemes` (given with colons).

    With no base, a relative reference stays as it was written.
    """
    if base is None:
        reference = _IGNORED_BY_BROWSERS.sub("", reference).strip()
        if not _SCHEME.match(reference):
            return reference or None
    try:
        target = ada_url.join_url(base or "about:blank", reference)
    except ValueError:
        return None
    return target if target.startswith(schemes) else None
