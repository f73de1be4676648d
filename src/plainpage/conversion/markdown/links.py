"""Link and image targets: absolute, of a harmless scheme, and spelt so that Markdown keeps them."""

import re
from typing import Final
from urllib.parse import quote

from plainpage.conversion.invisible import one_line, strip_invisible
from plainpage.conversion.layout import Image
from plainpage.escaping import escape_text
from plainpage.options import Options
from plainpage.urls import MAX_URL_LENGTH, resolve

LINK_SCHEMES: Final = ("http:", "https:", "mailto:")
IMAGE_SCHEMES: Final = ("http:", "https:")
# A long <base> and many short links would make the output far larger than the page.
_MAX_GROWTH: Final = 2048

_AWKWARD: Final = re.compile(r"[\s<>\\()`&](?:(?<!&)|(?=#?\w+;))")
_BALANCED: Final = re.compile(r"[^()]*(?:\([^()]*\)[^()]*)*")
_ENCODED_TAG_CHARACTERS: Final = re.compile(r"(?:%F3%A0%8[01]%[89AB][0-9A-F])+", re.I)


class Targets:
    def __init__(self, base: str | None, options: Options) -> None:
        self._base = base
        self._options = options
        self._numbers: dict[str, int] = {}

    def link(self, href: str) -> str | None:
        """What follows a link's `[label]`, or None if only the label should stay."""
        if self._options.links == "text" or not (target := self.destination(href, LINK_SCHEMES)):
            return None
        if self._options.links == "inline":
            return f"({target})"
        return f"[{self._numbers.setdefault(target, len(self._numbers) + 1)}]"

    def image(self, image: Image) -> str:
        if self._options.images == "none":
            return ""
        alt = escape_text(one_line(image.alt))
        if self._options.images == "alt" or image.source is None:
            return alt
        target = self.destination(image.source, IMAGE_SCHEMES)
        return f"![{alt}]({target})" if target else alt

    def definitions(self) -> str:
        return "\n".join(f"[{number}]: {target}" for target, number in self._numbers.items())

    def destination(self, reference: str, schemes: tuple[str, ...]) -> str | None:
        target = resolve(reference, self._base, schemes)
        if target is None or len(target) > min(MAX_URL_LENGTH, 9 * len(reference) + _MAX_GROWTH):
            return None
        if not reference.isascii():
            target = _ENCODED_TAG_CHARACTERS.sub("", strip_invisible(target))
        if not _AWKWARD.search(target):
            return target
        spared = "()" if _BALANCED.fullmatch(target) else ""
        return _AWKWARD.sub(lambda m: "&amp;" if m[0] == "&" else quote(m[0], spared), target)
