"""Pages, views and errors as HTTP responses."""

import re
from typing import Any, NamedTuple

from pydantic_core import to_json
from starlette.responses import Response

from plainpage.errors import MethodNotAllowed, PageError, Unauthorized

MARKDOWN = "text/markdown; charset=utf-8"
_QUALITY = re.compile(r";\s*q\s*=\s*([01](?:\.\d{0,3})?)")


class Answer(NamedTuple):
    """A finished 200, which in paid mode is held until it is paid for."""

    body: bytes
    headers: dict[str, str]

    def response(self) -> Response:
        return Response(self.body, headers=self.headers)


def json_response(value: Any, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(to_json(value), status, headers, "application/json")


def error_response(error: PageError) -> Response:
    headers = {"cache-control": "no-store"}
    if error.retry_after is not None and error.status in (429, 503):
        headers["retry-after"] = str(error.retry_after)
    if isinstance(error, Unauthorized):
        headers["www-authenticate"] = "Bearer"
    if isinstance(error, MethodNotAllowed):
        headers["allow"] = error.allow
    return json_response(error.to_dict(), error.status, headers)


def prefers_markdown(accept: str) -> bool:
    """Whether Markdown is named, and ranks above JSON. On a tie, the one named first wins."""
    if "markdown" not in accept.lower():
        return False
    qualities: dict[str, float] = {}
    for entry in accept.lower().split(","):
        quality = _QUALITY.search(entry)
        qualities.setdefault(entry.partition(";")[0].strip(), float(quality[1]) if quality else 1)
    ours = qualities.get("text/markdown", 0)
    if "application/json" not in qualities:
        return ours > 0 and ours >= qualities.get("application/*", qualities.get("*/*", 0))
    best = max(
        (name for name in qualities if name in ("text/markdown", "application/json")),
        key=qualities.__getitem__,
    )
    return ours > 0 and best == "text/markdown"
