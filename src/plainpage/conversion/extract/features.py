"""A Layout as the arrays that the model reads. Training uses this same code."""

from typing import Any, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plainpage.conversion.extract.graph import Graph
from plainpage.conversion.extract.words import Indexes, Words, echoes, split_words
from plainpage.conversion.layout import MARK, Layout

Floats = NDArray[np.float32]

_OPENING: Final = 64
"""The model reads the words in this many bytes at the start of each block."""
_SAMPLE: Final = 200
"""The kinds of byte in a block are counted in this many, and scaled to its length."""
_LONGEST_NAMES: Final = 240
_LONG_BLOCK: Final = 100
_STOPS: Final = frozenset('.!?:…。！？؟।"”“»)')
_NUMBERS: Final = 31


def _byte_counters() -> NDArray[np.uint32]:
    """Four 8-bit counters in one number, so that one sum counts four kinds of byte."""
    counters = np.zeros((256, 4), np.uint8)
    counters[33:, 0] = 1
    counters[list(b".,;?!"), 1] = 1
    counters[list(b"0123456789"), 2] = 1
    counters[ord("A") : ord("Z") + 1, 3] = 1
    return counters.view(np.uint32).ravel()


def _ceilings() -> Floats:
    """Past the sizes that training pages have, a book must look like any long page."""
    ceilings = np.full((_NUMBERS, 1), np.inf, np.float32)
    ceilings[[10, 11, 14]] = np.log(20_000) / 4  # Bytes of text.
    ceilings[12] = np.log(200) / 4  # Blocks.
    ceilings[21:24] = np.log(60) / 3  # Children, siblings and boxes of one name.
    ceilings[[25, 26, 28, 29]] = np.log(100) / 4  # Distances.
    return ceilings


_COUNTERS: Final = _byte_counters()
_CEILINGS: Final = _ceilings()


class Hints(NamedTuple):
    """What the page says of itself."""

    headline: int | None
    """The block that shows the title."""
    title: str | None
    description: str | None
    kinds: str
    """Words for the kind of page, from Open Graph and JSON-LD."""


class Features(NamedTuple):
    graph: Graph[Any]
    words: Words
    sizes: Floats
    """For each block, about how many bytes it has other than white space."""


class _Blocks:
    """What is read from each block's text, in one loop."""

    def __init__(self, layout: Layout, description: str | None) -> None:
        self.samples: list[bytes] = []
        self.openings: list[bytes] = []
        self.rows: list[int] = []
        self.described: int | None = None  # The block that the description was cut from.
        summary = description[:32] if description and len(description) >= 40 else MARK
        first_seen: dict[bytes, int] = {}
        offset = 0
        for block in layout.blocks:
            text = (block.text.replace(MARK, "") if block.marks else block.text).strip()
            if "\n" in text:
                text = " ".join(text.split())
            encoded = text.encode()
            sample, opening = encoded[:_SAMPLE], encoded[:_OPENING]
            self.samples.append(sample)
            self.openings.append(opening)
            first = first_seen.setdefault(opening, block.index)
            stops = int(text[-1:] in _STOPS)
            self.rows += [offset, len(encoded), len(text) + 1, block.linked, stops, first]
            offset += len(sample) + 1
            if self.described is None and text.startswith(summary):
                self.described = block.index

    def counts(self, echoes: Indexes) -> Floats:
        """Rows of things that add up over a box. The first is the size and the last the weight."""
        count = len(self.samples)
        columns = np.fromiter(self.rows, np.intp, 6 * count).reshape(count, 6).T
        offsets, first = columns[0], columns[5]
        lengths, characters, linked, stops = columns[1:5].astype(np.float32)
        counters = _COUNTERS.take(np.frombuffer(b" ".join(self.samples) + b" ", np.uint8))
        kinds = np.add.reduceat(counters, offsets, dtype=np.uint32).view(np.uint8).reshape(count, 4)
        counts = np.empty((14, count), np.float32)
        counts[:4] = kinds.T * np.maximum(lengths / _SAMPLE, 1)
        size = counts[0]
        counts[4] = size * np.minimum(linked / characters, 1)
        plain = size - counts[4]
        counts[5] = plain * (plain > _LONG_BLOCK)
        counts[6] = size * stops
        counts[7] = size * (first != np.arange(count))
        counts[8] = size * (np.bincount(first).take(first) > 1)
        counts[9] = size == 0
        counts[10] = linked > 0
        counts[11] = 1
        counts[12] = echoes
        counts[13] = np.sqrt(size + 4)
        return counts


