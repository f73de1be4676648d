"""A view as a door is asked for it, and as it answers."""

from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from plainpage.errors import InvalidOption
from plainpage.escaping import escape_text
from plainpage.page import Page, PageWarning
from plainpage.schema import check, parameter
from plainpage.text import with_title
from plainpage.views.headings import Heading, outline, section
from plainpage.views.paging import DEFAULT_PART_TOKENS, Cursor, Part, digest_of, part_at
from plainpage.views.passages import DEFAULT_CHUNK_TOKENS, Chunk, chunks
from plainpage.views.search import DEFAULT_QUERY_TOKENS, Excerpt, query

_NO_MATCH = PageWarning(
    "no_match", "No passage that fits has the query's words. Try others, or the outline."
)


@dataclass(frozen=True, slots=True, kw_only=True)
class View:
    view: Literal["page", "outline", "chunks"] = parameter(
        "page", "The text, its headings, or chunks for retrieval."
    )
    section: str | None = parameter(None, "Only this section: a heading's text or id.")
    query: str | None = parameter(None, "Only the passages that bear on this question.")
    max_tokens: int | None = parameter(None, "The budget for a part, a query or each chunk.", 50)
    start_index: int | None = parameter(None, "Start at this character of the Markdown.")
    cursor: str | None = parameter(None, "Continue from where an earlier part ended.")

    def __post_init__(self) -> None:
        check(self)
        ways = (self.view != "page", self.query, self.start_index, self.cursor)
        if sum(map(bool, ways)) > 1:
            raise InvalidOption(
                "Ask for one at a time: outline, chunks, query, start_index or cursor."
            )


WHOLE = View()


class Shown(NamedTuple):
    page: Page
    """With only the Markdown that is shown."""
    part: Part | None = None
    headings: list[Heading] | None = None
    excerpt: Excerpt | None = None
    chunks: list[Chunk] | None = None

    def to_dict(self) -> dict[str, Any]:
        body = self.page.to_dict()
        if self.part:
            body["part"] = self.part.to_dict()
        if self.headings is not None:
            body["outline"] = [heading.to_dict() for heading in self.headings]
        if self.chunks is not None:
            body["chunks"] = [chunk.to_dict() for chunk in self.chunks]
        return body | self.excerpt.to_dict() if self.excerpt else body

    def text(self) -> str:
        """One Markdown document, which says so if more follows."""
        page, part = self.page, self.part
        text = with_title(replace(page, title=None) if part and part.start else page)
        if part and part.cursor:
            text += f"\n[About {part.remaining_tokens} tokens follow. Continue with cursor {part.cursor}]\n"
        return text


def outline_markdown(headings: list[Heading]) -> str:
    lines, levels = [], list[int]()
    for heading in headings:
        levels = [*(level for level in levels if level < heading.level), heading.level]
        title, name = escape_text(heading.title[:120]), escape_text(" ".join(heading.id.split()))
        lines.append(f"{'  ' * (len(levels) - 1)}- \\#{name}: {title} ({heading.tokens} tokens)")
    return "\n".join(lines)


def show(
    page: Page, view: View, snapshot: str | None = None, limit: tuple[str, int] | None = None
) -> Shown:
    """`limit` is the door's own budget, as a unit and an amount. `snapshot` goes into the cursor."""
    page = section(page, view.section) if view.section else page
    if view.view == "outline":
        headings = outline(page)
        return Shown(page.with_markdown(outline_markdown(headings)), headings=headings)
    if view.view == "chunks":
        found = chunks(page, view.max_tokens or DEFAULT_CHUNK_TOKENS)
        return Shown(page.with_markdown(""), chunks=found)
    if view.query:
        excerpt = query(page, view.query, view.max_tokens or DEFAULT_QUERY_TOKENS)
        shown = page.with_markdown(excerpt.markdown)
        return Shown(shown if excerpt.passages else shown.warned(_NO_MATCH), excerpt=excerpt)
    if view.cursor:
        place = Cursor.parse(view.cursor)._replace(snapshot=snapshot)
    elif view.max_tokens or view.start_index is not None or limit:
        unit, budget = limit or ("t", DEFAULT_PART_TOKENS)
        if view.max_tokens:
            unit, budget = "t", view.max_tokens
        place = Cursor(snapshot, view.start_index or 0, unit, budget, digest_of(page))
    else:
        return Shown(page)
    # Who counts characters goes on by start_index, which remembers nothing of what has travelled.
    part = part_at(page, place, move=place.unit != "c" and not view.start_index)
    is_whole = part.start == 0 and part.cursor is None
    if is_whole and not (view.max_tokens or view.cursor):
        return Shown(page)
    return Shown(replace(page.with_markdown(part.markdown), truncated=not is_whole), part)
