"""A page's outline, and one section of it."""

import re
from bisect import bisect_right
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote, unquote

from plainpage.errors import NoContent
from plainpage.page import Page
from plainpage.tokens import Counter, estimate_tokens
from plainpage.views.structure import joined, structure_of


@dataclass(frozen=True, slots=True)
class Heading:
    level: int
    title: str
    id: str
    """The page's own id for it, or else one made from its title."""
    tokens: int
    """What its section costs, with the sections under it."""
    start: int
    end: int
    url: str | None
    """Where to cite it."""

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__slots__}


def _slug(title: str) -> str:
    return re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") or "section"


def _link(page: Page, fragment: str) -> str | None:
    return f"{page.final_url.partition('#')[0]}#{fragment}" if page.final_url else None


def outline(page: Page, *, count: Counter | None = None) -> list[Heading]:
    structure = structure_of(page.markdown)
    blocks = [block for block in structure.blocks if block.level]
    own: dict[int, str] = {}
    for name, anchor in page.anchors.items():
        if anchor.position < len(structure.heading_starts):
            own.setdefault(structure.heading_starts[anchor.position], name)
    taken: dict[str, int] = dict.fromkeys(page.anchors, 0)
    names = []
    for block in blocks:
        name = slug = own.get(block.start) or _slug(block.title)
        while block.start not in own and name in taken:
            taken[slug] += 1
            name = f"{slug}-{taken[slug]}"
        taken.setdefault(name, 0)
        names.append(name)
    headings: list[Heading] = []
    later: list[Heading] = []  # The nearest that follow, each of a higher rank than the last.
    for block, name in zip(reversed(blocks), reversed(names), strict=True):
        end = headings[-1].start if headings else len(page.markdown)
        tokens = (count or estimate_tokens)(page.markdown[block.start : end])
        while later and later[-1].level > block.level:
            inner = later.pop()
            tokens, end = tokens + inner.tokens, inner.end
        # An id that we made up leads nowhere on an HTML page, but a text fragment does.
        is_real = block.start in own or page.provenance.method not in ("converted", "rendered")
        words = quote(" ".join(block.title.split()[:6]), "").replace("-", "%2D")
        url = _link(page, quote(name, ":") if is_real else f":~:text={words}")
        headings.append(Heading(block.level, block.title, name, tokens, block.start, end, url))
        later.append(headings[-1])
    return headings[::-1]


def section(page: Page, name: str) -> Page:
    """The page narrowed to one heading's section. `name` is its text, its id or a `#fragment`."""
    structure = structure_of(page.markdown)
    found = _find(page, name.strip())
    if found is None:
        if page.title and _slug(name.strip("# ")) == _slug(page.title):
            return page
        raise NoContent("No heading has that text or id. Ask for the outline to see them.")
    start, end = found
    needed = [structure.text(b) for b in structure.cited(start, end) if not start <= b.start < end]
    before = bisect_right(structure.heading_starts, start - 1)
    anchors = {
        name: anchor._replace(position=anchor.position - before)
        for name, anchor in page.anchors.items()
        if before <= anchor.position < bisect_right(structure.heading_starts, end - 1)
    }
    return replace(page.with_markdown(joined(page.markdown[start:end], needed)), anchors=anchors)


def _find(page: Page, name: str) -> tuple[int, int] | None:
    structure, headings = structure_of(page.markdown), outline(page)
    identifier = unquote(name.lstrip("#").strip())
    anchor = page.anchors.get(identifier) or page.anchors.get(f"user-content-{identifier}")
    if anchor and anchor.position < len(structure.heading_starts):
        # The block that holds it, in case the heading is inside a list.
        index = bisect_right(structure.starts, structure.heading_starts[anchor.position]) - 1
        block = structure.blocks[index]
        return next(((h.start, h.end) for h in headings if h.start == block.start), block[1:3])
    for matches in (
        lambda heading: heading.id == identifier,
        lambda heading: heading.title.casefold() == identifier.casefold(),
        lambda heading: _slug(heading.title) == _slug(identifier) != "section",
    ):
        if heading := next(filter(matches, headings), None):
            return heading.start, heading.end
    return None
