"""What the page at `/` shows of a Page."""

from typing import Any

from plainpage import gfm
from plainpage.page import Page
from plainpage.views.request import WHOLE, show


def preview_of(page: Page, most_bytes: int) -> dict[str, Any]:
    """The browser builds the rendering from `html` element by element, and never inserts it."""
    shown = show(page, WHOLE, None, ("b", most_bytes))
    text = shown.text()
    return {
        "page": shown.page.to_dict(),
        "text": text,
        "html": gfm.to_html(text),
        "sourceTokens": page.source_bytes // 4,
    }
