"""PDF, through liteparse. Nothing is recognised from images, and nothing leaves the process."""

import re
from collections import Counter
from contextlib import closing, suppress
from typing import Any

from liteparse import LiteParse, ParseError
from pypdfium2 import PdfDocument, PdfiumError  # type: ignore[import-untyped]

from plainpage.conversion.documents.draft import Draft, made_safe
from plainpage.conversion.extract.declared import clean
from plainpage.conversion.markdown.code import fence
from plainpage.conversion.source import Document
from plainpage.errors import ConvertFailed, NoContent, TooLarge, UnsupportedContentType
from plainpage.options import Options
from plainpage.page import PageWarning

MAX_PAGES = 5000
_LEAST_KEPT = 0.93
_NUMBER = re.compile(r"\d+|\b[ivx]+\b")
_NO_TITLE = re.compile(r"^untitled|^\(?anonymous|\.(?:docx?|dvi|pdf|indd|tex)$", re.I)
_ALL_EMPHASISED = re.compile(r"^(\*\*?)([^*\n]+)\1$", re.M)
_BROKEN_SENTENCE = re.compile(r"(?<=[a-z,])\n\n(?=[A-Za-z])")
_WORD = re.compile(r"[^\W_]+")


def read_pdf(document: Document, options: Options) -> Draft:
    body = document.body[document.body.index(b"%PDF-") :]
    title, page_count = _title_and_length(body)
    _check_length(page_count)
    # The library's own header removal also deletes body lines that happen to repeat.
    parser = LiteParse(
        ocr_enabled=False,
        output_format="markdown",
        quiet=True,
        keep_headers_footers=True,
        image_mode="off",
        extract_links=True,
        max_pages=MAX_PAGES,
        num_workers=1,
    )
    try:
        result = parser.parse(body)
    except ParseError as error:
        if "password" in str(error).lower():
            raise UnsupportedContentType(
                "The PDF is encrypted. Save a copy without its password."
            ) from None
        raise ConvertFailed("The PDF is damaged, and could not be read.") from None
    _check_length(result.total_pages)  # The first count is 0 where only the parser could open it.
    read = [page for page in result.pages if page.text.strip()]
    if not read:
        raise NoContent("The PDF has no text: it is scanned, or blank. Run OCR on it first.")
    pages = _without_running_lines([_page_markdown(page) for page in read])
    blank = sorted(set(range(1, result.total_pages + 1)) - {page.page_num for page in read})
    message = f"These pages have no text, and may be scans: {', '.join(map(str, blank[:50]))}"
    warnings = (
        (PageWarning("pages_without_text", message + (", …" if blank[50:] else ".")),)
        if blank
        else ()
    )
    return Draft(
        made_safe("\n\n".join(pages), document.url, options),
        title,
        None,
        warnings,
        result.total_pages,
    )


def _check_length(pages: int) -> None:
    if pages > MAX_PAGES:
        raise TooLarge(f"The PDF has more than {MAX_PAGES:,} pages. Split it.")


def _title_and_length(body: bytes) -> tuple[str | None, int]:
    """Why a file cannot be opened is left for the parser to say."""
    with suppress(PdfiumError), closing(PdfDocument(body)) as pdf:
        title = clean(pdf.get_metadata_value("Title"))
        return (None if title is None or _NO_TITLE.search(title) else title), len(pdf)
    return None, 0


def _page_markdown(page: Any) -> str:
    """Where finding the structure lost text, the page is given as it is laid out."""
    written, shown = (Counter("".join(_WORD.findall(text))) for text in (page.markdown, page.text))
    is_whole = (written & shown).total() >= _LEAST_KEPT * shown.total()
    return _without_false_emphasis(page.markdown) if is_whole else fence(page.text.strip("\n"))


def _without_false_emphasis(markdown: str) -> str:
    """Some body fonts are taken for bold, and each line that starts in another for a paragraph."""
    if 2 * sum(len(match[0]) for match in _ALL_EMPHASISED.finditer(markdown)) < max(
        len(markdown), 2000
    ):
        return markdown
    return _BROKEN_SENTENCE.sub(" ", _ALL_EMPHASISED.sub(r"\2", markdown))


def _without_running_lines(pages: list[str]) -> list[str]:
    """A short first or last block that, numbers aside, most pages repeat."""
    blocks = [page.strip().split("\n\n") for page in pages]
    for edge in (0, -1):
        shapes = [
            _NUMBER.sub("0", page[edge]) if len(page) > 1 and len(page[edge]) < 90 else ""
            for page in blocks
        ]
        counts = Counter(shapes)
        for page, shape in zip(blocks, shapes, strict=True):
            is_running = counts[shape] >= max(3, 0.4 * len(pages)) and "```" not in shape
            if (
                shape
                and is_running
                and not shape.startswith(("#", "|"))
                and not shape.endswith(".")
            ):
                del page[edge]
    return ["\n\n".join(page) for page in blocks]
