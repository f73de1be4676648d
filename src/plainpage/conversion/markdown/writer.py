"""Write the kept blocks of a Layout, frame by frame.

Each frame gives *chunks*: whole Markdown blocks, which its parent indents, quotes or joins.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import Final, NamedTuple

from plainpage.conversion.invisible import one_line
from plainpage.conversion.layout import BOLD, MARK, Block, Frame, Layout, NoteReference
from plainpage.conversion.markdown.anchors import ids_of
from plainpage.conversion.markdown.code import code_span, fence, language_of
from plainpage.conversion.markdown.inline import InlineWriter
from plainpage.conversion.markdown.links import Targets
from plainpage.conversion.markdown.lists import indent, integer, write_list
from plainpage.conversion.markdown.tables import under_header, write_table
from plainpage.conversion.tables import holds_data
from plainpage.escaping import escape_line_starts, heading_line
from plainpage.options import Options
from plainpage.page import Anchor, PageWarning

# A heading whose end tag is missing swallows the paragraphs after it.
_LONGEST_HEADING: Final = 300
_SPANS_CUT: Final = PageWarning(
    "table_spans_cut",
    "A table's spanned cells were too large to repeat, so each is written once, where it starts.",
)


class Written(NamedTuple):
    markdown: str
    anchors: dict[str, Anchor]
    warnings: tuple[PageWarning, ...]


def write_markdown(
    layout: Layout, keep: Sequence[bool], options: Options, base: str | None, *, typeset: bool
) -> Written:
    targets = Targets(base, options)
    references = options.links == "reference"
    inline = InlineWriter(layout.links, targets, typeset=typeset, reference_links=references)
    writer = _Writer(layout, list(keep), inline)
    chunks = [*writer.page(), targets.definitions()]
    warnings = (_SPANS_CUT,) if writer.spans_cut else ()
    return Written("\n\n".join(filter(None, chunks)), writer.anchors, warnings)


class _Writer:
    def __init__(self, layout: Layout, keep: list[bool], inline: InlineWriter) -> None:
        self.anchors: dict[str, Anchor] = {}
        self.spans_cut = False
        self._layout = layout
        self._keep = keep
        self._inline = inline
        self._note_labels = self._keep_cited_notes()
        self._note_starts = {note.start for note in self._note_labels}
        self._kept_before = [0, *accumulate(keep)]
        self._waiting_notes: list[Frame] = []
        self._headings = 0

    def _keep_cited_notes(self) -> dict[Frame, int]:
        """A note stays if, and only if, something that stays refers to it."""
        notes, blocks = self._layout.notes, self._layout.blocks
        labels = self._inline.note_labels
        citing = [block for block in blocks if self._keep[block.index]] if notes else []
        for block in citing:
            for mark in block.marks:
                if isinstance(mark, NoteReference) and mark.number not in labels:
                    note = notes.get(mark.number)
                    if note is not None and note.end > note.start:
                        labels[mark.number] = len(labels) + 1
                        citing += blocks[note.start : note.end]
                        self._keep[note.start : note.end] = [True] * (note.end - note.start)
        return {notes[number]: label for number, label in labels.items()}

    def page(self) -> list[str]:
        chunks: list[str] = []
        for child in self._layout.root.children:
            self._add(chunks, child)
            # Markdown wants notes at the top level, so they wait for the end of their list.
            while self._waiting_notes:
                notes, self._waiting_notes = self._waiting_notes, []
                for note in notes:
                    text = indent("\n\n".join(self._chunks(note.children)), 4)
                    chunks.append(f"[^{self._note_labels[note]}]: {text}")
        return chunks

    def _chunks(self, children: list[Block | Frame]) -> list[str]:
        chunks: list[str] = []
        for child in children:
            self._add(chunks, child)
        return chunks

    def _holds_kept(self, frame: Frame) -> bool:
        return self._kept_before[frame.end] > self._kept_before[frame.start]

    def _add(self, chunks: list[str], child: Block | Frame) -> None:
        if isinstance(child, Block):
            if self._keep[child.index] and (chunk := self._block(child)):
                if chunk[0] != "!" or not chunks or chunk != chunks[-1]:
                    chunks.append(chunk)
        elif self._holds_kept(child):
            self._add_frame(chunks, child)
        elif child.kind == "rule" and chunks and chunks[-1] != "---":
            if child.start < len(self._keep) and self._keep[child.start]:
                chunks += [] if child.start in self._note_starts else ["---"]

    def _add_frame(self, chunks: list[str], frame: Frame) -> None:
        if frame.kind == "heading":
            chunks += self._heading(frame)
        elif frame.kind == "list":
            chunks += write_list(frame, self._chunks, chunks[-1] if chunks else "")
        elif frame.kind == "item":  # Outside any list, a browser still gives it a bullet.
            if text := "\n\n".join(self._chunks(frame.children)):
                chunks.append("- " + indent(text, 2))
        elif frame.kind == "quote":
            if text := "\n\n".join(self._chunks(frame.children)):
                chunks.append("\n".join(f"> {line}" if line else ">" for line in text.split("\n")))
        elif frame.kind == "table" and holds_data(frame, self._layout.blocks):
            table = self._table(frame)
            if chunks and table and (whole := under_header(chunks[-1], table[0])):
                chunks[-1], table = whole, table[1:]
            chunks += table
        elif frame in self._note_labels:
            self._waiting_notes.append(frame)
        else:
            for child in frame.children:
                self._add(chunks, child)

    def _block(self, block: Block) -> str:
        if block.code is not None:
            return fence(block.text, language_of(block.code))
        return escape_line_starts(self._inline.write(block, alone=True)).replace("\n", "  \n")

    def _heading(self, frame: Frame) -> list[str]:
        blocks = [b for b in self._layout.blocks[frame.start : frame.end] if self._keep[b.index]]
        whole = sum(len(block.text) for block in blocks[1:]) <= _LONGEST_HEADING
        if not whole or any(block.code is not None for block in blocks):
            first, *rest = frame.children
            if not isinstance(first, Block) or first.code is not None:
                return self._chunks(frame.children)
            return [*self._heading_line(frame, [first]), *self._chunks(rest)]
        return self._heading_line(frame, blocks)

    def _heading_line(self, frame: Frame, blocks: list[Block]) -> list[str]:
        alone = len(blocks) == 1
        lines = (self._inline.write(b, alone=alone, without=BOLD, relink=True) for b in blocks)
        text = " ".join(filter(None, lines)).replace("\n", " ")
        if not text:
            return []
        if names := ids_of(frame.element):
            words = one_line(" ".join(block.text for block in blocks).replace(MARK, ""))
            for name in names:
                self.anchors.setdefault(name, Anchor(words, self._headings))
        self._headings += 1
        return [heading_line(int(frame.element.tag[1]), text)]

    def _table(self, frame: Frame) -> list[str]:
        # The caption, and anything else that stands outside the cells.
        loose = [c for c in frame.children if isinstance(c, Block) or c.kind != "row"]
        for row in frame.children:
            if isinstance(row, Frame) and row.kind == "row":
                loose += [c for c in row.children if isinstance(c, Block) or c.kind != "cell"]
        chunks = self._chunks(loose)
        table = write_table(frame, lambda cell: "<br>".join(self._cell_lines(cell)))
        self.spans_cut |= table.spans_cut
        return [*chunks, table.markdown] if table.markdown else chunks

    def _cell_lines(self, frame: Frame, alone: bool = True) -> list[str]:
        """A cell has one line of Markdown, so what it holds is flattened."""
        lines: list[str] = []
        alone = alone and frame.end - frame.start == 1
        number = integer(frame.element.attr("start"), 1) - 1 if frame.kind == "list" else 0
        for child in frame.children:
            if isinstance(child, Block):
                lines += self._block_lines(child, alone) if self._keep[child.index] else []
            elif child in self._note_labels:
                self._waiting_notes.append(child)
            elif inner := self._cell_lines(child, alone):
                if child.kind == "item":
                    number += 1
                    inner[0] = (f"{number}. " if frame.element.tag == "ol" else "- ") + inner[0]
                lines += ["; ".join(inner)] if child.kind == "row" else inner
        return lines

    def _block_lines(self, block: Block, alone: bool) -> list[str]:
        if block.code is not None:
            return [code_span(line) for line in block.text.split("\n") if line.strip()]
        text = self._inline.write(block, alone=alone)
        return text.split("\n") if text else []
