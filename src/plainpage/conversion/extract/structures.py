"""What a word score does not see, and readers do: holes, half tables, headings without sections.

Each rule changes `keep` in place.
"""

from itertools import pairwise
from typing import Final

from plainpage.conversion.layout import Frame, Layout
from plainpage.conversion.tables import holds_data, parts

KEEP_ABOVE: Final = 0.45
"""Below a half, since text that is lost does more harm than text that is spare."""
SURELY_CHROME: Final = 0.03
_DOUBTFUL: Final = 0.2
_MOST: Final = 0.5
_FEW_BLOCKS: Final = 6
_SHORT_LINE: Final = 120
_MOST_BLOCKS_IN_A_HOLE: Final = 6
_MOST_BLOCKS_IN_A_PLAIN_ITEM: Final = 2.5


class Scored:
    def __init__(
        self,
        layout: Layout,
        scores: list[float],
        sizes: list[float],
        leaves: list[int],
        templates: list[int],
    ) -> None:
        self.layout = layout
        self.scores = scores
        self.sizes = sizes
        self.leaves = leaves  # Each block's own box.
        self.templates = templates  # For each block, a number that its like on the page share.
        self.keep = [score > KEEP_ABOVE for score in scores]

    def set(self, start: int, end: int, kept: bool) -> None:
        self.keep[start:end] = [kept] * (end - start)

    def mean_score(self, start: int, end: int) -> float:
        total = weight = 0.0
        for index in range(start, end):
            total += self.scores[index] * (self.sizes[index] + 1)
            weight += self.sizes[index] + 1
        return total / weight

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
    if len(page.keep) <= _FEW_BLOCKS:
        # So small a page has no room for chrome among its paragraphs.
        flows = {page.parent(index) for index in candidates if page.keep[index]}
        for index in candidates:
            if page.parent(index) in flows and "<p " in page.layout.boxes.names[page.leaves[index]]:
                page.keep[index] = page.keep[index] or page.scores[index] >= SURELY_CHROME


def follow_templates(page: Scored) -> None:
    """Where most posts or cards keep a part, the others keep theirs."""
    groups: dict[int, list[int]] = {}
    for index, template in enumerate(page.templates):
        groups.setdefault(template, []).append(index)
    for members in groups.values():
        kept = [index for index in members if page.keep[index]]
        if len(kept) >= 2 and len(members) > len(kept) >= _MOST * len(members):
            for index in members:
                among = kept[0] < index < kept[-1]
                if page.scores[index] >= (SURELY_CHROME / 3 if among else _DOUBTFUL / 2):
                    page.keep[index] = True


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
            if page.layout.blocks[index].code is not None or not size or _is_player(page, index):
                bar = 0 if in_flow or after - before <= 3 else _DOUBTFUL
            elif in_flow or (small and _is_caption(page, index)):
                bar = SURELY_CHROME
            else:
                bar = _DOUBTFUL if small and size <= _SHORT_LINE else KEEP_ABOVE
            page.keep[index] = score >= bar


def _is_player(page: Scored, index: int) -> bool:
    return page.layout.boxes.names[page.leaves[index]].startswith(("<iframe", "<video", "<audio"))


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
    lists = {
        f.start: f
        for f in reversed(page.layout.frames)
        if f.kind == "list" and 0 < f.end - f.start < 30
    }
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
            after = lists.get(end)
            if after is not None and page.mean_score(end, after.end) >= _DOUBTFUL / 2:
                page.set(end, after.end, True)
            elif not page.layout.blocks[start].linked:
                page.set(
                    start, end, page.scores[start] >= 0.8 and True in page.keep[end : end + 50]
                )
