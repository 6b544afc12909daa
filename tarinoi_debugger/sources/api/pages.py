"""One answer of the API, read as it arrives and checked before any of it is stored."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import msgspec

from tarinoi_debugger.base import limits
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.formats.tarinoi.documents import COMMITTED, Documents
from tarinoi_debugger.sources.api.local_copy import SyncedPage

CUT_OFF = "the server's answer was cut off in the middle of a page. Sync again to go on from there."
WEB_PAGE = (
    "the answer was a web page (HTML), not documents. A proxy, or a network's sign-in page, may be in the way; "
    "or this is not the documents address."
)
# A shorter token is a test's or a slip, and may well be a word of the dialogue.
_SHORTEST_HIDDEN = 12
_LARGEST_KEY = 2**63


class _Envelope(msgspec.Struct, gc=False):
    """Any JSON object fits, so that a row of the wrong shape is kept, and reported when the copy is opened."""

    document_id: Any = None
    collection_id: Any = None
    layer_id: Any = None
    data_version: Any = None
    update_key: Any = None
    cursor: Any = msgspec.UNSET


_decode = msgspec.json.Decoder(_Envelope, float_hook=float).decode


def read_page(chunks: Iterable[bytes], address: str, token: str, page: SyncedPage) -> None:
    """Fill `page`, which the caller may count meanwhile."""
    gate, version, rows = Documents(), None, page.rows
    recognized, whole = False, True
    for line in _lines(chunks, address, token):
        try:
            envelope = _decode(line)
        except (msgspec.DecodeError, ValueError, RecursionError):
            if not recognized and line.lstrip().startswith(b"<"):
                raise InputError(f"{address}: {WEB_PAGE}") from None
            envelope, whole = _Envelope(), False
        else:
            whole = True
        if envelope.data_version != version:
            gate.check_version(version := envelope.data_version, address)
        if envelope.document_id:
            recognized = True
            rows.append((f"{envelope.layer_id or COMMITTED} {envelope.collection_id} {envelope.document_id}", line))
            key = _whole_number(envelope.update_key)
            if key is not None and (page.highest_key is None or key > page.highest_key):
                page.highest_key = key
        elif envelope.cursor is not msgspec.UNSET:
            recognized = True
            number = _whole_number(envelope.cursor) if isinstance(envelope.cursor, float) else None
            page.cursor = None if envelope.cursor in (None, "") else str(envelope.cursor if number is None else number)
        else:
            rows.append((repr(line[:200]), line))
        if len(rows) > limits.DOCUMENTS:
            raise InputError(f"{address}: the project is over the limit of {limits.DOCUMENTS:,} documents.")
    if not whole and rows[-1][1].startswith(b"{") and (recognized or len(rows) == 1):
        raise InputError(f"{address}: {CUT_OFF}")
    if rows and not recognized:
        raise InputError(f"{address}: the answer holds no Tarinoi documents. Check the address.")


def _whole_number(value: Any) -> int | None:
    if type(value) is not int:
        if value is None:
            return None
        with suppress(ValueError, TypeError, OverflowError):
            return _whole_number(int(value))
        return None
    return value if abs(value) < _LARGEST_KEY else None


def _lines(chunks: Iterable[bytes], address: str, token: str) -> Iterator[bytes]:
    """Without blank lines, and without the token, should the server repeat it."""
    secret, pending = token.encode(), bytearray()

    def split(text: bytes) -> Iterator[bytes]:
        if len(secret) >= _SHORTEST_HIDDEN:
            text = text.replace(secret, b"(token)")
        return filter(None, map(bytes.strip, text.removeprefix(BOM_UTF8).split(b"\n")))

    for chunk in chunks:
        head, newline, tail = chunk.rpartition(b"\n")
        if newline:
            yield from split(b"".join((pending, head)))
            pending.clear()
        pending += tail
        if len(pending) > limits.LINE_BYTES:
            raise InputError(f"{address}: a line is over the limit of {limits.LINE_BYTES // limits.MEGABYTE} MB.")
    yield from split(bytes(pending))
