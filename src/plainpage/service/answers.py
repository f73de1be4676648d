"""Pages, views and errors as HTTP responses."""

from typing import Any, NamedTuple

from pydantic_core import to_json
from starlette.responses import Response

from plainpage.errors import MethodNotAllowed, PageError, Unauthorized
from plainpage.media import MARKDOWN
from plainpage.page import Page
from plainpage.tokens import estimate_tokens

PER_CALLER = {"vary": "Accept", "cache-control": "private, no-cache"}


class Answer(NamedTuple):
    """A finished 200, which in paid mode is held until it is paid for."""

    body: bytes
    headers: dict[str, str]

    def response(self) -> Response:
        return Response(self.body, headers=self.headers)


def json_response(value: Any, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(to_json(value), status, headers, "application/json")


def error_response(error: PageError, body: object = None, status: int | None = None) -> Response:
    """A dialect gives its own `body` and `status`."""
    headers = {"cache-control": "no-store"}
    if error.retry_after is not None and error.status in (429, 503):
        headers["retry-after"] = str(error.retry_after)
    if isinstance(error, Unauthorized):
        headers["www-authenticate"] = "Bearer"
    if isinstance(error, MethodNotAllowed):
        headers["allow"] = error.allow
    return json_response(body or error.to_dict(), status or error.status, headers)


def markdown_answer(text: str, page: Page, kind: str = MARKDOWN) -> Answer:
    """What a bare text has no place for goes into headers."""
    headers = PER_CALLER | {"content-type": kind, "x-markdown-tokens": str(estimate_tokens(text))}
    if page.warnings:
        headers["x-markdown-warnings"] = ", ".join(warning.code for warning in page.warnings)
    if page.truncated:
        headers["x-markdown-truncated"] = "true"
    return Answer(text.encode(), headers)
