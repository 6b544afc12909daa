"""The same documents as each kind of source."""

import json
import sqlite3
from collections import defaultdict
from contextlib import closing

COLUMNS = ("document_id", "collection_id", "document_type", "layer_id", "identifier")
FLAGS = ("is_tombstone", "is_archived", "is_moved")
SECTIONS = {"c-cast": "entities", "c-v": "variables", "c-game": "functions", "c-lists": "lists"}


def as_feed(path, documents):
    path.write_text("".join(json.dumps(each, ensure_ascii=False) + "\n" for each in documents), encoding="utf-8")
    return path


def as_folder(root, documents):
    files = defaultdict(dict)
    for each in documents:
        if each["document_type"] == "collection-manifest":
            files[each["document_id"], "collection.json"] = each
        else:
            files[each["collection_id"], "b-000.json"][each["document_id"]] = each
    for (collection, name), content in files.items():
        path = root / SECTIONS.get(collection, "boards") / collection / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(content, indent=2, ensure_ascii=False), encoding="utf-8")
    return root


def fill(database, documents):
    database.execute("PRAGMA journal_mode=WAL")
    with database:
        database.execute(f"CREATE TABLE IF NOT EXISTS documents ({', '.join(COLUMNS + FLAGS)}, payload)")
        rows = [
            [*map(d.get, COLUMNS), *(d.get(flag, 0) for flag in FLAGS), json.dumps(d["payload"])] for d in documents
        ]
        database.executemany("INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def as_snapshot(path, documents, script=""):
    with closing(sqlite3.connect(path)) as database:
        fill(database, documents)
        database.executescript(script)
    return path