def measure(layout: Layout, hints: Hints) -> Features:
    boxes, blocks = layout.boxes, _Blocks(layout, hints.description)
    name_numbers, names = _distinct_names(boxes.names, hints.kinds)
    count = len(boxes.starts)
    columns = boxes.starts + boxes.ends + boxes.parents + name_numbers
    starts, ends, parents, name_bag = np.fromiter(columns, np.intp, 4 * count).reshape(4, count)
    leaves = (ends - starts == 1).nonzero()[0]
    # The page's own summary goes last, after a bag for each block.
    words = split_words(
        names, [*blocks.openings, f"{hints.title or ''} {hints.description or ''}".encode()]
    )
    counts = blocks.counts(echoes(words, len(names) + len(leaves))[len(names) : -1])
    totals = np.zeros((len(counts), len(leaves) + 1))
    counts.cumsum(1, float, totals[:, 1:])
    sums = (totals.take(ends, 1) - totals.take(starts, 1)).astype(np.float32)

    numbers = np.zeros((_NUMBERS, count), np.float32)
    _measure_content(numbers[:18], sums, parents)
    _measure_place(numbers[18:24], starts, ends, parents, name_bag)
    _measure_distance(numbers[24:27], starts, ends, hints.headline)
    _measure_distance(numbers[27:30], starts, ends, blocks.described)
    numbers[30] = np.sqrt(sums[12] / sums[11])
    np.minimum(numbers, _CEILINGS, out=numbers)

    grandparents = parents.take(parents)
    largest_from = np.full(len(leaves) + 1, count - 1)
    largest_from[starts] = np.arange(count)  # Of several for one start, the last stays.
    graph: Graph[Any] = Graph(
        numbers=numbers.T,
        name_bag=name_bag,
        text_bag=starts + len(names),
        starts=starts,
        ends=ends,
        ancestors=[parents, grandparents, grandparents.take(grandparents)],
        previous=(leaves.take(starts) - 1) % count,
        following=largest_from.take(ends),
        root=np.full(count, count - 1),
        leaves=leaves,
        weights=counts[-1, :, None],
        box_weights=sums[-1, :, None],
    )
    return Features(graph, words, counts[0])


def _distinct_names(names: list[str], kinds: str) -> tuple[list[int], list[bytes]]:
    """Boxes made from one template have the same names, but for the numbers in them."""
    joined = (
        MARK.join(
            [*names[:-1], f"{names[-1][: _LONGEST_NAMES // 2]} {kinds[: _LONGEST_NAMES // 2]}"]
        )
        .encode()
        .translate(None, b"0123456789")
    )
    known: dict[bytes, int] = {}
    numbers = [known.setdefault(name, len(known)) for name in joined.split(b"\0")]
    half = _LONGEST_NAMES // 2
    return numbers, [n if len(n) <= _LONGEST_NAMES else n[:half] + n[-half:] for n in known]


def _measure_content(rows: Floats, sums: Floats, parents: Indexes) -> None:
    """No figure says how far down the page a box is: with one, the model doubts every ending."""
    size, prose, blocks = sums[0] + 1, sums[5], sums[11]
    plain = size - sums[4]
    rows[:8] = sums[1:9] / size
    rows[8:10] = sums[9:11] / blocks
    rows[10], rows[11], rows[12], rows[13], rows[14] = size, plain, blocks, size / blocks, plain[-1]
    rows[10:15] = np.log1p(rows[10:15]) / 4
    rows[15] = plain / plain[-1]
    rows[16] = prose / (prose[-1] + 1)
    rows[17] = plain / plain.take(parents)


def _measure_place(
    rows: Floats, starts: Indexes, ends: Indexes, parents: Indexes, names: Indexes
) -> None:
    children = np.bincount(parents)
    rows[0] = starts == starts.take(parents)
    rows[1] = ends == ends.take(parents)
    rows[2] = children == 0
    rows[3], rows[4], rows[5] = children, children.take(parents), np.bincount(names).take(names)
    rows[3:] = np.log1p(rows[3:]) / 3


def _measure_distance(rows: Floats, starts: Indexes, ends: Indexes, block: int | None) -> None:
    if block is not None:
        rows[1], rows[2] = starts - block, block + 1 - ends
        rows[1:] = np.log1p(np.maximum(rows[1:], 0)) / 4
        rows[0] = rows[1] == rows[2]
