"""Split many short texts into words at once, as numbers.

A word's key is its first eight bytes, lower-cased. Working on the bytes of all the texts together
keeps Python out of the loop.
"""

from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plainpage.conversion.extract.graph import Bags

Keys = NDArray[np.uint64]
Indexes = NDArray[np.intp]

_LETTERS: Final = {*range(ord("a"), ord("z") + 1), *range(ord("A"), ord("Z") + 1), *range(128, 256)}
# `<` starts the name of a tag. In prose, the signs for money and the like are words too.
_FOLDED: Final = bytes(b if b in _LETTERS or b in b"<$%@?" else 0 for b in range(256)).lower()
_IS_UPPER: Final = bytes(ord("A") <= b <= ord("Z") for b in range(256))
_MASKS: Final = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)
_STEM: Final = np.uint64((1 << 32) - 1)
# UTF-8 has no byte 0xFF or 0xFE, so these cannot collide with a word's own bytes.
_STEM_MARK: Final = np.uint64(0xFF << 56)
_PROSE_MARK: Final = np.uint64(0x5555555555555555)
_MULTIPLIER: Final = np.uint64(0x9E3779B97F4A7C15)
_TABLE_BITS: Final = 17
_ECHO_SHIFT: Final = 4
_THREE_LETTERS: Final = np.uint64((1 << 24) - 1)


class Words(NamedTuple):
    keys: Keys
    stems: Keys
    """The first four bytes, for words that the vocabulary lacks."""
    bounds: Indexes
    """Text `i` has the words from `bounds[i]` to `bounds[i + 1]`."""


def bags_of(rows: Indexes, bounds: Indexes) -> Bags[NDArray[np.generic]]:
    known = rows.nonzero()[0]
    bounds = known.searchsorted(bounds)
    scales = (bounds[1:] - bounds[:-1] + 1).astype(np.float32) ** -0.5
    return Bags(rows.take(known), bounds, scales[:, None])


def split_words(names: list[bytes], prose: list[bytes]) -> Words:
    """The same word has one key among the names of elements, and another in prose."""
    texts = names + prose
    joined = b" " + b" ".join(texts) + b" " * 9
    folded = joined.translate(_FOLDED)
    letter = np.frombuffer(folded, np.uint8) != 0
    upper = np.frombuffer(joined.translate(_IS_UPPER), np.bool_)
    hump = upper[1:] > upper[:-1]  # As in camelCase.
    starts = ((letter[1:] > letter[:-1]) | hump).nonzero()[0] + 1
    ends = (letter[:-1] & (hump | ~letter[1:])).nonzero()[0] + 1
    windows = np.ndarray((len(folded) - 7,), "<u8", folded, strides=(1,))
    keys = windows[starts] & _MASKS.take(ends - starts, mode="clip")
    stems = keys & _STEM | _STEM_MARK
    offsets = np.zeros(len(texts) + 1, np.intp)
    (np.fromiter(map(len, texts), np.intp, len(texts)) + 1).cumsum(out=offsets[1:])
    bounds = starts.searchsorted(offsets, "right")
    keys[bounds[len(names)] :] ^= _PROSE_MARK
    stems[bounds[len(names)] :] ^= _PROSE_MARK
    return Words(keys, stems, bounds)


def echoes(words: Words, text: int) -> Indexes:
    """For each text, how many of its longer words also stand in text number `text`."""
    slots = _slots(words.keys) >> _ECHO_SHIFT
    present = np.zeros(1 << (_TABLE_BITS - _ECHO_SHIFT), np.bool_)
    present[slots[words.bounds[text] : words.bounds[text + 1]]] = True
    found = (present.take(slots) & ((words.keys ^ _PROSE_MARK) > _THREE_LETTERS)).nonzero()[0]
    before = found.searchsorted(words.bounds)
    counts: Indexes = before[1:] - before[:-1]
    return counts


class Vocabulary:
    """Gives each word its row among the model's embeddings. Row 0 is for unknown words."""

    def __init__(self, keys: Keys) -> None:
        """`keys` go from the commonest to the rarest, so a collision costs the rarer word."""
        self.keys = keys
        self._key_of_row = np.concatenate([np.zeros(1, np.uint64), keys])
        self._table = np.zeros(1 << _TABLE_BITS, np.uint16)
        slots, first = np.unique(_slots(keys), return_index=True)
        self._table[slots] = first + 1

    def rows(self, words: Words) -> Indexes:
        rows = self._find(words.keys)
        unknown = (rows == 0).nonzero()[0]
        rows[unknown] = self._find(words.stems.take(unknown))
        return rows.astype(np.intp)

    def _find(self, keys: Keys) -> NDArray[np.uint16]:
        rows = self._table.take(_slots(keys))
        found: NDArray[np.uint16] = rows * (self._key_of_row.take(rows) == keys)
        return found


def _slots(keys: Keys) -> NDArray[np.int64]:
    return (keys * _MULTIPLIER >> np.uint64(64 - _TABLE_BITS)).view(np.int64)
