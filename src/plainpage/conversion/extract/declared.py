"""What a page declares about itself, in meta tags and JSON-LD."""

import html
import json
from collections.abc import Iterator
from typing import Any, Final

from plainpage.conversion.invisible import one_line
from plainpage.conversion.repair.tree import Tree

_LONGEST_VALUE: Final = 2000
# These describe the site or things beside the content, whose names and dates are not the page's.
_NOT_THE_PAGE: Final = frozenset(
    "Organization Person WebSite BreadcrumbList ImageObject Comment SiteNavigationElement "
    "NewsMediaOrganization".split()
)


class Declared:
    def __init__(self, tree: Tree) -> None:
        root = tree.root
        self._meta: dict[str, str] = {}
        self.cited_authors: list[str] = []
        for meta in tree.metas:
            name = meta.attr("property") or meta.attr("name") or meta.attr("itemprop")
            name = name or meta.attr("http-equiv")
            if name and (content := meta.attr("content")):
                self._meta.setdefault(name.lower(), content)
                if name == "citation_author" and (author := clean(content)):
                    self.cited_authors.append(author)
        title = root.select_one("title:not(svg *)")
        self.title = clean(title.text) if title else None
        self.language = root.attr("lang") or root.attr("xml:lang")
        sources = (s.text for s in tree.scripts if "ld+json" in (s.attr("type") or ""))
        self.linked_values = [value for source in sources if (value := _parsed(source))]
        self.things = [thing for value in self.linked_values for thing in _things(value)]
        about_page = [t for t in self.things if _NOT_THE_PAGE.isdisjoint(types_of(t))]
        # An article says more of the content than the web page that holds it.
        self._about_page = sorted(about_page, key=lambda thing: "headline" not in thing)
        types = dict.fromkeys(kind for thing in self.things[:20] for kind in types_of(thing))
        self.kinds = clean(" ".join([*self.meta("og:type"), *types])) or ""
        """Words for what kind of page this is."""
        self.is_article = any(word in self.kinds.lower() for word in ("article", "posting"))

    def meta(self, *names: str) -> Iterator[str]:
        return filter(None, map(clean, filter(None, map(self._meta.get, names))))

    def linked_data(self, key: str) -> Iterator[Any]:
        return (thing[key] for thing in self._about_page if thing.get(key))

    def names(self, value: Any) -> list[str]:
        """The names in a JSON-LD value: text, a thing, a reference to one, or a list of those."""
        found = []
        for entry in value[:20] if isinstance(value, list) else [value]:
            if isinstance(entry, dict):
                named = (t for t in self.things if "@id" in entry and t.get("@id") == entry["@id"])
                entry = entry.get("name") or next(named, {}).get("name")
            if name := clean(entry):
                found.append(name)
        return list(dict.fromkeys(found))


def clean(value: object) -> str | None:
    """A declared value as one line of text. Templates often escape it twice."""
    if not isinstance(value, str):
        return None
    text = value[:_LONGEST_VALUE]
    if not text.isascii():
        text = text.encode(errors="replace").decode()  # JSON can spell half a surrogate pair.
    return one_line((html.unescape(text) if ";" in text else text).replace("\0", "")) or None


def types_of(thing: dict[str, Any]) -> list[str]:
    kinds = thing.get("@type")
    return [k for k in (kinds if isinstance(kinds, list) else [kinds]) if isinstance(k, str)]


def _parsed(source: str) -> Any:
    try:
        return json.loads(source, strict=False)
    except (ValueError, RecursionError):
        return None


def _things(value: Any) -> list[dict[str, Any]]:
    things = [thing for thing in _as_list(value) if isinstance(thing, dict)]
    for key in ("@graph", "mainEntity"):
        things += [t for outer in things for t in _as_list(outer.get(key)) if isinstance(t, dict)]
    return things


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
