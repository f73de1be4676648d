"""Remove text that a reader will never see, and spare what a reader can reveal."""

import re
from functools import cached_property

from turbohtml import Element, Node, Text

from plainpage.conversion.repair.css import Hiding, StyleSheet, declarations, hiding_in
from plainpage.conversion.repair.tree import ATOM_TAG, Tree, discard, neighbour, parent_element

# Each selector costs a pass over the tree.
MAX_SEARCHED_RULES = 200

# Libraries hide these in style sheets that we don't fetch.
_SCREEN_READER_ONLY = frozenset(
    "sr-only sr-text visually-hidden visuallyhidden screen-reader-text screen-reader-only "
    "screenreader-only element-invisible show-for-sr u-srOnly hidden-visually".split()
)
# Icon fonts, a carousel's copies of its slides, and links to edit or share a heading.
_NOT_TEXT = frozenset(
    "material-icons material-icons-outlined material-symbols-outlined material-symbols-rounded "
    "slick-cloned swiper-slide-duplicate splide__slide--clone mw-editsection editsection "
    "headerlink hash-link anchorjs-link mw-jump-link skip-link skip-to-content".split()
)
_OPENS = re.compile(
    r"(?<![a-z])(?:tabs?(?![a-z])|tab-?(?:pane|content|item)|tabbed|accord|collaps|toggle|faq|"
    r"answer|spoiler|slide|carousel|swiper|expand|disclosure|(?:read|show|see)[-_]?more|"
    r"full[-_]?(?:text|desc|content))|Tab(?![a-z])|Accordion|Collaps"
)
_FADES_IN = re.compile(
    r"fade|anim|reveal|appear|\bwow\b|\baos|\bsal\b|scroll|motion|transition|translate|gsap|lazy"
    r"|elementor-invisible|et[-_]waypoint|data-w-id|data-framer",
    re.I,
)
_SHOWN_ON_WIDE_SCREENS = re.compile(
    r"\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table|contents|not-sr-only)"
)
_KEEPS_LINE_BREAKS = ("pre", "pre-wrap", "pre-line", "break-spaces")


def remove_hidden(tree: Tree) -> None:
    judge = _Judge(tree)
    for element in tree.with_class(_NOT_TEXT):
        if (element.tag != ATOM_TAG and len(element.text) < 40) or "slide" in _names(element):
            element.extract()
    for element in tree.with_class(_SCREEN_READER_ONLY):
        if not _explains_an_icon(element) and not _SHOWN_ON_WIDE_SCREENS.search(_names(element)):
            judge.hide(element, "position")
    _apply_style_attributes(tree, judge)
    sheet = StyleSheet(tree.styles)
    for element, hiding in _hidden_by_rules(tree, sheet):
        if _might_hold_text(element) and not _is_overridden(element, hiding, sheet):
            judge.hide(element, hiding)


def _apply_style_attributes(tree: Tree, judge: "_Judge") -> None:
    hidings: dict[str, Hiding | None] = {}
    for element in tree.body.select("[hidden], [style]"):
        style = element.attr("style") or ""
        if style not in hidings:
            hidings[style] = hiding_in(style)
        if element.attr("hidden") not in (None, "until-found"):
            judge.hide(element, "display")
        elif hiding := hidings[style]:
            judge.hide(element, hiding)
        elif "line-through" in style and element.tag == "span":
            element.tag = "s"
        elif "white-space" in style:
            if declarations(style).get("white-space") in _KEEPS_LINE_BREAKS:
                _keep_line_breaks(element)


def _keep_line_breaks(element: Element) -> None:
    for node in list(element):
        if isinstance(node, Text) and "\n" in node.data.strip() and element.tag != "pre":
            lines = [part for line in node.data.split("\n") for part in (Element("br"), Text(line))]
            node.replace_with(*lines[1:])


def _hidden_by_rules(tree: Tree, sheet: StyleSheet) -> list[tuple[Element, Hiding]]:
    if not tree.styles:
        return []
    by_name: dict[str, Hiding] = {}
    searched: dict[Hiding, list[str]] = {}
    for selector, hiding in dict.fromkeys(sheet.hiding_rules(tree.classes)):
        if selector[0] in ".#" and selector[1:].replace("-", "_").isidentifier():
            by_name[selector] = hiding
        else:
            searched.setdefault(hiding, []).append(selector)
    found: list[tuple[Element, Hiding]] = []
    for name, hiding in by_name.items():
        if name[0] == "#" and name[1:] in tree.ids:
            found.append((tree.ids[name[1:]], hiding))
    classes = [name for name in by_name if name[0] == "."]
    if classes:
        few = len(classes) <= MAX_SEARCHED_RULES
        for element in tree.body.select(",".join(classes) if few else "[class]"):
            names = (f".{name}" for name in _names(element).split())
            found += [(element, by_name[name]) for name in names if name in by_name]
    for hiding, selectors in searched.items():
        matches = tree.body.select(",".join(selectors[:MAX_SEARCHED_RULES]))
        found += [(element, hiding) for element in matches]
    return found


