"""Who wrote a page, when, in what language and for what site: first as declared, then as shown."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Final
from urllib.parse import urlsplit

from turbohtml import Element

from plainpage.conversion.extract.dates import YEAR, read_date
from plainpage.conversion.extract.declared import Declared, clean, types_of
from plainpage.conversion.layout import Block
from plainpage.conversion.repair.tree import Tree

_DATE_TAGS: Final = (
    "article:published_time datepublished og:article:published_time og:published_time "
    "citation_publication_date citation_date dc.date.issued dcterms.issued dc.date dcterms.date "
    "dcterms.created pubdate publishdate publish_date publish-date published_time publication_date "
    "parsely-pub-date sailthru.date article.published date datecreated "
    "published-date published_date article_date_original"
).split()
_AUTHOR_TAGS: Final = (
    "author article:author dc.creator dcterms.creator parsely-author sailthru.author byl"
).split()
_AUTHOR_WORDS: Final = ("author", "byline", "username")
_AUTHOR_LINKS: Final = (
    "a:is([rel~=author], [href*='/author/'], [href*='/authors/']), [itemprop~=author]"
)
_NOT_THE_AUTHOR: Final = (
    "footer:not(article *), #comments, .comments, .comment-list, blockquote, figure, "
    "[class*=testimonial i], [class*=quote i]"
)
_PUBLICATION_MARKS: Final = (
    "[itemprop~=datePublished], time:is([pubdate], [itemprop=dateCreated]), .published[datetime]"
)
_NAME_ELEMENTS: Final = "[itemprop=name], [class*=name i], a[href]"
_BY: Final = re.compile(
    r"(?:(?:written|posted|published|words|story|text|reviewed|article) )?"
    r"(?:by|von|par|por|author|autor|autorin)\b:? ?",
    re.I,
)
_AFTER_NAME: Final = re.compile(
    r" ?(?:[|•·/—–(]| - | , | (?:on|am|in|[Pp]ublished|[Uu]pdated|[Pp]osted|Last)\b"
    r"|,? (?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.? \d| \d).*"
)
_NOT_A_NAME: Final = re.compile(
    r"https?:|www\.|^\W*$|\b(?:about|more|view|all|posts|the author)\b", re.I
)
_LANGUAGE: Final = re.compile(r"[a-zA-Z]{2,3}(?:[-_][a-zA-Z0-9]{2,8}){0,3}")
_DATE_LINE: Final = re.compile(
    r"(?:(?:last|first) )?(?:published|posted|updated|modified|asked|veröffentlicht|stand)\b", re.I
)
_OF_A_MEMBER: Final = re.compile(r"Join(?:ed| Date)|Member [Ss]ince|Registered|Registriert")
_UPDATED: Final = re.compile(r"updat|modif|aktualis|review", re.I)


def site_name(declared: Declared) -> str | None:
    websites = (clean(t.get("name")) for t in declared.things if "WebSite" in types_of(t))
    publishers = (n for p in declared.linked_data("publisher") for n in declared.names(p))
    names = chain(declared.meta("og:site_name"), websites, publishers)
    return next(filter(None, chain(names, declared.meta("application-name"))), None)


def host_names(url: str | None) -> list[str]:
    """The ways in which a title may spell the site's address."""
    host = (urlsplit(url).hostname or "").removeprefix("www.") if url else ""
    return [host, *(label for label in host.split(".")[-3:-1] if len(label) > 3)] if host else []


def description(declared: Declared) -> str | None:
    stated = declared.meta("description", "og:description", "twitter:description")
    return next(filter(None, chain(stated, map(clean, declared.linked_data("description")))), None)


def language(declared: Declared) -> str | None:
    stated = chain(
        [declared.language],
        declared.meta("content-language", "og:locale", "dc.language"),
        map(clean, declared.linked_data("inLanguage")),
    )
    return next(filter(None, map(language_tag, stated)), None)


def language_tag(text: str | None) -> str | None:
    return text.strip().replace("_", "-") if text and _LANGUAGE.fullmatch(text.strip()) else None


def byline(declared: Declared, tree: Tree, nearby: list[Block]) -> str | None:
    """`nearby` are the blocks around the headline, nearest first."""
    linked = (", ".join(declared.names(value)) for value in declared.linked_data("author"))
    stated = chain(linked, [", ".join(declared.cited_authors)], declared.meta(*_AUTHOR_TAGS))
    for name in stated:
        if name and not name.startswith(("http", "@")):
            return _without_by(name) or None
    shown = chain(_marked_authors(tree), _written_bylines(nearby))
    names = (_AFTER_NAME.sub("", _without_by(text)).strip(" ,:") for text in shown)
    return next((n for n in names if 1 < len(n) <= 60 and not _NOT_A_NAME.search(n)), None)


def _without_by(text: str) -> str:
    match = _BY.match(text)
    return text[match.end() :] if match else text


def _author_elements(tree: Tree) -> Iterator[Element]:
    classes = tree.classes_with(_AUTHOR_WORDS)
    yield from [tree.by_class[name][0][0] for name in classes[:8]]
    yield from tree.body.select(_AUTHOR_LINKS)[:4]


def _marked_authors(tree: Tree) -> Iterator[str]:
    for element in _author_elements(tree):
        if element.tag in ("body", "article", "main") or len(element.text) > 3000:
            continue
        if element.closest(_NOT_THE_AUTHOR):
            continue
        inner = (e for e in element.select(_NAME_ELEMENTS) if e.text.strip())
        if text := clean(" ".join(next(inner, element).strings)):
            yield text


def _written_bylines(nearby: list[Block]) -> Iterator[str]:
    for block in nearby:
        if len(block.text) < 400 and (match := _BY.match(text := block.plain)):
            if text[match.end() : match.end() + 1].isupper() and not text.endswith("."):
                yield text


def published(
    declared: Declared, tree: Tree, nearby: list[Block], blocks: list[Block], url: str | None
) -> str | None:
    texts = chain(
        map(clean, declared.linked_data("datePublished")),
        declared.meta(*_DATE_TAGS),
        map(clean, declared.linked_data("dateCreated")),
        _marked_dates(tree, _PUBLICATION_MARKS),
        _written_dates(nearby),
        _marked_dates(tree, "time:not(aside *, footer *, .updated, [class*=modified])"),
        [urlsplit(url).path if url else None],
        map(clean, declared.linked_data("dateModified")),
        declared.meta("article:modified_time", "og:updated_time", "ms.date"),
        _dated_lines(blocks),
        _marked_dates(tree, "article time"),
    )
    written_in = language(declared)
    return next(filter(None, (read_date(text, written_in) for text in texts if text)), None)


def _marked_dates(tree: Tree, selector: str) -> Iterator[str | None]:
    if element := tree.body.select_one(selector):
        yield element.attr("datetime") or element.attr("content")
        yield clean(element.text)


def _dated_lines(blocks: list[Block]) -> Iterator[str]:
    """Further from the headline, a date counts only on a line that says what it is the date of."""
    short = (block.plain for block in blocks[:1000] if len(block.text) < 150 and "20" in block.text)
    return (line for line in short if _DATE_LINE.match(line))


def _written_dates(nearby: list[Block]) -> Iterator[str]:
    short = [b.plain for b in nearby if len(b.text) < 600 and YEAR.search(b.text)]
    lines = [text for text in short if len(text) < 140 and not _OF_A_MEMBER.search(text)]
    yield from sorted(lines, key=lambda text: _UPDATED.match(text) is not None)
