"""Declare a setting once: its default, its variable and its range."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import Field, field, fields
from typing import Any, Self

from plainpage.errors import InvalidSetting

_YES, _NO = ("1", "true", "yes", "on"), ("0", "false", "no", "off")


def setting(
    default: Any, read: Callable[[Any], Any], variable: str = "", *, secret: bool = False
) -> Any:
    """`read` takes a keyword's value or a variable's text, and raises ValueError with the cure."""
    return field(default=default, repr=not secret, metadata={"read": read, "variable": variable})


class FromEnvironment:
    """For frozen dataclasses of `setting`s. The variable is MARKDOWN_<NAME> unless one is named."""

    __slots__ = ()

    def __post_init__(self) -> None:
        for item in fields(self):  # type: ignore[arg-type]
            value = getattr(self, item.name)
            if value is not item.default:
                object.__setattr__(self, item.name, _read(item.name, item.metadata["read"], value))

    @classmethod
    def variables(cls) -> dict[str, str]:
        """Each setting's variable."""
        return {item.name: _variable(item) for item in fields(cls)}  # type: ignore[arg-type]

    @classmethod
    def variable(cls, name: str) -> Any:
        """One setting, as `from_env` would give it."""
        item = cls.__dataclass_fields__[name]  # type: ignore[attr-defined]
        text = os.environ.get(_variable(item), "").strip()
        return _read(_variable(item), item.metadata["read"], text) if text else item.default

    @classmethod
    def from_env(cls, environ: Mapping[str, str] = os.environ, /, **overrides: Any) -> Self:
        """Read the variables. An empty one counts as unset, and keywords win."""
        readers = {item.name: item.metadata["read"] for item in fields(cls)}  # type: ignore[arg-type]
        values = {
            name: _read(variable, readers[name], text)
            for name, variable in cls.variables().items()
            if name not in overrides and (text := environ.get(variable, "").strip())
        }
        return cls(**values, **overrides)


def _variable(item: Field[Any]) -> str:
    return item.metadata["variable"] or f"MARKDOWN_{item.name.upper()}"


def _read(name: str, read: Callable[[Any], Any], value: Any) -> Any:
    try:
        return read(value)
    except ValueError as error:
        raise InvalidSetting(f"{name}: {error}") from None


def integer(least: int, most: int) -> Callable[[Any], int]:
    def read(value: Any) -> int:
        if re.fullmatch(r"[0-9]{1,18}", str(value)) and least <= int(value) <= most:
            return int(value)
        raise ValueError(f"must be a whole number from {least} to {most}")

    return read


def boolean(value: Any) -> bool:
    if str(value).lower() not in _YES + _NO:
        raise ValueError("must be true or false")
    return str(value).lower() in _YES


def printable(value: Any) -> str:
    if not isinstance(value, str) or not re.fullmatch(r"[ -~]{1,256}", value):
        raise ValueError("must be 1 to 256 printable ASCII characters")
    return value


def several(read_one: Callable[[Any], Any]) -> Callable[[Any], tuple[Any, ...]]:
    """A sequence, or text with commas between the items."""

    def read(value: Any) -> tuple[Any, ...]:
        if isinstance(value, str):
            value = value.replace(",", " ").split()
        return tuple(map(read_one, value if hasattr(value, "__len__") else [value]))

    return read
