"""Who is asking: the holder of an API key, or else an address."""

import hashlib
import logging
from collections.abc import Sequence
from functools import lru_cache
from ipaddress import IPv6Address, ip_network

from plainpage.net.policy import parse_address

_log = logging.getLogger("plainpage")


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()


class Keys:
    def __init__(self, keys: Sequence[str]) -> None:
        # Looking up a digest takes no time that depends on the key.
        self._digests = frozenset(map(_digest, keys))

    def __bool__(self) -> bool:
        return bool(self._digests)

    def holder(self, authorization: str) -> str | None:
        """A name for the client whose key this header bears, which does not reveal the key."""
        scheme, _, token = authorization.partition(" ")
        digest = _digest(token.strip())
        return (
            f"key:{digest[:24]}" if scheme.lower() == "bearer" and digest in self._digests else None
        )


class Addresses:
    def __init__(self, trusted: int | Sequence[str]) -> None:
        """`trusted` is how many proxies stand in front, or their addresses."""
        self._hops = trusted if isinstance(trusted, int) else 0
        self._proxies = [] if isinstance(trusted, int) else [ip_network(n) for n in trusted]
        self._warned = False

    def client(self, peer: str, forwarded_for: str, other_forwarding: bool = False) -> str:
        """Entries are read from the right, since the client writes those on the left."""
        if not self._hops and not self._proxies:
            if (forwarded_for or other_forwarding) and not self._warned:
                self._warned = True
                _log.warning(
                    "A request has a forwarded header, which is ignored, so all clients of a proxy "
                    "share one rate limit. Behind a proxy, set MARKDOWN_TRUST_PROXY."
                )
            return _client_name(peer)
        entries = [entry for entry in map(str.strip, forwarded_for.split(",")) if entry]
        hops = self._hops
        while entries and (hops > 0 or self._is_proxy(peer)):
            entry, hops = _without_port(entries.pop()), hops - 1
            if parse_address(entry) is None:
                break
            peer = entry
        return _client_name(peer)

    def _is_proxy(self, peer: str) -> bool:
        address = parse_address(peer)
        return address is not None and any(address in network for network in self._proxies)


def _without_port(entry: str) -> str:
    if entry.startswith("["):
        return entry[1:].partition("]")[0]
    return entry.partition(":")[0] if entry.count(":") == 1 else entry


@lru_cache(1024)
def _client_name(peer: str) -> str:
    address = parse_address(peer)
    if isinstance(address, IPv6Address):  # One subscriber has a whole /64.
        return str(ip_network((address, 64), strict=False))
    return str(address or peer)
