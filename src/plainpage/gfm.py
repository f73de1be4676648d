"""Reading Markdown: one parser (pyromark), with the extensions that we write."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pyromark

_PARSER = pyromark.Markdown(
    options=pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_MATH
)


TEXTS = ("Text", "Code", "InlineMath", "DisplayMath")


class Positions:
    """Turns the parser's offsets in bytes into offsets in characters, quickly if they are near."""

    def __init__(self, markdown: str) -> None:
        self._source = None if markdown.isascii() else markdown.encode()
        self._byte = self._character = 0

    def __call__(self, byte: int) -> int:
        if self._source is None:
            return byte
        if byte >= self._byte:
            self._character += len(self._source[self._byte : byte].decode())
        else:
            self._character -= len(self._source[byte : self._byte].decode())
        self._byte = byte
        return self._character


class Event(NamedTuple):
    edge: str
    """`Start` or `End` of something that holds others, or empty for a leaf such as `Text`."""
    name: str
    value: Any
    start: int
    end: int
    """The range in the source's UTF-8 bytes."""


def events(markdown: str) -> Iterator[Event]:
    event: Any
    for event, span in _PARSER.events_with_range(markdown):
        edge, name, value = "", event, None
        if type(event) is dict:
            name, value = event.popitem()
            if name == "Start" or name == "End":
                edge = name
                name, value = value.popitem() if type(value) is dict else (value, None)
        yield tuple.__new__(Event, (edge, name, value, span["start"], span["end"]))


def definitions(markdown: str) -> dict[str, tuple[int, int]]:
    """Where each `[label]: target` is, in bytes."""
    found = _PARSER.reference_definitions(markdown).items()
    return {label: (link["span"]["start"], link["span"]["end"]) for label, link in found}


def to_html(markdown: str) -> str:
    """Raw HTML passes through, so the result is no safer than the source."""
    return _PARSER.html(markdown)


def plain_text(markdown: str) -> str:
    inline = ("Emphasis", "Strong", "Strikethrough", "Link", "InlineHtml")
    texts = (
        event.value if event.name in TEXTS else "" if event.name in inline else " "
        for event in events(markdown)
    )
    return " ".join("".join(texts).split())


def plain_lines(markdown: str) -> str:
    """Without markup: a block or a row to a line, and a tab after each cell."""
    endings = {"TableCell": "\t"} | dict.fromkeys(
        ("Paragraph", "Heading", "Item", "TableHead", "TableRow"), "\n"
    )
    texts = []
    for edge, name, value, _, _ in events(markdown):
        if name in TEXTS:
            texts.append(value)
        elif name in ("SoftBreak", "HardBreak", "List") or value == "<br>":
            texts.append("\n")
        elif edge == "End":
            texts.append(endings.get(name, ""))
    return "".join(texts).strip("\n") + "\n"


def image_urls(markdown: str) -> list[str]:
    found = (e.value["dest_url"] for e in events(markdown) if e[:2] == ("Start", "Image"))
    return list(dict.fromkeys(found))
