"""Lists as editors write them: flat, with each item's depth and tick in its attributes."""

import re
from typing import Final

from turbohtml import Element

from plainpage.conversion.repair.tree import GONE_TAG, Tree, child_elements, discard, neighbour

_FLAT_ITEMS: Final = "li:is([data-list], [aria-level], [class*=ql-indent-], [class*=li-bullet-])"
_LEVEL_IN_CLASS: Final = re.compile(r"(?:ql-indent-|lst-kix_\w+-)([0-9])\b")
_WORD_LEVEL: Final = re.compile(r"mso-list:\s*l\d+ level([1-9])")
_WORD_MARKER: Final = "[style*='mso-list:Ignore' i], [style*='mso-list: Ignore' i]"
_COUNTING: Final = ("start", "reversed", "type", "style")
_COUNTED: Final = re.compile(r"(\d{1,8})[.)]")
_LETTERED: Final = re.compile(r"\(?(?:\w{1,5}[.)]|\d[\d.]+)")


def nest_flat_lists(tree: Tree) -> None:
    holders: dict[Element, None] = {}
    for item in tree.body.select(f"{_FLAT_ITEMS}, p[style*=mso-list]"):
        holder = _word_list(item) if item.tag == "p" else item.parent
        if isinstance(holder, Element) and holder.tag in ("ul", "ol"):
            holders[holder] = None
    open_lists: list[tuple[int, Element]] = []
    last = None
    for holder in holders:
        if not holder.matches(":is(ul, ol) *") and holder.select_one("ul, ol") is None:
            if last is None or neighbour(holder.previous_siblings) is not last:
                open_lists = []
            _deal_out(holder, open_lists)
            last = holder


def read_ticks(tree: Tree) -> None:
    """Notion and Confluence draw a task's box with a style sheet."""
    for box in tree.with_class(("checkbox-on", "checkbox-off")):
        if box.matches("li > :empty") and isinstance(item := box.parent, Element):
            _tick(item, box.has_class("checkbox-on"))
    for tasks in tree.with_class(["inline-task-list"]):
        for task in tasks.select(":scope > li"):
            _tick(task, task.has_class("checked"))


def _tick(item: Element, done: bool) -> None:
    item.insert(0, Element("input", {"type": "checkbox"} | ({"checked": ""} if done else {})))


def _word_list(paragraph: Element) -> Element | None:
    """A list of one item, for a paragraph that Word drew as one."""
    level = _WORD_LEVEL.search(paragraph.attr("style") or "")
    marker = paragraph.select_one(_WORD_MARKER)
    if level is None or marker is None or paragraph.parent is None:
        return None
    paragraph.tag, paragraph.attrs["aria-level"] = "li", level[1]
    number = _COUNTED.fullmatch(label := marker.text.strip())
    if number or not _LETTERED.fullmatch(label):
        discard(marker)
    return paragraph.wrap(Element("ol", {"start": number[1]}) if number else Element("ul"))


def _deal_out(holder: Element, open_lists: list[tuple[int, Element]]) -> None:
    """Move each item to the list for its depth, which an earlier holder may have opened."""
    items = [item for item in child_elements(holder) if item.tag != GONE_TAG]
    if any(item.tag != "li" for item in items):
        open_lists.clear()
        return
    for item in items:
        level, kind = _level(item, holder), item.attr("data-list")
        tag = holder.tag if kind is None else "ol" if kind == "ordered" else "ul"
        if kind in ("checked", "unchecked"):
            _tick(item, kind == "checked")
        while open_lists and (
            open_lists[-1][0] > level
            or (open_lists[-1][0] == level and open_lists[-1][1].tag != tag)
        ):
            open_lists.pop()
        if not open_lists or open_lists[-1][0] < level:
            own = Element(tag, _counting(holder) if item is items[0] else None)
            if open_lists:
                open_lists[-1][1].append(own)  # The writer gives it to the item before it.
            else:
                holder.insert_before(own)
            open_lists.append((level, own))
        open_lists[-1][1].append(item)


def _counting(holder: Element) -> dict[str, str]:
    return {name: value for name in _COUNTING if (value := holder.attr(name)) is not None}


def _level(item: Element, holder: Element) -> int:
    if in_class := _LEVEL_IN_CLASS.search(f"{item.attr('class')} {holder.attr('class')}"):
        return int(in_class[1])
    return max("123456789".find((item.attr("aria-level") or "1")[:1]), 0)
