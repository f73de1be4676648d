"""The structured options: what to do in a browser, and which fields to pick from a page."""

import json
from typing import Any, NamedTuple

MAX_ACTIONS = 20
MAX_FIELDS = 100
INCLUDABLE = ("html", "raw_html", "links", "urls", "tables", "structured", "screenshot")
_KEYS = (
    "Enter",
    "Tab",
    "Escape",
    "Space",
    "Backspace",
    "ArrowUp",
    "ArrowDown",
    "ArrowLeft",
    "ArrowRight",
    "Home",
    "End",
    "PageUp",
    "PageDown",
)
_ACTIONS = (
    'a list of steps, each {"click": CSS}, {"type": TEXT, "into": CSS}, {"press": KEY}, '
    '{"scroll": "down" or "up"} or {"wait": CSS or milliseconds}'
)
_FIELDS = (
    'an object whose values are "CSS", "CSS@attribute", ["CSS"] or {"each": CSS, "fields": {...}}'
)


class Action(NamedTuple):
    verb: str
    value: str | int
    into: str | None = None


class Pick(NamedTuple):
    name: str
    selector: str
    attribute: str | None
    many: bool
    within: "tuple[Pick, ...] | None"


def _parsed(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return None


def _is_text(value: object) -> bool:
    return isinstance(value, str) and 0 < len(value) <= 2000 and value.isprintable()


def read_include(value: Any) -> tuple[str, ...]:
    names = value.replace(",", " ").split() if isinstance(value, str) else value
    if isinstance(names, list | tuple | set | frozenset):
        names = ["raw_html" if name == "rawHtml" else name for name in names]
        if all(name in INCLUDABLE for name in names):
            return tuple(name for name in INCLUDABLE if name in names)
    raise ValueError(f"some of {', '.join(INCLUDABLE)}")


def read_actions(value: Any) -> tuple[Action, ...]:
    steps = _parsed(value)
    if not isinstance(steps, list | tuple) or len(steps) > MAX_ACTIONS:
        raise ValueError(f"{_ACTIONS}, and at most {MAX_ACTIONS}")
    return tuple(map(_action, steps))


def _action(step: Any) -> Action:
    match step:
        case Action():
            return step
        case {"click": selector, **rest} if not rest and _is_text(selector):
            return Action("click", selector)
        case {"type": text, **rest} if rest.keys() <= {"into"} and all(
            map(_is_text, step.values())
        ):
            return Action("type", text, step.get("into"))
        case {"press": key, **rest} if not rest and key in _KEYS:
            return Action("press", key)
        case {"press": _}:
            raise ValueError(f"steps that press only {', '.join(_KEYS)}")
        case {"scroll": "down" | "up" as direction, **rest} if not rest:
            return Action("scroll", direction)
        case {"wait": until, **rest} if not rest and (
            _is_text(until) or (type(until) is int and 0 <= until <= 60_000)
        ):
            return Action("wait", until)
    raise ValueError(_ACTIONS)


def read_fields(value: Any, depth: int = 0) -> tuple[Pick, ...]:
    if isinstance(value, tuple) and all(isinstance(pick, Pick) for pick in value):
        return value
    schema = _parsed(value)
    if not isinstance(schema, dict) or depth > 3 or len(schema) > MAX_FIELDS:
        raise ValueError(f"{_FIELDS}, with at most {MAX_FIELDS} names and 4 levels")
    return tuple(_pick(name, rule, depth) for name, rule in schema.items())


def _pick(name: Any, rule: Any, depth: int) -> Pick:
    match rule:
        case {"each": selector, "fields": inner} if _is_text(name) and _is_text(selector):
            return Pick(name, selector, None, True, read_fields(inner, depth + 1))
        case str(text) | [text] if _is_text(name) and _is_text(text):
            selector, at, attribute = text.rpartition("@")
            if not at or "]" in attribute:
                selector, attribute = text, ""
            return Pick(name, selector.strip(), attribute or None, not isinstance(rule, str), None)
    raise ValueError(_FIELDS)
