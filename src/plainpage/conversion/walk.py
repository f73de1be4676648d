"""The one walk over the tree, which turns it into a Layout.

The loop keeps its own stack, so no nesting can exhaust Python's.
"""

from collections.abc import Iterator
from typing import Any, Final

from turbohtml import Element, Node, Text

from plainpage.conversion import controls
from plainpage.conversion.displays import Displays
from plainpage.conversion.images import read_image, read_player
from plainpage.conversion.layout import (
    BOLD,
    CODE,
    ITALIC,
    LINK,
    LINK_SHIFT,
    LOWERED,
    MARK,
    MOST_SCORED_BLOCKS,
    RAISED,
    STRUCK,
    Atom,
    Block,
    Formula,
    Frame,
    FrameKind,
    Layout,
    LineBreak,
    Mark,
)
from plainpage.conversion.repair.code import code_text
from plainpage.conversion.repair.tree import ATOM_TAG, GONE_TAG, NOTE_TAG, Tree

# Deeper frames are flattened, which bounds both the writer's recursion and its indentation.
MAX_FRAME_DEPTH: Final = 48
_MOST_INLINE_NAMES: Final = 300

# What an element does. The loop relies on this order.
_INLINE: Final = 0
_STYLED: Final = 1
_ANCHOR: Final = 2
_BLOCK: Final = 3
_FRAMED: Final = 4
_SPECIAL: Final = 5
_IGNORED: Final = 6

_STYLES: Final = {
    tag: style
    for style, tags in {
        BOLD: "b strong dt summary legend",
        ITALIC: "i em cite dfn var",
        STRUCK: "s del strike",
        RAISED: "sup",
        LOWERED: "sub",
        CODE: "code kbd samp tt",
    }.items()
    for tag in tags.split()
}
_FRAME_TAGS: Final[dict[FrameKind, str]] = {
    "list": "ul ol menu dir",
    "item": "li",
    "quote": "blockquote",
    "table": "table",
    "row": "tr",
    "cell": "td th",
    "heading": "h1 h2 h3 h4 h5 h6",
    "note": NOTE_TAG,
}
_FRAMES: Final = {tag: kind for kind, tags in _FRAME_TAGS.items() for tag in tags.split()}
_ROLES: Final = {
    tag: role
    for role, tags in {
        _STYLED: " ".join(_STYLES),
        _ANCHOR: "a",
        _BLOCK: "address article aside body caption center dd details dialog div dl fieldset "
        "figcaption figure footer form header hgroup html main nav p search section",
        _FRAMED: " ".join(_FRAMES) + " dt summary legend",
        _SPECIAL: "amp-img audio br button hr iframe img input listing plaintext pre q rt "
        f"select textarea video xmp {ATOM_TAG}",
        _IGNORED: "canvas clipboard-copy datalist embed head link map meta noembed noframes rp script "
        f"source style svg template title track wbr {GONE_TAG}",
    }.items()
    for tag in tags.split()
}
_BREAK: Final = LineBreak()
_NO_MARKS: Final[list[Mark]] = []
_NO_NODES: Final[Iterator[Node]] = iter(())


def lay_out(tree: Tree, roots: list[Element]) -> Layout:
    walker = _Walker(tree)
    for root in roots:
        walker.walk(root)
        walker.end_block()
    return walker.finish()


class _Open:
    """An element whose children are being read, and what to restore when they end.

    There is one for each depth, which the elements at that depth use in turn.
    """

    def __init__(self, element: Element, frame: Frame) -> None:
        self.element = element
        self.siblings: Iterator[Node] = _NO_NODES
        self.tag = ""
        self.role = self.start = self.style = 0
        self.frame = frame


