"""The service's own settings, beside those of the Reader inside it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from plainpage.environment import FromEnvironment, boolean, integer, printable, setting, several
from plainpage.settings import MIB, bearer_token, network, web_address


def _trusted_proxies(value: Any) -> int | tuple[str, ...]:
    if str(value).lower() == "false":
        return 0
    if re.fullmatch(r"[0-9]{1,2}", str(value)):
        return int(value)
    cure = "must be how many proxies stand in front, or their addresses"
    try:
        networks = several(network)(value)
    except ValueError:
        raise ValueError(f"{cure}; trusting all would let any client choose its address") from None
    if any(name.endswith("/0") for name in networks):
        raise ValueError(f"{cure}, and not every address")
    return networks


@dataclass(frozen=True, slots=True, kw_only=True)
class ServiceSettings(FromEnvironment):
    host: str = setting("127.0.0.1", printable, "HOST")
    port: int = setting(4032, integer(0, 65535), "PORT")
    public_url: str | None = setting(None, web_address, "PUBLIC_URL")
    max_markdown_bytes: int = setting(MIB, integer(1024, 16 * MIB))
    rate_per_min: int = setting(30, integer(1, 100_000))
    max_concurrent: int = setting(32, integer(1, 64))
    client_share: int = setting(50, integer(10, 100))
    trust_proxy: int | Sequence[str] = setting(0, _trusted_proxies)
    api_keys: Sequence[str] = setting((), several(bearer_token), secret=True)
    public_metrics: bool = setting(False, boolean)
    log_urls: bool = setting(False, boolean)
    bare_markdown: bool = setting(False, boolean)
    public_jobs: bool = setting(False, boolean)
    jobs_dir: str = setting("~/.local/state/plainpage/jobs", str)
    max_jobs: int = setting(200, integer(1, 500))
    job_pages: int = setting(10_000, integer(1, 1_000_000))
    job_bytes: int = setting(128 * MIB, integer(MIB, 64 * 1024 * MIB))
    job_ms: int = setting(86_400_000, integer(1000, 30 * 86_400_000))
