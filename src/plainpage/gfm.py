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
        edge = ""
        name, value = _pair(event)
        if name in ("Start", "End"):
            edge, (name, value) = name, _pair(value)
        yield Event(edge, name, value, span["start"], span["end"])


def definition_ranges(markdown: str) -> list[tuple[int, int]]:
    """Where the `[label]: target` lines are, in bytes."""
    spans = (found["span"] for found in _PARSER.reference_definitions(markdown).values())
    return [(span["start"], span["end"]) for span in spans]


def to_html(markdown: str) -> str:
    """Raw HTML passes through, so the result is no safer than the source."""
    return _PARSER.html(markdown)


def plain_text(markdown: str) -> str:
    leaves = ("Text", "Code", "InlineMath", "DisplayMath")
    inline = ("Emphasis", "Strong", "Strikethrough", "Link", "InlineHtml")
    texts = (
        event.value if event.name in leaves else "" if event.name in inline else " "
        for event in events(markdown)
    )
    return " ".join("".join(texts).split())


def _pair(item: Any) -> tuple[str, Any]:
    return (item, None) if isinstance(item, str) else next(iter(item.items()))
