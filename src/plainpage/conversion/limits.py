"""Refuse, before parsing, HTML that would cost far more than its size suggests.

The parser searches its stack of open elements for many tags, so its time grows with the number of
tags times their depth. Both limits are far above real pages.
"""

import re
from collections import defaultdict
from typing import Final

import numpy as np

from plainpage.errors import TooLarge

MAX_TAGS: Final = 2_000_000
MAX_NESTING: Final = 4096
# With fewer tags than this, even the worst nesting parses in a fraction of a second.
_ALWAYS_CHEAP: Final = 20_000

_TAG: Final = re.compile(
    r"<(?:!--.*?(?:-->|\Z)|(script|style|textarea)\b.*?(?:</\1|\Z)|(/?[a-z][^\s/<>]*))",
    re.I | re.S,
)
# Void elements, and those that the next one of their kind closes.
_NEVER_PILE_UP: Final = frozenset(
    "a area base body br button col colgroup dd dt embed form head hr html img input li link meta "
    "nobr optgroup option p param select source tbody tfoot thead track wbr".split()
)
_INLINE: Final = frozenset(
    "b big code em font i label s small span strike strong sub sup tt u".split()
)
_ROW_PARTS: Final = {"td": ("td", "th"), "th": ("td", "th"), "tr": ("tr",)}


def check_limits(html: str, source: bytes) -> None:
    """`source` is the same document as bytes, where counting is quickest."""
    tags = np.count_nonzero(np.frombuffer(source, np.uint8) == ord("<"))
    if tags > MAX_TAGS:
        raise TooLarge(f"The page has more than {MAX_TAGS:,} tags. Split it into smaller pages.")
    if tags > _ALWAYS_CHEAP and _nests_too_deep(html):
        raise TooLarge(f"The page leaves more than {MAX_NESTING:,} elements open. Close its tags.")


def _nests_too_deep(html: str) -> bool:
    """Follow the parser's stack roughly: what an end tag, a new row or a new cell would close."""
    stack: list[str] = []
    depths: defaultdict[str, list[int]] = defaultdict(lambda: [-1])

    def close(depth: int) -> None:
        while len(stack) > depth:
            depths[stack.pop()].pop()

    for match in _TAG.finditer(html):
        tag = match[2] or ""
        name = tag.lower().removeprefix("/")
        if not name or name in _NEVER_PILE_UP:
            continue
        if tag[0] == "/":
            depth = depths[name][-1]
            # An inline end tag cannot close a block that was opened after its start.
            if depth >= 0 and (name not in _INLINE or depth > depths["div"][-1]):
                close(depth)
            continue
        for sibling in _ROW_PARTS.get(name, ()):
            if depths[sibling][-1] > depths["table"][-1]:
                close(depths[sibling][-1])
        # A drawing's shapes close themselves.
        if depths["svg"][-1] < 0 or name in _INLINE or name in ("div", "g", "svg"):
            depths[name].append(len(stack))
            stack.append(name)
        if len(stack) > MAX_NESTING:
            return True
    return False
