"""`plainpage map`: a site's URLs."""

from typing import Any

import click

from plainpage.bulk import Scope
from plainpage.bulk.api import map_site
from plainpage.cli.flags import HELP, setting_flags, take_settings
from plainpage.cli.many import BOUNDS, built, flags_with
from plainpage.cli.output import emit
from plainpage.urls import with_scheme


@click.command(context_settings=HELP)
@click.argument("url")
@flags_with(Scope, **BOUNDS)
@setting_flags
def command(url: str, **flags: Any) -> None:
    """List a site's URLs, from its sitemaps, its llms.txt and the links of this page."""
    settings, scope = take_settings(flags, url := with_scheme(url)), built(Scope, flags)
    urls = map_site(url, scope=scope, settings=settings)
    emit("".join(f"{found}\n" for found in urls), None)
    if len(urls) == scope.max_pages:
        click.echo("plainpage: there may be more; raise --max-pages.", err=True)
