"""What a word score does not see, and readers do: holes, half tables, headings without sections.

Each rule changes `keep` in place.
"""

import re
from itertools import pairwise
from typing import Final

from plainpage.conversion.layout import Frame, Layout
from plainpage.conversion.tables import holds_data, parts

KEEP_ABOVE: Final = 0.45
"""Below a half, since text that is lost does more harm than text that is spare."""
SURELY_CHROME: Final = 0.03
_DOUBTFUL: Final = 0.2
_MOST: Final = 0.5
_NEARLY_ALL: Final = 0.9
_LEVELLED: Final = re.compile(
    r"<\w+ (?:(?:ref)?sect\d|(?:sub)+section|chapter|[a-z]+-level-extent) "
)
_MOST_BLOCKS_IN_A_RECORD: Final = 30
_FOR_A_SCREEN: Final = re.compile(r"hid(?:e|den)|none|mobile|desktop|tablet|phone|visible|show-for")
_IN_A_GRID: Final = frozenset({"td", "th"})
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


def keep_manual(page: Scored) -> None:
    """Where a document's own sections hold the content, none of their text is chrome."""
    boxes = page.layout.boxes
    inside: list[int] = []
    for frame in page.layout.frames:
        is_new = not inside or frame.start > inside[-1]
        if frame.kind == "heading" and frame.end > frame.start and is_new:
            box = page.parent(frame.end - 1)
            if boxes.starts[box] == frame.start and _is_section(boxes.names[box], frame):
                inside.extend(range(frame.start, boxes.ends[box]))
    if not inside:
        return
    kept = sum([size for size, is_kept in zip(page.sizes, page.keep, strict=True) if is_kept])
    if sum([page.sizes[i] for i in inside if page.keep[i]]) >= _NEARLY_ALL * kept:
        for index in inside:
            page.keep[index] = True


def _is_section(names: str, heading: Frame) -> bool:
    """Generators of manuals give a section an id or a level, and no class for its looks."""
    if "section" in names:
        if heading.element.matches(":is(section:not([class]), [class=section])[id] > *"):
            return True
    return _LEVELLED.match(names) is not None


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


def follow_records(page: Scored) -> None:
    """Where most entries of a series are kept whole, so are the rest."""
    boxes = page.layout.boxes
    series: dict[tuple[int, str], list[int]] = {}
    for box, name in enumerate(boxes.names):
        if 1 < boxes.ends[box] - boxes.starts[box] <= _MOST_BLOCKS_IN_A_RECORD:
            series.setdefault((boxes.parents[box], name), []).append(box)
    for members in series.values():
        if len(members) > 2:
            broken = [b for b in members if False in page.keep[boxes.starts[b] : boxes.ends[b]]]
            for box in broken if len(broken) < _MOST * len(members) else []:
                bar = SURELY_CHROME if len(broken) == 1 else _DOUBTFUL / 2
                if page.mean_score(boxes.starts[box], boxes.ends[box]) >= bar:
                    page.set(boxes.starts[box], boxes.ends[box], True)


def keep_flows(page: Scored) -> None:
    """Where an element's paragraphs are mostly kept, its first and last are no less a part of it."""
    names = page.layout.boxes.names
    flows: dict[int, list[int]] = {}
    for index, leaf in enumerate(page.leaves):
        if names[leaf].endswith("<p  "):  # It has no name, and no wrapper of its own.
            flows.setdefault(page.parent(index), []).append(index)
    for paragraphs in flows.values():
        dropped = [index for index in paragraphs if not page.keep[index]]
        for index in dropped if len(dropped) < _MOST * len(paragraphs) else []:
            is_prose = page.layout.blocks[index].linked < page.sizes[index] / 2
            page.keep[index] = is_prose and page.scores[index] >= _DOUBTFUL


