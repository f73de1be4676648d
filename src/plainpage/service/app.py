"""The application: its routes, behind the gate."""

from importlib.resources import files

from fastapi import APIRouter, FastAPI, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.exceptions import HTTPException
from starlette.routing import Match, Route

from plainpage.errors import MethodNotAllowed, NotFound
from plainpage.service import openapi, pages
from plainpage.service.answers import json_response
from plainpage.service.dialects.routes import DIALECT_ROUTES
from plainpage.service.gate import Gate
from plainpage.service.mcp_route import McpRoute
from plainpage.service.metrics import Metrics
from plainpage.service.state import Service, service_of
from plainpage.version import VERSION

# The page at `/` loads its own two files, and nothing that a converted page names.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_FILES = {
    "/": ("index.html", "text/html"),
    "/app.js": ("app.js", "text/javascript"),
    "/app.css": ("app.css", "text/css"),
}

router = APIRouter()


def create_app(service: Service) -> FastAPI:
    app = FastAPI(
        title="plainpage",
        summary="Give it a URL, get the page's main content as clean Markdown.",
        version=VERSION,
        docs_url=None,  # Both viewers load their scripts from elsewhere.
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers={HTTPException: _no_such_route},
    )
    app.state.service = service
    app.state.metrics = Metrics(service)
    app.router.routes += [*pages.router.routes, *router.routes]
    for path in _FILES:
        app.add_route(path, _static_file, include_in_schema=False)
    app.router.routes.append(
        Route("/mcp", McpRoute(service), methods=["POST"], include_in_schema=False)
    )
    app.router.routes += DIALECT_ROUTES
    app.add_middleware(Gate, service=service, metrics=app.state.metrics)
    app.openapi_schema = openapi.completed(app.openapi(), keyed=bool(service.keys))
    return app


@router.get("/health", summary="Whether the service can work", openapi_extra=openapi.HEALTH)
async def health(request: Request) -> Response:
    service = service_of(request)
    shared = service.reader.shared
    degraded = shared is not None and not await shared.is_up()
    body = {
        "ok": True,
        "service": "markdown",
        "version": VERSION,
        "ready": service.ready,
        "status": "degraded" if degraded else "ok",
        **(await service.till.summary() if service.till else {}),
    }
    return json_response(body, 200 if service.ready else 503, {"cache-control": "no-store"})


@router.get(
    "/metrics", summary="Prometheus metrics", response_class=Response, openapi_extra=openapi.METRICS
)
async def metrics(request: Request) -> Response:
    return Response(request.app.state.metrics.text(), media_type=CONTENT_TYPE_LATEST)


async def _static_file(request: Request) -> Response:
    name, kind = _FILES[request.scope["path"]]
    body = (files(__package__) / "static" / name).read_bytes()
    return Response(body, media_type=kind, headers={"content-security-policy": _POLICY})


async def _no_such_route(request: Request, error: Exception) -> Response:
    near = [r for r in request.app.routes if r.matches(request.scope)[0] is Match.PARTIAL]
    if methods := sorted({method for route in near for method in route.methods}):
        raise MethodNotAllowed(", ".join(methods))
    raise NotFound("There is no such route. See /openapi.json.")
