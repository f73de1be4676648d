"""A LlamaIndex reader that gives pages as chunks. Needs llama-index-core.

python examples/llamaindex_reader.py https://example.com/manual
"""

import sys
from collections.abc import Iterator

from llama_index.core import Document
from llama_index.core.readers.base import BaseReader

import plainpage


class PlainpageReader(BaseReader):
    def lazy_load_data(self, urls: list[str], max_tokens: int = 500) -> Iterator[Document]:
        for url in urls:
            page = plainpage.read(url)
            for chunk in plainpage.chunks(page, max_tokens):
                metadata = {
                    "url": chunk.url,
                    "title": page.title,
                    "headings": " > ".join(chunk.headings),
                }
                yield Document(id_=chunk.id, text=chunk.markdown, metadata=metadata)


if __name__ == "__main__":
    for document in PlainpageReader().load_data(sys.argv[1:]):
        print(document.id_, document.metadata)
