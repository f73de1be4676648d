"""A worker process: it runs the calls that its parent sends, each under a cap on memory and time.

It is started as a program of its own, so it never imports or runs its parent's script.
"""

import gc
import os
import pickle
import signal
import struct
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from plainpage.errors import ConvertFailed, PageError, TooLarge

LENGTH = struct.Struct("!Q")
_MIB = 1024 * 1024
# Memory that Python has once used is seldom given back, so a worker that has grown is replaced.
_MOST_GROWTH = 48 * _MIB
_OUT_OF_MEMORY = TooLarge("The page needs more memory than MARKDOWN_WORKER_HEAP_MB allows.")


class _Memory(NamedTuple):
    """In bytes, or 0 where the system does not say."""

    mapped: int
    own: int
    """What is in use and is no library's code, which the PDF reader has much of."""


def _memory() -> _Memory:
    with suppress(OSError):
        mapped, resident, shared = map(int, Path("/proc/self/statm").read_text().split()[:3])
        page = os.sysconf("SC_PAGE_SIZE")
        return _Memory(mapped * page, (resident - shared) * page)
    return _Memory(0, 0)


def _cap_memory(limit: int | None) -> None:
    import resource

    hard = resource.getrlimit(resource.RLIMIT_AS)[1]
    fits = limit is not None and (hard == resource.RLIM_INFINITY or limit < hard)
    resource.setrlimit(resource.RLIMIT_AS, (limit if limit and fits else hard, hard))


def _call(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    try:
        return function(*arguments)
    except PageError as error:
        return error.with_traceback(None)
    except MemoryError:
        return _OUT_OF_MEMORY
    except Exception as error:  # noqa: BLE001  A fault of ours must cost one page and no more.
        print(f"plainpage: conversion failed with {type(error).__name__}", file=sys.stderr)
        return ConvertFailed("The page could not be converted. Please report its URL.")


def main() -> None:
    from plainpage.conversion import convert

    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not reach the parent as a reply.
    convert("<h1>Warm</h1><p>The first page loads the model.</p>")
    gc.freeze()
    gc.set_threshold(50_000)  # A page makes many objects, and next to no cycles.
    warm = memory = _memory()
    reply = pickle.dumps((True, False))
    while True:
        replies.write(LENGTH.pack(len(reply)) + reply)
        replies.flush()
        if len(header := requests.read(LENGTH.size)) < LENGTH.size:
            return
        function, arguments, seconds, heap_mb = pickle.loads(requests.read(*LENGTH.unpack(header)))
        if warm.mapped:
            # What earlier pages left in use is part of the headroom.
            _cap_memory(memory.mapped - (memory.own - warm.own) + heap_mb * _MIB)
        signal.alarm(int(seconds) + 2)  # In case the parent has died, and cannot end us.
        result = _call(function, arguments)
        signal.alarm(0)
        if warm.mapped:
            _cap_memory(None)
        memory = _memory()
        spent = result is _OUT_OF_MEMORY or memory.own > warm.own + _MOST_GROWTH
        reply = pickle.dumps((result, spent))
        del arguments, result
