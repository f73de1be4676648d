"""A document as it arrived."""

from typing import NamedTuple

from w3lib.encoding import html_to_unicode


class Document(NamedTuple):
    body: bytes
    url: str | None
    content_type: str | None

    def text(self) -> str:
        """Decoded as a browser would: BOM, header, <meta>, UTF-8 if it is valid, else a guess."""
        return html_to_unicode(self.content_type, self.body, url=self.url)[1]
