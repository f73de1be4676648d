"""Remove text that a reader will never see, and spare what a reader can reveal."""

import re
from itertools import islice
from typing import Final

from turbohtml import Element, Node, Text

from plainpage.conversion.repair.css import Hiding, StyleSheet, declarations, hiding_in
from plainpage.conversion.repair.looks import apply_look, keep_line_breaks
from plainpage.conversion.repair.tree import ATOM_TAG, Tree, discard, neighbour, parent_element

# Rules that match by tag, or match widely, each cost a pass over the tree.
MAX_SEARCHED_RULES: Final = 200

# Libraries hide these in style sheets that we don't fetch.
_SCREEN_READER_ONLY: Final = frozenset(
    "sr-only sr-text visually-hidden visuallyhidden screen-reader-text screen-reader-only "
    "screenreader-only element-invisible show-for-sr u-srOnly hidden-visually a-offscreen "
    "is-sr-only u-sr-only u-visually-hidden assistive-text govuk-visually-hidden usa-sr-only".split()
)
_ELEMENTS_IN_A_PAGE: Final = 150
# Icon fonts, a carousel's copies of its slides, and links to edit or share a heading.
_NOT_TEXT: Final = frozenset(
    "material-icons material-icons-outlined material-symbols-outlined material-symbols-rounded "
    "slick-cloned swiper-slide-duplicate splide__slide--clone mw-editsection editsection "
    "headerlink hash-link anchorjs-link mw-jump-link skip-link skip-to-content".split()
)
_OPENS: Final = re.compile(
    r"(?<![a-z])(?:tabs?(?![a-z])|tab-?(?:pane|content|item)|tabbed|accord|collaps|toggle|faq|"
    r"answer|spoiler|slide|carousel|swiper|expand|disclosure|(?:read|show|see)?[-_]?more|"
    r"full[-_]?(?:text|desc|content))|Tab(?![a-z])|Accordion|Collaps"
)
_FADES_IN: Final = re.compile(
    r"fade|anim|reveal|appear|\bwow\b|\baos|\bsal\b|scroll|motion|transition|translate|gsap|lazy"
    r"|elementor-invisible|et[-_]waypoint|data-w-id|data-framer",
    re.I,
)
# On a wider screen, or in another state.
_SHOWN_ELSEWHERE: Final = re.compile(
    r"(?:\b(?:sm|md|lg|xl|xxl)-|:!?)(?:block|flex|grid|inline|table|contents|not-sr-only)"
)
_SHOW: Final = re.compile(r"(?:show|view|see|read|expand|more|details)\b", re.I)
_LAST_NAME: Final = re.compile(r"([.#])([\w-]+)$")
_POINTERS: Final = ("aria-controls", "data-target", "data-bs-target", "popovertarget", "commandfor")


def remove_hidden(tree: Tree) -> None:
    judge = _Judge(tree)
    for element in tree.with_class(_NOT_TEXT):
        if (element.tag != ATOM_TAG and len(element.text) < 40) or "slide" in _names(element):
            element.extract()
    for element in tree.with_class(_SCREEN_READER_ONLY):
        if not _explains_an_icon(element) and not _SHOWN_ELSEWHERE.search(_names(element)):
            judge.hide(element, "position")
    for element in tree.with_class(["line-through"]):
        judge.hide(element, "s")
    for element in tree.with_class(("whitespace-pre-wrap", "whitespace-pre-line")):
        keep_line_breaks(element)
    _apply_style_attributes(tree, judge)
    sheet = StyleSheet(tree.styles)
    for elements, hiding in _hidden_by_rules(tree, sheet):
        # A rule that blanks the page until it has loaded is lifted for all that it matches.
        if hiding in ("opacity", "visibility") and any(map(judge.cloaks_the_page, elements)):
            continue
        for element in elements:
            if _might_hold_text(element) and not _is_overridden(element, hiding, sheet):
                judge.hide(element, hiding)


def _apply_style_attributes(tree: Tree, judge: "_Judge") -> None:
    hidings: dict[str, Hiding | None] = {}
    for element in tree.body.select("[hidden], [style], [popover], dialog"):
        style = element.attr("style") or ""
        if style not in hidings:
            hidings[style] = hiding_in(style)
        if element.attr("hidden") not in (None, "until-found") or _is_closed(element):
            judge.hide(element, "display")
        elif hiding := hidings[style]:
            judge.hide(element, hiding)
        elif style:
            apply_look(element, style)


