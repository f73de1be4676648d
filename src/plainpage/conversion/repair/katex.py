"""KaTeX's drawing of a formula as MathML, for pages that ship it with neither MathML nor TeX.

KaTeX piles parts up in a `vlist`, bottom first, so its text alone has every fraction upside down.
"""

from itertools import zip_longest
from typing import Final

from turbohtml import Element, Text

from plainpage.conversion.repair.tree import child_elements

_MAX_DEPTH: Final = 60
_FONTS: Final = {"mathbb": "double-struck", "mathbf": "bold", "mathcal": "script"}


def drawing_to_mathml(drawing: Element) -> Element:
    return _row(drawing, 0)


def _row(span: Element, depth: int) -> Element:
    children = child_elements(span)
    if not children or depth > _MAX_DEPTH:
        return _token(span)
    parts: list[Element] = []
    for child in children:
        if child.has_class("msupsub"):
            # Scripts that took each other as their base would nest without end.
            has_base = bool(parts) and parts[-1].tag not in ("msub", "msup", "msubsup")
            base = Element("mrow", children=[parts.pop()] if has_base else [])
            parts.append(_scripted(base, child, depth + 1))
        else:
            parts.append(_part(child, depth + 1))
    return Element("mrow", children=parts)


def _part(span: Element, depth: int) -> Element:
    names = {name.removeprefix("katex-") for name in (span.attr("class") or "").split()}
    if "text" in names:
        return Element("mtext", children=[Text(span.text)])
    if "mtable" in names:
        columns = [_pile(column, depth) for column in span.select(":scope > [class*=col-align]")]
        return _table(columns)
    if names.isdisjoint(("mfrac", "sqrt", "op-limits", "accent")):
        return _row(span, depth)
    pile = _pile(span, depth)
    if "sqrt" in names:
        index = span.select_one(":scope > [class$=root]")
        degree = _pile(index, depth) if index else []
        return Element("mroot" if degree else "msqrt", children=[*pile[:1], *degree])
    if "op-limits" in names:
        return _with_limits(span, pile)
    return (
        Element("mfrac", children=pile[::-1])
        if "mfrac" in names
        else Element("mover", children=pile)
    )


def _layers(span: Element) -> list[Element]:
    layers = span.select(":scope > .vlist-t > .vlist-r > .vlist > span")
    return [layer for layer in layers if layer.text.strip()]


def _pile(span: Element, depth: int) -> list[Element]:
    return [_row(layer, depth) for layer in _layers(span)]


def _scripted(base: Element, scripts: Element, depth: int) -> Element:
    pile = _pile(scripts, depth)
    is_low = scripts.select_one(":scope > .vlist-t2") is not None
    tag = "msubsup" if len(pile) > 1 else "msub" if is_low else "msup"
    return Element(tag, children=[base, *pile])


def _with_limits(span: Element, pile: list[Element]) -> Element:
    """Limits are set smaller than their operator."""
    if len(pile) > 1 and _layers(span)[0].select_one(":scope > .mtight"):
        tag = "munderover" if len(pile) > 2 else "munder"
        return Element(tag, children=[pile[1], pile[0], *pile[2:]])
    return Element("mover", children=pile)


def _table(columns: list[list[Element]]) -> Element:
    if len(columns) * max(map(len, columns), default=0) > 4 * sum(map(len, columns)):
        columns = [[cell for column in columns for cell in column]]  # Too sparse to pad.
    rows = (
        Element("mtr", children=[Element("mtd", children=[cell] if cell else []) for cell in row])
        for row in zip_longest(*columns)
    )
    return Element("mtable", children=rows)


def _token(span: Element) -> Element:
    text = span.text.replace("\u200b", "")
    font = next((font for name, font in _FONTS.items() if span.has_class(name)), "")
    tag = "mi" if font or span.has_class("mop") else "mo"
    return Element(tag, {"mathvariant": font}, [Text(text)])
