"""The one walk over the tree, which turns it into a Layout.

The loop keeps its own stack, so no nesting can exhaust Python's. It runs for every node of every
page, which is why the commonest cases are written in it and not called from it.
"""

from collections.abc import Iterator
from typing import Final

from turbohtml import Element, Node, Text

from plainpage.conversion import controls
from plainpage.conversion.images import read_image, read_player
from plainpage.conversion.layout import (
    BOLD,
    CODE,
    ITALIC,
    LINK,
    LINK_SHIFT,
    LOWERED,
    MARK,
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

# What an element does. The loop relies on this order.
_INLINE, _STYLED, _ANCHOR, _BLOCK, _FRAMED, _SPECIAL, _IGNORED = range(7)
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
        _SPECIAL: f"audio br button hr iframe img input listing plaintext pre q rt video xmp {ATOM_TAG}",
        _IGNORED: "canvas datalist embed head link map meta noembed noframes rp script select "
        f"source style svg template textarea title track wbr {GONE_TAG}",
    }.items()
    for tag in tags.split()
}
_BREAK: Final = LineBreak()


def lay_out(tree: Tree, roots: list[Element]) -> Layout:
    walker = _Walker(tree)
    for root in roots:
        walker.walk(root)
        walker.end_block()
    return walker.finish()


class _Walker:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.frame = Frame("page", tree.body, 0, 0, 0, [])
        self.layout = Layout(self.frame)
        self.style = 0
        self.orphans: list[int] = []
        # The block under way.
        self.parts: list[str] = []
        self.marks: list[Mark] = []
        self.marked_style = 0
        self.linked = 0
        self.names = ""

    def walk(self, root: Element) -> None:
        blocks, parts, roles = self.layout.blocks, self.parts, _ROLES
        stack: list[tuple[Iterator[Node], Element, str, int, int, int, Frame]] = []
        children: Iterator[Node] = iter((root,))
        seam = False  # Whether a named inline element has just ended.
        while True:
            for node in children:
                if type(node) is Text:
                    text = node.data
                    if parts or not text.isspace():
                        if self.style != self.marked_style:
                            self.mark_style()
                        if self.style & LINK:
                            self.linked += len(text.strip())
                        parts.append(text)
                        seam = False
                elif type(node) is Element:
                    tag = node.tag
                    role = roles.get(tag, _INLINE)
                    if role >= _SPECIAL and (role == _IGNORED or self.read_special(node, tag)):
                        continue
                    stack_entry = (children, node, tag, role)
                    if role >= _BLOCK:
                        if parts and role != _SPECIAL:
                            self.end_block()
                    elif seam and parts:
                        seam = False
                        if not self.style & CODE and controls.stands_apart(parts[-1], node):
                            parts.append(" ")
                    stack.append((*stack_entry, len(blocks), self.style, self.frame))
                    children = iter(node)
                    if role == _ANCHOR:
                        if not self.open_link(node):
                            children = iter(())
                    elif role == _STYLED:
                        self.open_style(node, tag)
                    elif role == _FRAMED:
                        self.open_frame(node, tag)
                    break
            else:
                if not stack:
                    return
                children, node, tag, role, start, self.style, frame = stack.pop()
                if parts and (role == _BLOCK or role == _FRAMED):
                    self.end_block()
                if self.frame is not frame:
                    self.frame.end = len(blocks)
                    self.frame = frame
                if len(blocks) > start:
                    attr = node.attr
                    self.add_box(
                        start,
                        f"<{tag} {attr('class', '')} {attr('id', '')} {attr('role', '')} "
                        f"{attr('itemprop', '')} ",
                    )
                elif parts:
                    names = node.attr("class", "")
                    seam = seam or bool(names) or role == _ANCHOR or tag in controls.STANDALONE
                    if len(self.names) < 300:
                        self.names += f"<{tag} {names} "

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
        blocks, boxes = self.layout.blocks, self.layout.boxes
        index = len(blocks)
        block = Block(index, "".join(self.parts), self.marks, self.linked, code)
        blocks.append(block)
        self.frame.children.append(block)
        self.orphans.append(len(boxes.starts))
        boxes.starts.append(index)
        boxes.ends.append(index + 1)
        boxes.parents.append(len(boxes.parents))
        boxes.names.append(self.names)
        self.parts.clear()
        self.marks = []
        self.marked_style = self.linked = 0
        self.names = ""

    def add_box(self, start: int, name: str) -> None:
        boxes, orphans = self.layout.boxes, self.orphans
        starts = boxes.starts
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
        self.layout.links.append(href)
        self.style = self.style & ~LINK | len(self.layout.links) << LINK_SHIFT

    def open_style(self, element: Element, tag: str) -> None:
        if self.style & CODE and _STYLES[tag] & (BOLD | ITALIC):
            return  # Markdown would have to cut the code in pieces.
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
            self.frame = Frame(kind, element, parent.depth + 1, start, start, [])
            parent.children.append(self.frame)
            layout.frames.append(self.frame)
            if kind == "note":
                layout.notes[self.tree.note_numbers[element]] = self.frame

    def read_special(self, element: Element, tag: str) -> bool:
        """Read an element that has its own way; False leaves its children to the walk."""
        if tag == "img":
            self.read_image(element)
        elif tag == "br":
            self.read_break()
        elif tag == "button":
            return not controls.button_is_content(element, self.frame.kind, bool(self.parts))
        elif tag == "input":
            if element.attr("type") == "checkbox" and self.frame.kind == "item" and not self.parts:
                self.frame.ticked = element.attr("checked") is not None
        elif tag == ATOM_TAG:
            self.read_atom(self.tree.atoms[element])
        elif tag == "hr":
            self.end_block()
            index = len(self.layout.blocks)
            self.frame.children.append(Frame("rule", element, self.frame.depth, index, index, []))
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

    def read_image(self, element: Element) -> None:
        image = read_image(element)
        if isinstance(image, str):
            self.parts.append(image)
        elif image is not None:
            self.add_atom(image)
            if len(self.names) < 300:
                self.names += f"<img {element.attr('class', '')} "

    def read_break(self) -> None:
        if not self.parts:
            return
        after_break = bool(self.marks) and self.marks[-1] is _BREAK
        if after_break and self.parts[-2 if self.parts[-1].isspace() else -1] == MARK:
            self.end_block()
        else:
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
