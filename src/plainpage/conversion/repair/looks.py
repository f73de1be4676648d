"""Inline styles that do a tag's work: emphasis, a line of its own, line breaks that count."""

import re
from typing import Final

from turbohtml import Element, Text

_LOOK: Final = re.compile(
    r"white-space:\s*(?P<breaks>pre|break-spaces)|display:\s*(?P<div>block)"
    r"|font-weight:\s*(?P<b>bold|[6-9]00)|font-style:\s*(?P<i>italic)"
)


def apply_look(element: Element, style: str) -> None:
    for match in _LOOK.finditer(style) if element.tag == "span" or "white-s" in style else ():
        look = match.lastgroup or ""
        if look == "breaks":
            tag = element.tag
            is_code = "monospace" in style if tag == "div" else tag == "code" and "block" in style
            if is_code and element.closest("pre") is None:
                element.tag = "pre"
            keep_line_breaks(element)
        elif element.tag == "span":
            element.tag = look
        elif look != "div" and element.tag in ("b", "i"):
            element.wrap_children(Element(look))


def keep_line_breaks(element: Element) -> None:
    """For its own text, and that of its inline children."""
    if element.closest("pre") is not None:
        return
    for holder in [element, *element.select(":scope > :is(span, p, b, i, a, strong, em)")]:
        for node in list(holder):
            if isinstance(node, Text) and "\n" in node.data and not node.data.isspace():
                lines = node.data.split("\n")
                node.replace_with(
                    *[part for line in lines for part in (Element("br"), Text(line))][1:]
                )
