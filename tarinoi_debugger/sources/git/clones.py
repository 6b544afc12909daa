"""Clones of Git remotes in the data folder, one for each branch. Each then opens as any other checkout."""

import hashlib
import re
import tempfile
from enum import Enum
from pathlib import Path

from tarinoi_debugger.base.errors import InputError, file_errors
from tarinoi_debugger.base.files import data_folder, move_into_place
from tarinoi_debugger.base.paths import expanded
from tarinoi_debugger.base.progress import Progress, no_progress
from tarinoi_debugger.sources.git.clone_folder import CLONES, clone_holding
from tarinoi_debugger.sources.git.process import TRANSPORTS, GitFailed, run_git
from tarinoi_debugger.story.phrases import harmless

_HEADS = "refs/heads/"
# Over HTTP the user's name is often a token, so it is as secret as the password.
_SIGN_IN = re.compile(r"(https?://)[^/]*@|(\w+://[^/:@]*):[^/]*(?=@)", re.IGNORECASE)
_URL = re.compile(rf"({'|'.join(TRANSPORTS)})://(?!-)(\w[^/@]*@)?(\w[\w.-]*|\[[\w:]+\])?(:\d+)?/.+")
_SSH_SHORTHAND = re.compile(r"(\w[\w.+-]*@)?\w[\w.-]+:(?![-:]|//)[^@]+")
_WITHOUT_SCHEME = re.compile(r"\w[\w-]*(\.[\w-]+)+/.+")
_CAUSES = {
    "host key verification": "SSH does not know this server yet. Connect to it once in a terminal, to accept its key.",
    "could not read (username|password)|authentication failed|permission denied|error: 40[13]": (
        "You have no access, or Git has no sign-in for it. Sign in once in a terminal or your Git program, with a "
        "credential helper or an SSH agent."
    ),
    "find remote ref|remote branch .* not found": "The remote has no such branch. It may have been renamed or deleted.",
    "not found|not appear to be a git|does not exist": "There is no repository there, or you have no access to it.",
    "certificate": "Git does not trust the server's certificate. Name your CA file in Git's http.sslCAInfo.",
    "resolve host|connect|timed out|unreachable": "The server cannot be reached. Check the address and your network.",
    "would be overwritten|not uptodate": "Files of the clone were edited here, and pulling would overwrite them.",
}

# By public address: as it was typed. Kept until the program ends, so that a pull can sign in as the clone did.
_signed_in: dict[str, str] = {}


class Pulled(Enum):
    NOTHING = "There is nothing new on the remote."
    NEWS = "Pulled the latest changes."
    REWRITTEN = (
        "The remote's history was rewritten (force-pushed). The clone now follows it, and keeps the old commits on a "
        "branch of their own."
    )


def without_password(text: str) -> str:
    return _SIGN_IN.sub(lambda found: found[1] or found[2], text)


def accept_address(typed: str) -> str:
    """The address as it may be shown and stored. A password in it is kept in memory, for git alone."""
    typed = re.sub(r"^\w+://", lambda scheme: scheme[0].lower(), typed.strip().strip('"'))
    if _WITHOUT_SCHEME.fullmatch(typed):
        typed = f"https://{typed}"
    address = without_password(typed)
    if Path(address).parts[:1] == ("~",):
        return str(expanded(Path(address)))
    is_known = _URL.fullmatch(address) or _SSH_SHORTHAND.fullmatch(address) or Path(address).is_absolute()
    if not (is_known and address.isprintable()):
        # Not quoted: there is no telling which part of it is a password.
        raise InputError(
            "This is not a Git address. One looks like https://example.com/team/story.git or "
            "git@example.com:team/story.git, or is the full path of a folder."
        )
    if address != typed:
        _signed_in[address] = typed
    return address


