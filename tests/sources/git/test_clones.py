import base64
import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.sources.git import clones as git
from tarinoi_debugger.sources.git import process as git_process
from tests.sources import repositories
from tests.sources.repositories import commit, make_remote, needs_git


@pytest.fixture(autouse=True)
def no_git_settings(monkeypatch):
    """The user's own credential helper is neither asked nor told anything."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name in ("GIT_ASKPASS", "SSH_ASKPASS"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def remote(tmp_path):
    return make_remote(tmp_path / "my tale")


@pytest.fixture
def host(remote):
    """Serves the remote to whoever knows the password, and never answers for /silent."""
    over = threading.Event()

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            if self.path.startswith("/silent"):
                over.wait()
            elif self.headers["Authorization"] == "Basic " + base64.b64encode(b"me:s3cret").decode():
                repositories.git(remote, "update-server-info")
                super().do_GET()
            else:
                self.send_response(401)
                self.send_header("WWW-Authenticate", "Basic")
                self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=remote)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"127.0.0.1:{server.server_port}"
        over.set()
        server.shutdown()


def contents(folder):
    return b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())


def test_each_branch_has_its_own_clone(remote, private_home):
    assert git.branches(f' "{remote}"\n') == ["main", "act/two"]
    main, two = git.clone(str(remote), "main"), git.clone(remote.as_uri(), "act/two")
    assert main.is_relative_to(private_home)
    assert (main.name, two.name) == ("my tale (main)", "my-20tale (act-two)")
    assert b"First." in contents(main / "boards")
    assert b"Act two." in contents(two / "boards")


def test_pulling_follows_even_a_force_push_and_keeps_the_old_commits(remote):
    clone = git.clone(str(remote), "main")
    assert git.pull(clone) is git.Pulled.NOTHING
    commit(remote, "Second.")
    assert git.pull(clone) is git.Pulled.NEWS
    commit(remote, "Amended.", "--amend")
    assert git.pull(clone) is git.Pulled.REWRITTEN
    assert b"Amended." in contents(clone / "boards")
    assert "Second." in repositories.git(clone, "log", "--branches=before-force-push-*")


def test_a_pull_never_overwrites_an_edit_or_touches_a_checkout_of_the_users(remote):
    clone = git.clone(str(remote), "main")
    edited = clone / "boards/board/b-000.json"
    edited.write_text("mine")
    commit(remote, "Second.")
    with pytest.raises(InputError, match="edited here"):
        git.pull(clone)
    assert edited.read_text("utf-8") == "mine"
    with pytest.raises(InputError, match="did not clone"):
        git.pull(remote)


@pytest.mark.parametrize(
    "address",
    ["", "--upload-pack=true", "-u", "ext::true", "fd::3", "other://a/b", "ssh://-oX/b", "me@-oX:b", "a:-b", "/a\nb"],
)
def test_options_and_helper_transports_are_not_addresses(address):
    with pytest.raises(InputError, match="not a Git address"):
        git.accept_address(address)


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("git@example.com:team/a.git", "git@example.com:team/a.git"),
        ("ssh://git:pw@example.com:22/a", "ssh://git@example.com:22/a"),
        ("HTTPS://token@example.com/a", "https://example.com/a"),
        ("https://me:p@ss@example.com/a@b", "https://example.com/a@b"),
    ],
)
def test_the_usual_addresses_are_accepted_without_their_secrets(typed, kept):
    assert git.accept_address(typed) == kept


@pytest.mark.parametrize(
    ("branch", "cause"), [("--orphan", "cannot be"), ("a:b", "cannot be"), ("x", "no such branch")]
)
def test_a_bad_branch_leaves_nothing_behind(remote, private_home, branch, cause):
    with pytest.raises(InputError, match=cause):
        git.clone(str(remote), branch)
    assert not list(private_home.glob("*/*"))


@needs_git
def test_a_missing_repository_and_a_missing_git_are_named(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="no repository there"):
        git.branches(str(tmp_path / "nothing"))
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="Install it"):
        git.branches(str(tmp_path))


def test_a_password_signs_in_but_is_neither_shown_nor_stored(host, remote, private_home):
    for sign_in in ("", "me:wrong-s3cret@"):
        with pytest.raises(InputError, match="no access") as refusal:
            git.branches(f"http://{sign_in}{host}/.git")
        assert "s3cret" not in str(refusal.value)
    clone = git.clone(f"http://me:s3cret@{host}/.git", "main")
    commit(remote, "Second.")
    assert git.pull(clone) is git.Pulled.NEWS
    assert b"s3cret" not in contents(private_home)


def test_a_silent_server_can_be_cancelled_and_is_given_up_on(host, private_home, monkeypatch):
    reports = iter(range(2))
    with pytest.raises(StopIteration):
        git.clone(f"http://{host}/silent", "main", lambda **_: next(reports))
    monkeypatch.setattr(git_process, "SILENT_SECONDS", 0.1)
    with pytest.raises(InputError, match="said nothing"):
        git.clone(f"http://{host}/silent", "main")
    assert not list(private_home.glob("*/*"))


def test_an_address_may_lack_its_scheme():
    assert git.accept_address(" git.invalid/team/story.git") == "https://git.invalid/team/story.git"
    assert git.accept_address("git.invalid:team/story.git") == "git.invalid:team/story.git"
