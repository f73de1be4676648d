"""batch, map and crawl."""

import gzip
import json
import re
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

import plainpage
from plainpage import Pace, Scope
from plainpage.bulk import engine
from plainpage.bulk.export import file_name, json_lines
from plainpage.bulk.inputs import urls_in
from plainpage.bulk.job import Job
from tests.support.processes import environment, eventually
from tests.support.site import PROSE, Reply, Site, html_page, markdown, negotiating, redirect

QUICK = Pace(delay_ms=0, backoff_ms=10)
COMMAND = [sys.executable, "-m", "plainpage"]
LISTED = ["https://a.example/x,y", "https://b.example/é"]


def linking(title, *links):
    menu = "".join(f'<a href="{link}">Link</a> ' for link in links)
    return f"<nav>{menu}</nav>" + html_page(f"{PROSE} {title}.", title)


def rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def files(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.md"))


@pytest.fixture
def settings(local):
    return replace(local, convert_workers=1)


@pytest.fixture
def crawl(settings, tmp_path):
    return lambda url, out="out", llms_txt=False, **scope: plainpage.crawl(
        url, tmp_path / out, scope=Scope(**scope), pace=QUICK, llms_txt=llms_txt, settings=settings
    )


@pytest.mark.parametrize(
    "text",
    [
        "{0}\n{1}\n",
        "\ufeff# To read\r\n\r\n  {0}  # first\r\n{1}",
        'Reading list\n\nURL\n"{0}"\n<{1}>\n',
        'name,URL,image\nA,"{0}",https://c.example/a.png\n,,\nB,{1},https://c.example/b.png',
        "Export of May;\nLink;Name\n{0};A\n{1};B",
        "A\t{0}\nB\t{1}",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_lists_as_people_save_them(text, encoding):
    assert (
        urls_in(
            text.format(*LISTED).removeprefix("\ufeff" * (encoding != "utf-8")).encode(encoding)
        )
        == LISTED
    )


def test_a_list_keeps_its_bad_lines_and_refuses_to_guess_a_column():
    assert urls_in(b"example.com/a\nnot a url\n") == ["https://example.com/a", "not a url"]
    with pytest.raises(plainpage.InvalidOption, match="Head it"):
        urls_in(b"from,to\nhttps://a.example,https://b.example")


async def test_read_many_paces_each_host_retries_and_answers_for_every_input(site, local):
    lock, busy, tries = threading.Lock(), [0, 0], []

    def slow(request):
        with lock:
            busy[0] += 1
            busy[1] = max(busy)
        time.sleep(0.05)
        with lock:
            busy[0] -= 1
        return html_page()

    site.serve("*", slow)
    site.serve("/llms.txt", Reply(status=404))
    site.serve("/missing", Reply(status=404))
    site.serve(
        "/flaky",
        lambda request: tries.append(1) or (html_page() if len(tries) == 3 else Reply(status=503)),
    )
    urls = [f"{site.origin}/{name}" for name in (*range(20), "flaky", "missing")] + ["nonsense"]
    async with plainpage.Reader(replace(local, timeout_ms=400)) as reader:
        results = [
            result async for result in reader.read_many(iter(urls), pace=replace(QUICK, per_host=2))
        ]
    assert sorted(result.url for result in results) == sorted(urls)
    assert {r.url.rpartition("/")[2]: r.error.code for r in results if r.error} == {
        "missing": "fetch_failed",
        "nonsense": "invalid_url",
    }
    assert (busy[1], site.paths.count("/missing")) == (2, 1)


def test_the_batch_command(site, forbidden, tmp_path):
    listing = f"{site.serve('/a', html_page())}\n{forbidden.origin}\n".encode()
    done = subprocess.run(
        [*COMMAND, "batch"], input=listing, env=environment({}), capture_output=True, check=False
    )
    found = {
        row["input"]: row.get("error") or row["markdown"]
        for row in map(json.loads, done.stdout.splitlines())
    }
    assert (done.returncode, found) == (
        3,
        {site.origin + "/a": PROSE, forbidden.origin: "blocked_address"},
    )
    assert f"failed: {forbidden.origin}" in done.stderr.decode()


def test_a_folder_of_saved_pages(settings, tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "a/Page.HTML").write_text(html_page())
    (tmp_path / "empty.html").write_text("")
    for outcome in ("new", "unchanged"):
        summary = plainpage.batch(tmp_path, tmp_path / "out", settings=settings)
        assert summary.counts == {outcome: 1, "failed": 1}
    assert files(tmp_path / "out") == ["a/page.md"]
    assert [row["input"] for row in rows(tmp_path / "out/errors.jsonl")] == ["empty.html"]


def test_map(site, settings, forbidden):
    site.serve(
        "/robots.txt",
        Reply(f"Sitemap: {site.origin}/index.xml\nSitemap: {forbidden.origin}/s.xml", "text/plain"),
    )
    site.serve(
        "/index.xml",
        Reply(
            f"<sitemapindex><sitemap><loc>{site.origin}/a.xml.gz</loc></sitemap><sitemap><loc>/index.xml</loc></sitemap></sitemapindex>",
            "text/xml",
        ),
    )
    urls = f"<urlset><url><loc> {site.origin}/s?a=1&amp;b=2 </loc><image:loc>/i</image:loc></url><url><loc>https://other.example/</loc></url></urlset>"
    site.serve("/a.xml.gz", Reply(gzip.compress(urls.encode()), "application/gzip"))
    site.serve("/llms.txt", markdown("# Site\n\n- [Guide](guide.md)"))
    found = plainpage.map(
        site.serve("/", linking("Home", "/linked#part", "/logo.png")), settings=settings
    )
    assert found == [site.origin + path for path in ("/", "/linked", "/s?a=1&b=2", "/guide.md")]


def test_a_crawl_stays_in_bounds_and_links_its_files(site, crawl, tmp_path, forbidden):
    with Site() as other:
        home = linking(
            "Home",
            "a.html",
            "sub/b",
            "../blog",
            "/docs-old/x",
            other.origin + "/docs/",
            "secret",
            "copy",
            "away",
            "menu",
            "skip-me",
            "a.html?utm_source=x",
            forbidden.origin,
        )
        site.serve(
            "/docs/",
            home.replace(
                "</p>",
                f' See <a href="sub/b#x">B</a>, <a href="copy">A</a> and <code>[x]({site.origin}/docs/a.html)</code>.</p>',
            ),
        )
        site.serve("/robots.txt", Reply("User-agent: *\nDisallow: /docs/secret", "text/plain"))
        for path in ("/docs/a.html", "/docs/copy"):
            site.serve(path, '<link rel="canonical" href="/docs/">' + linking("A"))
        site.serve(
            "/docs/sub/b", negotiating(markdown("# B\n\nFrom the site."), linking("B", "../c"))
        )
        site.serve("/docs/c", linking("C"))
        site.serve("/docs/menu", '<nav><a href="d">D</a></nav>')
        site.serve("/docs/d", linking("D"))
        site.serve("/docs/away", redirect("/blog"))
        site.serve("/blog", linking("Blog"))
        summary = crawl(
            site.serve("/start", redirect("/docs/")), exclude_paths=["*/skip-*"], llms_txt=True
        )
    out = tmp_path / "out"
    twin = "docs/a.md" if (out / "docs/a.md").exists() else "docs/copy.md"
    assert files(out) == sorted([twin, "docs/c.md", "docs/d.md", "docs/sub/b.md", "start.md"])
    assert summary.counts == {
        "new": 5,
        "duplicate": 1,
        "outside": 1,
        "skipped": 1,
        "failed": 1,
        "links_filtered_out": 1,
    }
    assert not {"/docs/secret", "/docs-old/x", "/docs/skip-me"} & set(site.paths)
    assert other.connections == 0
    assert (
        f"See [B](docs/sub/b.md#x), [A]({twin}) and `[x]({site.origin}/docs/a.html)`."
        in (out / "start.md").read_text()
    )
    assert "- [B](docs/sub/b.md)\n" in (out / "llms.txt").read_text()
    assert "From the site." in (out / "llms-full.txt").read_text()


def test_limits_are_exact_and_endless_sites_end(site, crawl, tmp_path, monkeypatch):
    site.serve(
        "*",
        lambda request: linking(
            request.path, request.path.rstrip("/") + "/a", request.path.rstrip("/") + "/b"
        ),
    )
    assert crawl(site.origin, "depth.jsonl", max_depth=2, sitemap=False).counts == {"new": 7}
    crawl(site.origin, "pages.jsonl", max_pages=10, sitemap=False)
    assert len(rows(tmp_path / "pages.jsonl")) == 10
    monkeypatch.setattr(engine, "MOST_OF_A_SHAPE", 5)
    site.serve(
        "*", lambda request: linking(request.path, f"/cal?month={len(site.requests)}", "again/")
    )
    assert crawl(site.origin, "endless.jsonl").counts["endless"] > 0


def test_the_crawl_delay_and_retry_after_are_obeyed(site, crawl):
    times, replies = [], [linking("B"), Reply(status=429, headers={"Retry-After": "1"})]
    site.serve("/robots.txt", Reply("User-agent: *\nCrawl-delay: 0.3", "text/plain"))
    site.serve("/a", lambda request: times.append(time.monotonic()) or linking("A", "b"))
    site.serve("/b", lambda request: times.append(time.monotonic()) or replies.pop())
    assert crawl(site.origin + "/a").counts == {"new": 2}
    assert (times[1] - times[0] >= 0.3, times[2] - times[1] >= 1) == (True, True)


@pytest.mark.parametrize(
    "path",
    [
        "/%2e%2e%2f%2e%2e%2fx",
        "/..%5c..%5cx",
        "/a%00b",
        "/CON",
        "/.plainpage.job",
        "/" + "é" * 400,
        "/a.md/b",
        "/a?x=../../y",
        "//etc/passwd",
        "/．．/x",
    ],
)
def test_no_url_names_a_file_outside_the_folder(path):
    name = file_name("https://example.com" + path, with_host=False)
    *folders, last = name.split("/")
    assert all(
        re.fullmatch(r"(?!con\.)[\w-][\w.-]*", part) and len(part.encode()) < 240
        for part in (*folders, last)
    )
    assert name == name.lower()
    assert not any(folder.endswith(".md") for folder in folders)


def test_no_file_is_overwritten_but_our_own(site, crawl, tmp_path):
    site.serve(
        "*", lambda request: linking(request.path, "/a", "/A", "/a.html", "/mine", "/link/x")
    )
    (out := tmp_path / "out").mkdir()
    (tmp_path / "elsewhere").mkdir()
    (out / "link").symlink_to(tmp_path / "elsewhere")
    (out / "mine.md").write_text("Mine")
    assert crawl(site.origin, sitemap=False).counts == {"new": 6}
    assert (len(files(out)), files(tmp_path / "elsewhere")) == (7, [])
    (out / "index.md").write_text("Edited")
    assert crawl(site.origin, sitemap=False).counts == {"unchanged": 6, "not_written": 1}
    assert [(out / name).read_text() for name in ("mine.md", "index.md")] == ["Mine", "Edited"]
    (tmp_path / "mine.jsonl").write_text("Mine")
    for url, output in ((site.origin, "mine.jsonl"), (site.origin + "/other", "out")):
        with pytest.raises(plainpage.InvalidOption, match="another"):
            crawl(url, output)


def test_a_second_run_reports_what_is_new_changed_and_gone(site, crawl, tmp_path):
    site.serve("/", linking("Home", "same", "edited", "gone", "down"))
    for name in ("edited", "gone", "down", "fresh"):
        site.serve(f"/{name}", linking(name))
    site.serve(
        "/same",
        lambda r: (
            Reply(status=304)
            if r.headers["If-None-Match"]
            else Reply(linking("same"), headers={"ETag": '"1"'})
        ),
    )
    assert crawl(site.origin).counts == {"new": 5}
    site.serve("/edited", linking("edited again", "fresh"))
    site.serve("/gone", Reply(status=410))
    site.serve("/down", Reply(status=500))
    assert crawl(site.origin).counts == {
        "unchanged": 2,
        "changed": 1,
        "new": 1,
        "gone": 1,
        "failed": 1,
    }
    assert files(tmp_path / "out") == ["down.md", "edited.md", "fresh.md", "index.md", "same.md"]


def test_after_kills_the_same_command_finishes_with_every_page_once(site, tmp_path):
    site.serve("/", linking("Home", *range(150)))
    for number in range(150):
        site.serve(f"/{number}", lambda request: time.sleep(0.01) or linking(request.path))
    command = [*COMMAND, "crawl", site.origin, "-o", tmp_path / "out.jsonl", "--delay-ms", "0"]
    for seen in (3, 60, 130):
        with subprocess.Popen(command, env=environment({}), stderr=subprocess.DEVNULL) as process:
            eventually(lambda seen=seen: len(site.requests) >= seen)
            process.kill()
    subprocess.run(command, env=environment({}), check=True, capture_output=True)
    assert sorted(row["title"] for row in rows(tmp_path / "out.jsonl")) == sorted(
        ["Home", *(f"/{n}" for n in range(150))]
    )
    assert len(site.requests) < 220


def test_a_job_of_the_first_format_opens_and_one_of_a_later_format_is_refused(settings, tmp_path):
    with closing(sqlite3.connect(tmp_path / ".out.jsonl.job")) as db:
        db.executescript((Path(__file__).parent / "stored/job-format-1.sql").read_text())
    with closing(Job(tmp_path / ".out.jsonl.job")) as job:
        (row,) = map(json.loads, json_lines(job))
        assert job.summary().counts == {"new": 1}
    assert (row["input"], row["title"], row["markdown"]) == (
        "https://example.com/",
        "Siting the mast",
        PROSE,
    )
    with closing(sqlite3.connect(tmp_path / ".out.jsonl.job")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(plainpage.InvalidOption, match="newer"):
        plainpage.batch([], tmp_path / "out.jsonl", settings=settings)


def test_a_batch_follows_its_list_as_that_changes(site, settings, tmp_path):
    a, b = (site.serve(f"/{name}", html_page(title=name)) for name in "ab")

    def run(*urls):
        counts = plainpage.batch(urls, tmp_path / "out.jsonl", settings=settings).counts
        return counts, [row["input"] for row in rows(tmp_path / "out.jsonl")]

    assert run(a, "not a url") == ({"new": 1, "failed": 1}, [a, "not a url"])
    assert run(b) == ({"new": 1, "unlisted": 2}, [b])
    assert site.paths.count("/a") == 1
    with pytest.raises(plainpage.InvalidOption, match="no URL"):
        run()
    assert run(a, b) == ({"unchanged": 2, "unlisted": 1}, [a, b])


def test_a_crawl_counts_what_its_patterns_keep_out(site, settings, tmp_path):
    url = site.serve("/index.html", linking("Home", "a", "b.png"))
    scope = plainpage.Scope(include_paths="/deep*", under_start=True)
    summary = plainpage.crawl(url, tmp_path, scope=scope, settings=settings)
    assert summary.counts == {"new": 1, "links_filtered_out": 1}


def test_rows_can_carry_their_chunks(site, settings, tmp_path):
    url = site.serve("/", html_page(f"{PROSE}</p><h2 id=care>Care</h2><p>{PROSE[::-1]}"))
    plainpage.crawl(url, tmp_path / "out.jsonl", chunks=100, settings=settings)
    ((first, second),) = (row["chunks"] for row in rows(tmp_path / "out.jsonl"))
    assert (first["markdown"], second["headings"], second["url"]) == (
        PROSE,
        ["Care"],
        f"{url}#care",
    )
    with pytest.raises(plainpage.InvalidOption, match="jsonl"):
        plainpage.batch([url], tmp_path / "folder", chunks=100, settings=settings)


def test_a_folder_of_output_tells_of_warnings(settings, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.html").write_text(html_page(f"{PROSE} \ufffd"))
    summary = plainpage.batch(tmp_path / "in", tmp_path / "out", settings=settings)
    assert summary.reasons == {"warned_of_undecodable_text": 1}
    assert 'warnings: "undecodable_text"' in (tmp_path / "out/a.md").read_text()


def test_what_would_be_lost_or_is_no_list_is_refused(site, settings, tmp_path):
    (tmp_path / "list.xlsx").write_bytes(b"PK\x03\x04\0\0")
    for inputs, output, options, cause in (
        (tmp_path / "list.xlsx", tmp_path / "out", {}, "not text"),
        ([site.origin], "-", {}, "Name a folder"),
        ([site.origin], tmp_path / "out", {"fields": {"a": "h1"}}, "jsonl"),
    ):
        with pytest.raises(plainpage.InvalidOption, match=cause):
            plainpage.batch(inputs, output, settings=settings, **options)


def test_a_refresh_keeps_a_page_from_a_soft_404_or_a_login_and_names_one_that_moved(
    site, settings, tmp_path
):
    start = site.serve("/d/", html_page(PROSE + "".join(f' <a href="{n}">{n}</a>' for n in "abc")))
    for name in "abc":
        site.serve(f"/d/{name}", html_page(title=name))
    plainpage.crawl(start, tmp_path, settings=settings)
    site.serve("/d/a", html_page("Try the search.", "Page not found"))
    site.serve("/d/b", redirect(site.serve("/login", html_page("Who are you?", "Log in"))))
    site.serve("/d/c", redirect("/d/"))
    summary = plainpage.crawl(start, tmp_path, settings=settings)
    outcomes = {name[-1]: outcome for outcome, name, _ in summary.named}
    assert outcomes == {"a": "failed", "b": "failed", "c": "gone"}
    assert [PROSE in path.read_text() for path in sorted(tmp_path.glob("d/?.md"))] == [True, True]
