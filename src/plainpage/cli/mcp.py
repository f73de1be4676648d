"""`plainpage mcp`: the MCP server on standard input and output."""

import asyncio
from typing import Any

import click

from plainpage.cli.flags import HELP, setting_flags, take_settings
from plainpage.errors import needing_extra


@click.command(context_settings=HELP)
@setting_flags
def command(**flags: Any) -> None:
    """Offer the `fetch` tool to an MCP client over stdio. For HTTP, use `plainpage serve`."""
    with needing_extra("mcp", "mcp"):
        from plainpage.mcp.server import serve_stdio

    asyncio.run(serve_stdio(take_settings(flags, None)))
