"""Word, PowerPoint, Excel, OpenDocument, RTF and EPUB, through anydoc. Nothing is uploaded."""

import re
import zlib
from contextlib import suppress
from io import BytesIO
from zipfile import BadZipFile, ZipFile

from plainpage.conversion.documents.data import sheet_markdown
from plainpage.conversion.documents.draft import Draft, made_safe
from plainpage.conversion.source import Document
from plainpage.errors import (
    ConvertFailed,
    InvalidSetting,
    TooLarge,
    UnsupportedContentType,
    needing_extra,
)
from plainpage.options import Options

_WORKBOOKS = ("xlsx", "xls", "ods")
_WORD_TEXT = "word/document.xml"
_MOST_UNPACKED = 256 * 1024 * 1024
_VANISH = re.compile(rb'<w:vanish(?: w:val="(?:1|true|on)")? ?/>')
_TABLE = re.compile(r"^\|.*\n\|[-| :]+\n(?:\|.*\n?)*", re.M)
_BETWEEN_CELLS = re.compile(r"(?<!\\)\|")


def read_office(document: Document, options: Options) -> Draft:
    try:
        with needing_extra("office", "This document"):
            import anydoc
    except InvalidSetting as error:
        raise UnsupportedContentType(error.message) from None
    try:
        markdown = anydoc.to_markdown_bytes(_without_hidden_runs(document.body), ocr="reject")
    except anydoc.EncryptedError:
        raise UnsupportedContentType(
            "The document is encrypted. Save a copy without its password."
        ) from None
    except anydoc.UnsupportedError:
        raise UnsupportedContentType("This file is not an office document or an EPUB.") from None
    except anydoc.ResourceLimitError:
        raise _too_large() from None
    except anydoc.ConvertError:
        raise ConvertFailed("The document is damaged, and could not be read.") from None
    if anydoc.format_from_bytes(document.body) in _WORKBOOKS:
        markdown = _TABLE.sub(_as_sheet, markdown)
    return Draft(made_safe(markdown, document.url, options))


def _without_hidden_runs(body: bytes) -> bytes:
    """Word's hidden text, which the library would pass on. What is damaged, it will report."""
    with suppress(BadZipFile, RuntimeError, OSError, EOFError, ValueError, zlib.error):
        source, copy = ZipFile(BytesIO(body)), BytesIO()
        if _WORD_TEXT not in source.namelist():
            return body
        if sum(entry.file_size for entry in source.infolist()) > _MOST_UNPACKED:
            raise _too_large()
        if b"<w:vanish" not in source.read(_WORD_TEXT):
            return body
        with ZipFile(copy, "w") as target:
            for name in dict.fromkeys(source.namelist()):
                data = source.read(name)
                if name.startswith("word/") and name.endswith(".xml"):
                    data = b"</w:r>".join(map(_unless_hidden, data.split(b"</w:r>")))
                target.writestr(name, data)
        return copy.getvalue()
    return body


def _unless_hidden(xml: bytes) -> bytes:
    """`xml` ends within a run of text."""
    start = max(xml.rfind(b"<w:r>"), xml.rfind(b"<w:r "))
    is_hidden = start >= 0 and _VANISH.search(xml, start) and b"</w:p>" not in xml[start:]
    return xml[:start] + b"<w:r>" if is_hidden else xml


def _too_large() -> TooLarge:
    return TooLarge("The document unpacks to too much. Split it.")


def _as_sheet(table: re.Match[str]) -> str:
    """The library takes a title above a sheet's header, and its empty rows, for data."""
    header, _, *lines = table[0].splitlines()
    rows = [
        [cell.strip() for cell in _BETWEEN_CELLS.split(line)[1:-1]] for line in (header, *lines)
    ]
    return sheet_markdown(rows) + "\n"
