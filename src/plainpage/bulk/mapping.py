"""A site's URLs, found without crawling it."""

from contextlib import aclosing

from plainpage.bulk.scope import Bounds, Scope
from plainpage.bulk.sitemaps import listed_urls
from plainpage.errors import NeedsRendering, NoContent
from plainpage.options import Options
from plainpage.reader import Reader
from plainpage.reader.admission import Admission
from plainpage.urls import URL, parse_url

_LINKS = Options(whole_page=True, include=("links",))


async def site_urls(
    reader: Reader, start: URL, scope: Scope, admission: Admission, *, links: bool = True
) -> dict[str, str]:
    """Each URL, with the text of a link to it if there is one."""
    try:
        page = await reader.obtain(start, _LINKS, admission)
        start, linked = parse_url(page.final_url or start.href), page.links if links else []
    except (NeedsRendering, NoContent):
        linked = []
    bounds = Bounds(scope, start)
    found = {start.resource: ""} if links else {}
    for link in linked or ():
        if (url := bounds.page_at(link["url"])) and bounds.wants(url):
            found[url] = found.get(url) or link["text"]
    if scope.sitemap:
        async with aclosing(listed_urls(reader, start, admission, llms=links)) as listed:
            async for address in listed:
                if len(found) >= scope.max_pages:
                    break
                if (url := bounds.page_at(address)) and bounds.wants(url):
                    found.setdefault(url, "")
    return dict(list(found.items())[: scope.max_pages])
