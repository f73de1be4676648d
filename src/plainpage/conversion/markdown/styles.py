"""Put emphasis, code and link markers around a run of styled text.

HTML may start and end a style anywhere; Markdown may not. So equal neighbours are joined, the style
that lasts longest goes outermost, and spaces and punctuation that would stop a marker from counting
(CommonMark, "flanking") are moved outside it.
"""

import unicodedata
from collections.abc import Mapping
from typing import Final

from plainpage.conversion.layout import BOLD, CODE, ITALIC, LINK, LOWERED, RAISED, STRUCK
from plainpage.conversion.markdown.code import code_span

Span = tuple[str, int]
"""Text, already escaped unless it is code, and its style."""

MARKUP: Final = 1 << 60
"""Added to a span's style if it is finished Markdown, such as an image, that must not be cut."""
_LINK: Final = LINK & (MARKUP - 1)
_EMPHASIS: Final = {BOLD: "**", ITALIC: "*", STRUCK: "~~"}
_TAGS: Final = {RAISED: "sup", LOWERED: "sub"}
_ASTERISKS: Final = BOLD | ITALIC
_OUTERMOST_FIRST: Final = (RAISED, LOWERED, STRUCK, BOLD, ITALIC)
_OPENS_WITH_A_SIGN: Final = _LINK | CODE | RAISED | LOWERED | MARKUP

# Finished text, and whether it is plain enough to be cut between any two characters.
_Piece = tuple[str, bool]


def write_spans(spans: list[Span], targets: Mapping[int, str]) -> str:
    """`targets` gives, for each link in the styles, what follows its label."""
    return _join(_wrap(spans, targets, 0, False, False))


def _wrap(
    spans: list[Span], targets: Mapping[int, str], done: int, word_before: bool, word_after: bool
) -> list[_Piece]:
    """Write the styles not yet `done`. The flags say whether a word touches either end."""
    pieces: list[_Piece] = []
    start, count = 0, len(spans)
    while start < count:
        text, style = spans[start]
        if not style & ~(done | MARKUP):
            pieces.append((text, not style & MARKUP))
            start += 1
            continue
        mark, end = _longest_style(spans, start, done)
        run = spans[start:end]
        if mark == CODE:
            _enclose(pieces, "".join([text for text, _ in run]), None, "")
        elif mark == _LINK or mark in _TAGS:
            inner = _join(_wrap(run, targets, done | mark, False, False))
            if mark == _LINK:
                _enclose(pieces, inner, "[", "]" + targets[style & _LINK])
            else:
                _enclose(pieces, inner, f"<{_TAGS[mark]}>", f"</{_TAGS[mark]}>")
        else:
            before = _is_word(spans[start - 1], -1, done) if start else word_before
            after = _is_word(spans[end], 0, done) if end < count else word_after
            if mark & _ASTERISKS and _would_be_misread(pieces, run, done):
                pieces += _wrap(run, targets, done | _ASTERISKS, before, after)
            else:
                inner_pieces = _wrap(run, targets, done | mark, before, after)
                _emphasise(pieces, inner_pieces, _EMPHASIS[mark], before, after)
        start = end
    return pieces


def _longest_style(spans: list[Span], start: int, done: int) -> tuple[int, int]:
    style = spans[start][1] & ~(done | MARKUP)
    best, best_end, count = CODE, start, len(spans)
    for mark in (_LINK, *_OUTERMOST_FIRST) if style & ~_LINK else (_LINK,):
        if wanted := style & mark:
            end = start + 1
            while end < count and spans[end][1] & mark == wanted:
                end += 1
            if end > best_end:
                best, best_end = mark, end
    if best == CODE:
        while best_end < count and spans[best_end][1] & ~done == CODE:
            best_end += 1
    return best, best_end


def _is_word(span: Span, edge: int, done: int) -> bool:
    """Whether this end of a span is neither space nor, by any edition of the rule, punctuation."""
    text, style = span
    if style & _OPENS_WITH_A_SIGN & ~done:
        return False
    sign = text[edge]
    if sign.isascii():
        return sign.isalnum()
    return unicodedata.category(sign)[0] not in "PZ"


