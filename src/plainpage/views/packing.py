"""Fill a budget with a document's text, from a given place. Paging and chunks are built on this."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from plainpage.tokens import Counter
from plainpage.views.cuts import BETWEEN_WORDS, Cut
from plainpage.views.structure import Block, Structure, joined

_SAMPLE = 16


class Piece(NamedTuple):
    markdown: str
    start: int
    end: int


def largest(low: int, high: int, fits: Callable[[int], bool]) -> int:
    """The last of low..high that fits, or low - 1. It gallops, so the cost follows the answer."""
    best, step = low - 1, 1
    while best + step <= high and fits(best + step):
        best, step = best + step, step * 2
    beyond = min(best + step, high + 1)
    return best + bisect_left(range(best + 1, beyond), True, key=lambda index: not fits(index))


@lru_cache(2)
def packer_for(structure: Structure, budget: int, count: Counter, move: bool) -> "Packer":
    """Remembered, so that reading a page part by part weighs its definitions once."""
    return Packer(structure, budget, count, move=move)


class Packer:
    def __init__(
        self, structure: Structure, budget: int, count: Counter, *, move: bool = True
    ) -> None:
        """Definitions go with the text that cites them. With `move` they leave their own place."""
        self._structure, self._budget, self._count = structure, budget, count
        costs = {b: count(structure.text(b)) for b in structure.definitions.values()}
        # A long note stays where it is, and is paged like any other text.
        self._travelling = {
            block
            for block, cost in costs.items()
            if cost + sum(costs[b] for b in structure.cited(block.start, block.end)) <= budget / 3
        }
        flow = (b for b in structure.blocks if b not in self._travelling) if costs and move else ()
        self._moved = {d for b in flow for d in self._needs(b.start, b.end)}

    def skip(self, position: int) -> int:
        """Past the definitions here that have gone with their text."""
        blocks = self._structure.blocks
        index = bisect_left(self._structure.starts, position)
        while (
            index < len(blocks) and blocks[index].start == position and blocks[index] in self._moved
        ):
            position, index = blocks[index].end, index + 1
        return position

    def pack(self, start: int, stop: int) -> Piece:
        """As much from `start` as fits, and at least a character. `stop` is a block's end."""
        structure, blocks = self._structure, self._structure.blocks
        first = bisect_right(structure.starts, start) - 1
        final = bisect_left(structure.starts, stop) - 1
        reopen = self._reopening(first, start)

        def fits(end: int, close: str = "") -> bool:
            return self._fits(start, end, reopen, close)

        last = largest(first, final, lambda index: fits(blocks[index].end))
        end = blocks[last].end if last >= first else start
        if last < final:
            must_split = last < first or not self._could_stand_whole(blocks[last + 1])
            if must_split and (
                cut := self._best_cut(last + 1, max(end, start), fits, last < first)
            ):
                return Piece(
                    self._write(start, cut.position, reopen, cut.close), start, cut.position
                )
            if last < first:
                return self._force(first, start, reopen)
            while last > first and (blocks[last].level or blocks[last].is_term):
                last -= 1  # It belongs with what follows it.
            end = blocks[last].end
        return Piece(self._write(start, end, reopen), start, self.skip(end))

    def _could_stand_whole(self, block: Block) -> bool:
        return self._fits(block.start, block.end, "", "")

    def _fits(self, start: int, end: int, reopen: str, close: str) -> bool:
        # A sample tells of a huge block, which would else be counted again for each of its parts.
        sample = start + _SAMPLE * self._budget
        if (
            end > sample
            and not self._moved
            and self._count(self._structure.markdown[start:sample].strip()) > self._budget
        ):
            return False
        return self._count(self._write(start, end, reopen, close)) <= self._budget

    def _cut_at(self, index: int, position: int) -> Cut:
        cuts = self._structure.cuts(index)
        cut = cuts[max(bisect_right(cuts, position, key=lambda c: c.position) - 1, 0)]
        if cut.position == position:
            return cut
        return Cut(position, BETWEEN_WORDS, cut.raw_close, cut.raw_reopen)

    def _reopening(self, index: int, start: int) -> str:
        if start == self._structure.starts[index]:
            return ""
        reopen = self._cut_at(index, start).reopen
        return reopen if self._count(reopen) <= self._budget * 0.6 else ""

    def _best_cut(
        self, index: int, after: int, fits: Callable[[int, str], bool], needed: bool
    ) -> Cut | None:
        """The best kind of cut among those that leave the part at least half as full as it could be."""
        cuts = self._structure.cuts(index)
        low = bisect_right(cuts, after, key=lambda cut: cut.position)
        high = largest(low, len(cuts) - 1, lambda i: fits(cuts[i].position, cuts[i].close))
        usable = [cut for cut in cuts[low : high + 1] if cut.rank <= BETWEEN_WORDS]
        if not usable:
            return None
        half = (after + usable[-1].position) / 2
        best = min(reversed(usable), key=lambda cut: (cut.rank > 1, cut.position < half, cut.rank))
        return best if needed or best.rank < BETWEEN_WORDS else None

    def _force(self, index: int, start: int, reopen: str) -> Piece:
        """One word, line or link is over the budget, so it is cut wherever the budget ends."""

        def write(end: int) -> str:
            return self._write(start, end, reopen, self._cut_at(index, end).close)

        limit = self._structure.blocks[index].end
        end = largest(start + 1, limit, lambda end: self._count(write(end)) <= self._budget)
        if end > start:
            return Piece(write(end), start, end)
        text = self._structure.markdown
        end = max(
            largest(start + 1, limit, lambda end: self._count(text[start:end]) <= self._budget),
            start + 1,
        )
        return Piece(text[start:end], start, end)

    def _needs(self, start: int, end: int) -> list[Block]:
        return [block for block in self._structure.cited(start, end) if block in self._travelling]

    def _write(self, start: int, end: int, reopen: str = "", close: str = "") -> str:
        structure = self._structure
        if not structure.definitions:
            return joined(reopen + structure.markdown[start:end] + close, [])
        low, high = bisect_right(structure.starts, start) - 1, bisect_left(structure.starts, end)
        shown = [block for block in structure.blocks[low:high] if block not in self._moved]
        ranges = [(max(block.start, start), min(block.end, end)) for block in shown]
        body = "".join(structure.markdown[first:last] for first, last in ranges)
        needed = dict.fromkeys(block for span in ranges for block in self._needs(*span))
        elsewhere = (b for b in needed if b in self._moved or not start <= b.start < end)
        return joined(reopen + body + close, list(map(structure.text, elsewhere)))
