"""The result of a read, and its JSON form, which is the same at every door."""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

from plainpage.schema import camel
from plainpage.tokens import estimate_tokens

Method = Literal[
    "negotiated", "alternate", "llms_txt", "converted", "rendered", "remote_converter", "as_is"
]


def _digest(markdown: str) -> str:
    return hashlib.sha256(markdown.encode()).hexdigest()


def _extra(name: str) -> Any:
    return property(lambda page: page.extras.get(name))


class PageWarning(NamedTuple):
    code: str
    message: str


class Step(NamedTuple):
    """One thing that was tried on the way to the Markdown, and how it ended."""

    method: str
    outcome: str


class Anchor(NamedTuple):
    """The heading that one of the page's own ids points at."""

    heading: str
    position: int
    """Counts the headings of `markdown` from 0, since their texts can repeat."""


@dataclass(frozen=True, slots=True)
class Provenance:
    method: Method
    content_type: str
    sha256: str
    vary: str | None = None
    converter_url: str | None = None
    fetched_at: str | None = None
    content_signal: str | None = None
    steps: tuple[Step, ...] = ()

    @classmethod
    def of(cls, markdown: str, method: Method, content_type: str) -> "Provenance":
        return cls(method, content_type, _digest(markdown))

    def to_dict(self) -> dict[str, Any]:
        return {
            "method": self.method,
            "contentType": self.content_type,
            "vary": self.vary,
            "converterUrl": self.converter_url,
            "fetchedAt": self.fetched_at,
            "sha256": self.sha256,
            "contentSignal": self.content_signal,
            "steps": [step._asdict() for step in self.steps],
        }


@dataclass(frozen=True, kw_only=True)
class Page:
    url: str | None
    final_url: str | None
    title: str | None = None
    byline: str | None = None
    markdown: str
    truncated: bool = False
    published: str | None = None
    language: str | None = None
    description: str | None = None
    site_name: str | None = None
    warnings: tuple[PageWarning, ...] = ()
    provenance: Provenance
    anchors: Mapping[str, Anchor] = field(default_factory=dict)
    source_bytes: int = 0
    """The size of the document that it was made from."""
    page_count: int | None = None
    extras: Mapping[str, Any] = field(default_factory=dict)
    """What `include` and `fields` asked for. Each is also an attribute, None if not asked for."""

    html = _extra("html")
    raw_html = _extra("raw_html")
    links = _extra("links")
    urls = _extra("urls")
    tables = _extra("tables")
    structured = _extra("structured")
    screenshot = _extra("screenshot")
    fields = _extra("fields")

    @property
    def length(self) -> int:
        return len(self.markdown)

    @cached_property
    def tokens(self) -> int:
        """An estimate."""
        return estimate_tokens(self.markdown)

    def with_markdown(self, markdown: str) -> "Page":
        provenance = replace(self.provenance, sha256=_digest(markdown))
        return replace(self, markdown=markdown, provenance=provenance)

    def to_record(self) -> dict[str, Any]:
        """All of the Page, for storing as JSON."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__} | {
            "provenance": asdict(self.provenance)
        }

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Page":
        steps = tuple(Step(*step) for step in record["provenance"]["steps"])
        nested: dict[str, Any] = {
            "provenance": Provenance(**record["provenance"] | {"steps": steps}),
            "warnings": tuple(PageWarning(*warning) for warning in record["warnings"]),
            "anchors": {name: Anchor(*anchor) for name, anchor in record["anchors"].items()},
        }
        return cls(**record | nested)

    def warned(self, warning: PageWarning) -> "Page":
        return replace(self, warnings=(*self.warnings, warning))

    def to_dict(self) -> dict[str, Any]:
        return {
            "url": self.url,
            "finalUrl": self.final_url,
            "title": self.title,
            "byline": self.byline,
            "markdown": self.markdown,
            "length": self.length,
            "truncated": self.truncated,
            "published": self.published,
            "language": self.language,
            "description": self.description,
            "siteName": self.site_name,
            "tokens": self.tokens,
            "warnings": [warning._asdict() for warning in self.warnings],
            "provenance": self.provenance.to_dict(),
            **({"pageCount": self.page_count} if self.page_count else {}),
            **{camel(name): value for name, value in self.extras.items()},
        }
