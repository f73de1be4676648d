"""Each feature through each door, beside Trafilatura: python -m bench.doors FILE ...

Every figure is the least of several runs, in milliseconds, and includes a fetch from loopback. The
command's is the whole process. Needs trafilatura.
"""

import asyncio
import json
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from mcp import Client, StdioServerParameters

import plainpage
from bench import peers
from plainpage.media import label_for_file
from plainpage.views.request import View, show
from tests.support.processes import Running, environment
from tests.support.site import Reply, Site

COMMAND = str(Path(sys.executable).with_name("plainpage"))
FEATURES = {
    "page": {},
    "whole page": {"whole_page": True},
    "outline": {"view": "outline"},
    "part": {"max_tokens": 2000},
    "query": {"query": "how are errors handled?"},
    "chunks": {"view": "chunks"},
    "links, tables": {"include": "links,tables"},
    "fields": {"fields": json.dumps({"headings": ["h2"]})},
}


async def least(call, runs: int = 7) -> str:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        if asyncio.iscoroutine(result := call()):
            await result
        times.append(time.perf_counter() - start)
    return f"{min(times) * 1000:,.1f}"


async def by_library(reader: plainpage.Reader, url: str, values: dict) -> None:
    view = {name: value for name, value in values.items() if name in View.__dataclass_fields__}
    options = {name: value for name, value in values.items() if name not in view}
    show(await reader.read(url, fresh=True, **options), View(**view))


def by_command(url: str, values: dict) -> None:
    flags = [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, value in values.items()
    ]
    subprocess.check_output([COMMAND, url, "--json", *flags], env=environment({}))


def by_service(service: Running, url: str, values: dict) -> None:
    service.read(url, fresh=True, **values).raise_for_status()


async def by_mcp(client: Client, url: str, values: dict) -> None:
    result = await client.call_tool("fetch", {"url": url, "fresh": True, **values})
    assert not result.is_error, result


async def main(paths: list[Path]) -> None:
    settings = plainpage.Settings(allow_networks=["127.0.0.1"])
    stdio = StdioServerParameters(command=COMMAND, args=["mcp"], env=environment({}))
    print("| File | Feature | Library | Command | Service | MCP |\n|---|---|---|---|---|---|")
    with Site() as site, Running(rate_per_min=100_000) as service:
        async with plainpage.Reader(settings) as reader, Client(stdio) as client:
            for path in paths:
                body, label = path.read_bytes(), label_for_file(path.name)
                url, name = (
                    site.serve(f"/{path.name}", Reply(body, label)),
                    f"{len(body) // 1000} KB",
                )
                for feature, values in FEATURES.items():
                    cells = [
                        await least(partial(by_library, reader, url, values)),
                        await least(partial(by_command, url, values), 3),
                        await least(partial(by_service, service, url, values)),
                        await least(partial(by_mcp, client, url, values)),
                    ]
                    print(f"| {name} | {feature} | {' | '.join(cells)} |", flush=True)
                if label == "text/html":
                    peer = [Path(COMMAND).with_name("trafilatura"), "--markdown"]
                    cells = [
                        await least(partial(peers.trafilatura, body, url, label), 3),
                        await least(
                            partial(
                                subprocess.check_output, peer, input=body, stderr=subprocess.DEVNULL
                            ),
                            3,
                        ),
                    ]
                    print(f"| {name} | Trafilatura, with no fetch | {' | '.join(cells)} | | |")


if __name__ == "__main__":
    asyncio.run(main([Path(name) for name in sys.argv[1:]]))
