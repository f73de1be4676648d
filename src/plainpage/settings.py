"""What the process may do. Only the operator sets these, never a remote caller."""

import ipaddress
import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from plainpage.environment import FromEnvironment, boolean, integer, printable, setting, several
from plainpage.errors import InvalidURL
from plainpage.urls import parse_url
from plainpage.version import VERSION

MIB = 1024 * 1024
_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_HEADER_VALUE = re.compile(r"[^\x00-\x08\x0a-\x1f\x7f]*")
_OUR_HEADERS = ("accept", "accept-encoding", "host", "content-length", "transfer-encoding")


def network(value: Any) -> str:
    try:
        return str(ipaddress.ip_network(str(value).strip("[]"), strict=False))
    except ValueError:
        raise ValueError("must be addresses or ranges, such as 127.0.0.1 or 10.0.0.0/8") from None


def _headers(value: Any) -> dict[str, dict[str, str]]:
    cure = 'must give headers by origin, as {"https://example.com": {"Cookie": "id=1"}}'
    try:
        by_origin = json.loads(value) if isinstance(value, str) else value
        found = {parse_url(origin).origin: dict(headers) for origin, headers in by_origin.items()}
    except (InvalidURL, ValueError, TypeError, AttributeError):
        raise ValueError(cure) from None
    for name, text in (pair for headers in found.values() for pair in headers.items()):
        if not (
            _HEADER_NAME.fullmatch(str(name))
            and isinstance(text, str)
            and _HEADER_VALUE.fullmatch(text)
        ):
            raise ValueError("a header needs a plain name, and a value of text on one line")
        if name.lower() in _OUR_HEADERS:
            raise ValueError(f"{name} is set by plainpage; leave it out")
    return found


def _server(example: str, *schemes: str) -> Callable[[Any], str]:
    """A URL of the operator's own, which may hold credentials."""

    def read(value: Any) -> str:
        with suppress(ValueError):
            parts = urlsplit(str(value))
            if (
                parts.scheme in schemes
                and (parts.hostname or parts.scheme == "unix")
                and parts.port != 0
            ):
                return str(value)
        raise ValueError(f"must be a URL such as {example}")

    return read


_proxy = _server("http://proxy.example:3128", "http", "https")
_redis_url = _server("redis://localhost:6379/0", "redis", "rediss", "unix")


def _template(value: Any) -> str:
    try:
        origins = {parse_url(str(value).replace("{url}", text)).origin for text in "ab"}
    except InvalidURL:
        origins = set()
    if len(origins) != 1 or "{url}" not in str(value):
        raise ValueError("must be a URL with {url} in its path or query")
    return str(value)


def web_address(value: Any) -> str:
    """Without its last slash, so that a path can follow."""
    try:
        url = parse_url(str(value))
    except InvalidURL:
        raise ValueError("must be an http or https URL, without credentials") from None
    return (url.origin + url.path).rstrip("/")


def bearer_token(value: Any) -> str:
    if not re.fullmatch(r"[A-Za-z0-9._~+/-]+=*", str(value)):
        raise ValueError("a key may have only letters, digits and ._~+/-")
    return str(value)


def _file(value: Any) -> str:
    if not Path(value).is_file():
        raise ValueError("must name a file that exists")
    return str(value)


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings(FromEnvironment):
    allow_networks: Sequence[str] = setting((), several(network))
    allowed_ports: Sequence[int] = setting((80, 443, 8080, 8443), several(integer(1, 65535)))
    max_bytes: int = setting(20 * MIB, integer(1024, 64 * MIB))
    timeout_ms: int = setting(15_000, integer(100, 120_000))
    max_redirects: int = setting(5, integer(0, 20))
    user_agent: str = setting(f"plainpage/{VERSION}", printable)
    contact: str | None = setting(None, printable)
    headers: Mapping[str, Mapping[str, str]] | None = setting(None, _headers, secret=True)
    proxy: str | None = setting(None, _proxy, secret=True)
    ca_file: str | None = setting(None, _file)
    obey_robots: bool = setting(False, boolean)
    converter_template: str | None = setting(None, _template, secret=True)

    llm_url: str | None = setting(None, web_address)
    llm_model: str | None = setting(None, printable)
    llm_key: str | None = setting(None, printable, secret=True)
    llm_timeout_ms: int = setting(120_000, integer(100, 600_000))
    llm_max_tokens: int = setting(100_000, integer(100, 10_000_000))

    cache_ms: int = setting(60_000, integer(1000, 86_400_000))
    cache_entries: int = setting(10_000, integer(1, 100_000))
    cache_bytes: int = setting(32 * MIB, integer(MIB, 1024 * MIB))
    redis_url: str | None = setting(None, _redis_url, secret=True)
    convert_workers: int | None = setting(None, integer(1, 16))
    worker_heap_mb: int | None = setting(None, integer(128, 4096))
    convert_timeout_ms: int = setting(15_000, integer(100, 600_000))

    rendering: bool | None = setting(None, boolean)
    """Unset, it is on where the `browser` extra is installed, except in the service."""
    browser_path: str | None = setting(None, _file)
    browser_pages: int = setting(4, integer(1, 32))
    render_timeout_ms: int = setting(30_000, integer(1000, 180_000))

    @property
    def agent(self) -> str:
        return f"{self.user_agent} (+{self.contact})" if self.contact else self.user_agent

    @property
    def policy(self) -> str:
        """All that can change which page a URL gives, or whether it gives one."""
        access = (
            self.allow_networks,
            self.allowed_ports,
            self.obey_robots,
            self.proxy,
            self.ca_file,
        )
        limits = (self.max_bytes, self.max_redirects)
        return repr(
            (access, limits, self.agent, self.headers, self.converter_template, self.rendering)
        )

    def headers_for(self, origin: str) -> Mapping[str, str]:
        return (self.headers or {}).get(origin, {})
