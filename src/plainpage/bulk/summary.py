"""What a run did."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

Progress = Callable[[int, int], None]
"""Hears how many are done, and how many are known of."""

_MOST_NAMED = 1000


@dataclass
class Summary:
    counts: Counter[str] = field(default_factory=Counter)
    """Pages by outcome, such as `new`, `changed`, `unchanged`, `gone`, `failed` or `skipped`."""
    reasons: Counter[str] = field(default_factory=Counter)
    """Why pages failed or were skipped, and what those written to a folder were warned of."""
    named: list[tuple[str, str, str]] = field(default_factory=list)
    """The first of those that failed, changed or went: outcome, input and message."""

    def add(self, outcome: str, name: str, reason: str = "", message: str = "") -> None:
        self.counts[outcome] += 1
        if reason:
            self.reasons[reason] += 1
        if (
            outcome in ("failed", "changed", "gone", "not_written")
            and len(self.named) < _MOST_NAMED
        ):
            self.named.append((outcome, name, message))

    def merge(self, other: "Summary") -> None:
        self.counts += other.counts
        self.reasons += other.reasons
        self.named += other.named[: _MOST_NAMED - len(self.named)]
