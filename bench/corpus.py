"""The two labelled sets, and their split into folds by site."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from bench.score import records

SETS = ("wcxb", "multilingual")
FOLDS = 5
_SECOND_LEVELS = {"co", "com", "org", "net", "ac", "gov", "edu"}


def set_path(corpus: Path, name: str) -> str:
    return str(corpus / f"{name}.jsonl.xz")


def all_records(corpus: Path) -> Iterator[dict]:
    for name in SETS:
        yield from records(set_path(corpus, name))


def url_of(url: str) -> str | None:
    """Some records have a file's name in place of a URL."""
    return url if url.startswith(("http://", "https://")) else None


def site_of(url: str) -> str:
    """The registered name, so that a site's subdomains and countries fall in one fold."""
    host = urlsplit(url).hostname if url_of(url) else url.rpartition(":")[2]
    parts = (host or url).removesuffix(".html").split(".")[:-1] or [url]
    return parts[-2] if len(parts) > 1 and parts[-1] in _SECOND_LEVELS else parts[-1]


def fold_of(site: str) -> int:
    return zlib.crc32(site.encode()) % FOLDS
