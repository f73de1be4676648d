"""Mend a Word or Excel file's XML where the library would show too much of it, or too little."""

import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from zipfile import BadZipFile, ZipFile

from plainpage.errors import TooLarge

_MOST_UNPACKED = 256 * 1024 * 1024
_VANISH = re.compile(rb'<w:vanish(?: w:val="(?:1|true|on)")? ?/>')
# A formula whose value is the empty text has the type "str".
_NEVER_WORKED_OUT = re.compile(
    rb'<c( r="\w+")(?![^<>]* t="str")[^<>]*><f[^<>]*>([^<]+)</f>(?:<v ?/>|<v></v>)?</c>'
)


def mended(body: bytes) -> bytes:
    """What is damaged is passed on, for the library to report."""
    with suppress(BadZipFile, RuntimeError, OSError, EOFError, ValueError, zlib.error):
        source = ZipFile(BytesIO(body))
        names = dict.fromkeys(source.namelist())
        menders = {name: mend for name in names if (mend := _mender_of(name))}
        if menders and sum(entry.file_size for entry in source.infolist()) > _MOST_UNPACKED:
            raise unpacks_to_too_much()
        changed = {}
        for name, mend in menders.items():
            if (xml := mend(written := source.read(name))) != written:
                changed[name] = xml
        if changed:
            with ZipFile(copy := BytesIO(), "w") as target:
                for name in names:
                    target.writestr(name, changed.get(name) or source.read(name))
            return copy.getvalue()
    return body


def unpacks_to_too_much() -> TooLarge:
    return TooLarge("The document unpacks to too much. Split it.")


def _mender_of(name: str) -> Callable[[bytes], bytes] | None:
    if not name.endswith(".xml"):
        return None
    if name.startswith("word/"):
        return _without_hidden_runs
    return _with_formulas_shown if name.startswith("xl/worksheets/") else None


def _without_hidden_runs(xml: bytes) -> bytes:
    if b"<w:vanish" not in xml:
        return xml
    return b"</w:r>".join(map(_unless_hidden, xml.split(b"</w:r>")))


def _unless_hidden(xml: bytes) -> bytes:
    """`xml` ends within a run of text."""
    start = max(xml.rfind(b"<w:r>"), xml.rfind(b"<w:r "))
    is_hidden = start >= 0 and _VANISH.search(xml, start) and b"</w:p>" not in xml[start:]
    return xml[:start] + b"<w:r>" if is_hidden else xml


def _with_formulas_shown(xml: bytes) -> bytes:
    """A workbook that a program wrote has formulas with no value, which would be empty cells."""
    if b"</f>" not in xml:
        return xml
    return _NEVER_WORKED_OUT.sub(rb'<c\1 t="str"><v>=\2</v></c>', xml)
