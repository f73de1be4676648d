"""What a Page gives on request, besides its Markdown: links, tables, structured data and fields."""

import math
from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import Any

from turbohtml import Element, Text

from plainpage import gfm
from plainpage.actions import Pick
from plainpage.conversion.extract.declared import Declared
from plainpage.conversion.invisible import one_line, strip_invisible
from plainpage.conversion.markdown.links import LINK_SCHEMES
from plainpage.conversion.repair import repair
from plainpage.conversion.repair.tree import Tree
from plainpage.conversion.survey import base_of, matches
from plainpage.conversion.walk import lay_out
from plainpage.errors import TooLarge
from plainpage.options import Options
from plainpage.urls import resolve

_ADDRESSES = ("href", "src", "action", "poster")
_MOST_DEPTH = 40


def from_markdown(markdown: str, include: list[str], *, is_text: bool) -> dict[str, Any]:
    """`is_text` says that it is plain text, which must not be read as markup."""
    makers: dict[str, Callable[[str], Any]] = {
        "html": gfm.to_html,
        "links": _markdown_links,
        "urls": lambda text: _pages(link["url"] for link in _markdown_links(text)),
        "tables": _tables,
    }
    if is_text:
        makers = {
            "html": lambda text: Element("pre", children=[Text(text)]).html,
            "links": lambda _: [],
            "urls": lambda _: [],
            "tables": lambda _: [],
        }
    return {name: make(markdown) for name, make in makers.items() if name in include}


def _pages(references: Iterable[str]) -> list[str]:
    return list(filter(None, dict.fromkeys(text.partition("#")[0] for text in references)))


def _markdown_links(markdown: str) -> list[dict[str, str]]:
    found: dict[str, list[str]] = {}
    label: list[str] = []
    for event in gfm.events(markdown):
        if event.name == "Link":
            label = []
            if event.edge == "Start":
                found.setdefault(event.value["dest_url"], label)
        elif event.name in gfm.TEXTS:
            label.append(event.value)
    return [{"url": url, "text": "".join(words)} for url, words in found.items()]


def _tables(markdown: str) -> list[list[list[str]]]:
    """As they were written, so with spans filled in. An empty header row is left out."""
    tables: list[list[list[str]]] = []
    in_cell = False
    for edge, name, value, _, _ in gfm.events(markdown):
        if name == "TableCell":
            in_cell = edge == "Start"
            tables[-1][-1] += [""] * in_cell
        elif edge == "Start" and name == "Table":
            tables.append([])
        elif edge == "Start" and name in ("TableHead", "TableRow"):
            tables[-1].append([])
        elif in_cell and (name in gfm.TEXTS or value == "<br>"):
            tables[-1][-1][-1] += value if name in gfm.TEXTS else "\n"
    return [[row for row in table if any(row)] for table in tables]


def from_html(html: str, url: str | None, options: Options) -> dict[str, Any]:
    """These look at the whole page, chrome included."""
    found: dict[str, Any] = {"raw_html": html} if "raw_html" in options.include else {}
    if not options.fields and {"links", "urls", "structured"}.isdisjoint(options.include):
        return found
    tree = Tree(html)
    base, picker = base_of(tree, url), _Picker(tree, url, len(html))
    if "structured" in options.include:
        found["structured"] = picker.cleaned(
            {
                "jsonLd": Declared(tree).linked_values,
                "microdata": [asdict(item) for item in tree.document.microdata(base)],
                "openGraph": _open_graph(tree),
            }
        )
    links = [
        (a, a.attr("href") or a.attr("src") or "")
        for a in tree.root.select("a[href], area[href], frame[src]")
    ]
    if "urls" in options.include:
        targets = (resolve(href, base, LINK_SCHEMES) for href in _pages(href for _, href in links))
        found["urls"] = _pages(map(picker.cleaned, filter(None, targets)))
    if "links" in options.include or options.fields:
        repair(tree)
    if "links" in options.include:
        shown, labels = set(tree.body.select("a")), dict[str, str]()
        for anchor, href in links:
            if target := resolve(href, base, LINK_SCHEMES):
                labels[target] = labels.get(target) or (
                    one_line(anchor.text[:500]) if anchor in shown else ""
                )
        found["links"] = picker.cleaned(
            [{"url": target, "text": text} for target, text in labels.items()]
        )
    if options.fields:
        found["fields"] = picker.pick(tree.root, options.fields)
    return found


def _open_graph(tree: Tree) -> dict[str, str]:
    pairs = (
        (meta.attr("property") or "", meta.attr("content") or "") for meta in reversed(tree.metas)
    )
    return {name[3:]: content for name, content in pairs if name.startswith("og:")}


class _Picker:
    def __init__(self, tree: Tree, url: str | None, page_size: int) -> None:
        self._tree, self._base = tree, base_of(tree, url)
        # Nested matches repeat their text, so what can be picked is bounded by the page's size.
        self._room = 100_000 + 10 * page_size

    def pick(self, scope: Element, picks: tuple[Pick, ...]) -> dict[str, Any]:
        found = {}
        for pick in picks:
            elements = matches(scope, "fields", pick.selector) if pick.selector else [scope]
            self._spend(pick.name)
            values = [
                self._value(element, pick) for element in (elements if pick.many else elements[:1])
            ]
            found[pick.name] = values if pick.many else next(iter(values), None)
        return found

    def _value(self, element: Element, pick: Pick) -> Any:
        if pick.within is not None:
            return self.pick(element, pick.within)
        if pick.attribute is None:
            blocks = lay_out(self._tree, [element]).blocks
            return self._spend(
                one_line(" ".join(b.plain for b in blocks) if blocks else element.text)
            )
        value = element.attr(pick.attribute)
        if value is not None and pick.attribute in _ADDRESSES:
            value = resolve(value, self._base, LINK_SCHEMES)
        return value and self._spend(one_line(value))

    def cleaned(self, value: Any, depth: int = 0) -> Any:
        """Fit for JSON, and without invisible text."""
        if isinstance(value, str):
            return self._spend(strip_invisible(value.encode(errors="replace").decode()))
        if depth > _MOST_DEPTH or (isinstance(value, float) and not math.isfinite(value)):
            return None
        if isinstance(value, dict):
            return {self.cleaned(key): self.cleaned(item, depth + 1) for key, item in value.items()}
        return (
            [self.cleaned(item, depth + 1) for item in value] if isinstance(value, list) else value
        )

    def _spend(self, text: str) -> str:
        self._room -= len(text) + 8
        if self._room < 0:
            raise TooLarge(
                "What was asked for is many times the page's size. Use narrower selectors."
            )
        return text
