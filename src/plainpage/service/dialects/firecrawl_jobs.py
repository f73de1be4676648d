"""Firecrawl's /v2/crawl and /v2/batch/scrape: start, status, errors and cancel."""

from datetime import UTC, datetime
from itertools import islice

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from plainpage.errors import InvalidOption, InvalidURL, Unauthorized
from plainpage.service.answers import json_response
from plainpage.service.dialects.fields import Fields
from plainpage.service.dialects.firecrawl import code_of, document_of, fields_of, success, url_in
from plainpage.service.dialects.firecrawl_request import order_of
from plainpage.service.jobs import Entry, Jobs
from plainpage.service.state import service_of
from plainpage.settings import MIB
from plainpage.urls import host_in, with_scheme

_DOCUMENTS_AN_ANSWER = 100
_CHARACTERS_AN_ANSWER = 2 * MIB


def _jobs(request: Request) -> tuple[Jobs, str]:
    jobs = service_of(request).jobs
    if not jobs.are_on:
        raise Unauthorized("Jobs need MARKDOWN_API_KEYS, or MARKDOWN_PUBLIC_JOBS=true.")
    return jobs, request.scope["state"]["client"]


def _entry(request: Request) -> Entry:
    jobs, client = _jobs(request)
    return jobs.find(request.path_params["id"], client)


def _address(request: Request, entry: Entry) -> str:
    origin = service_of(request).settings.public_url or str(request.base_url).rstrip("/")
    return f"{origin}/v2/{'crawl' if entry.order.start else 'batch/scrape'}/{entry.id}"


async def start_crawl(request: Request) -> Response:
    (jobs, client), fields = _jobs(request), await fields_of(request)
    order = order_of(fields, url_in(fields).href, service_of(request).settings.job_pages)
    entry = jobs.start(order, [], client)
    return success(id=entry.id, url=_address(request, entry))


async def start_batch(request: Request) -> Response:
    (jobs, client), fields = _jobs(request), await fields_of(request)
    most = service_of(request).settings.job_pages
    if not 0 < len(fields.items("urls")) <= most:
        raise InvalidOption(f"Give 1 to {most:,} urls. MARKDOWN_JOB_PAGES sets that limit.")
    is_valid = {url: bool(host_in(with_scheme(url))) for url in fields.texts("urls")}
    invalid = [url for url, valid in is_valid.items() if not valid]
    if len(invalid) == len(is_valid) or (invalid and not fields.flag("ignoreInvalidURLs", True)):
        raise InvalidURL(
            f"{len(invalid)} of the urls cannot be read. Write them as https://example.com/page."
        )
    urls = [with_scheme(url) for url, valid in is_valid.items() if valid]
    entry = jobs.start(order_of(fields, None, most), urls, client)
    return success(id=entry.id, url=_address(request, entry), invalidURLs=invalid)


async def status(request: Request) -> Response:
    service, entry, asked = service_of(request), _entry(request), Fields(request.query_params)
    job, order, position = entry.job, entry.order, int(asked.number("skip") or 0)
    most = int(min(asked.number("limit", 1) or _DOCUMENTS_AN_ANSWER, _DOCUMENTS_AN_ANSWER))
    # All is read before the first await, so that the status and the pages agree.
    chosen, size = [], 0
    for stored in islice(job.pages(position), most):
        chosen.append(stored)
        position, size = stored.position, size + stored.page.length + len(repr(stored.page.extras))
        if size > _CHARACTERS_AN_ANSWER:
            break
    done = job.count("digest IS NOT NULL")
    total = job.count("digest IS NOT NULL OR outcome IS NULL OR outcome = 'failed'")
    facts = {
        "status": entry.status,
        "error": job.fact("error"),
        "total": min(total, order.scope.max_pages) if order.start else total,
        "completed": done,
        "creditsUsed": done,
        "expiresAt": f"{datetime.fromtimestamp(entry.expires, UTC):%Y-%m-%dT%H:%M:%S}.000Z",
        "next": f"{_address(request, entry)}?skip={position}"
        if job.count("position > ?", position)
        else None,
    }
    ticket = service.ticket(request)
    data = [
        await document_of(service, ticket, page, name, order.formats, order.warnings)
        for name, page, _ in chosen
    ]
    return success(**facts, data=data)


async def errors(request: Request) -> Response:
    found = [(url, error) for url, _, error in _entry(request).job.errors()]
    listed = [
        {"id": str(number), "url": url, "error": error["message"], "code": code_of(error["error"])}
        for number, (url, error) in enumerate(found)
        if error["error"] != "robots_disallowed"
    ]
    blocked = [url for url, error in found if error["error"] == "robots_disallowed"]
    return json_response(
        {"errors": listed, "robotsBlocked": blocked}, headers={"cache-control": "no-store"}
    )


async def cancel(request: Request) -> Response:
    entry = _entry(request)
    await service_of(request).jobs.cancel(entry)
    return success(status=entry.status)


async def active(request: Request) -> Response:
    jobs, client = _jobs(request)
    running = [
        entry for entry in jobs.of(client) if entry.order.start and entry.status == "scraping"
    ]
    return success(
        crawls=[{"id": e.id, "teamId": "", "url": e.order.start, "options": {}} for e in running]
    )


ROUTES = [
    Route(f"/v2/{path}", endpoint, methods=[method], include_in_schema=False)
    for method, path, endpoint in [
        ("POST", "crawl", start_crawl),
        ("POST", "batch/scrape", start_batch),
        ("GET", "crawl/active", active),
        *(
            route
            for job in ("crawl/{id}", "batch/scrape/{id}")
            for route in (
                ("GET", job, status),
                ("DELETE", job, cancel),
                ("GET", f"{job}/errors", errors),
            )
        ),
    ]
]
