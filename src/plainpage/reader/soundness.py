"""Whether a site's Markdown is really the page. Pure: the ladder acts on the answers."""

import re
from itertools import pairwise
from typing import NamedTuple

from plainpage.conversion.extract.headline import words
from plainpage.conversion.extract.verdict import says_not_found
from plainpage.conversion.site_markdown.mdx import is_mdx
from plainpage.page import Page
from plainpage.urls import URL

_SAMPLE = 256 * 1024
_OPENS_AS_MARKDOWN = re.compile(r"\ufeff?\s*(?:---\s*\n\w+:|(?:>.*\n|\r?\n)*#{1,2} \S.*\n\s*\n)")
_MARKDOWN_FILE = re.compile(r"\.(?:md|mdx|markdown)$", re.I)
_OTHER_FILE = re.compile(r"\.(?!html?$|php$|aspx?$)[a-z][a-z0-9]{0,9}$", re.I)
_INDEX_ENTRY = re.compile(r"\s*[-*] \[[^\]]*\]\(")
_TARGETS = re.compile(r"\]\([^\s()]*(?:\([^\s()]*\)[^\s()]*)?\)|^\[\d+\]: \S+", re.M)


class Doubt(NamedTuple):
    reason: str
    needed: float
    """The share of the HTML's text that the Markdown must have in order to win."""
    fatal: bool = False
    """Whether it is useless even when there is no HTML to take its place."""


UNRELATED = Doubt("its address does not match the page's", 0.7, fatal=True)


def names_markdown(url: URL) -> bool:
    return _MARKDOWN_FILE.search(url.path) is not None


def is_mislabelled_markdown(body: bytes, url: URL) -> bool:
    """Whether `text/plain` is Markdown. In a file of another kind, `#` starts a comment."""
    if names_markdown(url):
        return True
    opening = body[:4000].decode(errors="replace")
    return not _OTHER_FILE.search(url.path) and _OPENS_AS_MARKDOWN.match(opening) is not None


def doubt_about(body: bytes, page: Page) -> Doubt | None:
    lines = [line for line in page.markdown[:_SAMPLE].splitlines() if line.strip()]
    prose = [line for line in lines if not line.startswith("#")]
    if len(page.markdown) < 2000 and says_not_found(page.title or "".join(lines[:1])):
        return Doubt("it reads like a missing page's notice", 0.9, fatal=True)
    if is_mdx(body[:_SAMPLE].decode(errors="replace")):
        return Doubt("it is MDX, whose components may hold content", 0.97)
    if not prose:
        return Doubt("it has no text", 0.9)
    entries = sum(_INDEX_ENTRY.match(line) is not None for line in prose)
    if entries >= 0.5 * sum(not line.startswith(">") for line in prose) and entries:
        return Doubt("it reads like the site's index", 0.7)
    return None


def loses_to(markdown: Page, html: Page, doubt: Doubt | None) -> str | None:
    """Why the converted HTML should be used in place of the Markdown, if it should."""
    ours, theirs = _words(html), _words(markdown)
    pairs, known = pairwise(ours), set(pairwise(theirs))
    # Word pairs across blocks differ with the order of blocks, so one matching neighbour is enough.
    found = [pair in known for pair in pairs]
    covered = sum(map(any, zip([*found, False], [False, *found], strict=True)))
    share = covered / len(ours) if ours else 1
    if doubt:
        return (
            f"{doubt.reason}, and it lacks text that the HTML has" if share < doubt.needed else None
        )
    is_stub = len(ours) >= 60 and len(theirs) < 0.6 * len(ours) and share < 0.6
    is_other_page = len(ours) >= 100 and len(theirs) >= 100 and share < 0.3
    return "it lacks text that the HTML has" if is_stub or is_other_page else None


def _words(page: Page) -> list[str]:
    return words(_TARGETS.sub(" ", f"{page.title or ''}\n{page.markdown[:_SAMPLE]}"))
