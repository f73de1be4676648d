"""Firecrawl's official clients, against the real service."""

import json
import os
import sqlite3
import subprocess
import threading
import warnings
from contextlib import closing
from pathlib import Path

import pytest

from tests.conftest import npm_folder, program
from tests.support.processes import eventually
from tests.support.site import PROSE, Reply, html_page

with warnings.catch_warnings(action="ignore"):
    from firecrawl import AsyncFirecrawl, Firecrawl
    from firecrawl.v2.utils.error_handler import FirecrawlError

pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning")  # The clients cannot be closed.
KEY = {"Authorization": "Bearer one"}


@pytest.fixture
def start(serve, tmp_path):
    usual = {"api_keys": "one,two", "jobs_dir": tmp_path, "rate_per_min": 100_000}
    return lambda **variables: serve(**usual | variables)


@pytest.fixture
def docs(site):
    links = " ".join(
        f'<a href="{to}">{to} page</a>' for to in ("a", "b", "gone", "secret", "/other")
    )
    site.serve("/docs/", html_page(f"{PROSE} {links}", "Home"))
    site.serve("/robots.txt", Reply("User-agent: *\nDisallow: /docs/secret", "text/plain"))
    site.serve("/slow", lambda _: site.stopping.wait() and None)
    for name in "ab":
        site.serve(
            f"/docs/{name}", html_page(f'{PROSE} <i>{name}</i> <img src="/m.png" alt="m">', name)
        )
    return site.origin


def titles(job):
    return sorted(page.metadata.title for page in job.data)


def finished(service, path):
    def status():
        answer = service.http.get(path, headers=KEY).json()
        return answer["status"] != "scraping" and answer

    return eventually(status)


def test_the_sync_client(start, docs):
    service = start()
    client = Firecrawl(api_key="one", api_url=service.origin)
    page = client.scrape(
        f"{docs}/docs/a",
        formats=["markdown", "html", "rawHtml", "links", "images"],
        exclude_tags=["i"],
        mobile=True,
    )
    assert page.markdown == f"# a\n\n{PROSE} ![m]({docs}/m.png)\n"
    assert (page.images, page.links, page.metadata.status_code) == ([f"{docs}/m.png"], [], 200)
    assert (
        page.html.startswith("<p>")
        and page.raw_html.startswith("<!DOCTYPE")
        and "mobile" in page.warning
    )
    assert [link.url for link in client.map(f"{docs}/docs/", search="gone").links] == [
        f"{docs}/docs/gone"
    ]

    job = client.start_crawl(f"{docs}/docs/", exclude_paths=[r"/b+$"])
    finished(service, job.url)
    assert titles(client.get_crawl_status(job.id)) == ["Home", "a"]
    errors = client.get_crawl_errors(job.id)
    assert ([e.url for e in errors.errors], errors.robots_blocked) == (
        [f"{docs}/docs/gone"],
        [f"{docs}/docs/secret"],
    )
    with pytest.raises(FirecrawlError, match="Job not found"):
        Firecrawl(api_key="two", api_url=service.origin).get_crawl_status(job.id)

    slow, batch = client.start_crawl(f"{docs}/slow"), client.start_batch_scrape([f"{docs}/slow"])
    assert [crawl.id for crawl in client.get_active_crawls().crawls] == [slow.id]
    assert client.cancel_crawl(slow.id) and client.cancel_batch_scrape(batch.id)
    assert client.get_crawl_status(slow.id).status == "cancelled"
    with pytest.raises(FirecrawlError, match="404"):
        client.scrape(f"{docs}/docs/gone")


async def test_the_async_client(start, docs):
    client = AsyncFirecrawl(api_key="one", api_url=start().origin)
    assert PROSE in (await client.scrape(f"{docs}/docs/a")).markdown
    assert len((await client.map(f"{docs}/docs/")).links) == 5
    assert titles(await client.crawl(url=f"{docs}/docs/", limit=2, poll_interval=0.1)) == [
        "Home",
        "a",
    ]
    assert titles(await client.batch_scrape([f"{docs}/docs/b"], poll_interval=0.1)) == ["b"]
    assert await client.cancel_crawl((await client.start_crawl(f"{docs}/slow")).id)


def test_the_npm_client(start, docs):
    command = [program("node"), npm_folder("firecrawl") / "run.js", start().origin, docs]
    done = subprocess.run(
        command, capture_output=True, text=True, check=False, env=os.environ | {"no_proxy": "*"}
    )
    assert done.stderr == ""
    assert json.loads(done.stdout) == {
        "scrape": "a",
        "map": 5,
        "crawl": ["Home", "a", "b"],
        "batch": ["a"],
        "cancel": True,
    }


