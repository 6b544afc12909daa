"""The local copy of a project that comes from the API: one SQLite file for each address.

Rows are only appended, a page at a time. Readers see them up to `published`, which moves when a sync finishes, so a
sync that fails or is killed keeps its pages for the next one and yet leaves the project as it was.
"""

import hashlib
import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tarinoi_debugger.base.errors import InputError, file_errors
from tarinoi_debugger.base.files import data_folder
from tarinoi_debugger.sources.api.address import clean_address, project_name
from tarinoi_debugger.sources.api.errors import DamagedCopy

FORMAT_VERSION = 1

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS rows (id INTEGER PRIMARY KEY, key TEXT NOT NULL, line BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS state (
    cursor TEXT, highest_key INTEGER, published INTEGER, published_cursor TEXT, synced_at REAL, tidy_size INTEGER
);
INSERT INTO state SELECT NULL, NULL, 0, NULL, NULL, 0 WHERE NOT EXISTS (SELECT * FROM state);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_LOCK_SECONDS = 30


@dataclass
class SyncedPage:
    """`rows` are (key, line): a later row replaces an earlier one of its key. The last page has no `cursor`."""

    rows: list[tuple[str, bytes]] = field(default_factory=list)
    cursor: str | None = None
    highest_key: int | None = None


class CopyState(NamedTuple):
    cursor: str | None
    highest_key: int | None
    published: int
    synced_at: float | None
    tidy_size: int


class LocalCopy:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def state(self) -> CopyState:
        row = self._database.execute(f"SELECT {', '.join(CopyState._fields)} FROM state").fetchone()
        if row is None:
            raise sqlite3.DatabaseError("it has lost its cursor")
        return CopyState(*row)

    def lines(self) -> tuple[list[bytes], CopyState]:
        """The latest row of each document and layer, tombstones included, as of the last finished sync."""
        with self._database as database:
            database.execute("BEGIN")
            state = self.state()
            rows = database.execute("SELECT key, line FROM rows WHERE id <= ? ORDER BY id", (state.published,))
            return list(dict(rows).values()), state

    def append(self, page: SyncedPage, asked: str | None) -> bool:
        """Store a page with its cursor, in one transaction. False if another process has gone past `asked`."""
        with self._database as database:
            database.execute("BEGIN IMMEDIATE")
            state = self.state()
            if state.cursor != asked:
                return False
            database.executemany("INSERT INTO rows (key, line) VALUES (?, ?)", page.rows)
            highest = max((key for key in (state.highest_key, page.highest_key) if key is not None), default=None)
            cursor = page.cursor or (asked if highest is None else str(highest))
            database.execute("UPDATE state SET cursor = ?, highest_key = ?", (cursor, highest))
            if page.cursor is None:
                self._publish(state)
        return True

    def rewind(self) -> None:
        """Drop the pages of an unfinished sync, whose cursors turned out to be wrong."""
        with self._database as database:
            database.execute("BEGIN IMMEDIATE")
            database.execute("DELETE FROM rows WHERE id > (SELECT published FROM state)")
            database.execute("UPDATE state SET cursor = published_cursor, highest_key = NULL")

    def _publish(self, before: CopyState) -> None:
        execute = self._database.execute
        (last,) = execute("SELECT coalesce(max(id), 0) FROM rows").fetchone()
        execute("UPDATE state SET published = ?, published_cursor = cursor, synced_at = ?", (last, time.time()))
        if last == before.published:
            return
        (size,) = execute("SELECT count(*) FROM rows").fetchone()
        # Replaced rows go whenever the copy has doubled, so that tidying costs a fixed share of the work.
        if size > 2 * before.tidy_size:
            if before.tidy_size:
                size -= execute("DELETE FROM rows WHERE id NOT IN (SELECT max(id) FROM rows GROUP BY key)").rowcount
            execute("UPDATE state SET tidy_size = ?", (size,))


def copy_path(address: str) -> Path:
    name = re.sub(r"[^a-z0-9]+", "-", project_name(address).lower())[:40]
    with file_errors(Path("The data folder"), "write"):
        return data_folder("copies") / f"{name}-{hashlib.sha256(clean_address(address).encode()).hexdigest()[:16]}.db"


def remove_copy(address: str) -> None:
    path = copy_path(address)
    with file_errors(path, "remove"):
        for suffix in ("-wal", "-shm", ""):
            Path(f"{path}{suffix}").unlink(missing_ok=True)


@contextmanager
def local_copy(address: str) -> Iterator[LocalCopy]:
    path = copy_path(address)
    try:
        with closing(sqlite3.connect(path, timeout=_LOCK_SECONDS, isolation_level=None)) as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                raise InputError(
                    f"{path}: this local copy is from a newer debugger (format {version}; this one reads "
                    f"{FORMAT_VERSION}). Update the debugger, or delete the file and sync again."
                )
            if version < FORMAT_VERSION:
                with suppress(sqlite3.OperationalError):  # Another process is making the same switch.
                    database.execute("PRAGMA journal_mode = WAL")
                database.executescript(_SCHEMA)
            # A power cut may then lose the last pages, but only together with their cursor.
            database.execute("PRAGMA synchronous = NORMAL")
            yield LocalCopy(database)
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF not in _DAMAGE:
            raise InputError(f"{path}: the local copy cannot be used: {error}.") from error
        remove_copy(address)
        raise DamagedCopy(f"{path}: the local copy was damaged ({error}). The next sync rebuilds it.") from error
