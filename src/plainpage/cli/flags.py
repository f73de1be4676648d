"""Flags that several commands share: one for each option, and those for the operator's settings."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any, Literal, TypeVar, get_args, get_origin

import click

from plainpage.errors import InvalidSetting
from plainpage.options import Options
from plainpage.settings import Settings
from plainpage.urls import parse_url

Command = TypeVar("Command", bound=Callable[..., Any])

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


def option_flags(command: Command) -> Command:
    for option in reversed(fields(Options)):
        shape: dict[str, Any] = {"metavar": "CSS"}
        if option.type is bool:
            shape = {"is_flag": True}
        elif get_origin(option.type) is Literal:
            choice = click.Choice(get_args(option.type), case_sensitive=False)
            shape = {"type": choice, "default": option.default, "show_default": True}
        name = f"--{option.name.replace('_', '-')}"
        command = click.option(name, help=option.metadata["about"], **shape)(command)
    return command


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
