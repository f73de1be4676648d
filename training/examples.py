"""Corpus records as training examples, measured by the product's own code."""

import random
import re
from dataclasses import dataclass, replace

import numpy as np

from bench.corpus import site_of, url_of
from plainpage.conversion.extract.features import Features, measure
from plainpage.conversion.layout import Block, Image, Layout
from plainpage.conversion.survey import Survey, survey
from plainpage.options import Options
from training import labels
from training.made import content, variations
from training.made.kit import CONTENT, Kit

MADE_PER_PAGE = 2
VARIED_SHARE = 0.3
_SENTENCE = re.compile(r"[A-Z][^.!?|{}\n]{20,200}[.!?]")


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


def examples_of(record: dict) -> list[Example]:
    """The page itself, then any made from it. All count as its site's, and so share its fold."""
    page = survey(record["html"], url_of(record["url"]), Options())
    real = _labelled(page, record)
    if real is None:
        return []
    rng = random.Random(record["id"])
    examples = [real]
    if real.reference_words and rng.random() < VARIED_SHARE:
        script = rng.choice([*variations.SCRIPTS, "han", None, None])
        layout = page.layout
        layout = (
            variations.in_script(layout, script)
            if script
            else variations.with_generated_names(layout)
        )
        examples.append(replace(real, kind="varied", features=measure(layout, page.hints)))
    sentences = _SENTENCE.findall(record.get("text", ""))
    if len(sentences) >= 30:
        examples += filter(None, (_made(Kit(rng, sentences), real) for _ in range(MADE_PER_PAGE)))
    return examples


def _labelled(page: Survey, record: dict) -> Example | None:
    texts = [block.plain for block in page.layout.blocks]
    words = _word_counts(page.layout)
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
    return Example(
        record["id"], site_of(record["url"]), record["kind"], features, found, words, reference
    )


def _made(kit: Kit, lender: Example) -> Example | None:
    html = content.page(kit)
    marked = survey(html, None, Options()).layout.blocks
    found = np.array([_is_marked(block) for block in marked], np.float32)
    page = survey(html.replace(CONTENT, ""), None, Options())
    layout, words = page.layout, _word_counts(page.layout)
    if len(found) != len(words):
        return None  # The marks themselves tipped one of the rules that go by length.
    if kit.chance(0.15):
        layout = variations.in_script(layout, kit.rng.choice(list(variations.SCRIPTS)))
    reference = max(int((found * words).sum()), 1)
    return Example(
        lender.id, lender.site, "made", measure(layout, page.hints), found, words, reference
    )


def _is_marked(block: Block) -> bool:
    alts = (mark.alt for mark in block.marks if isinstance(mark, Image))
    return any(CONTENT in text for text in (block.text, *alts))


def _word_counts(layout: Layout) -> np.ndarray:
    return np.array([len(labels.words_of(block.plain)) for block in layout.blocks], np.float32)
