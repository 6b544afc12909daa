"""An engine snapshot: the SQLite file that a game build ships."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

import msgspec

from tarinoi_debugger.base import limits
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.progress import Progress
from tarinoi_debugger.formats.tarinoi.documents import MANIFEST, Document, Documents

SQLITE_HEADER = b"SQLite format 3\0"


def read_snapshot(path: Path, progress: Progress) -> Documents:
    limits.check_size(path, limits.SOURCE_BYTES)
    documents = Documents()
    try:
        with _untouched(path) as database:
            # A view could compute without end, so only a real table will do.
            rows = database.execute("SELECT lower(name) FROM sqlite_master WHERE type = 'table'")
            tables = {name for (name,) in rows}
            if "documents" not in tables:
                raise InputError(f"{path}: this database has no “documents” table, so it is no Tarinoi snapshot.")
            if "metadata" in tables:
                for row in _rows(database, "metadata"):
                    if row.get("key") == "data_version":
                        documents.check_version(row.get("value"), f"{path}, metadata")
            (total,) = database.execute("SELECT count(*) FROM documents").fetchone()
            for number, row in enumerate(_rows(database, "documents"), 1):
                _add(documents, row, f"{path}, row {number}")
                if number % 2000 == 0:
                    progress(done=number, total=total)
            if "collections" in tables:
                _add_missing_manifests(documents, _rows(database, "collections"), f"{path}, collections")
    except sqlite3.Error as error:
        raise InputError(f"{path}: this database cannot be read: {error}.") from error
    return documents


@contextmanager
def _untouched(path: Path) -> Iterator[sqlite3.Connection]:
    """Even a read-only connection leaves files beside a WAL database, and an immutable one misses its log."""
    path = path.resolve()
    log = Path(f"{path}-wal")
    with tempfile.TemporaryDirectory() as scratch:
        if log.is_file() and limits.check_size(log, limits.SOURCE_BYTES):
            shutil.copyfile(log, Path(scratch, "copy.db-wal"))
            address = _address(shutil.copyfile(path, Path(scratch, "copy.db")))
        else:
            address = f"{_address(path)}?immutable=1"
        with closing(sqlite3.connect(address, uri=True)) as database:
            database.text_factory = lambda data: data.decode(errors="replace")
            yield database


def _address(path: Path) -> str:
    """Not `as_uri`, which names a network share's server as a host. SQLite refuses those."""
    return f"file:{quote(os.fsencode(path), safe='')}"


def _rows(database: sqlite3.Connection, table: str) -> Iterator[dict[str, object]]:
    cursor = database.execute(f"SELECT * FROM {table}")
    columns = [column[0].casefold() for column in cursor.description]
    return (dict(zip(columns, row, strict=True)) for row in cursor)


def _decode(documents: Documents, row: dict[str, object], where: str) -> Document | None:
    payload = row.get("payload")
    if isinstance(payload, str | bytes):
        row["payload"] = msgspec.Raw(payload.strip() or "null")
    return documents.decode(msgspec.json.encode(row), where)


def _add(documents: Documents, row: dict[str, object], where: str) -> None:
    if document := _decode(documents, row, where):
        documents.add(document)


def _add_missing_manifests(documents: Documents, rows: Iterator[dict[str, object]], where: str) -> None:
    known = {document_id for document_id, _ in (*documents.committed, *documents.uncommitted)}
    for row in rows:
        if row.get("collection_id") not in known:
            envelope = {"document_id": row.get("collection_id"), "document_type": MANIFEST}
            stored = _decode(documents, {"payload": row.get("payload")}, where)
            payload = stored.fields() if stored else {}
            # The column often holds the label, so it names the collection only if nothing else does.
            name = payload.get("collection_name") or payload.get("identifier") or row.get("collection_name")
            columns = {"label": row.get("collection_name"), "collection_type": row.get("collection_type")}
            _add(documents, {**envelope, "identifier": name, "payload": columns | payload}, where)
