"""Tables of data as pipe tables. A spanned cell is repeated in every position that it covers."""

from collections.abc import Callable
from typing import Final, NamedTuple

from plainpage.conversion.layout import Frame
from plainpage.conversion.tables import in_head, parts

# Repeating spans may add this much to a table, plus a multiple of what it holds.
_SPARE_CHARACTERS: Final = 2000
_GROWTH: Final = 20
_CELL_OVERHEAD: Final = 3


class Table(NamedTuple):
    markdown: str
    spans_cut: bool


_Cell = tuple[str, int, int]
"""Its text, and how many columns and rows it spans."""


def write_table(table: Frame, write_cell: Callable[[Frame], str]) -> Table:
    frames = [
        cells for row in parts(table, "row") if (cells := parts(row, "cell")) or row.children == []
    ]
    rows = [[_cell(frame, write_cell(frame), len(frames)) for frame in row] for row in frames]
    grid, spans_cut = _place(rows)
    if not any(map(any, grid)):
        return Table("", False)
    width = max(map(len, grid))
    header = grid.pop(0) if _is_header(frames[0], grid[0]) else []
    lines = [_line(header + [""] * (width - len(header))), "|" + " --- |" * width]
    # Markdown pads short rows itself. Doing it here reads better, but only where it is cheap.
    pad = width if width * len(grid) <= _GROWTH * sum(map(len, grid)) else 0
    lines += [_line(row + [""] * (pad - len(row))) for row in grid if any(row)]
    return Table("\n".join(lines), spans_cut)


def under_header(previous: str, table: str) -> str | None:
    """One table of two, where a widget keeps its header in a table apart so that the rows can scroll."""
    blank, _, rest = table.partition("\n")
    if blank.strip("| ") or not previous.startswith("| "):
        return None
    header, _, rule = previous.partition("\n")
    return (
        f"{header}\n{rest}" if rule and rest.startswith(rule + "\n") and "\n" not in rule else None
    )


def _cell(frame: Frame, text: str, row_count: int) -> _Cell:
    element = frame.element
    columns = _span(element.attr("colspan") or element.attr("aria-colspan"), 1)
    rows = _span(element.attr("rowspan") or element.attr("aria-rowspan"), row_count)
    return text.replace("|", "\\|"), min(columns, 1000), rows


def _span(value: str | None, if_zero: int) -> int:
    digits = value.strip() if value else ""
    return int(digits[:9]) or if_zero if digits.isdecimal() else 1


def _place(rows: list[list[_Cell]]) -> tuple[list[list[str]], bool]:
    """Lay the cells on a grid, and say whether the bound on growth left some span unrepeated."""
    if all(columns == height == 1 for row in rows for _, columns, height in row):
        return [[text for text, _, _ in row] for row in rows], False
    size = sum(len(text) + _CELL_OVERHEAD for row in rows for text, _, _ in row)
    text_budget = place_budget = _SPARE_CHARACTERS + _GROWTH * size
    placed: list[dict[int, str]] = [{} for _ in rows]
    first_columns: set[int] = set()
    cut = False
    for index, row in enumerate(rows):
        column = 0
        for text, columns, height in row:
            while column in placed[index]:
                column += 1
            first_columns.add(column)
            height = min(height, len(rows) - index)
            repeats = columns * height - 1
            if repeats * _CELL_OVERHEAD > place_budget:
                columns, height, repeats, cut = 1, 1, 0, True
            place_budget -= repeats * _CELL_OVERHEAD
            repeated = text if repeats * len(text) <= text_budget else ""
            text_budget -= repeats * len(repeated)
            cut = cut or repeated != text
            for covered in placed[index : index + height]:
                for position in range(column, column + columns):
                    covered.setdefault(position, repeated)
            placed[index][column] = text
            column += columns
    # A column in which no cell starts has no width in a browser: `colspan="100"` means "all".
    kept = {column: position for position, column in enumerate(sorted(first_columns))}
    return [_dense(row, kept) for row in placed], cut


def _dense(row: dict[int, str], positions: dict[int, int]) -> list[str]:
    cells = {positions[column]: text for column, text in row.items() if column in positions}
    width = min(max(cells, default=-1) + 1, _GROWTH * 50 + len(cells))
    return [cells.pop(position, "") for position in range(width)] + list(cells.values())


def _is_header(cells: list[Frame], texts: list[str]) -> bool:
    if not any(texts):
        return False
    return (
        in_head(cells[0])
        or all(cell.element.tag == "th" or cell.end == cell.start for cell in cells)
        or all(text.startswith("**") and text.endswith("**") for text in texts if text)
    )


def _line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"