def _names(element: Element) -> str:
    return element.attr("class") or ""


def _might_hold_text(element: Element) -> bool:
    # Sheets hide pictures until they load, and <noscript> because scripts are running.
    return element.tag not in ("img", "picture", "noscript") and any(element.stripped_strings)


def _is_overridden(element: Element, hiding: Hiding, sheet: StyleSheet) -> bool:
    return (
        hiding in declarations(element.attr("style") or "")
        or _SHOWN_ON_WIDE_SCREENS.search(_names(element)) is not None
        or sheet.can_show(element, hiding)
    )


def _explains_an_icon(element: Element) -> bool:
    """Whether a word or two for screen readers is all that a table cell says, beside its tick."""
    text = element.text.strip()
    cell = element.closest("td, th, [role=cell]") if len(text) <= 20 else None
    return cell is not None and cell.text.strip() == text


class _Judge:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def hide(self, element: Element, hiding: Hiding) -> None:
        if hiding == "text":
            _remove_inheriting_text(element)
        elif not self._will_be_seen(element, hiding):
            discard(element)

    def _will_be_seen(self, element: Element, hiding: Hiding) -> bool:
        if element in self._tree.revealable or element is self._tree.body:
            return True
        if hiding == "position":
            return False
        if hiding in ("opacity", "visibility"):
            markers = " ".join([_names(element), *element.attrs])
            if element.tag == "img" or _FADES_IN.search(markers):
                return True
        if not any(element.stripped_strings):
            return False
        return self._can_be_opened(element) or self._cloaks_the_page(element)

    def _can_be_opened(self, element: Element) -> bool:
        name = element.attr("id") or ""
        if element.attr("role") == "tabpanel" or (name and name in self._controlled):
            return True
        if element.attr("data-state") in ("closed", "inactive") or element.attr("x-show"):
            return True
        if _OPENS.search(f"{_names(element)} {name}"):
            return True
        if element.tag in ("span", "p"):
            return False
        opener = neighbour(element.previous_siblings)
        if opener is not None and (
            opener.matches("[aria-expanded], :has(> [aria-expanded])")
            or _OPENS.search(_names(opener))
        ):
            return True
        # One of several like panels in a set of tabs or slides.
        parent = parent_element(element)
        return (
            parent is not None
            and _names(element) != ""
            and _OPENS.search(_names(parent)) is not None
            and not parent.matches("[role=tabpanel], .tab-pane")
        )

    @cached_property
    def _controlled(self) -> set[str]:
        """The ids that some control on the page points at."""
        attributes = ("aria-controls", "data-target", "data-bs-target", "href")
        selector = "[aria-controls], [data-target], [data-bs-target], a[href^='#']"
        return {
            name.removeprefix("#")
            for control in self._tree.body.select(selector)
            for attribute in attributes
            for name in (control.attr(attribute) or "").split()
        }

    def _cloaks_the_page(self, element: Element) -> bool:
        """Whether this wraps the page's content, to hide it until scripts or fonts have loaded."""
        first, last = self._around_headlines
        if element not in first:
            return False
        return _length(element) > (0.15 if element in last else 0.5) * self._page_length

    @cached_property
    def _around_headlines(self) -> tuple[set[Node], set[Node]]:
        """The elements around the first <h1>, and around the last."""
        body = self._tree.body
        landmarks = body.select("h1") or body.select("main > *")
        if not landmarks:
            return set(), set()
        return set(landmarks[0].ancestors), set(landmarks[-1].ancestors)

    @cached_property
    def _page_length(self) -> int:
        return _length(self._tree.body)


def _length(element: Element) -> int:
    return sum(map(len, element.stripped_strings))


def _remove_inheriting_text(element: Element) -> None:
    """Children with a class or a font size may restore theirs: a common way to close up gaps."""
    pending = [element]
    while pending:
        for child in list(pending.pop()):
            if isinstance(child, Text):
                if not child.data.isspace():
                    child.extract()
            elif isinstance(child, Element) and not child.attr("class"):
                style = child.attr("style") or ""
                if "font" not in style and "color" not in style:
                    pending.append(child)
