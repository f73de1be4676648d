"""Crawls and batches that run in the background: one SQLite file each, resumed at the start."""

import asyncio
import logging
import sqlite3
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

from plainpage.access.capacity import Capacity, PatientTicket
from plainpage.bulk.engine import Batch, Crawl
from plainpage.bulk.job import Job
from plainpage.errors import InvalidOption, NotFound, NotReady, RateLimited
from plainpage.reader import Reader
from plainpage.service.job_orders import Order
from plainpage.service.settings import ServiceSettings

_RUNNING_FOR_A_CLIENT = 4
_log = logging.getLogger("plainpage")


@dataclass
class Entry:
    id: str
    job: Job
    order: Order
    owner: str
    expires: float
    task: asyncio.Task[None] | None = None

    @property
    def status(self) -> str:
        """`scraping`, `completed`, `failed` or `cancelled`."""
        return str(self.job.fact("status"))


class Jobs:
    def __init__(self, reader: Reader, capacity: Capacity, settings: ServiceSettings) -> None:
        self._reader, self._capacity, self._settings = reader, capacity, settings
        self._folder = Path(settings.jobs_dir)
        self._entries: dict[str, Entry] = {}
        self.are_on = bool(settings.api_keys or settings.public_jobs)

    async def __aenter__(self) -> Self:
        with suppress(RuntimeError):  # A user without a home.
            self._folder = self._folder.expanduser()
        for path in sorted(self._folder.glob("*.job")) if self.are_on else ():
            with suppress(InvalidOption):  # Another process has it.
                self._resume(path)
        self._sweeper = asyncio.create_task(self._sweep())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._sweeper.cancel()
        for entry in list(self._entries.values()):
            await self._stop(entry)
            entry.job.close()

    def start(self, order: Order, urls: list[str], owner: str) -> Entry:
        own, settings = self.of(owner), self._settings
        share = max(settings.max_jobs * settings.client_share // 100, 1)
        if sum(entry.status == "scraping" for entry in own) >= _RUNNING_FOR_A_CLIENT:
            raise RateLimited(
                f"You have {_RUNNING_FOR_A_CLIENT} jobs running. Wait, or cancel one.",
                retry_after=10,
            )
        if len(self._entries) >= settings.max_jobs or len(own) >= share:
            raise RateLimited(
                "There is no room until a job expires. MARKDOWN_MAX_JOBS sets that limit.",
                retry_after=600,
            )
        path = self._folder / f"{uuid.uuid4()}.job"
        try:
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            job = Job(path)
        except (OSError, InvalidOption):
            raise NotReady(
                "Jobs cannot be stored. Set MARKDOWN_JOBS_DIR to a writable folder."
            ) from None
        job.add(((url, None) for url in urls), 0)
        expires = time.time() + settings.job_ms / 1000
        job.note(order=order.to_record(), owner=owner, expires=expires, status="scraping")
        return self._run(Entry(path.stem, job, order, owner, expires))

    def of(self, owner: str) -> list[Entry]:
        return [e for e in self._entries.values() if e.owner == owner and e.expires > time.time()]

    def find(self, name: str, owner: str) -> Entry:
        """Another client's job looks like none."""
        if entry := next((entry for entry in self.of(owner) if entry.id == name), None):
            return entry
        raise NotFound("Job not found")

    async def cancel(self, entry: Entry) -> None:
        if entry.status == "scraping":
            entry.job.note(status="cancelled")
            await self._stop(entry)

    def _resume(self, path: Path) -> None:
        job = Job(path)
        facts: list[Any] = [job.fact(name) for name in ("order", "owner", "expires")]
        if facts[0] is None:
            job.close()
        else:
            self._run(Entry(path.stem, job, Order.from_record(facts[0]), *facts[1:]))

    def _run(self, entry: Entry) -> Entry:
        self._entries[entry.id] = entry
        if entry.status == "scraping":
            entry.task = asyncio.create_task(self._work(entry))
        return entry

    async def _work(self, entry: Entry) -> None:
        job, order = entry.job, entry.order
        admit = partial(PatientTicket, self._capacity, entry.owner)
        engine = partial(Crawl, start=order.start, scope=order.scope) if order.start else Batch
        (page_size,) = job.db.execute("PRAGMA page_size").fetchone()
        job.db.execute(f"PRAGMA max_page_count = {self._settings.job_bytes // page_size}")
        outcome = {"status": "completed"}
        try:
            await engine(self._reader, job, order.options, order.pace, admit).run()
            if order.start and not job.count("digest IS NOT NULL"):
                cause = next((error["message"] for _, _, error in job.errors()), "")
                outcome = {"status": "failed", "error": f"No page could be read. {cause}"}
        except sqlite3.OperationalError:
            outcome = {
                "status": "failed",
                "error": "The job outgrew MARKDOWN_JOB_BYTES, or the disk.",
            }
        except Exception as error:  # noqa: BLE001  Else its client would poll for ever.
            _log.error("a job failed with %s", type(error).__name__)
            outcome = {"status": "failed", "error": "The job failed. The pages so far were kept."}
        job.db.execute(f"PRAGMA max_page_count = {2**31 - 1}")
        job.note(**outcome)

    async def _stop(self, entry: Entry) -> None:
        if entry.task:
            entry.task.cancel()
            await asyncio.wait([entry.task])

    async def _sweep(self) -> None:
        while True:
            for entry in [e for e in self._entries.values() if e.expires <= time.time()]:
                await self._stop(entry)
                del self._entries[entry.id]
                entry.job.close()
                (self._folder / entry.job.name).unlink(missing_ok=True)
            await asyncio.sleep(min(60, self._settings.job_ms / 1000))
