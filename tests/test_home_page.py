"""The page at `/`, in real Chromium."""

import pytest
from playwright.async_api import async_playwright, expect

from tests.conftest import program
from tests.support.site import PROSE, Reply, html_page

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.*",
]


@pytest.fixture
async def page(service):
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=program("chromium"), args=FLAGS)
        permissions = ["clipboard-read", "clipboard-write"]
        # Without the policy, so that the script's own care is what is tested.
        tab = await browser.new_page(
            viewport={"width": 375, "height": 700}, permissions=permissions, bypass_csp=True
        )
        await tab.goto(service.origin)
        yield tab
        await browser.close()


async def read(page, url):
    await page.fill("#url", url)
    await page.click("#read")


async def test_a_person_reads_and_copies_a_page_on_a_phone(page, site):
    await read(page, site.serve("/", html_page(f"{PROSE}</p><pre>{'wide ' * 80}</pre><p>{PROSE}")))
    await expect(page.locator("#rendered h1")).to_have_text("Siting the mast")
    await expect(page.locator("#steps")).to_contain_text("the HTML was converted")
    await page.click("#copy")
    assert (await page.evaluate("navigator.clipboard.readText()")).startswith(
        f"# Siting the mast\n\n{PROSE}"
    )
    assert await page.evaluate("document.documentElement.scrollWidth") <= 375
    await read(page, site.origin + "/missing")
    await expect(page.locator("#error")).to_contain_text("status 404")


async def test_a_converted_page_runs_and_loads_nothing(page, site, forbidden, service):
    hostile = (
        f'x <script>window.owned=1</script><img src="{forbidden.origin}/a" onerror="window.owned=1">'
        f'<iframe src="{forbidden.origin}"></iframe><p onclick="window.owned=1">Click</p>\n\n'
        f"[run](javascript:window.owned=1) ![picture]({forbidden.origin}/b) [fine](https://example.com/)"
    )
    await read(page, site.serve("/a.txt", Reply(hostile, "text/plain")))
    await page.click("#rendered >> text=Click")
    await page.click("#rendered a:has-text('run')")
    assert await page.evaluate("window.owned") is None
    assert await page.locator("#rendered :is(img, script, iframe, [onclick])").count() == 0
    assert await page.locator("#rendered a[href]").count() == 1
    assert "default-src 'none'" in service.http.get("/").headers["content-security-policy"]
