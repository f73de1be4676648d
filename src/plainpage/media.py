"""What kind of document some bytes are, by their label and by their start."""

import re
from typing import Literal

from plainpage.errors import UnsupportedContentType

Kind = Literal["html", "markdown", "text"]

_HTML = ("text/html", "application/xhtml+xml")
_MARKDOWN = ("text/markdown", "text/x-markdown", "text/mdx", "application/markdown")
_UNLABELLED = ("", "application/octet-stream", "binary/octet-stream", "application/unknown", "*/*")
_TEXT = re.compile(r"text/.*|application/(?:.*\+)?(?:json|xml|yaml|x-yaml|toml|javascript|x-sh)")
_WHOLE_HTML = re.compile(
    r"\s*(?:(?:<!--(?:(?!-->).)*-->|<\?xml[^>]*>)\s*)*<(?:!doctype\s+html|html|head|body)[\s>]",
    re.I | re.S,
)
_HAS_TAG = re.compile(r"\A\s*<[a-z!]|</[a-z][a-z0-9]*>|<(?:p|br|div)\b", re.I)
_BY_SUFFIX = {
    suffix: label
    for label, suffixes in {
        "text/html": "html htm xhtml shtml",
        "text/markdown": "md markdown mdx",
        "text/plain": "txt text",
    }.items()
    for suffix in suffixes.split()
}
_BOMS = (b"\xff\xfe", b"\xfe\xff")
_BINARY = bytes([*range(9), *range(0x0E, 0x1B)])
_SIGNATURES = (b"%PDF-", b"PK\x03\x04", b"\x89PNG", b"GIF8", b"\xff\xd8\xff", b"\x1f\x8b")


def media_type(content_type: str | None) -> str:
    """The type alone, lower-cased, or empty if what was sent is not one."""
    match = re.match(r"\s*([\w.+*-]{1,64}/[\w.+*-]{1,100})", content_type or "", re.ASCII)
    return match[1].lower() if match else ""


def label_for_file(name: str) -> str | None:
    """The type that a file's name implies. The table is ours, since the system's varies."""
    return _BY_SUFFIX.get(name.rpartition(".")[2].lower()) if "." in name else None


def is_markdown(content_type: str | None) -> bool:
    return media_type(content_type) in _MARKDOWN


def check_readable(content_type: str | None) -> None:
    """Refuse by label alone, so that a body we cannot read need not be downloaded."""
    label = media_type(content_type)
    if label not in _HTML + _MARKDOWN + _UNLABELLED and not _TEXT.fullmatch(label):
        raise _unsupported()


def kind_of(body: bytes, content_type: str | None) -> Kind:
    check_readable(content_type)
    label, start = media_type(content_type), body[:2048]
    wide = start.startswith(_BOMS) or "utf-16" in (content_type or "").lower()
    if start.startswith(_SIGNATURES) or (
        not wide and len(start.translate(None, _BINARY)) < 0.95 * len(start) - 4
    ):
        raise _unsupported()
    if label in _HTML:
        return "html"
    opening = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").decode("latin-1")
    if label in _MARKDOWN:
        # A missing page often answers with the site's HTML shell, under the label that was asked.
        return "html" if _WHOLE_HTML.match(opening) else "markdown"
    return "html" if label in _UNLABELLED and _HAS_TAG.search(opening) else "text"


def _unsupported() -> UnsupportedContentType:
    return UnsupportedContentType("This is not HTML, Markdown or text, so it cannot be read.")
