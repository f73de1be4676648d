"""The Reader's cache, its joined fetches and its workers."""

import asyncio
import os
import signal
import subprocess
import sys
import threading
import time
from dataclasses import replace

import pytest

import plainpage
from plainpage import Reader
from plainpage.reader.admission import Admission
from tests.support.site import PROSE, Reply, html_page, redirect


def fetches(site, path="/"):
    return site.paths.count(path)


async def test_a_page_is_cached_for_its_options_and_not_its_fragment(site, local):
    url = site.serve("/", html_page())
    async with Reader(local) as reader:
        first = await reader.read(url + "#a")
        assert await reader.read(url + "#a") == first
        second = await reader.read(url)
        assert (second.url, second.final_url, fetches(site)) == (url, url, 1)
        await reader.read(url, links="text")
        site.serve("/", html_page("It has changed since then, and now says this."))
        assert (
            (await reader.read(url, fresh=True)).markdown
            == (await reader.read(url)).markdown
            != PROSE
        )
    assert fetches(site) == 3


@pytest.mark.parametrize(
    "headers",
    [
        {"Cache-Control": "no-store"},
        {"Cache-Control": "max-age=9, Private"},
        {"Vary": "*"},
        {"Cache-Control": "max-age=5", "Age": "5"},
        {"Expires": "0"},
    ],
)
async def test_what_a_site_forbids_is_not_kept(site, local, headers):
    site.serve("/page", html_page())
    site.serve("/", Reply(html_page(), headers=headers))
    async with Reader(local) as reader:
        for _ in range(2):
            await reader.read(site.origin)
    assert fetches(site) == 2


async def test_a_redirect_that_must_not_be_stored_is_asked_again(site, local):
    site.serve("/page", html_page())
    site.serve("/", Reply(status=302, headers={"Location": "/page", "Cache-Control": "no-store"}))
    async with Reader(local) as reader:
        for _ in range(2):
            await reader.read(site.origin)
    assert fetches(site) == 2


@pytest.mark.parametrize(
    ("given", "asked", "value"),
    [
        ("ETag", "If-None-Match", '"v1"'),
        ("Last-Modified", "If-Modified-Since", "Tue, 04 Mar 2025 10:00:00 GMT"),
    ],
)
async def test_a_stale_page_is_revalidated_where_it_was_found(site, local, given, asked, value):
    page = Reply(html_page(), headers={given: value, "Cache-Control": "no-cache"})
    site.serve(
        "/page", lambda request: Reply(status=304) if request.headers[asked] == value else page
    )
    url = site.serve("/", redirect("/page"))
    async with Reader(local) as reader:
        assert await reader.read(url) == await reader.read(url)
        assert reader.counts == {"miss": 1, "revalidated": 1}
        site.serve("/page", html_page("It has changed since then, and now says this."))
        assert (await reader.read(url)).markdown.startswith("It has changed")
    assert not any(request.headers[asked] for request in site.requests if request.path == "/")


async def test_readers_share_redis_only_under_the_same_policy(site, local, redis):
    url = site.serve("/", html_page(PROSE + '</p><h2 id="a">Rain</h2><p>' + PROSE))
    shared, pages = replace(local, redis_url=redis.url), []
    for settings in (shared, shared, replace(shared, headers={url: {"Cookie": "a=1"}})):
        async with Reader(settings) as reader:
            pages.append(await reader.read(url))
    assert pages[0] == pages[1]
    assert fetches(site) == 2
    async with Reader(replace(shared, allow_networks=())) as reader:
        with pytest.raises(plainpage.BlockedAddress):
            await reader.read(url)


async def test_callers_join_one_fetch_which_outlives_the_first(site, local):
    release = threading.Event()
    url = site.serve("/", lambda request: release.wait(10) and html_page())
    async with Reader(local) as reader:
        first, *others = (asyncio.create_task(reader.read(url)) for _ in range(5))
        await asyncio.sleep(0.05)
        first.cancel()
        release.set()
        assert {page.markdown for page in await asyncio.gather(*others)} == {PROSE}
    assert fetches(site) == 1


@pytest.mark.parametrize(
    ("call", "error"),
    [
        ((time.sleep, 60), plainpage.TooLarge),
        ((bytearray, 2**30), plainpage.TooLarge),
        ((os._exit, 3), plainpage.ConvertFailed),
        ((int, "x"), plainpage.ConvertFailed),
    ],
    ids=["time", "memory", "crash", "fault"],
)
async def test_a_worker_that_fails_costs_one_call(site, local, call, error):
    async with Reader(
        replace(local, convert_workers=1, convert_timeout_ms=1000), workers=True
    ) as reader:
        doomed = asyncio.create_task(reader.compute(*call, size=0, admission=Admission()))
        assert (await reader.read(site.serve("/", html_page()))).markdown == PROSE
        with pytest.raises(error):
            await doomed


def test_workers_do_not_run_an_unguarded_script_again(site, tmp_path):
    (tmp_path / "script.py").write_text(
        "import asyncio, sys, plainpage\nprint('started')\nasync def main():\n"
        "    async with plainpage.Reader(workers=True) as reader:\n"
        "        print((await reader.read(sys.argv[1])).title)\nasyncio.run(main())\n"
    )
    command = [sys.executable, tmp_path / "script.py", site.serve("/", html_page())]
    done = subprocess.run(
        command,
        env=os.environ | {"MARKDOWN_ALLOW_NETWORKS": "127.0.0.1"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert (done.stdout, done.stderr) == ("started\nSiting the mast\n", "")


async def test_a_page_whose_worker_is_killed_from_outside_gets_another():
    async with Reader(plainpage.Settings(convert_workers=1), workers=True) as reader:
        first = await reader.compute(os.getpid, size=0, admission=Admission())
        os.kill(first, signal.SIGKILL)
        assert await reader.compute(os.getpid, size=0, admission=Admission()) != first
        with pytest.raises(plainpage.TooLarge):
            await reader.compute(signal.raise_signal, signal.SIGKILL, size=0, admission=Admission())
