"""A LangChain loader that gives pages as chunks. Needs langchain-core.

python examples/langchain_loader.py https://example.com/manual
"""

import sys
from collections.abc import Iterator

from langchain_core.document_loaders import BaseLoader
from langchain_core.documents import Document

import plainpage


class PlainpageLoader(BaseLoader):
    def __init__(self, urls: list[str], max_tokens: int = 500) -> None:
        self.urls, self.max_tokens = urls, max_tokens

    def lazy_load(self) -> Iterator[Document]:
        for url in self.urls:
            page = plainpage.read(url)
            for chunk in plainpage.chunks(page, self.max_tokens):
                metadata = {
                    "source": chunk.url,
                    "title": page.title,
                    "headings": " > ".join(chunk.headings),
                }
                yield Document(chunk.markdown, id=chunk.id, metadata=metadata)


if __name__ == "__main__":
    for document in PlainpageLoader(sys.argv[1:]).load():
        print(document.id, document.metadata)
