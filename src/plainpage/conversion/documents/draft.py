"""What a document's reader hands back."""

from typing import NamedTuple

from plainpage.conversion.invisible import strip_invisible
from plainpage.conversion.markdown.links import Targets
from plainpage.conversion.site_markdown import edits
from plainpage.options import Options
from plainpage.page import PageWarning


class Draft(NamedTuple):
    markdown: str
    title: str | None = None
    description: str | None = None
    warnings: tuple[PageWarning, ...] = ()
    page_count: int | None = None


def made_safe(markdown: str, url: str | None, options: Options) -> str:
    """Markdown from another library, held to our rules. What looks like HTML in it is text."""
    text = edits.with_html_escaped(strip_invisible(markdown.replace("\0", "")))
    return edits.with_safe_targets(
        text, Targets(url, options), options, keep_definitions=True
    ).strip()
