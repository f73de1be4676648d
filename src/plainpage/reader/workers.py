"""Warm worker processes. A page that exhausts one costs that worker and nothing else."""

import asyncio
import os
import pickle
import sys
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from plainpage.errors import Busy, ConvertFailed, PageError, TooLarge
from plainpage.reader.admission import Admission
from plainpage.reader.worker import LENGTH
from plainpage.settings import MIB, Settings

T = TypeVar("T")

# A terminal or a service manager signals the whole group; the parent decides when a worker stops.
_START = """
import signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
signal.signal(signal.SIGTERM, signal.SIG_IGN)
sys.path[:] = sys.argv[1:]
from plainpage.reader.worker import main
main()
"""
# Workers read strangers' pages, so they are given none of the operator's secrets.
_PASSED_ON = ("PATH", "HOME", "LANG", "LC_", "TMP", "PYTHON", "LD_", "OPENBLAS_", "SYSTEMROOT")


class _Killed(TooLarge):
    pass


class _Worker:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self.process = process

    async def ask(self, request: bytes) -> tuple[Any, bool]:
        """The result, and whether the worker should be replaced."""
        assert self.process.stdin
        self.process.stdin.write(LENGTH.pack(len(request)) + request)
        return await self.reply()

    async def reply(self) -> tuple[Any, bool]:
        assert self.process.stdout
        header = await self.process.stdout.readexactly(LENGTH.size)
        data = await self.process.stdout.readexactly(*LENGTH.unpack(header))
        return cast(tuple[Any, bool], pickle.loads(data))

    async def stop(self) -> None:
        with suppress(ProcessLookupError):
            self.process.kill()
        await self.process.communicate()
        assert self.process.stdin
        self.process.stdin.close()


class Workers:
    def __init__(self, settings: Settings) -> None:
        self.replaced = 0
        self._settings = settings
        self._all: set[_Worker] = set()
        self._idle: list[_Worker] = []
        # Callers take turns, so that one with many pages cannot starve the others.
        self._waiting: dict[str, deque[asyncio.Future[_Worker]]] = {}
        self._chores: set[asyncio.Task[None]] = set()

    async def start(self) -> None:
        count = self._settings.convert_workers or min(_cores(), 16)
        await asyncio.gather(*(self._add() for _ in range(count)))

    async def close(self) -> None:
        for chore in self._chores:
            chore.cancel()
        await asyncio.gather(*self._chores, return_exceptions=True)
        await asyncio.gather(*(worker.stop() for worker in self._all))
        self._all.clear()
        self._idle.clear()

    async def run(
        self, function: Callable[..., T], *arguments: Any, size: int, admission: Admission
    ) -> T:
        """Call a function on `size` bytes of input."""
        seconds = self._settings.convert_timeout_ms / 1000
        heap_mb = self._settings.worker_heap_mb or max(190, 38 * size // MIB)
        request = pickle.dumps((function, arguments, seconds, heap_mb))
        # A container that is short of memory may kill a worker for another's page.
        with suppress(_Killed):
            return cast(T, await self._ask(request, seconds, admission))
        return cast(T, await self._ask(request, seconds, admission))

    async def _ask(self, request: bytes, seconds: float, admission: Admission) -> Any:
        try:
            async with asyncio.timeout(
                None if admission.patient else self._settings.timeout_ms / 1000
            ):
                worker = await self._acquire(admission.caller)
        except TimeoutError:
            raise Busy.now() from None
        spent = True
        try:
            async with asyncio.timeout(seconds):
                result, spent = await worker.ask(request)
        except TimeoutError:
            raise TooLarge(
                "The page takes longer than MARKDOWN_CONVERT_TIMEOUT_MS allows."
            ) from None
        except (asyncio.IncompleteReadError, OSError):
            raise _died(await worker.process.wait()) from None
        finally:
            self._replace(worker) if spent else self._release(worker)
        if isinstance(result, PageError):
            raise result
        return result

    async def _acquire(self, caller: str) -> _Worker:
        while self._idle:
            worker = self._idle.pop()
            if worker.process.returncode is None:
                return worker
            self._replace(worker)
        turn: asyncio.Future[_Worker] = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(caller, deque()).append(turn)
        try:
            return await turn
        except asyncio.CancelledError:
            if turn.done() and not turn.cancelled():
                self._release(turn.result())
            raise

    def _release(self, worker: _Worker) -> None:
        while self._waiting:
            caller = next(iter(self._waiting))
            turns = self._waiting.pop(caller)
            turn = turns.popleft()
            if turns:
                self._waiting[caller] = turns
            if not turn.done():
                turn.set_result(worker)
                return
        self._idle.append(worker)

    def _replace(self, worker: _Worker) -> None:
        async def replace() -> None:
            await worker.stop()
            self._all.discard(worker)
            while True:
                with suppress(ConvertFailed):
                    return await self._add()
                await asyncio.sleep(1)

        self.replaced += 1
        chore = asyncio.create_task(replace())
        self._chores.add(chore)
        chore.add_done_callback(self._chores.discard)

    async def _add(self) -> None:
        passed = {name: value for name, value in os.environ.items() if name.startswith(_PASSED_ON)}
        worker = None
        try:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-c", _START, *sys.path),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                env=passed | {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"},
                limit=MIB,
            )
            self._all.add(worker := _Worker(process))
            await worker.reply()
        except (asyncio.IncompleteReadError, OSError):
            self._all -= {worker}
            raise ConvertFailed("A worker process could not be started.") from None
        self._release(worker)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _died(status: int) -> PageError:
    # Native code aborts when it cannot allocate, and the kernel kills what exhausts a container.
    if status in (-6, -9):
        kind = _Killed if status == -9 else TooLarge
        return kind("The page's conversion was stopped, most likely for its use of memory.")
    return ConvertFailed("The page's conversion crashed. Please report its URL.")
