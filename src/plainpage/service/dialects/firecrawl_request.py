"""The fields of Firecrawl's requests, as our Options and a job's Order."""

from typing import Any, NamedTuple

from plainpage.errors import InvalidOption
from plainpage.reader.model_json import Question
from plainpage.service.dialects.fields import Fields
from plainpage.service.dialects.reading import NOT_FOR_CALLERS
from plainpage.service.job_orders import Order

_FORMATS = {
    "markdown": None,
    "html": "html",
    "rawHtml": "raw_html",
    "links": "links",
    "images": None,
    "screenshot": "screenshot",
    "json": None,
}
_REFUSED = "useMock lockdown profile redactPII checkPromptInjection threatProtection".split()
_REFUSED_IN_JOBS = (
    "webhook prompt appendToId zeroDataRetention allowExternalLinks allowSubdomains".split()
)


class Scrape(NamedTuple):
    option_values: dict[str, Any]
    formats: list[str]
    question: Question | None


def scrape_of(fields: Fields) -> Scrape:
    fields.refuse(["headers"], NOT_FOR_CALLERS)
    fields.refuse(_REFUSED)
    if fields.choice("proxy", "auto", "basic", "stealth", "enhanced") in ("stealth", "enhanced"):
        raise InvalidOption(f"proxy {NOT_FOR_CALLERS}. Leave it out.")
    if fields.has("skipTlsVerification"):
        fields.warnings.append("skipTlsVerification was ignored: certificates are always checked.")
    fields.ignore(["mobile", "location", "minAge"])
    if fields.values.get("removeBase64Images") is False:
        fields.warnings.append("removeBase64Images was ignored: such images are always left out.")
    if fields.values.get("parsers") not in (None, ["pdf"], [{"type": "pdf"}]):
        fields.warnings.append("parsers was ignored: a PDF is always read whole, without OCR.")
    formats, question = [], None
    for item in fields.items("formats") or ["markdown"]:
        given = fields.within({"type": item} if isinstance(item, str) else item)
        if (name := given.text("type")) not in _FORMATS:
            raise InvalidOption(f"formats must be among {', '.join(_FORMATS)} here.")
        given.ignore(["viewport", "quality"])
        if name == "json":
            question = Question(given.values.get("schema"), given.values.get("prompt"))
        formats.append(name)
    steps = [{"wait": int(wait)}] if (wait := fields.number("waitFor")) else []
    select = fields.selector("includeTags")
    values = {
        "select": select,
        "remove": fields.selector("excludeTags"),
        "whole_page": not fields.flag("onlyMainContent", True) and not select,
        "actions": steps + [_step(fields.within(action)) for action in fields.items("actions")],
        "include": list(filter(None, map(_FORMATS.get, formats))),
    }
    return Scrape(values, formats, question)


def _step(action: Fields) -> dict[str, Any]:
    match action.text("type"):
        case "wait":
            return {"wait": action.text("selector") or int(action.number("milliseconds") or 0)}
        case "click":
            action.refuse(["all"])
            return {"click": action.text("selector")}
        case "write":
            return {"type": action.text("text")}
        case "press":
            return {"press": action.text("key")}
        case "scroll":
            action.refuse(["selector"])
            return {"scroll": action.text("direction") or "down"}
    raise InvalidOption("An action must be wait, click, write, press or scroll. No script is run.")


def order_of(fields: Fields, start: str | None, most_pages: int) -> Order:
    """A crawl has a `start`, and its page options are nested."""
    fields.refuse(_REFUSED_IN_JOBS)
    fields.ignore(["robotsUserAgent"])
    page_fields = fields.within(fields.values.get("scrapeOptions", {})) if start else fields
    page_fields.ignore(["timeout"])
    scrape = scrape_of(page_fields)
    if scrape.question:
        raise InvalidOption("The json format is not supported in jobs. Use /v2/scrape.")
    pace = {"concurrency": int(min(fields.number("maxConcurrency", 1) or 4, 4))}
    if delay := fields.number("delay"):
        pace["delay_ms"] = int(delay * 1000)
    scope = _crawl_scope(fields, most_pages) if start else {}
    return Order(start, scrape.option_values, scope, pace, scrape.formats, fields.warnings)


def _crawl_scope(fields: Fields, most_pages: int) -> dict[str, Any]:
    if fields.has("includePaths") or fields.has("excludePaths"):
        fields.refuse(["regexOnFullURL"])
    limit, depth = int(fields.number("limit", 1) or most_pages), fields.number("maxDiscoveryDepth")
    if limit > most_pages:
        fields.warnings.append(
            f"The crawl ends at {most_pages:,} pages, which is MARKDOWN_JOB_PAGES."
        )
    return {
        "max_pages": min(limit, most_pages),
        **({} if depth is None else {"max_depth": int(depth)}),
        "include_paths": fields.texts("includePaths"),
        "exclude_paths": fields.texts("excludePaths"),
        "whole_site": fields.flag("crawlEntireDomain"),
        "under_start": True,
        "sitemap": fields.choice("sitemap", "include", "skip") == "include",
        "ignore_query": fields.flag("ignoreQueryParameters"),
        "ignore_robots": fields.flag("ignoreRobotsTxt"),
    }
