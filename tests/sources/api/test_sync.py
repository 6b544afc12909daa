"""Syncing against a real server: paging, layers, faults, retries and the local copy."""

import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from datetime import timedelta
from email.utils import formatdate

import httpx
import pytest

from tarinoi_debugger.base import limits
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.sources import open_project
from tarinoi_debugger.sources.api import client as api_client
from tarinoi_debugger.sources.api import sync
from tarinoi_debugger.sources.api.errors import TokenNeeded, Unreachable
from tarinoi_debugger.sources.api.local_copy import copy_path
from tests.api_server import TOKEN, ApiServer, cut_off, reply, stall
from tests.builders import complete, npc, start

DOCUMENTS = complete(start("s", "a0"), *(npc(f"a{n}", "flow:end") for n in range(12)))
HTML = b"<!DOCTYPE html>\n<html><body>Sign in</body></html>\n"


class Cancelled(Exception):
    pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("TARINOI_API_TOKEN", TOKEN)
    with ApiServer(DOCUMENTS, page_size=5) as server:
        yield server


@pytest.fixture(autouse=True)
def naps(monkeypatch):
    """Waits are counted, not waited."""
    naps = []
    monkeypatch.setattr(api_client, "sleep", naps.append)
    return naps


def texts(project, rules="guide", **switches):
    story = project.story(rules, **switches)
    return {id: story.card(id).text for id in (f"a{n}" for n in range(12)) if story.card(id)}


def lines(*rows):
    return b"".join(json.dumps(row).encode() + b"\n" for row in rows)


def sql(address, statement):
    with closing(sqlite3.connect(copy_path(address))) as database, database:
        return database.execute(statement).fetchall()


def sync_elsewhere(address):
    return subprocess.Popen([sys.executable, "-m", "tarinoi_debugger", "sync", address], stdout=subprocess.DEVNULL)


def offline(server):
    return sync.open_address(server.address, sync_first=False).project


def test_every_page_arrives_and_is_counted(server, private_home):
    counts = []
    result = sync.sync(server.address, lambda _doing, done: counts.append(done))
    assert result.documents == len(DOCUMENTS)
    assert server.cursors == [None, *map(str, range(5, len(DOCUMENTS), 5))]
    assert counts == sorted(counts) and counts[-1] == len(DOCUMENTS)
    assert server.requests[0]["headers"]["Accept"] == "application/x-ndjson"
    project = offline(server)
    assert (project.title, len(texts(project)), list(project.story().problems)) == ("ferry", 12, [])
    assert copy_path(server.address).is_relative_to(private_home)


def test_nothing_new_is_one_request_and_a_change_is_one_document(server):
    before = sync.open_address(server.address).stamp
    server.requests.clear()
    assert sync.sync(server.address) == sync.SyncResult(before, documents=0)
    assert server.cursors == [str(len(DOCUMENTS))]
    server.put(npc("a3", text="Changed"))
    changed = sync.sync(server.address)
    assert (changed.stamp != before, changed.documents) == (True, 1)
    assert texts(offline(server))["a3"] == "Changed"
    assert sync.sync(server.address).stamp == changed.stamp


def test_layers_moves_and_tombstones(server):
    sync.sync(server.address)
    server.put(npc("a1", text="Draft"), draft=True)
    server.put(npc("a2"), draft=True, is_tombstone=True)
    server.put(npc("a3"), is_tombstone="true", payload=None)
    server.put(npc("a4"), is_moved=1)
    server.put(npc("a4", board="other"))
    project = open_project(server.address)
    assert texts(project)["a1"] == "Draft"
    assert texts(project, committed_only=True)["a1"] == "Line a1."
    assert "a2" not in texts(project) and "a2" in texts(project, "plugin")
    assert "a3" not in texts(project, "plugin")
    assert project.story().card("a4").board == "other"


def test_replaced_rows_are_tidied_away_but_tombstones_stay(server):
    server.put(npc("a2"), draft=True, is_tombstone=True)
    for edit in range(12):
        server.put(*(npc(f"a{n}", text=f"Edit {edit}") for n in range(6, 12)))
        sync.sync(server.address)
        assert texts(offline(server))["a7"] == f"Edit {edit}"
    assert sql(server.address, "SELECT count(*) FROM rows")[0][0] <= 2 * (len(DOCUMENTS) + 1)
    assert "a2" not in texts(offline(server))


