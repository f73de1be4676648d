"""What a word score does not see, and readers do: half tables, headings without sections."""

from typing import Final

from plainpage.conversion.extract.scored import DOUBTFUL, SURELY_CHROME, Scored
from plainpage.conversion.layout import Frame
from plainpage.conversion.tables import holds_data, parts

_FEW_BLOCKS: Final = 6
_MOST_BLOCKS_IN_A_PLAIN_ITEM: Final = 2.5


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
            page.set(frame.start, frame.end, page.mean_score(frame.start, frame.end) > DOUBTFUL)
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
            if after is not None and page.mean_score(end, after.end) >= DOUBTFUL / 2:
                page.set(end, after.end, True)
            elif not page.layout.blocks[start].linked:
                page.set(
                    start, end, page.scores[start] >= 0.8 and True in page.keep[end : end + 50]
                )
