"""Give elements the tag or the text that their role, their class or their icon stands for."""

import re
from contextlib import suppress
from typing import Final

from turbohtml import Element, Text

from plainpage.conversion.repair.tree import Tree, parent_element

_TABLE_PARTS: Final = {
    "rowgroup": "tbody",
    "row": "tr",
    "cell": "td",
    "gridcell": "td",
    "columnheader": "th",
    "rowheader": "th",
}
_LATEXML_TABLE_PARTS: Final = {"ltx_tabular": "table", "ltx_tr": "tr", "ltx_td": "td"}
_CALLOUTS: Final = frozenset(
    {"admonition", "admonitionblock", "theme-admonition", "markdown-alert", "starlight-aside"}
)
_DOCBOOK_CALLOUTS: Final = ("note", "tip", "important", "caution", "warning")
_CALLOUT_TITLES: Final = frozenset(
    {"admonition-title", "markdown-alert-title", "starlight-aside__title"}
)


_LONGEST_LABEL: Final = 30
_ICONS: Final = "svg, i, input[type=checkbox], [role=img], [class*=icon]"
_CROSSES_IN_LISTS: Final = (
    "li > :is(svg, i):first-child:is([class*=x], [class*=times], [class*=cross])"
)
_TICK: Final = re.compile(r"(?<![a-z])(?:check|tick|yes)(?:mark)?(?![a-z])")
_CROSS: Final = re.compile(r"(?<![a-z])(?:times|cross|xmark|close|x)(?![a-z])(?!-\d)")


def name_icons_in_cells(tree: Tree) -> None:
    """In a table of features, an icon is the whole answer."""
    for cell in list(tree.body.iter_elements("td")):
        icon = cell.select_one(_ICONS) if len(cell) else None
        if icon is None or cell.select_one("button, a[href], img") or len(cell.text) > 200:
            continue
        title = icon.select_one("title")
        if cell.text.strip() == (title.text.strip() if title else ""):
            label = (
                icon.attr("aria-label")
                or icon.attr("title")
                or (title.text if title else _sign(icon))
            )
            if 0 < len(label) <= _LONGEST_LABEL:
                icon.replace_with(Text(label))


def name_crosses_in_lists(tree: Tree) -> None:
    """Without its cross, a feature that a plan lacks reads as one that it has."""
    for icon in tree.body.select(_CROSSES_IN_LISTS):
        item = parent_element(icon)
        if _sign(icon) == "✗" and item is not None and item.text.strip():
            icon.replace_with(Text("✗ "))


def _sign(icon: Element) -> str:
    if icon.tag == "input":
        return "☐" if icon.attr("checked") is None else "☑"
    names = f"{icon.attr('class')} {icon.attr('data-icon')}".lower()
    return "✓" if _TICK.search(names) else "✗" if _CROSS.search(names) else ""


def _reveal_address(protected: Element) -> None:
    """Cloudflare writes an email address as hex, each byte xored with the first."""
    with suppress(ValueError):
        key, *rest = bytes.fromhex(protected.attr("data-cfemail") or "")
        address = bytes(byte ^ key for byte in rest).decode().replace("\0", "")
        protected.text = address
        if link := protected.closest("a[href*=email-protection]"):
            link.attrs["href"] = f"mailto:{address}"


def _is_plain_list(element: Element) -> bool:
    """Site builders also give the role to grids of cards."""
    item = element.select_one(":scope > [role=listitem]")
    return item is not None and item.select_one("img, h1, h2, h3, h4, h5, h6, p + p") is None


def apply_roles(tree: Tree) -> None:
    for element in tree.body.select("[role], span[data-as=p]"):
        role = element.attr("role")
        if element.tag == "a" and role in _TABLE_PARTS and element.closest("table"):
            element.wrap(Element(_TABLE_PARTS[role]))
        if element.tag not in ("div", "span", "p", "section") and "-" not in element.tag:
            continue
        if role is None:
            element.tag = "p"  # Mintlify's paragraphs.
        elif role == "img" and not element.text.strip():
            label = element.attr("aria-label") or ""
            if len(label) <= _LONGEST_LABEL and any(map(str.isdigit, label)):  # A rating, in stars.
                element.append(Text(f" {label} "))
        elif role == "heading":
            level = element.attr("aria-level")
            element.tag = f"h{level}" if level in tuple("123456") else "h2"
        elif role == "list" and _is_plain_list(element):
            element.tag = "ul"
            for item in element.select(":scope > [role=listitem]"):
                item.tag = "li"
        elif role in ("table", "grid", "treegrid") and element.select_one("[role=row]"):
            element.tag = "table"
        elif role in _TABLE_PARTS and element.closest("table"):
            element.tag = _TABLE_PARTS[role]
    for protected in tree.body.select("[data-cfemail]"):
        _reveal_address(protected)
    for footer in list(tree.body.iter_elements("tfoot")):
        if table := parent_element(footer):
            table.append(footer)  # Browsers show it last, wherever it was written.
    for layout in tree.with_class(("blockList", "blockListLast")):
        if layout.tag in ("ul", "li"):
            for element in (layout, *layout.select(":scope > li")):
                element.tag = "div"  # Javadoc lays a whole page out in lists.
    for name, tag in _LATEXML_TABLE_PARTS.items():
        for part in tree.with_class([name]):
            if part.tag == "span":
                part.tag = tag
    for callout in tree.with_class(_CALLOUTS):
        if callout.tag in ("div", "aside"):
            callout.tag = "blockquote"
            if callout.has_class("admonitionblock") and (table := callout.select_one("table")):
                table.attrs["role"] = "presentation"  # AsciiDoc sets the label beside the text.
    for box in tree.with_class(_DOCBOOK_CALLOUTS):
        # As a heading, its label would claim all the text after the box.
        if box.tag == "div" and (heading := box.select_one(":scope > h3.title:first-child")):
            box.tag, heading.tag = "blockquote", "legend"
    for title in tree.with_class(_CALLOUT_TITLES):
        if title.tag == "p":
            title.tag = "legend"
