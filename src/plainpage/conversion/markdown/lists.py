"""Lists, with their depth, numbers and ticks."""

import re
from collections.abc import Callable
from typing import Final

from plainpage.conversion.layout import Block, Frame
from plainpage.conversion.markdown.markers import alphabet_of, spelt, without_own_marker
from plainpage.conversion.tables import parts

_LINE_WITH_TEXT: Final = re.compile(r"\n(?=[^\n])")
# Only these may follow a paragraph with no blank line between.
_INTERRUPTS: Final = ("- ", "1. ")
_ORDERED: Final = re.compile(r"^\d+([.)]) ", re.M)
_BLOCK_MARKER: Final = re.compile(r"#+ |> |```|\| |- |\d+[.)] ")


class _Item:
    def __init__(self, marker: str, chunks: list[str]) -> None:
        self.marker = marker
        self.chunks = chunks


def indent(text: str, width: int) -> str:
    """Indent every line but the first."""
    return _LINE_WITH_TEXT.sub("\n" + " " * width, text) if "\n" in text else text


def write_list(
    frame: Frame, write: Callable[[list[Block | Frame]], list[str]], previous: str
) -> list[str]:
    """`previous` is the chunk that stands before the list."""
    counted = frame.element.tag == "ol"
    alphabet = alphabet_of(frame.element) if counted else None
    ordered = counted and alphabet is None
    # Two numbered lists in a row would count on as one, unless their markers differ.
    delimiter = (
        ")"
        if ordered and _ORDERED.match(previous) and _ORDERED.findall(previous)[-1] == "."
        else "."
    )
    step = -1 if counted and frame.element.attr("reversed") is not None else 1
    number = integer(frame.element.attr("start"), len(parts(frame, "item")) if step < 0 else 1)
    written_number = 0
    before: list[str] = []
    items: list[_Item] = []
    for child in frame.children:
        if isinstance(child, Frame) and child.kind == "item":
            number = integer(child.element.attr("value"), number) if counted else 0
            if chunks := write(child.children):
                label = spelt(number, alphabet) if alphabet else str(number) if counted else None
                chunks[0] = without_own_marker(chunks[0], label)
                if alphabet:  # Markdown counts only in digits, and the text may cite "item b".
                    is_block = _BLOCK_MARKER.match(chunks[0]) is not None
                    chunks[:1] = [f"{label}.", chunks[0]] if is_block else [f"{label}. {chunks[0]}"]
                if child.ticked is not None and not _BLOCK_MARKER.match(chunks[0]):
                    chunks[0] = ("[x] " if child.ticked else "[ ] ") + chunks[0]
                if ordered and items and number != written_number + 1:
                    delimiter = "." if delimiter == ")" else ")"  # A new list starts at any number.
                written_number = number
                items.append(_Item(f"{max(number, 0)}{delimiter} " if ordered else "- ", chunks))
            number += step
        else:  # Browsers show what stands directly in a list as part of the item before it.
            (items[-1].chunks if items else before).extend(write([child]))
            if isinstance(child, Frame) and child.kind == "note":
                number += step  # It was an item.
    if not items:
        return before
    written = [item.marker + indent(_join(item.chunks), len(item.marker)) for item in items]
    return [*before, ("\n\n" if any("\n\n" in item for item in written) else "\n").join(written)]


def _join(chunks: list[str]) -> str:
    if (
        len(chunks) == 2
        and chunks[1].startswith(_INTERRUPTS)
        and not _BLOCK_MARKER.match(chunks[0])
    ):
        return "\n".join(chunks)
    return "\n\n".join(chunks)


def integer(text: str | None, default: int) -> int:
    digits = (text or "").strip()
    return int(digits) if digits.isdecimal() and len(digits) < 9 else default
