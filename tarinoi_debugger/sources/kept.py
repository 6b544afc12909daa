"""A project as it was read, in one file of our own, to be compared with later."""

from pathlib import Path
from typing import Literal

import msgspec

from tarinoi_debugger.base.errors import InputError, Problem, file_errors
from tarinoi_debugger.base.files import write_atomically
from tarinoi_debugger.base.progress import Progress, no_progress
from tarinoi_debugger.formats.playbook.reader import read_playbook
from tarinoi_debugger.formats.playbook.story import PlaybookProject
from tarinoi_debugger.formats.tarinoi.documents import Documents
from tarinoi_debugger.formats.tarinoi.project import TarinoiProject
from tarinoi_debugger.story.story import Project


class _Row(msgspec.Struct, array_like=True, gc=False):
    """A checkout gives some documents their ids and type by where they lie."""

    raw: bytes
    file: str
    line: int
    document_id: str | None
    collection_id: str | None
    document_type: str | None


class _Kept(msgspec.Struct):
    version: Literal[1]
    playbook: bytes = b""
    title: str = ""
    tombstones_delete: bool = False
    rows: list[_Row] = []
    problems: list[Problem] = []


def write_kept(path: Path, project: Project, progress: Progress = no_progress) -> None:
    if isinstance(project, PlaybookProject):
        kept = _Kept(1, playbook=msgspec.json.encode(project.playbook))
    else:
        assert isinstance(project, TarinoiProject)
        documents = project.documents
        kept = _Kept(1, b"", project.title, documents.tombstones_delete, problems=documents.problems)
        for e in (*documents.committed.values(), *documents.uncommitted.values()):
            progress()
            kept.rows.append(_Row(bytes(e.raw), e.file, e.line, e.document_id, e.collection_id, e.document_type))
    write_atomically(path, msgspec.msgpack.encode(kept), make_folder=True)


def read_kept(path: Path, progress: Progress = no_progress) -> Project:
    try:
        with file_errors(path):
            kept = msgspec.msgpack.decode(path.read_bytes(), type=_Kept)
    except msgspec.DecodeError:
        raise InputError(f"{path}: this copy is damaged, or a newer debugger wrote it.") from None
    if kept.playbook:
        return PlaybookProject(read_playbook(kept.playbook, str(path)))
    documents = Documents(tombstones_delete=kept.tombstones_delete)
    for row in kept.rows:
        progress()
        if each := documents.decode(row.raw, row.file, row.line):
            each.document_id, each.collection_id = row.document_id, row.collection_id
            each.document_type = row.document_type
            documents.add(each)
    documents.problems = kept.problems
    return TarinoiProject(kept.title, documents)
