"""Firecrawl's /v2/scrape and /v2/map, its documents and its errors."""

import asyncio
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from plainpage import gfm
from plainpage.access.capacity import Ticket
from plainpage.bulk.mapping import site_urls
from plainpage.bulk.scope import Scope
from plainpage.errors import FetchTimeout, PageError
from plainpage.options import Options
from plainpage.page import Page
from plainpage.service.answers import error_response, json_response
from plainpage.service.dialects.fields import Fields
from plainpage.service.dialects.firecrawl_request import scrape_of
from plainpage.service.dialects.reading import Reading, screenshot_url
from plainpage.service.state import Service, service_of
from plainpage.service.uploads import body_of, json_object
from plainpage.settings import MIB
from plainpage.text import with_title
from plainpage.urls import URL, parse_url, with_scheme

_MOST_LINKS = 30_000
_MAP_SECONDS = 120
# Their client sends a request again when it gets 502, so a site's failure is a 500, as at Firecrawl.
_STATUSES = {502: 500, 504: 408}
_CODES = {
    "invalid_url": "BAD_REQUEST",
    "invalid_option": "BAD_REQUEST",
    "fetch_timeout": "SCRAPE_TIMEOUT",
    "fetch_failed": "SCRAPE_SITE_ERROR",
    "unsupported_content_type": "SCRAPE_UNSUPPORTED_FILE_ERROR",
}


def code_of(ours: str) -> str:
    return _CODES.get(ours, ours.upper())


def refusal(error: PageError) -> Response:
    body = {"success": False, "error": error.message or error.code, "code": code_of(error.code)}
    return error_response(error, body, _STATUSES.get(error.status))


def success(**values: Any) -> Response:
    body = {name: value for name, value in values.items() if value is not None}
    return json_response({"success": True, **body}, headers={"cache-control": "no-store"})


async def fields_of(request: Request) -> Fields:
    async with service_of(request).ticket(request).unmetered() as claim:
        return Fields(json_object(await body_of(request, claim, 2 * MIB)))


def url_in(fields: Fields) -> URL:
    return parse_url(with_scheme(fields.text("url")))


async def document_of(
    service: Service,
    ticket: Ticket,
    page: Page,
    asked: str,
    formats: list[str],
    warnings: list[str],
) -> dict[str, Any]:
    images = None
    if "images" in formats:
        images = await service.derive(ticket, page, gfm.image_urls, page.markdown)
    metadata = {
        "title": page.title,
        "description": page.description,
        "language": page.language,
        "author": page.byline,
        "publishedTime": page.published,
        "ogSiteName": page.site_name,
        "sourceURL": asked,
        "url": page.final_url,
        "statusCode": 200,
        "contentType": page.provenance.content_type,
        "numPages": page.page_count,
    }
    document = {
        "markdown": with_title(page) if "markdown" in formats else None,
        "html": page.html,
        "rawHtml": page.raw_html,
        "links": page.links and [link["url"] for link in page.links],
        "images": images,
        "screenshot": screenshot_url(page),
        "warning": " ".join([*warnings, *(warning.message for warning in page.warnings)]) or None,
        "metadata": {name: value for name, value in metadata.items() if value is not None},
    }
    return {name: value for name, value in document.items() if value is not None}


async def scrape(request: Request) -> Response:
    service, fields = service_of(request), await fields_of(request)
    ticket, (values, formats, question) = service.ticket(request), scrape_of(fields)
    if question:
        question.check_endpoint(service.reader.settings)
    page = await Reading(
        url_in(fields),
        Options(**values),
        timeout_ms=fields.number("timeout", 1),
        max_age_ms=fields.number("maxAge"),
        store=fields.flag("storeInCache", True) and not fields.flag("zeroDataRetention"),
    ).page(service, ticket)
    document = await document_of(
        service, ticket, page, fields.text("url"), formats, fields.warnings
    )
    if question:
        # A model's work counts, even for a cached page.
        async with service.ticket(request) as claim:
            document["json"] = await question.answer(service.reader, page, claim)
    return success(data=document)


async def map_site(request: Request) -> Response:
    service, fields = service_of(request), await fields_of(request)
    fields.ignore(["location", "includeSubdomains"])
    sitemap, words = (
        fields.choice("sitemap", "include", "skip", "only"),
        fields.text("search").lower().split()[:20],
    )
    limit = int(min(fields.number("limit", 1) or 5000, _MOST_LINKS))
    scope = Scope(
        max_pages=_MOST_LINKS if words else limit,
        under_start=True,
        sitemap=sitemap != "skip",
        ignore_query=fields.flag("ignoreQueryParameters", True),
    )
    ticket = service.ticket(request)
    await ticket.take_token()  # For the sitemaps, which are never cached.
    try:
        async with asyncio.timeout(min((fields.number("timeout", 1) or 1e9) / 1000, _MAP_SECONDS)):
            found = await site_urls(
                service.reader, url_in(fields), scope, ticket, links=sitemap != "only"
            )
    except TimeoutError:
        raise FetchTimeout("The map was not ready in time. Try a lower limit.") from None
    if words:
        hits = {
            url: sum(word in f"{url} {text}".lower() for word in words)
            for url, text in found.items()
        }
        found = {
            url: found[url] for url in sorted(filter(hits.get, hits), key=lambda url: -hits[url])
        }
    links = [{"url": url, "title": text} if text else {"url": url} for url, text in found.items()]
    return success(links=links[:limit], warning=" ".join(fields.warnings) or None)


ROUTES = [
    Route("/v2/scrape", scrape, methods=["POST"], include_in_schema=False),
    Route("/v2/map", map_site, methods=["POST"], include_in_schema=False),
]
