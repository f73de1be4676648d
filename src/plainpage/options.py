"""What to make of a page. Any caller may set these; the doors derive their parameters from them."""

from dataclasses import dataclass, fields
from typing import Any, Literal

from plainpage.errors import InvalidOption
from plainpage.schema import check, parameter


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

    def __post_init__(self) -> None:
        check(self)

    @classmethod
    def of(cls, keywords: dict[str, Any]) -> "Options":
        """Build from a caller's keywords, answering a misspelt one with the right names."""
        if unknown := keywords.keys() - _NAMES:
            raise InvalidOption(f"Unknown option {min(unknown)!r}. Use {', '.join(_NAMES)}.")
        return cls(**keywords)

    @property
    def needs_html(self) -> bool:
        """Whether a site's own Markdown could not honour these options."""
        return bool(
            self.select
            or self.remove
            or self.whole_page
            or self.comments
            or self.force_convert
            or self.raw
        )


_NAMES = [option.name for option in fields(Options)]
