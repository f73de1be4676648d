"""Rows, given as JSON, written as JSON Lines or Parquet."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

_TEXTS = (
    "input recordId url finalUrl title byline markdown published language description siteName "
    "error message"
).split()
_TYPES = {
    **dict.fromkeys(_TEXTS, "string"),
    "length": "int64",
    "tokens": "int64",
    "truncated": "bool",
}
_GROUP_BYTES = 16 * 1024 * 1024


@contextmanager
def shard_writer(file: BinaryIO, kind: str) -> Iterator[Callable[[bytes], object]]:
    if kind == "jsonl":
        yield lambda row: file.write(row + b"\n")
        return
    import pyarrow  # type: ignore[import-untyped]
    from pyarrow import parquet

    # What has no fixed shape goes into one column, as JSON.
    schema = pyarrow.schema([*_TYPES.items(), ("fetchedAt", "string"), ("more", "string")])
    rows: list[dict[str, Any]] = []
    size = 0

    def write(data: bytes) -> None:
        nonlocal size
        row = json.loads(data)
        columns = {name: row.pop(name, None) for name in _TYPES}
        rows.append(
            columns
            | {"fetchedAt": row.get("provenance", {}).get("fetchedAt"), "more": json.dumps(row)}
        )
        if (size := size + len(data)) > _GROUP_BYTES:
            writer.write_table(pyarrow.Table.from_pylist(rows, schema))
            rows.clear()
            size = 0

    with parquet.ParquetWriter(file, schema, compression="zstd") as writer:
        yield write
        writer.write_table(pyarrow.Table.from_pylist(rows, schema))