def test_a_job_survives_a_kill_and_comes_in_pages(start, site):
    released = threading.Event()
    site.serve("*", lambda request: html_page(title=request.path))
    site.serve("/3", lambda _: released.wait() and html_page(title="/3"))
    first, urls = start(), [f"{site.origin}/{n}" for n in range(5)]
    started = first.http.post(
        "/v2/batch/scrape", json={"urls": [*urls, "ftp://x"]}, headers=KEY
    ).json()
    path = f"/v2/batch/scrape/{started['id']}"
    assert started["invalidURLs"] == ["ftp://x"]
    eventually(lambda: first.http.get(path, headers=KEY).json()["completed"] == 4)
    first.process.kill()
    first.process.wait()
    released.set()
    second, found, path = start(), [], f"{path}?limit=2"
    while path:
        answer = finished(second, path)
        found.append([page["metadata"]["sourceURL"] for page in answer["data"]])
        path = answer.get("next")
    assert (len(found[0]), sorted(found[0] + found[1])) == (2, urls)
    assert site.paths.count("/0") == 1


def test_jobs_are_bounded_and_expire(start, site, tmp_path):
    site.serve("*", lambda _: Reply(os.urandom(400_000).hex(), "text/plain"))
    service = start(max_jobs=2, job_pages=5, job_bytes=2**20, job_ms=4000)

    def batch(count):
        return service.http.post(
            "/v2/batch/scrape",
            json={"urls": [f"{site.origin}/{n}" for n in range(count)]},
            headers=KEY,
        )

    assert "MARKDOWN_JOB_PAGES" in batch(6).json()["error"]
    address = batch(5).json()["url"]
    assert batch(1).status_code == 429
    outcome = finished(service, address)
    assert (outcome["status"], outcome["completed"]) == ("failed", 2)
    assert "MARKDOWN_JOB_BYTES" in outcome["error"]
    eventually(lambda: not list(tmp_path.iterdir()))
    assert service.http.get(address, headers=KEY).status_code == 404


def test_jobs_need_keys_or_a_setting(service, site):
    answer = service.http.post("/v2/crawl", json={"url": site.origin})
    assert answer.status_code == 401 and "MARKDOWN_PUBLIC_JOBS" in answer.json()["error"]


@pytest.mark.parametrize(
    "more",
    [
        {"headers": {"Cookie": "a"}},
        {"proxy": "stealth"},
        {"actions": [{"type": "executeJavascript", "script": "1"}]},
        {"formats": ["summary"]},
        {"formats": [7]},
        {"formats": [{"type": "json", "prompt": "the title"}]},
        {"includeTags": [{}]},
        {"timeout": "soon"},
        {"url": 5},
    ],
)
def test_what_we_cannot_do_is_refused_before_any_fetch(service, site, more):
    answer = service.http.post("/v2/scrape", json={"url": site.origin, **more})
    assert (answer.status_code, answer.json()["code"], site.connections) == (400, "BAD_REQUEST", 0)


def test_actions_and_a_screenshot(serve, site):
    program("chromium")
    url = site.serve(
        "/", html_page(f"{PROSE} <button onclick='this.after(`Opened.`)'>More</button>")
    )
    page = Firecrawl(api_key="any", api_url=serve(rendering="true").origin).scrape(
        url,
        formats=["markdown", "screenshot"],
        wait_for=10,
        actions=[{"type": "click", "selector": "button"}],
    )
    assert "Opened." in page.markdown and page.screenshot.startswith("data:image/png;base64,iVBOR")


def test_a_crawl_whose_start_is_missing_fails(start, site):
    service = start()
    address = service.http.post("/v2/crawl", json={"url": site.origin}, headers=KEY).json()["url"]
    outcome = finished(service, address)
    assert outcome["status"] == "failed" and "404" in outcome["error"]


def test_a_stored_job_of_the_first_format_is_served(start, tmp_path):
    with closing(sqlite3.connect(tmp_path / "first.job")) as db:
        db.executescript((Path(__file__).parent / "stored/service-job-format-1.sql").read_text())
    job = start().http.get("/v2/crawl/first", headers=KEY).json()
    assert (job["status"], job["total"]) == ("completed", 1)
    assert job["data"][0]["markdown"] == f"# Siting the mast\n\n{PROSE}\n"
