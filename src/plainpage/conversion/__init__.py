"""Bytes to a Page, with no input or output of its own."""

from typing import Any

from plainpage.conversion.document import Document, convert_document
from plainpage.conversion.html import explain_html
from plainpage.errors import InvalidOption, TooLarge
from plainpage.options import Options
from plainpage.page import Page
from plainpage.settings import Settings
from plainpage.urls import parse_url


def convert(
    html: bytes | str,
    url: str | None = None,
    content_type: str | None = None,
    *,
    settings: Settings | None = None,
    **options: Any,
) -> Page:
    """Convert a document that you already have. Nothing is fetched.

    `url` is where it came from, which makes its links absolute. Keywords are `Options`.
    """
    wanted = Options.of(options)
    if wanted.needs_browser:
        raise InvalidOption("A browser needs a URL to load, not a document. Give the URL.")
    return convert_document(_document(html, url, content_type, settings), wanted)


def explain(
    html: bytes | str,
    url: str | None = None,
    content_type: str | None = None,
    *,
    settings: Settings | None = None,
    **options: Any,
) -> str:
    """A self-contained HTML view of what `convert` keeps and drops, with each block's score."""
    return explain_html(_document(html, url, content_type, settings), Options.of(options))


def _document(
    source: bytes | str, url: str | None, content_type: str | None, settings: Settings | None
) -> Document:
    if isinstance(source, str):
        body = source.encode(errors="replace")
        content_type = f"{(content_type or '').partition(';')[0]}; charset=utf-8"
    elif isinstance(source, bytes | bytearray | memoryview):
        body = bytes(source)
    else:
        raise InvalidOption("Give the document itself, as bytes or text.")
    limit = settings.max_bytes if settings else Settings.variable("max_bytes")
    if len(body) > limit:
        raise TooLarge.over(limit)
    return Document(body, None if url is None else parse_url(url).href, content_type)
