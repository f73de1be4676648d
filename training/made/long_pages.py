"""Long documents whose content runs to their last line.

On most real pages the last third is comments and teasers. Without these, the model learns to doubt
whatever comes late.
"""

from training.made.kit import CONTENT as C
from training.made.kit import Kit
from training.made.parts import code, flow, items, paragraph, table

_CLOSING = "See also|References|Further reading|Notes|Bugs|Authors|History|Summary|Conclusion|Index"


def cross_referenced(kit: Kit) -> str:
    """A paragraph as a wiki or a manual has it, where much of the text is links."""
    pieces = (
        kit.link(kit.phrase(1, 3)) if kit.chance(0.45) else kit.phrase(2, 9).lower()
        for _ in kit.some(2, 8)
    )
    return f"<p>{C}{kit.phrase(1, 4)} {' '.join(pieces)}.</p>"


def glossary(kit: Kit) -> str:
    linked = kit.chance(0.5)
    terms = (
        C + kit.pick(f"{kit.handle()}|--{kit.handle()}|{kit.phrase(1, 3)}") for _ in kit.some(2, 14)
    )
    entries = (
        f"<dt>{kit.link(term) if linked else term}</dt><dd>{paragraph(kit)}</dd>" for term in terms
    )
    return f"<dl>{''.join(entries)}</dl>"


def annotated_links(kit: Kit) -> str:
    entries = (
        f"<li>{kit.link(C + kit.phrase(1, 6))}{kit.pick(': | - |, ')}{kit.brief()}</li>"
        for _ in kit.some(2, 9)
    )
    return f"<ul>{''.join(entries)}</ul>"


def _passage(kit: Kit) -> str:
    """Sections differ: one is all prose, the next a listing under a line of text."""
    if kit.chance(0.5):
        return flow(kit, 1, 4)
    piece = kit.rng.choice(
        [cross_referenced, cross_referenced, glossary, annotated_links, code, table, items]
    )
    return kit.maybe(0.7, paragraph(kit)) + "".join(piece(kit) for _ in kit.some(1, 2))


def _section(kit: Kit, level: int, heading: str, wrapped: bool) -> str:
    inner = [f"<h{level}>{C}{heading}</h{level}>", _passage(kit)]
    if level == 2 and kit.chance(0.3):
        inner += (_section(kit, 3, kit.phrase(), wrapped) for _ in kit.some(1, 3))
    if wrapped:
        return kit.tag("section|div|div", f"section|part|level{level}|block|", *inner)
    return "".join(inner)


def long_read(kit: Kit) -> str:
    wrapped, numbered, ruled = kit.chance(0.6), kit.chance(0.3), kit.chance(0.15)
    most = 70 if kit.chance(0.12) else 12  # A whole book on one page.
    headings = [f"{n + 1}. " * numbered + kit.phrase() for n in kit.some(3, most)]
    headings += (kit.pick(_CLOSING) for _ in kit.some(0, 2))
    sections = (_section(kit, 2, heading, wrapped) for heading in headings)
    return flow(kit, 1, 3) + ("<hr>" * ruled).join(sections)