def _is_sign(character: str) -> bool:
    return not character.isalnum() and unicodedata.category(character)[0] in "PSZ"


def _would_be_misread(pieces: list[_Piece], run: list[Span], done: int) -> bool:
    """Whether asterisks here would merge with those before, or close the emphasis around them."""
    if not pieces:
        return bool(done & _ASTERISKS and done & ~_ASTERISKS & ~_LINK)
    if pieces[-1][0][-1].isspace() or run[0][0][0].isspace():
        return False
    (previous, plain), (text, style) = pieces[-1], run[0]
    if done & _ASTERISKS:
        return len(pieces) > 1 or not plain or _is_sign(previous[-1]) == _is_sign(text[0])
    if plain or previous[-1] != "*":
        return False
    is_simple = len(run) == 1 and style & ~done in (BOLD, ITALIC)
    return previous.endswith("***") or not is_simple


def _enclose(pieces: list[_Piece], inner: str, opening: str | None, closing: str) -> None:
    """Add `inner` between two markers, or as code, leaving its outer spaces outside."""
    core = inner.strip()
    if not core:
        pieces += [(inner, True)] if inner else []
        return
    if inner[0].isspace():
        pieces.append((inner[: len(inner) - len(inner.lstrip())], True))
    pieces.append((code_span(core) if opening is None else opening + core + closing, False))
    if inner[-1].isspace():
        pieces.append((inner[len(inner.rstrip()) :], True))


def _emphasise(
    pieces: list[_Piece], inner: list[_Piece], marker: str, word_before: bool, word_after: bool
) -> None:
    first, last = 0, len(inner)
    tail: list[_Piece] = []
    while word_before and first < last and not inner[first][0][0].isspace():
        text, plain = inner[first]
        cut = _signs_at_start(text) if plain else len(text) * _is_sign(_under(marker, text)[0])
        if cut:
            bare_backslash = plain and (cut - len(text[:cut].rstrip("\\"))) % 2
            pieces.append((text[:cut] + "\\" * bare_backslash, plain))
        if cut < len(text):
            inner[first] = (text[cut:], plain)
            break
        first += 1
    while word_after and first < last and not inner[last - 1][0][-1].isspace():
        text, plain = inner[last - 1]
        cut = (
            _signs_at_start(text[::-1]) if plain else len(text) * _is_sign(_under(marker, text)[-1])
        )
        if cut:
            tail.append((text[-cut:], plain))
        if cut < len(text):
            inner[last - 1] = (text[: len(text) - cut], plain)
            break
        last -= 1
    _enclose(pieces, _join(inner[first:last]), marker, marker)
    pieces += reversed(tail)


def _under(marker: str, markup: str) -> str:
    """Asterisks around asterisks form one run, which is judged by what stands inside both."""
    return markup.strip("*") if marker[0] == "*" else markup


def _signs_at_start(text: str) -> int:
    return next((i for i, c in enumerate(text) if c.isspace() or not _is_sign(c)), len(text))


def _join(pieces: list[_Piece]) -> str:
    if len(pieces) == 1:
        return pieces[0][0]
    texts: list[str] = []
    previous, was_plain = " ", True
    for text, plain in pieces:
        last, first = previous[-1], text[0]
        if last == "!" and first == "[" and not plain:
            texts[-1] = previous[:-1] + "\\!"
        elif last == "]" and first == "(" and plain:
            texts.append("\\")
        elif last == first and not plain and not was_plain:
            text = _run_on(texts.pop(), text)
        texts.append(text)
        previous, was_plain = text, plain
    return "".join(texts)


def _run_on(first: str, second: str) -> str:
    """Two pieces of markup whose delimiters touch, and so would read as one longer delimiter."""
    sign = second[0]
    closing, opening = len(first) - len(first.rstrip(sign)), len(second) - len(second.lstrip(sign))
    if sign == "`":
        return code_span(first[closing:-closing].strip() + second[opening:-opening].strip())
    if sign in "*~" and closing == opening and not first[:-closing].endswith("\\"):
        return first[:-closing] + second[opening:]
    return f"{first} {second}" if sign == "$" else first + second
