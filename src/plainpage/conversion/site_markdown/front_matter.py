"""YAML front matter, read as metadata."""

import re
from typing import Any, Final, NamedTuple

from plainpage.conversion.extract.dates import read_date
from plainpage.conversion.extract.declared import clean
from plainpage.conversion.extract.metadata import language_tag

_BLOCK: Final = re.compile(r"\s*---[ \t]*\n(.{0,20000}?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.S)
_PAIR: Final = re.compile(r"^([a-z][\w-]*):[ \t]+(.+)", re.M)


class FrontMatter(NamedTuple):
    title: str | None = None
    byline: str | None = None
    published: str | None = None
    language: str | None = None
    description: str | None = None


def split_front_matter(markdown: str) -> tuple[FrontMatter, str]:
    block = _BLOCK.match(markdown)
    values = _values(block[1] or "") if block else None
    if block is None or values is None:
        return FrontMatter(), markdown

    def first(*keys: str) -> str | None:
        return next(filter(None, (_text(values.get(key)) for key in keys)), None)

    front = FrontMatter(
        title=first("title"),
        byline=first("author", "authors", "byline"),
        published=read_date(first("date", "published", "pubdate", "datepublished") or ""),
        language=language_tag(first("lang", "language")),
        description=first("description", "summary"),
    )
    return front, markdown[block.end() :]


def _values(source: str) -> dict[str, Any] | None:
    """None if the lines between the rules are prose."""
    import yaml  # Slow to import, and most reads meet no front matter.

    try:
        # This loader builds only strings, lists and mappings.
        values = yaml.load(source, yaml.BaseLoader) if source.strip() else {}
    except (yaml.YAMLError, RecursionError, ValueError):
        # Templates leave a colon in a title unquoted.
        values = dict(_PAIR.findall(source)) if _PAIR.match(source) else None
    return {str(k).lower(): v for k, v in values.items()} if isinstance(values, dict) else None


def _text(value: Any) -> str | None:
    entries = value[:20] if isinstance(value, list) else [value]
    names = (clean(entry.get("name") if isinstance(entry, dict) else entry) for entry in entries)
    return ", ".join(filter(None, names)) or None
