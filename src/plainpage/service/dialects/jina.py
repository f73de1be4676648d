"""A URL as the path, answered in Jina Reader's layouts or as bare Markdown."""

import base64
import re
from functools import partial
from typing import Any

from pydantic_core import to_json
from starlette.convertors import PathConvertor, register_url_convertor
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from plainpage import gfm
from plainpage.access.capacity import Ticket
from plainpage.errors import InvalidOption, PageError, TooLarge
from plainpage.escaping import escape_text, link_target
from plainpage.media import prefers_markdown, qualities_of, quality_for
from plainpage.page import Page, PageWarning
from plainpage.service.answers import PER_CALLER, error_response, json_response, markdown_answer
from plainpage.service.dialects.jina_content import Content, restyled
from plainpage.service.dialects.jina_request import Style, understand
from plainpage.service.dialects.reading import screenshot_url
from plainpage.service.state import Service, service_of
from plainpage.text import with_title
from plainpage.tokens import estimate_tokens

_PLAIN = "text/plain; charset=utf-8"
# What browsers and robots ask of any server is no host's name.
_TARGET = (
    r"(?i:https?:|localhost|\[|(?![^/]*\.(?:ico|png|txt|xml|js|css|json|html|php)$)[\w-]+\.[\w-]).*"
)
_ERRORS = {
    "invalid_url": (40001, "ParamValidationError"),
    "invalid_option": (40001, "ParamValidationError"),
    "robots_disallowed": (40902, "ResourcePolicyDenyError"),
    "over_budget": (40904, "BudgetExceededError"),
    "too_large": (41302, "TargetFileTooLargeError"),
    "rate_limited": (42903, "RateLimitTriggeredError"),
    "blocked_address": (45102, "SecurityCompromiseError"),
}
_AS_OURS = ("unauthorized", "forbidden_origin", "method_not_allowed", "busy", "not_ready")


class _Target(PathConvertor):
    regex = _TARGET


class _OverBudget(TooLarge):
    code = "over_budget"


def is_ours(method: str, path: str) -> bool:
    return (method, path) == ("POST", "/") or re.fullmatch(_TARGET, path[1:]) is not None


