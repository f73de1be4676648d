"""Rules for running text, which must lose neither its ends nor its middle."""

import re
from itertools import pairwise
from typing import Final

from plainpage.conversion.extract.scored import DOUBTFUL, KEEP_ABOVE, MOST, SURELY_CHROME, Scored
from plainpage.conversion.layout import Frame

_NEARLY_ALL: Final = 0.9
_LEVELLED: Final = re.compile(
    r"<\w+ (?:(?:ref)?sect\d|refnamediv|refsynopsisdiv|(?:sub)+section|chapter"
    r"|(?:appendix|unnumbered)\w*|[a-z]+-level-extent) "
)
_AMENDMENT: Final = re.compile(r"[\s\0]*(?:Correction|Clarification|CORRECTION|Korrektur)[\s\0]*:")
_ATTACHMENT: Final = " wp-block-file "
_SHORT_LINE: Final = 120
_MOST_BLOCKS_IN_A_HOLE: Final = 6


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


def keep_flows(page: Scored) -> None:
    """Where an element is mostly kept, its first and last paragraphs are no less a part of it."""
    boxes = page.layout.boxes
    flows: dict[int, list[int]] = {}
    for index, leaf in enumerate(page.leaves):
        # A plain paragraph has no name, and no wrapper of its own.
        if not page.keep[index] and boxes.names[leaf].endswith("<p  "):
            if (
                page.scores[index] >= DOUBTFUL
                and page.layout.blocks[index].linked < page.sizes[index] / 2
            ):
                flows.setdefault(page.parent(index), []).append(index)
    for box, doubted in flows.items():
        if page.mean_score(boxes.starts[box], boxes.ends[box]) > MOST:
            for index in doubted:
                page.keep[index] = True


def run_on(page: Scored) -> None:
    """The model doubts a text's last blocks. Keep what is announced, amends it, or goes on past an advert."""
    blocks, names = page.layout.blocks, page.layout.boxes.names
    last = -1
    for index, block in enumerate(blocks):
        is_near = not page.keep[index] and last >= 0 and index - last <= 3
        if is_near and (_AMENDMENT.match(block.text) or _ATTACHMENT in names[page.leaves[index]]):
            page.keep[index] = True
        elif is_near and not block.linked:
            announced = block.code is not None or blocks[last].text.rstrip("\0 ").endswith(
                (":", ",")
            )
            if announced and index == last + 1:
                page.keep[index] = page.scores[index] >= DOUBTFUL / 2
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
                bar = 0 if in_flow or after - before <= 3 else DOUBTFUL
            elif _is_in_plain_list(page, index, flow):
                bar = 0
            elif in_flow or (small and _is_caption(page, index)):
                bar = SURELY_CHROME
            elif after - before == 2 and not page.layout.blocks[index].linked:
                bar = DOUBTFUL / 2
            else:
                bar = DOUBTFUL if small and size <= _SHORT_LINE else KEEP_ABOVE
            page.keep[index] = score >= bar


def _is_in_plain_list(page: Scored, index: int, flow: int | None) -> bool:
    """An author's own list of links has no name, and no box around it."""
    boxes, box = page.layout.boxes, page.parent(index)
    return boxes.parents[box] == flow and boxes.names[box] in ("<ul  ", "<ol  ")


def _is_player(page: Scored, index: int) -> bool:
    return page.layout.boxes.names[page.leaves[index]].startswith(("<iframe", "<video", "<audio"))


def _is_caption(page: Scored, index: int) -> bool:
    return "caption" in page.layout.boxes.names[page.leaves[index]]
