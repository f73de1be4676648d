"""Undo Content-Encoding, within a size limit.

aiohttp can do this, but it returns a stream that was cut short as if it were whole, and leaves
stacked encodings undone.
"""

import sys
import zlib
from typing import Any

import brotli  # type: ignore[import-untyped]

from plainpage.errors import FetchFailed, TooLarge

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ACCEPT_ENCODING = "gzip, deflate, br, zstd"
_MOST_LAYERS = 3
_MOST_MEMBERS = 1000
_GZIP, _ZSTD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"


def decompress(body: bytes, content_encoding: str, limit: int) -> bytes:
    codings = content_encoding.lower().replace(",", " ").split()
    if len(codings) > _MOST_LAYERS:
        raise _damaged()
    try:
        for coding in reversed(codings):
            body = _undo(coding, body, limit) if body else body
    except (zlib.error, brotli.error, zstd.ZstdError):
        raise _damaged() from None
    return body


def _undo(coding: str, data: bytes, limit: int) -> bytes:
    if coding == "br":
        decompressor = brotli.Decompressor()
        plain = decompressor.process(data, output_buffer_limit=limit + 1)
        return _checked(plain, decompressor.is_finished(), limit)
    if coding in ("compress", "x-compress", "dcb", "dcz"):
        raise _damaged()
    if coding not in ("gzip", "x-gzip", "deflate", "zstd"):
        return data  # Servers put `identity`, `none` and even charsets here.
    members: list[bytes] = []
    room = limit
    while not members or data.startswith((_GZIP, _ZSTD)):
        stream = _stream(coding, data)
        members.append(stream.decompress(data, room + 1))
        room -= len(members[-1])
        if room < 0:
            raise TooLarge.over(limit)
        if not stream.eof or len(members) > _MOST_MEMBERS:
            raise _damaged()
        data = stream.unused_data
    return b"".join(members)


def _stream(coding: str, data: bytes) -> Any:
    if coding == "zstd":
        return zstd.ZstdDecompressor()
    if coding != "deflate":
        return zlib.decompressobj(zlib.MAX_WBITS | 16)
    # `deflate` should have a zlib header, and often has none.
    return zlib.decompressobj(zlib.MAX_WBITS if data[0] & 0x0F == 8 else -zlib.MAX_WBITS)


def _checked(plain: bytes, finished: bool, limit: int) -> bytes:
    if len(plain) > limit:
        raise TooLarge.over(limit)
    if not finished:
        raise _damaged()
    return plain


def _damaged() -> FetchFailed:
    return FetchFailed("The site's compressed answer is damaged or cut short. Try again.")
