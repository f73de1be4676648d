"""Pair footnote references with their notes.

Generators differ in their markup but share a shape: a link with a short label points at an element
further down, which usually links back. Sidenotes stand in the sentence, and become footnotes too.
"""

import re
from itertools import takewhile
from typing import Final
from urllib.parse import unquote

from turbohtml import Element, Text

from plainpage.conversion.layout import NoteReference
from plainpage.conversion.repair.tree import (
    NOTE_TAG,
    Tree,
    child_elements,
    neighbour,
    parent_element,
)

_LABEL: Final = re.compile(
    r"[\[(]?\s*(?:(?:note|nb|n|fn) ?)?(?:\d{1,4}|[a-z]{1,2}|[*†‡§]+)\s*[\])]?", re.I
)
_NOTE_WORDS: Final = re.compile(r"note|fn|ftn|ftnt|cite|edn|foot", re.I)
_BACK_MARKS: Final = re.compile(r"[\s^↩↑⤴↵\ufe0e\ufe0f\d]*|back|return", re.I)
_BACK_LINKS: Final = (
    ".mw-cite-backlink, .fn-backref, .backrefs, :scope > .label, td.label, .footnote-label"
)
_LEFTOVER: Final = re.compile(r"\A\s*(?:[.:)\]]\s+|\^\s*)")
_HOLDERS: Final = ("li", "p", "div", "aside", "dd", "td", "table", "span", "section")
_LOW_HEADINGS: Final = ("h3", "h4", "h5", "h6")
_ENDS_A_NOTE: Final = ("h1", "h2", *_LOW_HEADINGS, "hr", "div")
_SIDENOTES: Final = frozenset({"sidenote", "marginnote", "footnote"})
_BLOCKS: Final = "p, li, dd, td, h1, h2, h3, h4, h5, h6, blockquote, figure, div"


def read_footnotes(tree: Tree) -> None:
    links = tree.body.select("a[href*='#']")
    cited: dict[Element, list[Element]] = {}
    in_notes: set[Element] = set()
    for link in links:
        if link not in in_notes and (note := _note_for(tree, link)):
            if note not in cited:
                in_notes.update(_back_links(note, link))
            cited.setdefault(note, []).append(link)
    for note, references in cited.items():
        _clean(note, references)
        _number(tree, note, [_with_its_superscript(link) for link in references])
    inline_notes = [*tree.with_class(["ltx_role_footnote"]), *tree.body.iter_elements("d-footnote")]
    for note in inline_notes:
        note.remove(".ltx_note_mark, .ltx_tag")  # LaTeXML writes the number three times.
        note.tag = "span"
    for sidenote in [*tree.with_class(_SIDENOTES), *inline_notes]:
        _move_sidenote(tree, sidenote)


def _fragment(link: Element) -> str:
    return unquote((link.attr("href") or "").partition("#")[2])


def _note_for(tree: Tree, link: Element) -> Element | None:
    label = link.text.strip()
    if len(label) > 12 or not _LABEL.fullmatch(label):
        return None
    name = _fragment(link)
    raised = link.matches("sup > *, sup > * > *, :has(sup)")
    named = _NOTE_WORDS.search(f"{name} {link.attr('class')} {link.attr('role')}") is not None
    if not named and not (raised and (link.attr("href") or "").startswith("#")):
        return None
    target = tree.ids.get(name) or tree.ids.get(f"user-content-{name}")
    note = _holder(target, label) if target and name else None
    if note is None or note in link.ancestors or note.select_one("h1, h2, h3"):
        return None
    return note


def _holder(target: Element, label: str) -> Element | None:
    """The element that holds a note's text, given the one that its reference points at."""
    own_text = target.text.strip()
    if target.tag == "dt":
        definition = neighbour(target.next_siblings)
        target.clear()
        return definition
    if target.tag in _HOLDERS and own_text and not _LABEL.fullmatch(own_text):
        return target
    _gather_under_heading(target)
    # The target is only the note's number: the note is the block that starts with it.
    for ancestor in list(target.ancestors)[:4]:
        if not isinstance(ancestor, Element) or ancestor.tag not in _HOLDERS:
            continue
        text = ancestor.text.strip()
        if len(text) > len(own_text) + 2:
            starts_here = text.lstrip("[(").startswith((own_text or label).strip("[]()"))
            is_first = next(ancestor.iter_elements(), None) is target and not own_text
            holds_others = len(ancestor.select("br ~ a[name], br ~ a[id], br ~ sup")) > 0
            return ancestor if (starts_here or is_first) and not holds_others else None
    return None


def _gather_under_heading(target: Element) -> None:
    """Texinfo gives a note's number a heading, and its text the paragraphs up to the next."""
    heading = parent_element(target)
    if (
        heading is not None
        and heading.tag in _LOW_HEADINGS
        and _LABEL.fullmatch(heading.text.strip())
    ):
        in_note = takewhile(
            lambda node: not isinstance(node, Element) or node.tag not in _ENDS_A_NOTE,
            heading.next_siblings,
        )
        heading.extend(list(in_note))
        heading.tag = "div"


def _back_links(note: Element, reference: Element) -> list[Element]:
    label = reference.text.strip("[]() \n")
    return [
        link
        for link in note.select("a[href*='#'], a[name], a[id]")
        if link.text.strip("[]() .\n") == label
        or link.matches("[role=doc-backlink], [class*=back], .mw-cite-backlink *, .fn-backref *")
        or (_BACK_MARKS.fullmatch(text := link.text.strip()) and not text.isdigit())
    ]


def _clean(note: Element, references: list[Element]) -> None:
    """Take out the note's own number and its links back to the text."""
    for link in _back_links(note, references[0]):
        if not link.select_one("img[alt]") or _BACK_MARKS.fullmatch(link.text):
            link.extract()
    note.remove(_BACK_LINKS)
    label = re.escape(references[0].text.strip("[]() \n"))
    first = next((n for n in note.descendants if isinstance(n, Text) and n.data.strip()), None)
    if first is not None:
        own_number = rf"\A\s*(?:\[{label}\]|{label}(?:[.:)]\s|\s*\Z))"
        first.data = _LEFTOVER.sub("", re.sub(own_number, "", first.data))


def _with_its_superscript(link: Element) -> Element:
    parent = parent_element(link)
    if parent is not None and parent.tag == "sup":
        if len(child_elements(parent)) == 1 and _LABEL.fullmatch(parent.text.strip()):
            return parent
        parent.tag = "span"
    return link


def _number(tree: Tree, note: Element, references: list[Element]) -> None:
    if note.parent is None or not (note.text.strip() or note.select_one("img")):
        return
    number = len(tree.note_numbers) + 1
    if note.tag == "table":
        note = note.wrap(Element("div"))
    note.tag = NOTE_TAG
    tree.note_numbers[note] = number
    # Pages that show notes in pop-ups hide the list at the foot.
    tree.revealable.update([note, *(a for a in list(note.ancestors)[:2] if isinstance(a, Element))])
    for reference in references:
        tree.make_atom(reference, NoteReference(number))


def _move_sidenote(tree: Tree, sidenote: Element) -> None:
    if sidenote.tag not in ("span", "small") or _LABEL.fullmatch(sidenote.text.strip()):
        return
    block = sidenote.closest(_BLOCKS)
    if block is None or len(block.text.strip()) <= len(sidenote.text.strip()):
        return
    while (toggle := neighbour(sidenote.previous_siblings)) and toggle.tag in ("input", "label"):
        toggle.extract()
    reference = Element("span")
    sidenote.insert_before(reference)
    block.append(sidenote)
    _number(tree, sidenote, [reference])
