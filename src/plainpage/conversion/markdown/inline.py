"""One block's text and marks as one line or paragraph of Markdown."""

import re
from typing import Final

from plainpage.conversion.invisible import one_line
from plainpage.conversion.layout import (
    CODE,
    LINK,
    LINK_SHIFT,
    MARK,
    Atom,
    Block,
    Formula,
    Image,
    Mark,
    NoteReference,
)
from plainpage.conversion.markdown.links import Targets
from plainpage.conversion.markdown.math import find_formulas, write_formula
from plainpage.conversion.markdown.styles import MARKUP, Span, write_spans
from plainpage.escaping import escape_brackets, escape_inline

# These scripts have no spaces, so a line break in the source is none either.
_UNSPACED: Final = "[\u3001-\u30ff\u3400-\u9fff\uff01-\uff60]"
_BETWEEN_IDEOGRAPHS: Final = re.compile(f"\n(?<={_UNSPACED}\n)[ \t]*(?={_UNSPACED})")
_BREAKS: Final = re.compile(r" ?\n[ \n]*")


class InlineWriter:
    def __init__(
        self, hrefs: list[str], targets: Targets, *, typeset: bool, reference_links: bool
    ) -> None:
        self.note_labels: dict[int, int] = {}
        self._hrefs = hrefs
        self._targets = targets
        self._typeset = typeset
        self._reference_links = reference_links
        self._written: dict[int, str] = {}
        self._labelled: set[int] = set()

    def write(self, block: Block, *, alone: bool, without: int = 0, relink: bool = False) -> str:
        """Line breaks come back as newlines.

        `alone` says that the block has its paragraph to itself, and `without` is styles to leave
        out. A link around several blocks is written on the first with text, and where `relink` is.
        """
        text, marks = block.text, block.marks
        if "$" in text or "\\" in text:
            text, marks = find_formulas(text, marks, self._typeset)
        if "\n" in text and not text.isascii():
            text = _BETWEEN_IDEOGRAPHS.sub("", text)
        text = one_line(text)
        if not marks:
            return escape_inline(text, alone=alone, brackets=self._reference_links)
        spans = self._spans(text, marks, without, relink)
        markdown = write_spans(spans, self._written).strip()
        return _BREAKS.sub("\n", markdown) if "\n" in markdown else markdown

    def _spans(self, text: str, marks: list[Mark], without: int, relink: bool) -> list[Span]:
        escaped = escape_inline(text, alone=False, brackets=self._reference_links)
        segments = escaped.split(MARK)
        literal = segments if escaped is text else text.split(MARK)
        spans: list[Span] = [(segments[0], 0)] if segments[0] else []
        labelled: list[int] = []
        style = 0
        for index, mark in enumerate(marks, 1):
            if isinstance(mark, int):
                style = mark & ~without
                if (link := style & LINK) and not self._has_target(link, relink):
                    style &= ~LINK
            else:
                self._add_atom(spans, mark, style)
            segment = literal[index] if style & CODE else segments[index]
            if spans and segment[:1] == " " and spans[-1][0][-1] in " \n":
                segment = segment[1:]
            if segment:
                if style & LINK and segment != " ":
                    labelled.append(style & LINK)
                    segment = segment if style & CODE else escape_brackets(segment)
                spans.append((segment, style))
        self._labelled.update(labelled)
        return spans

    def _has_target(self, link: int, relink: bool) -> bool:
        if link not in self._written:
            self._written[link] = self._targets.link(self._hrefs[(link >> LINK_SHIFT) - 1]) or ""
        return bool(self._written[link]) and (relink or link not in self._labelled)

    def _add_atom(self, spans: list[Span], atom: Atom, style: int) -> None:
        style &= ~CODE
        if isinstance(atom, Image):
            markup = self._targets.image(atom)
            if markup and not markup.startswith("!["):
                space = "" if spans and spans[-1][0][-1] in " \n" else " "
                spans.append((f"{space}{markup} ", style))
                return
            style &= LINK
        elif isinstance(atom, Formula):
            markup = write_formula(atom)
        elif isinstance(atom, NoteReference):
            label = self.note_labels.get(atom.number)
            markup, style = f"[^{label}]" if label else "", 0
        else:
            spans.append(("\n", style))
            return
        if markup:
            spans.append((markup, style | MARKUP))
