"""Turn a page's reference text, or its snippets, into a label for each block."""

import re
from collections import defaultdict

import numpy as np

UNKNOWN = -1.0
WORD = re.compile(r"\w+")
_GRAM = 4
_NEAR_WORDS = 3
_NEAR_BLOCKS = 12


def words_of(text: str) -> list[str]:
    return WORD.findall(text.lower())


class _Alignment:
    """Each word of the reference can be claimed by one block only, so repeats are told apart."""

    def __init__(self, blocks: list[list[str]], reference: list[str]) -> None:
        self.blocks, self.reference = blocks, reference
        self.claimed = [False] * len(reference)
        self.matched = [0] * len(blocks)
        self.spans: dict[int, tuple[int, int]] = {}
        self.places: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for size in range(1, _GRAM + 1):
            for place in range(len(reference) - size + 1):
                self.places[tuple(reference[place : place + size])].append(place)

    def runs(self, index: int, near: int | None = None) -> list[tuple[int, int]]:
        """The free stretches of the reference that the block repeats, as (place, length)."""
        words, runs, at = self.blocks[index], [], 0
        size = min(_GRAM, len(words))
        while size and at + size <= len(words):
            places = self.places.get(tuple(words[at : at + size]), [])
            if near is not None:
                places = sorted(places, key=lambda place: abs(place - near))
            best = max(
                ((p, self._length(words, at, p)) for p in places[:30]),
                key=lambda r: r[1],
                default=(0, 0),
            )
            if best[1] >= size:
                runs.append(best)
                at, near = at + best[1], sum(best)
            else:
                at += 1
        return runs

    def _length(self, words: list[str], at: int, place: int) -> int:
        length = 0
        while (
            at + length < len(words)
            and place + length < len(self.reference)
            and not self.claimed[place + length]
            and words[at + length] == self.reference[place + length]
        ):
            length += 1
        return length

    def claim(self, index: int, runs: list[tuple[int, int]]) -> None:
        self.matched[index] = sum(length for _, length in runs)
        if self.matched[index] >= 0.4 * len(self.blocks[index]) and runs:
            for place, length in runs:
                self.claimed[place : place + length] = [True] * length
            self.spans[index] = (runs[0][0], sum(runs[-1]))

    def grow(self, step: int) -> None:
        """Claim for blocks that continue a neighbour's stretch, forwards or backwards."""
        edge, distance = None, 0
        for index in range(len(self.blocks))[::step]:
            distance += 1
            size = len(self.blocks[index])
            if index not in self.spans and size and edge is not None and distance <= _NEAR_BLOCKS:
                expected = edge if step > 0 else edge - size
                runs = self.runs(index, expected)
                if runs and abs(runs[0][0] - expected) <= _NEAR_WORDS + size // 4:
                    self.claim(index, runs)
            if index in self.spans:
                edge, distance = self.spans[index][step > 0], 0


def from_reference(texts: list[str], reference: str) -> np.ndarray:
    """The share of each block's words that the reference has."""
    blocks = [words_of(text) for text in texts]
    alignment = _Alignment(blocks, words_of(reference))
    copies: dict[tuple[str, ...], int] = defaultdict(int)
    for words in blocks:
        copies[tuple(words)] += 1
    longest_first = sorted(range(len(blocks)), key=lambda index: -len(blocks[index]))
    # Long, unique blocks are sure. The rest are placed beside those, and at last anywhere.
    for least, most_copies in ((8, 1), (4, 1), (4, len(blocks)), (2, len(blocks)), (1, 1)):
        for index in longest_first:
            words = blocks[index]
            wanted = len(words) >= least and copies[tuple(words)] <= most_copies
            close = least >= 4 or any(index + d in alignment.spans for d in range(-4, 5))
            if wanted and close and index not in alignment.spans:
                alignment.claim(index, alignment.runs(index))
        alignment.grow(1)
        alignment.grow(-1)
    shares = [m / len(w) if w else UNKNOWN for m, w in zip(alignment.matched, blocks, strict=True)]
    return np.array(shares, np.float32)


def from_snippets(texts: list[str], wanted: list[str], unwanted: list[str]) -> np.ndarray:
    """Labels for the few blocks that hold a snippet."""
    labels = np.full(len(texts), UNKNOWN, np.float32)
    for label, snippets in ((0, unwanted), (1, wanted)):
        for snippet in filter(None, (" ".join(snippet.split()) for snippet in snippets)):
            holders = [index for index, text in enumerate(texts) if snippet in text]
            if label == 0 or len(holders) == 1:
                labels[holders] = label
    return labels


def label_wordless(labels: np.ndarray, wordless: np.ndarray) -> np.ndarray:
    """A picture or a formula belongs with its neighbours, where they agree."""
    worded = np.flatnonzero(~wordless)
    if len(worded):
        after = worded.searchsorted(np.flatnonzero(wordless))
        sides = [labels[worded[np.clip(place, 0, len(worded) - 1)]] for place in (after - 1, after)]
        labels[wordless] = np.where(abs(sides[0] - sides[1]) < 0.5, np.minimum(*sides), UNKNOWN)
    return labels
