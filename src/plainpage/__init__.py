"""Give it a URL, get the page's main content as clean Markdown."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from plainpage.errors import (
    BlockedAddress,
    BlockedBySite,
    Busy,
    ConvertFailed,
    CursorExpired,
    FetchFailed,
    FetchTimeout,
    InvalidOption,
    InvalidSetting,
    InvalidURL,
    NeedsRendering,
    NoContent,
    PageError,
    RobotsDisallowed,
    TooLarge,
    UnsupportedContentType,
)
from plainpage.options import Options
from plainpage.page import Anchor, Page, PageWarning, Provenance, Step
from plainpage.settings import Settings
from plainpage.version import VERSION

if TYPE_CHECKING:
    from plainpage.bulk import Pace, Scope, Summary, archive, batch, crawl, map
    from plainpage.conversion import convert, explain
    from plainpage.middleware import MarkdownMiddleware
    from plainpage.reader import Reader, Result, extract, read
    from plainpage.views import Chunk, Excerpt, Heading, Part, chunks, outline, part, query, section

__version__ = VERSION
__all__ = [
    "Anchor",
    "BlockedAddress",
    "BlockedBySite",
    "Busy",
    "Chunk",
    "ConvertFailed",
    "CursorExpired",
    "Excerpt",
    "FetchFailed",
    "FetchTimeout",
    "Heading",
    "InvalidOption",
    "InvalidSetting",
    "InvalidURL",
    "MarkdownMiddleware",
    "NeedsRendering",
    "NoContent",
    "Options",
    "Pace",
    "Page",
    "PageError",
    "PageWarning",
    "Part",
    "Provenance",
    "Reader",
    "Result",
    "RobotsDisallowed",
    "Scope",
    "Settings",
    "Step",
    "Summary",
    "TooLarge",
    "UnsupportedContentType",
    "archive",
    "batch",
    "chunks",
    "convert",
    "crawl",
    "explain",
    "extract",
    "map",
    "outline",
    "part",
    "query",
    "read",
    "section",
]

# Loaded on first use: converting a file should not wait for the HTTP client to import.
_LAZY = {
    name: module
    for module, names in {
        "conversion": "convert explain",
        "bulk": "Pace Scope Summary archive batch crawl map",
        "reader": "Reader Result extract read",
        "middleware": "MarkdownMiddleware",
        "views": "Chunk Excerpt Heading Part chunks outline part query section",
    }.items()
    for name in names.split()
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'plainpage' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"plainpage.{_LAZY[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
