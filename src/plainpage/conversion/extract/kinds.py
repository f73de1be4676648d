"""What particular kinds of page need kept: a post's author, a product's price, a signature.

The model's labels mostly leave these out, though an agent wants them.
"""

import re
from itertools import pairwise
from typing import Final

from plainpage.conversion.extract.scored import Scored
from plainpage.conversion.layout import Frame

# Where every branch starts with a literal, the regex engine skips ahead to one of those.
_PRICE: Final = re.compile(r"\$|€|£|¥|₹|円|元|USD|EUR|GBP|CHF|kr\b|zł|n stock")
_DIGIT: Final = re.compile(r"\d")
_AUTHOR: Final = (
    "author",
    "username",
    "user-name",
    "creator",
    "nickname",
    "poster",
    "hnuser",
    "user-details",
    "user-info",
    "<a user ",
)
_TEASERS: Final = re.compile("related|recommend|upsell|cross-?sell|similar")
_POST: Final = re.compile(r"post|message|comment|answer|question|reply|topic", re.I)
_NOTICE: Final = re.compile(
    r"[\s\0]*(?:(?:(?:Story|Article) continues (?:below|after)[\w ]{0,20}|Advertisement|ADVERTISEMENT"
    r"|Anzeige|Click to expand\.*)[\s\0]*$"
    r"|(?P<control>Share|Read [Mm]ore|READ MORE|Learn [Mm]ore)[\s\0]*$"
    r"|(?P<teaser>READ MORE|Read [Mm]ore|RELATED|ALSO READ):)"
)
_IS_A_LABEL: Final = re.compile(r"<(?:h[1-6]|dt|summary) |tab-label")
_REFERENCE_GENERATORS: Final = ("rustdoc", "javadoc", "pdoc", "exdoc", "dartdoc")
_MOST_TEXT_ABOVE_WARES: Final = 800
_LONGEST_LINE: Final = 60
_NEAR: Final = 8


def keep_authors_and_prices(page: Scored, headline: Frame | None) -> None:
    names, blocks = page.layout.boxes.names, page.layout.blocks
    posts: dict[int, int] = {}
    for index in _short_lines_near_content(page):
        if not page.keep[index] and _is_price(blocks[index].text):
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
    names = names.lower()
    return any(word in names for word in _AUTHOR)


def _short_lines_near_content(page: Scored) -> list[int]:
    lines: list[int] = []
    checked = 0
    for kept, is_kept in enumerate(page.keep):
        if is_kept:
            end = min(kept + _NEAR, len(page.keep))
            for index in range(max(checked, kept - 2 * _NEAR), end):
                if 0 < page.sizes[index] <= _LONGEST_LINE:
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
        if end - start > min(most_blocks, 200) or _TEASERS.search(boxes.names[box]):
            return None
        if any(
            kept and size
            for kept, size in zip(page.keep[start:end], page.sizes[start:end], strict=True)
        ):
            return box
    return None


def keep_wares(page: Scored, headline: Frame | None, is_product: bool) -> None:
    """A product's own price, and on a shop's shelf the cards, though its prose looks more like content."""
    blocks, boxes = page.layout.blocks, page.layout.boxes
    start = headline.end if headline else 0
    prose, prices = 0.0, list[int]()
    for index in range(start, len(blocks)):
        prose += page.sizes[index] if page.keep[index] else 0
        if prose > _MOST_TEXT_ABOVE_WARES and (not prices or index > prices[-1] + 4 * _NEAR):
            break
        if page.sizes[index] <= _LONGEST_LINE and _is_price(blocks[index].text):
            prices.append(index)
    if is_product:
        if prices and prices[0] < start + 4 * _NEAR:
            page.keep[prices[0]] = True
    elif headline and len(prices) >= _NEAR and not any(page.keep[index] for index in prices):
        for index, following in pairwise([*prices, len(blocks)]):
            card = page.parent(index)
            while boxes.ends[card] - boxes.starts[card] < 3 and boxes.parents[card] != card:
                card = boxes.parents[card]
            if boxes.ends[card] - boxes.starts[card] <= 2 * _NEAR and following - index < 4 * _NEAR:
                for part in range(boxes.starts[card], boxes.ends[card]):
                    page.keep[part] = (
                        page.keep[part] or part == index or blocks[part].linked > _NEAR
                    )


def _is_price(text: str) -> bool:
    return _PRICE.search(text) is not None and _DIGIT.search(text) is not None


def drop_notices(page: Scored) -> None:
    """Lines that publishers put between paragraphs, dressed as paragraphs."""
    for block in page.layout.blocks:
        if page.keep[block.index] and page.sizes[block.index] < 200 and block.code is None:
            notice = _NOTICE.match(block.text)
            names = page.layout.boxes.names[page.leaves[block.index]]
            if notice is None or "<t" in names or "<li" in names:
                continue
            if notice["control"]:
                page.keep[block.index] = bool(block.linked) or _IS_A_LABEL.search(names) is not None
            else:
                page.keep[block.index] = bool(notice["teaser"]) and not block.linked


def keep_reference(page: Scored, generators: list[str]) -> None:
    """An API reference's signatures are mostly links, so they look like menus, and are not."""
    if any(name.lower().startswith(_REFERENCE_GENERATORS) for name in generators):
        boxes = page.layout.boxes
        for box, name in enumerate(boxes.names):
            if "<main " in name:
                page.set(boxes.starts[box], boxes.ends[box], True)
