"""Corpus records as training examples, measured by the product's own code."""

import zlib
from dataclasses import dataclass
from urllib.parse import urlsplit

import numpy as np

from plainpage.conversion.extract.features import Features, measure
from plainpage.conversion.survey import survey
from plainpage.options import Options
from training import labels

FOLDS = 5
_SECOND_LEVELS = {"co", "com", "org", "net", "ac", "gov", "edu"}


@dataclass
class Example:
    id: str
    site: str
    kind: str
    features: Features
    labels: np.ndarray
    words: np.ndarray
    """How many words each block has."""
    reference_words: int
    """0 for a page that has only snippets."""


def site_of(record: dict) -> str:
    """The registered name, so that a site's subdomains and countries fall in one fold."""
    url = record["url"]
    host = urlsplit(url).hostname if url.startswith("http") else url.rpartition(":")[2]
    parts = (host or url).removesuffix(".html").split(".")[:-1] or [url]
    return parts[-2] if len(parts) > 1 and parts[-1] in _SECOND_LEVELS else parts[-1]


def fold_of(site: str) -> int:
    return zlib.crc32(site.encode()) % FOLDS


def url_of(record: dict) -> str | None:
    return record["url"] if record["url"].startswith(("http://", "https://")) else None


def example_of(record: dict) -> Example | None:
    page = survey(record["html"], url_of(record), Options())
    texts = [block.plain for block in page.layout.blocks]
    words = np.array([len(labels.words_of(text)) for text in texts], np.float32)
    reference = len(labels.words_of(record.get("text", "")))
    if not words.any():
        return None
    if "text" in record:
        found = labels.from_reference(texts, record["text"])
        if (found.clip(0) * words).sum() <= 0.3 * reference or not reference:
            return None  # The reference is empty, or holds text that the HTML lacks.
        found = labels.label_wordless(found, words == 0)
    else:
        found = labels.from_snippets(texts, record["with"], record["without"])
    features = measure(page.layout, page.hints)
    return Example(record["id"], site_of(record), record["kind"], features, found, words, reference)
