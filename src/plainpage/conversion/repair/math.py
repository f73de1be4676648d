"""Find each formula's TeX, whichever tool typeset it, and leave one atom in its place."""

import json
import re
from contextlib import suppress
from typing import Final
from urllib.parse import unquote

from turbohtml import Element

from plainpage.conversion.layout import Formula
from plainpage.conversion.repair.katex import drawing_to_mathml
from plainpage.conversion.repair.mathml import mathml_to_tex
from plainpage.conversion.repair.tree import (
    GONE_TAG,
    Tree,
    discard,
    neighbour,
    parent_element,
    shorten,
)

# Each holds one formula several times over: as glyphs, as MathML, as a picture.
_WRAPPERS: Final = (
    ".katex-display, .katex, .mwe-math-element, mjx-container, .MathJax_Display, .MathJax, "
    ".MathJax_SVG_Display, .MathJax_SVG, .MJXc-display, .MathJax_CHTML, .MathJax_Preview"
)
_DISPLAYED: Final = (
    ".katex-display, [display=block], [display=true], [mode=display], .MathJax_Display, "
    ".MathJax_SVG_Display, .MJXc-display, .math.display, .math-display, .ltx_equation *"
)
_HOLD_SOURCE: Final = frozenset(
    {"math", "arithmatex", "math-container", "math-tex", "mathjax", "katex", "ztext-math"}
)
_SOURCE_ATTRIBUTES: Final = ("alttext", "data-latex", "data-tex", "data-math", "data-formula")
_DELIMITED: Final = re.compile(r"\\\((.+)\\\)|\$([^$].*)\$|\\\[(.+)\\\]|\$\$(.+)\$\$", re.S)
_FORMULA_CLASSES: Final = frozenset(
    {"latex", "tex", "math", "equation", "formulaInl", "formulaDsp"}
)
_FORMULA_SERVICES: Final = (
    "latex",
    "/equation?tex=",
    "cht=tx",
    "mimetex",
    "mathtex",
)


def read_typeset_formulas(tree: Tree) -> None:
    for script in tree.scripts:
        kind = script.attr("type") or ""
        if kind.startswith("math/tex"):
            _remove_rendering(script)
            tree.make_atom(script, Formula(script.text, "display" in kind))
    for element in list(tree.body.iter_elements(("math-renderer", "d-math"))):
        if element.select_one("math") is None:
            display = element.attr("block") is not None
            _replace(tree, element, _delimited(element.text) or Formula(element.text, display))
    typeset = list(tree.body.iter_elements(("math", "mjx-container")))
    # Each formula looks through its ancestors' classes, before the index has cut the long ones.
    for element in tree.root.iter_elements(None, True) if typeset else ():
        shorten(element, "class", element.attr("class") or "")
    for element in typeset:
        wrapper = _outermost_wrapper(element)
        if element.parent is not None and wrapper.tag != GONE_TAG:
            display = wrapper.matches(_DISPLAYED) or element.matches(_DISPLAYED)
            if tex := _source(wrapper) or _tex(element):
                _replace(tree, wrapper, Formula(tex, display))


def read_written_formulas(tree: Tree) -> None:
    for drawing in tree.with_class(["katex-html"]):
        wrapper = _outermost_wrapper(drawing)
        if wrapper.tag != GONE_TAG and len(drawing):
            tex = _source(wrapper) or mathml_to_tex(drawing_to_mathml(drawing))
            _replace(tree, wrapper, Formula(tex, wrapper.matches(_DISPLAYED)))
    for element in tree.with_class(["latex-rendered"]):  # Substack keeps the TeX in JSON.
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            stated = str(json.loads(element.attr("data-attrs") or "")["persistentExpression"])
            tex = stated.replace("\0", "").encode(errors="replace").decode()
            _replace(tree, element, Formula(tex, True))
    for element in tree.with_class(_HOLD_SOURCE):
        if element.tag in ("span", "div", "p") and (formula := _written_formula(element)):
            _replace(tree, element, formula)


def uses_tex_in_text(tree: Tree) -> bool:
    """Whether a script would typeset the TeX that stands in this page's text."""
    names = " ".join(script.attr("src") or script.attr("type") or "" for script in tree.scripts)
    return "mathjax" in names.lower() or "katex" in names


def formula_in_image(alt: str, source: str, classes: str) -> Formula | None:
    is_formula = "/math/render/" in source or (
        "?" in source and any(service in source for service in _FORMULA_SERVICES)
    )
    if not is_formula and _FORMULA_CLASSES.isdisjoint(classes.replace("-", " ").split()):
        return None
    if not alt:
        tex = unquote(source.partition("?")[2]) if ".latex?" in source else ""
        return Formula(tex.replace("&space;", " "), False) if tex else None
    if is_formula and " " in alt and alt.replace(" ", "").isalpha() and alt not in unquote(source):
        return None  # A photograph of something made of latex.
    return _delimited(alt) or Formula(alt, "display" in classes or "Dsp" in classes)


def _replace(tree: Tree, element: Element, formula: Formula) -> None:
    # A new element, since the old one may be styled as hidden or belong to another namespace.
    holder = Element("span")
    if element.parent is not None:
        element.replace_with(holder)
        discard(element)
        tree.make_atom(holder, formula)


def _remove_rendering(script: Element) -> None:
    while (shown := neighbour(script.previous_siblings)) and shown.matches(_WRAPPERS):
        shown.extract()


def _outermost_wrapper(element: Element) -> Element:
    wrapper = element.closest(_WRAPPERS) or element
    while (parent := parent_element(wrapper)) and parent.matches(_WRAPPERS):
        wrapper = parent
    return wrapper


def _source(element: Element) -> str | None:
    return next(filter(None, map(element.attr, _SOURCE_ATTRIBUTES)), None)


def _tex(element: Element) -> str:
    mathml = element if element.tag == "math" else element.select_one("math")
    root = mathml or element.select_one("mjx-math, [data-mml-node=math]")
    if root is None:
        return ""
    annotation = root.select_one("annotation[encoding*=tex i]")
    return (annotation.text if annotation else _source(root)) or mathml_to_tex(root)


def _delimited(text: str) -> Formula | None:
    match = _DELIMITED.fullmatch(text.strip())
    if match is None or match.lastindex is None:
        return None
    tex = match[match.lastindex]
    return None if "\\)" in tex or "$" in tex else Formula(tex, match.lastindex > 2)


def _written_formula(element: Element) -> Formula | None:
    """TeX that waits in the page for a script to typeset it."""
    if tex := _source(element):
        return _delimited(tex) or Formula(tex, element.tag == "div" or element.matches(_DISPLAYED))
    if picture := element.select_one(":scope > p > img[alt]:only-child"):
        return Formula(picture.attr("alt") or "", True)
    if element.select_one(":not(.eqno, .eqno *)") is not None:
        return None
    text = "".join(node.text for node in element if not isinstance(node, Element)).strip()
    if formula := _delimited(text):
        return formula
    if text.startswith("\\begin{") or element.matches(".math.display, .math-display"):
        return Formula(text, True)
    return Formula(text, False) if element.matches(".math.inline, .math-inline") else None
