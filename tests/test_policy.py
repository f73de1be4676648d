"""The address policy, as pure functions. Nothing here opens a socket."""

import pytest

from plainpage import BlockedAddress, InvalidURL, Settings
from plainpage.net.policy import Policy, parse_address, refusal
from plainpage.urls import parse_url, with_scheme

REFUSED = {
    "unspecified": "0.0.0.0 0.1.2.3 ::",
    "loopback": "127.0.0.1 127.255.255.254 ::1 ::ffff:127.0.0.1",
    "private": "10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 fc00::1 fd12::1 fec0::1 ::ffff:10.0.0.1",
    "carrier-grade NAT": "100.64.0.1 100.127.255.255 ::ffff:100.64.0.1",
    "link-local": "169.254.0.1 fe80::1 fe80::1%eth0",
    "metadata": "169.254.169.254 168.63.129.16 100.100.100.200 fd00:ec2::254 192.0.0.192",
    "documentation": "192.0.2.1 198.51.100.1 203.0.113.1 2001:db8::1 3fff::1",
    "benchmarking": "198.18.0.1 198.19.255.255 2001:2::1",
    "multicast": "224.0.0.1 239.255.255.255 ff02::1",
    "broadcast": "255.255.255.255",
    "embedded IPv4": "::127.0.0.1 ::8.8.8.8 ::ffff:0:127.0.0.1 64:ff9b::808:808 64:ff9b:1::1 2002:808:808:: 2001::1",
    "reserved": "240.0.0.1 192.0.0.8 192.88.99.1 4000::1 5f00::1 100::1 2001:10::1",
}
PUBLIC = (
    "8.8.8.8 172.15.255.255 172.32.0.0 100.128.0.0 198.20.0.0 2606:4700::1 ::ffff:8.8.8.8".split()
)


@pytest.mark.parametrize(
    ("address", "reason"), [(a, reason) for reason, many in REFUSED.items() for a in many.split()]
)
def test_refused_with_its_reason(address, reason):
    assert refusal(parse_address(address)) == reason
    with pytest.raises(BlockedAddress):
        Policy(Settings()).approve("host.example", [address], 443)


@pytest.mark.parametrize("address", PUBLIC)
def test_public(address):
    assert Policy(Settings()).approve("host.example", [address], 443) == [address]


def test_one_bad_answer_refuses_the_host_without_naming_it():
    with pytest.raises(BlockedAddress) as raised:
        Policy(Settings()).approve("host.example", ["8.8.8.8", "192.168.7.9"], 443)
    assert "192.168" not in str(raised.value)


def test_our_own_public_address_is_refused():
    with pytest.raises(BlockedAddress):
        Policy(Settings(), own_addresses=["8.8.8.8"]).approve("me.example", ["8.8.8.8"], 443)


def test_an_allowed_range_opens_every_port_but_only_for_itself():
    policy = Policy(Settings(allow_networks=["10.1.0.0/16"]))
    assert policy.approve("wiki", ["10.1.2.3"], 3000) == ["10.1.2.3"]
    with pytest.raises(BlockedAddress):
        policy.approve("wiki", ["10.2.0.1"], 80)
    with pytest.raises(InvalidURL, match="MARKDOWN_ALLOWED_PORTS"):
        policy.approve("wiki", ["10.1.2.3", "8.8.8.8"], 3000)


def test_a_wide_range_does_not_open_a_metadata_address():
    with pytest.raises(BlockedAddress):
        Policy(Settings(allow_networks=["0.0.0.0/0"])).approve("x", ["169.254.169.254"], 80)
    named = Policy(Settings(allow_networks=["169.254.169.254"]))
    assert named.approve("x", ["169.254.169.254"], 80)


def test_allowing_one_loopback_family_is_enough_for_localhost():
    policy = Policy(Settings(allow_networks=["127.0.0.0/8"]))
    assert policy.approve("localhost", ["::1", "127.0.0.1"], 3000) == ["127.0.0.1"]


@pytest.mark.parametrize(
    "host", ["2130706433", "0x7f.1", "0177.0.0.1", "127.1", "127.0.0.1.", "%31%32%37.0.0.1"]
)
def test_every_spelling_of_an_address_is_that_address(host):
    assert parse_url(f"http://{host}/").host == "127.0.0.1"


@pytest.mark.parametrize(
    "url",
    [
        "",
        "example.com",
        "file:///etc/passwd",
        "ws://a.example/",
        "http://u:p@a.example/",
        "http://[fe80::1%25e]/",
        None,
    ],
)
def test_invalid_urls(url):
    with pytest.raises(InvalidURL):
        parse_url(url)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("example.com/a", "https://example.com/a"),
        ("example.com:8443", "https://example.com:8443"),
        ("localhost:3000/docs", "http://localhost:3000/docs"),
        ("10.0.0.5", "http://10.0.0.5"),
        (" HTTP://example.com ", "HTTP://example.com"),
    ],
)
def test_a_scheme_is_supplied(typed, meant):
    assert with_scheme(typed) == meant
