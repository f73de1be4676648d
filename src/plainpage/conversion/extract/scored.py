"""A page with its scores, which the rules mend. Each rule changes `keep` in place."""

from typing import Final

from plainpage.conversion.layout import Layout

KEEP_ABOVE: Final = 0.45
"""Below a half, since text that is lost does more harm than text that is spare."""
SURELY_CHROME: Final = 0.03
DOUBTFUL: Final = 0.2
MOST: Final = 0.5


class Scored:
    def __init__(
        self,
        layout: Layout,
        scores: list[float],
        sizes: list[float],
        leaves: list[int],
        templates: list[int],
    ) -> None:
        self.layout = layout
        self.scores = scores
        self.sizes = sizes
        self.leaves = leaves  # Each block's own box.
        self.templates = templates  # For each block, a number that its like on the page share.
        self.keep = [score > KEEP_ABOVE for score in scores]

    def set(self, start: int, end: int, kept: bool) -> None:
        self.keep[start:end] = [kept] * (end - start)

    def mean_score(self, start: int, end: int) -> float:
        total = weight = 0.0
        for index in range(start, end):
            total += self.scores[index] * (self.sizes[index] + 1)
            weight += self.sizes[index] + 1
        return total / weight

    def parent(self, block: int) -> int:
        return self.layout.boxes.parents[self.leaves[block]]
