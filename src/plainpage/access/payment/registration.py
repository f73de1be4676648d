"""Register as a provider with a z402 facilitator, which needs a viewing key and never a spending one."""

import json
import os
import re
from pathlib import Path

import httpx

from plainpage.access.payment.settings import NETWORKS, check_transport, is_address
from plainpage.errors import FacilitatorFailed, InvalidSetting
from plainpage.settings import web_address

_VIEWING_PREFIXES = {"regtest": "uiv(k)?regtest", "testnet": "uiv(k)?test", "mainnet": "uivk?"}
_REFUSALS = {
    "invalid_request": "it does not accept this address or viewing key",
    "unauthorized": "it wants a registration token; set Z402_REGISTRATION_TOKEN",
    "not_owner": "the viewing key does not belong to the address",
    "provider_limit": "it takes no more providers",
    "registration_disabled": "it takes no registrations",
    "operator": "the address is its operator's own",
}


def register(keys_file: Path, facilitator: str, out: Path, token: str | None) -> dict[str, str]:
    """Write the API key to `out`, and return what may be shown."""
    request = _request(keys_file)
    try:
        url = web_address(facilitator)
    except ValueError as error:
        raise InvalidSetting(f"--facilitator: {error}") from None
    if request["network"] != "zcash:regtest":
        check_transport(url, "--facilitator")
    # The key is shown once, and registering again revokes the old one: be sure of the file first.
    try:
        descriptor = os.open(out, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except OSError as error:
        raise InvalidSetting(
            f"--out: {error.strerror}. Name a new file in a folder that exists"
        ) from None
    with os.fdopen(descriptor, "w") as file:
        try:
            file.write(_ask(url, request, token) + "\n")
        except BaseException:
            out.unlink()
            raise
    return {"network": request["network"], "payTo": request["payTo"]}


def _request(keys_file: Path) -> dict[str, str]:
    try:
        keys = json.loads(keys_file.read_bytes())
        network, viewing, address = (
            str(keys[name]).strip() for name in ("network", "uivk", "orchardOnlyAddress")
        )
    except OSError as error:
        raise InvalidSetting(f"--keys: cannot be read: {error.strerror}") from None
    except (ValueError, KeyError, TypeError):
        raise InvalidSetting(
            "--keys: must be merchant-keygen's JSON, with network, uivk and orchardOnlyAddress"
        ) from None
    network = network.lower().removeprefix("zcash:")
    if network not in NETWORKS or not is_address(address, network):
        raise InvalidSetting("--keys: its address is not one for its network")
    if not re.fullmatch(f"{_VIEWING_PREFIXES[network]}1[02-9ac-hj-np-z]+", viewing):
        raise InvalidSetting("--keys: its uivk is not an incoming viewing key for its network")
    return {"payTo": address, "uivk": viewing, "network": f"zcash:{network}"}


def _ask(url: str, request: dict[str, str], token: str | None) -> str:
    headers = {"Authorization": f"Bearer {token.strip()}"} if token else {}
    try:
        response = httpx.post(
            f"{url}/providers", json=request, headers=headers, timeout=120, trust_env=False
        )
        answer = dict(response.json())
    except (httpx.HTTPError, ValueError, TypeError):
        raise FacilitatorFailed(
            "--facilitator: it could not be reached, or is no z402 facilitator"
        ) from None
    if response.status_code in (200, 201) and isinstance(key := answer.get("apiKey"), str):
        return key
    reason = _REFUSALS.get(str(answer.get("error")), f"status {response.status_code}")
    raise FacilitatorFailed(f"the facilitator refused: {reason}")
