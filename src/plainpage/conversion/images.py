"""Find the real address of an image or a player, past placeholders and lazy loading."""

import re
from typing import Final, NamedTuple

from turbohtml import Element

from plainpage.conversion.layout import Formula, Image
from plainpage.conversion.repair.math import formula_in_image

_LAZY_SOURCES: Final = (
    "data-src",
    "data-lazy-src",
    "data-original",
    "data-lazy",
    "data-orig-src",
    "data-actualsrc",
    "data-hi-res-src",
    "data-url",
)
_SOURCE_SETS: Final = ("srcset", "data-srcset", "data-lazy-srcset")
_PLACEHOLDERS: Final = frozenset(
    "blank spacer pixel transparent trans clear grey gray loading loader lazy lazyload 1x1".split()
)
_PICTURE_FORMATS: Final = ("gif", "png", "svg", "jpg", "jpeg", "webp")
# An address ends at white space and may hold commas (HTML, "parse a srcset attribute").
_CANDIDATE: Final = re.compile(r"[\s,]*(\S*[^\s,])(?:,|\s+(?:(\d{1,6}(?:\.\d+)?)[wx])?[^,]*|$)")
_PLAYER: Final = re.compile(r"/embed\b|//(?:player|embed|w)\.|/video/", re.I)
_TRACKER_SIZES: Final = frozenset({"0", "1", "2", "0px", "1px"})


class Player(NamedTuple):
    source: str
    label: str


def read_image(element: Element) -> Image | Formula | str | None:
    """What an <img> shows: a picture, a formula, an emoji's text, or nothing."""
    alt = element.attr("alt") or ""
    source = element.attr("src") or ""
    if alt or "latex" in source:
        names = element.attr("class") or ""
        if "emoji" in names or "smil" in names:
            return alt or None
        if formula := formula_in_image(alt, source, names):
            return formula
    # Beside a lazy set, `src` is only what shows until that has loaded.
    waiting = _from_source_sets(element) if element.attr("data-srcset") else None
    address = _lazy_source(element) or waiting or _real(source) or _from_source_sets(element)
    if address == source and element.attr("width") in _TRACKER_SIZES:
        return None
    return Image(address, alt) if address or alt else None


def read_player(element: Element) -> Player | None:
    source = _lazy_source(element) or _real(element.attr("src"))
    if element.tag == "iframe":
        if not source or not _PLAYER.search(source):
            return None
    elif element.attr("controls") is None and element.matches("[autoplay], [loop], [muted]"):
        return None  # A backdrop, which a reader cannot play.
    elif not source and (inner := element.select_one("source[src]")):
        source = _real(inner.attr("src"))
    kind = "Embedded media" if element.tag == "iframe" else element.tag.capitalize()
    return Player(source, (element.attr("title") or "").strip() or kind) if source else None


def _real(address: str | None) -> str | None:
    if not address or address.startswith(("data:", "blob:", "about:", "#")) or address.isspace():
        return None
    name, _, suffix = address[address.rfind("/") + 1 :].lower().partition("?")[0].partition(".")
    is_placeholder = name in _PLACEHOLDERS or "placeholder" in name
    return None if is_placeholder and suffix in _PICTURE_FORMATS else address


def _lazy_source(element: Element) -> str | None:
    for name in _LAZY_SOURCES:
        if (value := element.attr(name)) and ("/" in value or "." in value) and _real(value):
            return value.replace("{width}", "1080")  # A template that a script would fill in.
    return None


def _from_source_sets(image: Element) -> str | None:
    picture = image.parent
    in_picture = isinstance(picture, Element) and picture.tag == "picture"
    for element in [image, *(picture.select("source") if picture and in_picture else ())]:
        for name in _SOURCE_SETS:
            candidates = _CANDIDATE.findall(element.attr(name) or "")
            sized = [(float(size or 1), address) for address, size in candidates if _real(address)]
            if sized:
                return str(max(sized)[1])
    return None
