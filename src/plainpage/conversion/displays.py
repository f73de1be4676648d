"""Where the page's own styles part two words that its HTML writes hard against each other."""

import re
from typing import Final

from turbohtml import Element

from plainpage.conversion.repair.css import declarations
from plainpage.conversion.repair.tree import Tree, parent_element

_DISPLAY: Final = re.compile(r"display\s*:\s*[bfgilt]")
_SUBJECT: Final = re.compile(r"(?:^|[\s>])([\w-]+)$|([.#][\w-]+)$")
_BLOCKS: Final = frozenset({"block", "flex", "grid", "list-item", "table", "table-cell"})
_ROWS: Final = frozenset({"flex", "grid", "inline-flex", "inline-grid"})
_NAMES_A_ROW: Final = re.compile(r"(?:^|[\s:])(?:d-|inline-)?(?:flex|grid)(?:[\s;]|$)")
# Each is tried at every such seam.
_MOST_RULES_PER_NAME: Final = 12
_MOST_CLASSES: Final = 12


class Displays:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._rules: dict[str, dict[str, str]] | None = None  # Most pages never ask.
        self._rows: dict[Element, bool] = {}

    def ends_a_word(self, before: str, closed: Element) -> bool:
        """Whether an element that has just ended with `before` has a line of its own."""
        return self._may_end_a_word(before) and self._is_block(closed)

    def parts_words(self, before: str, closed: Element | None, opened: Element) -> bool:
        if not self._may_end_a_word(before) or not next(opened.strings, "")[:1].isalnum():
            return False
        return self._is_block(opened) or (closed is not None and self._is_block(closed))

    def is_in_a_row(self, element: Element) -> bool:
        """Whether its parent lays children out as cells, by a class, a style or a rule."""
        parent = parent_element(element)
        if parent is None:
            return False
        if parent not in self._rows:
            is_named = _NAMES_A_ROW.search(f"{parent.attr('class')} {parent.attr('style')}")
            self._rows[parent] = bool(is_named or _ROWS & self._displays(parent))
        return self._rows[parent]

    def _may_end_a_word(self, before: str) -> bool:
        # A letter on its own is a drop capital, or one of a word that is set up for an animation.
        is_a_letter = before[-1].isalpha() and not before[-2:-1].isalnum() and len(before) <= 2
        return before[-1].isalnum() and not is_a_letter and bool(self._tree.styles)

    def _is_block(self, element: Element) -> bool:
        displays = self._displays(element)
        return bool(displays) and displays <= _BLOCKS

    def _displays(self, element: Element) -> set[str]:
        """What every rule that matches says, since we don't rank them."""
        if self._rules is None:
            self._rules = self._read_rules()
        classes = (element.attr("class") or "").split()[:_MOST_CLASSES]
        return {
            display
            for name in (element.tag, f"#{element.attr('id')}", *(f".{c}" for c in classes))
            for selector, display in self._rules.get(name, {}).items()
            if element.matches(selector)
        }

    def _read_rules(self) -> dict[str, dict[str, str]]:
        rules: dict[str, dict[str, str]] = {}
        for selectors, style in self._tree.sheet.rules(_DISPLAY, self._tree.by_class):
            display = declarations(style).get("display")
            for selector in selectors if display else ():
                if subject := _SUBJECT.search(selector):
                    alike = rules.setdefault(subject[1] or subject[2], {})
                    if len(alike) < _MOST_RULES_PER_NAME:
                        alike[selector] = display or ""
        return rules
