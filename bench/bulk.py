"""Many pages: python -m bench.bulk crawl SITE_FOLDER | archive CORPUS | memory

`crawl` needs trafilatura, and a folder of HTML such as Debian's python3-doc.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx
import psutil

import plainpage
from bench.corpus import all_records, url_of
from tests.support import warc
from tests.support.processes import Running
from tests.support.site import PROSE, html_page

SERVER = """
import socket, sys
from aiohttp import web
async def made(request):
    return web.Response(text=sys.argv[2].replace("NAME", request.path), content_type="text/html")
app, listener = web.Application(), socket.create_server(("127.0.0.1", 0))
app.add_routes([web.get("/made/{n}", made), web.static("/", sys.argv[1], follow_symlinks=True)])
print(f"site listening on http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
web.run_app(app, sock=listener, print=None, access_log=None)
"""
HTTP = httpx.Client(trust_env=False)
UNPACED = ["--allow", "127.0.0.1", "--delay-ms", "0", "--per-host", "16"]


def site(folder: Path) -> Running:
    return Running([sys.executable, "-c", SERVER, str(folder), html_page("NAME " + PROSE * 20)])


def command(*arguments: object, **variables: str) -> tuple[float, float]:
    """Seconds from start to finish, and the most megabytes that its processes had together."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [sys.executable, "-m", "plainpage", *map(str, arguments)],
        env=os.environ | variables,
        stderr=subprocess.DEVNULL,
    )
    while True:
        with suppress(psutil.TimeoutExpired):
            process.wait(0.25)
            return time.perf_counter() - start, peak / 1e6
        with suppress(psutil.Error):
            peak = max(peak, sum(p.memory_info().rss for p in (process, *process.children())))


def by_trafilatura(url: str) -> bool:
    import trafilatura

    html = HTTP.get(url).raise_for_status().content
    return bool(trafilatura.extract(html, url, output_format="markdown", include_links=True))


def crawl(folder: Path, work: Path) -> None:
    with site(folder) as server:
        ours, _ = command("crawl", f"{server.origin}/index.html", "-o", work / "a.jsonl", *UNPACED)
        rows = map(json.loads, (work / "a.jsonl").read_bytes().splitlines())
        urls = [row["input"] for row in rows if "markdown" in row]
        start = time.perf_counter()
        with ProcessPoolExecutor() as pool:
            converted = sum(pool.map(by_trafilatura, urls))
        theirs = time.perf_counter() - start
    print(f"plainpage: {len(urls)} pages, {ours:.1f} s. Trafilatura: {converted}, {theirs:.1f} s")
    print(f"{theirs / ours:.1f} times as fast")


def archive(corpus: Path, work: Path, repeats: int = 2) -> None:
    pages = [(url_of(r["url"]), r["html"].encode()) for r in all_records(corpus)]
    pages = [(url, body) for url, body in pages if url]
    data = b"".join(warc.response(url, body) for url, body in pages)
    (work / "a.warc.gz").write_bytes(data * repeats)
    start = time.perf_counter()
    for url, body in pages:
        with suppress(plainpage.PageError):
            json.dumps(plainpage.convert(body, url).to_dict())
    bare = len(pages) / (time.perf_counter() - start)
    print(f"convert: {bare:.0f} pages/s")
    for cores in (1, 2):
        os.sched_setaffinity(0, range(cores))
        arguments = ("archive", work / "a.warc.gz", "-o", work / str(cores))
        seconds, _ = command(*arguments, MARKDOWN_CONVERT_WORKERS=str(cores))
        rate = repeats * len(pages) / seconds
        print(f"archive on {cores}: {rate:.0f} pages/s, {rate / bare:.2f} of convert's")


def memory(work: Path) -> None:
    with site(work) as server:
        for count in (1000, 50_000):
            listed = work / "urls.txt"
            listed.write_text("".join(f"{server.origin}/made/{n}\n" for n in range(count)))
            output = work / f"{count}.jsonl"
            seconds, megabytes = command("batch", listed, "-o", output, *UNPACED)
            rows = output.read_bytes().count(b'"markdown"')
            print(f"{rows} of {count} pages: {seconds:.0f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("crawl", "archive", "memory"))
    parser.add_argument("folder", type=Path, nargs="*")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        globals()[given.what](*given.folder, Path(scratch))
