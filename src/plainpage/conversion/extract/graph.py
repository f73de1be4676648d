"""What the network reads, as NumPy arrays or, in training, as tensors."""

from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

Array = TypeVar("Array")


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
    """For each box, its 1st, 2nd and 4th ancestor, or else the root."""
    previous: Array
    following: Array
    """For each box, the largest that ends where it starts, and that starts where it ends."""
    root: Array
    leaves: Array
    """For each block, its own box."""
    weights: Array
    box_weights: Array
    """What each block counts for in a mean, and the sums of that for each box."""


class Bags(NamedTuple, Generic[Array]):
    """The known words of each text."""

    rows: Array
    bounds: Array
    scales: Array
    """What each bag's sum is multiplied by, so that many words do not drown the rest."""
