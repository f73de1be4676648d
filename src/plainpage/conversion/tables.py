"""Tell tables of data from tables that only arrange a page."""

from typing import Final

from plainpage.conversion.layout import Block, Frame

_MOST_BLOCKS_IN_A_PLAIN_CELL: Final = 8
_MOST_TEXT_IN_A_PLAIN_CELL: Final = 1200
_MOST_BLOCKS_UNDER_A_HEADER: Final = 60


def parts(frame: Frame, kind: str) -> list[Frame]:
    return [child for child in frame.children if isinstance(child, Frame) and child.kind == kind]


def holds_data(table: Frame, blocks: list[Block]) -> bool:
    if table.element.attr("role") in ("presentation", "none"):
        return False
    rows = [parts(row, "cell") for row in parts(table, "row")]
    filled = [[cell for cell in row if cell.end > cell.start] for row in rows]
    cells = [cell for row in filled for cell in row]
    if len(cells) < 2:
        return False
    if any(cell.element.tag == "th" for cell in cells) or (rows[0] and in_head(rows[0][0])):
        return all(cell.end - cell.start <= _MOST_BLOCKS_UNDER_A_HEADER for cell in cells) and (
            table.element.select_one("h1") is None
        )
    wide_rows = sum(len(row) > 1 for row in filled)
    if wide_rows == 0 or any(_arranges(cell, blocks) for cell in cells):
        return False
    # One row is more often a picture beside its text than a record.
    return wide_rows > 1 or all(
        cell.end - cell.start == 1 and 0 < len(blocks[cell.start].plain) < 80 for cell in cells
    )


def in_head(cell: Frame) -> bool:
    return cell.element.matches("thead > tr > *")


def _arranges(cell: Frame, blocks: list[Block]) -> bool:
    size = cell.end - cell.start
    if size > _MOST_BLOCKS_IN_A_PLAIN_CELL:
        return True
    if sum(len(block.text) for block in blocks[cell.start : cell.end]) > _MOST_TEXT_IN_A_PLAIN_CELL:
        return True
    return any(
        child.kind == "table" or (child.kind == "heading" and size > 2)
        for child in cell.children
        if isinstance(child, Frame)
    )
