"""Just enough CSS to tell what is hidden: declarations, and the plain rules of <style> elements."""

import re
from collections.abc import Container, Iterator
from typing import Final, Literal, NamedTuple

from turbohtml import Element

Hiding = Literal["display", "visibility", "opacity", "size", "position", "text", "s", "sup", "sub"]
"""How something is hidden. `text` spares images, and children that set their own size or colour.

The last three hide nothing: they are the tags for styles that change what text means.
"""

# The end of a property's name, and the start of a value that may hide.
_SIGNS: Final = {
    "none": ["display"],
    "hidden": ["visibility"],
    "collapse": ["visibility"],
    "super": ["-align"],
    "sub": ["-align"],
    "line-through": ["ation", "-line"],
    "0": ["opacity", "-size", "font", "height", "width", "scale"],
    ".0": ["opacity", "-size"],
    "1px": ["-size", "height"],
    "transparent": ["color"],
    "rgba(": ["color"],
}
# A literal first, and again in every branch, lets the regex engine skip through a large sheet.
_MIGHT_HIDE: Final = re.compile(
    r":\s*+(?:"
    + "|".join(
        re.escape(value)
        + r"(?!\.[1-9])" * (value == "0")
        + r"(?=[^()]{1,30},\s*0\))" * (value == "rgba(")
        + "(?:"
        + "|".join(
            f"(?<={before}{re.escape(value)})"
            for before in [
                *(f"{n}:{gap}" for n in names for gap in ("", " ")),
                r"\s:",
                r"\s:\s",
                r"\s\s",
                r"[^ \S]",
            ]
        )
        + ")"
        + r"(?<!d-color:transparent)(?<!r-color:transparent)" * (value == "transparent")
        for value, names in _SIGNS.items()
    )
    + r"|-\d{3}|9999|rect\(|inset\([15]0|scale\(0\)|circle\(0|opacity\(0|translate[xy]?\(-\d{4})"
)
_COMMENT: Final = re.compile(r"/\*.*?(?:\*/|\Z)", re.S)
_CONDITIONAL: Final = re.compile(
    r"@(?i:media(?!\s+(?:only\s+)?(?:screen|all)\s*\{)|container|supports|[-a-z]*keyframes)"
)
_ESCAPE: Final = re.compile(r"\\(?:0{0,4}([4-7][0-9a-f])\s?|([g-z]))", re.I)  # Of a letter.
_BRACE: Final = re.compile(r"\}\s*\}")
_LENGTH: Final = re.compile(r"(-?(?:\d+\.?\d*|\.\d+))([a-z%]*)")
_PIXELS: Final = {"em": 16, "rem": 16, "vw": 10, "vh": 10, "%": 5}
_CLIPPED: Final = re.compile(
    r"rect\((?:\s*[01](?:px)?\s*,?){4}\)|inset\((?:50|100)%\)|circle\(0[a-z%]*[ )]"
)
_MOVED_AWAY: Final = re.compile(r"translate[xy]?\(-\d{4}|scale\(0\)")
_NO_VALUE: Final = ("inherit", "initial", "unset")
_CLEAR_FILTERS: Final = ("opacity(0)", "opacity(0%)")
_SPELLINGS: Final = {
    spelling: name
    for name, spellings in {
        "white": "#fff #ffffff rgb(255,255,255)",
        "black": "#000 #000000 rgb(0,0,0)",
    }.items()
    for spelling in spellings.split()
}
_NO_COLOUR: Final = re.compile(r"transparent|rgba\([^()]*,\s*0\)|#(?:\w{3}0|\w{6}00)$")
_COMPOUND: Final = (
    r"(?:[a-z][a-z0-9-]*|(?=[.#\[]))(?:[.#]-?[a-zA-Z_][\w-]*|\[(?![\w-]*cloak)[a-z][\w-]*\])*"
)
_PLAIN_SELECTOR: Final = re.compile(rf"{_COMPOUND}(?:(?:\s*>\s*|\s+){_COMPOUND}){{0,3}}")
_NAME: Final = re.compile(r"[.#](?:[\w-]++|\\.)++")
_SHOWING: Final = {
    "display": re.compile(r"display\s*:\s*(?!none)\w"),
    "visibility": re.compile(r"visibility\s*:\s*visible"),
    "opacity": re.compile(r"opacity\s*:\s*(?:1|0?\.[1-9])|animation"),
    "text": re.compile(r"background-clip\s*:\s*text"),
    "size": re.compile(r"height\s*:\s*(?!0|1px)\w"),
}


