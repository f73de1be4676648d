"""The service against a loopback origin: python -m bench.service CORPUS rates|dialects|memory|soak|schema

`rates` needs wrk, and `npm install` in bench/node. `schema` needs schemathesis.
"""

import argparse
import asyncio
import itertools
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import aiohttp
import psutil

from bench.shapes import SHAPES
from tests.support.processes import Running

UNLIMITED = {"rate_per_min": 100_000}
BARE_ROUTE = """
import socket, sys, fastapi, uvicorn
app, body = fastapi.FastAPI(), open(sys.argv[1], "rb").read()
@app.get("/v1/markdown")
async def read(): return fastapi.Response(body, media_type="application/json")
listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
listener.bind(("127.0.0.1", 0))
listener.listen()
print(f"bare listening on http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
uvicorn.Server(uvicorn.Config(app, log_level="error", access_log=False)).run([listener])
"""
EXPECTED = {
    "bomb": {"too_large"},
    "loop": {"fetch_failed"},
    "reset": {"fetch_failed"},
    "drip": {"fetch_timeout"},
}


def megabytes(server: Running) -> float:
    total = 0
    for process in (psutil.Process(server.process.pid), *server.workers):
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 1e6


async def ask(http: aiohttp.ClientSession, server: Running, url: str) -> dict:
    async with http.get(server.origin + "/v1/markdown", params={"url": url}) as response:
        return await response.json(content_type=None)


async def pages_a_second(server: Running, urls: list[str], clients: int = 4) -> float:
    waiting, start = iter(urls), time.perf_counter()

    async def client(http: aiohttp.ClientSession) -> int:
        return sum(["markdown" in await ask(http, server, url) for url in waiting])

    async with aiohttp.ClientSession() as http:
        done = sum(await asyncio.gather(*(client(http) for _ in range(clients))))
    return done / (time.perf_counter() - start)


def wrk(server: Running, url: str) -> float:
    command = ["wrk", "-t1", "-c16", "-d5s", f"{server.origin}/v1/markdown?url={url}"]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "Non-2xx" not in report
    return float(re.search(r"Requests/sec:\s*([\d.]+)", report)[1])


def rates(origin: Running) -> None:
    urls = [f"{origin.origin}/page/{n}" for n in range(int(origin.ready_line.split()[4]))]
    node = ["node", str(Path(__file__).parent / "node/server.js")]
    with Running(**UNLIMITED) as ours, Running(node) as theirs:
        for name, server in (("plainpage", ours), ("Node", theirs)):
            asyncio.run(pages_a_second(server, [f"{url}?warm" for url in urls[:20]]))
            print(f"uncached, {name}: {asyncio.run(pages_a_second(server, urls)):.1f} pages/s")
        with tempfile.NamedTemporaryFile() as file:
            size = Path(file.name).write_bytes(ours.read(urls[1]).content)
            with Running([sys.executable, "-c", BARE_ROUTE, file.name]) as bare:
                for name, server in (("plainpage", ours), ("bare FastAPI", bare)):
                    print(f"cached, {size} bytes, {name}: {wrk(server, urls[1]):.0f} answers/s")


def dialects(origin: Running) -> None:
    """Each uncached page is asked for in every form by turns, so that their times compare."""
    with Running(**UNLIMITED) as ours:
        forms = {
            "native": ours.read,
            "Jina": lambda url: ours.http.get(f"/{url}"),
            "bare Markdown": lambda url: ours.http.get(
                f"/{url}", headers={"Accept": "text/markdown"}
            ),
            "Firecrawl": lambda url: ours.http.post("/v2/scrape", json={"url": url}),
        }
        seconds, names = Counter(), list(forms)
        for page in range(3 * int(origin.ready_line.split()[4])):
            random.Random(page).shuffle(names)
            for turn, name in enumerate(names):
                start = time.perf_counter()
                forms[name](f"{origin.origin}/page/{page}?{turn}")
                seconds[name] += time.perf_counter() - start
    for name in forms:
        print(f"{name}: {seconds[name] / seconds['native']:.2f} of the native route's time")


def memory(origin: Running) -> None:
    with Running(**UNLIMITED) as ours:
        print(f"idle: {megabytes(ours):.0f} MB")
        for shape in SHAPES:
            answers, peak = [], 0.0
            url = f"{origin.origin}/shape/{shape}?bytes={5 * 2**20}"
            reading = threading.Thread(
                target=lambda a=answers, u=url: a.append(ours.read(u).json())
            )
            reading.start()
            while reading.is_alive():
                peak = max(peak, megabytes(ours))
                time.sleep(0.005)
            print(f"5 MiB of {shape}: {peak:.0f} MB, {answers[0].get('error', 'converted')}")


async def soak(origin: Running, seconds: int) -> None:
    rng, numbers, outcomes, digests = random.Random(1), itertools.count(), Counter(), {}
    end = time.monotonic() + seconds

    async def client(http: aiohttp.ClientSession, ours: Running) -> None:
        while time.monotonic() < end:
            kind, page = rng.choices(["page", *EXPECTED], [40, 1, 2, 2, 2])[0], rng.randrange(200)
            body = await ask(http, ours, f"{origin.origin}/{kind}/{page}?{next(numbers)}")
            outcome = body.get("error", "ok")
            if outcome == "ok":
                words = re.sub(r"\]\([^ ]*\)", "", body["markdown"])
                assert (kind, digests.setdefault(page, hash(words))) == ("page", hash(words))
            assert kind == "page" or outcome in EXPECTED[kind] | {"busy"}, (kind, body)
            outcomes[f"{kind}: {outcome}"] += 1
            await asyncio.sleep(0.1)

    async def disturb(ours: Running) -> None:
        for tick in range(seconds // 10):
            await asyncio.sleep(10)
            if tick % 6 == 5:
                print(
                    f"minute {tick // 6 + 1}: {megabytes(ours):.0f} MB, {len(ours.workers)} worker",
                    flush=True,
                )
            for worker in ours.workers:
                worker.kill()

    with Running(timeout_ms=2000, **UNLIMITED) as ours:
        async with aiohttp.ClientSession() as http:
            await asyncio.gather(disturb(ours), *(client(http, ours) for _ in range(6)))
        print(dict(sorted(outcomes.items())), "log:", repr(ours.log))


def schema(origin: Running) -> None:
    """The hooks turn every generated URL into one on the origin, so nothing else is looked up."""
    hooks = Path(__file__).parent / "confine.py"
    with Running(public_metrics="true", **UNLIMITED) as ours:
        command = [
            Path(sys.executable).with_name("schemathesis"),
            "run",
            f"{ours.origin}/openapi.json",
        ]
        checks = "status_code_conformance,content_type_conformance,response_schema_conformance"
        variables = {"SCHEMATHESIS_HOOKS": str(hooks), "ORIGIN": origin.origin}
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(
                [*command, "--checks", checks, "-n", "300"], env=variables, cwd=folder, check=False
            )
        print(
            *re.findall(r"^plainpage_requests_total.*", ours.http.get("/metrics").text, re.M),
            "log:",
            repr(ours.log),
            sep="\n",
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("what", choices=["rates", "dialects", "memory", "soak", "schema"])
    parser.add_argument("--seconds", type=int, default=600, help="for the soak")
    arguments = parser.parse_args()
    with Running([sys.executable, "-m", "bench.origin", arguments.corpus]) as site:
        if arguments.what == "soak":
            asyncio.run(soak(site, arguments.seconds))
        else:
            globals()[arguments.what](site)
