"""Every dialect's routes, and which dialect a refusal is in."""

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import Scope

from plainpage.errors import PageError
from plainpage.service.answers import error_response
from plainpage.service.dialects import firecrawl, firecrawl_jobs, jina

DIALECT_ROUTES = [*firecrawl.ROUTES, *firecrawl_jobs.ROUTES, *jina.ROUTES]


def refusal_for(scope: Scope, error: PageError) -> Response:
    """An error, in the form that the clients of this path expect."""
    if scope["path"].startswith("/v2/"):
        return firecrawl.refusal(error)
    if jina.is_ours(scope["method"], scope["path"]):
        return jina.refusal(error, Headers(scope=scope).get("accept", "*/*"))
    return error_response(error)