@pytest.mark.parametrize("draft", [False, True])
@pytest.mark.parametrize("order", [1, -1])
def test_a_moved_card_arrives_whichever_of_its_two_rows_comes_first(server, draft, order):
    sync.sync(server.address)
    server.put(*[npc("a4", board="other"), npc("a4") | {"is_moved": True}][::order], draft=draft)
    story = open_project(server.address).story()
    assert (story["a4"].board, story.problems) == ("other", [])


def test_a_row_with_no_layer_is_the_committed_row(server):
    sync.sync(server.address)
    server.script.append(reply(200, body=lines(npc("a1", text="With no layer"))))
    sync.sync(server.address)
    server.put(npc("a1", text="The newest"))
    assert texts(open_project(server.address))["a1"] == "The newest"


def test_the_cursor_never_goes_back_to_an_older_row(server):
    sync.sync(server.address)
    server.script.append(reply(200, body=lines(npc("a1") | {"update_key": 3})))
    sync.sync(server.address)
    assert sync.sync(server.address).documents == 0


def test_projects_of_one_name_on_two_servers_have_a_copy_each(server):
    sync.sync(server.address)
    with ApiServer(complete(npc("a0", text="Elsewhere"))) as other:
        assert texts(open_project(other.address)) == {"a0": "Elsewhere"}
    assert len(texts(offline(server))) == 12


def test_other_spellings_of_a_page(server):
    rows = [{**each, "update_key": str(key)} for key, each in enumerate(DOCUMENTS, 1)]
    first = b"\xef\xbb\xbf" + lines(*rows[:9], {"cursor": "a b&c"}).replace(b"\n", b"\r\n\r\n")
    last = lines(*reversed(rows[9:]), {"cursor": None}).rstrip()
    server.script += [reply(200, {"Content-Type": "text/html"}, first), reply(200, body=last)]
    assert len(texts(open_project(server.address))) == 12
    sync.sync(server.address)
    assert server.cursors == [None, "a b&c", str(len(rows))]


def test_one_broken_row_is_reported_and_the_rest_opens(server):
    server.script.append(lambda request: request.answer(200, b"{broken\n" + request.page()))
    project = open_project(server.address)
    assert len(texts(project)) == 12
    assert ["not valid JSON" in problem.message for problem in project.story().problems] == [True]


LOST = {**npc("a0", text="Never stored"), "update_key": 999}
FAULTS = {
    "dropped connection": ([cut_off], "cut off"),
    "half a line": ([reply(200, body=lines(LOST, LOST)[:-20])], "cut off"),
    "half a first line": ([reply(200, body=lines(LOST)[:20])], "cut off"),
    "same cursor": ([lambda r: r.answer(200, lines(LOST, {"cursor": r.cursor}))], "cursor never advances"),
    "earlier cursor": ([reply(200, body=lines(LOST, {"cursor": 1}))], "cursor never advances"),
    "html": ([reply(200, {"Content-Type": "text/html"}, HTML)], "web page"),
    "html called ndjson": ([reply(200, body=HTML)], "web page"),
    "other json": ([reply(200, body=b'{"error": "no"}')], "holds no Tarinoi documents"),
    "401": ([reply(401)], "token was refused"),
    "403": ([reply(403)], "may not read this project"),
    "404": ([reply(404)], "not found"),
    "418": ([reply(418)], "unexpected answer"),
    "429": ([reply(429)] * 5, "limiting requests"),
    "500": ([reply(500)] * 5, "having trouble"),
    "newer major": ([reply(200, body=lines(LOST, {**LOST, "data_version": "3.0.0"}))], "Update the debugger"),
    "newer envelope": ([reply(200, body=lines({"id": [], "data_version": "3.0.0"}))], "Update the debugger"),
    "redirect circle": ([reply(302, {"Location": "/again"})] * 6, "circle"),
}


