"""What a word score does not see, and readers do: holes, half tables, headings without sections.

Each rule changes `keep` in place.
"""

from itertools import pairwise
from typing import NamedTuple

from plainpage.conversion.layout import Frame, Layout
from plainpage.conversion.tables import holds_data, parts

KEEP_ABOVE = 0.45
"""Below a half, since text that is lost does more harm than text that is spare."""
SURELY_CHROME = 0.03
_DOUBTFUL = 0.2
_SHORT_LINE = 120
_MOST_BLOCKS_IN_A_HOLE = 6
_MOST_BLOCKS_IN_A_PLAIN_ITEM = 2.5


class Scored(NamedTuple):
    layout: Layout
    keep: list[bool]
    scores: list[float]
    sizes: list[float]
    leaves: list[int]
    """Each block's own box."""

    def set(self, start: int, end: int, kept: bool) -> None:
        self.keep[start:end] = [kept] * (end - start)

    def mean_score(self, start: int, end: int) -> float:
        weights = [size + 1 for size in self.sizes[start:end]]
        return sum(map(float.__mul__, self.scores[start:end], weights)) / sum(weights)

    def parent(self, block: int) -> int:
        return self.layout.boxes.parents[self.leaves[block]]


def keep_something(page: Scored, headline: Frame | None) -> None:
    """Where the model keeps no text but the title, keep what it likes best."""
    title = range(headline.start, headline.end) if headline else range(0)
    candidates = [i for i, size in enumerate(page.sizes) if size and i not in title]
    if candidates and not any(page.keep[i] for i in candidates):
        bar = max(page.scores[i] for i in candidates) / 2
        for index in candidates:
            page.keep[index] = page.scores[index] >= bar


def fill_holes(page: Scored) -> None:
    """Keep what stands between two kept blocks, if it is of a piece with them."""
    kept = [index for index, is_kept in enumerate(page.keep) if is_kept]
    for before, after in pairwise(kept):
        if after - before == 1:
            continue
        flow = page.parent(before) if page.parent(before) == page.parent(after) else None
        small = after - before <= _MOST_BLOCKS_IN_A_HOLE + 1
        for index in range(before + 1, after) if small or flow is not None else ():
            score, size = page.scores[index], page.sizes[index]
            in_flow = page.parent(index) == flow
            if page.layout.blocks[index].code is not None or not size:
                bar = 0 if in_flow or after - before <= 3 else _DOUBTFUL
            elif in_flow or (small and _is_caption(page, index)):
                bar = SURELY_CHROME
            else:
                bar = _DOUBTFUL if small and size <= _SHORT_LINE else KEEP_ABOVE
            page.keep[index] = score >= bar


def _is_caption(page: Scored, index: int) -> bool:
    return "caption" in page.layout.boxes.names[page.leaves[index]]


def keep_whole(page: Scored) -> None:
    """Tables, lists and quotations stay or go as one."""
    settled = 0
    for frame in page.layout.frames:
        if frame.start < settled or frame.kind not in ("table", "list", "quote", "heading"):
            continue
        kept = page.keep[frame.start : frame.end].count(True)
        if kept in (0, frame.end - frame.start):
            settled = frame.end
        elif _is_one_piece(page, frame):
            page.set(frame.start, frame.end, page.mean_score(frame.start, frame.end) > _DOUBTFUL)
            settled = frame.end


def _is_one_piece(page: Scored, frame: Frame) -> bool:
    """Sites also use tables and lists to hold whole posts, with their buttons."""
    if frame.kind == "table":
        return holds_data(frame, page.layout.blocks)
    if frame.kind != "list":
        return frame.end - frame.start < 50
    items = len(frame.element.select("li")) or len(parts(frame, "item"))
    return frame.end - frame.start <= _MOST_BLOCKS_IN_A_PLAIN_ITEM * items


def match_headings(page: Scored, headline: Frame | None) -> None:
    """A kept section keeps its heading, and a heading over nothing but chrome goes."""
    headings = [f for f in page.layout.frames if f.kind == "heading" and f.end > f.start]
    boxes = page.layout.boxes
    # From the last, so that a heading counts as content for the one above it.
    for heading in reversed(headings):
        start, end = heading.start, heading.end
        following = page.keep[end : end + 3]
        if not page.keep[start]:
            box = page.parent(end - 1)
            introduces = following[:1] == [True] and boxes.ends[box] > end
            if heading is headline or (introduces and page.scores[start] >= SURELY_CHROME / 3):
                page.set(start, end, heading is not headline or any(following))
        elif heading is not headline and following and not any(page.keep[end : end + 12]):
            if not page.layout.blocks[start].linked and page.scores[start] < 0.8:
                page.set(start, end, False)
