"""Document envelopes: reading them, the version gate, and the one place where the two layers merge."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any

import msgspec
from msgspec import Raw, Struct

from tarinoi_debugger.base import limits
from tarinoi_debugger.base.errors import CR_ENDINGS, InputError, Problem
from tarinoi_debugger.base.progress import Progress

COMMITTED = "tarinoi:main-project-layer"
UNCOMMITTED = "tarinoi:main-project-layer.buffer"
MANIFEST = "collection-manifest"
NEWEST_MAJOR, NEWEST_MINOR = 2, 0

_NO_PAYLOAD = Raw(b"null")
_MOST_PROBLEMS = 1000
# JavaScript writes a lone surrogate when text is cut inside an emoji. The group holds the escapes that are sound.
_ESCAPES = re.compile(rb"(\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2})|\\ud[89a-f][0-9a-f]{2}", re.IGNORECASE)


class Document(Struct, gc=False, rename={"raw": "(raw)", "file": "(file)", "line": "(line)"}):
    """The payload stays undecoded, since most cards of a large project are never looked at.

    The reader fills in `raw` (the whole envelope), `file` and `line`; their JSON names keep data from doing so.
    """

    document_id: str | None = None
    collection_id: str | None = None
    document_type: str | None = None
    payload: Raw = _NO_PAYLOAD
    layer_id: str | None = None
    identifier: str | None = None
    data_version: Any = None
    is_tombstone: Any = None
    is_archived: Any = None
    is_moved: Any = None
    cursor: Any = msgspec.UNSET
    raw: bytes = b""
    file: str = ""
    line: int = 0

    @property
    def place(self) -> str:
        return place(self.file, self.line)

    @property
    def is_cursor(self) -> bool:
        """A feed's mark between pages."""
        return self.cursor is not msgspec.UNSET and not (self.document_id or self.document_type)

    @property
    def active(self) -> bool:
        if not (self.is_tombstone or self.is_archived or self.is_moved):
            return True
        return not (flag(self.is_tombstone) or flag(self.is_archived) or flag(self.is_moved))

    def fields(self) -> dict[str, Any]:
        """The decoded payload."""
        try:
            payload = _decode_anything(self.payload)
        except (msgspec.DecodeError, RecursionError):
            return {}
        return payload if isinstance(payload, dict) else {}


class _Versioned(Struct):
    data_version: Any = None


DocumentKey = tuple[str | None, str | None]

_decode_document = msgspec.json.Decoder(Document, float_hook=float).decode
_decode_version = msgspec.json.Decoder(_Versioned).decode
_decode_anything = msgspec.json.Decoder(float_hook=float).decode


def flag(value: object) -> bool:
    return value in (True, "1") or (isinstance(value, str) and value.casefold() == "true")


def place(file: str, line: int) -> str:
    return f"{file}, line {line}" if line else file


