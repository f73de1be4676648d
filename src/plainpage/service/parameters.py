"""A request's query as Options and a View. The names and their schemas come from those classes."""

from collections.abc import Iterator
from dataclasses import Field, fields
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from plainpage.errors import InvalidOption
from plainpage.options import Options
from plainpage.schema import camel, from_text, json_schema
from plainpage.urls import URL, parse_url
from plainpage.views.request import View

_FIELDS: dict[str, tuple[type, Field[Any]]] = {
    name: (owner, item)
    for owner in (Options, View)
    for item in fields(owner)
    for name in (item.name, camel(item.name))
}
_DEFAULTS = Options(), View()


class Query(NamedTuple):
    url: URL | None
    options: Options
    view: View


@lru_cache(256)
def parse_query(query: bytes) -> Query:
    given: dict[type, dict[str, Any]] = {Options: {}, View: {}}
    url = None
    seen = set()
    for name, text in parse_qsl(query.decode(errors="replace"), keep_blank_values=True):
        if name != "url" and name not in _FIELDS:
            hint = "".join(f" Is it {n}?" for n in get_close_matches(name[:40], _FIELDS, 1, 0.8))
            raise InvalidOption(
                f"A parameter is unknown.{hint} Percent-encode the url, and see /openapi.json."
            )
        if camel(name) in seen:
            raise InvalidOption(f"{name} is given twice.")
        seen.add(camel(name))
        if name == "url":
            url = parse_url(text)
        else:
            owner, item = _FIELDS[name]
            given[owner][item.name] = from_text(item, text)
    options = Options(**given[Options]) if given[Options] else _DEFAULTS[0]
    return Query(url, options, View(**given[View]) if given[View] else _DEFAULTS[1])


def described() -> Iterator[dict[str, Any]]:
    for item in (*fields(Options), *fields(View)):
        about = item.metadata["about"]
        yield {
            "name": camel(item.name),
            "in": "query",
            "description": about,
            "schema": json_schema(item, as_text=True),
        }