@pytest.mark.parametrize("good_pages", [0, 1])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_has_its_message_and_leaves_the_copy_as_it_was(server, fault, good_pages):
    script, message = FAULTS[fault]
    before = texts(open_project(server.address))
    synced = sql(server.address, "SELECT synced_at FROM state")
    server.put(*(npc(f"a{n}", text="New") for n in range(12)))
    server.script += [None] * good_pages + script
    with pytest.raises(InputError, match=message):
        sync.sync(server.address)
    assert texts(offline(server)) == before
    assert sql(server.address, "SELECT synced_at FROM state") == synced
    assert sync.sync(server.address).documents == (12 if "cursor" in fault else 12 - 5 * good_pages)
    assert set(texts(offline(server)).values()) == {"New"}


@pytest.mark.parametrize("cursors", [["x", "y", "x"], range(1, 200)])
def test_cursors_that_lead_nowhere_end_the_sync(server, cursors):
    server.script += [reply(200, body=lines({"cursor": cursor})) for cursor in cursors]
    with pytest.raises(InputError, match="cursor never advances"):
        sync.sync(server.address)
    server.script.clear()
    assert len(texts(open_project(server.address))) == 12


@pytest.mark.parametrize("limit", ["LINE_BYTES", "SOURCE_BYTES", "DOCUMENTS"])
def test_limits(server, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 3)
    server.script.append(reply(200, body=lines(*DOCUMENTS).rstrip()))
    with pytest.raises(InputError, match="over the limit"):
        sync.sync(server.address)


def test_a_page_and_its_cursor_are_one_transaction(server):
    server.script += [None, reply(404)]
    with pytest.raises(InputError):
        sync.sync(server.address)
    sql(server.address, "CREATE TRIGGER fail BEFORE UPDATE ON state BEGIN SELECT RAISE(ABORT, 'disk full'); END")
    with pytest.raises(InputError, match="cannot be used: disk full"):
        sync.sync(server.address)
    assert sql(server.address, "SELECT cursor, (SELECT count(*) FROM rows) FROM state") == [("5", 5)]


def test_retries_back_off_and_are_bounded(server, naps):
    server.script += [reply(503), reply(429), reply(502, body=HTML)]
    assert sync.sync(server.address).documents == len(DOCUMENTS)
    assert sum(naps) == pytest.approx(0.5 + 1 + 2)
    server.requests.clear()
    server.script += [reply(500)] * 9
    with pytest.raises(Unreachable, match="after 5 tries"):
        sync.sync(server.address)
    assert len(server.requests) == 5


@pytest.mark.parametrize(("header", "seconds"), [("7", 7), ("soon", 0.5), ("-3", 0.5), ("nan", 0.5), (None, 20)])
def test_retry_after_is_honoured(server, naps, monkeypatch, header, seconds):
    monkeypatch.setattr(time, "time", lambda: 1_800_000_000.0)
    server.script.append(reply(429, {"Retry-After": header or formatdate(time.time() + 20, usegmt=True)}))
    sync.sync(server.address)
    assert sum(naps) == pytest.approx(seconds)


def test_a_long_retry_after_is_told_not_waited(server, naps):
    server.script.append(reply(429, {"Retry-After": "3600"}))
    with pytest.raises(Unreachable, match="3,600 seconds"):
        sync.sync(server.address)
    assert (naps, len(server.requests)) == ([], 1)


def test_a_wait_can_be_cancelled(server, naps):
    def cancel(*_):
        if naps:
            raise Cancelled

    server.script.append(reply(503, {"Retry-After": "50"}))
    with pytest.raises(Cancelled):
        sync.sync(server.address, cancel)
    assert sum(naps) < 1


def test_a_page_is_counted_as_it_streams_and_a_silent_server_can_be_cancelled(server):
    calls = []

    def cancel(_doing, done):
        calls.append(done)
        if done > 5 and calls.count(done) > 1:
            raise Cancelled

    server.script += [None, stall]
    with pytest.raises(Cancelled):
        sync.sync(server.address, cancel)
    assert 5 < calls[-1] < 10
    assert sync.copy_age(server.address) is None
    assert sync.sync(server.address).documents == len(DOCUMENTS) - 5


def test_a_killed_process_loses_nothing(server):
    server.script += [None, None, stall]
    with sync_elsewhere(server.address) as process:
        stalled = server.stalled.wait(60)
        process.kill()
    assert stalled
    server.requests.clear()
    assert sync.sync(server.address).documents == len(DOCUMENTS) - 10
    assert server.cursors[0] == "10"
    assert len(texts(offline(server))) == 12


