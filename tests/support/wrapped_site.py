"""A Starlette site inside the middleware, as a program."""

import socket

import uvicorn
from starlette.applications import Starlette
from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import HTMLResponse, JSONResponse, StreamingResponse
from starlette.routing import Route

from plainpage import MarkdownMiddleware
from tests.support.site import PROSE, html_page

PAGE = html_page(f'{PROSE} <a href="next">Née</a>')
LARGE = [PAGE] * 100
ANSWERS = {
    "/page": lambda: HTMLResponse(PAGE, headers={"etag": '"html"', "set-cookie": "a=1"}),
    "/streamed": lambda: StreamingResponse(iter([PAGE[:50], PAGE[50:]]), media_type="text/html"),
    "/large": lambda: StreamingResponse(iter(LARGE), media_type="text/html"),
    "/missing": lambda: HTMLResponse(PAGE, 404),
    "/empty": lambda: HTMLResponse("<p></p>"),
    "/data": lambda: JSONResponse({"a": 1}),
}

if __name__ == "__main__":
    site = Starlette(routes=[Route("/{name}", lambda request: ANSWERS[request.url.path]())])
    app = MarkdownMiddleware(GZipMiddleware(site, minimum_size=100), max_bytes=10_000)
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"site listening on http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])
