"""Small inline judgements: what is a control and not text, and where CSS would part two words."""

import re
from typing import Final

from turbohtml import Element, Text

from plainpage.conversion.displays import Displays
from plainpage.conversion.layout import FrameKind

STANDALONE: Final = frozenset({"button", "kbd", "label", "time"})
"""Inline elements that never end in the middle of a word."""

_PERMALINK_MARKS: Final = frozenset(
    {"#", "¶", "§", "🔗", "∞", "◆", "\uf0c1", "⚓", "⚓\ufe0e", "↩", "↩\ufe0e"}
)
_PERMALINK_WORDS: Final = re.compile(r"permalink|anchor|link to |direct link|section titled", re.I)
_OWN_LINE: Final = re.compile(
    r"(?:^|\s)(?:d-)?(?:block|flex|grid|inline-flex|badge|chip|pill)(?:\s|$)"
)
_GAP: Final = re.compile(r"(?:margin|padding)-right:\s*\.?[1-9]")
_CONTROL_WORDS: Final = re.compile(
    r"\W*(?:copy|copied|share|close|menu|more|edit|reply|save|print|(?:show|read|see|view) "
    r"(?:more|less|all))\b[\w ]{0,14}\W*$",
    re.I,
)


def is_permalink(anchor: Element, on_its_own: bool) -> bool:
    """Whether a link to a fragment is only a mark for copying the address."""
    text = anchor.text.strip()
    if text in _PERMALINK_MARKS:
        return True
    return (
        on_its_own
        and _PERMALINK_WORDS.match(text) is not None
        and any(word in (anchor.attr("class") or "") for word in ("anchor", "link"))
    )


def button_is_content(button: Element, frame: FrameKind, after_text: bool) -> bool:
    """Buttons are controls, but sites also use them for questions, headings and terms in prose."""
    text = button.text.strip()
    if not text:
        return button.select_one("img[alt]:not([alt=''])") is not None
    if after_text and is_mid_sentence(button):
        return True
    if _CONTROL_WORDS.match(text):
        return False
    if frame in ("heading", "cell") or text.endswith(("?", "\uff1f")) or len(text) > 60:
        return True
    if button.attr("aria-haspopup") not in (None, "false"):
        return False
    return button.matches(
        "[aria-expanded], [class*=accordion], [data-toggle=collapse], [data-bs-toggle=collapse], "
        "dt *, summary *, :has(h1, h2, h3, h4, h5, h6, p)"
    )


def is_mid_sentence(control: Element) -> bool:
    following = control.next_sibling
    return isinstance(following, Text) and not following.data.isspace()


def starts_a_phrase(before: str, element: Element) -> bool:
    """Whether a named element, written hard against plain text, is a subtitle or a line of its own."""
    if not before[-1].islower():
        return False
    text = next(element.strings, "")
    is_phrase = text.count(" ", 0, 80) > 1 or _OWN_LINE.search(element.attr("class") or "")
    return text[:1].isupper() and bool(is_phrase)


def _starts_after_capitals(before: str, after: str) -> bool:
    """As a product's name does after its brand."""
    return before[-2:-1].isupper() and before[-1].isupper() and after[1:2].islower()


def stands_apart(before: str, element: Element, named: bool, displays: Displays) -> bool:
    """Whether an element, written hard against another, is shown apart from it.

    Style sheets lay such neighbours out as cells or lines, and templates leave no space between
    them. Editors split words too, but seldom with `named` elements where the case changes.
    """
    first = next(element.strings, " ")
    left, right = before[-1], first[:1]
    if left.isspace() or not right or right.isspace():
        return False
    if named and (left.islower() or left in ":!?)%") and (right.isupper() or right.isdigit()):
        return True
    if named and right.isupper() and (left.isdigit() or _starts_after_capitals(before, first)):
        return True
    if named and left.isdigit() and len(first) == 2 and first.isdigit():
        return True  # Shops raise the cents, and leave out the point.
    if named and element.tag == "code" and left.isalnum() and (right.isalnum() or right == "-"):
        return (
            isinstance(element.previous_sibling, Element) and element.previous_sibling.tag == "code"
        )
    if (named and right in "$€£¥") or element.tag in STANDALONE:
        return left.isalnum()
    if not (right.isalnum() and (left.isalnum() or left in ".,:")):
        return False
    previous = element.previous_sibling
    if element.tag == "a" and isinstance(previous, Element) and previous.tag == "a":
        return previous.attr("href") != element.attr("href")
    # Single letters in a row are one word, set up for an animation.
    if len(before) == 1 and left.isalpha():
        return False
    if isinstance(previous, Element) and _GAP.search(previous.attr("style") or ""):
        return True
    return bool(_OWN_LINE.search(element.attr("class") or "")) or displays.is_in_a_row(element)
