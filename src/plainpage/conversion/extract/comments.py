"""Comments: chrome under an article, unless they are asked for, and content in a thread."""

import re
from typing import Final

from plainpage.conversion.extract.scored import Scored

_COMMENTS: Final = re.compile(
    r"(?<![a-z])(?:comments?|commentlist|kommentare?|disqus)(?![a-z])", re.I
)
_COMMENT_LIST: Final = re.compile(r"<ol comment-?list ")
_SHORTEST_ARTICLE: Final = 500
_NOT_A_COMMENT: Final = re.compile(r"<form|respond|reply|action|toolbar|avatar", re.I)
_POST: Final = re.compile("comment|post|message|reply", re.I)
_AUTHOR: Final = re.compile("author|user|poster|avatar", re.I)
_LONGEST_TITLE: Final = 150


def keep_replies(page: Scored) -> None:
    """Where the content is itself the first of a row of posts, the page is a thread."""
    boxes, keep = page.layout.boxes, page.keep
    kept = [index for index, is_kept in enumerate(keep) if is_kept]
    if not kept:
        return
    longest = max(kept, key=page.sizes.__getitem__)
    post = page.leaves[longest]
    for _ in range(4):
        parent, name = boxes.parents[post], _kind_of_box(boxes.names[post])
        if _POST.search(name) and parent != post:
            row = [
                box
                for box in range(post + 1, parent)
                if boxes.parents[box] == parent and _kind_of_box(boxes.names[box]) == name
            ]
            above = sum([page.sizes[index] for index in kept if index < boxes.starts[post]])
            if row and above < _LONGEST_TITLE and _is_signed(page, row[0]):
                for box in row:
                    for index in range(boxes.starts[box], boxes.ends[box]):
                        alike = page.templates[index] == page.templates[longest]
                        keep[index] |= alike or _is_writing(boxes.names[page.leaves[index]])
                return
        post = parent


def _kind_of_box(names: str) -> str:
    """The tag and first class of its outermost element."""
    return " ".join(names.rpartition("<")[2].split(" ")[:2])


def _is_signed(page: Scored, post: int) -> bool:
    """A post opens with its author. A teaser for another article opens with its title."""
    boxes = page.layout.boxes
    return _AUTHOR.search(boxes.names[page.leaves[boxes.starts[post]]]) is not None


def _is_writing(names: str) -> bool:
    return "<p  " in names or names.startswith("<pre ")


def drop_comments(page: Scored) -> None:
    """Long comments can outweigh their article. WordPress names the list that holds them."""
    boxes = page.layout.boxes
    for box, name in enumerate(boxes.names):
        start, end = boxes.starts[box], boxes.ends[box]
        if end - start > 2 and "<ol comment" in name and _COMMENT_LIST.search(name):
            above = zip(page.sizes[:start], page.keep[:start], strict=True)
            if sum([size for size, kept in above if kept]) > _SHORTEST_ARTICLE:
                page.set(start, end, False)
            return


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
