"""What kind of document some bytes are, by their label and by their start."""

import re
from typing import Literal

from plainpage.errors import UnsupportedContentType

Kind = Literal["html", "markdown", "text", "pdf", "office", "json", "xml", "csv"]

_LABELS: dict[Kind, str] = {
    "html": r"text/html|application/xhtml\+xml",
    "markdown": r"text/(?:x-)?markdown|text/mdx|application/markdown",
    "pdf": r"application/(?:x-)?pdf",
    "office": r"application/(?:vnd\.(?:openxmlformats-officedocument|oasis\.opendocument)\..*"
    r"|vnd\.ms-(?:excel|powerpoint|word).*|msword|epub\+zip|rtf)|text/rtf",
    "json": r"(?:application|text)/(?:.*\+)?json",
    "xml": r"(?:application|text)/(?:.*\+)?xml",
    "csv": r"(?:application|text)/csv|text/tab-separated-values",
    "text": r"text/.*|application/(?:(?:x-)?(?:yaml|toml|javascript|sh|ndjson)|jsonl)",
}
_LABEL = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _LABELS.items()))
_UNLABELLED = re.compile(
    r"|\*/\*|(?:application|binary)/(?:octet-stream|unknown|(?:x-|force-)?download)"
)
_BY_SUFFIX = {
    suffix: label
    for label, suffixes in {
        "text/html": "html htm shtml",
        "application/xhtml+xml": "xhtml",
        "text/markdown": "md markdown mdx",
        "text/plain": "txt text",
        "text/csv": "csv tsv",
        "application/json": "json ipynb",
        "application/xml": "xml rss atom",
        "application/pdf": "pdf",
        "application/octet-stream": "docx pptx xlsx doc ppt xls odt odp ods rtf epub mht mhtml",
    }.items()
    for suffix in suffixes.split()
}
_WHOLE_HTML = re.compile(
    r"\s*(?:(?:<!--(?:(?!-->).)*-->|<\?xml[^>]*>)\s*)*<(?:!doctype\s+html|html|head|body)[\s>]",
    re.I | re.S,
)
_XML = re.compile(r"\s*<(?:\?xml|rss[\s>]|feed[\s>])")
_HAS_TAG = re.compile(r"\A\s*<[a-z!]|</[a-z][a-z0-9]*>|<(?:p|br|div)\b", re.I)
_BOMS = (b"\xff\xfe", b"\xfe\xff")
_BINARY = bytes([*range(9), *range(0x0E, 0x1B)])
_OFFICE_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")
_OTHER_SIGNATURES = (b"\x89PNG", b"GIF8", b"\xff\xd8\xff", b"\x1f\x8b")
_MEDIA_TYPE = re.compile(r"\s*([\w.+*-]{1,64}/[\w.+*-]{1,100})", re.ASCII)
_QUALITY = re.compile(r";\s*q\s*=\s*([01](?:\.\d{0,3})?)")
SNIFFED_BYTES = 2048
MARKDOWN = "text/markdown; charset=utf-8"


def media_type(content_type: str | None) -> str:
    """The type alone, lower-cased, or empty if what was sent is not one."""
    match = _MEDIA_TYPE.match(content_type or "")
    return match[1].lower() if match else ""


def qualities_of(accept: str) -> dict[str, float]:
    """Each type that an Accept header names, in its order, with its q-value."""
    qualities: dict[str, float] = {}
    for entry in accept.lower().split(","):
        quality = _QUALITY.search(entry)
        qualities.setdefault(entry.partition(";")[0].strip(), float(quality[1]) if quality else 1)
    return qualities


def quality_for(kind: str, qualities: dict[str, float]) -> float:
    family = kind.partition("/")[0] + "/*"
    return qualities.get(kind, qualities.get(family, qualities.get("*/*", 0)))


def prefers_markdown(accept: str, rival: str = "application/json") -> bool:
    """Whether Markdown is named, and ranks above `rival`. On a tie, the one named first wins."""
    if "markdown" not in accept.lower():
        return False
    qualities = qualities_of(accept)
    ours, theirs = qualities.get("text/markdown", 0), quality_for(rival, qualities)
    first = next((name for name in qualities if name in ("text/markdown", rival)), None)
    return ours > theirs or (ours == theirs > 0 and first == "text/markdown")


def varied_by(vary: str | None) -> list[str]:
    """The names in a Vary header, lower-cased."""
    return (vary or "").lower().replace(",", " ").split()


def label_for_file(name: str) -> str | None:
    """The type that a file's name implies. The table is ours, since the system's varies."""
    return _BY_SUFFIX.get(name.rpartition(".")[2].lower()) if "." in name else None


def is_markdown(content_type: str | None) -> bool:
    return re.fullmatch(_LABELS["markdown"], media_type(content_type)) is not None


def labelled_kind(content_type: str | None) -> str | None:
    """None for a label that says nothing. One that we cannot read is refused, before any body."""
    label = media_type(content_type)
    if match := _LABEL.fullmatch(label):
        return match.lastgroup
    if not _UNLABELLED.fullmatch(label):
        raise _unsupported()
    return None


def kind_of(body: bytes, content_type: str | None, url: str | None = None) -> Kind:
    label, start = labelled_kind(content_type), body[:SNIFFED_BYTES]
    if start.lstrip().startswith(b"%PDF-") or (label == "pdf" and b"%PDF-" in start):
        return "pdf"
    if start.startswith(_OFFICE_SIGNATURES):
        return "office"
    wide = start.startswith(_BOMS) or "utf-16" in (content_type or "").lower()
    is_binary = not wide and len(start.translate(None, _BINARY)) < 0.95 * len(start) - 4
    if is_binary or start.startswith(_OTHER_SIGNATURES):
        raise _unsupported()
    if label in ("html", "text", "csv") and not start.startswith(b"<?xml"):
        return "html" if label == "html" else "csv" if label == "csv" else "text"
    opening = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").decode("latin-1")
    return _kind_of_text(opening, label, url)


def _kind_of_text(opening: str, label: str | None, url: str | None) -> Kind:
    if label == "text":
        return "text"
    # A missing file often answers with the site's HTML shell, under the label that was expected.
    if _WHOLE_HTML.match(opening) or (
        label == "html" and not re.search(r"<(?:rss|feed)[\s>]", opening)
    ):
        return "html"
    if label in (None, "office"):  # Servers call a CSV file a workbook, or nothing.
        label = labelled_kind(label_for_file((url or "").partition("?")[0])) or (
            "csv" if label else None
        )
    for kind in ("markdown", "json", "xml", "csv"):
        if label == kind:
            return kind
    if _XML.match(opening):
        return "xml"
    return "html" if _HAS_TAG.search(opening) else "text"


def _unsupported() -> UnsupportedContentType:
    return UnsupportedContentType("This is not a web page, a text, a PDF or an office document.")