class _Walker:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.frame: Frame = Frame("page", tree.body, 0, 0)
        self.layout = Layout(self.frame)
        self.blocks: list[Block] = self.layout.blocks
        self.boxes = self.layout.boxes
        self.style: int = 0
        self.orphans: list[int] = []
        self.seam = False  # Whether an inline element has just ended,
        self.named_seam = False  # and whether that had a name.
        self.closed = tree.body  # The inline element that ended last.
        self.displays = Displays(tree)
        # The block under way.
        self.parts: list[str] = []
        self.marks: list[Mark] = []
        self.marked_style = 0
        self.linked = 0
        self.names = ""

    def walk(self, root: Element) -> None:
        stack, depth = [_Open(root, self.frame)], 0
        children: Iterator[Any] = iter((root,))
        text_type, element_type = Text, Element
        while True:
            for node in children:
                kind = type(node)
                if kind is text_type:
                    self.read_text(node.data)
                elif kind is element_type and self.enter(node, stack[depth]):
                    stack[depth].siblings = children
                    children = iter(node)
                    depth += 1
                    if depth == len(stack):
                        stack.append(_Open(root, self.frame))
                    break
            else:
                if depth == 0:
                    return
                depth -= 1
                children = stack[depth].siblings
                self.leave(stack[depth])

    def read_text(self, text: str) -> None:
        if text and (self.parts or not text.isspace()):
            if self.seam and self.parts and text[0].isalnum() and not self.style & CODE:
                if self.displays.ends_a_word(self.parts[-1], self.closed):
                    self.parts.append(" ")
            if self.style != self.marked_style:
                self.mark_style()
            if self.style >> LINK_SHIFT:
                self.linked += len(text.strip())
            self.parts.append(text)
            self.seam = self.named_seam = False

    def enter(self, element: Element, opened: _Open) -> bool:
        """Whether its children are to be read."""
        tag = element.tag
        role = _ROLES.get(tag, _INLINE)
        if role >= _SPECIAL:
            if role == _IGNORED or self.read_special(element, tag):
                return False
        elif role >= _BLOCK:
            if self.parts:
                self.end_block()
        elif self.parts:
            if not self.style & CODE and self.needs_space(element):
                self.parts.append(" ")
            self.seam = False
        opened.element, opened.tag, opened.role = element, tag, role
        opened.start, opened.style, opened.frame = len(self.blocks), self.style, self.frame
        if role == _ANCHOR:
            return self.open_link(element)
        if role == _STYLED:
            self.open_style(element, tag)
        elif role == _FRAMED:
            self.open_frame(element, tag)
        return True

    def needs_space(self, element: Element) -> bool:
        before = self.parts[-1]
        if before[-1] == " ":
            return False
        if self.seam:
            if controls.stands_apart(before, element, self.named_seam, self.displays):
                return True
        elif element in self.tree.names and controls.starts_a_phrase(before, element):
            return True
        return self.displays.parts_words(before, self.closed if self.seam else None, element)

    def leave(self, opened: _Open) -> None:
        role = opened.role
        if self.parts and _BLOCK <= role <= _FRAMED:
            self.end_block()
        self.style = opened.style
        if self.frame is not opened.frame:
            self.frame.end = len(self.blocks)
            self.frame = opened.frame
        if len(self.blocks) > opened.start:
            names = self.tree.names.get(opened.element, "")
            self.add_box(opened.start, f"<{opened.tag} {names} ")
        elif self.parts:
            names = self.tree.names.get(opened.element, "")
            self.seam, self.closed = True, opened.element
            if names or role == _ANCHOR or opened.tag in controls.STANDALONE or "-" in opened.tag:
                self.named_seam = True
            if len(self.names) < _MOST_INLINE_NAMES:
                self.names = f"{self.names}<{opened.tag} {names} "

    def finish(self) -> Layout:
        self.frame.end = len(self.layout.blocks)
        if self.layout.blocks:
            self.add_box(0, "")
        return self.layout

    def mark_style(self) -> None:
        self.parts.append(MARK)
        self.marks.append(self.style)
        self.marked_style = self.style

    def add_atom(self, atom: Atom) -> None:
        if self.style != self.marked_style:
            self.mark_style()
        self.parts.append(MARK)
        self.marks.append(atom)

    def end_block(self, code: Element | None = None) -> None:
        if not self.parts:
            return
        blocks, boxes = self.blocks, self.boxes
        index = len(blocks)
        block = Block(index, "".join(self.parts), self.marks or _NO_MARKS, self.linked, code)
        blocks.append(block)
        self.frame.children.append(block)
        if index < MOST_SCORED_BLOCKS:
            self.orphans.append(len(boxes.starts))
            boxes.starts.append(index)
            boxes.ends.append(index + 1)
            boxes.parents.append(len(boxes.parents))
            boxes.names.append(self.names)
        self.parts.clear()
        if self.marks:
            self.marks = []
        self.marked_style = self.linked = 0
        self.names = ""

    def add_box(self, start: int, name: str) -> None:
        boxes, orphans = self.boxes, self.orphans
        starts = boxes.starts
        if len(self.blocks) > MOST_SCORED_BLOCKS:
            return
        if starts[-1] == start:
            boxes.names[-1] += name
            return
        box = len(starts)
        while orphans and starts[orphans[-1]] >= start:
            boxes.parents[orphans.pop()] = box
        orphans.append(box)
        starts.append(start)
        boxes.ends.append(boxes.ends[-1])
        boxes.parents.append(box)
        boxes.names.append(name)

    def open_link(self, anchor: Element) -> bool:
        """Start a link, and say whether its content is worth reading."""
        href = anchor.attr("href")
        if href is None:
            return True
        if "#" in href:
            in_heading = self.frame.kind == "heading"
            if controls.is_permalink(anchor, in_heading or not self.parts):
                return False
            if in_heading and href[0] == "#":
                return True
        self.start_link(href)
        return True

    def start_link(self, href: str) -> None:
        links = self.layout.links
        # Editors split one link in two, even in the middle of a word.
        goes_on = links and self.marked_style >> LINK_SHIFT == len(links) and links[-1] == href
        if not goes_on:
            links.append(href)
        self.style = self.style & ~LINK | len(links) << LINK_SHIFT

    def open_style(self, element: Element, tag: str) -> None:
        if self.style & CODE and _STYLES[tag] & (BOLD | ITALIC):
            return  # Markdown would have to cut the code in pieces.
        if self.style & self.marked_style & _STYLES[tag] & (RAISED | LOWERED):
            self.read_text("^" if tag == "sup" else "_")  # A style is on or off, and cannot nest.
        # Word processors wrap whole documents in a <b> that they switch off.
        if tag != "b" or "normal" not in (element.attr("style") or ""):
            self.style |= _STYLES[tag]

    def open_frame(self, element: Element, tag: str) -> None:
        kind = _FRAMES.get(tag)
        if kind is None:
            self.style |= _STYLES[tag]
            return
        parent, layout = self.frame, self.layout
        if parent.depth < MAX_FRAME_DEPTH or kind == "note":
            start = len(layout.blocks)
            self.frame = Frame(kind, element, parent.depth + 1, start)
            parent.children.append(self.frame)
            layout.frames.append(self.frame)
            if kind == "note":
                layout.notes[self.tree.note_numbers[element]] = self.frame

    def read_special(self, element: Element, tag: str) -> bool:
        """Read an element that has its own way; False leaves its children to the walk."""
        if tag in ("img", "amp-img"):
            self.read_image(element)
        elif tag == "br":
            self.read_break()
        elif tag == "button":
            return not controls.button_is_content(element, self.frame.kind, bool(self.parts))
        elif tag in ("input", "select", "textarea"):
            self.read_field(element, tag)
        elif tag == ATOM_TAG:
            self.read_atom(self.tree.atoms[element])
        elif tag == "hr":
            self.end_block()
            index = len(self.layout.blocks)
            self.frame.children.append(Frame("rule", element, self.frame.depth, index))
        elif tag in ("q", "rt"):
            opening, closing = "“”" if tag == "q" else "()"
            element.insert(0, Text(opening))
            element.append(Text(closing))
            return False
        elif tag in ("audio", "iframe", "video"):
            self.read_player(element)
        else:
            self.read_code(element)
        return True

    def read_field(self, field: Element, tag: str) -> None:
        """A form's fields are controls, unless they show something to be read or copied."""
        if field.attr("type") == "checkbox":
            is_sent = field.matches(":is([name], [value]):not([disabled])")  # So it is no task.
            if self.frame.kind == "item" and not self.parts and not is_sent:
                self.frame.ticked = field.attr("checked") is not None
        elif tag == "select":
            if self.parts and controls.is_mid_sentence(field):
                option = field.select_one("[selected]") or field.select_one("option")
                self.read_text(option.text if option else "")
        elif field.attr("readonly") is not None and tag == "textarea":
            self.read_code(field)
        elif field.attr("readonly") is not None and field.attr("type") in (None, "text", "url"):
            self.read_text(f" {field.attr('value', '')} ")

    def read_image(self, element: Element) -> None:
        image = read_image(element)
        if isinstance(image, str):
            self.parts.append(image)
        elif image is not None:
            self.add_atom(image)
            if len(self.names) < _MOST_INLINE_NAMES:
                self.names += f"<img {self.tree.names.get(element, '')} "

    def read_break(self) -> None:
        if not self.parts:
            return
        after_break = bool(self.marks) and self.marks[-1] is _BREAK
        if after_break and self.parts[-2 if self.parts[-1].isspace() else -1] == MARK:
            self.end_block()
        else:
            self.parts.append(" ")  # For whoever reads the text without its marks.
            self.add_atom(_BREAK)

    def read_atom(self, atom: Atom) -> None:
        if isinstance(atom, Formula) and atom.display:
            self.end_block()
            self.add_atom(atom)
            self.names = "<math "
            self.end_block()
        else:
            self.add_atom(atom)

    def read_player(self, element: Element) -> None:
        if player := read_player(element):
            self.end_block()
            outer = self.style
            self.start_link(player.source)
            self.mark_style()
            self.parts.append(player.label)
            self.names = f"<{element.tag} "
            self.end_block()
            self.style = outer

    def read_code(self, element: Element) -> None:
        self.end_block()
        if text := code_text(element):
            self.parts.append(text)
            self.names = f"<pre {element.attr('class', '')} "
            self.end_block(element)
