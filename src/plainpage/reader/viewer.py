"""Pages as a caller first saw them, so that their later parts need no second fetch."""

import hashlib
import json
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import replace

from plainpage.errors import CursorExpired, TooLarge
from plainpage.page import Page
from plainpage.reader.admission import Admission
from plainpage.reader.cache import weight
from plainpage.reader.reader import Reader
from plainpage.settings import MIB
from plainpage.state.shelf import BYTES, Bounds, Codec, Shelf
from plainpage.views.headings import outline, section
from plainpage.views.paging import UNITS, Cursor, digest_of, page_changed
from plainpage.views.request import WHOLE, Shown, View, show

Obtain = Callable[[], Awaitable[Page]]

_KEPT = Bounds(lifetime_ms=15 * 60_000, entries=10_000, size=64 * MIB, per_owner=64)
# Small, and kept longer: it tells whether a page changed after its snapshot went.
_LAST_READ = Bounds(lifetime_ms=24 * 3_600_000, entries=20_000, size=MIB)
_PAGES = Codec[Page](
    lambda page: json.dumps(page.to_record(), ensure_ascii=False).encode(),
    lambda data: Page.from_record(json.loads(data)),
    weight,
)


class Viewer:
    """Answers a View for a remote door."""

    def __init__(self, reader: Reader, most_bytes: int) -> None:
        self._reader, self._most_bytes = reader, most_bytes
        self._snapshots = Shelf("snapshots", _KEPT, _PAGES, reader.shared)
        self._last_read = Shelf("last-read", _LAST_READ, BYTES, reader.shared)

    async def holds(self, cursor: str) -> bool:
        name = Cursor.parse(cursor).snapshot
        return name is not None and await self._snapshots.get(name) is not None

    async def show(
        self,
        obtain: Obtain | None,
        request: object,
        view: View,
        admission: Admission,
        limit: tuple[str, int] | None = None,
        with_outline: bool = False,
        store: bool = True,
    ) -> Shown:
        """`request` says what `obtain` gets, or is None if that can never be asked for again.

        Without `store`, nothing of the page is kept.
        """
        key = None if request is None else (admission.caller, request, view.section)
        name, digest = await self._earlier(view, key)
        page = await self._snapshots.get(name) if name else None
        is_new = page is None
        if page is None:
            if obtain is None:
                raise CursorExpired("The cursor has expired. Send it again together with the url.")
            page = await obtain()
            fits = (
                page.length <= self._most_bytes // 4
                or UNITS["b"](page.markdown) <= self._most_bytes
            )
            if fits and limit is None and view == WHOLE:
                return Shown(page)
            name = secrets.token_hex(16)
        async with admission.unmetered():
            if is_new and view.section:
                page = await self._reader.compute(
                    section, page, view.section, size=page.length, admission=admission
                )
            if digest and digest != digest_of(page):
                raise page_changed()
            arguments = (
                page,
                replace(view, section=None),
                name,
                limit,
                self._most_bytes,
                with_outline,
            )
            shown = await self._reader.compute(
                _view, *arguments, size=page.length, admission=admission
            )
        if store and is_new and name and shown.part and shown.part.cursor:
            await self._snapshots.put(name, page, admission.caller)
        if key and name and not view.cursor and view.view == "page" and not view.query:
            await self._last_read.put(_digest(key), f"{name} {digest_of(page)}".encode())
        return shown

    async def _earlier(self, view: View, key: object) -> tuple[str | None, str | None]:
        """The snapshot and the digest of the reading that this view continues."""
        if view.cursor:
            cursor = Cursor.parse(view.cursor)
            return cursor.snapshot, cursor.digest
        if view.start_index and key and (last := await self._last_read.get(_digest(key))):
            name, digest = last.decode().split()
            return name, digest
        return None, None


def _digest(key: object) -> str:
    return hashlib.sha256(repr(key).encode()).hexdigest()


def _view(
    page: Page,
    view: View,
    name: str,
    limit: tuple[str, int] | None,
    most_bytes: int,
    with_outline: bool,
) -> Shown:
    shown = _within(page, view, name, limit, most_bytes)
    if with_outline and shown.part and shown.part.cursor and not shown.part.start:
        return shown._replace(headings=outline(page))
    return shown


def _within(
    page: Page, view: View, name: str, limit: tuple[str, int] | None, most_bytes: int
) -> Shown:
    """The view, held to the door's cap on bytes whatever budget was asked for."""
    is_paged = view.max_tokens or view.start_index is not None
    shown = show(page, view, name, limit or (None if is_paged else ("b", most_bytes)))
    if UNITS["b"](shown.page.markdown) <= most_bytes or view.view == "outline":
        return shown
    if shown.part is None:
        if not view.query:
            return show(page, WHOLE, name, ("b", most_bytes))
        raise TooLarge("The answer is over MARKDOWN_MAX_MARKDOWN_BYTES. Ask for fewer tokens.")
    return show(page, View(start_index=shown.part.start), name, ("b", most_bytes))
