"""A page reduced to what choosing and writing its content need.

The page is a sequence of *blocks*, runs of text that a browser would start on a new line. Two trees
stand over that sequence, each node covering a range of it:

- *frames* are what Markdown can say: lists, quotations, tables, headings and notes;
- *boxes* are all the elements that hold any block. The model reads their names.
"""

from typing import Final, Literal

from turbohtml import Element

MARK: Final = "\0"
"""Stands in a block's text for each of its marks. The HTML parser never lets a NUL through."""

MOST_SCORED_BLOCKS: Final = 20_000
"""A page with more is a data set or a whole book. Its chrome is a speck, so all of it is kept."""

# A style is a set of these bits, plus a link's number (from 1) shifted above them.
BOLD: Final = 1
ITALIC: Final = 2
STRUCK: Final = 4
RAISED: Final = 8
LOWERED: Final = 16
CODE: Final = 32
LINK_SHIFT: Final = 6
LINK: Final = ~((1 << LINK_SHIFT) - 1)


# The constructors are written out because a dataclass's would stay interpreted when compiled.
class Formula:
    def __init__(self, tex: str, display: bool) -> None:
        self.tex = tex
        self.display = display


class NoteReference:
    def __init__(self, number: int) -> None:
        self.number = number


class Image:
    def __init__(self, source: str | None, alt: str) -> None:
        self.source = source
        self.alt = alt


class LineBreak:
    pass


Atom = Formula | NoteReference | Image | LineBreak
Mark = int | Atom
"""A change of style, or a thing that stands in the text."""


class Block:
    def __init__(
        self, index: int, text: str, marks: list[Mark], linked: int, code: Element | None
    ) -> None:
        self.index = index
        self.text = text
        self.marks = marks
        self.linked = linked  # How many of its characters are inside links.
        self.code = code  # For preformatted text, the element that names its language.

    @property
    def plain(self) -> str:
        return " ".join(self.text.replace(MARK, "").split())


FrameKind = Literal[
    "page", "list", "item", "quote", "table", "row", "cell", "heading", "note", "rule"
]


class Frame:
    def __init__(self, kind: FrameKind, element: Element, depth: int, start: int) -> None:
        self.kind: FrameKind = kind
        self.element = element
        self.depth = depth
        self.start = start
        self.end = start
        self.children: list[Block | Frame] = []
        self.ticked: bool | None = None  # For an item with a checkbox, its state.


class Boxes:
    """Columns, with children before their parents. Elements with equal ranges share one box.

    Each block has a box of its own, and the last box is the whole page. They serve only for
    scoring, and so stop after MOST_SCORED_BLOCKS.
    """

    def __init__(self) -> None:
        self.starts: list[int] = []
        self.ends: list[int] = []
        self.parents: list[int] = []
        self.names: list[str] = []  # `<tag class id` for each element, innermost first.


class Layout:
    def __init__(self, root: Frame) -> None:
        self.root = root
        self.blocks: list[Block] = []
        self.boxes = Boxes()
        self.frames: list[Frame] = []  # All under the root, in the order in which they open.
        self.links: list[str] = []
        self.notes: dict[int, Frame] = {}
