"""A document as it arrived."""

from typing import NamedTuple

from w3lib.encoding import html_to_unicode


class Document(NamedTuple):
    body: bytes
    url: str | None
    content_type: str | None

    def text(self) -> str:
        """Decoded as a browser would: BOM, header, <meta>, UTF-8 if it is valid, else a guess."""
        # The library panics at a document that ends with these five bytes.
        body = self.body + b"\n" if self.body[-5:].lower() == b"<meta" else self.body
        return html_to_unicode(self.content_type, body, url=self.url)[1]
