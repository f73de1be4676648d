"""Pages that only frame a file, and where the file itself is."""

import re
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from plainpage.conversion.invisible import one_line
from plainpage.conversion.markdown.code import fence
from plainpage.page import Page
from plainpage.urls import URL, parse_url

_RULES = {
    "a GitHub file view": (
        re.compile(r"https://(?:www\.)?github\.com/([^/]+/[^/]+)/blob/(.+/[^/]+)"),
        r"https://raw.githubusercontent.com/\1/\2",
    ),
    "a GitLab file view": (
        re.compile(r"(https://gitlab\.[^/]+/.+?)/-/blob/(.+/[^/]+)"),
        r"\1/-/raw/\2",
    ),
}
_PROSE = (".txt", ".rst", ".adoc")
_PROSE_NAMES = ("readme", "license", "licence", "copying", "authors", "notice", "changelog")
_LANGUAGES = {
    "py": "python",
    "js": "javascript",
    "ts": "typescript",
    "rs": "rust",
    "rb": "ruby",
    "sh": "bash",
    "yml": "yaml",
    "h": "c",
    "cs": "csharp",
    "kt": "kotlin",
}


class RawFile(NamedTuple):
    rule: str
    url: URL


def raw_file(url: URL) -> RawFile | None:
    for rule, (pattern, template) in _RULES.items():
        if match := pattern.fullmatch(url.origin + url.path):
            return RawFile(rule, parse_url(match.expand(template)))
    return None


def as_listing(page: Page, url: URL) -> Page:
    """A text file's Page, under the file's name, and fenced if it is code."""
    path = PurePosixPath(unquote(url.path))
    titled = replace(page, title=one_line(path.name))
    if path.suffix.lower() in _PROSE or path.name.lower() in _PROSE_NAMES:
        return titled
    suffix = path.suffix[1:].lower() or path.name.lower()
    language = _LANGUAGES.get(suffix, suffix) if suffix.isascii() and suffix.isalnum() else ""
    return titled.with_markdown(fence(page.markdown.rstrip("\r\n"), language))
