"""RSS and Atom, as a list of entries."""

import re
from contextlib import suppress
from dataclasses import replace
from email.utils import parsedate_to_datetime
from html import escape

from turbohtml.extract import Entry, feed

from plainpage.conversion.documents.draft import Draft
from plainpage.conversion.extract.dates import read_date
from plainpage.conversion.extract.declared import clean
from plainpage.conversion.fragment import write_fragment
from plainpage.conversion.limits import check_limits
from plainpage.options import Options

_FEED = re.compile(r"<(?:rss|feed|rdf:RDF)[\s>]")


def read_feed(text: str, url: str | None, options: Options) -> Draft | None:
    if not _FEED.search(text, 0, 4000):
        return None
    check_limits(text, text.encode())
    found = feed(text)
    if found is None or not found.entries:
        return None
    # Each entry is parsed apart, so that one's unclosed tag cannot swallow the next.
    entries = (
        write_fragment(
            _as_html(entry),
            url,
            replace(options, links="inline") if options.links == "reference" else options,
        )
        for entry in found.entries
    )
    return Draft("\n\n".join(filter(None, entries)), clean(found.title), clean(found.description))


def _as_html(entry: Entry) -> str:
    title = escape(clean(entry.title) or "Untitled")
    heading = f'<a href="{escape(entry.link)}">{title}</a>' if entry.link else title
    facts = " · ".join(
        filter(None, (_date(entry.published or entry.updated or ""), clean(entry.author)))
    )
    body = entry.content if isinstance(entry.content, str) else entry.summary
    return f"<h2>{heading}</h2><p>{escape(facts)}</p><div>{body or ''}</div>"


def _date(text: str) -> str | None:
    with suppress(ValueError, TypeError, OverflowError):
        return parsedate_to_datetime(text).date().isoformat()
    return read_date(text)
