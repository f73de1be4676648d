"""What a background job was asked to do, in a form that can be stored with it."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import re2  # type: ignore[import-untyped]

from plainpage.bulk.scope import Scope
from plainpage.errors import InvalidOption
from plainpage.options import Options
from plainpage.reader.pacing import Pace

_RE2 = re2.Options()
_RE2.log_errors, _RE2.max_mem = False, 256 * 1024


@dataclass(frozen=True)
class Order:
    start: str | None
    """Where a crawl starts. A batch has none."""
    option_values: dict[str, Any]
    scope_values: dict[str, Any]
    pace_values: dict[str, Any]
    formats: list[str]
    warnings: list[str]

    def __post_init__(self) -> None:
        _ = self.options, self.scope, self.pace  # A bad value is refused before the job starts.

    @cached_property
    def options(self) -> Options:
        return Options(**self.option_values)

    @cached_property
    def pace(self) -> Pace:
        return Pace(**self.pace_values)

    @cached_property
    def scope(self) -> Scope:
        """A caller's patterns run on RE2, whose time is linear."""
        values = dict(self.scope_values)
        for name in values.keys() & {"include_paths", "exclude_paths"}:
            try:
                values[name] = [re2.compile(text, _RE2) for text in values[name][:51]]
            except re2.error:
                raise InvalidOption(
                    "A path pattern must be a short regular expression, without look-around."
                ) from None
        return Scope(**values)

    def to_record(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Order":
        return cls(**record)
