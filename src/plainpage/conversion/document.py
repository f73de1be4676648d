"""Send a document to the reader for its kind."""

from dataclasses import replace
from typing import Final

from plainpage.conversion.html import convert_html
from plainpage.conversion.invisible import strip_tag_characters
from plainpage.conversion.source import Document
from plainpage.errors import NoContent
from plainpage.media import kind_of, media_type
from plainpage.options import Options
from plainpage.page import Page, PageWarning, Provenance

__all__ = ["Document", "convert_document"]

_NOT_HTML: Final = PageWarning(
    "options_ignored", "The document is not HTML, so select and remove were not applied."
)


def convert_document(document: Document, options: Options) -> Page:
    return replace(_convert(document, options), source_bytes=len(document.body))


def _convert(document: Document, options: Options) -> Page:
    kind = kind_of(document.body, document.content_type)
    if options.raw:
        return _as_is(document)
    if kind == "html":
        return convert_html(document, options)
    if kind == "markdown":
        from plainpage.conversion.site_markdown import convert_markdown

        page = convert_markdown(document, options)
    else:
        page = _as_is(document)
    return page.warned(_NOT_HTML) if options.select or options.remove else page


def _as_is(document: Document) -> Page:
    text = strip_tag_characters(document.text())
    if not text.strip():
        raise NoContent("The document is empty.")
    provenance = Provenance.of(text, "as_is", media_type(document.content_type) or "text/plain")
    return Page(url=document.url, final_url=document.url, markdown=text, provenance=provenance)
