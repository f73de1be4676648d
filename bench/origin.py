"""A loopback site for the service benchmarks: corpus pages, and every way to fail."""

import asyncio
import gzip
import socket
import sys
from pathlib import Path

from aiohttp import web

from bench.corpus import set_path
from bench.score import records
from bench.shapes import SHAPES

BOMB = gzip.compress(b"a" * 300_000_000)


async def serve(corpus: Path) -> None:
    pages = [record["html"].encode() for record in records(set_path(corpus, "wcxb"), 5)]

    def html(body: bytes, **headers: str) -> web.Response:
        return web.Response(body=body, content_type="text/html", charset="utf-8", headers=headers)

    async def answer(request: web.Request) -> web.StreamResponse:
        kind, name = request.match_info["kind"], request.match_info["name"]
        if kind == "page":
            return html(pages[int(name) % len(pages)])
        if kind == "shape":
            return html(SHAPES[name](int(request.query["bytes"])).encode())
        if kind == "bomb":
            return html(BOMB, **{"Content-Encoding": "gzip"})
        if kind == "loop":
            raise web.HTTPFound(request.path)
        response = web.StreamResponse(headers={"Content-Type": "text/html"})
        await response.prepare(request)
        await response.write(b"<p>The start")
        while kind == "drip" and request.transport and not request.transport.is_closing():
            await response.write(b".")
            await asyncio.sleep(0.2)
        if request.transport:
            request.transport.abort()
        return response

    app = web.Application()
    app.router.add_get("/{kind:page|shape|bomb|loop|drip|reset}/{name:[a-z0-9-]+}", answer)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0)
    await runner.setup()
    listener = socket.create_server(("127.0.0.1", 0))
    await web.SockSite(runner, listener).start()
    print(
        f"origin listening on http://127.0.0.1:{listener.getsockname()[1]} {len(pages)}", flush=True
    )
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(serve(Path(sys.argv[1])))
