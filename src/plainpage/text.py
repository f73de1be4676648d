"""A Page as one Markdown document."""

import json
import re

from plainpage.escaping import escape_text, heading_line
from plainpage.page import Page

# Printable in JSON, but line breaks or forbidden characters in YAML.
_NOT_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufffe\uffff]")


def with_title(page: Page) -> str:
    parts = [heading_line(1, escape_text(page.title)) if page.title else "", page.markdown]
    text = "\n\n".join(filter(None, parts))
    return text if text.endswith("\n") else text + "\n"


def front_matter_of(page: Page) -> str:
    values = {
        "title": page.title,
        "url": page.final_url,
        "byline": page.byline,
        "published": page.published,
        "language": page.language,
        "description": page.description,
        "siteName": page.site_name,
        "method": page.provenance.method,
        "fetchedAt": page.provenance.fetched_at,
        "warnings": ", ".join(warning.code for warning in page.warnings),
    }
    lines = "".join(f"{key}: {_quoted(value)}\n" for key, value in values.items() if value)
    return f"---\n{lines}---\n\n"


def _quoted(value: str) -> str:
    """A JSON string is a YAML string."""
    return _NOT_YAML.sub(lambda m: f"\\u{ord(m[0]):04x}", json.dumps(value, ensure_ascii=False))