class Rule(NamedTuple):
    selector: str
    hiding: Hiding


def declarations(style: str) -> dict[str, str]:
    found: dict[str, str] = {}
    important = set()
    if "\\" in style:
        style = _ESCAPE.sub(lambda match: chr(int(match[1], 16)) if match[1] else match[2], style)
    for declaration in (_COMMENT.sub("", style) if "/*" in style else style).lower().split(";"):
        name, _, value = declaration.partition(":")
        name = name.strip()
        value, bang, _ = value.partition("!")
        if bang or name not in important:
            found[name] = value.strip()
        if bang:
            important.add(name)
    return found


def hiding_in(style: str) -> Hiding | None:
    """How these declarations hide an element for good. What is about to move into view is shown."""
    needs_reading = "/*" in style or "\\" in style or "background" in style or "#" in style
    if not needs_reading and not _MIGHT_HIDE.search(style.lower()):
        return None
    css = declarations(style)
    if css.get("display") == "none" or css.get("content-visibility") == "hidden":
        return "display"
    animated = any(name.startswith(("transition", "animation", "will-change")) for name in css)
    if css.get("visibility") in ("hidden", "collapse") and not animated:
        return "visibility"
    is_clear = _pixels(css.get("opacity"), 1) < 0.05 or css.get("filter") in _CLEAR_FILTERS
    if is_clear and not (animated or "transform" in css):
        return "opacity"
    if _has_no_room(css) and not animated:
        return "size"
    is_moved = _MOVED_AWAY.match(css.get("transform", "")) or css.get("scale") == "0"
    if _is_off_screen(css) or (is_moved and not animated):
        return "position"
    font_size = css.get("font-size") or css.get("font", "").partition("/")[0].partition(" ")[0]
    if _pixels(font_size, 16) <= (0 if font_size.endswith("%") else 1):
        return "text"
    if _pixels(css.get("text-indent"), 0) <= -999:
        return "text"
    if blends_in(css, background_in(css)):
        return "text"
    if css.get("vertical-align") in ("super", "sub"):
        return "sup" if css["vertical-align"] == "super" else "sub"
    if "line-through" in css.get("text-decoration", "") + css.get("text-decoration-line", ""):
        return "s"
    painted = any(name.startswith(("background", "-webkit-", "text-shadow")) for name in css)
    return "text" if _NO_COLOUR.match(css.get("color", "")) and not painted else None


def background_in(css: dict[str, str]) -> str | None:
    ground = css.get("background-color") or css.get("background")
    return _colour(ground) if ground and ground not in _NO_VALUE else None


def blends_in(css: dict[str, str], ground: str | None) -> bool:
    return ground is not None and _colour(css.get("color", "")) == ground


def _colour(value: str) -> str:
    value = value.replace(" ", "")
    return _SPELLINGS.get(value, value)


def _pixels(value: str | None, default: float) -> float:
    match = _LENGTH.fullmatch(value) if value else None
    return float(match[1]) * _PIXELS.get(match[2], 1) if match else default


def _has_no_room(css: dict[str, str]) -> bool:
    if _CLIPPED.match(css.get("clip", "")) or _CLIPPED.match(css.get("clip-path", "")):
        return True
    if not any(css.get(f"overflow{axis}") in ("hidden", "clip") for axis in ("", "-x", "-y")):
        return False
    # A box with no height but padding is the old way to keep a picture's proportions.
    if any(name.startswith("padding") and value.strip("0px ") for name, value in css.items()):
        return False
    sizes = ("height", "max-height", "width", "max-width")
    return any(_pixels(css.get(name), 99) <= 1 for name in sizes)


