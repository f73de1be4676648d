"""`plainpage serve`: the HTTP service."""

from typing import Any

import click

from plainpage.cli.flags import HELP, setting_flags, take_settings
from plainpage.errors import needing_extra


@click.command(context_settings=HELP)
@click.option("--host", help="The address to listen on.  [default: HOST, or 127.0.0.1]")
@click.option("--port", help="The port to listen on.  [default: PORT, or 4032]")
@setting_flags
def command(host: str | None, port: str | None, **flags: Any) -> None:
    """Serve pages over HTTP. The other settings are variables: see .env.example."""
    with needing_extra("server", "serve"):
        from plainpage.service.server import serve
        from plainpage.service.settings import ServiceSettings

    given = {name: value for name, value in (("host", host), ("port", port)) if value}
    serve(take_settings(flags, None), ServiceSettings.from_env(**given))
