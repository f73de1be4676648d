"""Where a block that is too large can be cut, and what keeps each side valid Markdown."""

import re
from typing import NamedTuple

from plainpage import gfm

# How good a place is.
BETWEEN_BLOCKS, BETWEEN_LINES, BETWEEN_SENTENCES, BETWEEN_WORDS = range(4)

_FENCE = re.compile(r"`{3,}|~{3,}")
_ITEM_MARKER = re.compile(r"[ \t]*(?:[-+*]|\d+[.)])(?: {1,4}(?! )| ?)")
# What follows must be a letter, which cannot start a block as `-` or `1.` could.
_GAP = re.compile(r"(?:(?P<stop>[.!?;] +|[。！？；])| +|[、，])(?=[^\W\d_])")
_INLINE = ("Emphasis", "Strong", "Strikethrough", "Link", "Image")
_NEW_LINE = re.compile(r"\n")


class Cut(NamedTuple):
    position: int
    rank: int
    close: str = ""
    """Ends what stands before the cut."""
    reopen: str = ""
    """Starts what stands after it."""
    raw_close: str = ""
    raw_reopen: str = ""
    """The same, for a cut that is forced anywhere from here to the next."""


class _Finder:
    def __init__(self, text: str, offset: int) -> None:
        self.cuts: list[Cut] = []
        self._text, self._offset = text, offset
        self._markers: list[str] = []  # Of the quotations, items and notes that are open.
        self._header = ""
        self._column = self._inline = 0

    def find(self) -> None:
        position = gfm.Positions(self._text)
        for edge, name, value, first, last in gfm.events(self._text):
            if name in _INLINE:
                self._inline += 1 if edge == "Start" else -1
            elif edge == "End":
                self._leave(name)
            elif edge == "Start" or (name == "Text" and not self._inline and self._header != "`"):
                self._enter(name, value, position(first), position(last))

    def _add(
        self,
        position: int,
        rank: int,
        close: str,
        reopen: str,
        raw_close: str = "",
        raw_reopen: str = "",
    ) -> None:
        if not self.cuts or self._offset + position > self.cuts[-1].position:
            raw = raw_reopen or "".join(self._markers)
            self.cuts.append(Cut(self._offset + position, rank, close, reopen, raw_close, raw))

    def _line(self, position: int) -> int:
        return self._text.rfind("\n", 0, position) + 1

    def _containers(self) -> str:
        """A line that opens the items around a cut, so that the indentation after it holds."""
        markers = "".join(self._markers)
        return markers.rstrip() + "\n" if markers.strip("> ") else ""

    def _enter(self, name: str, value: object, start: int, end: int) -> None:
        text, markers = self._text, "".join(self._markers)
        if name == "Text":
            reopen = self._header + "| " * self._column if self._header else markers
            for gap in _GAP.finditer(text, start, end):
                rank = BETWEEN_SENTENCES if gap["stop"] else BETWEEN_WORDS
                self._add(gap.end(), rank, "", reopen, "", reopen)
        elif name == "TableRow":
            self._column = 0
            self._add(self._line(start), BETWEEN_LINES, "", self._header, "", self._header + "| ")
        elif name == "TableCell":
            self._column += 1
        elif name != "TableHead":
            self._add(self._line(start), BETWEEN_BLOCKS, "", self._containers())
        if name == "Table":
            self._header = markers + "".join(text[start:end].splitlines(True)[:2])
        elif name == "CodeBlock":
            self._cut_code(start, end, fenced=isinstance(value, dict))
        elif name == "BlockQuote":
            self._markers.append("> ")
        elif name == "Item":
            marker = _ITEM_MARKER.match(text, start)
            self._markers.append((marker[0].lstrip() if marker else "-").ljust(2))
        elif name == "FootnoteDefinition":
            self._markers.append(f"[^{value}]: ")

    def _leave(self, name: str) -> None:
        if name in ("BlockQuote", "Item", "FootnoteDefinition"):
            self._markers.pop()
        elif name in ("Table", "CodeBlock"):
            self._header = ""

    def _cut_code(self, start: int, end: int, fenced: bool) -> None:
        self._header = "`"
        margin = "".join(
            m if m == "> " else " " * (4 if m[0] == "[" else len(m)) for m in self._markers
        )
        fence = _FENCE.search(self._text, start, end) if fenced else None
        lines = [line.end() for line in _NEW_LINE.finditer(self._text, start, end - 1)]
        if fence is None or not lines:
            close, reopen = "", self._containers()
        else:
            close = margin + fence[0]
            reopen = "".join(self._markers) + self._text[fence.start() : lines[0]]
            if self._text[lines[-1] : end].strip("> \n").startswith(fence[0]):
                lines.pop()
        for index, line in enumerate(lines):
            rank = BETWEEN_LINES if index else BETWEEN_WORDS + 1
            self._add(line, rank, close, reopen, "\n" + close, reopen + margin)


def cuts_in(text: str, offset: int) -> list[Cut]:
    """`text` is one top-level block, which starts at `offset` in its document."""
    finder = _Finder(text, offset)
    finder.find()
    return finder.cuts or [Cut(offset, BETWEEN_BLOCKS)]
