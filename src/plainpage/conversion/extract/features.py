"""A Layout as the arrays that the model reads. Training uses this same code."""

from dataclasses import dataclass
from typing import Generic, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plainpage.conversion.extract.words import Array, Indexes, Words, split_words
from plainpage.conversion.layout import Layout

Floats = NDArray[np.float32]

_OPENING = 64
"""The model reads the words in this many characters at the start of each block."""
_LONGEST_NAMES = 400
_LONG_BLOCK = 100
_DOUBLINGS = 4
"""A box hears from its nearest 2**4 ancestors."""


def _byte_counters() -> NDArray[np.uint64]:
    """Four 16-bit counters in one number, so that one sum counts four kinds of byte."""
    counters = np.zeros((256, 4), np.uint16)
    counters[33:, 0] = 1
    counters[list(b".,;?!"), 1] = 1
    counters[list(b"0123456789"), 2] = 1
    counters[ord("A") : ord("Z") + 1, 3] = 1
    return counters.view(np.uint64).ravel()


_COUNTERS = _byte_counters()
_MOST_COUNTED = 16_000  # Characters, of up to four bytes each.
_STOPS = frozenset('.!?:…。！？؟।"”“»)')


@dataclass(slots=True)
class Graph(Generic[Array]):
    """One page, or in training several joined. Indexes point at boxes unless they say otherwise."""

    numbers: Array
    """For each box, what was measured."""
    name_bag: Array
    """For each box, its bag of words from tags and classes."""
    text_bag: Array
    """For each box, the bag of words that its first block opens with."""
    starts: Array
    ends: Array
    """For each box, its range of blocks."""
    ancestors: list[Array]
    """For each box, its 1st, 2nd, 4th and 8th ancestor, or else the root."""
    previous: Array
    following: Array
    """For each box, the largest that ends where it starts, and that starts where it ends."""
    root: Array
    by_template: Array
    """The boxes, ordered so that those with the same names, and parents' names, are together."""
    template_starts: Array
    template_ends: Array
    """For each box, the range of its like in that order."""
    template_shares: Array
    leaves: Array
    """For each block, its own box."""
    weights: Array
    box_weights: Array
    """What each block counts for in a mean, and the sums of that for each box."""


class Hints(NamedTuple):
    """What the page says of itself."""

    headline: int | None
    """The block that shows the title."""
    description: str | None
    kinds: str
    """Words for the kind of page, from Open Graph and JSON-LD."""


class Features(NamedTuple):
    graph: Graph[NDArray[np.generic]]
    words: Words
    sizes: Floats
    """For each block, its bytes other than white space."""


def measure(layout: Layout, hints: Hints) -> Features:
    boxes = layout.boxes
    starts, ends, parents = np.array([boxes.starts, boxes.ends, boxes.parents], np.intp)
    leaves = np.flatnonzero(ends - starts == 1)
    texts = [block.text.strip("\0 \n\t\r") for block in layout.blocks]
    name_numbers, names = _distinct_names(boxes.names, hints.kinds)
    openings = [text[:_OPENING].encode() for text in texts]

    counts = _block_counts(layout, texts, openings)
    totals = np.zeros((len(counts), len(texts) + 1))
    np.cumsum(counts, axis=1, out=totals[:, 1:])
    before = totals.take(starts, 1)
    sums = (totals.take(ends, 1) - before).astype(np.float32)

    ancestors = [parents]
    for _ in range(_DOUBLINGS - 1):
        ancestors.append(ancestors[-1].take(ancestors[-1]))
    largest_from = np.zeros(len(texts) + 1, np.intp)
    np.maximum.at(largest_from, starts, np.arange(len(starts)))
    largest_from[-1] = len(starts) - 1

    templates = name_numbers * len(names) + name_numbers.take(parents)
    by_template = templates.argsort(kind="stable")
    ordered = templates.take(by_template)
    alike = ordered.searchsorted(templates), ordered.searchsorted(templates, "right")

    landmarks = (hints.headline, _described_block(texts, hints.description))
    numbers = np.array(
        [
            *_content_numbers(sums, before, parents),
            *_place_numbers(starts, ends, parents, name_numbers),
            *(row for block in landmarks for row in _distance_numbers(starts, ends, block)),
        ],
        np.float32,
    ).T
    graph: Graph[NDArray[np.generic]] = Graph(
        numbers=numbers,
        name_bag=name_numbers,
        text_bag=starts + len(names),
        starts=starts,
        ends=ends,
        ancestors=ancestors,
        previous=(leaves.take(starts) - 1) % len(starts),
        following=largest_from.take(ends),
        root=np.full(len(starts), len(starts) - 1),
        by_template=by_template,
        template_starts=alike[0],
        template_ends=alike[1],
        template_shares=1 / (alike[1] - alike[0]).astype(np.float32)[:, None],
        leaves=leaves,
        weights=counts[-1, :, None],
        box_weights=sums[-1, :, None],
    )
    return Features(graph, split_words(names, openings), counts[0])