def _is_closed(element: Element) -> bool:
    return element.attr("popover") is not None or (
        element.tag == "dialog" and element.attr("open") is None
    )


def _hidden_by_rules(tree: Tree, sheet: StyleSheet) -> list[tuple[list[Element], Hiding]]:
    found: list[tuple[list[Element], Hiding]] = []
    searches = 0
    for selector, hiding in dict.fromkeys(sheet.hiding_rules(tree.by_class)):
        name = _LAST_NAME.search(selector)
        if name is None:
            searches += 1
            candidates = tree.body.select(selector) if searches <= MAX_SEARCHED_RULES else []
        elif name[1] == ".":
            candidates = tree.with_class([name[2]])
        else:
            candidates = [tree.ids[name[2]]] if name[2] in tree.ids else []
        if name is not None and name.start():
            searches += len(candidates) > 20
            within_bounds = len(candidates) <= 20 or searches <= MAX_SEARCHED_RULES
            candidates = [c for c in candidates if c.matches(selector)] if within_bounds else []
        found.append((candidates, hiding))
    return found


def _names(element: Element) -> str:
    return element.attr("class") or ""


def _might_hold_text(element: Element) -> bool:
    # Sheets hide pictures until they load, and <noscript> because scripts are running.
    return element.tag not in ("img", "picture", "noscript") and any(element.stripped_strings)


def _is_overridden(element: Element, hiding: Hiding, sheet: StyleSheet) -> bool:
    return (
        hiding in declarations(element.attr("style") or "")
        or _SHOWN_ELSEWHERE.search(_names(element)) is not None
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
        self._controlled: set[str] | None = None
        self._around_headlines: list[set[Node]] | None = None
        self._page_length = 0

    def hide(self, element: Element, hiding: Hiding) -> None:
        if hiding == "text":
            _remove_inheriting_text(element)
        elif hiding in ("s", "sup", "sub"):
            if element.tag == "span":
                element.tag = hiding
        elif self._will_be_seen(element, hiding):
            return
        elif element.tag in ("td", "th") and hiding != "display":
            element.clear()  # It still takes its column.
        else:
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
        return self._can_be_opened(element) or self.cloaks_the_page(element)

    def _can_be_opened(self, element: Element) -> bool:
        name = element.attr("id") or ""
        if element.attr("role") == "tabpanel" or (name and self._is_controlled(name)):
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
            or _invites_a_click(opener)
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

    def _is_controlled(self, name: str) -> bool:
        """Whether some control on the page points at this id."""
        if self._controlled is None:
            selector = ", ".join([*(f"[{attribute}]" for attribute in _POINTERS), "a[href^='#']"])
            self._controlled = {
                target.removeprefix("#")
                for control in self._tree.body.select(selector)
                for attribute in (*_POINTERS, "href")
                for target in (control.attr(attribute) or "").split()
            }
        return name in self._controlled

    def cloaks_the_page(self, element: Element) -> bool:
        """Whether this wraps the page's content, to hide it until scripts or fonts have loaded."""
        body = self._tree.body
        if self._around_headlines is None:
            marks = body.select("h1") or body.select("main > *") or [body]
            self._around_headlines = [set(marks[0].ancestors), set(marks[-1].ancestors)]
        first, last = self._around_headlines
        if element in first:
            share = 0.15 if element in last else 0.5
        elif next(islice(element.iter_elements(), _ELEMENTS_IN_A_PAGE, None), None):
            share = 0.6
        else:
            return False
        self._page_length = self._page_length or _length(body)
        return _length(element) > share * self._page_length


def _invites_a_click(opener: Element) -> bool:
    """A question or a "Show details" that stands right before what is hidden."""
    if opener.tag not in ("button", "div") or len(opener) > 4:
        return False
    label = "".join(islice(opener.stripped_strings, 3))
    if opener.tag == "button" and _SHOW.match(label):
        return True
    return label.endswith("?") and label == opener.text.strip()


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
