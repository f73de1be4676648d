"""The guarded client, against real sockets on loopback."""

import asyncio
import gzip
import socket
import ssl
import zlib
from dataclasses import replace

import brotli
import pytest
import trustme
from aiohttp.abc import AbstractResolver

import plainpage
from plainpage import Settings
from plainpage.net.client import Client
from plainpage.net.decompression import zstd
from plainpage.net.guard import Guard
from plainpage.urls import parse_url
from tests.support.site import PROSE, Reply, Site, html_page, redirect

COMPRESSORS = {
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "br": lambda data: brotli.compress(data, quality=1),
    "zstd": zstd.compress,
    "gzip, br": lambda data: brotli.compress(gzip.compress(data)),
}


class Names(AbstractResolver):
    """Gives each of its answers in turn, and then the last for ever."""

    def __init__(self, *answers):
        self.answers = list(answers)

    async def resolve(self, host, port=0, family=0):
        answer = self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]
        common = {"hostname": host, "port": port, "family": socket.AF_INET, "proto": 0, "flags": 0}
        return [{"host": address, **common} for address in answer]

    async def close(self):
        pass


async def get(settings, url, resolver):
    client = Client(settings, resolver)
    try:
        return await client.get(parse_url(url), {}, deadline=asyncio.get_running_loop().time() + 5)
    finally:
        await client.close()


@pytest.mark.parametrize(
    "host", ["127.0.0.1", "localhost", "LOCALHOST.", "2130706433", "[::ffff:127.0.0.1]"]
)
def test_loopback_is_refused_by_default_with_the_cure(site, host):
    with pytest.raises(plainpage.BlockedAddress, match=r"--allow 127\.0\.0\.0/8"):
        plainpage.read(f"http://{host}:{site.port}/")
    assert site.connections == 0


def test_with_the_range_allowed_a_name_from_the_hosts_file_is_read(site, monkeypatch):
    site.serve("/", html_page())
    monkeypatch.setenv("MARKDOWN_ALLOW_NETWORKS", "127.0.0.0/8")
    assert plainpage.read(f"http://localhost:{site.port}/").markdown == PROSE


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_a_redirect_to_a_forbidden_address_never_connects(site, forbidden, local, status):
    with pytest.raises(plainpage.BlockedAddress):
        plainpage.read(site.serve("/", redirect(forbidden.origin, status)), settings=local)


def test_a_refresh_to_a_forbidden_address_never_connects(site, forbidden, local):
    url = site.serve("/", f'<meta http-equiv=refresh content="0; url={forbidden.origin}">')
    with pytest.raises(plainpage.BlockedAddress):
        plainpage.read(url, settings=local)


@pytest.mark.parametrize(
    "target", ["file:///etc/passwd", "ftp://127.0.0.1/", "http://u:p@127.0.0.1/"]
)
def test_a_redirect_is_held_to_the_rules_for_urls(site, local, target):
    with pytest.raises(plainpage.BlockedAddress):
        plainpage.read(site.serve("/", redirect(target)), settings=local)


@pytest.mark.parametrize("answer", [["127.0.0.2"], ["127.0.0.2", "127.0.0.3"]])
async def test_a_name_that_resolves_to_a_forbidden_address_never_connects(forbidden, local, answer):
    with pytest.raises(plainpage.BlockedAddress) as raised:
        await get(local, f"http://intranet.example:{forbidden.port}/", Names(answer))
    assert "127.0.0.2" not in str(raised.value)


async def test_a_name_that_rebinds_is_dialled_only_where_it_was_checked(forbidden, local):
    with Site(port=forbidden.port) as site:
        site.serve("/", Reply("first", headers={"Connection": "close"}))
        site.serve("/again", Reply(status=302, headers={"Location": "/", "Connection": "close"}))
        origin = f"http://rebinds.example:{site.port}"
        response = await get(local, origin, Names(["127.0.0.1"], ["127.0.0.2"]))
        assert response.body == b"first"
        with pytest.raises(plainpage.BlockedAddress):
            await get(local, origin + "/again", Names(["127.0.0.1"], ["127.0.0.2"]))


