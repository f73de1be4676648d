"""Rules for what repeats: posts, cards, entries, and copies of one part."""

import re
from typing import Final

from plainpage.conversion.extract.scored import DOUBTFUL, MOST, SURELY_CHROME, Scored

_MOST_BLOCKS_IN_A_RECORD: Final = 30
_FOR_A_SCREEN: Final = re.compile(r"hid(?:e|den)|none|mobile|desktop|tablet|phone|visible|show-for")
_IN_A_GRID: Final = frozenset({"td", "th"})


def follow_templates(page: Scored) -> None:
    """Where most posts or cards keep a part, the others keep theirs."""
    groups: dict[int, list[int]] = {}
    for index, template in enumerate(page.templates):
        groups.setdefault(template, []).append(index)
    for members in groups.values():
        kept = [index for index in members if page.keep[index]]
        if len(kept) >= 2 and len(members) > len(kept) >= MOST * len(members):
            for index in members:
                among = kept[0] < index < kept[-1]
                if page.scores[index] >= (SURELY_CHROME / 3 if among else DOUBTFUL / 2):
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
            for box in broken if len(broken) < MOST * len(members) else []:
                bar = SURELY_CHROME if len(broken) == 1 else DOUBTFUL / 2
                if page.mean_score(boxes.starts[box], boxes.ends[box]) >= bar:
                    page.set(boxes.starts[box], boxes.ends[box], True)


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
