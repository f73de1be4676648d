"""Many pages: batch, map, crawl and archive."""

from plainpage.bulk.api import archive, batch, crawl, map_site
from plainpage.bulk.scope import Scope
from plainpage.bulk.summary import Summary
from plainpage.reader.pacing import Pace

map = map_site

__all__ = ["Pace", "Scope", "Summary", "archive", "batch", "crawl", "map"]
