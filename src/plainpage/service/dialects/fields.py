"""Typed values from a dialect's request, and what we tell its caller of those we cannot honour."""

from collections.abc import Iterable, Mapping
from typing import Any

from plainpage.errors import InvalidOption

_OFF: tuple[object, ...] = (None, False, "", [], {})


class Fields:
    def __init__(self, values: Mapping[str, Any], warnings: list[str] | None = None) -> None:
        self.values = values
        self.warnings = [] if warnings is None else warnings

    def has(self, name: str) -> bool:
        return self.values.get(name) not in _OFF

    def flag(self, name: str, default: bool = False) -> bool:
        value = self.values.get(name)
        if not isinstance(value, bool | None):
            raise InvalidOption(f"{name} must be true or false.")
        return default if value is None else value

    def number(self, name: str, least: int = 0) -> float | None:
        if (value := self.values.get(name)) is None:
            return None
        try:
            if least <= float(value) < 1e15:
                return float(value)
        except (TypeError, ValueError, OverflowError):
            pass
        raise InvalidOption(f"{name} must be a number, {least} or more.")

    def text(self, name: str) -> str:
        value = self.values.get(name)
        if value is None:
            return ""
        if not isinstance(value, str):
            raise InvalidOption(f"{name} must be text.")
        return value.encode(errors="replace").decode()

    def choice(self, name: str, *choices: str) -> str:
        """The first is the default."""
        if (value := self.text(name).lower() or choices[0]) not in choices:
            raise InvalidOption(f"{name} must be one of {', '.join(choices)} here.")
        return value

    def items(self, name: str) -> list[Any]:
        value = self.values.get(name) or []
        return value if isinstance(value, list) else [value]

    def texts(self, name: str) -> list[str]:
        return [Fields({name: item}).text(name) for item in self.items(name)]

    def selector(self, name: str) -> str | None:
        return ", ".join(self.texts(name)) or None

    def within(self, value: object) -> "Fields":
        if not isinstance(value, dict):
            raise InvalidOption("Options, formats and actions must be JSON objects.")
        return Fields(value, self.warnings)

    def refuse(self, names: Iterable[str], why: str = "is not supported") -> None:
        if name := next(filter(self.has, names), None):
            raise InvalidOption(f"{name} {why}. Leave it out.")

    def ignore(self, names: Iterable[str]) -> None:
        self.warnings += [
            f"{name} is not supported, and was ignored." for name in filter(self.has, names)
        ]
