"""Give elements the tag that their ARIA role or their generator's class stands for."""

from typing import Final

from plainpage.conversion.repair.tree import Tree

_TABLE_PARTS: Final = {
    "rowgroup": "tbody",
    "row": "tr",
    "cell": "td",
    "gridcell": "td",
    "columnheader": "th",
    "rowheader": "th",
}
_CALLOUTS: Final = frozenset(
    {"admonition", "theme-admonition", "markdown-alert", "starlight-aside"}
)
_CALLOUT_TITLES: Final = frozenset(
    {"admonition-title", "markdown-alert-title", "starlight-aside__title"}
)


def apply_roles(tree: Tree) -> None:
    for element in tree.body.select("[role]"):
        role = element.attr("role")
        if element.tag not in ("div", "span", "p", "section"):
            continue
        if role == "heading":
            level = element.attr("aria-level")
            element.tag = f"h{level}" if level in tuple("123456") else "h2"
        elif role in ("table", "grid", "treegrid") and element.select_one("[role=row]"):
            element.tag = "table"
        elif role in _TABLE_PARTS and element.closest("table"):
            element.tag = _TABLE_PARTS[role]
    for callout in tree.with_class(_CALLOUTS):
        if callout.tag in ("div", "aside"):
            callout.tag = "blockquote"
    for title in tree.with_class(_CALLOUT_TITLES):
        if title.tag == "p":
            title.tag = "legend"
