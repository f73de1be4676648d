"""What particular kinds of page need kept: a post's author, a product's price, readers' comments.

The model's labels mostly leave these out, though an agent wants them.
"""

import re
from typing import Final

from plainpage.conversion.extract.structures import Scored
from plainpage.conversion.layout import Frame

_PRICE: Final = re.compile(r"[$€£¥₹円元]|USD|EUR|GBP|CHF|kr\b|zł|n stock")
_DIGIT: Final = re.compile(r"\d")
_AUTHOR: Final = re.compile(r"author|user-?name|creator|nickname|poster|hnuser|user-details")
_POST: Final = re.compile(r"post|message|comment|answer|question|reply|topic", re.I)
_COMMENTS: Final = re.compile(
    r"(?<![a-z])(?:comments?|commentlist|kommentare?|disqus)(?![a-z])", re.I
)
_NOT_A_COMMENT: Final = re.compile(r"<form|respond|reply|action|toolbar|avatar", re.I)
_LONGEST_LINE: Final = 60
_NEAR: Final = 8


def keep_authors_and_prices(page: Scored, headline: Frame | None) -> None:
    names, blocks = page.layout.boxes.names, page.layout.blocks
    posts: dict[int, int] = {}
    for index in _short_lines_near_content(page):
        if _PRICE.search(blocks[index].text) and _DIGIT.search(blocks[index].text):
            under_title = headline is not None and 0 <= index - headline.end < _NEAR
            page.keep[index] = under_title or _enclosing_content(page, index, 3 * _NEAR) is not None
        elif blocks[index].linked and _names_an_author(page, index):
            post = _enclosing_content(page, index, len(blocks) // 2 + _NEAR)
            if post is not None:
                posts.setdefault(post, index)
    # One author is a byline, which has its own field.
    if sum(_POST.search(names[post]) is not None for post in posts) > 1:
        for index in posts.values():
            page.keep[index] = True


def _names_an_author(page: Scored, index: int) -> bool:
    boxes, parent = page.layout.boxes, page.parent(index)
    names = boxes.names[page.leaves[index]]
    if boxes.ends[parent] - boxes.starts[parent] <= 3 and page.sizes[index] <= 30:
        names += boxes.names[parent]
    return _AUTHOR.search(names.lower()) is not None


def _short_lines_near_content(page: Scored) -> list[int]:
    lines: list[int] = []
    checked = 0
    for kept, is_kept in enumerate(page.keep):
        if is_kept:
            end = min(kept + _NEAR, len(page.keep))
            for index in range(max(checked, kept - 2 * _NEAR), end):
                if not page.keep[index] and 0 < page.sizes[index] <= _LONGEST_LINE:
                    lines.append(index)
            checked = end
    return lines


def _enclosing_content(page: Scored, index: int, most_blocks: int) -> int | None:
    """The smallest box around a block that has kept text in it, if it is a small one."""
    boxes = page.layout.boxes
    box = page.leaves[index]
    for _ in range(5):
        box = boxes.parents[box]
        start, end = boxes.starts[box], boxes.ends[box]
        if end - start > min(most_blocks, 200):
            return None
        if any(
            kept and size
            for kept, size in zip(page.keep[start:end], page.sizes[start:end], strict=True)
        ):
            return box
    return None


def keep_comments(page: Scored) -> None:
    boxes = page.layout.boxes
    first = page.keep.index(True) if True in page.keep else 0
    # Parents come last, so going backwards each box knows about those around it.
    inside = [False] * len(boxes.names)
    for box in reversed(range(len(boxes.names))):
        name = boxes.names[box]
        if boxes.starts[box] > first and not (
            inside[boxes.parents[box]] and _is_furniture(page, box)
        ):
            is_group = boxes.ends[box] - boxes.starts[box] > 1
            named = _COMMENTS.search(name) and not _is_furniture(page, box)
            inside[box] = inside[boxes.parents[box]] or bool(
                named and (is_group or not page.layout.blocks[boxes.starts[box]].linked)
            )
    for index, leaf in enumerate(page.leaves):
        if inside[leaf] and page.sizes[index]:
            page.keep[index] = True


def _is_furniture(page: Scored, box: int) -> bool:
    """The form for a new comment, or a comment's buttons."""
    boxes = page.layout.boxes
    name = boxes.names[box]
    if "<form" in name or "respond" in name:
        return True
    short = (
        sum(page.sizes[boxes.starts[box] : min(boxes.ends[box], boxes.starts[box] + 20)], 0.0) < 25
    )
    return short and _NOT_A_COMMENT.search(name) is not None
