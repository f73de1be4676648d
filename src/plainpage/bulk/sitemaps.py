"""The URLs that a site lists for itself, in sitemaps and llms.txt. Neither can fail a run."""

import html
import re
from collections.abc import AsyncGenerator
from contextlib import suppress

from plainpage.errors import InvalidURL, PageError
from plainpage.net.decompression import decompress
from plainpage.reader import Reader
from plainpage.reader.admission import Admission
from plainpage.urls import URL, parse_url

_MOST_SITEMAPS = 200
_LOCATION = re.compile(
    r"<(?!image:|video:)(?:\w{1,20}:)?loc>\s*(?:<!\[CDATA\[)?\s*([^<\s\]]+)|^(https?://\S+)", re.M
)
_MARKDOWN_LINK = re.compile(r"\]\(<?([^\s()<>]{1,2000})")


async def listed_urls(
    reader: Reader, start: URL, admission: Admission, *, llms: bool
) -> AsyncGenerator[str]:
    folder = start.origin + start.path.rpartition("/")[0]
    named: list[str] = []
    with suppress(PageError):
        named = list(
            (await reader.robots.rules_for(start.origin, reader.visit(admission).deadline)).sitemaps
        )
    waiting = list(dict.fromkeys([*named, f"{folder}/sitemap.xml", f"{start.origin}/sitemap.xml"]))
    for count, sitemap in enumerate(waiting):
        if count == _MOST_SITEMAPS:
            break
        text = await _text_at(reader, sitemap, admission)
        urls = (_absolute(html.unescape(m[1] or m[2]), sitemap) for m in _LOCATION.finditer(text))
        is_index = "<sitemapindex" in text[:2000] or ":sitemapindex" in text[:2000]
        for url in filter(None, urls):
            if not is_index:
                yield url
            elif len(waiting) < _MOST_SITEMAPS and url not in waiting:
                waiting.append(url)
    for index in dict.fromkeys([f"{folder}/llms.txt", f"{start.origin}/llms.txt"] if llms else ()):
        for reference in _MARKDOWN_LINK.findall(await _text_at(reader, index, admission)):
            if listed := _absolute(reference, index):
                yield listed


async def _text_at(reader: Reader, address: str, admission: Admission) -> str:
    with suppress(PageError):
        async with admission.unmetered() as claim:
            response = await reader.visit(claim).get(
                parse_url(address), {"Accept": "*/*"}, any_type=True
            )
        body = response.body if response.ok else b""
        return decompress(
            body, "gzip" if body.startswith(b"\x1f\x8b") else "", reader.settings.max_bytes
        ).decode("utf-8-sig", "replace")
    return ""


def _absolute(reference: str, base: str) -> str | None:
    with suppress(InvalidURL):
        return parse_url(reference, base).resource
    return None
