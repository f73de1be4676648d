"""Hold aiohttp to the policy, twice: when a name is resolved, and just before each connect."""

import socket
from typing import Any

import ifaddr
from aiohttp.abc import AbstractResolver, ResolveResult
from aiohttp.resolver import AsyncResolver
from cachetools import LRUCache

from plainpage.net.policy import Policy, parse_address
from plainpage.settings import Settings
from plainpage.urls import URL


def own_addresses() -> list[str]:
    """This machine's own interfaces, which may be public and still lead to private services."""
    found = (ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips)
    return [ip if isinstance(ip, str) else ip[0] for ip in found]


class Guard(AbstractResolver):
    def __init__(self, settings: Settings, resolver: AbstractResolver | None = None) -> None:
        self.policy = Policy(settings, own_addresses())
        self._resolver = resolver or AsyncResolver()
        self._private_hosts: LRUCache[str, bool] = LRUCache(10_000)

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        name = host.rstrip(".")
        try:
            answers = await self._resolver.resolve(name if "." not in name else host, port, family)
        except OSError:
            self.policy.check_port(port)
            raise
        approved = self._approve(name, [answer["host"] for answer in answers], port)
        return [answer for answer in answers if answer["host"] in approved]

    async def close(self) -> None:
        await self._resolver.close()

    async def addresses(self, url: URL) -> list[str]:
        """Where a URL may be dialled."""
        if parse_address(url.host):
            return self._approve(url.host, [url.host], url.port)
        return [answer["host"] for answer in await self.resolve(url.host, url.port)]

    def open_socket(self, info: tuple[Any, ...]) -> socket.socket:
        family, kind, protocol, _, (address, port, *_) = info
        self.policy.approve("", [address], port)
        return socket.socket(family, kind, protocol)

    def is_private(self, host: str) -> bool:
        """Whether the host was reached only because the operator allowed its network."""
        return self._private_hosts.get(host, False)

    def _approve(self, host: str, answers: list[str], port: int) -> list[str]:
        approved = self.policy.approve(host, answers, port)
        if any((a := parse_address(answer)) and self.policy.is_opened(a) for answer in approved):
            self._private_hosts[host] = True
        return approved
