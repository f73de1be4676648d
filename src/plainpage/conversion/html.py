"""HTML to a Page: survey it, choose the content, judge it, write it."""

from typing import Final

from plainpage.conversion.extract import metadata, verdict
from plainpage.conversion.extract.choice import choose, without_headline
from plainpage.conversion.extract.explanation import explanation
from plainpage.conversion.limits import check_limits
from plainpage.conversion.markdown.writer import write_markdown
from plainpage.conversion.source import Document
from plainpage.conversion.survey import Survey, survey
from plainpage.conversion.wrappings import html_of
from plainpage.errors import NoContent
from plainpage.media import media_type
from plainpage.options import Options
from plainpage.page import Page, PageWarning, Provenance

_UNDECODABLE: Final = PageWarning(
    "undecodable_text",
    "Some characters are damaged and show as U+FFFD. The page may declare the wrong charset.",
)


def convert_html(document: Document, options: Options) -> Page:
    html = html_of(document)
    page = _survey(html, document, options)
    choice = choose(page, options)
    warnings = () if options.select else verdict.judge(page, choice, html)
    keep = without_headline(page, choice.keep)
    written = write_markdown(page.layout, keep, options, page.base, typeset=page.typeset)
    if not written.markdown and keep == choice.keep:
        raise NoContent("There is nothing to read in what was kept. Try the whole_page option.")
    if "\ufffd" in written.markdown:
        warnings += (_UNDECODABLE,)
    nearby = page.around_headline(choice.keep)
    content_type = media_type(document.content_type) or "text/html"
    return Page(
        url=document.url,
        final_url=document.url,
        title=page.headline.text,
        byline=metadata.byline(page.declared, page.tree, nearby),
        markdown=written.markdown,
        published=metadata.published(
            page.declared, page.tree, nearby, page.layout.blocks, document.url
        ),
        language=metadata.language(page.declared),
        description=page.description,
        site_name=page.site_name,
        warnings=warnings + written.warnings,
        provenance=Provenance.of(written.markdown, "converted", content_type),
        anchors=written.anchors,
    )


def explain_html(document: Document, options: Options) -> str:
    page = _survey(html_of(document), document, options)
    return explanation(page, choose(page, options))


def _survey(html: str, document: Document, options: Options) -> Survey:
    check_limits(html, document.body)
    return survey(html, document.url, options)
