"""Which links a crawl follows. Pure."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from plainpage.environment import FromEnvironment, boolean, integer, setting
from plainpage.urls import URL

MOST_OF_A_SHAPE = 500
"""URLs that differ only in a date or a query are how endless sites go on."""

_ASSET = re.compile(
    r"\.(?:png|jpe?g|gif|svg|webp|avif|ico|css|js|mjs|map|woff2?|ttf|zip|gz|tgz|bz2|xz|7z|tar|exe|dmg"
    r"|msi|deb|rpm|whl|iso|mp[34]|webm|mov|ogg|wav)$",
    re.I,
)
_TRACKING = re.compile(r"(?<=[?&])(?:utm_\w+|fbclid|gclid)=[^&]*&?")
_YEAR = re.compile(r"(?<!\d)[12]\d{3}(?:[-/]\d|/?$)")
_DIGITS = re.compile(r"\d+")


Pattern = str | re.Pattern[str]
"""Text matches the whole path and query, with `*` for anything. A regex is sought in the path."""


def _patterns(value: Any) -> tuple[Pattern, ...]:
    patterns = (value,) if isinstance(value, str | re.Pattern) else tuple(value)
    if len(patterns) > 50 or not all(
        hasattr(p, "search") or (isinstance(p, str) and 0 < len(p) <= 500) for p in patterns
    ):
        raise ValueError("must be at most 50 patterns, such as /docs/*")
    return patterns


def _any_matches(patterns: Sequence[Pattern], path: str) -> bool:
    return any(
        fnmatchcase(path, p) if isinstance(p, str) else p.search(path.partition("?")[0])
        for p in patterns
    )


@dataclass(frozen=True, slots=True, kw_only=True)
class Scope(FromEnvironment):
    max_pages: int = setting(10_000, integer(1, 10**9))
    max_depth: int = setting(50, integer(0, 10**6))
    include_paths: Sequence[Pattern] = setting((), _patterns)
    exclude_paths: Sequence[Pattern] = setting((), _patterns)
    whole_site: bool = setting(False, boolean)
    under_start: bool = setting(False, boolean)
    """Paths must begin with the start's whole path, unless that names a file."""
    sitemap: bool = setting(True, boolean)
    ignore_query: bool = setting(False, boolean)
    ignore_robots: bool = setting(False, boolean)


class Bounds:
    """A Scope around one start."""

    def __init__(self, scope: Scope, start: URL) -> None:
        self._scope, self._origin = scope, start.origin
        # A normalised URL has a slash after its origin, so no other origin shares this prefix.
        folder, _, name = start.path.rpartition("/")
        path = start.path if scope.under_start and "." not in name else folder + "/"
        self._prefix = start.origin + ("/" if scope.whole_site else path)

    def holds(self, href: str) -> bool:
        return href.startswith(self._prefix)

    def page_at(self, href: str) -> str | None:
        """The URL to fetch for a normalised link, if that is in bounds and may be a page."""
        url = href.partition("#")[0]
        if not self.holds(url):
            return None
        bare, asks, _ = url.partition("?")
        if asks:
            url = bare if self._scope.ignore_query else _TRACKING.sub("", url).rstrip("?&")
        return None if _ASSET.search(bare) else url

    def wants(self, url: str) -> bool:
        """Whether the patterns let a page in."""
        path, wanted = url[len(self._origin) :], self._scope.include_paths
        excluded = _any_matches(self._scope.exclude_paths, path)
        return not excluded and (not wanted or _any_matches(wanted, path))


def shape_of(url: str) -> str | None:
    """What an endless family of URLs would have in common, if this could be one of them."""
    bare, asks, _ = url.partition("?")
    path = bare.split("/", 3)[-1]
    return _DIGITS.sub("0", path) + asks if asks or _YEAR.search(path) else None


def goes_in_circles(url: str) -> bool:
    """As a relative link does on a site that answers every path."""
    folders = url.partition("?")[0].split("/")[3:]
    return len(folders) > 4 and len(folders) - len(set(folders)) >= 4
