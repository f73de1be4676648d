"""What to read: a list of URLs as people save one, or a folder of saved pages."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from plainpage.conversion.documents.data import delimited_rows
from plainpage.conversion.invisible import one_line
from plainpage.conversion.source import Document
from plainpage.errors import InvalidOption, UnsupportedContentType
from plainpage.media import kind_of, label_for_file
from plainpage.urls import with_scheme

_URL_COLUMN = re.compile(r"(?:(?:page|web|site)[ _-]?)?(?:urls?|links?|href|address|website)", re.I)
_ADDRESS = re.compile(r"https?://\S+|(?:[\w-]+\.)+[a-z]{2,}(?::\d+)?(?:/\S*)?", re.I)
_AFTER_A_URL = re.compile(r"\s+#.*|[\s,;]+$")
_NOT_A_URL = re.compile(r"#|//\s|```|sep=.$|[\s,;]*$")


def urls_in(body: bytes) -> list[str]:
    """A line that is no URL is kept, so that it gives an error row that names it."""
    if not _is_text(body):
        raise InvalidOption("The list is not text. Save it as CSV, or with one URL on each line.")
    text = Document(body, None, "text/plain").text()
    lines = [line for line in map(str.strip, text.splitlines()) if not _NOT_A_URL.match(line)]
    # A title or a header may stand above the first URL.
    first = next((n for n, line in enumerate(lines) if _ADDRESS.search(line)), 0)
    if all(
        _is_one_url(line) for line in lines[first : first + 20] if "://" in line
    ) and not _is_table(lines[: first + 1]):
        values = [_AFTER_A_URL.sub("", line) for line in lines[first:]]
    else:
        values = _column(text)
    cleaned = (one_line(value).strip("\"'<>") for value in values)
    return [
        with_scheme(value) if _ADDRESS.fullmatch(value) else value for value in cleaned if value
    ]


def _is_text(body: bytes) -> bool:
    with suppress(UnsupportedContentType):
        return kind_of(body, "text/plain") == "text"
    return False


def _is_one_url(line: str) -> bool:
    """Commas and semicolons are at home inside a URL, but not before one."""
    bare = _AFTER_A_URL.sub("", line).strip("\"'<>")
    return bool(_ADDRESS.match(bare)) and not re.search(r'\t|[,;|]\s|"[,;]|^\w+://[^/?]*[,;]', bare)


def _is_table(lines: list[str]) -> bool:
    cells = (re.split(r"[,;\t|]", line.strip(",;")) for line in lines)
    return any(
        len(row) > 1 and any(_URL_COLUMN.fullmatch(cell.strip(' "')) for cell in row)
        for row in cells
    )


def _column(text: str) -> list[str]:
    try:
        rows = [
            [cell.strip() for cell in row]
            for row in delimited_rows(text)
            if any(row) and not _NOT_A_URL.match(row[0] or "-")
        ]
    except ValueError:
        raise InvalidOption("The list has a quote that never ends. Close it.") from None
    start = next((n for n, row in enumerate(rows) if any(map(_ADDRESS.fullmatch, row))), len(rows))
    named = {
        i
        for row in rows[:start]
        for i, cell in enumerate(row)
        if _URL_COLUMN.fullmatch(one_line(cell))
    }
    exact = {i for row in rows[:start] for i, cell in enumerate(row) if cell.lower() == "url"}
    shown = {i for row in rows[start : start + 20] for i, cell in enumerate(row) if "://" in cell}
    columns = exact or named & shown or shown or named
    if len(columns) != 1:
        raise InvalidOption("It is not clear which column of the list has the URLs. Head it `url`.")
    (column,) = columns
    return [row[column] for row in rows[start:] if column < len(row)]


def files_in(folder: Path, output: Path | None) -> Iterator[str]:
    """The documents under it, by name. Hidden ones, and what we write ourselves, are passed over."""
    ours = output.resolve() if output else None
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        is_ours = ours is not None and path.resolve().is_relative_to(ours)
        if (
            label_for_file(path.name)
            and path.is_file()
            and not is_ours
            and not any(p[0] == "." for p in name.parts)
        ):
            yield name.as_posix().encode(errors="surrogateescape").decode(errors="replace")
