"""The async core, called from code that is not."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from plainpage.page import Page
from plainpage.reader.reader import Reader
from plainpage.settings import Settings

T = TypeVar("T")


def read(url: str, *, settings: Settings | None = None, **options: Any) -> Page:
    """Fetch a page and return its main content. Keywords are `Options`.

    Without `settings`, the MARKDOWN_* variables apply. For many pages, use one `Reader`.
    """

    async def read_once() -> Page:
        async with Reader(settings=settings) as reader:
            return await reader.read(url, **options)

    return run(read_once())


def extract(
    page: Page,
    schema: dict[str, Any] | None = None,
    prompt: str | None = None,
    *,
    settings: Settings | None = None,
) -> Any:
    """Have the language model at MARKDOWN_LLM_URL fill a JSON Schema from a page."""

    async def ask_once() -> Any:
        async with Reader(settings=settings) as reader:
            return await reader.extract(page, schema, prompt)

    return run(ask_once())


def run(coroutine: Coroutine[Any, Any, T]) -> T:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:  # As in a notebook: this thread's loop is busy running our caller.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, coroutine).result()
    return asyncio.run(coroutine)
