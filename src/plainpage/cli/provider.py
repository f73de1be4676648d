"""`plainpage provider`: the operator's side of selling pages."""

import os
from pathlib import Path

import click

from plainpage.cli.flags import HELP
from plainpage.errors import needing_extra

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.group(context_settings=HELP)
def command() -> None:
    """Set up as a provider on the z402 rail."""


@command.command()
@click.option("--keys", type=_FILE, required=True, help="The file from z402's merchant-keygen.")
@click.option(
    "--facilitator", metavar="URL", required=True, help="The facilitator to register with."
)
@click.option("--out", type=_FILE, required=True, help="A new file for the API key.")
def register(keys: Path, facilitator: str, out: Path) -> None:
    """Get an API key. Only the network, the address and the view-only key are sent."""
    with needing_extra("pay", "provider"):
        from plainpage.access.payment import registration

    provider = registration.register(
        keys, facilitator, out, os.environ.get("Z402_REGISTRATION_TOKEN")
    )
    click.echo("Registered. Start the service with:", err=True)
    click.echo(f"Z402_NETWORK={provider['network'].removeprefix('zcash:')}")
    click.echo(f"Z402_FACILITATOR_URL={facilitator}")
    click.echo(f"Z402_FACILITATOR_TOKEN_FILE={out.resolve()}")
    click.echo(f"Z402_PAY_TO={provider['payTo']}")
