"""Send a document to the reader for its kind."""

from dataclasses import replace
from pkgutil import resolve_name

from plainpage.conversion.html import convert_html
from plainpage.conversion.invisible import strip_tag_characters
from plainpage.conversion.source import Document
from plainpage.conversion.wrappings import html_of, out_of_mhtml
from plainpage.errors import NoContent, UnsupportedContentType
from plainpage.media import Kind, kind_of, media_type
from plainpage.options import Options
from plainpage.page import Page, PageWarning, Provenance

__all__ = ["Document", "convert_document"]

# Named and not imported, so that a web page never waits for the libraries of the others.
_READERS = {
    "pdf": "pdf:read_pdf",
    "office": "office:read_office",
    "json": "data:read_json",
    "xml": "data:read_xml",
    "csv": "data:read_csv",
}
_NOT_HTML = PageWarning(
    "options_ignored", "The document is not HTML, so the options that need HTML were not applied."
)


def convert_document(document: Document, options: Options) -> Page:
    document = document if options.raw else out_of_mhtml(document)
    kind = kind_of(document.body, document.content_type, document.url)
    page = replace(_convert(document, kind, options), source_bytes=len(document.body))
    if kind != "html" and options.only_for_html:
        page = page.warned(_NOT_HTML)
    if not options.include and not options.fields:
        return page
    from plainpage.conversion import extras

    found = extras.from_html(html_of(document), document.url, options) if kind == "html" else {}
    rest = [name for name in options.include if name not in found]
    found |= extras.from_markdown(page.markdown, rest, is_text=options.raw or kind == "text")
    return replace(page, extras=found)


def _convert(document: Document, kind: Kind, options: Options) -> Page:
    if options.raw and kind in ("pdf", "office"):
        raise UnsupportedContentType("This document's source is not text. Leave out raw.")
    if options.raw or kind == "text":
        return _as_is(document)
    if kind == "html":
        return convert_html(document, options)
    if kind == "markdown":
        from plainpage.conversion.site_markdown import convert_markdown

        return convert_markdown(document, options)
    return _from_draft(document, kind, options)


def _as_is(document: Document) -> Page:
    text = strip_tag_characters(document.text())
    if not text.strip():
        raise NoContent("The document is empty.")
    provenance = Provenance.of(text, "as_is", media_type(document.content_type) or "text/plain")
    return Page(url=document.url, final_url=document.url, markdown=text, provenance=provenance)


def _from_draft(document: Document, kind: Kind, options: Options) -> Page:
    from plainpage.conversion.site_markdown import split_title

    draft = resolve_name(f"plainpage.conversion.documents.{_READERS[kind]}")(document, options)
    if not draft.markdown:
        raise NoContent("The document is empty.")
    title, markdown = split_title(draft.markdown, draft.title)
    label = "application/pdf" if kind == "pdf" else media_type(document.content_type)
    return Page(
        url=document.url,
        final_url=document.url,
        title=title,
        markdown=markdown,
        description=draft.description,
        warnings=draft.warnings,
        provenance=Provenance.of(markdown, "converted", label or "application/octet-stream"),
        page_count=draft.page_count,
    )
