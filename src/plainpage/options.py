"""What to make of a page. Any caller may set these; the doors derive their parameters from them."""

from dataclasses import dataclass
from typing import Any, Literal

from plainpage.actions import INCLUDABLE, Action, Pick, read_actions, read_fields, read_include
from plainpage.errors import InvalidOption
from plainpage.schema import check, parameter, structured


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    select: str | None = parameter(None, "Keep only what this CSS selector matches.")
    remove: str | None = parameter(None, "Drop what this CSS selector matches.")
    whole_page: bool = parameter(False, "Keep menus, footers and the rest of the page.")
    comments: bool = parameter(False, "Keep readers' comments under an article.")
    links: Literal["inline", "reference", "text"] = parameter("inline", "How to write links.")
    images: Literal["keep", "alt", "none"] = parameter("keep", "How to write images.")
    force_convert: bool = parameter(False, "Convert the HTML even if the site offers Markdown.")
    raw: bool = parameter(False, "Give the document's source, not Markdown.")
    fresh: bool = parameter(False, "Fetch the page again, even if it is cached.")
    render: Literal["auto", "never", "always"] = parameter(
        "auto", "When to run the page in a browser."
    )
    wait_for: str | None = parameter(None, "Render, and wait until this CSS selector matches.")
    actions: tuple[Action, ...] = structured(
        'Render, then do these steps, as JSON: [{"click": CSS}, {"type": TEXT, "into": CSS}, '
        '{"press": "Enter"}, {"scroll": "down"}, {"wait": CSS or ms}].',
        read_actions,
        {"type": "array", "items": {"type": "object"}},
    )
    include: tuple[str, ...] = structured(
        f"Also give some of: {', '.join(INCLUDABLE)}.",
        read_include,
        {"type": "array", "items": {"type": "string", "enum": list(INCLUDABLE)}},
    )
    fields: tuple[Pick, ...] = structured(
        'Pick values, as JSON: {"a": "CSS", "b": "CSS@attribute", "c": ["CSS"], '
        '"d": {"each": "CSS", "fields": {...}}}.',
        read_fields,
        {"type": "object"},
    )

    def __post_init__(self) -> None:
        check(self)
        if self.needs_browser and (self.render == "never" or self.raw):
            raise InvalidOption("wait_for, actions and a screenshot need render, and not raw.")

    @classmethod
    def of(cls, keywords: dict[str, Any]) -> "Options":
        """Build from a caller's keywords, answering a misspelt one with the right names."""
        if unknown := keywords.keys() - _NAMES:
            raise InvalidOption(f"Unknown option {min(unknown)!r}. Use {', '.join(_NAMES)}.")
        return cls(**keywords)

    @property
    def needs_browser(self) -> bool:
        return self.render == "always" or bool(
            self.wait_for or self.actions or "screenshot" in self.include
        )

    @property
    def only_for_html(self) -> bool:
        """Whether some option means nothing for another kind of document."""
        of_html = not {"raw_html", "structured", "screenshot"}.isdisjoint(self.include)
        return bool(
            self.select or self.remove or self.fields or self.wait_for or self.actions or of_html
        )

    @property
    def needs_html(self) -> bool:
        """Whether a site's own Markdown could not honour these options."""
        asked = self.whole_page or self.comments or self.force_convert or self.raw
        return asked or self.needs_browser or self.only_for_html


_NAMES = list(Options.__dataclass_fields__)
