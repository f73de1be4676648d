"""llms.txt: which files may cover a page, and which of their links is that page's Markdown."""

import re
from contextlib import suppress

from plainpage.errors import InvalidURL
from plainpage.urls import URL, parse_url

_MOST_LINKS = 5000
_MARKDOWN_LINK = re.compile(r"\]\(<?([^\s()<>]{1,2000}\.mdx?)[)>\s#]")
_BASE = re.compile(r"^Base URL:[ \t]*<?(https?://[^\s>]+)", re.M | re.I)
_SUFFIXES = re.compile(r"(?:/index)?(?:\.(?:html?|php|aspx?))?(?:\.mdx?)?/?$", re.I)


def page_key(url: URL) -> str:
    """Equal for a page and its twins: /guide, /guide/, /guide.html, /guide.md, /guide/index.md."""
    return _SUFFIXES.sub("", url.path, 1)


def index_candidates(url: URL) -> list[URL]:
    """The most specific first. Sites keep these at the root or near it, so few are asked for."""
    folders = url.path.split("/")[1:-1][:2]
    paths = ("/".join(["", *folders[:depth], "llms.txt"]) for depth in range(len(folders), -1, -1))
    return [parse_url(url.origin + path) for path in paths]


def twins_in(index: str, url: URL) -> dict[str, str]:
    """The same-origin Markdown files that an llms.txt at `url` links to, by page key."""
    stated = _BASE.search(index, 0, 4000)
    base = stated[1].removesuffix("/") + "/" if stated else url.href
    twins: dict[str, str] = {}
    for reference in _MARKDOWN_LINK.findall(index)[:_MOST_LINKS]:
        with suppress(InvalidURL):
            twin = parse_url(reference, base)
            if twin.origin == url.origin:
                twins.setdefault(page_key(twin), twin.resource)
    return twins
