"""MCP over streamable HTTP, under the service's keys and limits.

The SDK is large, so it is imported when the route is first called.
"""

import asyncio
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from starlette.types import Receive, Scope, Send

from plainpage.errors import NotFound, missing_extra
from plainpage.service.state import Service


class McpRoute:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._manager: asyncio.Future[Any] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if find_spec("mcp") is None:
            raise NotFound(missing_extra("mcp", "/mcp").message)
        if self._manager is None:
            self._manager = asyncio.get_running_loop().create_future()
            self._task = asyncio.create_task(self._run(self._manager))
        await (await asyncio.shield(self._manager)).handle_request(scope, receive, send)

    async def _run(self, started: "asyncio.Future[Any]") -> None:
        await asyncio.to_thread(import_module, "plainpage.mcp.server")
        from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

        from plainpage.mcp.server import create_server

        service = self._service
        server = create_server(service.reader, service.viewer, service.ticket)
        # With no sessions, any replica can answer any call. The gate has checked Host and Origin.
        manager = StreamableHTTPSessionManager(
            server, json_response=True, stateless=True, max_request_body_size=65_536
        )
        async with manager.run():
            started.set_result(manager)
            await asyncio.Event().wait()