def test_a_slow_process_never_overwrites_what_a_faster_one_stored(server):
    open_project(server.address)
    server.put(npc("a1", text="Older"))

    def overtaken(request):
        page = request.page()
        server.put(npc("a1", text="Newer"))
        sync_elsewhere(server.address).wait(60)
        request.answer(200, page)

    server.script.append(overtaken)
    result = sync.sync(server.address)
    assert (result.stamp, result.documents) == (sync.open_address(server.address, sync_first=False).stamp, 0)
    assert texts(offline(server))["a1"] == "Newer"


def test_two_processes_fill_one_new_copy(server):
    server.page_size = 1
    with sync_elsewhere(server.address) as one, sync_elsewhere(server.address) as other:
        assert (one.wait(60), other.wait(60)) == (0, 0)
    assert sql(server.address, "SELECT count(*) FROM rows") == [(len(DOCUMENTS),)]


def test_with_no_network_the_copy_opens_and_tells_its_age(server):
    sync.sync(server.address)
    sql(server.address, "UPDATE state SET synced_at = synced_at - 3.5 * 3600")
    server.stop()
    project = open_project(server.address)
    (notice,) = project.story().problems
    assert "synced 3 hours ago: the server cannot be reached" in notice.message
    assert len(texts(project)) == 12
    assert sync.copy_age(server.address) > timedelta(hours=3)


def test_with_no_network_and_no_copy_it_says_so(server):
    server.stop()
    with pytest.raises(Unreachable, match="cannot be reached"):
        open_project(server.address)
    assert sync.copy_age(server.address) is None


def test_a_server_that_never_answers_times_out(server, monkeypatch):
    monkeypatch.setattr(api_client, "TIMEOUT", httpx.Timeout(30, read=0.05))
    server.script.append(lambda _: server.released.wait(60))
    with pytest.raises(Unreachable, match="in time"):
        sync.sync(server.address)


def test_a_refused_token_does_not_open_the_copy(server):
    sync.sync(server.address)
    server.token = "another"
    with pytest.raises(TokenNeeded):
        open_project(server.address)


def test_a_version_1_copy_opens_and_goes_on(server):
    with closing(sqlite3.connect(copy_path(server.address))) as database, database:
        database.executescript("""
            CREATE TABLE rows (id INTEGER PRIMARY KEY, key TEXT NOT NULL, line BLOB NOT NULL);
            CREATE TABLE state (cursor TEXT, highest_key INTEGER, published INTEGER, published_cursor TEXT,
                                synced_at REAL, tidy_size INTEGER);
            INSERT INTO state VALUES ('99', 99, 1, '99', 1700000000.0, 1);
            PRAGMA user_version = 1;
        """)
        row = "tarinoi:main-project-layer board a0", lines(npc("a0", text="Kept"))
        database.execute("INSERT INTO rows VALUES (1, ?, ?)", row)
    assert texts(open_project(server.address)) == {"a0": "Kept"}
    assert server.cursors == ["99"]


def test_a_newer_copy_is_refused_and_kept(server):
    sync.sync(server.address)
    assert sql(server.address, "PRAGMA user_version") == [(1,)]
    sql(server.address, "PRAGMA user_version = 2")
    before = copy_path(server.address).read_bytes()
    with pytest.raises(InputError, match="from a newer debugger"):
        open_project(server.address)
    assert copy_path(server.address).read_bytes() == before


@pytest.mark.parametrize(
    "damage", [lambda _: b"junk" * 500, lambda db: db[:5000], lambda db: db[:-4096] + b"\xff" * 4096, lambda _: b""]
)
def test_a_damaged_copy_is_rebuilt(server, damage):
    sync.sync(server.address)
    path = copy_path(server.address)
    path.write_bytes(damage(path.read_bytes()))
    assert len(texts(open_project(server.address))) == 12


@pytest.mark.parametrize("damage", ["DROP TABLE state", "DELETE FROM state"])
def test_a_rebuild_is_told(server, damage):
    sync.sync(server.address)
    sql(server.address, damage)
    result = sync.sync(server.address)
    assert (result.documents, result.rebuilt) == (len(DOCUMENTS), True)
