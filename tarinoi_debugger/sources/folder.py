"""A Git checkout, or any folder in its layout."""

import json
import os
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import msgspec

from tarinoi_debugger.base import limits
from tarinoi_debugger.base.conflicts import CONFLICT, CURE, conflict_line, one_side
from tarinoi_debugger.base.errors import InputError, file_errors
from tarinoi_debugger.base.progress import Progress
from tarinoi_debugger.formats.tarinoi.documents import MANIFEST, Documents, place
from tarinoi_debugger.story.phrases import count

_BUCKET = re.compile(r"b-\d+\.json", re.IGNORECASE)
_MEMBER = re.compile(r'"([\w-]+)"\s*:\s*(?=\{)')
_SECTIONS = {"boards", "entities", "variables", "functions", "lists", "templates", "folders"}
_DEEPEST_ROOT = 6
_MOST_FOLDERS_SEARCHED = 20_000
_MOST_SALVAGE_FAILURES = 200

_decode_bucket = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


class SeveralProjects(InputError):
    """The checkout holds several projects or branches. Opening any one of `choices` works."""

    def __init__(self, checkout: Path, choices: list[Path]) -> None:
        listing = "".join(f"\n  {choice}" for choice in choices)
        super().__init__(f"{checkout}: it holds several projects or branches. Open one of these:{listing}")
        self.checkout = checkout
        self.choices = choices


def is_checkout_file(path: Path) -> bool:
    name = path.name.casefold()
    is_index = name == "manifest.json" and path.with_name("collection.json").is_file()
    return is_index or holds_documents(name)


def holds_documents(name: str) -> bool:
    return name.casefold() == "collection.json" or bool(_BUCKET.fullmatch(name))


def find_root(path: Path) -> tuple[Path, str]:
    """The folder that holds `boards`, at, below or just above the path, and a title for the project."""
    path = path.resolve()
    roots = sorted(root for root, is_root in islice(_search(path), _MOST_FOLDERS_SEARCHED) if is_root)
    if len(roots) > 1:
        raise SeveralProjects(path, roots)
    if roots:
        return roots[0], path.name
    for inside in (path, *path.parents[:2]):
        if inside.name.casefold() in _SECTIONS and any(map(_is_boards, inside.parent.iterdir())):
            return inside.parent, inside.parent.name
    raise InputError(
        f"{path}: there is no Tarinoi project here. A project has a folder named “boards”, which holds its cards."
    )


def _search(top: Path) -> Iterator[tuple[Path, bool]]:
    for name, folders, _ in os.walk(top):
        folder = Path(name)
        is_root = any(_is_boards(folder / child) for child in folders)
        too_deep = len(folder.parts) - len(top.parts) >= _DEEPEST_ROOT
        folders[:] = [] if is_root or too_deep else [child for child in folders if not child.startswith(".")]
        yield folder, is_root


def _is_boards(folder: Path) -> bool:
    """A game's repository may well have another folder of that name, for its art."""
    return folder.name.casefold() == "boards" and any(holds_documents(file.name) for file in folder.glob("*/*"))


def read_folder(root: Path, progress: Progress) -> Documents:
    """Like the official importer, this reads every bucket and never `manifest.json`, whose shape is unpublished."""
    documents, files = Documents(), []

    def report_unreadable(error: OSError) -> None:
        documents.report(f"This folder cannot be read: {error.strerror}.", error.filename)

    for folder, children, names in os.walk(root, onerror=report_unreadable):
        children[:] = sorted(child for child in children if not child.startswith("."))
        files += [Path(folder, name) for name in sorted(names) if holds_documents(name)]
    return read_files(str(root), files, _content, documents, progress)


def _content(path: Path) -> bytes:
    limits.check_size(path, limits.FILE_BYTES)
    with file_errors(path):
        return path.read_bytes()


def read_files(
    root: str, files: Sequence[Path], content_of: Callable[[Path], bytes], documents: Documents, progress: Progress
) -> Documents:
    """Add a checkout's files to the documents, wherever they are kept."""
    size = 0
    for done, path in enumerate(files):
        try:
            content = content_of(path).removeprefix(BOM_UTF8)
        except InputError as error:
            documents.report(str(error), "")
            continue
        size += len(content)
        if size > limits.SOURCE_BYTES:
            raise InputError(f"{root}: it is over the limit of {limits.SOURCE_BYTES // limits.MEGABYTE:,} MB.")
        if _BUCKET.fullmatch(path.name):
            _read_bucket(content, path, documents)
        else:
            _read_collection(content, path, documents)
        if done % 100 == 0:
            progress(done=done, total=len(files))
    return documents


def _read_collection(content: bytes, path: Path, documents: Documents) -> None:
    content = _past_conflict(content, str(path), documents) or content
    if document := documents.decode(content, str(path), _syntax_error_line(content) or 1):
        document.document_id = document.document_id or path.parent.name
        document.document_type = MANIFEST
        documents.add(document)


def _read_bucket(content: bytes, path: Path, documents: Documents) -> None:
    name, collection = str(path), path.parent.name
    try:
        members = {key: bytes(raw) for key, raw in _decode_bucket(content).items()}
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        if later := _past_conflict(content, name, documents):
            members = dict(_salvage(one_side(content, later=False))) | dict(_salvage(later))
            content = later
        else:
            members = dict(_salvage(content))
            message = f"{_damage(content, error)}, and {count(len(members), 'document')} could be read from it."
            documents.report(message, place(name, _syntax_error_line(content) or 1))
    position, line = 0, 1
    for key, raw in members.items():
        start = max(position, content.find(raw, position))
        position, line = start, line + content.count(b"\n", position, start)
        if document := documents.decode(raw, name, line):
            document.document_id = document.document_id or key
            document.collection_id = document.collection_id or collection
            documents.add(document)


def _past_conflict(content: bytes, name: str, documents: Documents) -> bytes | None:
    """Report a conflict, and give its later side: a card left out for it would set off false alarms all around."""
    if (line := conflict_line(content)) is None:
        return None
    documents.report(f"This file has {CONFLICT}. {CURE}", place(name, line))
    return one_side(content, later=True)


def _damage(content: bytes, error: Exception) -> str:
    if b"\0" in content or isinstance(error, UnicodeDecodeError):
        return "This file is not UTF-8 text"
    if isinstance(error, RecursionError):
        return "This file is nested too deeply"
    if isinstance(error, msgspec.ValidationError):
        return "This file is not an object of documents by id"
    return "This file is not valid JSON"


def _salvage(content: bytes) -> Iterator[tuple[str, bytes]]:
    """The documents that are whole in a bucket that is not."""
    text = content.decode(errors="surrogateescape")
    decoder, position, failures = json.JSONDecoder(), 0, 0
    while failures < _MOST_SALVAGE_FAILURES and (member := _MEMBER.search(text, position)):
        position = member.end()
        try:
            value, position = decoder.raw_decode(text, position)
        except (ValueError, RecursionError):
            failures += 1
            continue
        if "payload" in value:
            yield member[1], text[member.end() : position].encode(errors="surrogateescape")


def _syntax_error_line(content: bytes) -> int | None:
    with suppress(ValueError, RecursionError):
        try:
            json.loads(content)
        except json.JSONDecodeError as error:
            return error.lineno
    return None
