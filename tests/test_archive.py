"""WARC files, on this machine and on a real Dask cluster."""

import gzip
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import distributed
import pytest
from pyarrow import parquet

import plainpage
from tests.support import warc
from tests.support.processes import eventually, free_port
from tests.support.site import PROSE, html_page

ONE_WORKER = plainpage.Settings(convert_workers=1)


def rows_in(folder):
    return [
        json.loads(line)
        for path in sorted(folder.glob("*.jsonl"))
        for line in path.read_text().splitlines()
    ]


@pytest.fixture
def sample(tmp_path, forbidden):
    url = forbidden.origin
    records = [
        warc.response(
            f"{url}/a",
            gzip.compress(html_page().encode()),
            headers="Content-Type: text/html\r\nContent-Encoding: gzip\r\n",
        ),
        warc.response(f"<{url}/cut>", html_page(), more="WARC-Truncated: length\r\n"),
        warc.response(f"{url}/missing", html_page(), 404),
        warc.response(f"{url}/image", b"x", headers="Content-Type: image/png\r\n"),
        warc.response(f"{url}/shell", "<div id=root></div><script src=a.js></script>"),
    ]
    (path := tmp_path / "a.warc.gz").write_bytes(b"".join(records))
    return path


def test_an_archive_becomes_a_shard_once(sample, tmp_path):
    def convert(**options):
        return plainpage.archive(sample, tmp_path / "out", settings=ONE_WORKER, **options).counts

    assert convert() == {"converted": 2, "skipped": 2, "failed": 1}
    whole, cut, shell = rows_in(tmp_path / "out")
    assert (whole["markdown"], whole["truncated"], whole["provenance"]["fetchedAt"]) == (
        PROSE,
        False,
        warc.DATE,
    )
    assert (cut["truncated"], cut["warnings"][0]["code"], shell["error"]) == (
        True,
        "truncated_record",
        "needs_rendering",
    )
    assert convert() == {"archives_already_done": 1}
    assert convert(links="text")["converted"] == 2
    sample.write_bytes(warc.response("https://example.com/", html_page()))
    assert convert(links="text") == {"converted": 1}
    assert len(rows_in(tmp_path / "out")) == 1


def test_parquet_through_the_command(sample, tmp_path):
    done = subprocess.run(
        [
            sys.executable,
            "-m",
            "plainpage",
            "archive",
            tmp_path / "*.gz",
            "-o",
            tmp_path / "out",
            "--format",
            "parquet",
        ],
        capture_output=True,
        check=False,
    )
    table = parquet.read_table(tmp_path / "out").to_pydict()
    assert (done.returncode, table["markdown"], table["error"]) == (
        3,
        [PROSE, PROSE, None],
        [None, None, "needs_rendering"],
    )


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[:-40], lambda data: data + b"garbage" * 9, lambda data: b"no archive\n"],
)
def test_a_damaged_archive_is_reported_every_time(tmp_path, damage):
    (tmp_path / "a.warc.gz").write_bytes(
        damage(b"".join(warc.response(f"https://example.com/{n}", html_page()) for n in range(3)))
    )
    for _ in range(2):
        assert (
            plainpage.archive(
                tmp_path / "a.warc.gz", tmp_path / "out", settings=ONE_WORKER
            ).reasons["damaged_archive"]
            == 1
        )


def test_a_cluster_that_loses_a_worker_gives_every_record_once(tmp_path, site, local):
    address = f"tcp://127.0.0.1:{free_port()}"
    urls = [f"https://example.com/{file}/{n}" for file in range(6) for n in range(150)]
    for file in range(6):
        (tmp_path / f"{file}.warc.gz").write_bytes(
            b"".join(warc.response(url, html_page(PROSE * 30)) for url in urls[file::6])
        )
    quiet = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def start(*arguments):
            process = stack.enter_context(
                subprocess.Popen(
                    [sys.executable, "-m", "dask", *arguments, *quiet],
                    cwd=tmp_path,
                    stderr=subprocess.DEVNULL,
                )
            )
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", address.rpartition(":")[2])
        workers = [start("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
        with distributed.Client(address, timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        site.serve("*", html_page())
        pages = [
            f"{host}/{n}"
            for host in (site.origin, f"http://localhost:{site.port}")
            for n in range(5)
        ]
        plainpage.batch(
            pages,
            tmp_path / "batch.jsonl",
            scheduler=address,
            pace=plainpage.Pace(delay_ms=0),
            settings=local,
        )
        assert sorted(row["url"] for row in rows_in(tmp_path)) == sorted(pages)
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(plainpage.archive, tmp_path, tmp_path / "out", scheduler=address)
            eventually(lambda: list(tmp_path.glob("out/.*.tmp")), 60)
            workers[0].kill()
    assert running.result().counts["failed"] == 0
    assert sorted(row["url"] for row in rows_in(tmp_path / "out")) == sorted(urls)
    assert not list(tmp_path.glob("out/.*.tmp"))
