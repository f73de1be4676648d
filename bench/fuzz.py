"""Fuzz convert, the views and the URL list with atheris: python -m bench.fuzz -max_total_time=300

A finding is any exception but a PageError, or output far larger than its input. Use an uncompiled install.
"""

import sys
import tempfile
import tomllib
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["plainpage"]):
    import plainpage
    from plainpage import chunks, convert, outline, part, query
    from plainpage.bulk.inputs import urls_in
    from plainpage.service.dialects.jina_content import restyled

LABELS = [*["text/html"] * 6, "text/markdown", "text/csv", "application/json", "text/xml", None]
OPTIONS = [
    {},
    {"whole_page": True, "links": "reference"},
    {"include": "links,tables,structured", "comments": True},
]


def one(data: bytes) -> None:
    """The first byte chooses the type and the options."""
    choice, body = data[0] if data else 0, data[1:]
    with suppress(plainpage.PageError):
        urls_in(body)
    with suppress(plainpage.PageError):
        page = convert(body, "https://example.com/a", LABELS[choice % 11], **OPTIONS[choice % 3])
        assert page.length < 200_000 + 50 * len(body)
        page.markdown.encode()
        outline(page), chunks(page, 60), part(page, 60), query(page, "the rain", 100)
        restyled(page.markdown, "", "none")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as seeds:
        for number, path in enumerate(Path(__file__).parent.parent.glob("tests/cases/*/*.toml")):
            case = tomllib.loads(path.read_text())
            html = (case.get("page") or case.get("body") or "").encode()
            with suppress(plainpage.PageError):
                Path(seeds, f"{number}.html").write_bytes(bytes([number % 6]) + html)
                Path(seeds, f"{number}.md").write_bytes(b"\6" + convert(html).markdown.encode())
        atheris.Setup([*sys.argv, "-timeout=5", "-rss_limit_mb=1024", seeds], one)
        atheris.Fuzz()
