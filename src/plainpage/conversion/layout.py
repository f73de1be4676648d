"""A page reduced to what choosing and writing its content need.

The page is a sequence of *blocks*, runs of text that a browser would start on a new line. Two trees
stand over that sequence, each node covering a range of it:

- *frames* are what Markdown can say: lists, quotations, tables, headings and notes;
- *boxes* are all the elements that hold any block. The model reads their names.
"""

from dataclasses import dataclass, field
from typing import Final, Literal, NamedTuple

from turbohtml import Element

MARK: Final = "\0"
"""Stands in a block's text for each of its marks. The HTML parser never lets a NUL through."""

# A style is a set of these bits, plus a link's number (from 1) shifted above them.
BOLD: Final = 1
ITALIC: Final = 2
STRUCK: Final = 4
RAISED: Final = 8
LOWERED: Final = 16
CODE: Final = 32
LINK_SHIFT: Final = 6
LINK: Final = ~((1 << LINK_SHIFT) - 1)


class Formula(NamedTuple):
    tex: str
    display: bool


class NoteReference(NamedTuple):
    number: int


class Image(NamedTuple):
    source: str | None
    alt: str


class LineBreak(NamedTuple):
    pass


Atom = Formula | NoteReference | Image | LineBreak
Mark = int | Atom
"""A change of style, or a thing that stands in the text."""


@dataclass(slots=True)
class Block:
    index: int
    text: str
    marks: list[Mark]
    linked: int
    """How many of its characters are inside links."""
    code: Element | None = None
    """For preformatted text, the element that names its language."""

    @property
    def plain(self) -> str:
        return " ".join(self.text.replace(MARK, "").split())


FrameKind = Literal[
    "page", "list", "item", "quote", "table", "row", "cell", "heading", "note", "rule"
]


@dataclass(slots=True, eq=False)
class Frame:
    kind: FrameKind
    element: Element
    depth: int
    start: int
    end: int
    children: "list[Block | Frame]"
    ticked: bool | None = None
    """For an item with a checkbox, its state."""


@dataclass(slots=True)
class Boxes:
    """Columns, with children before their parents. Elements with equal ranges share one box.

    Each block has a box of its own, and the last box is the whole page.
    """

    starts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    """`<tag class id role` for each of the box's elements, innermost first."""


@dataclass(slots=True)
class Layout:
    root: Frame
    blocks: list[Block] = field(default_factory=list)
    boxes: Boxes = field(default_factory=Boxes)
    frames: list[Frame] = field(default_factory=list)
    """Every frame under the root, in the order in which they open."""
    links: list[str] = field(default_factory=list)
    notes: dict[int, Frame] = field(default_factory=dict)
