"""The two rails' settings. With none set the service is free; with half of them it does not start."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from plainpage.environment import FromEnvironment, integer, setting
from plainpage.errors import InvalidSetting
from plainpage.net.policy import is_loopback
from plainpage.settings import bearer_token, web_address
from plainpage.urls import parse_url

NETWORKS = ("regtest", "testnet", "mainnet")
_ADDRESS_PREFIXES = {"regtest": "z?uregtest", "testnet": "z?utest", "mainnet": "z?u"}
_FROM_FILES = ("Z402_FACILITATOR_TOKEN", "Z402_PAY_TO", "X402_FACILITATOR_TOKEN")


def _matching(pattern: str, cure: str) -> Callable[[Any], str]:
    def read(value: Any) -> str:
        if not re.fullmatch(pattern, str(value)):
            raise ValueError(f"must be {cure}")
        return str(value)

    return read


def _network(value: Any) -> str:
    name = str(value).lower().removeprefix("zcash:")
    if name not in NETWORKS:
        raise ValueError("must be regtest, testnet or mainnet")
    return name


def is_address(address: str, network: str) -> bool:
    pattern = f"{_ADDRESS_PREFIXES[network]}1[02-9ac-hj-np-z]+"
    return len(address) <= 1024 and re.fullmatch(pattern, address) is not None


def check_transport(url: str, name: str) -> None:
    if url.startswith("http:") and not is_loopback(parse_url(url).host):
        raise InvalidSetting(f"{name}: must be https, unless the facilitator is on this machine")


@dataclass(frozen=True, slots=True, kw_only=True)
class ZcashSettings(FromEnvironment):
    network: str = setting("regtest", _network, "Z402_NETWORK")
    url: str = setting("", web_address, "Z402_FACILITATOR_URL")
    token: str = setting("", bearer_token, "Z402_FACILITATOR_TOKEN", secret=True)
    pay_to: str = setting("", str, "Z402_PAY_TO")
    price_zat: int = setting(1000, integer(1, 2_100_000_000_000_000), "Z402_PRICE_ZAT")
    wait_ms: int = setting(120_000, integer(0, 3_600_000), "Z402_FACILITATOR_WAIT_MS")
    timeout_ms: int = setting(60_000, integer(100, 600_000), "Z402_FACILITATOR_TIMEOUT_MS")


@dataclass(frozen=True, slots=True, kw_only=True)
class UsdcSettings(FromEnvironment):
    network: str = setting(
        "", _matching(r"eip155:\d{1,12}", "a chain such as eip155:8453"), "X402_NETWORK"
    )
    url: str = setting("", web_address, "X402_FACILITATOR_URL")
    token: str = setting("", bearer_token, "X402_FACILITATOR_TOKEN", secret=True)
    pay_to: str = setting(
        "", _matching(r"0x[0-9a-fA-F]{40}", "0x and 40 hex digits"), "X402_PAY_TO"
    )
    price_usd: str = setting(
        "0.001",
        _matching(r"(?=.*[1-9])\d{1,6}(\.\d{1,6})?", "dollars, such as 0.001"),
        "X402_PRICE_USD",
    )
    wait_ms: int = setting(120_000, integer(0, 3_600_000), "X402_FACILITATOR_WAIT_MS")
    timeout_ms: int = setting(60_000, integer(100, 600_000), "X402_FACILITATOR_TIMEOUT_MS")


class PaymentSettings(NamedTuple):
    zcash: ZcashSettings | None
    usdc: UsdcSettings | None


def payment_settings(environ: Mapping[str, str]) -> PaymentSettings | None:
    values = {name: value for name, value in environ.items() if value.strip()}
    for name in _FROM_FILES:
        if name not in values and (path := values.get(f"{name}_FILE")):
            values[name] = _read_file(f"{name}_FILE", path)
    zcash = usdc = None
    if _is_wanted(values, ZcashSettings, "url", "token", "pay_to"):
        zcash = ZcashSettings.from_env(values)
        if not is_address(zcash.pay_to, zcash.network):
            raise InvalidSetting(f"Z402_PAY_TO: must be a unified address for {zcash.network}")
        if zcash.network != "regtest":
            check_transport(zcash.url, "Z402_FACILITATOR_URL")
    if _is_wanted(values, UsdcSettings, "url", "network", "pay_to"):
        usdc = UsdcSettings.from_env(values)
        check_transport(usdc.url, "X402_FACILITATOR_URL")
    return PaymentSettings(zcash, usdc) if zcash or usdc else None


def _is_wanted(values: Mapping[str, str], rail: type[FromEnvironment], *needed: str) -> bool:
    variables = rail.variables()
    given = next((variable for variable in variables.values() if variable in values), None)
    missing = next((variables[name] for name in needed if variables[name] not in values), None)
    if given and missing:
        raise InvalidSetting(f"{missing}: must be set, since {given} is")
    return given is not None


def _read_file(variable: str, path: str) -> str:
    try:
        text = Path(path).read_text("utf-8-sig", "replace").strip()
    except OSError as error:
        raise InvalidSetting(f"{variable}: cannot be read: {error.strerror}") from None
    if not text:
        raise InvalidSetting(f"{variable}: names an empty file")
    return text
