"""Put each tab's label at the top of its panel, since all the panels are written one after another."""

from collections.abc import Iterator
from itertools import islice
from typing import Final

from turbohtml import Element, Text

from plainpage.conversion.repair.tree import Tree

# For generators that pair them by order: the set's class, its labels, its panels.
_ORDERED_SETS: Final = {
    "tabbed-set": (
        ":scope > .tabbed-labels > label, :scope > label",
        ":scope > .tabbed-content > .tabbed-block, :scope > .tabbed-content:not(:has(> .tabbed-block))",
    ),
    "vp-code-group": (":scope > .tabs > label", ":scope > .blocks > *"),
    "sd-tab-set": (":scope > label", ":scope > .sd-tab-content"),
    "tab-set": (":scope > label", ":scope > .tab-content"),
}
_LINKED_SETS: Final = ("tabs", "nav-tabs", "tab-nav", "tabs-nav", "ui-tabs", "wc-tabs")
_TABS: Final = "[role=tab], a:is([data-toggle=tab], [data-bs-toggle=tab], [data-toggle=pill])"


def label_panels(tree: Tree) -> None:
    for tab, panel in [*_paired_by_class(tree), *_paired_by_role(tree), *_paired_by_link(tree)]:
        if panel in tree.revealable or panel is tab or tab in panel.ancestors:
            continue
        tree.revealable.add(panel)
        label = " ".join(tab.stripped_strings)
        if tab.closest("h1, h2, h3, h4, h5, h6") or tab.select_one("h2, h3, h4, p"):
            continue  # An accordion or a card, whose label is content where it stands.
        tab.clear()
        if label and next(panel.stripped_strings, "").lower() != label.lower():
            bold = Element("b", children=[Text(label)])
            panel.insert(0, Element("p", {"class": "tab-label"}, [bold]))


def _paired_by_class(tree: Tree) -> Iterator[tuple[Element, Element]]:
    for name, (labels, panels) in _ORDERED_SETS.items():
        for group in tree.with_class([name]):
            yield from zip(group.select(labels), group.select(panels), strict=False)


def _paired_by_link(tree: Tree) -> Iterator[tuple[Element, Element]]:
    """Older scripts make tabs of a list of links to the panels."""
    for bar in tree.with_class(_LINKED_SETS):
        links = bar.select(":scope > li > a[href^='#'], :scope > ul > li > a[href^='#']")
        panels = [tree.ids.get((link.attr("href") or "")[1:] or " ") for link in links]
        if len(links) > 1 and all(panel and panel.tag == "div" for panel in panels):
            yield from [(link, panel) for link, panel in zip(links, panels, strict=True) if panel]


def _paired_by_role(tree: Tree) -> Iterator[tuple[Element, Element]]:
    tabs = tree.body.select(_TABS)
    if not tabs:
        return
    labelled = {p.attr("aria-labelledby"): p for p in tree.body.select("[aria-labelledby]")}
    unpaired: dict[Element, list[Element]] = {}
    for tab in tabs:
        target = tab.attr("aria-controls") or tab.attr("data-bs-target") or tab.attr("href") or ""
        panel = tree.ids.get(target.removeprefix("#") or " ") or labelled.get(tab.attr("id") or " ")
        if panel is not None:
            yield tab, panel
        elif bar := tab.closest("[role=tablist]"):
            unpaired.setdefault(bar, []).append(tab)
    for bar, bar_tabs in unpaired.items():
        yield from zip(bar_tabs, _panels_after(bar, len(bar_tabs)), strict=False)


def _panels_after(bar: Element, count: int) -> list[Element]:
    """The panels that follow a tab bar closely, if there is one for each tab."""
    for node in islice(bar.following, 20):
        if isinstance(node, Element) and node.attr("role") == "tabpanel":
            siblings = [node, *islice(node.next_siblings, 3 * count)]
            panels = [
                s for s in siblings if isinstance(s, Element) and s.matches("[role=tabpanel]")
            ]
            return panels if len(panels) >= count else []
    return []
