"""The marks before a list's items, where they are not Markdown's own."""

import re
from typing import Final

from turbohtml import Element

_IN_STYLE: Final = re.compile(r"list-style(?:-type)?:\s*(lower|upper)-(alpha|latin|roman)")
_BULLETS: Final = ("• ", "· ", "● ", "▪ ", "◦ ")
_ROMAN: Final = "m cm d cd c xc l xl x ix v iv i".split()
_ROMAN_VALUES: Final = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1]
_HIGHEST_SPELT: Final = 3999


def alphabet_of(ordered: Element) -> str | None:
    """`a`, `A`, `i` or `I`, for a list that does not count in digits."""
    if styled := _IN_STYLE.search(ordered.attr("style") or ""):
        letter = "i" if styled[2] == "roman" else "a"
        return letter.upper() if styled[1] == "upper" else letter
    kind = ordered.attr("type")
    return kind if kind in ("a", "A", "i", "I") else None


def spelt(number: int, alphabet: str) -> str:
    label = ""
    if not 0 < number <= _HIGHEST_SPELT:
        return f"({number})"
    if alphabet in "aA":
        while number:
            number, place = divmod(number - 1, 26)
            label = chr(ord("a") + place) + label
    else:
        for letters, value in zip(_ROMAN, _ROMAN_VALUES, strict=True):
            label += letters * (number // value)
            number %= value
    return label.upper() if alphabet.isupper() else label


def without_own_marker(text: str, label: str | None) -> str:
    """Sites switch a list's markers off, and type them into the items."""
    typed = _BULLETS if label is None else (f"{label}\\. ", f"{label}\\) ", f"{label}. ")
    for marker in typed:
        if text.startswith(marker) and text[len(marker)].isalpha():
            return text[len(marker) :]
    return text
