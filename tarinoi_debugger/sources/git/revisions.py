"""A source as it was at a Git revision. Only stored objects are read, so no hook or filter runs and nothing changes."""

import os
import tempfile
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from tarinoi_debugger.base import limits
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.paths import expanded
from tarinoi_debugger.base.progress import Progress, no_progress
from tarinoi_debugger.formats.tarinoi.documents import Documents
from tarinoi_debugger.formats.tarinoi.project import TarinoiProject
from tarinoi_debugger.sources import is_address, open_project
from tarinoi_debugger.sources.folder import holds_documents, read_files
from tarinoi_debugger.sources.git.process import GitFailed, ask_git
from tarinoi_debugger.sources.stamp import content_path
from tarinoi_debugger.story.phrases import shorten
from tarinoi_debugger.story.story import Project

_LFS_POINTER = b"version https://git-lfs"


class _Blob(NamedTuple):
    name: bytes
    size: int


def open_revision(source: str | Path, revision: str, progress: Progress = no_progress) -> Project:
    """`source` is a folder or a file in a checkout. Raises `InputError`."""
    if is_address(source):
        raise InputError("An API address has no Git revisions. Compare its drafts, or two sources.")
    content = content_path(expanded(Path(source))).resolve()
    folder, inside = (content, ".") if content.is_dir() else (content.parent, content.name)
    where = f"{content} at {shorten(revision)}"
    try:
        blobs = _listing(folder, _commit(folder, revision.strip(), progress), inside, progress)
        if content.is_dir():
            blobs = {path: blob for path, blob in blobs.items() if _is_read(path)}
        if not blobs:
            raise InputError(f"{where}: the project was not in this place then, or had not been committed.")
        contents = _contents(folder, blobs, where, progress)
    except GitFailed as failure:
        raise InputError(f"{where}: Git could not read it.\n\nGit said: {failure}") from None
    if content.is_dir():
        # In the order in which a folder is read, since a later document replaces an earlier.
        files = {folder / path: contents[path] for path in sorted(blobs, key=lambda p: (p.parent.parts, p.name))}
        return TarinoiProject(content.name, read_files(where, list(files), files.__getitem__, Documents(), progress))
    with tempfile.TemporaryDirectory() as scratch:
        (copy := Path(scratch, inside)).write_bytes(contents[Path(inside)])
        try:
            return open_project(copy, progress)
        except InputError as error:
            raise InputError(str(error).replace(str(copy), where)) from None


def _git(folder: Path, progress: Progress, *arguments: str, given: bytes = b"") -> bytes:
    return ask_git("-C", str(folder), "--literal-pathspecs", *arguments, progress=progress, given=given)


def _commit(folder: Path, revision: str, progress: Progress) -> str:
    if revision.isprintable() and revision and not revision.startswith(("-", "^")):
        try:
            return _git(folder, progress, "rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}").decode().strip()
        except GitFailed as failure:
            if "not a git repository" in str(failure):
                raise InputError(f"{folder}: this is not in a Git checkout, so it has no revisions.") from None
            if "dubious ownership" in str(failure):
                raise
    raise InputError(
        f"{folder}: Git knows no revision “{shorten(revision)}” here. Name one branch, tag or commit, such as HEAD~1. "
        "A shallow clone, as CI makes, has to fetch it first."
    )


def _listing(folder: Path, commit: str, inside: str, progress: Progress) -> dict[Path, _Blob]:
    """By path from the folder. Links and submodules are left out."""
    blobs = {}
    for row in filter(None, _git(folder, progress, "ls-tree", "-r", "-l", "-z", commit, "--", inside).split(b"\0")):
        facts, _, path = row.partition(b"\t")
        mode, _, name, size = facts.split()
        if mode.startswith(b"100"):
            blobs[Path(os.fsdecode(path))] = _Blob(name, int(size) if size.isdigit() else 0)
    return blobs


def _is_read(path: Path) -> bool:
    return holds_documents(path.name) and not any(part.startswith(".") for part in path.parts)


def _contents(folder: Path, blobs: dict[Path, _Blob], where: str, progress: Progress) -> dict[Path, bytes]:
    if sum(blob.size for blob in blobs.values()) > limits.SOURCE_BYTES:
        raise InputError(f"{where}: it is over the limit of {limits.SOURCE_BYTES // limits.MEGABYTE:,} MB.")
    asked = b"".join(blob.name + b"\n" for blob in blobs.values())
    answer, contents = BytesIO(_git(folder, progress, "cat-file", "--batch", given=asked)), {}
    for path in blobs:
        size = answer.readline().split()[-1]
        if not size.isdigit():
            raise InputError(f"{where}: this clone does not hold {path} as it was then. Fetch that revision in full.")
        contents[path] = answer.read(int(size) + 1)[:-1]
        if contents[path].startswith(_LFS_POINTER):
            raise InputError(
                f"{where}: {path} is kept in Git LFS. Check that revision out into another folder, and compare the two."
            )
    return contents
