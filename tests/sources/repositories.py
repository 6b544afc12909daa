"""A Git remote on disk."""

import shutil
import subprocess

import pytest

from tests.builders import complete, npc, start
from tests.sources.writers import as_folder

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs Git")


def git(folder, *arguments):
    if not shutil.which("git"):
        pytest.skip("needs Git")
    who = "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"
    return subprocess.run(["git", "-C", folder, *who, *arguments], check=True, capture_output=True, text=True).stdout


def commit(remote, text, *options):
    as_folder(remote, complete(start("s", "a"), npc("a", "b", text=text), npc("b", "flow:end")))
    git(remote, "add", ".")
    git(remote, "commit", "-m", text, *options)


def make_remote(folder):
    """Its default branch, `main`, is not the first by name."""
    folder.mkdir()
    git(folder, "init", "--initial-branch=main")
    commit(folder, "First.")
    git(folder, "switch", "-c", "act/two")
    commit(folder, "Act two.")
    git(folder, "switch", "main")
    return folder
