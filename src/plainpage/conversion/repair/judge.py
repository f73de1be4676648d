"""Whether something that is styled as hidden will be seen all the same, and its removal if not."""

import re
from itertools import islice
from typing import Final

from turbohtml import Element, Node, Text

from plainpage.conversion.repair.css import Hiding
from plainpage.conversion.repair.tree import Tree, discard, neighbour, parent_element

_ELEMENTS_IN_A_PAGE: Final = 150
_CONSENT: Final = "[class*=consent i], [class*=cookie i], [id*=cookie i], [class*=purpose]"
_VISIBLE_AGAIN: Final = (
    ":scope > :is([style*='visibility:visible'], [style*='visibility: visible'])"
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
_SHOW: Final = re.compile(r"(?:show|view|see|read|expand|more|details)\b", re.I)
_POINTERS: Final = ("aria-controls", "data-target", "data-bs-target", "popovertarget", "commandfor")


def classes_of(element: Element) -> str:
    return element.attr("class") or ""


class Judge:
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
            elif hiding == "s" and element.tag in ("li", "p", "td", "div", "a", "b", "strong"):
                element.wrap_children(Element("s"))
        elif self._will_be_seen(element, hiding):
            return
        elif element.tag in ("td", "th") and hiding != "display":
            element.clear()  # It still takes its column.
        elif hiding == "visibility" and (shown := element.select(_VISIBLE_AGAIN)):
            element.clear()
            element.extend(shown)
        else:
            discard(element)

    def _will_be_seen(self, element: Element, hiding: Hiding) -> bool:
        if element in self._tree.revealable or element is self._tree.body:
            return True
        if hiding == "position":
            return False
        if hiding in ("opacity", "visibility"):
            markers = " ".join([classes_of(element), *element.attrs])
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
        if _OPENS.search(f"{classes_of(element)} {name}"):
            return True
        if element.tag in ("span", "p"):
            return False
        opener = neighbour(element.previous_siblings)
        if opener is not None and (
            opener.matches("[aria-expanded], :has(> [aria-expanded])")
            or _OPENS.search(classes_of(opener))
            or _invites_a_click(opener)
        ):
            return True
        # One of several like panels in a set of tabs or slides.
        parent = parent_element(element)
        return (
            parent is not None
            and classes_of(element) != ""
            and _OPENS.search(classes_of(parent)) is not None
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
        elif _is_page_sized(element):
            share = 0.6
        else:
            return False
        self._page_length = self._page_length or _length(body)
        return _length(element) > share * self._page_length


def _is_page_sized(element: Element) -> bool:
    """On a short page a consent form can be most of the text, and is still no page."""
    if not next(islice(element.iter_elements(), _ELEMENTS_IN_A_PAGE, None), None):
        return False
    return element.tag == "div" and element.select_one(_CONSENT) is None


def _invites_a_click(opener: Element) -> bool:
    """A question or a "Show details" that stands right before what is hidden."""
    if opener.tag not in ("button", "a", "div", "dt") or len(opener) > 4:
        return False
    label = "".join(islice(opener.stripped_strings, 3))
    if _SHOW.match(label) and opener.matches("button, [onclick]"):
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
