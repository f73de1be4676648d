"""A long page, one part at a time."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from plainpage.errors import CursorExpired, InvalidOption
from plainpage.page import Page
from plainpage.tokens import Counter, estimate_tokens
from plainpage.views.packing import packer_for
from plainpage.views.structure import structure_of

DEFAULT_PART_TOKENS = 5000
_CURSOR = re.compile(r"(?:([0-9a-f]{32})-)?([0-9]{1,10})-([tcb])([1-9][0-9]{0,9})-([0-9a-f]{12})")
UNITS: dict[str, Counter] = {"t": estimate_tokens, "c": len, "b": lambda text: len(text.encode())}


class Cursor(NamedTuple):
    """It keeps its budget, since that settles which footnotes travel with their text."""

    snapshot: str | None
    start: int
    unit: str
    budget: int
    digest: str

    @classmethod
    def parse(cls, text: str) -> "Cursor":
        match = _CURSOR.fullmatch(text.strip()) if isinstance(text, str) else None
        if match is None:
            raise InvalidOption("cursor must be one that an earlier part gave, unchanged.")
        return cls(match[1], int(match[2]), match[3], int(match[4]), match[5])

    def __str__(self) -> str:
        place = f"{self.start}-{self.unit}{self.budget}-{self.digest}"
        return f"{self.snapshot}-{place}" if self.snapshot else place


@dataclass(frozen=True, slots=True)
class Part:
    markdown: str
    start: int
    end: int
    """Offsets in the page's `markdown`."""
    remaining_tokens: int
    cursor: str | None
    """Gives the next part, if there is one."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "start": self.start,
            "end": self.end,
            "remainingTokens": self.remaining_tokens,
            "cursor": self.cursor,
        }


def digest_of(page: Page) -> str:
    return page.provenance.sha256[:12]


def page_changed() -> CursorExpired:
    return CursorExpired("The page has changed since its earlier parts were read. Start again.")


def check_budget(max_tokens: int) -> None:
    if type(max_tokens) is not int or max_tokens < 1:
        raise InvalidOption("max_tokens must be a whole number, 1 or more.")


def part(
    page: Page,
    max_tokens: int = DEFAULT_PART_TOKENS,
    *,
    cursor: str | None = None,
    start_index: int = 0,
    count: Counter | None = None,
) -> Part:
    """The first part of a page, or the one at a `cursor` or at an offset. `count` counts tokens."""
    check_budget(max_tokens)
    if cursor is not None:
        return part_at(page, Cursor.parse(cursor), count)
    if type(start_index) is not int or start_index < 0:
        raise InvalidOption("start_index must be a whole number, 0 or more.")
    place = Cursor(None, start_index, "t", max_tokens, digest_of(page))
    return part_at(page, place, count, move=start_index == 0)


def part_at(page: Page, cursor: Cursor, count: Counter | None = None, *, move: bool = True) -> Part:
    if cursor.digest != digest_of(page):
        raise page_changed()
    text, measure = page.markdown, count or UNITS[cursor.unit]
    if cursor.start == 0 and len(text) <= 16 * cursor.budget and measure(text) <= cursor.budget:
        return Part(text, 0, len(text), 0, None)
    structure = structure_of(text)
    packer = packer_for(structure, cursor.budget, measure, move)
    start = packer.skip(min(cursor.start, len(text)))
    if start == len(text) or not structure.blocks:
        return Part("", start, len(text), 0, None)
    piece = packer.pack(start, len(text))
    remaining = structure.tokens_from(piece.end)
    return Part(*piece, remaining, str(cursor._replace(start=piece.end)) if remaining else None)
