"""The tool behind the official SDK's server, on either transport."""

from collections.abc import Callable
from typing import Any

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel.server import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from plainpage.errors import PageError
from plainpage.mcp import tool
from plainpage.reader import Reader
from plainpage.reader.admission import Admission
from plainpage.reader.viewer import Viewer
from plainpage.settings import MIB, Settings
from plainpage.version import VERSION

_FETCH = types.Tool(
    name="fetch",
    description=tool.DESCRIPTION,
    input_schema=tool.INPUT_SCHEMA,
    annotations=types.ToolAnnotations(
        read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=True
    ),
)


def create_server(reader: Reader, viewer: Viewer, admit: Callable[[Any], Admission]) -> Server[Any]:
    """`admit` is given the HTTP request, if there is one."""

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_FETCH])

    async def call_tool(
        context: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if call.name != _FETCH.name:
            raise MCPError(types.INVALID_PARAMS, "The only tool is fetch.")
        try:
            text, picture = await tool.fetch(
                reader, viewer, call.arguments or {}, admit(context.request)
            )
        except PageError as error:
            return types.CallToolResult(
                content=[types.TextContent(text=tool.failure(error))], is_error=True
            )
        pictures = [types.ImageContent(data=picture, mime_type="image/png")] if picture else []
        return types.CallToolResult(content=[types.TextContent(text=text), *pictures])

    return Server("plainpage", version=VERSION, on_list_tools=list_tools, on_call_tool=call_tool)


async def serve_stdio(settings: Settings) -> None:
    async with Reader(settings, workers=True) as reader, stdio_server() as (incoming, outgoing):
        server = create_server(reader, Viewer(reader, 4 * MIB), lambda _: Admission())
        await server.run(incoming, outgoing, server.create_initialization_options())
