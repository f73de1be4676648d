"""Markdown that a site wrote, held to the same rules as ours and otherwise left as it is."""

import re
from typing import Final

from plainpage import gfm
from plainpage.conversion.extract.headline import words
from plainpage.conversion.fragment import write_fragment
from plainpage.conversion.invisible import one_line, strip_invisible
from plainpage.conversion.markdown.links import Targets
from plainpage.conversion.site_markdown import edits
from plainpage.conversion.site_markdown.front_matter import split_front_matter
from plainpage.conversion.site_markdown.mdx import flatten_mdx
from plainpage.conversion.source import Document
from plainpage.errors import NoContent
from plainpage.media import media_type
from plainpage.options import Options
from plainpage.page import Page, Provenance

# What documentation hosts put above a page for agents: a pointer to their index, a skip link.
_PREAMBLE: Final = re.compile(
    r"(?:(?:>.*\n)*>.*llms(?:-full)?\.txt.*\n(?:>.*\n)*|\[Skip to .*\)\n|\n)*"
)


def convert_markdown(document: Document, options: Options) -> Page:
    text = strip_invisible(document.text().replace("\0", "\ufffd"))
    front, text = split_front_matter(re.sub(r"\r\n?", "\n", text))
    text = flatten_mdx(text)
    if preamble := _PREAMBLE.match(text[:2000]):
        text = text[preamble.end() :]
    text, has_html = edits.without_stray_html(text)
    if has_html:
        # Raw HTML can hide or run things across many blocks, so the whole is converted.
        text = write_fragment(gfm.to_html(text), document.url, options)
    else:
        text = edits.with_safe_targets(text, Targets(document.url, options), options)
    title, markdown = split_title(text.strip("\n").rstrip(), front.title)
    if not markdown and not title:
        raise NoContent("The document is empty.")
    return Page(
        url=document.url,
        final_url=document.url,
        title=title,
        byline=front.byline,
        markdown=markdown,
        published=front.published,
        language=front.language,
        description=front.description,
        provenance=Provenance.of(markdown, "as_is", media_type(document.content_type)),
    )


def split_title(markdown: str, title: str | None) -> tuple[str | None, str]:
    first = next(gfm.events(markdown[:2000]), None)
    if first is None or first.name != "Heading":
        return title, markdown
    source = markdown.encode()
    heading = one_line(gfm.plain_text(source[: first.end].decode()))
    if words(heading) == words(title) if title else first.value["level"] == "H1":
        return title or heading, source[first.end :].decode().lstrip("\n")
    return title, markdown
