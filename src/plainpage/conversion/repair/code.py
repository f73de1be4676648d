"""Recover the exact text of code from the markup of highlighters and editor widgets."""

import re
from collections.abc import Iterator
from typing import Final

from turbohtml import Element, Node, Text

from plainpage.conversion.invisible import strip_invisible
from plainpage.conversion.repair.tree import Tree, child_elements, parent_element

# Line numbers and toolbars, wherever they stand. Bare `gutter` or `line-numbers` mean other things
# elsewhere, so those go only inside code.
_FURNITURE: Final = frozenset(
    "linenos linenodiv lineno line-numbers-wrapper line-numbers-rows blob-num hljs-ln-numbers "
    "rouge-gutter crayon-nums crayon-toolbar urvanov-syntax-highlighter-nums cm-gutters "
    "urvanov-syntax-highlighter-toolbar CodeMirror-gutters CodeMirror-gutter-wrapper "
    "CodeMirror-measure ace_gutter margin-view-overlays enlighter-toolbar enlighter-raw gist-meta "
    "react-syntax-highlighter-line-number react-line-numbers".split()
)
_BESIDE_CODE: Final = (
    ".code-toolbar > .toolbar, [class*=language-] > span.lang, td.gutter:has(+ td.code), "
    "td.lntd:has(+ td.lntd), td.line_numbers:has(+ td), .syntaxhighlighter > .toolbar"
)
_BESIDE_CODE_CLASSES: Final = frozenset(
    {"code-toolbar", "lang", "gutter", "lntd", "line_numbers", "syntaxhighlighter"}
)
_INSIDE_CODE: Final = (
    "button, [role=button], .gutter, .ln, .lnt, .line-number, .linenumber, .line-num, .line-no, "
    "[class*=lineNumber], span.line-numbers, .copy, [class*=copy-b], .code-header, .toolbar, "
    "[class*=twoslash-popup]"
)
_MAYBE_LINE_NUMBERS: Final = (
    ":is(span, b, i):is([style*=user-select], [aria-hidden=true], [class*=select-none], "
    "[class*=unselectable], [class*=line-n], [class*=linen], [class*=line_n], [class*=gutter])"
)
_LONGEST_TOOLBAR: Final = 30
# Widgets that have no <pre>, or one for each line: the widget's class and its lines.
_WIDGET_LINES: Final = {
    "cm-content": ".cm-line",
    "CodeMirror-code": "pre",
    "view-lines": ".view-line",
    "ace_text-layer": ".ace_line",
    "syntaxhighlighter": ".line",
    "crayon-pre": ".crayon-line",
    "urvanov-syntax-highlighter-pre": ".crayon-line",
    "enlighter": ":scope > div",
    "js-file-line-container": ".blob-code",
    "diff-table": ".blob-code-inner",
    "react-code-lines": ".react-file-line",
    "fragment": ":scope > div.line",
    "ql-code-block-container": ".ql-code-block",
    "w3-code": "",
}
_CODE_IN_LINES: Final = ":not(pre *):has(> div, > br, > span.line ~ span.line)"
_LINE_TAGS: Final = frozenset({"div", "p", "li", "tr", "pre"})
_LINE_CLASSES: Final = frozenset({"line", "code-line", "token-line", "cm-line", "highlight-line"})
_TOP: Final = re.compile(r"top:\s*(\d{1,9})")
_BLANK_LINES_ON_TOP: Final = re.compile(r"\A(?:[ \t]*\n)+")


def unwrap_widgets(tree: Tree) -> None:
    for element in tree.with_class(_FURNITURE):
        # Some themes put the class on the listing itself, to say that it has numbers.
        if (
            (element.tag not in ("pre", "code", "table") and not element.select_one("pre code *"))
            or (element.tag == "pre" and element.text.replace("\n", "").strip().isdigit())
            or element.tag == "td"
        ):
            element.extract()
    if tree.with_class(_BESIDE_CODE_CLASSES):
        for element in tree.body.select(_BESIDE_CODE):
            element.extract()
    for name, lines in _WIDGET_LINES.items():
        for widget in tree.with_class([name]):
            _gather_lines(widget, lines)
    for block in dict.fromkeys(line.parent for line in tree.with_class(["code-line"])):
        if isinstance(block, Element) and _is_listing(block):
            block.tag = "pre"
    for listing in list(tree.body.iter_elements(("pre", "code", "table"))):
        if listing.tag == "table":
            _gather_numbered_rows(listing)
        elif listing.tag == "pre":
            if listing.matches("td:first-child *"):
                _remove_unnamed_gutter(listing)
        elif len(listing) > 1 and listing.matches(_CODE_IN_LINES):
            parent = parent_element(listing)
            if parent is not None and parent.text.strip() == listing.text.strip():
                listing.tag = "pre"
    for diagram in tree.with_class(["mermaid"]):
        if diagram.tag == "div" and not child_elements(diagram):
            diagram.tag, diagram.attrs["data-lang"] = "pre", "mermaid"
    if tree.with_class(("remove", "del")):
        _mark_changed_lines(tree)
    for table in tree.with_class({"memname"}):  # Doxygen aligns a signature's words in cells.
        if table.tag == "table":
            words = " ".join(" ".join(cell.text for cell in table.iter_elements("td")).split())
            table.text = words.replace(" ( ", "(").replace(" )", ")")
            table.tag = "pre"
    for signature in tree.with_class({"sig"}):
        if signature.tag == "dt":
            signature.tag = "p"
            signature.wrap_children(Element("code"))


