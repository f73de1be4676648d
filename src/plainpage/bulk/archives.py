"""One WARC file to one shard. No connection is made to the pages' sites."""

import asyncio
import hashlib
import json
import posixpath
import re
import secrets
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import fsspec  # type: ignore[import-untyped]
from fastwarc.warc import ArchiveIterator, WarcRecord, WarcRecordType

from plainpage.bulk.records import Record, row_of
from plainpage.bulk.shards import shard_writer
from plainpage.bulk.summary import Summary
from plainpage.conversion.source import Document
from plainpage.errors import InvalidOption, InvalidURL, PageError, TooLarge, UnsupportedContentType
from plainpage.media import labelled_kind
from plainpage.options import Options
from plainpage.reader import Reader
from plainpage.reader.admission import Admission
from plainpage.urls import parse_url
from plainpage.version import VERSION

_IN_FLIGHT = 32


class Shard(NamedTuple):
    source: str
    folder: str
    format: str
    options: Options

    @property
    def name(self) -> str:
        """Two archives with one name, in different folders, get two shards."""
        stem = re.sub(r"[^\w.-]", "_", posixpath.basename(self.source).partition(".warc")[0])[:100]
        return f"{stem}-{hashlib.sha256(self.source.encode()).hexdigest()[:10]}.{self.format}"


def plan(sources: Iterable[object], folder: str, kind: str, options: Options) -> list[Shard]:
    """Paths are made absolute, since a cluster's workers start elsewhere."""
    found: dict[str, None] = {}
    try:
        for source in map(str, sources):
            files, path = fsspec.core.url_to_fs(source)
            names = (
                files.glob(f"{path}/**/*.warc*" if files.isdir(path) else path)
                if "*" in path or files.isdir(path)
                else [path]
            )
            if not names or not files.isfile(names[0]):
                raise InvalidOption(f"No WARC file is at {source}. Check the path.")
            found |= dict.fromkeys(map(files.unstrip_protocol, sorted(names)))
        files, path = fsspec.core.url_to_fs(folder)
    except (ImportError, ValueError, OSError) as error:
        raise InvalidOption(f"fsspec cannot open that path: {error}") from None
    return [Shard(source, files.unstrip_protocol(path), kind, options) for source in found]


def remove_drafts(shards: list[Shard]) -> None:
    """Those that a killed run left."""
    if not shards:
        return
    names = {shard.name for shard in shards}
    files, folder = fsspec.core.url_to_fs(shards[0].folder)
    for draft in files.glob(f"{folder}/.*.tmp"):
        if posixpath.basename(draft)[1:].rsplit(".", 2)[0] in names:
            files.rm(draft)


async def convert_archive(reader: Reader, shard: Shard) -> Summary:
    source_files, source = fsspec.core.url_to_fs(shard.source)
    files, folder = fsspec.core.url_to_fs(shard.folder)
    target, receipt = f"{folder}/{shard.name}", f"{folder}/.{shard.name}.done"
    summary, draft = Summary(), f"{folder}/.{shard.name}.{secrets.token_hex(4)}.tmp"
    try:
        facts = source_files.info(source)
        identity = [facts.get(name) for name in ("size", "mtime", "ETag", "etag", "generation")]
        recipe = repr((VERSION, identity, shard.options, reader.settings.max_bytes))
        with suppress(FileNotFoundError):
            if files.cat_file(receipt).decode() == recipe and files.exists(target):
                summary.add("archives_already_done", shard.source)
                return summary
        files.makedirs(folder, exist_ok=True)
        with (
            source_files.open(source, "rb") as stream,
            files.open(draft, "wb") as out,
            shard_writer(out, shard.format) as write,
        ):
            is_whole = await _convert(reader, stream, shard, write, summary)
        files.pipe_file(receipt, b"")
        files.mv(draft, target)
        if is_whole:
            files.pipe_file(receipt, recipe.encode())
    except OSError as error:
        summary.add(
            "failed",
            shard.source,
            "unreadable_archive",
            f"It could not be read or written: {error.strerror or type(error).__name__}.",
        )
    return summary


async def _convert(reader: Reader, stream: Any, shard: Shard, write: Any, summary: Summary) -> bool:
    """Rows keep the archive's order. False if the archive is damaged before its end."""
    pending: deque[tuple[Record, asyncio.Task[bytes]]] = deque()

    async def row(record: Record) -> bytes:
        if len(record.document.body) > reader.settings.max_bytes:
            raise TooLarge.over(reader.settings.max_bytes)
        return await reader.compute(
            row_of, record, shard.options, size=len(record.document.body), admission=Admission()
        )

    async def finish_one() -> None:
        record, task = pending.popleft()
        try:
            write(await task)
            summary.add("converted", record.input)
        except PageError as error:
            write(json.dumps({**record.heading, **error.to_dict()}).encode())
            summary.add("failed", record.input, error.code, error.message)

    records, is_whole = _records(stream, reader.settings.max_bytes, summary), True
    while True:
        try:
            record = next(records, None)
        except (OSError, EOFError, ValueError):
            record, is_whole = None, False
            summary.add(
                "failed",
                shard.source,
                "damaged_archive",
                "It is damaged or no WARC file. The records before the damage were kept.",
            )
        if record is None:
            break
        pending.append((record, asyncio.create_task(row(record))))
        if len(pending) >= _IN_FLIGHT:
            await finish_one()
        await asyncio.sleep(0)  # A worker that has finished gets its next page before we read on.
    while pending:
        await finish_one()
    return is_whole


def _records(stream: Any, limit: int, summary: Summary) -> Iterator[Record]:
    for record in ArchiveIterator(stream, WarcRecordType.response, parse_http=False):
        address = (record.headers.get("WARC-Target-URI") or "").strip("<>")
        if record.content_length <= 2 * limit:
            # fastwarc takes a file that ends within a record for a whole one.
            block = record.reader.read()
            if len(block) < record.content_length:
                raise EOFError
            record.set_bytes_content(block)
        try:
            yield _record(record, address, limit)
        except _Skipped as reason:
            summary.add("skipped", address, str(reason))


class _Skipped(Exception):
    pass


def _record(record: WarcRecord, address: str, limit: int) -> Record:
    try:
        url = parse_url(address).href
        record.parse_http(auto_decode="all")
        headers = record.http_headers
        if headers is None or not 200 <= (headers.status_code or 0) < 300:
            raise _Skipped("not_2xx")
        labelled_kind(label := headers.get("Content-Type"))
    except (InvalidURL, UnsupportedContentType) as error:
        raise _Skipped(error.code) from None
    except (OSError, ValueError):
        raise _Skipped("invalid_http") from None
    body, cut = bytearray(), "WARC-Truncated" in record.headers or headers.status_code == 206
    try:
        while len(body) <= limit and (chunk := record.reader.read(65_536)):
            body += chunk
    except OSError:
        cut = True
    stated = headers.get("Content-Length") or ""
    cut = cut or (
        stated.isdecimal() and "Content-Encoding" not in headers and len(body) < int(stated)
    )
    return Record(
        address,
        record.record_id,
        record.headers.get("WARC-Date"),
        cut,
        Document(bytes(body), url, label),
    )
