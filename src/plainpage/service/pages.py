"""The routes that answer with a page."""

import hashlib
from functools import partial

from fastapi import APIRouter, Request, Response
from pydantic_core import to_json

from plainpage.conversion.source import Document
from plainpage.errors import InvalidOption, InvalidURL
from plainpage.media import prefers_markdown
from plainpage.options import Options
from plainpage.page import Page
from plainpage.service import openapi
from plainpage.service.answers import PER_CALLER, Answer, json_response, markdown_answer
from plainpage.service.parameters import parse_query
from plainpage.service.preview import preview_of
from plainpage.service.state import service_of
from plainpage.service.uploads import body_of
from plainpage.urls import parse_url, with_scheme
from plainpage.views.request import Shown

router = APIRouter()


@router.head("/v1/markdown", include_in_schema=False)
@router.get("/v1/markdown", summary="Read a URL", openapi_extra=openapi.READ)
async def read(request: Request) -> Response:
    service = service_of(request)
    query = parse_query(request.scope["query_string"])
    as_markdown = prefers_markdown(request.headers.get("accept", ""))
    ticket = service.ticket(request)
    if query.url is None and query.view.cursor is None and not _is_probe(request):
        raise InvalidURL("Name the page, as in ?url=https://example.com.")

    async def produce(may_fetch: bool = True) -> Answer:
        url = query.url if may_fetch else None
        obtain = partial(service.reader.obtain, url, query.options, ticket) if url else None
        return _answer(
            await service.viewer.show(obtain, (url, query.options), query.view, ticket), as_markdown
        )

    if service.till is None or not request.scope["state"]["pays"]:
        return (await produce()).response()
    if request.method == "HEAD" or _is_probe(request):
        reply = await service.till.offer()
    elif query.view.cursor and await service.viewer.holds(query.view.cursor):
        # Only a paid answer can have named this snapshot.
        return (await produce(may_fetch=False)).response()
    else:
        order = hashlib.sha256(f"{query!r} {as_markdown}".encode()).hexdigest()
        header = request.headers.get("payment-signature", "")
        reply = await service.till.sell(order, header, ticket, produce, request.is_disconnected)
    return Response(reply.body, reply.status, reply.headers)


def _is_probe(request: Request) -> bool:
    """Discovery asks for the offer without naming a page."""
    headers, pays = request.headers, request.scope["state"]["pays"]
    return pays and "x-z402-probe" in headers and "payment-signature" not in headers


def _answer(shown: Shown, as_markdown: bool) -> Answer:
    if as_markdown and shown.chunks is None:
        return markdown_answer(shown.text(), shown.page)
    return Answer(to_json(shown.to_dict()), PER_CALLER | {"content-type": "application/json"})


@router.post("/v1/convert", summary="Convert a document", openapi_extra=openapi.CONVERT)
async def convert(request: Request) -> Response:
    service = service_of(request)
    query = parse_query(request.scope["query_string"])
    if query.options.needs_browser:
        raise InvalidOption("A browser needs a URL to load. Use /v1/markdown.")
    if query.view.cursor:
        raise InvalidOption("Follow a cursor at /v1/markdown, which needs no upload.")
    if request.headers.get("content-type", "").startswith("multipart/form-data"):
        raise InvalidOption(
            "Send the document as the body, as curl --data-binary does, not as a form."
        )
    url = query.url.href if query.url else None
    ticket = service.ticket(request)

    async def obtain() -> Page:
        async with ticket:
            body = await body_of(request, ticket, service.reader.settings.max_bytes)
            label = request.headers.get("content-type")
            # What curl sends when it is told no type.
            label = None if label == "application/x-www-form-urlencoded" else label
            return await service.reader.convert(Document(body, url, label), query.options, ticket)

    shown = await service.viewer.show(obtain, None, query.view, ticket)
    return _answer(shown, prefers_markdown(request.headers.get("accept", ""))).response()


@router.get("/preview", include_in_schema=False)
async def preview(request: Request) -> Response:
    """What the page at `/` shows."""
    service = service_of(request)
    ticket = service.ticket(request)
    url = parse_url(with_scheme(request.query_params.get("url", "")))
    page = await service.reader.obtain(url, Options(), ticket)
    shown = await service.derive(
        ticket, page, preview_of, page, service.settings.max_markdown_bytes
    )
    return json_response(shown, headers={"cache-control": "no-store"})