async def test_the_socket_itself_is_refused_for_a_forbidden_address(local):
    with pytest.raises(plainpage.BlockedAddress):
        Guard(local, Names([])).open_socket(
            (socket.AF_INET, socket.SOCK_STREAM, 0, "", ("10.0.0.1", 80))
        )


async def test_the_deadline_covers_the_look_up():
    class Silent(Names):
        async def resolve(self, *_, **__):
            await asyncio.Event().wait()

    client = Client(Settings(), Silent())
    with pytest.raises(plainpage.FetchTimeout):
        await client.get(
            parse_url("http://a.example/"), {}, deadline=asyncio.get_running_loop().time() + 0.05
        )
    await client.close()


def test_the_deadline_covers_a_dripping_body(site, local):
    def drip(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n")
        while not site.stopping.wait(0.02):
            request.wfile.write(b"x")

    with pytest.raises(plainpage.FetchTimeout):
        plainpage.read(site.serve("/", drip), settings=replace(local, timeout_ms=200))


def test_redirects_are_counted(site, local):
    for hop in range(6):
        site.serve(f"/{hop}", redirect(f"/{hop + 1}"))
    site.serve("/6", html_page())
    page = plainpage.read(site.origin + "/1", settings=local)
    assert (page.url, page.final_url) == (site.origin + "/1", site.origin + "/6")
    with pytest.raises(plainpage.FetchFailed, match="more than 5"):
        plainpage.read(site.origin + "/0", settings=local)


@pytest.mark.parametrize("coding", COMPRESSORS)
def test_compressed_bodies(site, local, coding):
    def read(body):
        url = site.serve("/", Reply(body, "text/plain", headers={"Content-Encoding": coding}))
        return plainpage.read(url, settings=replace(local, max_bytes=100_000))

    compress = COMPRESSORS[coding]
    assert read(compress(b"a" * 100_000)).length == 100_000
    for size in (100_001, 30_000_000):
        with pytest.raises(plainpage.TooLarge):
            read(compress(b"a" * size))
    with pytest.raises(plainpage.FetchFailed, match="cut short"):
        read(compress(PROSE.encode() * 20)[:-6])


def test_every_member_of_a_gzip_stream_is_read(site, local):
    body = gzip.compress(b"first ") + gzip.compress(b"second")
    url = site.serve("/", Reply(body, "text/plain", headers={"Content-Encoding": "gzip"}))
    assert plainpage.read(url, settings=local).markdown == "first second"


@pytest.mark.parametrize(
    "rest",
    [b"Content-Length: 5000\r\n\r\n<p>Half", b"Transfer-Encoding: chunked\r\n\r\n7\r\n<p>Half\r\n"],
)
def test_a_body_cut_short_is_an_error(site, local, rest):
    url = site.serve("/", lambda r: r.wfile.write(b"HTTP/1.1 200 OK\r\n" + rest) and None)
    with pytest.raises(plainpage.FetchFailed, match="cut short"):
        plainpage.read(url, settings=local)


def test_an_unreadable_type_is_refused_before_its_body(site, local):
    def headers_only(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: video/mp4\r\n\r\n")
        site.stopping.wait()

    with pytest.raises(plainpage.UnsupportedContentType):
        plainpage.read(site.serve("/", headers_only), settings=local)


@pytest.mark.parametrize("status", [206, 304, 404, 500])
def test_an_error_page_is_never_content(site, local, status):
    with pytest.raises(plainpage.FetchFailed) as raised:
        plainpage.read(site.serve("/", Reply(b"", status=status)), settings=local)
    assert raised.value.upstream_status == status


def test_a_challenge_is_told_from_a_plain_refusal(site, local):
    challenge = Reply(
        "<title>Just a moment...</title><script>window._cf_chl_opt={}</script>", status=403
    )
    with pytest.raises(plainpage.BlockedBySite) as raised:
        plainpage.read(site.serve("/a", challenge), settings=local)
    assert raised.value.upstream_status == 403
    refusal = Reply(
        "<title>403 Forbidden</title>You don't have permission to access this.", status=403
    )
    with pytest.raises(plainpage.FetchFailed):
        plainpage.read(site.serve("/b", refusal), settings=local)


def test_tls_is_verified(local, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("localhost").configure_cert(context)
    trusting = replace(local, ca_file=str(tmp_path / "ca.pem"))
    with Site(tls=context) as site:
        by_address, by_name = site.serve("/", html_page()), f"https://localhost:{site.port}/"
        assert plainpage.read(by_name, settings=trusting).markdown == PROSE
        for url, settings in ((by_name, local), (by_address, trusting)):
            with pytest.raises(plainpage.FetchFailed, match="certificate"):
                plainpage.read(url, settings=settings)


def test_headers_are_fixed_and_neither_cookies_nor_proxy_variables_count(
    site, forbidden, local, monkeypatch
):
    for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, forbidden.origin)
    site.serve("/", Reply(status=302, headers={"Location": "/p?q=%2f", "Set-Cookie": "id=1"}))
    site.serve("/p?q=%2f", Reply(html_page(), headers={"Content-Security-Policy": "a" * 12_000}))
    plainpage.read(
        f"http://localhost:{site.port}/", settings=replace(local, contact="ops@example.com")
    )
    assert dict(site.requests[1].headers) == {
        "Host": f"localhost:{site.port}",
        "Accept": "text/markdown, text/html;q=0.9, */*;q=0.1",
        "Accept-Encoding": "gzip, deflate, br, zstd",
        "User-Agent": f"plainpage/{plainpage.__version__} (+ops@example.com)",
    }


def test_own_headers_go_to_their_origin_only(site, local):
    with Site() as other:
        url = site.serve("/", redirect(other.serve("/", html_page())))
        settings = replace(local, headers={site.origin: {"Cookie": "id=secret"}})
        plainpage.read(url, settings=settings)
    assert site.requests[0].headers["Cookie"] == "id=secret"
    assert [request.headers["Cookie"] for request in other.requests] == [None] * len(other.requests)
    assert "secret" not in repr(settings)


def test_an_explicit_proxy_is_used_and_the_guard_still_holds(site, forbidden, local):
    with Site() as proxy:
        proxy.serve(site.origin + "/", html_page())
        proxy.serve(site.origin + "/out", redirect(forbidden.origin))
        settings = replace(local, proxy=proxy.origin)
        assert plainpage.read(site.origin, settings=settings).markdown == PROSE
        with pytest.raises(plainpage.BlockedAddress):
            plainpage.read(site.origin + "/out", settings=settings)
        with pytest.raises(plainpage.BlockedAddress):
            plainpage.read(f"http://localhost:{site.port}/", settings=Settings(proxy=proxy.origin))
    assert site.connections == 0
    assert all(path.startswith(site.origin) for path in proxy.paths)


def test_robots_is_asked_only_on_request_and_for_every_hop(site, local):
    site.serve(
        "/robots.txt", Reply("\ufeffUser-agent: plainpage\nDisallow: /private", "text/plain")
    )
    site.serve("/private", html_page())
    url = site.serve("/", redirect("/private"))
    assert plainpage.read(url, settings=local).markdown == PROSE
    assert "/robots.txt" not in site.paths
    site.requests.clear()
    with pytest.raises(plainpage.RobotsDisallowed):
        plainpage.read(url, settings=replace(local, obey_robots=True))
    assert site.paths == ["/robots.txt", "/"]


def test_a_missing_robots_file_allows_and_a_failing_one_refuses(site, local):
    url, settings = site.serve("/", html_page()), replace(local, obey_robots=True)
    assert plainpage.read(url, settings=settings).markdown == PROSE
    site.serve("/robots.txt", Reply(status=503))
    with pytest.raises(plainpage.RobotsDisallowed):
        plainpage.read(url, settings=settings)


async def test_read_works_where_a_loop_is_already_running(site, local):
    assert plainpage.read(site.serve("/", html_page()), settings=local).markdown == PROSE


def test_robots_rules_hold_whatever_type_the_server_gives_them(site, local):
    site.serve("/robots.txt", Reply("User-agent: *\nDisallow: /", "application/x-robots"))
    with pytest.raises(plainpage.RobotsDisallowed):
        plainpage.read(site.serve("/", html_page()), settings=replace(local, obey_robots=True))