def branches(address: str, progress: Progress = no_progress) -> list[str]:
    """The remote's default branch comes first."""
    address = accept_address(address)
    listing = _git(address, progress, "ls-remote", "--symref", "--", address, "HEAD", f"{_HEADS}*")
    names = re.findall(rf"\t{_HEADS}(.+)", listing)
    if not names:
        raise InputError(f"{address}: this repository is empty. Commit in Tarinoi first.")
    return sorted(names, key=lambda name: (f"ref: {_HEADS}{name}\tHEAD" not in listing, name.casefold()))


def clone(address: str, branch: str, progress: Progress = no_progress) -> Path:
    """The branch's folder, brought up to date if it was cloned before. A clone that fails leaves nothing behind."""
    address = accept_address(address)
    if branch.startswith("-") or not re.fullmatch(r"[^\s:*?^~\\[]+", branch):
        raise InputError(f"“{harmless(branch)}” cannot be the name of a branch.")
    clones = data_folder(CLONES)
    # The folder's name becomes the project's title.
    repository = re.split(r"[/:\\]", address.rstrip("/\\").removesuffix(".git").rstrip("/\\"))[-1]
    name = re.sub(r"[^\w ()-]+", "-", f"{repository[:40]} ({branch[:40]})")
    folder = clones / hashlib.sha256(f"{address}\n{branch}".encode()).hexdigest()[:12] / name
    if folder.is_dir():
        pull(folder, progress)
        return folder
    with file_errors(folder, "write"), tempfile.TemporaryDirectory(dir=clones, prefix=".cloning-") as scratch:
        draft = Path(scratch, "clone")
        # A link in the repository could lead the reader to any file on this machine.
        options = "--progress", "--single-branch", "--origin=origin", "--config=core.symlinks=false"
        _git(address, progress, "clone", *options, f"--branch={branch}", "--", address, str(draft))
        folder.parent.mkdir(exist_ok=True)
        move_into_place(draft, folder)
    return folder


def origin(folder: Path) -> tuple[str, str]:
    """A clone's address and branch."""
    address = _git(str(folder), no_progress, *_inside(folder), "config", "remote.origin.url")
    head = _git(str(folder), no_progress, *_inside(folder), "symbolic-ref", "HEAD")
    return without_password(address), head.removeprefix(_HEADS)


def pull(folder: Path, progress: Progress = no_progress) -> Pulled:
    """Make a clone of ours match its remote branch. Neither a commit nor an edit made in it is lost."""
    if clone_holding(folder) != folder.resolve():
        raise InputError(f"{folder}: the debugger did not clone this, so it leaves pulling to you.")
    address, branch = origin(folder)
    fetched = f"refs/remotes/origin/{branch}"

    def git(*arguments: str, progress: Progress = no_progress) -> str:
        return _git(address, progress, *_inside(folder), *arguments)

    git("fetch", "--progress", "--", "origin", f"+{_HEADS}{branch}:{fetched}", progress=progress)
    # From here on there is no cancelling, which would leave half of the files changed.
    old, new = git("rev-parse", "HEAD", fetched).split()
    if old == new:
        return Pulled.NOTHING
    rewritten = git("rev-list", "--max-count=1", f"{new}..{old}")
    if rewritten:
        git("branch", "--force", f"before-force-push-{old[:8]}", old)
    git("reset", "--keep", new)
    return Pulled.REWRITTEN if rewritten else Pulled.NEWS


def _inside(folder: Path) -> tuple[str, ...]:
    """Named outright, since git would otherwise settle for a repository further up."""
    return "-C", str(folder), "--git-dir=.git"


def _git(address: str, progress: Progress, *arguments: str) -> str:
    config = {f"url.{_signed_in[address]}.insteadOf": address} if address in _signed_in else {}
    try:
        return run_git(*arguments, progress=progress, config=config)
    except GitFailed as failure:
        said = without_password(str(failure))
    unquoted = re.sub(r"'[^'\n]*'", "", said).lower()
    cause = next((words for sign, words in _CAUSES.items() if re.search(sign, unquoted)), "Git failed.")
    raise InputError(f"{address}: {cause}\n\nGit said: {said}")
