"""HTML in forms that an HTML parser would misread: saved as MHTML, or written as XML."""

import re
from contextlib import suppress
from typing import Final

from plainpage.conversion.source import Document
from plainpage.media import SNIFFED_BYTES, media_type

_MHTML: Final = re.compile(
    rb"(?:[\w-]+:.*\n(?:[ \t].*\n)*){1,12}?Content-Type: multipart/related", re.I
)
# HTML reads these to their end tag, and so would take the rest of the page for their text.
_EMPTY_RAW_TEXT: Final = re.compile(r"<(script|title|style|textarea|iframe|noscript)\b([^<>]*)/>")


def out_of_mhtml(document: Document) -> Document:
    """The page in a browser's single-file save. Any other document comes back as it is."""
    if not _MHTML.match(document.body, 0, SNIFFED_BYTES):
        return document
    from email import message_from_bytes

    with suppress(RecursionError):  # Parts may hold parts, without end.
        for part in message_from_bytes(document.body).walk():
            body = part.get_payload(decode=True) if part.get_content_type() == "text/html" else None
            if isinstance(body, bytes):
                return Document(body, document.url, str(part["Content-Type"]))
    return document


def html_of(document: Document) -> str:
    html = document.text()
    if html.startswith("<?xml") or media_type(document.content_type) == "application/xhtml+xml":
        return _EMPTY_RAW_TEXT.sub(r"<\1\2></\1>", html)
    return html