class Documents:
    """Everything that a source holds, by layer. Within a layer, a later row replaces an earlier one.

    `tombstones_delete` is true of what comes from the API: there, the official plugins take an uncommitted
    tombstone to delete only its own row.
    """

    def __init__(self, *, tombstones_delete: bool = False) -> None:
        self.committed: dict[DocumentKey, Document] = {}
        self.uncommitted: dict[DocumentKey, Document] = {}
        self.problems: list[Problem] = []
        self.tombstones_delete = tombstones_delete
        self._layers = {None: self.committed, "": self.committed, COMMITTED: self.committed}
        self._layers[UNCOMMITTED] = self.uncommitted
        self._versions_seen = {"None", ""}
        self._unlisted = 0
        self._names: dict[str | None, str | None] = {}

    def decode(self, raw: bytes, file: str, line: int = 0) -> Document | None:
        """One envelope, or None and a listed problem."""
        try:
            if not raw.isascii():
                raw.decode()
            document = _decode_document(raw)
        except UnicodeDecodeError:
            reason = "it is not UTF-8 text"
        except RecursionError:
            reason = "it is nested too deeply"
        except msgspec.ValidationError as error:
            # A newer format may well have another envelope.
            with suppress(ValueError, msgspec.DecodeError, RecursionError):
                self.check_version(_decode_version(raw).data_version, place(file, line))
            reason = f"it is not a Tarinoi document ({error})"
        except msgspec.DecodeError as error:
            if (whole := _ESCAPES.sub(lambda escape: escape[1] or rb"\ufffd", raw)) != raw:
                self.report(
                    "Its text holds half of a character, such as a cut emoji, shown as �.", place(file, line), "warning"
                )
                return self.decode(whole, file, line)
            cause = str(error).removeprefix("JSON is malformed: ")
            reason = "it is not UTF-8 text" if b"\0" in raw else f"it is not valid JSON ({cause})"
            if b"}\r{" in raw:
                reason = CR_ENDINGS
        else:
            document.raw, document.file, document.line = raw, file, line
            # A project repeats these in every document, and one copy of each will do.
            one = self._names.setdefault
            document.collection_id = one(document.collection_id, document.collection_id)
            document.document_type = one(document.document_type, document.document_type)
            document.layer_id = one(document.layer_id, document.layer_id)
            if type(document.data_version) is str:
                document.data_version = one(document.data_version, document.data_version)
            return document
        self.report(f"This document was left out: {reason}.", place(file, line))
        return None

    def add(self, document: Document) -> None:
        if str(document.data_version) not in self._versions_seen:
            self.check_version(document.data_version, document.place)
        layer = self._layers.get(document.layer_id)
        if not document.document_id:
            if not document.is_cursor:
                self.report("This document was left out: it has no document_id.", document.place)
        elif layer is None:
            self.report(f"This document was left out: its layer, {document.layer_id}, is unknown.", document.place)
        elif memoryview(document.payload)[0] != ord("{") and document.active:
            self.report("This document was left out: its payload is not an object.", document.place)
        else:
            layer[document.document_id, document.collection_id] = document
            if len(layer) > limits.DOCUMENTS:
                raise InputError(f"{document.place}: the project is over the limit of {limits.DOCUMENTS:,} documents.")

    def report(self, message: str, where: str, severity: str = "error") -> None:
        """List a problem. A file that yields little else is not a project, and reading on would only waste time."""
        if len(self.problems) < _MOST_PROBLEMS:
            self.problems.append(Problem(message, where, severity=severity))
            return
        if not (self.committed or self.uncommitted):
            raise InputError(f"{self.problems[0]} Nothing else there is a Tarinoi document either.")
        self._unlisted += 1
        self.problems[_MOST_PROBLEMS:] = [Problem(f"…and {self._unlisted:,} more problems, up to this one.", where)]

    def merged(self, *, committed_only: bool, draft_deletions: bool) -> list[Document]:
        """The live documents: an uncommitted row stands in for the committed one, or hides it if it is inactive."""
        drafts = {} if committed_only else self.uncommitted
        if not draft_deletions and self.tombstones_delete:
            drafts = {key: draft for key, draft in drafts.items() if not flag(draft.is_tombstone)}
        rows = self.committed | drafts if drafts else self.committed
        return [document for document in rows.values() if document.active]

    def followed_by(self, rows: Iterable[bytes]) -> "Documents":
        """A copy that has these rows too. It shares the documents that they do not replace."""
        later = Documents(tombstones_delete=self.tombstones_delete)
        later.committed |= self.committed
        later.uncommitted |= self.uncommitted
        later.problems, later._versions_seen = list(self.problems), set(self._versions_seen)
        for number, row in enumerate(rows, 1):
            if document := later.decode(row, f"Edit {number}"):
                later.add(document)
        return later

    def share_bytes(self, older: "Documents", progress: Progress) -> None:
        for layer, before in ((self.committed, older.committed), (self.uncommitted, older.uncommitted)):
            for key, document in layer.items():
                progress()
                if (twin := before.get(key)) and twin.raw == document.raw:
                    document.raw, document.payload = twin.raw, twin.payload

    def committed_version(self, draft: Document) -> Document | None:
        """On the draft's own board, or else on the one that it was moved from."""
        same_place = self.committed.get((draft.document_id, draft.collection_id))
        return same_place if same_place and same_place.active else self._hidden.get(draft.document_id)

    @cached_property
    def _hidden(self) -> dict[str | None, Document]:
        """By id, the committed documents that a draft takes away."""
        taken = (self.committed.get(key) for key, draft in self.uncommitted.items() if not draft.active)
        return {document.document_id: document for document in taken if document and document.active}

    def rules_see_other_rows(self) -> bool:
        """Whether `merged` may give two rule sets different documents."""
        return self.tombstones_delete and any(flag(draft.is_tombstone) for draft in self.uncommitted.values())

    def check_version(self, data_version: object, where: str) -> None:
        """Refuse the whole load at a major version that is too new. Any other doubt is one warning."""
        version = str(data_version)
        if version in self._versions_seen:
            return
        self._versions_seen.add(version)
        match = re.fullmatch(r"\s*v?([0-9]{1,9})(?:\.([0-9]{1,9}))?(?:[.+-].*)?\s*", version, re.IGNORECASE)
        if not match:
            self.report(f"Its data version, {version[:40]}, is unreadable.", where, "warning")
        elif int(match[1]) > NEWEST_MAJOR:
            raise InputError(
                f"{where}: its data version is {version[:40]}, and this debugger reads major versions up to "
                f"{NEWEST_MAJOR}. Update the debugger."
            )
        elif (int(match[1]), int(match[2] or 0)) > (NEWEST_MAJOR, NEWEST_MINOR):
            message = f"Its data version, {version}, is newer than this debugger knows; what it adds is ignored."
            self.report(message, where, "warning")
