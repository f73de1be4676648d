"""Flags that several commands share: one for each option, and those for the operator's settings."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any, TypeVar

import click

from plainpage.errors import InvalidSetting
from plainpage.schema import kind_of
from plainpage.settings import Settings
from plainpage.urls import parse_url

Command = TypeVar("Command", bound=Callable[..., Any])

HELP = {"help_option_names": ["-h", "--help"]}
_SETTING_FLAGS = [
    click.option(
        "--allow", metavar="CIDR", multiple=True, help="Allow a private range, on any port."
    ),
    click.option(
        "-H",
        "--header",
        metavar="'NAME: VALUE'",
        multiple=True,
        help="Send a header to the URL's own origin only.",
    ),
    click.option("--proxy", metavar="URL", help="Fetch through this HTTP proxy."),
    click.option("--obey-robots", is_flag=True, help="Refuse pages that robots.txt disallows."),
    click.option(
        "--timeout",
        metavar="SECONDS",
        type=click.FloatRange(0.1, 120),
        help="The deadline for a fetch.  [default: 15]",
    ),
]


def flags_for(owner: Any) -> Callable[[Command], Command]:
    """One flag for each field of Options or View."""

    def decorate(command: Command) -> Command:
        for item in reversed(fields(owner)):
            kind = kind_of(item)
            shape: dict[str, Any] = {"is_flag": True} if kind is bool else {"type": kind}
            if isinstance(kind, tuple):
                choice = click.Choice(kind, case_sensitive=False)
                shape = {"type": choice, "default": item.default, "show_default": True}
            name = f"--{item.name.replace('_', '-')}"
            command = click.option(name, help=item.metadata["about"], **shape)(command)
        return command

    return decorate


def take(owner: Any, flags: dict[str, Any]) -> dict[str, Any]:
    return {item.name: flags.pop(item.name) for item in fields(owner)}


def setting_flags(command: Command) -> Command:
    for flag in reversed(_SETTING_FLAGS):
        command = flag(command)
    return command


def take_settings(flags: dict[str, Any], url: str | None) -> Settings:
    """Remove the settings' flags, and lay them over the variables. Headers go to `url`'s origin."""
    given: dict[str, Any] = {}
    if allowed := flags.pop("allow"):
        given["allow_networks"] = ",".join([*Settings.variable("allow_networks"), *allowed])
    if headers := flags.pop("header"):
        if url is None or not all(":" in header for header in headers):
            raise InvalidSetting("--header needs a URL to go to, and the form 'Name: value'.")
        pairs = (header.split(":", 1) for header in headers)
        own = {parse_url(url).origin: {name.strip(): value.strip() for name, value in pairs}}
        given["headers"] = {**(Settings.variable("headers") or {}), **own}
    if seconds := flags.pop("timeout"):
        given["timeout_ms"] = round(seconds * 1000)
    given |= {name: value for name in ("proxy", "obey_robots") if (value := flags.pop(name))}
    return Settings.from_env(**given)
