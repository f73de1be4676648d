"""Edits to a site's Markdown, made in place so that the rest stays as its author wrote it."""

import re
from typing import Final

from plainpage import gfm
from plainpage.conversion.invisible import strip_invisible
from plainpage.conversion.layout import Image
from plainpage.conversion.markdown.links import LINK_SCHEMES, Targets
from plainpage.escaping import escape_text
from plainpage.options import Options

_Edit = tuple[int, int, str]

_HARMLESS: Final = re.compile(r"</?(?:sup|sub)>|<br ?/?>", re.I)
_COMMENTS: Final = re.compile(r"\s*(?:<!--(?:(?!-->).)*-->\s*)+", re.S)
# With no attributes, a name that HTML lacks is text such as List<String> or <your-key>.
_BARE_TAG: Final = re.compile(r"<([\w-]+)>")
_DEFINITION: Final = re.compile(r"^( {0,3})\[(?=[^\]^\n]{1,200}\]:)", re.M)
_ELEMENTS: Final = frozenset(
    "a abbr b big blockquote center cite code dd del details div dl dt em figcaption figure h1 h2 "
    "h3 h4 h5 h6 hr i ins kbd li mark ol p pre q s samp script small span strong style summary "
    "table tbody td template th thead tr tt u ul var".split()
)


def without_stray_html(markdown: str) -> tuple[str, bool]:
    """Drop comments, escape what only looks like a tag, and say whether real HTML is left."""
    if "<" not in markdown:
        return markdown, False
    source = markdown.encode()
    edits: list[_Edit] = []
    has_html = False
    for event in gfm.events(markdown):
        if event.name == "InlineHtml" or (event.name == "HtmlBlock" and event.edge == "Start"):
            html = source[event.start : event.end].decode()
            bare = _BARE_TAG.fullmatch(html.strip())
            if _COMMENTS.fullmatch(html):
                edits.append((event.start, event.end, ""))
            elif _HARMLESS.fullmatch(html.strip()):
                continue
            elif (
                bare
                and bare[1].lower() not in _ELEMENTS
                and f"</{bare[1]}>" not in markdown[:100_000]
            ):
                edits.append((event.start, event.start, "\\"))
            else:
                has_html = True
    edited = _apply(source, edits)
    # Taking out a comment can join what stood around it into a tag.
    return edited, has_html or (bool(edits) and _has_html(edited))


def with_html_escaped(markdown: str) -> str:
    """Escaping a block of HTML frees the Markdown in it, which may hold more."""
    for _ in range(4):
        source = markdown.encode()
        tags = (
            e
            for e in gfm.events(markdown)
            if e.name in ("Html", "InlineHtml") and not _HARMLESS.fullmatch(e.value.strip())
        )
        edits = (
            [
                (
                    e.start,
                    e.end,
                    source[e.start : e.end]
                    .decode()
                    .replace("<", "&lt;" if "\\" in e.value else "\\<"),
                )
                for e in tags
            ]
            if "<" in markdown
            else []
        )
        if not edits:
            return markdown
        markdown = _apply(source, edits)
    return markdown.replace("<", "&lt;")


def _has_html(markdown: str) -> bool:
    found = (event for event in gfm.events(markdown) if event.name in ("Html", "InlineHtml"))
    return any(not _HARMLESS.fullmatch(event.value.strip()) for event in found)


def with_safe_targets(
    markdown: str, targets: Targets, options: Options, *, keep_definitions: bool = False
) -> str:
    """With `keep_definitions`, a line like `[1]: text` is a document's own text, and stays."""
    if keep_definitions:
        markdown = _DEFINITION.sub(r"\1\\[", markdown)
    source = markdown.encode()
    edits: list[_Edit] = [(start, end, "") for start, end in gfm.definitions(markdown).values()]
    opened: list[gfm.Event] = []
    alt: list[str] = []
    images = label_end = 0
    for event in gfm.events(markdown):
        if event.name == "Image":
            images += 1 if event.edge == "Start" else -1
            if event.edge == "Start":
                opened.append(event)
            elif (start := opened.pop()) and not images:
                image = targets.image(Image(start.value["dest_url"], "".join(alt)))
                edits.append((start.start, _end_of(start, source), image.replace("|", "\\|")))
                alt.clear()
        elif images:
            alt += [event.value] if event.name in ("Text", "Code") else []
        elif event.name == "Link" and event.edge == "Start":
            opened.append(event)
        elif event.name == "Link":
            edits += _link_edits(opened.pop(), label_end, source, targets)
        elif event.name == "Text" and (visible := strip_invisible(event.value)) != event.value:
            if source[event.start] == ord("&"):
                edits.append((event.start, event.end, visible))
        elif event.name == "Text" and options.links == "reference" and event.value == "[":
            edits += (
                [(event.start, event.start, "\\")] if source[event.start - 1] != ord("\\") else []
            )
        label_end = event.start + 1 if event.edge == "Start" else event.end
    text = _apply(source, edits)
    # A label defined twice is reported once.
    for _ in range(3):
        text = _apply(
            text.encode(), [(start, end, "") for start, end in gfm.definitions(text).values()]
        )
    return f"{text.rstrip()}\n\n{targets.definitions()}"


def _link_edits(link: gfm.Event, label_end: int, source: bytes, targets: Targets) -> list[_Edit]:
    href, end = link.value["dest_url"], _end_of(link, source)
    if link.value["link_type"] in ("Autolink", "Email"):
        safe = link.value["link_type"] == "Email" or href.lower().startswith(LINK_SCHEMES)
        return [] if safe else [(link.start, end, escape_text(href))]
    closing = source.find(b"]", label_end, end)
    target = targets.link(href) if closing > link.start + 1 else None
    if target:
        return [(closing, end, "]" + target.replace("|", "%7C"))]
    # What is left of `[[a](bad)](bad)` must not close up into a new link.
    guard = "\\" if source[end : end + 1] in (b"]", b"(") else ""
    return [(link.start, link.start + 1, ""), (closing, end, guard)]


def _end_of(link: gfm.Event, source: bytes) -> int:
    """The parser leaves the `[]` of a collapsed reference out of its range."""
    collapsed = link.value["link_type"] == "Collapsed" and source[link.end : link.end + 2] == b"[]"
    return link.end + 2 * collapsed


def _apply(source: bytes, edits: list[_Edit]) -> str:
    parts: list[bytes] = []
    position = 0
    for start, end, text in sorted(edits):
        parts += [source[position:start], text.encode()]
        position = max(end, position)
    return b"".join([*parts, source[position:]]).decode()
