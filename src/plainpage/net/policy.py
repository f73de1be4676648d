"""Which addresses and ports may be dialled. Pure: it resolves nothing and connects nowhere.

The table is our own because `ipaddress.is_global` passes multicast, NAT64 and 6to4, and changes
between Python releases.
"""

from collections.abc import Iterable, Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from plainpage.errors import BlockedAddress, InvalidURL
from plainpage.settings import Settings

Address = IPv4Address | IPv6Address

_REFUSED = [
    (ip_network(network), reason)
    for reason, networks in {
        "metadata": "169.254.169.254 169.254.170.2 100.100.100.200 168.63.129.16 192.0.0.192 "
        "fd00:ec2::254",
        "unspecified": "0.0.0.0/8 ::",
        "loopback": "127.0.0.0/8 ::1",
        "private": "10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 fc00::/7 fec0::/10",
        "carrier-grade NAT": "100.64.0.0/10",
        "link-local": "169.254.0.0/16 fe80::/10",
        "documentation": "192.0.2.0/24 198.51.100.0/24 203.0.113.0/24 2001:db8::/32 3fff::/20",
        "benchmarking": "198.18.0.0/15 2001:2::/48",
        "multicast": "224.0.0.0/4 ff00::/8",
        "broadcast": "255.255.255.255",
        "embedded IPv4": "::/96 ::ffff:0:0:0/96 64:ff9b::/96 64:ff9b:1::/48 2002::/16 2001::/32",
        "reserved": "192.0.0.0/24 192.88.99.0/24 240.0.0.0/4 2001::/23 ::/3 4000::/2 8000::/1",
    }.items()
    for network in networks.split()
]
_CURE = "If it is your own, allow its range with --allow or MARKDOWN_ALLOW_NETWORKS"


def parse_address(text: str) -> Address | None:
    """The address that this text spells, with an IPv4-mapped one as its IPv4."""
    try:
        address = ip_address(text.partition("%")[0])
    except ValueError:
        return None
    return address.ipv4_mapped or address if isinstance(address, IPv6Address) else address


def is_loopback(host: str) -> bool:
    address = parse_address(host)
    return host == "localhost" or (address is not None and address.is_loopback)


def refusal(address: Address) -> str | None:
    """Why an address is not public, or None if it is."""
    return next((reason for network, reason in _REFUSED if address in network), None)


class Policy:
    def __init__(self, settings: Settings, own_addresses: Iterable[str] = ()) -> None:
        self._networks = [ip_network(network) for network in settings.allow_networks]
        self._ports = settings.allowed_ports
        self._own = set(map(parse_address, own_addresses))

    def is_opened(self, address: Address) -> bool:
        """Whether the operator allowed it. A cloud's metadata address must be named on its own."""
        ranges = [network for network in self._networks if address in network]
        if not ranges or any(network.num_addresses == 1 for network in ranges):
            return bool(ranges)
        return refusal(address) != "metadata"

    def approve(self, host: str, answers: Sequence[str], port: int) -> list[str]:
        """The answers for a host that may be dialled. One bad answer refuses the host."""
        addresses = [parse_address(answer) for answer in answers]
        opened = [a is not None and self.is_opened(a) for a in addresses]
        # `localhost` answers in both families, and whoever allows one of them means this machine.
        local = any(a and o and a.is_loopback for a, o in zip(addresses, opened, strict=True))
        approved = []
        for answer, address, is_opened in zip(answers, addresses, opened, strict=True):
            if not is_opened:
                if local and address and address.is_loopback:
                    continue
                if address is None or address in self._own or refusal(address):
                    raise blocked(host)
            approved.append(answer)
        if sum(opened) < len(approved):
            self.check_port(port)
        return approved

    def check_port(self, port: int) -> None:
        if port not in self._ports:
            raise InvalidURL(f"Port {port} is not allowed. Add it to MARKDOWN_ALLOWED_PORTS.")


def blocked(host: str) -> BlockedAddress:
    """The example depends only on what was typed, since a resolved address must not be named."""
    if is_loopback(host) or host.endswith(".localhost"):
        example = "--allow ::1/128" if host == "::1" else "--allow 127.0.0.0/8"
    else:
        example = "--allow 10.0.0.0/8"
    return BlockedAddress(f"The host is not a public address. {_CURE}, as in {example}.")
