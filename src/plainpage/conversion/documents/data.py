"""JSON, XML and CSV, laid out to be read. No value is changed."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from plainpage.conversion.documents.draft import Draft
from plainpage.conversion.documents.feeds import read_feed
from plainpage.conversion.invisible import one_line, strip_invisible
from plainpage.conversion.markdown.code import fence
from plainpage.conversion.source import Document
from plainpage.escaping import escape_line_starts, escape_text
from plainpage.options import Options
from plainpage.page import PageWarning

_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|\[\s*\]|\{\s*\}|[][{},:]|[^][{},:"\s]+')
_DEEPEST_INDENT = 8
_DELIMITERS = ",;\t|"
_EXCEL_HINT = re.compile(r"sep=(.)\r?\n", re.I)


def read_json(document: Document, options: Options) -> Draft:
    text = document.text()
    try:
        json.loads(text, parse_int=str, strict=False)
    except (ValueError, RecursionError):
        warning = PageWarning(
            "invalid_json", "This is not one valid JSON value, so it is given as it is."
        )
        return Draft(
            fence(strip_invisible(text.strip())) if text.strip() else "", warnings=(warning,)
        )
    # Token by token, since parsing and dumping would round numbers and drop repeated keys.
    parts, depth = [], 0
    for token in _JSON_TOKEN.findall(text):
        depth += (token in ("{", "[")) - (token in ("}", "]"))
        line = "\n" + "  " * min(depth, _DEEPEST_INDENT)
        if token[0] == '"':
            parts.append(
                json.dumps(json.loads(token, strict=False), ensure_ascii=False)
                if "\\" in token
                else token
            )
        elif token in ("{", "[", ","):
            parts.append(token + line)
        else:
            parts.append(
                line + token
                if token in ("}", "]")
                else ": "
                if token == ":"
                else "".join(token.split())
            )
    return Draft(
        fence(strip_invisible("".join(parts).encode(errors="backslashreplace").decode()), "json")
    )


def read_xml(document: Document, options: Options) -> Draft:
    text = strip_invisible(document.text().replace("\r\n", "\n").strip())
    if feed := read_feed(text, document.url, options):
        return feed
    return Draft(
        fence(text if text.count("\n") > 2 else text.replace("><", ">\n<"), "xml") if text else ""
    )


def read_csv(document: Document, options: Options) -> Draft:
    text = document.text()
    try:
        rows = [[_cell(value) for value in row] for row in delimited_rows(text)]
    except ValueError:
        warning = PageWarning(
            "invalid_csv", "A quoted value never ends or is huge, so the file is given as it is."
        )
        return Draft(fence(strip_invisible(text.strip())), warnings=(warning,))
    return Draft(sheet_markdown(rows))


def delimited_rows(text: str) -> list[list[str]]:
    """Whichever sign parts the values. Raises ValueError if a quote never ends."""
    hint = _EXCEL_HINT.match(text)
    text = text[hint.end() if hint else 0 :].replace("\0", "")
    sign = hint[1] if hint else max(_DELIMITERS, key=lambda sign: _regularity(text[:50_000], sign))
    try:
        return list(_rows(text, sign, strict=True))
    except csv.Error:
        raise ValueError from None


def sheet_markdown(cells: list[list[str]]) -> str:
    """A sheet's rows, already escaped. Lines of one value above a wider table are its title."""
    rows = [row[: max(i for i, value in enumerate(row, 1) if value)] for row in cells if any(row)]
    if not rows:
        return ""
    width = max(map(len, rows))
    above = next((index for index, row in enumerate(rows) if len(row) > 1), 0)
    notes = [escape_line_starts(row[0]) for row in rows[:above]]
    header, *body = rows[above:]
    lines = [header + [""] * (width - len(header)), ["---"] * width, *body]
    return "\n\n".join([*notes, "\n".join(f"| {' | '.join(line)} |" for line in lines)])


def _rows(text: str, delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(
        io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True, strict=strict
    )


def _regularity(sample: str, delimiter: str) -> tuple[int, int]:
    """How many lines have the commonest number of values, and that number."""
    widths = Counter(len(row) for row in islice(_rows(sample, delimiter), 50) if len(row) > 1)
    return max(((lines, width) for width, lines in widths.items()), default=(0, 0))


def _cell(value: str) -> str:
    lines = (escape_text(one_line(line)) for line in value.strip().split("\n"))
    return "<br>".join(lines).replace("|", "\\|")
