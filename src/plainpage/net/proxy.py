"""A proxy on loopback through which a browser's every connection meets the guard and is counted."""

import asyncio
import base64
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Self
from urllib.parse import unquote, urlsplit

from plainpage.errors import BlockedAddress, InvalidURL, PageError
from plainpage.net.guard import Guard
from plainpage.urls import URL, parse_url

_MOST_CONNECTIONS = 128
_CONNECTION_HEADERS = re.compile(rb"\r\n(?:proxy-)?(?:connection|keep-alive):[^\r]*", re.I)


class GuardProxy:
    def __init__(self, guard: Guard, upstream: str | None) -> None:
        self.count: Callable[[int], None] | None = None
        """Hears of each chunk's size, and raises to stop. Until it is set, all is refused."""
        self.stopped_by: PageError | None = None
        self.refused = False
        self._guard, self._upstream = guard, urlsplit(upstream) if upstream else None
        self._connections: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_: object) -> None:
        self._server.close()
        for connection in self._connections:
            connection.cancel()
        await asyncio.gather(*self._connections, return_exceptions=True)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if self.count is None or self.stopped_by or len(self._connections) >= _MOST_CONNECTIONS:
            writer.close()
            return
        task = asyncio.create_task(self._serve(reader, writer))
        self._connections.add(task)
        task.add_done_callback(self._connections.discard)
        task.add_done_callback(lambda _: writer.close())

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            with suppress(OSError, ValueError, EOFError, asyncio.LimitOverrunError):
                await self._relay(reader, writer)
        except (BlockedAddress, InvalidURL):
            self.refused = True
        except PageError as error:
            self.stopped_by = error

    async def _relay(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        line, _, rest = (await reader.readuntil(b"\r\n\r\n")).partition(b"\r\n")
        method, target, version = line.decode("ascii").split(" ")
        tunnel = method == "CONNECT"
        url = parse_url(f"https://{target}" if tunnel else target)
        far_reader, far_writer = await self._dial(url)
        try:
            if tunnel and not self._upstream:
                writer.write(b"HTTP/1.1 200 Connected\r\n\r\n")
            else:
                target = target if self._upstream else url.path + url.query
                head = f"{method} {target} {version}{self._credentials()}\r\n".encode() + rest
                far_writer.write(head if tunnel else _closing(head))
            sending = asyncio.create_task(self._pipe(reader, far_writer))
            try:
                if not tunnel:
                    writer.write(_closing(await far_reader.readuntil(b"\r\n\r\n")))
                await self._pipe(far_reader, writer)
            finally:
                sending.cancel()
                await asyncio.gather(sending, return_exceptions=True)
        finally:
            far_writer.close()

    async def _dial(self, url: URL) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        *others, last = await self._guard.addresses(url)
        if upstream := self._upstream:
            secure = upstream.scheme == "https"
            return await asyncio.open_connection(
                upstream.hostname, upstream.port or (443 if secure else 80), ssl=secure or None
            )
        for address in others:
            with suppress(OSError):
                return await asyncio.wait_for(asyncio.open_connection(address, url.port), 2)
        return await asyncio.open_connection(last, url.port)

    def _credentials(self) -> str:
        if not self._upstream or not self._upstream.username:
            return ""
        pair = unquote(f"{self._upstream.username}:{self._upstream.password or ''}")
        return f"\r\nProxy-Authorization: Basic {base64.b64encode(pair.encode()).decode()}"

    async def _pipe(self, source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        while self.count and (chunk := await source.read(65_536)):
            self.count(len(chunk))
            sink.write(chunk)
            await sink.drain()


def _closing(head: bytes) -> bytes:
    """One request to a connection, since the next might be for a host that was not checked."""
    return _CONNECTION_HEADERS.sub(b"", head)[:-2] + b"Connection: close\r\n\r\n"