def refusal(error: PageError, accept: str) -> Response:
    otherwise = (
        (error.status * 100, f"{type(error).__name__}Error")
        if error.code in _AS_OURS
        else (42206, "AssertionFailureError")
    )
    status, name = _ERRORS.get(error.code, otherwise)
    path = {"path": "url"} if error.code == "invalid_url" else {}
    readable = f"{name}{'(url)' * bool(path)}: {error.message}"
    body = {"data": None, **path, "code": status // 100, "name": name, "status": status}
    wait = {"retryAfter": error.retry_after} if error.code == "rate_limited" else {}
    response = error_response(
        error, body | {"message": error.message, "readableMessage": readable} | wait, status // 100
    )
    if quality_for("application/json", qualities_of(accept)):
        return response
    headers = {n: v for n, v in response.headers.items() if not n.startswith("content-")}
    return Response(readable + "\n", status // 100, headers, _PLAIN)


async def read(request: Request) -> Response:
    service = service_of(request)
    ticket, output = service.ticket(request), _output(request.headers.get("accept", "*/*"), service)
    reading, style = await understand(request, ticket)
    if len(style.formats) > 1 and output not in ("json", "events"):
        raise InvalidOption("Several formats need Accept: application/json.")
    page = await reading.page(service, ticket)
    for message in style.warnings:
        page = page.warned(PageWarning("ignored_option", message))
    if style.token_budget is not None and page.tokens > style.token_budget:
        raise _OverBudget(f"The page has about {page.tokens} tokens, which is over the budget.")
    data = await _data(service, ticket, page, style, numbered=output != "bare")
    headers = PER_CALLER | {"x-usage-tokens": str(data["usage"]["tokens"])}
    if output == "json":
        return json_response(
            {"code": 200, "status": 20000, "data": data, "meta": {"usage": data["usage"]}},
            200,
            headers,
        )
    if output == "events":
        return Response(
            b"event: data\ndata: " + to_json(data) + b"\n\n", 200, headers, "text/event-stream"
        )
    if page.screenshot:
        return Response(base64.b64decode(page.screenshot), 200, PER_CALLER, "image/png")
    if "content" not in data:
        answer = markdown_answer(data[style.formats[0]], page, _PLAIN)
    elif output == "bare":
        answer = markdown_answer(
            _joined([with_title(page.with_markdown(data["content"])), *_summaries(data)]), page
        )
    else:
        return Response(layout(data), 200, headers, _PLAIN)
    return Response(answer.body, 200, answer.headers | headers)


def _output(accept: str, service: Service) -> str:
    qualities = qualities_of(accept)
    if prefers_markdown(accept):
        return "bare"
    if not quality_for("text/plain", qualities):
        if quality_for("text/event-stream", qualities):
            return "events"
        if quality_for("application/json", qualities) or qualities.get("text/json"):
            return "json"
    return "bare" if service.settings.bare_markdown else "text"


async def _data(
    service: Service, ticket: Ticket, page: Page, style: Style, numbered: bool
) -> dict[str, Any]:
    derive = partial(service.derive, ticket, page)
    content = Content(page.markdown, {})
    touches_images = numbered or style.images_summary or style.images in ("none", "alt")
    if style.links == "none" or (touches_images and "![" in page.markdown):
        content = await derive(restyled, page.markdown, style.images, style.links)
    links = [[link["text"], link["url"]] for link in page.links or ()]
    picture = screenshot_url(page)
    data = {
        "title": page.title or "",
        "description": page.description or "",
        "url": page.url or "",
        "content": content.markdown if {"content", "markdown"} & {*style.formats} else None,
        "html": page.raw_html,
        "text": await derive(gfm.plain_lines, page.markdown) if "text" in style.formats else None,
        **{f"{name}Url": picture for name in style.formats if name.endswith("shot")},
        "publishedTime": page.published,
        "numPages": page.page_count,
        "images": content.images if style.images_summary else None,
        "links": {"all": links, "unique": _by_label(links)}.get(style.links_summary),
        "metadata": {"lang": page.language} if page.language else None,
        "warning": "\n".join(warning.message for warning in page.warnings) or None,
        "usage": {"tokens": estimate_tokens(page.raw_html) if page.raw_html else page.tokens},
    }
    return {name: value for name, value in data.items() if value is not None}


def _by_label(links: list[list[str]]) -> dict[str, str]:
    """Links that share a label, such as `More`, must not replace each other."""
    found: dict[str, str] = {}
    for text, url in links:
        found[f"{text} ({url})" if text in found else text or url] = url
    return found


def layout(data: dict[str, Any]) -> str:
    return _joined(
        [
            f"Title: {data['title']}",
            f"URL Source: {data['url']}",
            "publishedTime" in data and f"Published Time: {data['publishedTime']}",
            "\n".join(f"Warning: {line}" for line in data.get("warning", "").splitlines()),
            "numPages" in data and f"Number of Pages: {data['numPages']}",
            f"Markdown Content:\n{data['content']}",
            *_summaries(data),
        ]
    )


def _summaries(data: dict[str, Any]) -> list[str]:
    blocks = []
    for key, heading, mark in (("images", "Images", "!"), ("links", "Links/Buttons", "")):
        if key in data:
            pairs = data[key].items() if isinstance(data[key], dict) else data[key]
            lines = [f"- {mark}[{escape_text(text)}]({link_target(url)})" for text, url in pairs]
            blocks.append("\n".join([f"{heading}:", *(lines or [f"This page has no {key}."])]))
    return blocks


def _joined(blocks: list[Any]) -> str:
    return "\n\n".join(block.rstrip("\n") for block in blocks if block) + "\n"


register_url_convertor("target", _Target())
ROUTES = [
    Route("/", read, methods=["POST"], include_in_schema=False),
    Route("/{url:target}", read, methods=["GET", "POST"], include_in_schema=False),
]
