"""What to make of a page. Any caller may set these; the doors derive their parameters from them."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal, get_args, get_origin

from plainpage.errors import InvalidOption

MAX_SELECTOR_LENGTH = 2000


def _option(default: Any, about: str) -> Any:
    return field(default=default, metadata={"about": about})


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    select: str | None = _option(None, "Keep only what this CSS selector matches.")
    remove: str | None = _option(None, "Drop what this CSS selector matches.")
    whole_page: bool = _option(False, "Keep menus, footers and the rest of the page.")
    comments: bool = _option(False, "Keep readers' comments under an article.")
    links: Literal["inline", "reference", "text"] = _option("inline", "How to write links.")
    images: Literal["keep", "alt", "none"] = _option("keep", "How to write images.")
    force_convert: bool = _option(False, "Convert the HTML even if the site offers Markdown.")

    def __post_init__(self) -> None:
        for option in _FIELDS:
            value = getattr(self, option.name)
            if value is not option.default:
                _check(option.name, option.type, value)
        if max(len(self.select or ""), len(self.remove or "")) > MAX_SELECTOR_LENGTH:
            raise InvalidOption(f"A selector may have at most {MAX_SELECTOR_LENGTH} characters.")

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
            self.select or self.remove or self.whole_page or self.comments or self.force_convert
        )


_FIELDS = fields(Options)
_NAMES = [option.name for option in _FIELDS]


def _check(name: str, kind: Any, value: object) -> None:
    if get_origin(kind) is Literal:
        if value not in get_args(kind):
            raise InvalidOption(f"{name} must be one of {', '.join(get_args(kind))}.")
    elif not isinstance(value, kind):
        raise InvalidOption(f"{name} must be {'true or false' if kind is bool else 'text'}.")