def _distinct_names(names: list[str], kinds: str) -> tuple[Indexes, list[bytes]]:
    """Boxes made from one template have the same names, but for the numbers in them."""
    joined = f"{chr(0).join(names)} {kinds}".encode().translate(None, b"0123456789")
    each = joined.split(b"\0")
    numbers = {name: number for number, name in enumerate(dict.fromkeys(each))}
    half = _LONGEST_NAMES // 2
    cut = [n if len(n) <= _LONGEST_NAMES else n[:half] + n[-half:] for n in numbers]
    return np.fromiter(map(numbers.__getitem__, each), np.intp, len(each)), cut


def _block_counts(layout: Layout, texts: list[str], openings: list[bytes]) -> Floats:
    """Rows of things that add up over a box. The first is the size and the last the weight."""
    count = len(texts)
    encoded = [text[:_MOST_COUNTED].encode() for text in texts]
    lengths = np.fromiter(map(len, encoded), np.intp, count) + 1
    counters = _COUNTERS.take(np.frombuffer(b" ".join(encoded) + b" ", np.uint8))
    sums = np.add.reduceat(counters, lengths.cumsum() - lengths)
    size, signs, digits, capitals = sums.view(np.uint16).reshape(count, 4).T.astype(np.float32)
    linked = np.array([b.linked and b.linked / (len(b.text.strip()) + 1) for b in layout.blocks])
    linked = np.minimum(linked * lengths, size)
    first = dict(zip(reversed(openings), range(count - 1, -1, -1), strict=True))
    first_seen = np.fromiter(map(first.__getitem__, openings), np.intp, count)
    stops = np.array([text[-1:] in _STOPS for text in texts])
    return np.array(
        [
            size,
            linked,
            signs,
            digits,
            capitals,
            (size - linked) * (size - linked > _LONG_BLOCK),
            size * stops,
            size * (first_seen != np.arange(count)),
            size * (np.bincount(first_seen).take(first_seen) > 1),
            size == 0,
            linked > 0,
            np.ones(count),
            np.sqrt(size + 4),
        ],
        np.float32,
    )


def _described_block(texts: list[str], description: str | None) -> int | None:
    """The block that the page's description was cut from."""
    if not description or len(description) < 40:
        return None
    opening = description[:32]
    return next((index for index, text in enumerate(texts) if text.startswith(opening)), None)


def _content_numbers(sums: Floats, before: NDArray[np.float64], parents: Indexes) -> list[Floats]:
    size, linked, prose, blocks = sums[0] + 1, sums[1], sums[5], sums[11]
    plain = size - linked
    return [
        *(sums[1:9] / size),
        *(sums[9:11] / blocks),
        *(np.log([size, plain, blocks, size / blocks + 1, np.full_like(size, plain[-1])]) / 4),
        plain / plain[-1],
        prose / (prose[-1] + 1),
        plain / plain.take(parents),
        (before[0] / size[-1]).astype(np.float32),
        (before[5] / (prose[-1] + 1)).astype(np.float32),
        (before[11] / blocks[-1]).astype(np.float32),
    ]


def _place_numbers(
    starts: Indexes, ends: Indexes, parents: Indexes, names: Indexes
) -> list[NDArray[np.generic]]:
    children = np.bincount(parents, minlength=len(parents))
    repeats = np.bincount(names).take(names)
    return [
        starts == starts.take(parents),
        ends == ends.take(parents),
        ends - starts == 1,
        *(np.log1p([children, children.take(parents), repeats]) / 3),
    ]


def _distance_numbers(
    starts: Indexes, ends: Indexes, block: int | None
) -> list[NDArray[np.generic]]:
    if block is None:
        return [np.zeros(len(starts))] * 3
    after, before = np.maximum(starts - block, 0), np.maximum(block + 1 - ends, 0)
    return [after == before, np.log1p(after) / 4, np.log1p(before) / 4]
