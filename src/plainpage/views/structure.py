"""A document's top-level blocks, and which definitions each place in it refers to."""

import re
from bisect import bisect_left
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from plainpage import gfm
from plainpage.tokens import estimate_tokens
from plainpage.views.cuts import Cut, cuts_in

_STRIDE = 4096
_TERM = re.compile(r"\*\*[^*\n]{1,200}\*\*\n\n")
_BY_REFERENCE = ("Reference", "Collapsed", "Shortcut")


class Block(NamedTuple):
    """Blocks tile the document: each runs to the start of the next."""

    kind: str
    start: int
    end: int
    level: int = 0
    title: str = ""
    """A heading's text."""
    label: str = ""
    """What a definition defines: `^1` for a footnote, or a link's label."""
    is_term: bool = False
    """Whether it is a line all in bold, as a definition list has its terms."""


class Structure:
    def __init__(self, markdown: str) -> None:
        self.markdown = markdown
        self.heading_starts: list[int] = []
        """Of every heading, also those inside other blocks."""
        self._citations: list[tuple[int, str]] = []
        self._cuts: dict[int, list[Cut]] = {}
        self._later_tokens: list[int] | None = None
        found = sorted(self._scan(), key=lambda block: block.start)
        starts = [0, *(markdown.rfind("\n", 0, block.start) + 1 for block in found[1:])]
        self.blocks = [
            Block(block.kind, start, end, *block[3:])
            for block, start, end in zip(found, starts, [*starts[1:], len(markdown)], strict=False)
            if end > start
        ]
        if not self.blocks and markdown.strip():
            self.blocks = [Block("Paragraph", 0, len(markdown))]
        self.starts = [block.start for block in self.blocks]
        self.definitions = {b.label: b for b in reversed(self.blocks) if b.label}

    def _scan(self) -> list[Block]:
        position = gfm.Positions(self.markdown)
        found: list[Block] = []
        spans: list[tuple[int, int]] = []
        title: list[str] | None = None
        depth = 0
        for edge, name, value, start, end in gfm.events(self.markdown):
            if edge == "End":
                depth -= 1
                if depth == 0 and title is not None:
                    found[-1], title = (
                        found[-1]._replace(title=" ".join("".join(title).split())),
                        None,
                    )
                continue
            if depth == 0:
                level = int(value["level"][1]) if name == "Heading" else 0
                label = f"^{value.lower()}" if name == "FootnoteDefinition" else ""
                is_term = _TERM.match(self.markdown, position(start)) is not None
                found.append(Block(name, position(start), 0, level, "", label, is_term))
                spans.append((start, end))
                title = [] if level else None
            elif title is not None and not edge:
                title.append(value if name in gfm.TEXTS else " " * name.endswith("Break"))
            if name == "Heading":
                self.heading_starts.append(position(start))
            elif name == "FootnoteReference":
                self._citations.append((position(start), f"^{value.lower()}"))
            elif name in ("Link", "Image") and value["link_type"] in _BY_REFERENCE:
                self._citations.append((position(start), value["id"].lower()))
            depth += edge == "Start"
        if "]:" in self.markdown:
            for label, (start, _) in sorted(
                gfm.definitions(self.markdown).items(), key=lambda d: d[1]
            ):
                before = bisect_left(spans, (start, 0)) - 1
                if before < 0 or spans[before][1] <= start:
                    found.append(Block("Definition", position(start), 0, label=label.lower()))
        return found

    def text(self, block: Block) -> str:
        return self.markdown[block.start : block.end]

    def cuts(self, index: int) -> list[Cut]:
        if index not in self._cuts:
            block = self.blocks[index]
            self._cuts[index] = cuts_in(self.text(block), block.start)
        return self._cuts[index]

    def tokens_from(self, position: int) -> int:
        """An estimate of all that follows. It is 0 only if that is blank."""
        step = _STRIDE
        if self._later_tokens is None:
            stretches = (
                self.markdown[start : start + step] for start in range(0, len(self.markdown), step)
            )
            costs = [estimate_tokens(stretch.strip()) for stretch in stretches]
            self._later_tokens = [*reversed(list(accumulate(reversed(costs)))), 0, 0]
        following = position // step + 1
        return (
            estimate_tokens(self.markdown[position : following * step].strip())
            + self._later_tokens[following]
        )

    def cited(self, start: int, end: int) -> list[Block]:
        """The definitions that this range needs, and those that they need in turn."""
        if not self._citations:
            return []
        needed: dict[Block, None] = {}
        ranges = [(start, end)]
        for first, last in ranges:
            low, high = (bisect_left(self._citations, (edge, "")) for edge in (first, last))
            for _, label in self._citations[low:high]:
                if (block := self.definitions.get(label)) and block not in needed:
                    needed[block] = None
                    ranges.append((block.start, block.end))
        return list(needed)


@lru_cache(2)
def structure_of(markdown: str) -> Structure:
    """Remembered, so that reading a long page part by part parses it once."""
    return Structure(markdown)


def joined(body: str, definitions: list[str]) -> str:
    return "\n\n".join([body.strip("\n").rstrip(" \n"), *map(str.strip, definitions)]).strip("\n")
