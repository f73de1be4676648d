"""Presentation MathML as TeX, also where MathJax has redrawn it with elements of its own."""

import re
import unicodedata
from typing import Final

from turbohtml import Element

from plainpage.conversion.repair.tree import child_elements

_MAX_DEPTH: Final = 60
_NAMED: Final = (
    "×times ·cdot ⋅cdot ÷div ±pm ∓mp ≤le ≥ge ≠ne ≈approx ≡equiv ∼sim ≅cong ∝propto ∞infty ∂partial "
    "∇nabla ∑sum ∏prod ∫int ∬iint ∮oint →to ←leftarrow ↔leftrightarrow ⇒Rightarrow ⇐Leftarrow "
    "⇔Leftrightarrow ↦mapsto ∈in ∉notin ⊂subset ⊆subseteq ⊃supset ⊇supseteq ∪cup ∩cap ∅emptyset "
    "∀forall ∃exists ¬neg ∧wedge ∨vee ⊕oplus ⊗otimes ∘circ …ldots ⋯cdots ⋮vdots ⋱ddots ⟨langle "
    "⟩rangle ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ⊥perp ∥parallel ∣mid ≪ll ≫gg ℏhbar ℓell \\backslash "
    "\ue020not "  # In KaTeX's font, a slash over the next sign.
    "αalpha βbeta γgamma δdelta ϵepsilon εvarepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu "
    "νnu ξxi πpi ρrho σsigma τtau υupsilon ϕphi φvarphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta "
    "ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi ΩOmega"
)
_SYMBOLS: Final = str.maketrans(
    {entry[0]: f"\\{entry[1:]} " for entry in _NAMED.split()}
    | {character: f"\\{character}" for character in "{}%#&_$"}
    | {"\u2212": "-", "\u2032": "'", "\u2217": "*"}
    | dict.fromkeys("\u2061\u2062\u2063\u2064", "")
)
_FUNCTIONS: Final = frozenset(
    "sin cos tan cot sec csc sinh cosh tanh arcsin arccos arctan log ln exp lim max min sup inf "
    "det gcd arg dim ker".split()
)
_ACCENTS: Final = {
    mark: command
    for command, marks in {
        "hat": "^\u02c6\u0302",
        "overline": "¯‾―\u0304_",
        "vec": "→\u20d7",
        "tilde": "~\u02dc\u0303",
        "dot": "˙.\u0307",
        "ddot": "¨",
        "overbrace": "⏞",
    }.items()
    for mark in marks
}
_FONTS: Final = {
    "bold": "mathbf",
    "double-struck": "mathbb",
    "script": "mathcal",
    "fraktur": "mathfrak",
}
_ENCLOSURES: Final = {
    "top": "overline",
    "bottom": "underline",
    "radical": "sqrt",
    **dict.fromkeys(("updiagonalstrike", "downdiagonalstrike", "horizontalstrike"), "cancel"),
}
_TAKE_LIMITS: Final = ("\\sum", "\\prod", "\\int", "\\lim", "\\max", "\\min", "\\sup", "\\inf")
_GLYPH: Final = re.compile(r"mjx-c([0-9A-F]{2,5})\b")
_SPACE_BEFORE_SIGN: Final = re.compile(r"(?<!\\) +(?![a-zA-Z])")


def mathml_to_tex(math: Element) -> str:
    return _SPACE_BEFORE_SIGN.sub("", _tex(math, 0)).strip()


def _name(element: Element) -> str:
    return element.attr("data-mml-node") or element.tag.removeprefix("mjx-")


def _characters(token: Element) -> str:
    """A token's text. MathJax draws it, and keeps the code points in attributes."""
    if text := token.text.strip():
        return text
    codes = [glyph.attr("data-c") or "" for glyph in token.select("[data-c]")]
    codes = codes or _GLYPH.findall(token.inner_html)
    drawn = "".join(
        chr(int(c, 16)) for c in codes if re.fullmatch("(?:1[0-9A-F]|[0-9A-CEF]?)[0-9A-F]{2,3}", c)
    )
    return unicodedata.normalize("NFKC", drawn)


