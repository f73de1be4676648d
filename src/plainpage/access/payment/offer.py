"""What is offered, as a payer and a discovery service read it. It names the route, never a URL."""

from typing import Any

from x402.schemas import ResourceInfo

ROUTE = "/v1/markdown"
_EXAMPLE = {
    "url": "https://example.com/",
    "finalUrl": "https://example.com/",
    "title": "Example Domain",
    "byline": None,
    "markdown": "This domain is for use in examples.",
    "length": 35,
    "truncated": False,
}


def _object(required: list[str], **properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": required}


_BAZAAR = {
    "info": {
        "input": {"type": "http", "method": "GET", "queryParams": {"url": "https://example.com"}},
        "output": {"type": "json", "example": _EXAMPLE},
    },
    "schema": {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **_object(
            ["input"],
            input=_object(
                ["type", "method"],
                type={"type": "string", "const": "http"},
                method={"type": "string", "enum": ["GET"]},
                queryParams=_object(
                    ["url"], url={"type": "string", "description": "The page to read."}
                ),
            ),
            output=_object(["type"], type={"type": "string"}, example={"type": "object"}),
        ),
    },
}
EXTENSIONS = {
    "bazaar": _BAZAAR,
    "z402": {
        "unit": "page",
        "note": "One price for a page of any size. A page that fails is free.",
    },
}


def resource(public_url: str) -> ResourceInfo:
    return ResourceInfo(
        url=public_url + ROUTE,
        description="A web page's main content as clean Markdown, with a record of where it came from.",
        mime_type="application/json",
        service_name="URL to markdown",
        tags=["web", "markdown", "scrape"],
    )
