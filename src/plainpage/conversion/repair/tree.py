"""The parsed page, with what the repair passes share and what they leave for the walk."""

from collections.abc import Iterable, Iterator
from typing import Final, cast

import turbohtml
from turbohtml import Element, Node

from plainpage.conversion.layout import Atom
from plainpage.conversion.repair.css import StyleSheet

# No HTML can spell these names, so a page cannot forge them.
ATOM_TAG: Final = "#atom"
NOTE_TAG: Final = "#note"
GONE_TAG: Final = "#gone"
_LONGEST_VALUE: Final = 2000
_COLLECTED: Final = ("script", "style", "template", "meta", "noscript", "base")


class Tree:
    def __init__(self, html: str) -> None:
        # Attached shadow roots, deeply nested, crash the parser; as templates they are safe.
        self.document = turbohtml.parse(
            html, positions=False, scripting=True, allow_declarative_shadow_roots=False
        )
        self.root = cast(Element, self.document.root)
        self.body = next(self.root.iter_elements("body"), self.root)
        self.scripts: list[Element] = []
        self.styles: list[str] = []  # The sheets that apply on any screen.
        self.templates: list[Element] = []
        self.metas: list[Element] = []
        self.noscripts: list[Element] = []
        self.base: str | None = None
        self._collect(self.root)
        self.atoms: dict[Element, Atom] = {}
        self.note_numbers: dict[Element, int] = {}
        self.revealable: set[Element] = set()  # Styled as hidden, but a reader can open them.
        self.names: dict[Element, str] = {}  # Each element's classes, id and roles.
        self.by_class: dict[str, list[list[Element]]] = {}
        self._ids: dict[str, Element] | None = None
        self._sheet: StyleSheet | None = None

    def _collect(self, root: Element) -> None:
        for element in root.iter_elements(_COLLECTED):
            tag = element.tag
            if tag == "meta":
                self.metas.append(element)
            elif tag == "script":
                self.scripts.append(element)
            elif tag == "style":
                if (element.attr("media") or "all").lower() in ("all", "screen"):
                    self.styles.append(element.text)
            elif tag == "base":
                self.base = element.attr("href") if self.base is None else self.base
            else:
                (self.templates if tag == "template" else self.noscripts).append(element)
        # Parsed apart, as a browser that runs scripts has it, a broken <noscript> swallows nothing.
        for noscript in self.noscripts:
            content = turbohtml.parse_fragment(noscript.text, positions=False)
            noscript.clear()
            noscript.extend(list(content))
            if self.body is not self.root and noscript.parent is self.root[0]:
                self.body.insert(0, noscript)

    def index(self) -> None:
        """Read every element's names once, so that no pass has to search for a class."""
        for outer in (self.root, self.body):  # The searches below and after pass over these.
            for attribute in ("class", "id", "role", "style"):
                shorten(outer, attribute, outer.attr(attribute) or "")
        alike: dict[str, list[Element]] = {}
        for element in self.body.iter_elements(None, True):
            if classes := element.attr("class"):
                self.names[element] = classes
                shorten(element, "class", classes)
                if (elements := alike.get(classes)) is not None:
                    elements.append(element)
                    continue
                alike[classes] = elements = [element]
                for name in classes.split():
                    self.by_class.setdefault(name, []).append(elements)
        for attribute in ("id", "role", "itemprop"):
            for element in self.body.select(f"[{attribute}]"):
                shorten(element, attribute, name := element.attr(attribute) or "")
                self.names[element] = f"{self.names.get(element, '')} {name}"

    @property
    def ids(self) -> dict[str, Element]:
        if self._ids is None:
            named = reversed(self.body.select("[id], a[name]"))
            self._ids = {each.attr("id") or each.attr("name") or "": each for each in named}
        return self._ids

    @property
    def sheet(self) -> StyleSheet:
        if self._sheet is None:
            self._sheet = StyleSheet(self.styles)
        return self._sheet

    def with_class(self, names: Iterable[str]) -> list[Element]:
        found: dict[Element, None] = {}
        for name in names:
            if (groups := self.by_class.get(name)) is not None:
                for group in groups:
                    for element in group:
                        found[element] = None
        return list(found)

    def classes_with(self, words: tuple[str, ...]) -> list[str]:
        """The classes in use that have one of these words in them, in any case."""
        joined = " ".join(self.by_class).lower()
        used = [word for word in words if word in joined]
        return [n for n in self.by_class if any(word in n.lower() for word in used)] if used else []

    def make_atom(self, element: Element, atom: Atom) -> None:
        element.clear()
        element.tag = ATOM_TAG
        self.atoms[element] = atom


def shorten(element: Element, attribute: str, value: str) -> None:
    """Cut a very long value, since each descendant may have to look through it."""
    if len(value) > _LONGEST_VALUE:
        element.attrs[attribute] = value[:_LONGEST_VALUE]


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
