"""Ways to read only part of a Page. Pure functions, over any Markdown."""

from plainpage.views.headings import Heading, outline, section
from plainpage.views.paging import Part, part
from plainpage.views.passages import Chunk, chunks
from plainpage.views.search import Excerpt, query

__all__ = ["Chunk", "Excerpt", "Heading", "Part", "chunks", "outline", "part", "query", "section"]
