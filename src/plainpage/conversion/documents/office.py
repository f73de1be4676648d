"""Word, PowerPoint, Excel, OpenDocument, RTF and EPUB, through anydoc. Nothing is uploaded."""

import re

from plainpage.conversion.documents.data import sheet_markdown
from plainpage.conversion.documents.draft import Draft, made_safe
from plainpage.conversion.documents.ooxml import mended, unpacks_to_too_much
from plainpage.conversion.source import Document
from plainpage.errors import ConvertFailed, InvalidSetting, UnsupportedContentType, needing_extra
from plainpage.options import Options

_WORKBOOKS = ("xlsx", "xls", "ods")
_TABLE = re.compile(r"^\|.*\n\|[-| :]+\n(?:\|.*\n?)*", re.M)
_BETWEEN_CELLS = re.compile(r"(?<!\\)\|")


def read_office(document: Document, options: Options) -> Draft:
    try:
        with needing_extra("office", "This document"):
            import anydoc
    except InvalidSetting as error:
        raise UnsupportedContentType(error.message) from None
    try:
        markdown = anydoc.to_markdown_bytes(mended(document.body), ocr="reject")
    except anydoc.EncryptedError:
        raise UnsupportedContentType(
            "The document is encrypted. Save a copy without its password."
        ) from None
    except anydoc.UnsupportedError:
        raise UnsupportedContentType("This file is not an office document or an EPUB.") from None
    except anydoc.ResourceLimitError:
        raise unpacks_to_too_much() from None
    except anydoc.ConvertError:
        raise ConvertFailed("The document is damaged, and could not be read.") from None
    if anydoc.format_from_bytes(document.body) in _WORKBOOKS:
        markdown = _TABLE.sub(_as_sheet, markdown)
    return Draft(made_safe(markdown, document.url, options))


def _as_sheet(table: re.Match[str]) -> str:
    """The library takes a title above a sheet's header, and its empty rows, for data."""
    header, _, *lines = table[0].splitlines()
    rows = [
        [cell.strip() for cell in _BETWEEN_CELLS.split(line)[1:-1]] for line in (header, *lines)
    ]
    return sheet_markdown(rows) + "\n"
