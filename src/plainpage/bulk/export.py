"""Write a job's pages out. It can be done again at any time, and replaces only what we wrote."""

import hashlib
import json
import os
import posixpath
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from plainpage.bulk.job import Job
from plainpage.bulk.summary import Summary
from plainpage.escaping import escape_text
from plainpage.page import Page
from plainpage.text import front_matter_of, with_title
from plainpage.views import chunks

_UNSAFE = re.compile(r"[^\w.-]+|^\.|\.$")
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)")
_PAGE_SUFFIX = re.compile(r"\.(?:html?|php|aspx?|md)$")
_LONGEST_NAME, _MOST_FOLDERS = 48, 12
# Code is matched only to be passed over.
_LINK = re.compile(
    r"^[ >\d.-]*(`{3,})[^`\n]*\n.*?^[ >]*\1|\\.|`[^`\n]*`|(?:\]\(|^\[\d+\]: )(https?://(?:[^\s()]|\([^\s()]*\))+)",
    re.M | re.S,
)


def page_row(name: str, page: Page, chunk_tokens: int | None) -> dict[str, Any]:
    row = {"input": name, **page.to_dict()}
    if chunk_tokens:
        row["chunks"] = [chunk.to_dict() for chunk in chunks(page, chunk_tokens)]
    return row


def json_lines(job: Job, chunk_tokens: int | None = None) -> Iterator[str]:
    """One row for each input: its page, or else its error."""
    for name, page, _ in job.pages():
        yield json.dumps(page_row(name, page, chunk_tokens), ensure_ascii=False) + "\n"
    for name, _, error in job.errors():
        if job.count("input = ? AND digest IS NULL", name):
            yield json.dumps({"input": name, **error}, ensure_ascii=False) + "\n"


def file_name(name: str, with_host: bool) -> str:
    """Lower-case, so that it means the same file on any file system, and never leaving its folder."""
    url = urlsplit(name) if "://" in name else None
    path = (
        unquote(url.path) + (f"-{unquote(url.query)}".replace("/", "-") if url.query else "")
        if url
        else name
    )
    *folders, last = [
        url.netloc if url and with_host else "",
        *unicodedata.normalize("NFKC", path).casefold().split("/"),
    ]
    parts = [
        _UNSAFE.sub("_", part[:_LONGEST_NAME])
        for part in (*filter(None, folders[:_MOST_FOLDERS]), _PAGE_SUFFIX.sub("", last) or "index")
    ]
    # No folder may take a name that a file could want.
    parts = [
        f"_{part}_" if _DEVICE.match(part) or part.endswith((".md", ".txt")) else part
        for part in parts
    ]
    return "/".join(parts) + ".md"


class Files:
    def __init__(self, job: Job, root: Path, summary: Summary) -> None:
        self._job, self._db, self._root, self._summary = job, job.db, root.resolve(), summary

    def is_free(self, name: str) -> bool:
        """Whether nothing is there, or only what we wrote."""
        path = self._root / name
        if not path.parent.resolve().is_relative_to(self._root) or path.is_symlink():
            return False
        if not path.is_file():
            return not path.exists() and not any(map(Path.is_file, path.parents))
        with path.open("rb") as file:
            found = (name, hashlib.file_digest(file, "sha256").hexdigest())
        return bool(
            self._db.execute("SELECT 1 FROM files WHERE path = ? AND digest = ?", found).fetchone()
        )

    def write(self, name: str, texts: Iterable[str]) -> None:
        if not self.is_free(name):
            self._summary.add(
                "not_written",
                name,
                "file_is_yours",
                "A file of yours is in the way, and was left as it is.",
            )
            return
        path, digest = self._root / name, hashlib.sha256()
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = (
            self._root / f".plainpage-{hashlib.sha256(self._job.name.encode()).hexdigest()[:8]}.tmp"
        )
        with draft.open("wb") as file:
            for text in texts:
                file.write(data := text.encode())
                digest.update(data)
        # Noted before it is in place, so that a kill in between cannot make it look like the user's.
        with self._db:
            self._db.execute(
                "INSERT OR IGNORE INTO files VALUES (?, ?)", (name, digest.hexdigest())
            )
        os.replace(draft, path)  # noqa: PTH105

    def write_pages(self, with_host: bool) -> None:
        self._name_pages(with_host)
        local = lru_cache(10_000)(self._path_of)
        for stored in self._job.pages():
            name = local(stored.input) or ""

            def relink(match: re.Match[str], folder: str = posixpath.dirname(name) or ".") -> str:
                address, mark, fragment = (match[2] or "").partition("#")
                if not address or (target := local(address)) is None:
                    return match[0]
                return (
                    match[0][: -len(match[2])]
                    + quote(posixpath.relpath(target, folder))
                    + mark
                    + fragment
                )

            page = (
                stored.page.with_markdown(_LINK.sub(relink, stored.page.markdown))
                if stored.page.provenance.method != "as_is"
                else stored.page
            )
            self.write(name, [front_matter_of(page), with_title(page)])
            self._summary.reasons.update(f"warned_of_{warning.code}" for warning in page.warnings)
        for (name,) in self._db.execute(
            "SELECT path FROM pages WHERE path IS NOT NULL AND outcome = 'gone'"
        ).fetchall():
            if self.is_free(name):
                (self._root / name).unlink(missing_ok=True)

    def write_llms(self, title: str) -> None:
        def entries() -> Iterator[str]:
            yield f"# {escape_text(title)}\n\n## Pages\n\n"
            for name, page, _ in self._job.pages():
                note = f": {escape_text(page.description)}" if page.description else ""
                yield f"- [{escape_text(page.title or name)}]({quote(self._path_of(name) or '')}){note}\n"

        self.write("llms.txt", entries())
        self.write(
            "llms-full.txt",
            (f"{front_matter_of(s.page)}{with_title(s.page)}\n" for s in self._job.pages()),
        )

    def _name_pages(self, with_host: bool) -> None:
        unnamed = self._db.execute(
            "SELECT input FROM pages WHERE digest IS NOT NULL AND path IS NULL"
        ).fetchall()
        with self._db:
            for (source,) in unnamed:
                name = file_name(source, with_host)
                mark = hashlib.sha256(source.encode()).hexdigest()[:12]
                names = (name, f"{name[:-3]}-{mark}.md", f"{mark}.md")
                chosen = next(
                    (n for n in names if not self._job.count("path = ?", n) and self.is_free(n)),
                    names[-1],
                )
                self._db.execute("UPDATE pages SET path = ? WHERE input = ?", (chosen, source))

    def _path_of(self, address: str) -> str | None:
        """The file for a URL: its own, that of a page that redirects to it, or its duplicate's."""
        row = self._db.execute(
            "SELECT path FROM pages WHERE digest IS NOT NULL AND input = ?1 "
            "UNION ALL SELECT path FROM pages WHERE digest IS NOT NULL AND final_url = ?1 "
            "UNION ALL SELECT path FROM pages WHERE content = (SELECT copy_of FROM pages WHERE input = ?1)",
            (address,),
        ).fetchone()
        return row[0] if row else None
