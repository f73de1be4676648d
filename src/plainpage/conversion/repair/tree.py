"""The parsed page, with what the repair passes share and what they leave for the walk."""

from collections.abc import Iterator, Set
from functools import cached_property
from typing import Final, cast

import turbohtml
from turbohtml import Element, Node

from plainpage.conversion.layout import Atom

# No HTML can spell these names, so a page cannot forge them.
ATOM_TAG: Final = "#atom"
NOTE_TAG: Final = "#note"
GONE_TAG: Final = "#gone"


class Tree:
    def __init__(self, html: str) -> None:
        # Attached shadow roots, deeply nested, crash the parser; as templates they are safe.
        self.document = turbohtml.parse(
            html, positions=False, scripting=True, allow_declarative_shadow_roots=False
        )
        self.root = cast(Element, self.document.root)
        self.body = next(self.root.iter_elements("body"), self.root)
        # Parsed apart, as a browser that runs scripts has it, a broken <noscript> swallows nothing.
        for noscript in self.root.select("noscript"):
            content = turbohtml.parse_fragment(noscript.text, positions=False)
            noscript.clear()
            noscript.extend(list(content))
            if self.body is not self.root and noscript.matches("head > *"):
                self.body.insert(0, noscript)
        self.scripts = self.root.select("script")
        self.styles = self.root.select("style")
        self.atoms: dict[Element, Atom] = {}
        self.note_numbers: dict[Element, int] = {}
        self.revealable: set[Element] = set()
        """Elements that may be styled as hidden, but that a reader can open."""

    @cached_property
    def classes(self) -> set[str]:
        """Every class in use, so that a pass searches only for what is there."""
        values = cast(list[str], self.root.xpath("descendant-or-self::*/@class"))
        return set(" ".join(set(values)).split())

    @cached_property
    def ids(self) -> dict[str, Element]:
        named = reversed(self.body.select("[id], a[name]"))
        return {element.attr("id") or element.attr("name") or "": element for element in named}

    def with_class(self, names: Set[str]) -> list[Element]:
        present = names & self.classes
        return self.body.select(",".join(f".{name}" for name in present)) if present else []

    def make_atom(self, element: Element, atom: Atom) -> None:
        element.clear()
        element.tag = ATOM_TAG
        self.atoms[element] = atom


def discard(element: Element) -> None:
    """Empty an element where it stands, so that those who hold it find nothing in it."""
    element.clear()
    if element.tag != "template":
        element.tag = GONE_TAG


def child_elements(parent: Node) -> list[Element]:
    return [child for child in parent if isinstance(child, Element)]


def parent_element(node: Node) -> Element | None:
    parent = node.parent
    return parent if isinstance(parent, Element) else None


def neighbour(siblings: Iterator[Node]) -> Element | None:
    """The first of these siblings that is an element, unless text comes before it."""
    for sibling in siblings:
        if isinstance(sibling, Element):
            return sibling
        if isinstance(sibling, turbohtml.Text) and not sibling.data.isspace():
            return None
    return None
