"""Formulas as `$…$` and `$$…$$`, and TeX that a page leaves in its text for a script to typeset."""

import re
from typing import Final

from plainpage.conversion.invisible import one_line
from plainpage.conversion.layout import CODE, MARK, Formula, Mark

_COMMENT: Final = re.compile(r"(?<!\\)%[^\n]*\n")
_STYLE_WRAPPER: Final = re.compile(r"\{\\(?:display|text)style (.*)\}")
# TeX ignores spaces in math, and with them these cannot become a tag, a link or a code span.
_MARKUP: Final = re.compile(r"\\.|(?P<gap><(?=[a-zA-Z/!?])|\](?=[(\[]))|(?P<sign>[$`])")
_IN_TEXT: Final = re.compile(
    r"\$\$(?P<display>[^$\0]{1,4000})\$\$"
    r"|\\\[(?P<bracketed>(?:(?!\\\[)[^\0]){1,4000}?)\\\]"
    r"|\\\((?P<inline>(?:(?!\\\()[^\0]){1,2000}?)\\\)"
    r"|(?P<environment>\\begin\{(?P<name>(?:equation|align|gather|eqnarray|multline)\*?)\}"
    r"(?:(?!\\begin\{(?P=name))[^\0]){1,4000}?\\end\{(?P=name)\})"
    r"|(?<![\w\\])\$(?P<dollars>[^\s$\0](?:[^$\0]{0,500}[^\s$\0\\])?)\$(?![\d$])"
)
_LOOKS_LIKE_TEX: Final = re.compile(r"\\[a-zA-Z]{2}|[_^]\{")


def write_formula(formula: Formula) -> str:
    tex = one_line(_COMMENT.sub(" ", formula.tex))
    if wrapped := _STYLE_WRAPPER.fullmatch(tex):
        tex = wrapped[1].strip()
    tex = _MARKUP.sub(_defused, tex).removesuffix("\\") if tex else ""
    delimiter = "$$" if formula.display else "$"
    return f"{delimiter}{tex.strip()}{delimiter}" if tex.strip() else ""


def _defused(match: re.Match[str]) -> str:
    if match["gap"]:
        return match[0] + " "
    return "\\" + match[0] if match["sign"] else match[0]


def find_formulas(text: str, marks: list[Mark], typeset: bool) -> tuple[str, list[Mark]]:
    """Turn TeX in a block's text into marks. Unless the page typesets it, it must look like TeX."""
    found: list[Mark] = []

    def take(match: re.Match[str]) -> str:
        kind = match.lastgroup or ""
        tex = match[kind]
        if not _LOOKS_LIKE_TEX.search(tex) and (not typeset or _is_price(kind, tex)):
            return match[0]
        found.append(Formula(tex, kind not in ("inline", "dollars")))
        return MARK

    segments = text.split(MARK)
    in_code = False
    for index, segment in enumerate(segments):
        if index:
            mark = marks[index - 1]
            found.append(mark)
            in_code = bool(mark & CODE) if isinstance(mark, int) else in_code
        if not in_code:
            segments[index] = _IN_TEXT.sub(take, segment)
    return MARK.join(segments), found


def _is_price(kind: str, tex: str) -> bool:
    return kind == "dollars" and tex[0].isdigit() and not any(sign in tex for sign in "^_=<>+")
