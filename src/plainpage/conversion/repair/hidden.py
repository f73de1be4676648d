"""Find the text that a page hides, by attribute, class, style or rule."""

import re
from typing import Final

from turbohtml import Element, Node

from plainpage.conversion.repair.css import (
    Hiding,
    StyleSheet,
    background_in,
    blends_in,
    declarations,
    hiding_in,
)
from plainpage.conversion.repair.judge import Judge, classes_of
from plainpage.conversion.repair.looks import apply_look, keep_line_breaks
from plainpage.conversion.repair.tree import (
    ATOM_TAG,
    Tree,
    discard,
    neighbour,
    parent_element,
    shorten,
)

# Rules that match by tag, or match widely, each cost a pass over the tree.
MAX_SEARCHED_RULES: Final = 200
# Libraries hide these in style sheets that we don't fetch.
_SCREEN_READER_ONLY: Final = frozenset(
    "sr-only sr-text visually-hidden visuallyhidden screen-reader-text screen-reader-only "
    "screenreader-only element-invisible show-for-sr u-srOnly hidden-visually a-offscreen "
    "is-sr-only u-sr-only u-visually-hidden assistive-text govuk-visually-hidden usa-sr-only".split()
)
# Icon fonts, a carousel's copies of its slides, and links to edit or share a heading.
_NOT_TEXT: Final = frozenset(
    "material-icons material-icons-outlined material-symbols-outlined material-symbols-rounded "
    "slick-cloned swiper-slide-duplicate splide__slide--clone mw-editsection editsection "
    "headerlink hash-link anchorjs-link mw-jump-link skip-link skip-to-content".split()
)
# On a wider screen, or in another state.
_SHOWN_ELSEWHERE: Final = re.compile(
    r"(?:\b(?:sm|md|lg|xl|xxl)-|(?<!focus)(?<!focus-visible):!?)(?:block|flex|grid|inline|table|contents|not-sr-only)"
)
_AMOUNT: Final = re.compile(r"\D{0,4}\d[\d.,]{2,14}\D{0,4}")
_NOT_A_DIGIT: Final = re.compile(r"\D")
_LAST_NAME: Final = re.compile(r"([.#])([\w-]+)$")


def remove_hidden(tree: Tree) -> None:
    judge = Judge(tree)
    for element in tree.with_class(_NOT_TEXT):
        if (element.tag != ATOM_TAG and len(element.text) < 40) or "slide" in classes_of(element):
            element.extract()
    for element in tree.with_class(_SCREEN_READER_ONLY):
        if twin := _drawn_twin(element):
            discard(twin)
        elif not _is_needed(element) and not _SHOWN_ELSEWHERE.search(classes_of(element)):
            judge.hide(element, "position")
    for element in tree.with_class(["line-through"]):
        judge.hide(element, "s")
    for element in tree.with_class(("whitespace-pre-wrap", "whitespace-pre-line")):
        keep_line_breaks(element)
    _apply_style_attributes(tree, judge)
    sheet = tree.sheet
    for elements, hiding in _hidden_by_rules(tree, sheet):
        # A rule that blanks the page until it has loaded is lifted for all that it matches.
        if hiding in ("opacity", "visibility") and any(map(judge.cloaks_the_page, elements)):
            continue
        for element in elements:
            if _might_hold_text(element) and not _is_overridden(element, hiding, sheet):
                judge.hide(element, hiding)


def _apply_style_attributes(tree: Tree, judge: Judge) -> None:
    hidings: dict[str, Hiding | None] = {}
    grounds: dict[Node | None, str | None] = {}
    for element in tree.body.select("[hidden], [style], [popover], dialog"):
        style = element.attr("style") or ""
        if style not in hidings:
            hidings[style] = hiding_in(style)
        if element.attr("hidden") not in (None, "until-found") or _is_closed(element):
            judge.hide(element, "display")
        elif hiding := hidings[style]:
            judge.hide(element, hiding)
        elif "color" in style and _is_on_its_own_colour(element, style, grounds):
            judge.hide(element, "text")
        elif style:
            apply_look(element, style)
        shorten(element, "style", style)


def _is_on_its_own_colour(
    element: Element, style: str, grounds: dict[Node | None, str | None]
) -> bool:
    """`grounds` remembers each parent's background."""
    parent = parent_element(element)
    if parent not in grounds:
        around = (parent.attr("style") if parent else None) or ""
        grounds[parent] = background_in(declarations(around)) if "background" in around else None
    ground = grounds[parent]
    if ground is None or classes_of(element) or "background" in style:
        return False
    return blends_in(declarations(style), ground)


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


def _might_hold_text(element: Element) -> bool:
    # Sheets hide pictures until they load, and <noscript> because scripts are running.
    return element.tag not in ("img", "picture", "noscript") and any(element.stripped_strings)


def _is_overridden(element: Element, hiding: Hiding, sheet: StyleSheet) -> bool:
    return (
        hiding in declarations(element.attr("style") or "")
        or _SHOWN_ELSEWHERE.search(classes_of(element)) is not None
        or sheet.can_show(element, hiding)
    )


def _drawn_twin(spoken: Element) -> Element | None:
    """A price is drawn in pieces, without its point, beside the whole of it for screen readers."""
    text = spoken.text.strip()
    if not _AMOUNT.fullmatch(text):
        return None
    for twin in map(neighbour, (spoken.next_siblings, spoken.previous_siblings)):
        if twin is not None and twin.attr("aria-hidden") == "true":
            if _NOT_A_DIGIT.sub("", twin.text) == _NOT_A_DIGIT.sub("", text):
                return twin
    return None


def _is_needed(element: Element) -> bool:
    """Text for screen readers stays if it is a fraction's bar, a table's header, or all of a cell."""
    text = element.text.strip()
    if text in ("/", "+") or element.tag in ("thead", "tr", "th"):
        return True
    cell = element.closest("td, th, [role=cell]") if len(text) <= 20 else None
    return cell is not None and cell.text.strip() == text
