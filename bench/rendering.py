"""A warm render beside a fresh Playwright, and memory over 300 renders: python -m bench.rendering

Needs `npm install` in tests/apps.
"""

import asyncio
import shutil
import statistics
import time
from contextlib import suppress
from pathlib import Path

import psutil
from playwright.async_api import async_playwright

from plainpage import Reader
from tests.support.site import Reply, Site
from tests.test_home_page import FLAGS
from tests.test_rendering import LOCAL, VUE

VUE_PATH = "vue/dist/vue.global.prod.js"
LIBRARY = (Path(__file__).parent.parent / "tests/apps/node_modules" / VUE_PATH).read_bytes()


async def with_a_fresh_browser(url: str) -> None:
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=FLAGS
        )
        page = await browser.new_page()
        await page.goto(url, wait_until="networkidle")
        assert "was dry" in await page.content()
        await browser.close()


def footprint() -> str:
    total, children = 0, psutil.Process().children(recursive=True)
    for process in (psutil.Process(), *children):
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return f"{total / 1e6:.0f} MB in {len(children) + 1} processes"


async def seconds(work) -> float:
    began = time.perf_counter()
    await work
    return time.perf_counter() - began


async def main(url: str) -> None:
    fresh = [await seconds(with_a_fresh_browser(url)) for _ in range(7)]
    warm = []
    async with Reader(LOCAL) as reader:
        for number in range(1, 301):
            warm.append(await seconds(reader.read(url, fresh=True)))
            if number % 50 == 0:
                await asyncio.sleep(1)
                print(f"after {number}: {footprint()}", flush=True)
    print(f"closed: {footprint()}")
    print(f"median: warm {statistics.median(warm):.2f} s, fresh {statistics.median(fresh):.2f} s")


if __name__ == "__main__":
    with Site() as site:
        site.serve(f"/{VUE_PATH}", Reply(LIBRARY, "text/javascript"))
        asyncio.run(main(site.serve("/", VUE)))
