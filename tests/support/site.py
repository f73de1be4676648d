"""A real HTTP server on loopback, scripted by the test."""

import socket
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PROSE = (
    "The mast stands on open ground, well away from the hedge, so that the wind reaches it "
    "unhindered from every side and the rain falls straight into the funnel."
)


def html_page(text=PROSE, title="Siting the mast", head=""):
    return f"<!DOCTYPE html><title>{title}</title>{head}<main><h1>{title}</h1><p>{text}</p></main>"


@dataclass
class Reply:
    body: str | bytes = b""
    type: str | None = "text/html; charset=utf-8"
    status: int = 200
    headers: dict = field(default_factory=dict)


def markdown(text, **more):
    return Reply(text, "text/markdown; charset=utf-8", **more)


def redirect(location, status=302):
    return Reply(status=status, headers={"Location": location})


def negotiating(for_markdown, for_html):
    return lambda request: for_markdown if "markdown" in request.headers["Accept"] else for_html


class Site:
    """`routes` maps a path to a Reply, some HTML, or a function of the request that gives one.

    A function that returns None has written its own answer.
    """

    def __init__(self, host="127.0.0.1", tls=None, port=0):
        self.routes = {}
        self.requests = []
        self.connections = 0
        self.stopping = threading.Event()
        self._server = _Server((host, port), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_address[1]
        self.origin = f"{'https' if tls else 'http'}://{host}:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def serve(self, path, reply):
        self.routes[path] = reply
        return self.origin + path

    @property
    def paths(self):
        return [request.path for request in self.requests]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stopping.set()
        self._server.shutdown()
        self._server.server_close()


@dataclass
class Request:
    path: str
    headers: object
    method: str
    body: bytes
    wfile: object


class _Server(ThreadingHTTPServer):
    request_queue_size = 256
    block_on_close = False

    def verify_request(self, request, address):
        self.site.connections += 1
        request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return True

    def handle_error(self, request, address):
        pass


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        site = self.server.site
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.path, self.headers, self.command, body, self.wfile)
        site.requests.append(request)
        reply = site.routes.get(self.path) or site.routes.get("*") or Reply("Missing", status=404)
        with suppress(OSError):
            reply = reply(request) if callable(reply) else reply
            if reply is None:
                self.close_connection = True
            else:
                self._send(reply if isinstance(reply, Reply) else Reply(reply))

    do_POST = do_GET

    def _send(self, reply):
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        headers = {"Content-Type": reply.type, "Content-Length": len(body), **reply.headers}
        for name, value in headers.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
