"""A page as chunks for retrieval."""

import hashlib
from collections import Counter as Tally
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from plainpage.page import Page
from plainpage.tokens import Counter, estimate_tokens
from plainpage.views.headings import Heading, outline
from plainpage.views.packing import Packer, Piece
from plainpage.views.paging import check_budget
from plainpage.views.structure import structure_of

DEFAULT_CHUNK_TOKENS = 500


@dataclass(frozen=True, slots=True)
class Chunk:
    id: str
    """The same for as long as the URL, the headings above the chunk and its text are."""
    markdown: str
    headings: tuple[str, ...]
    """From the outermost to its own."""
    url: str | None
    start: int
    end: int
    """Offsets in the page's `markdown`."""
    tokens: int

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__slots__}


def sections(page: Page) -> Iterator[tuple[list[Heading], int, int]]:
    """Each stretch between two headings, from its heading on, with the headings over it."""
    headings = outline(page, count=len)
    path: list[Heading] = []
    ends = [*(heading.start for heading in headings), len(page.markdown)]
    if ends[0]:
        yield [], 0, ends[0]
    for heading, end in zip(headings, ends[1:], strict=True):
        path = [*(above for above in path if above.level < heading.level), heading]
        yield path, heading.start, end


def pieces(packer: Packer, start: int, end: int) -> Iterator[Piece]:
    while (start := packer.skip(start)) < end:
        piece = packer.pack(start, end)
        start = piece.end
        if piece.markdown.strip():
            yield piece


def chunks(
    page: Page, max_tokens: int = DEFAULT_CHUNK_TOKENS, *, count: Counter | None = None
) -> list[Chunk]:
    """Chunks never cross a heading, so an edit changes the ids in its own section only."""
    check_budget(max_tokens)
    structure, count = structure_of(page.markdown), count or estimate_tokens
    if not structure.blocks:
        return []
    packer = Packer(structure, max_tokens, count)
    bare_headings = {block.start: block.end for block in structure.blocks if block.level}
    address = (page.final_url or "").partition("#")[0]
    found: list[Chunk] = []
    seen: Tally[str] = Tally()
    waiting: int | None = None
    for path, start, end in sections(page):
        # A heading with no text of its own opens the chunk after it.
        first = start if waiting is None else waiting
        waiting = first if bare_headings.get(start) == end < len(page.markdown) else None
        titles = tuple(heading.title for heading in path)
        for piece in pieces(packer, first, end) if waiting is None else ():
            identity = repr((address, titles, piece.markdown))
            seen[identity] += 1
            name = hashlib.sha256(f"{identity}{seen[identity]}".encode()).hexdigest()[:24]
            url = path[-1].url if path else address or None
            found.append(
                Chunk(
                    name,
                    piece.markdown,
                    titles,
                    url,
                    piece.start,
                    min(piece.end, end),
                    count(piece.markdown),
                )
            )
    return found
