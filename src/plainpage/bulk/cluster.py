"""The same work on a Dask cluster. A task that is run twice does no harm, so workers may die."""

import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from distributed import Client, KilledWorker, as_completed

from plainpage.bulk.archives import Shard, convert_archive
from plainpage.bulk.engine import Fetched, fetch_task, record
from plainpage.bulk.job import Job, Task
from plainpage.bulk.summary import Progress, Summary
from plainpage.errors import InvalidSetting, PageError
from plainpage.options import Options
from plainpage.reader import Reader
from plainpage.reader.admission import Admission
from plainpage.reader.pacing import Pace, Pacer
from plainpage.reader.sync import run
from plainpage.settings import Settings
from plainpage.urls import host_in

_ROUND, _CHUNK = 100_000, 200


@contextmanager
def _connected(scheduler: str) -> Iterator[Any]:
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise InvalidSetting("scheduler: no Dask scheduler answers at that address") from None
    with client:
        yield client


def _reader(settings: Settings) -> Reader:
    """Dask gives each task one core."""
    return Reader(replace(settings, convert_workers=1), workers=True)


def _convert_archive(shard: Shard, settings: Settings) -> Summary:
    async def convert() -> Summary:
        async with _reader(settings) as reader:
            return await convert_archive(reader, shard)

    return run(convert())


def convert_archives(scheduler: str, shards: list[Shard], settings: Settings) -> Iterator[Summary]:
    with _connected(scheduler) as client:
        futures = {
            client.submit(_convert_archive, shard, settings, pure=False): shard for shard in shards
        }
        for future in as_completed(futures, loop=client.loop):
            try:
                yield future.result()
            except KilledWorker:
                summary = Summary()
                summary.add(
                    "failed",
                    futures[future].source,
                    "worker_died",
                    "Every worker that took it died.",
                )
                yield summary
            future.release()


def _read(
    tasks: list[Task], options: Options, pace: Pace, settings: Settings
) -> list[tuple[Task, Fetched | PageError]]:
    async def read() -> list[tuple[Task, Fetched | PageError]]:
        async with _reader(settings) as reader:
            outcomes = Pacer(pace).each(
                tasks,
                lambda task: host_in(task.input),
                lambda task: fetch_task(reader, task, options, Admission()),
            )
            return [outcome async for outcome in outcomes]

    return run(read())


def read_batch(
    scheduler: str,
    job: Job,
    options: Options,
    pace: Pace,
    settings: Settings,
    progress: Progress | None,
) -> None:
    """Each host belongs to one lane. A lane runs one chunk at a time, on one worker while that lives."""
    with _connected(scheduler) as client:
        client.wait_for_workers(1)
        places = [address for address, threads in client.nthreads().items() for _ in range(threads)]
        done, known = job.count("outcome IS NOT NULL"), job.count()
        while tasks := job.waiting(_ROUND, _ROUND):
            lanes: list[deque[Task]] = [deque() for _ in places]
            for task in tasks:
                lanes[zlib.crc32(host_in(task.input).encode()) % len(lanes)].append(task)
            running, lane_of = as_completed(loop=client.loop), dict[Any, int]()
            ready = list(range(len(lanes)))
            while True:
                for lane in ready:
                    if chunk := [
                        lanes[lane].popleft() for _ in range(min(_CHUNK, len(lanes[lane])))
                    ]:
                        future = client.submit(
                            _read,
                            chunk,
                            options,
                            pace,
                            settings,
                            pure=False,
                            workers=[places[lane]],
                            allow_other_workers=True,
                        )
                        lane_of[future] = lane
                        running.add(future)
                if (finished := next(running, None)) is None:
                    break
                ready = [lane_of.pop(finished)]
                for task, outcome in finished.result():
                    record(job, task, outcome)
                    if progress:
                        progress(done := done + 1, known)
