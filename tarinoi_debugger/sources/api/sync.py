"""Keeping a local copy in step with Tarinoi's documents API. Each function takes an address as it was pasted."""

import time
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import NamedTuple

from tarinoi_debugger.base.errors import InputError, Problem
from tarinoi_debugger.base.progress import Progress, no_progress, stage
from tarinoi_debugger.formats.tarinoi.documents import Documents
from tarinoi_debugger.formats.tarinoi.project import TarinoiProject
from tarinoi_debugger.sources.api.address import clean_address, project_name
from tarinoi_debugger.sources.api.errors import DamagedCopy, NoToken, TokenNeeded, Unreachable
from tarinoi_debugger.sources.api.local_copy import SyncedPage, copy_path, local_copy
from tarinoi_debugger.sources.api.pages import read_page
from tarinoi_debugger.sources.api.tokens import TOKEN_VARIABLE, clean_token, get_token
from tarinoi_debugger.story.phrases import count
from tarinoi_debugger.story.story import Project

_MOST_PAGES = 100_000
_MOST_EMPTY_PAGES = 100


@dataclass(frozen=True)
class SyncResult:
    """`stamp` changes when any sync brings something new. `documents`: how many this one received."""

    stamp: int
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
        return replace(_sync(address, clean_token(token), progress), rebuilt=True)


def _sync(address: str, token: str, progress: Progress) -> SyncResult:
    from tarinoi_debugger.sources.api.client import Client

    received, empty_pages, page = 0, 0, SyncedPage()
    passed: set[str | None] = set()

    def tick(doing: str = "", done: int = 0, total: int = 0) -> None:
        so_far = received + len(page.rows)
        progress(f"Syncing: {count(so_far, 'document')}" if so_far else "Syncing", so_far)

    with local_copy(address) as copy, closing(Client(address, token, tick)) as client:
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
                    return SyncResult(copy.state().published, received)


def _advances(asked: str | None, cursor: str) -> bool:
    try:
        return asked is None or int(cursor) > int(asked)
    except ValueError:
        return cursor != asked


class OpenedCopy(NamedTuple):
    """`stamp` is as for `SyncResult`."""

    project: Project
    stamp: int
    synced_at: float


def open_address(
    address: str, progress: Progress = no_progress, *, sync_first: bool = True, quietly: bool = False
) -> OpenedCopy:
    """Open the local copy, after a sync if there is none or if `sync_first`.

    With no network or no token the last copy opens, with a warning that gives its age. `quietly` is for a caller that
    syncs again and tells of failure itself: there is no warning, and a refused token does not bar the copy either.
    """
    address, excused = clean_address(address), TokenNeeded if quietly else NoToken

    def attempt() -> OpenedCopy:
        notices = []
        try:
            if sync_first or copy_age(address) is None:
                sync(address, progress)
        except (Unreachable, excused) as error:
            if (age := copy_age(address)) is None:
                raise
            words = f"Showing the local copy, synced {age_text(age)}: {str(error).removeprefix(f'{address}: ')}"
            notices = [] if quietly else [Problem(words, address, severity="warning")]
        return _open(address, stage(progress, f"Opening {project_name(address)}"), notices)

    with suppress(DamagedCopy):  # A sync reads little of the copy, so damage may show only now.
        return attempt()
    return attempt()


def _open(address: str, progress: Progress, notices: list[Problem]) -> OpenedCopy:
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
    return OpenedCopy(TarinoiProject(project_name(address), documents, "guide"), state.published, state.synced_at)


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
