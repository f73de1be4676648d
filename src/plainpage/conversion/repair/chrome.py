"""Empty what the markup itself says is chrome. The model need not spend time on it."""

import re
from itertools import islice
from typing import Final

from turbohtml import Element, Node

from plainpage.conversion.repair.tree import Tree

_CANDIDATES: Final = (
    "nav, footer, header, aside, dialog, input, [role], #footer, [id^=onetrust-], [id^=CybotCookie], "
    "a[accesskey]"
)
_CHROME_ANYWHERE: Final = ("alertdialog", "menu")
_CHROME_OUTSIDE_CONTENT: Final = frozenset(
    {"nav", "navigation", "dialog", "footer", "contentinfo", "banner"}
)
_AROUND_CONTENT: Final = "main, article, [role=main], blockquote, figure, li"
_MARKED_CONTENT: Final = "main, article, [role=main]"
_OF_THE_CONTENT: Final = "time, [rel=author], [role=doc-footnote], [role=note]"
# A missing end tag can let the content into any element.
_CONTENT: Final = "h1, main, [role=main], [role=tab], p:is(article > *, p + p + p + *)"
_SIGN_UP: Final = re.compile(r"newsletter|subscri|sign-?_?up|opt-?in\b|mailing|mc_embed", re.I)
_WIDGETS: Final = (
    "sharedaddy addtoany_share_save_container a2a_kit addthis_toolbox share-buttons share-bar "
    "social-share social-sharing cookie-banner cookie-consent cookie-notice cc-window jp-relatedposts"
).split()
_LONGEST_SIGN_UP: Final = 600


def remove_chrome(tree: Tree) -> None:
    headline = tree.body.select_one("h1")
    content_is_marked = headline is not None and headline.closest(_MARKED_CONTENT) is not None
    around_fields: set[Node] = set()
    for element in tree.body.select(_CANDIDATES):
        tag = element.tag
        if tag == "input":
            if "email" in f"{element.attr('type')} {element.attr('name')}".lower():
                _remove_sign_up(element, around_fields)
        elif tag == "a" and element.attr("accesskey") in ("n", "p", "u"):
            _remove_pager(element)
        elif len(element):
            is_beside = (
                content_is_marked and tag in ("header", "aside") and _is_beside_content(element)
            )
            if (is_beside or _is_landmark(element)) and element.select_one(_CONTENT) is None:
                element.clear()


def remove_widgets(tree: Tree) -> None:
    """Consent and share widgets that many sites embed under the same names."""
    for widget in tree.with_class(_WIDGETS):
        if len(widget.text) < _LONGEST_SIGN_UP * 4 and widget.select_one(_CONTENT) is None:
            widget.clear()


def _is_beside_content(element: Element) -> bool:
    return element.closest(_AROUND_CONTENT) is None and element.select_one(_OF_THE_CONTENT) is None


def _is_landmark(element: Element) -> bool:
    role = element.attr("role")
    if role in _CHROME_ANYWHERE or (element.attr("id") or "").startswith(("onetrust-", "Cybot")):
        return True
    # A manual's section on footers has that id too, but is no <div>.
    name = element.attr("id") if element.tag == "div" and not element.has_class("section") else None
    named = name == "footer" or not _CHROME_OUTSIDE_CONTENT.isdisjoint((role, element.tag))
    return named and element.closest(_AROUND_CONTENT) is None


def _remove_pager(link: Element) -> None:
    """Texinfo starts each section with a line such as "Next: Options, Up: Usage"."""
    line = link.parent
    if isinstance(line, Element) and line.tag == "p" and link.attr("rel") in ("next", "prev", "up"):
        if line.matches(".header > *, .nav-panel > *"):
            line.clear()


def _remove_sign_up(field: Element, judged: set[Node]) -> None:
    """The largest small box around an email field that is named as a sign-up."""
    boxes = [box for box in islice(field.ancestors, 7) if box not in judged]
    judged.update(boxes)
    for box in reversed(boxes):
        if isinstance(box, Element) and _SIGN_UP.search(f"{box.attr('class')} {box.attr('id')}"):
            is_small = len("".join(box.stripped_strings)) < _LONGEST_SIGN_UP
            if is_small and box.select_one(_CONTENT) is None and box.tag not in ("body", "html"):
                box.clear()
                return
