"""The OpenAPI document's parts. Tests hold real answers to these schemas."""

from typing import Any, get_args

from plainpage.errors import PageError
from plainpage.page import Method
from plainpage.service.parameters import described

Schema = dict[str, Any]

_TEXT: Schema = {"type": "string"}
_MAYBE_TEXT: Schema = {"type": ["string", "null"]}
_NUMBER: Schema = {"type": "integer"}
_TRUTH: Schema = {"type": "boolean"}


def _object(required: dict[str, Schema], **optional: Schema) -> Schema:
    properties = required | optional
    return {
        "type": "object",
        "properties": properties,
        "required": list(required),
        "additionalProperties": False,
    }


def _list(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _ref(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _json(description: str, schema: Schema) -> Schema:
    return {"description": description, "content": {"application/json": {"schema": schema}}}


_PLACE = {"url": _MAYBE_TEXT, "start": _NUMBER, "end": _NUMBER}
_PASSAGE = {"markdown": _TEXT, "headings": _list(_TEXT), **_PLACE}
_PROVENANCE = _object(
    {
        "method": {"enum": list(get_args(Method))},
        "contentType": _TEXT,
        **dict.fromkeys(("vary", "converterUrl", "fetchedAt", "contentSignal"), _MAYBE_TEXT),
        "sha256": _TEXT,
        "steps": _list(_object({"method": _TEXT, "outcome": _TEXT})),
    }
)
PAGE = _object(
    {
        **dict.fromkeys(("url", "finalUrl", "title", "byline"), _MAYBE_TEXT),
        "markdown": _TEXT,
        "length": _NUMBER,
        "truncated": _TRUTH,
        **dict.fromkeys(("published", "language", "description", "siteName"), _MAYBE_TEXT),
        "tokens": _NUMBER,
        "warnings": _list(_object({"code": _TEXT, "message": _TEXT})),
        "provenance": _PROVENANCE,
    },
    pageCount=_NUMBER,
    html=_TEXT,
    rawHtml=_TEXT,
    urls={"type": "array", "items": _TEXT},
    links=_list(_object({"url": _TEXT, "text": _TEXT})),
    tables=_list(_list(_list(_TEXT))),
    structured={"type": "object", "required": ["jsonLd", "microdata", "openGraph"]},
    screenshot=_TEXT | {"contentEncoding": "base64", "contentMediaType": "image/png"},
    fields={"type": "object"},
    part=_object(
        {"start": _NUMBER, "end": _NUMBER, "remainingTokens": _NUMBER, "cursor": _MAYBE_TEXT}
    ),
    outline=_list(
        _object({"level": _NUMBER, "title": _TEXT, "id": _TEXT, "tokens": _NUMBER, **_PLACE})
    ),
    passages=_list(_object({**_PASSAGE, "score": {"type": "number"}})),
    chunks=_list(_object({"id": _TEXT, **_PASSAGE, "tokens": _NUMBER})),
)
_CODES = {kind.code: kind.status for kind in PageError.__subclasses__()}
_ERROR = _object({"error": {"enum": sorted(_CODES)}}, upstreamStatus=_NUMBER, message=_TEXT)


def _errors(*statuses: int) -> dict[str, Schema]:
    names = {status: ", ".join(c for c, s in _CODES.items() if s == status) for status in statuses}
    return {str(status): _json(codes, _ref("Error")) for status, codes in names.items()}


_ANSWERS = {
    "200": {
        "description": "The page: as JSON, or as Markdown if Accept prefers that.",
        "content": {
            "application/json": {"schema": _ref("Page")},
            "text/markdown": {"schema": _TEXT},
        },
    },
    **_errors(400, 401, 403, 410, 413, 415, 422, 429, 502, 503, 504),
}
_URL = {"name": "url", "in": "query", "schema": _TEXT, "example": "https://example.com/"}
_HEALTH = {"type": "object", "required": ["ok", "service", "ready", "status"]}

READ = {
    "parameters": [
        _URL | {"description": "The page. Needed unless a cursor is given."},
        *described(),
    ],
    "responses": {
        **_ANSWERS,
        "402": _json(
            "In paid mode. The offer is in the PAYMENT-REQUIRED header.", {"type": "object"}
        ),
        **_errors(409),
    },
}
CONVERT = {
    "parameters": [_URL | {"description": "Where it came from, for absolute links."}, *described()],
    "requestBody": {
        "required": True,
        "content": {
            kind: {"schema": _TEXT}
            for kind in (
                "text/html",
                "text/markdown",
                "text/plain",
                "text/csv",
                "application/pdf",
                "application/octet-stream",
            )
        },
    },
    "responses": _ANSWERS,
}
HEALTH = {
    "responses": {
        "200": _json("Ready. `status` is `degraded` while Redis is away.", _HEALTH),
        "503": _json("Not ready.", _HEALTH),
        **_errors(403),
    }
}
METRICS = {
    "responses": {
        "200": {
            "description": "Prometheus's text format.",
            "content": {"text/plain": {"schema": _TEXT}},
        },
        **_errors(401, 403, 503),
    }
}


def completed(document: Schema, *, keyed: bool) -> Schema:
    document["components"] = {"schemas": {"Page": PAGE, "Error": _ERROR}}
    if keyed:
        document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        document["security"] = [{"key": []}]
        document["paths"]["/health"]["get"]["security"] = []
    return document
