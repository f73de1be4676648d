"""What a response says about other forms of itself, in Link headers and in its <head>.

This runs before conversion and outside any worker, so it reads a bounded number of tags and never
the whole page.
"""

import re
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import turbohtml

from plainpage.errors import InvalidURL
from plainpage.media import is_markdown
from plainpage.net.client import Response
from plainpage.urls import URL, parse_url

_HEAD_BYTES = 512 * 1024
_TAG = re.compile(
    rb"<(?:!--.*?(?:-->|\Z)|noscript.*?(?:</noscript|\Z)|(?:link|meta|base)\s[^<>]{0,2000}>)",
    re.I | re.S,
)
_WANTED = re.compile(rb"markdown|llms|describedby|refresh|<base", re.I)
_HEAD_END = re.compile(rb"</head|<body", re.I)
_LINK = re.compile(r"<([^<>]*)>([^<]*)")
_PARAMETER = re.compile(r";\s*(\w+)\s*=\s*(?:\"([^\"]*)\"|([^\s;,]*))")
_REFRESH = re.compile(r"\s*(?:[0-5](?:\.\d*)?)\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.I)


class Head(NamedTuple):
    alternates: list[URL]
    indexes: list[URL]
    """The llms.txt files that it names."""
    refresh: URL | None
    """Where it sends a browser at once."""


def read_head(response: Response) -> Head:
    base = response.url.href
    links: list[tuple[str, str, str, str]] = []
    for target, text in _LINK.findall(response.header("Link") or "")[:100]:
        values = {name.lower(): quoted or bare for name, quoted, bare in _PARAMETER.findall(text)}
        links.append((target, base, values.get("rel", ""), values.get("type", "")))
    if index := response.header("X-Llms-Txt"):
        links.append((index, base, "llms-txt", ""))
    refresh = response.header("Refresh")
    for tag in _tags(response.body):
        href = tag.attr("href") or ""
        if tag.tag == "base":
            base = found.href if (found := _url(href, base)) else base
        elif tag.tag == "link":
            links.append((href, base, tag.attr("rel") or "", tag.attr("type") or ""))
        elif (tag.attr("http-equiv") or "").lower() == "refresh":
            refresh = tag.attr("content")
    head = Head([], [], _url(m[1], base) if (m := _REFRESH.match(refresh or "")) else None)
    for href, link_base, rel, kind in links:
        relations = rel.lower().split()
        url = _url(href, link_base)
        if url is None or url.origin != response.url.origin:
            continue
        if url.path.endswith("/llms.txt"):
            head.indexes.append(url)
        elif "alternate" in relations and is_markdown(kind) and "/llms-" not in url.path:
            head.alternates.append(url)
    return head


def _tags(body: bytes) -> list[turbohtml.Element]:
    end = _HEAD_END.search(body, 0, _HEAD_BYTES)
    found = _TAG.findall(body, 0, end.start() if end else _HEAD_BYTES)
    tags = (tag for tag in found if tag[1:2] not in b"!nN" and _WANTED.search(tag))
    markup = b"".join(islice(tags, 20)).decode(errors="replace")
    return turbohtml.parse(markup).select("link, meta, base") if markup else []


def _url(reference: str, base: str) -> URL | None:
    with suppress(InvalidURL):
        return parse_url(reference, base)
    return None
