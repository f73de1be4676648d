"""What the process may do. Only the operator sets these, never a remote caller."""

import ipaddress
import json
import re
from collections.abc import Mapping, Sequence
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


def _proxy(value: Any) -> str:
    try:
        parts = urlsplit(str(value))
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise ValueError("must be a URL such as http://proxy.example:3128")
    return str(value)


def _template(value: Any) -> str:
    try:
        origins = {parse_url(str(value).replace("{url}", text)).origin for text in "ab"}
    except InvalidURL:
        origins = set()
    if len(origins) != 1 or "{url}" not in str(value):
        raise ValueError("must be a URL with {url} in its path or query")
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

    def headers_for(self, origin: str) -> Mapping[str, str]:
        return (self.headers or {}).get(origin, {})