def run_on(page: Scored) -> None:
    """The model doubts a text's last blocks. Keep what is announced, or goes on past an advert."""
    blocks, names = page.layout.blocks, page.layout.boxes.names
    last = -1
    for index, block in enumerate(blocks):
        if not page.keep[index] and last >= 0 and index - last <= 3 and not block.linked:
            announced = block.code is not None or blocks[last].text.rstrip("\0 ").endswith(
                (":", ",")
            )
            if announced and index == last + 1:
                page.keep[index] = page.scores[index] >= _DOUBTFUL / 2
            elif (
                page.parent(index) != page.parent(last) and page.scores[index] >= SURELY_CHROME / 3
            ):
                # A container with one block shares that block's box.
                own = names[page.leaves[index]]
                other = names[page.leaves[last]] + names[page.parent(last)]
                page.keep[index] = own.startswith("<p ") and own.count("<") > 2 and own == other
        if page.keep[index]:
            last = index


def keep_opening(page: Scored, headline: Frame | None) -> None:
    """A section right under the title, in the title's own container, is no part of a masthead."""
    if headline is None or headline.end + 1 >= len(page.keep):
        return
    heading, text = headline.end, headline.end + 1
    boxes, box = page.layout.boxes, page.parent(heading)
    if boxes.names[page.leaves[heading]].startswith("<h2") and boxes.starts[box] == headline.start:
        is_prose = (
            boxes.names[page.leaves[text]].startswith("<p ") and not page.layout.blocks[text].linked
        )
        if is_prose and boxes.ends[box] > text and page.scores[text] >= SURELY_CHROME:
            page.set(heading, text + 1, True)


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
            elif _is_in_plain_list(page, index, flow):
                bar = 0
            elif in_flow or (small and _is_caption(page, index)):
                bar = SURELY_CHROME
            elif after - before == 2 and not page.layout.blocks[index].linked:
                bar = _DOUBTFUL / 2
            else:
                bar = _DOUBTFUL if small and size <= _SHORT_LINE else KEEP_ABOVE
            page.keep[index] = score >= bar


def _is_in_plain_list(page: Scored, index: int, flow: int | None) -> bool:
    """An author's own list of links has no name, and no box around it."""
    boxes, box = page.layout.boxes, page.parent(index)
    return boxes.parents[box] == flow and boxes.names[box] in ("<ul  ", "<ol  ")


def _is_player(page: Scored, index: int) -> bool:
    return page.layout.boxes.names[page.leaves[index]].startswith(("<iframe", "<video", "<audio"))


def _is_caption(page: Scored, index: int) -> bool:
    return "caption" in page.layout.boxes.names[page.leaves[index]]


def drop_copies(page: Scored) -> None:
    """Pages write a part once for each width of screen, side by side. The first copy stays."""
    boxes = page.layout.boxes
    last_child = [-1] * len(boxes.names)
    for box, parent in enumerate(boxes.parents):
        if last_child[parent] >= 0 and _is_copy(page, box, last_child[parent]):
            first, start = boxes.starts[last_child[parent]], boxes.starts[box]
            for offset in range(boxes.ends[box] - start):
                page.keep[first + offset] = page.keep[first + offset] or page.keep[start + offset]
                page.keep[start + offset] = False
        else:
            last_child[parent] = box


def _is_copy(page: Scored, box: int, original: int) -> bool:
    boxes, blocks = page.layout.boxes, page.layout.blocks
    start, end, first = boxes.starts[box], boxes.ends[box], boxes.starts[original]
    if not (page.keep[start] or page.keep[end - 1]):
        return False
    if page.sizes[start] != page.sizes[first] or end - start != boxes.ends[original] - first:
        return False
    if boxes.names[box] == boxes.names[original]:
        return False
    # Only the outermost element's names count, and only those that the two do not share.
    own, other = (set(boxes.names[each].rpartition("<")[2].split()) for each in (box, original))
    if own & _IN_A_GRID or not _FOR_A_SCREEN.search(" ".join(own ^ other).lower()):
        return False
    texts = [block.plain for block in blocks[start:end]]
    return any(texts) and texts == [block.plain for block in blocks[first : first + end - start]]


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
