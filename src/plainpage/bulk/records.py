"""One archived response as one row. This runs in a worker."""

import json
from dataclasses import replace
from typing import NamedTuple

from plainpage.conversion.document import Document, convert_document
from plainpage.options import Options
from plainpage.page import PageWarning

_CUT = PageWarning("truncated_record", "The archive holds only the start of this page.")


class Record(NamedTuple):
    input: str
    id: str | None
    date: str | None
    truncated: bool
    document: Document

    @property
    def heading(self) -> dict[str, str | None]:
        return {"input": self.input, "recordId": self.id}


def row_of(record: Record, options: Options) -> bytes:
    page = convert_document(record.document, options)
    page = replace(
        page,
        truncated=record.truncated,
        provenance=replace(page.provenance, fetched_at=record.date),
    )
    row = record.heading | (page.warned(_CUT) if record.truncated else page).to_dict()
    return json.dumps(row, ensure_ascii=False).encode()