def _is_off_screen(css: dict[str, str]) -> bool:
    if min(_pixels(css.get(f"margin-{side}"), 0) for side in ("left", "top")) <= -2000:
        return True
    if css.get("position") not in ("absolute", "fixed", "relative"):
        return False
    offsets = [_pixels(css.get(side), 0) for side in ("left", "right", "top", "bottom")]
    return min(offsets) <= -999 or max(offsets[:2]) >= 5000


class StyleSheet:
    def __init__(self, styles: list[str]) -> None:
        text = "".join(styles)
        self._text = _COMMENT.sub("", text) if "/*" in text else text
        self._unconditional = _without_conditional_rules(self._text)
        self._shown: dict[Hiding, set[str]] = {}

    def hiding_rules(self, classes: Container[str]) -> Iterator[Rule]:
        for selectors, style in self.rules(_MIGHT_HIDE, classes):
            if hiding := hiding_in(style):
                yield from (Rule(selector, hiding) for selector in selectors)

    def rules(
        self, sign: re.Pattern[str], classes: Container[str]
    ) -> Iterator[tuple[list[str], str]]:
        """The unconditional rules that hold `sign`: their plain selectors in use, and their style."""
        text = self._unconditional
        # Lower case keeps positions, but for this one letter.
        lowered, position = text.replace("İ", "I").lower(), 0
        while hit := sign.search(lowered, position):
            opening = text.rfind("{", position, hit.start())
            closing = text.find("}", hit.end())
            closing = len(text) if closing < 0 else closing
            if opening >= 0:
                start = max(text.rfind("}", position, opening) + 1, position)
                head = text[start:opening].rpartition("{")[2].rpartition(";")[2]
                selectors = [s for s in map(str.strip, head.split(",")) if _in_use(s, classes)]
                if selectors:
                    yield selectors, text[opening + 1 : closing]
            position = closing + 1

    def can_show(self, element: Element, hiding: Hiding) -> bool:
        """Whether some rule, for a wider screen or another state, undoes this hiding."""
        if hiding not in _SHOWING:
            return False
        if hiding not in self._shown:
            self._shown[hiding] = set(self._names_shown(_SHOWING[hiding]))
        names = [f".{name}" for name in (element.attr("class") or "").split()]
        return not self._shown[hiding].isdisjoint([*names, f"#{element.attr('id')}"])

    def _names_shown(self, showing: re.Pattern[str]) -> list[str]:
        text, position = self._text, 0
        subjects: list[str] = []
        while hit := showing.search(text, position):
            opening = max(text.rfind("{", position, hit.start()), position)
            start = max(text.rfind("}", position, opening) + 1, position)
            for selector in text[start:opening].rpartition("{")[2].split(","):
                if ":before" not in selector and ":after" not in selector:
                    subjects.append(selector.rstrip().rpartition(" ")[2].rpartition(">")[2])
            position = hit.end()
        return " ".join(_NAME.findall(" ".join(subjects))).replace("\\", "").split()


def _without_conditional_rules(text: str) -> str:
    kept, position = [], 0
    while rule := _CONDITIONAL.search(text, position):
        kept.append(text[position : rule.start()])
        position = _end_of_block(text, rule.end())
    return "".join([*kept, text[position:]])


def _end_of_block(text: str, position: int) -> int:
    """Where the at-rule that starts here ends. Such a block closes with two braces in a row."""
    depth = 0
    while closing := _BRACE.search(text, position):
        end = closing.end()
        depth += text.count("{", position, end) - text.count("}", position, end)
        if depth <= 0:
            return end
        position = end - 1
        depth += 1  # The last brace is counted again.
    return len(text)


def _in_use(selector: str, classes: Container[str]) -> bool:
    # Most rules are for other pages of the site, and their last class tells so quickly.
    _, dot, last = selector.rpartition(".")
    if dot and last not in classes and last.replace("-", "_").isidentifier():
        return False
    return _PLAIN_SELECTOR.fullmatch(selector) is not None and all(
        name[1:] in classes for name in _NAME.findall(selector) if name[0] == "."
    )