def _token(element: Element, name: str) -> str:
    text = _characters(element)
    if text in _FUNCTIONS:
        return f"\\{text} "
    tex = text.translate(_SYMBOLS)
    if name in ("mtext", "ms"):
        return f"\\text{{{element.text.translate(_SYMBOLS) or tex}}}" if text else "\\ "
    if font := _FONTS.get(element.attr("mathvariant") or ""):
        return f"\\{font}{{{tex}}}"
    return f"\\mathrm{{{tex}}}" if name == "mi" and len(text) > 1 else tex


def _arguments(element: Element, name: str) -> list[Element]:
    children = child_elements(element)
    if not element.tag.startswith("mjx-"):
        return [c for c in children if c.tag not in ("rect", "annotation", "annotation-xml")]
    # MathJax's HTML output wraps the arguments, and draws what is above before what is below.
    if name == "mfrac":
        return [part for tag in ("mjx-num", "mjx-den") if (part := element.select_one(tag))]
    if name == "msubsup" and len(children) == 2:
        return [children[0], *child_elements(children[1])[::-2]]
    if name in ("mover", "munder", "munderover"):
        parts = map(element.select_one, ("mjx-base", "mjx-under", "mjx-over"))
        return [part for part in parts if part]
    return children


def _tex(element: Element, depth: int) -> str:
    name = _name(element)
    if name in ("mi", "mn", "mo", "mtext", "ms") or depth > _MAX_DEPTH:
        return _token(element, name)
    if name in ("mphantom", "surd"):
        return ""
    arguments = _arguments(element, name)
    if name == "msubsup" and element.tag == "g":
        arguments[1:] = arguments[:0:-1]
    if name == "msqrt" and element.tag == "g":
        arguments = arguments[:-1]  # The radical sign.
    parts = [_tex(argument, depth + 1) for argument in arguments]
    match name, parts:
        case "mfrac", [above, below]:
            lineless = (element.attr("linethickness") or "1").strip("0px") == ""
            return f"\\{'binom' if lineless else 'frac'}{{{above}}}{{{below}}}"
        case "msqrt", _:
            return f"\\sqrt{{{''.join(parts)}}}"
        case "mroot", [base, index]:
            return f"\\sqrt[{index}]{{{base}}}"
        case "msup", [base, above]:
            return f"{_grouped(base)}^{{{above}}}"
        case "msub", [base, below]:
            return f"{_grouped(base)}_{{{below}}}"
        case "msubsup" | "munderover", [base, below, above]:
            return f"{_grouped(base)}_{{{below}}}^{{{above}}}"
        case "mover", [base, above]:
            accent = _ACCENTS.get(_characters(arguments[1]))
            return f"\\{accent}{{{base}}}" if accent else f"\\overset{{{above}}}{{{base}}}"
        case "munder", [base, below]:
            limit = base.startswith(_TAKE_LIMITS)
            return f"{base}_{{{below}}}" if limit else f"\\underset{{{below}}}{{{base}}}"
        case "mmultiscripts", [base, *scripts]:
            tags = [argument.tag for argument in arguments[1:]]
            split = tags.index("mprescripts") if "mprescripts" in tags else len(tags)
            before = _scripts(scripts[split + 1 :])
            return f"{'{}' * bool(before)}{before}{_grouped(base)}{_scripts(scripts[:split])}"
        case "mfenced", _:
            opening, closing = element.attr("open", "("), element.attr("close", ")")
            inside = ((element.attr("separators", ",") or "")[:1]).join(parts)
            return f"{(opening or '').translate(_SYMBOLS)}{inside}{(closing or '').translate(_SYMBOLS)}"
        case "menclose", _:
            command = _ENCLOSURES.get((element.attr("notation") or "").partition(" ")[0], "boxed")
            return f"\\{command}{{{''.join(parts)}}}"
        case "mtable", _:
            return "\\begin{matrix}" + "".join(parts).removesuffix("\\\\") + "\\end{matrix}"
        case "mtr" | "mlabeledtr", _:
            return "&".join(parts) + "\\\\"
        case "mspace", _:
            return "\\,"
    return "".join(parts) if parts else element.text.strip().translate(_SYMBOLS)


def _scripts(pairs: list[str]) -> str:
    return "".join(f"{'_^'[i % 2]}{{{script}}}" for i, script in enumerate(pairs[:2]) if script)


def _grouped(base: str) -> str:
    return base if re.fullmatch(r"\w|[\d.]+|\\[a-zA-Z]+ ?|[^_^]*[)\]]", base) else f"{{{base}}}"
