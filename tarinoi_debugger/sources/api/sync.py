"""Keeping a local copy in step with Tarinoi's documents API. Each function takes an address as it was pasted."""

import time
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from datetime import timedelta

from tarinoi_debugger.base.errors import InputError, Problem
from tarinoi_debugger.base.progress import Progress, no_progress
from tarinoi_debugger.formats.tarinoi.documents import Documents
from tarinoi_debugger.formats.tarinoi.project import TarinoiProject
from tarinoi_debugger.sources.api.address import clean_address, is_address, project_name
from tarinoi_debugger.sources.api.certificates import ca_file, set_ca_file
from tarinoi_debugger.sources.api.errors import DamagedCopy, NoToken, TokenNeeded, Unreachable
from tarinoi_debugger.sources.api.local_copy import SyncedPage, copy_path, local_copy
from tarinoi_debugger.sources.api.pages import read_page
from tarinoi_debugger.sources.api.tokens import TOKEN_VARIABLE, clean_token, forget_token, get_token, set_token
from tarinoi_debugger.story.phrases import count
from tarinoi_debugger.story.story import Project

__all__ = [
    "NoToken",
    "SyncResult",
    "TokenNeeded",
    "Unreachable",
    "age_text",
    "ca_file",
    "clean_address",
    "copy_age",
    "forget_token",
    "get_token",
    "is_address",
    "open_address",
    "open_copy",
    "project_name",
    "set_ca_file",
    "set_token",
    "sync",
]

_MOST_PAGES = 100_000
_MOST_EMPTY_PAGES = 100

# How far each copy had come when this process last read it: another process may fetch a change first.
_last_read: dict[str, int] = {}


@dataclass(frozen=True)
class SyncResult:
    """`changed`: opening the copy now gives something new. `documents`: how many this sync received."""

    changed: bool
    documents: int
    rebuilt: bool = False


def sync(address: str, progress: Progress = no_progress, *, token: str | None = None) -> SyncResult:
    """Fetch what is new. Raises `InputError`, or whatever `progress` raises to cancel.

    A `token` given here is used instead of the stored one, and is not kept.
    """
    address = clean_address(address)
    token = token or get_token(address)
    if not token:
        raise NoToken(f"{address}: there is no token for it. Run “sync” in a terminal, or set {TOKEN_VARIABLE}.")
    try:
        return _sync(address, clean_token(token), progress)
    except DamagedCopy:
        return replace(_sync(address, clean_token(token), progress), changed=True, rebuilt=True)


def _sync(address: str, token: str, progress: Progress) -> SyncResult:
    from tarinoi_debugger.sources.api.client import Client

    received, empty_pages, page = 0, 0, SyncedPage()
    passed: set[str | None] = set()

    def tick(doing: str = "", done: int = 0, total: int = 0) -> None:
        progress(done=received + len(page.rows))

    with local_copy(address) as copy, closing(Client(address, token, tick)) as client:
        before = copy.state()
        while True:
            asked, page = copy.state().cursor, SyncedPage()
            with closing(client.chunks(asked)) as chunks:
                read_page(chunks, address, token, page)
            empty_pages = 0 if page.rows else empty_pages + 1
            endless = len(passed) > _MOST_PAGES or empty_pages > _MOST_EMPTY_PAGES
            if page.cursor and (endless or page.cursor in passed or not _advances(asked, page.cursor)):
                copy.rewind()
                raise InputError(
                    f"{address}: the server's cursor never advances to a last page, so the sync would not end. "
                    "A cache or a proxy may be repeating a page."
                )
            tick()
            if copy.append(page, asked):
                passed.add(asked)
                received += len(page.rows)
                if page.cursor is None:
                    return SyncResult(copy.state().published != _last_read.get(address, before.published), received)


def _advances(asked: str | None, cursor: str) -> bool:
    try:
        return asked is None or int(cursor) > int(asked)
    except ValueError:
        return cursor != asked


def open_address(address: str, progress: Progress = no_progress) -> Project:
    """Sync, then open the copy. With no network or no token the last copy opens, with a warning that gives its age."""
    try:
        return _sync_and_open(clean_address(address), progress)
    except DamagedCopy:  # A sync reads little of the copy, so damage may show only now.
        return _sync_and_open(clean_address(address), progress)


def _sync_and_open(address: str, progress: Progress) -> Project:
    try:
        sync(address, progress)
    except (Unreachable, NoToken) as error:
        if (age := copy_age(address)) is None:
            raise
        reason = str(error).removeprefix(f"{address}: ")
        notice = Problem(f"Showing the local copy, synced {age_text(age)}: {reason}", address, severity="warning")
        return _open(address, progress, [notice])
    return _open(address, progress, [])


def open_copy(address: str, progress: Progress = no_progress) -> Project:
    """The project as of the last finished sync, without the network."""
    return _open(clean_address(address), progress, [])


def _open(address: str, progress: Progress, notices: list[Problem]) -> Project:
    with local_copy(address) as copy:
        lines, state = copy.lines()
    if state.synced_at is None:
        raise InputError(f"{address}: there is no local copy of it yet. Sync it first.")
    documents = Documents(tombstones_delete=True)
    for number, line in enumerate(lines, 1):
        if document := documents.decode(line, address, number):
            documents.add(document)
        if number % 2000 == 0:
            progress(done=number, total=len(lines))
    if not (documents.committed or documents.uncommitted):
        raise InputError(f"{address}: the project holds no documents yet.")
    documents.problems[:0] = notices
    _last_read[address] = state.published
    return TarinoiProject(project_name(address), documents, "guide")


def copy_age(address: str) -> timedelta | None:
    """The time since a sync last finished, or None if there is no copy to open."""
    if copy_path(address).exists():
        with suppress(DamagedCopy), local_copy(address) as copy:
            if (synced_at := copy.state().synced_at) is not None:
                return timedelta(seconds=max(0, time.time() - synced_at))
    return None


def age_text(age: timedelta) -> str:
    for unit, seconds in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if number := int(age.total_seconds() // seconds):
            return f"{count(number, unit)} ago"
    return "less than a minute ago"
