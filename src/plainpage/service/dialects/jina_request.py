"""A request in Jina Reader's form, as a Reading and a Style."""

import base64
import re
from collections.abc import AsyncGenerator
from typing import Any, Literal, NamedTuple
from urllib.parse import parse_qsl

from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from plainpage.access.capacity import Ticket
from plainpage.conversion.source import Document
from plainpage.errors import InvalidOption, InvalidURL
from plainpage.media import media_type
from plainpage.options import Options
from plainpage.schema import camel
from plainpage.service.dialects.fields import Fields
from plainpage.service.dialects.reading import NOT_FOR_CALLERS, Reading
from plainpage.service.state import service_of
from plainpage.service.uploads import body_of, json_object
from plainpage.urls import parse_url, with_scheme
from plainpage.views.request import View

_FORMATS = {
    "content": None,
    "markdown": None,
    "text": None,
    "html": "raw_html",
    "screenshot": "screenshot",
    "pageshot": "screenshot",
}
_BODY_WINS = (
    "targetSelector",
    "removeSelector",
    "waitForSelector",
    "tokenBudget",
    "maxTokens",
    "robotsTxt",
)
_OTHER_NAMES = {"returnFormat": "respondWith", "setCookie": "setCookies"}
_REFUSED = "setCookies userAgent referer proxyUrl proxy injectPageScript injectFrameScript".split()
_IGNORED = (
    "locale viewport noGfm keepImgDataUrl withGeneratedAlt withIframe withShadowDom respondTiming markdown "
    "mdHeadingStyle mdHr mdBulletListMarker mdEmDelimiter mdStrongDelimiter mdLinkStyle mdLinkReferenceStyle"
).split()
_REPEATED_SCHEME = re.compile(r"\A(?:https?://)+(?=https?://)", re.I)


class Style(NamedTuple):
    formats: list[str]
    images: str
    links: str
    images_summary: bool
    links_summary: Literal["", "unique", "all"]
    token_budget: float | None
    warnings: list[str]


async def understand(request: Request, ticket: Ticket) -> tuple[Reading, Style]:
    fields = Fields(
        _merged(request, await _posted(request, ticket) if request.method == "POST" else {})
    )
    fields.refuse(_REFUSED, NOT_FOR_CALLERS)
    fields.refuse(["markdownChunking"], "is not supported; /v1/markdown has view=chunks")
    fields.ignore(_IGNORED)
    fields.ignore(["base"] * (fields.text("base") == "initial"))
    style = _style(fields)
    engine = fields.choice("engine", "auto", "browser", "curl", "direct")
    included = [_FORMATS[name] for name in style.formats] + ["links"] * bool(style.links_summary)
    options = Options(
        select=fields.selector("targetSelector"),
        remove=fields.selector("removeSelector"),
        wait_for=fields.selector("waitForSelector"),
        whole_page=not {"markdown", "text"}.isdisjoint(style.formats)
        and not fields.has("targetSelector"),
        links="text" if style.links == "text" else "inline",
        render="auto" if engine == "auto" else "always" if engine == "browser" else "never",
        include=tuple(filter(None, included)),
    )
    timeout, tolerance = fields.number("timeout", 1), fields.number("cacheTolerance")
    most = fields.number("maxTokens", 50)
    return Reading(
        _source(request, fields, options),
        options,
        timeout_ms=timeout and timeout * 1000,
        max_age_ms=0 if fields.has("noCache") else tolerance and tolerance * 1000,
        store=not (request.headers.get("dnt") == "1" or fields.has("doNotTrack")),
        robots=fields.has("robotsTxt"),
        view=View(max_tokens=int(most) if most else None),
    ), style


def _style(fields: Fields) -> Style:
    asked = fields.text("respondWith").lower() or "content"
    formats = [name for name in _FORMATS if name in asked]
    if not formats:
        raise InvalidOption(f"respondWith must be among {', '.join(_FORMATS)} here.")
    images = fields.text("retainImages")
    if images.endswith("_p"):
        fields.warnings.append("No captions are generated for images.")
    summary = fields.values.get("withLinksSummary")
    return Style(
        formats,
        images.removesuffix("_p"),
        fields.choice("retainLinks", "all", "text", "none"),
        fields.has("withImagesSummary"),
        "all" if summary == "all" else "unique" if summary else "",
        fields.number("tokenBudget"),
        fields.warnings,
    )


def _merged(request: Request, body: dict[str, Any]) -> dict[str, Any]:
    """Headers go under the names that the body has for them."""
    named = (
        (camel(n[2:].replace("-", "_")), v)
        for n, v in request.headers.items()
        if n.startswith("x-") and v
    )
    headers = {
        _OTHER_NAMES.get(name, name): value
        for name, value in named
        if name not in ("url", "html", "pdf", "file")
    }
    return body | headers | {name: body[name] for name in _BODY_WINS if name in body}


def _source(request: Request, fields: Fields, options: Options) -> Any:
    query = request.scope["query_string"].decode(errors="replace")
    # Escapes within the target are its own, unless the whole of it was escaped.
    raw = request.scope["raw_path"].decode(errors="replace")[1:]
    path = request.scope["path"][1:] if "%" in raw[:7] else raw
    target = path and path + (query and f"?{query}")
    target = _REPEATED_SCHEME.sub("", target or fields.text("url"))
    url = parse_url(with_scheme(target)) if target else None
    name = next(filter(fields.has, ("html", "pdf", "file")), None)
    if name is None:
        if url is None:
            raise InvalidURL("Name the page, as in /https://example.com.")
        return url
    if options.needs_browser:
        raise InvalidOption("A browser needs a URL to load, not a document.")
    data = fields.values[name]
    try:
        if not isinstance(data, bytes):
            data = (
                fields.text(name).encode()
                if name == "html"
                else base64.b64decode(fields.text(name))
            )
    except ValueError:
        raise InvalidOption(f"{name} must be an upload, or base64.") from None
    return Document(
        data, url.href if url else None, "text/html; charset=utf-8" if name == "html" else None
    )


async def _posted(request: Request, ticket: Ticket) -> dict[str, Any]:
    async with ticket.unmetered() as claim:
        body = await body_of(request, claim, service_of(request).reader.settings.max_bytes)
    label = media_type(request.headers.get("content-type"))
    if label == "multipart/form-data":
        return await _parts(request, body)
    if label == "application/json" or body.startswith(b"{"):
        return json_object(body)
    try:
        return dict(parse_qsl(body.decode(errors="replace"), max_num_fields=100))
    except ValueError:
        raise InvalidOption("The form has over 100 fields.") from None


async def _parts(request: Request, body: bytes) -> dict[str, Any]:
    async def stream() -> AsyncGenerator[bytes]:
        yield body

    try:
        form = await MultiPartParser(
            request.headers, stream(), max_files=1, max_fields=100, max_part_size=len(body)
        ).parse()
    except (MultiPartException, ValueError):
        raise InvalidOption("The form is damaged, or has more than one file.") from None
    values = {
        name: value if isinstance(value, str) else await value.read()
        for name, value in form.items()
    }
    await form.close()
    return values
