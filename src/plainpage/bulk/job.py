"""A job's state, in SQLite. Pages are stored here first, and output is written from here.

Each page is one transaction, so after a kill at any moment none is lost and none is doubled.
"""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from plainpage.bulk.summary import Summary
from plainpage.errors import InvalidOption, PageError
from plainpage.net.client import Revalidation
from plainpage.page import Page
from plainpage.reader.pacing import is_transient

FORMAT = 1
_SCHEMA = f"""
BEGIN;
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE pages (
    input TEXT NOT NULL UNIQUE,
    depth INTEGER NOT NULL,
    shape TEXT,
    outcome TEXT,          -- NULL while it waits its turn in this run
    error TEXT,
    transient INTEGER NOT NULL DEFAULT 0,
    position INTEGER,      -- the order in which pages were first stored
    digest TEXT,           -- NULL unless a page is stored
    content TEXT,
    copy_of TEXT,          -- for a duplicate, the content that another row has
    final_url TEXT,
    revalidation TEXT,
    path TEXT UNIQUE
);
CREATE INDEX waiting ON pages (depth) WHERE outcome IS NULL;
CREATE INDEX shapes ON pages (shape) WHERE shape IS NOT NULL;
CREATE INDEX positions ON pages (position);
CREATE INDEX contents ON pages (content) WHERE content IS NOT NULL;
CREATE INDEX final_urls ON pages (final_url) WHERE final_url IS NOT NULL;
CREATE TABLE records (position INTEGER PRIMARY KEY AUTOINCREMENT, page BLOB NOT NULL);
CREATE TABLE files (path TEXT NOT NULL, digest TEXT NOT NULL, PRIMARY KEY (path, digest));
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class Task(NamedTuple):
    input: str
    depth: int
    digest: str | None
    revalidation: Revalidation | None


class Stored(NamedTuple):
    input: str
    page: Page
    position: int


class Job:
    def __init__(self, path: Path) -> None:
        self.name = path.name
        try:
            self.db = sqlite3.connect(path, timeout=0)
            for pragma in (
                "locking_mode = EXCLUSIVE",
                "journal_mode = WAL",
                "synchronous = NORMAL",
            ):
                self.db.execute(f"PRAGMA {pragma}")
            version = self._one("PRAGMA user_version")
            if version == 0:
                self.db.executescript(_SCHEMA)
        except sqlite3.Error as error:
            raise InvalidOption(
                f"The job's state in {path} cannot be opened ({error}). Is another run using it?"
            ) from None
        if version > FORMAT:
            self.close()
            raise InvalidOption(
                f"{path} was written by a newer plainpage. Upgrade to go on with it."
            )

    def close(self) -> None:
        self.db.close()

    def _one(self, query: str, *values: Any) -> Any:
        row = self.db.execute(query, values).fetchone()
        return row[0] if row else None

    def fact(self, name: str) -> Any:
        return json.loads(self._one("SELECT value FROM facts WHERE name = ?", name) or "null")

    def note(self, **facts: Any) -> None:
        with self.db:
            self.db.executemany(
                "REPLACE INTO facts VALUES (?, ?)", [(n, json.dumps(v)) for n, v in facts.items()]
            )

    def begin(self, recipe: str) -> None:
        """Resume a run that was cut short, or else start one that asks after every page again."""
        if self.fact("recipe") != recipe:  # Other options make other pages of the same responses.
            self.db.execute("UPDATE pages SET revalidation = NULL")
        if self.fact("running") and self.fact("recipe") == recipe:
            self.db.execute("UPDATE pages SET outcome = NULL WHERE transient")
        else:
            self.db.execute(
                "UPDATE pages SET outcome = NULL, error = NULL, transient = 0 WHERE outcome != 'endless'"
            )
            self.db.execute("DELETE FROM facts WHERE name = 'seeded'")
        self.note(recipe=recipe, running=True)

    def add(self, inputs: Iterable[tuple[str, str | None]], depth: int) -> None:
        """Each input comes with its shape. It is saved with whatever is next recorded."""
        rows = ((name, depth, shape) for name, shape in inputs)
        self.db.executemany(
            "INSERT OR IGNORE INTO pages (input, depth, shape) VALUES (?, ?, ?)", rows
        )

    def list_only(self, names: Iterable[str]) -> None:
        """Pages of an earlier list stay stored, in case they return, but are not read or written."""
        self.db.execute("CREATE TEMP TABLE listed (input TEXT UNIQUE)")
        self.db.executemany("INSERT OR IGNORE INTO listed VALUES (?)", ((name,) for name in names))
        if not self._one("SELECT 1 FROM listed"):
            raise InvalidOption("The list has no URL in it. Put one on each line.")
        self.db.executescript("""
            BEGIN;
            INSERT OR IGNORE INTO pages (input, depth) SELECT input, 0 FROM listed ORDER BY rowid;
            UPDATE pages SET outcome = NULL WHERE outcome = 'unlisted';
            UPDATE pages SET outcome = 'unlisted', error = NULL, transient = 0 WHERE input NOT IN listed;
            COMMIT;
        """)

    def give_up(self, name: str) -> None:
        """For a URL that looks like one of an endless family."""
        self.db.execute(
            "UPDATE pages SET outcome = 'endless', shape = NULL WHERE input = ?", (name,)
        )

    def knows(self, name: str) -> bool:
        return bool(self._one("SELECT 1 FROM pages WHERE input = ?", name))

    def count(self, where: str = "1", *values: Any) -> int:
        return int(self._one(f"SELECT count(*) FROM pages WHERE {where}", *values))

    def waiting(self, most: int, room: int) -> list[Task]:
        """From the least depth. At most `room` of them are pages that are not yet stored."""
        where = "outcome IS NULL" + " AND digest IS NOT NULL" * (room <= 0)
        depth = self._one(f"SELECT min(depth) FROM pages WHERE {where}")
        rows = self.db.execute(
            f"SELECT input, depth, digest, revalidation FROM pages WHERE {where} AND depth = ? LIMIT ?",
            (depth, min(most, room) if room > 0 else most),
        )
        return [
            Task(name, depth, digest, asks and Revalidation(*json.loads(asks)))
            for name, depth, digest, asks in rows
        ]

    def has_copy(self, content: str, name: str) -> bool:
        return bool(
            self._one("SELECT 1 FROM pages WHERE content = ? AND input != ?", content, name)
        )

    def store(
        self, task: Task, page: Page, revalidation: Revalidation | None, content: str | None
    ) -> None:
        digest = f"{page.provenance.sha256} {page.title}"
        outcome = (
            "new" if task.digest is None else "unchanged" if digest == task.digest else "changed"
        )
        record = zlib.compress(json.dumps(page.to_record()).encode(), 1)
        with self.db:
            position = self._one("SELECT position FROM pages WHERE input = ?", task.input)
            position = self.db.execute(
                "REPLACE INTO records VALUES (?, ?)", (position, record)
            ).lastrowid
            self.db.execute(
                "UPDATE pages SET outcome = ?, error = NULL, transient = 0, position = ?, digest = ?, "
                "content = ?, final_url = ?, revalidation = ? WHERE input = ?",
                (
                    outcome,
                    position,
                    digest,
                    content,
                    (page.final_url or "").partition("#")[0] or None,
                    revalidation and json.dumps(revalidation),
                    task.input,
                ),
            )

    def settle(
        self,
        task: Task,
        outcome: str,
        error: PageError | None = None,
        *,
        copy_of: str | None = None,
        forget: bool = False,
    ) -> None:
        """Record an outcome that brings no page. With `forget`, the one that is stored goes."""
        with self.db:
            if forget:
                position = self._one("SELECT position FROM pages WHERE input = ?", task.input)
                self.db.execute("DELETE FROM records WHERE position = ?", (position,))
                self.db.execute(
                    "UPDATE pages SET position = NULL, digest = NULL, content = NULL, copy_of = ?, "
                    "revalidation = NULL WHERE input = ?",
                    (copy_of, task.input),
                )
            self.db.execute(
                "UPDATE pages SET outcome = ?, error = ?, transient = ? WHERE input = ?",
                (
                    outcome,
                    error and json.dumps(error.to_dict()),
                    bool(error and is_transient(error)),
                    task.input,
                ),
            )

    def pages(self, after: int = 0) -> Iterator[Stored]:
        query = (
            "SELECT input, page, position FROM records CROSS JOIN pages USING (position) "
            "WHERE position > ? AND outcome IS NOT 'unlisted' ORDER BY position"
        )
        for name, record, position in self.db.execute(query, (after,)):
            yield Stored(name, Page.from_record(json.loads(zlib.decompress(record))), position)

    def errors(self) -> Iterator[tuple[str, str, dict[str, Any]]]:
        """The input, its outcome and its error."""
        for name, outcome, error in self.db.execute(
            "SELECT input, outcome, error FROM pages WHERE error IS NOT NULL"
        ):
            yield name, outcome, json.loads(error)

    def summary(self) -> Summary:
        summary = Summary()
        for name, outcome, text in self.db.execute("SELECT input, outcome, error FROM pages"):
            error = json.loads(text or "{}")
            summary.add(
                outcome or "not_reached", name, error.get("error", ""), error.get("message", "")
            )
        return summary
