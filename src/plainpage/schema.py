"""Declare a caller's parameter once. Its checks, its schema and its reading from text follow."""

from collections.abc import Callable
from dataclasses import Field, field, fields
from typing import Any, Literal, get_args, get_origin

from plainpage.errors import InvalidOption

MAX_TEXT = 2000
_TRUTHS = {"true": True, "1": True, "": True, "false": False, "0": False}


def parameter(default: Any, about: str, least: int = 0, most: int = 10**9) -> Any:
    """`least` and `most` bound a number."""
    return field(default=default, metadata={"about": about, "least": least, "most": most})


def structured(about: str, read: Callable[[Any], tuple[Any, ...]], schema: dict[str, Any]) -> Any:
    """A parameter that `read` makes from Python values or from text. It raises ValueError."""
    return field(default=(), metadata={"about": about, "read": read, "schema": schema})


def camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(map(str.capitalize, rest))


def kind_of(item: Field[Any]) -> Any:
    """`bool`, `int`, `str`, or a tuple of choices."""
    if "read" in item.metadata:
        return str
    if get_origin(item.type) is Literal:
        return get_args(item.type)
    return (get_args(item.type) or (item.type,))[0]


def check(instance: Any) -> None:
    for item in fields(instance):
        value = getattr(instance, item.name)
        if value is item.default:
            continue
        if "read" in item.metadata:
            try:
                object.__setattr__(
                    instance, item.name, () if value is None else item.metadata["read"](value)
                )
            except ValueError as error:
                raise InvalidOption(f"{item.name} must be {error}.") from None
        elif cure := _fault(item, value):
            raise InvalidOption(f"{item.name} must be {cure}.")


def _fault(item: Field[Any], value: object) -> str | None:
    kind = kind_of(item)
    if isinstance(kind, tuple):
        return None if value in kind else f"one of {', '.join(kind)}"
    if kind is int:
        least, most = item.metadata["least"], item.metadata["most"]
        is_right = type(value) is int and least <= value <= most
        return None if is_right else f"a whole number from {least} to {most}"
    if kind is str:
        is_right = isinstance(value, str) and len(value) <= MAX_TEXT
        return None if is_right else f"text of at most {MAX_TEXT} characters"
    return None if isinstance(value, bool) else "true or false"


def from_text(item: Field[Any], text: str) -> Any:
    """What cannot be read is passed on as it is, for `check` to name the cure."""
    kind = kind_of(item)
    if kind is bool:
        return _TRUTHS.get(text.lower(), text)
    if kind is int:
        return int(text) if text.isascii() and text.isdigit() and len(text) < 12 else text
    return text or None if kind is str else text.lower()


def json_schema(item: Field[Any], *, as_text: bool = False) -> dict[str, Any]:
    """`as_text` is for a query string, where a structured value is written as JSON."""
    if "schema" in item.metadata:
        return {"type": "string"} if as_text else dict(item.metadata["schema"])
    kind = kind_of(item)
    schemas: dict[Any, dict[str, Any]] = {
        bool: {"type": "boolean"},
        str: {"type": "string", "maxLength": MAX_TEXT},
        int: {
            "type": "integer",
            "minimum": item.metadata["least"],
            "maximum": item.metadata["most"],
        },
    }
    schema = schemas.get(kind) or {"type": "string", "enum": list(kind)}
    return schema if item.default is None else schema | {"default": item.default}