def _mark_changed_lines(tree: Tree) -> None:
    """Where a style sheet shows a line as removed, it must not read as part of the code."""
    for line in tree.body.select("pre :is(.diff.remove, .diff.add, .ec-line.del, .ec-line.ins)"):
        holder = line.select_one(":scope > .code") or line
        holder.insert(0, Text("- " if line.matches(".remove, .del") else "+ "))


def _is_listing(block: Element) -> bool:
    """Rendered Markdown has the same class on its paragraphs, but no line numbers."""
    return block.matches("div:not(pre *):has(> div.code-line > [class*=line-n]):not(:has(p))")


def _gather_numbered_rows(table: Element) -> None:
    """A table with a row for each line: its number, and its code."""
    first = table.select_one("td")
    if (
        first is None
        or len(first) > 1
        or not first.matches(":has(+ td:last-child > code:only-child)")
    ):
        return
    rows = [child_elements(row) for row in table.select(":scope > * > tr")]
    if len(rows) > 1 and all(_is_numbered_line(row, number) for number, row in enumerate(rows, 1)):
        table.text = "\n".join(row[1].text.strip("\n") for row in rows)
        table.tag = "pre"


def _is_numbered_line(cells: list[Element], number: int) -> bool:
    if len(cells) != 2 or cells[0].text.strip() != str(number):
        return False
    code = cells[1].select_one("code")
    return cells[1].text.strip() == (code.text.strip() if code else "")


def _gather_lines(widget: Element, selector: str) -> None:
    if not selector:
        widget.text = "\n".join(line.strip(" \n") for line in _lines_between_breaks(widget))
        widget.tag = "pre"
    elif lines := widget.select(selector):
        if widget.has_class("view-lines"):  # Monaco reuses its rows, and places them by style.
            lines.sort(key=_top)
        widget.text = "\n".join(
            (line.attr("data-code-marker") or "") + line.text.strip("\n") for line in lines
        )
        widget.tag = "pre"


def _lines_between_breaks(widget: Element) -> list[str]:
    texts = (
        node.data.replace("\n", "") if isinstance(node, Text) else "\n"
        for node in widget.descendants
        if isinstance(node, Text) or (isinstance(node, Element) and node.tag == "br")
    )
    return "".join(texts).split("\n")


def _top(line: Element) -> int:
    match = _TOP.search(line.attr("style") or "")
    return int(match[1]) if match else 0


def _remove_unnamed_gutter(pre: Element) -> None:
    """A first cell that only counts lines, beside a cell of code."""
    numbers = code_text(pre).split()
    cell = pre.closest("td")
    row = parent_element(cell) if cell else None
    if cell and row and numbers and all(n.isdecimal() and len(n) < 8 for n in numbers):
        counts_up = int(numbers[-1]) - int(numbers[0]) == len(numbers) - 1
        cells = child_elements(row)
        if counts_up and len(cells) == 2 and cells[1].select_one("pre"):
            body = parent_element(row)
            if body is not None and len(child_elements(body)) == 1:
                cell.extract()


def code_text(pre: Element) -> str:
    pre.remove(_INSIDE_CODE)
    for number in pre.select(_MAYBE_LINE_NUMBERS):
        if number.text.strip().isdigit():
            number.extract()
    for changed in pre.select("sup, del:has(+ ins)"):
        # Else 10<sup>5</sup> would read as 105. A removal is marked as wdiff does it.
        if changed.tag == "del":
            changed.text = f"[-{changed.text}-]"
        elif changed.text.lstrip("-").isalnum():
            changed.text = f"^{changed.text}"
    # Beside a <code> child, other blocks are labels and toolbars.
    listings = pre.select("code") if pre.select_one(":scope > div") else []
    has_toolbar = len(listings) == 1 and (
        listings[0].matches("pre > *, pre > div > *")
        or len(pre.text.strip()) - len(listings[0].text.strip()) < _LONGEST_TOOLBAR
    )
    source = listings[0] if has_toolbar else pre
    text = source.text
    lines_are_spans = "\n" not in text.strip()
    if lines_are_spans or source.select_one("br, div, p, li, tr"):
        text = "".join(_pieces(source, lines_are_spans))
    text = strip_invisible(text.replace("\xa0", " ").replace("\r\n", "\n").replace("\r", "\n"))
    return _BLANK_LINES_ON_TOP.sub("", text).rstrip("\n") if text.strip() else ""


def _pieces(source: Element, lines_are_spans: bool) -> Iterator[str]:
    """The text, with one newline wherever an element ends a line that no newline has ended."""
    stack: list[tuple[Iterator[Node], bool, int]] = [(iter(source), False, 0)]
    count, line_is_open, just_closed = 0, False, False
    while stack:
        children, is_line, count_at_start = stack[-1]
        node = next(children, None)
        if node is None:
            stack.pop()
            text = "\n" if is_line and (line_is_open or count == count_at_start) else ""
            just_closed = just_closed or is_line
        elif isinstance(node, Text):
            text = node.data.removeprefix("\n") if just_closed else node.data
            just_closed = False
        elif not isinstance(node, Element):
            continue
        elif node.tag == "br":
            text, just_closed = "" if just_closed and lines_are_spans else "\n", False
        else:
            starts_line = node.tag in _LINE_TAGS or (lines_are_spans and _is_line_span(node))
            text = "\n" if starts_line and line_is_open else ""
            stack.append((iter(node), starts_line, count + bool(text)))
            just_closed = False
        if text:
            count += 1
            line_is_open = not text.endswith("\n")
            yield text


def _is_line_span(element: Element) -> bool:
    names = (element.attr("class") or "").split()
    if element.matches("pre > span[id]:has(br), [data-selectable-paragraph]"):
        return True
    return not _LINE_CLASSES.isdisjoint(names) or element.attr("data-line") is not None
