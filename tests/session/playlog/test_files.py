"""Logs and saves as files: old, retyped, cut off, damaged, foreign and newer."""

import json
from pathlib import Path

import pytest

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.session.playlog import Recorder, is_log, read_log, replay
from tarinoi_debugger.session.playlog.save import effect_ordinal, is_save, read_save, write_save
from tarinoi_debugger.session.run.transcript import transcript
from tarinoi_debugger.sources import open_project
from tests.builders import complete, npc, start, story, variable
from tests.generated import generate
from tests.playing import outline, send, session_of
from tests.sources.writers import as_feed, as_folder, as_snapshot

# These files stand for those that users keep. Never regenerate them: add a folder for each new version.
VERSION_1 = Path(__file__).parent / "version-1"
LOG, SAVE = ((VERSION_1 / name).read_bytes() for name in ("run.playlog", "run.playsave"))


@pytest.fixture
def tale():
    return open_project(VERSION_1 / "project.ndjson").story()


@pytest.fixture
def file(tmp_path):
    def holding(content):
        (tmp_path / "file").write_bytes(content)
        return tmp_path / "file"

    return holding


RETYPINGS = [
    lambda data: data,
    lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n\r\n"),
    lambda data: b"\n" + data.rstrip().replace(b'"version":1,', b'"version":1.0,'),
]


@pytest.mark.parametrize("retype", [*RETYPINGS, lambda data: data.replace(b'"kind":"next"', b'"Kind":"NEXT"')])
def test_a_version_1_log_opens(tale, file, retype):
    path = file(retype(LOG))
    result = replay(tale, read_log(path))
    assert (is_log(path), is_save(path), result.difference, result.notes) == (True, False, None, [])
    assert (result.session.now.state.card, result.session.value("v.coins")) == ("bye", 6)
    assert len(result.session.branches) == 1


@pytest.mark.parametrize("retype", [*RETYPINGS, lambda data: json.dumps(json.loads(data), sort_keys=True).encode()])
def test_a_version_1_save_opens(tale, file, retype):
    path = file(retype(SAVE))
    session = read_save(path, tale)
    assert (is_save(path), is_log(path), effect_ordinal(session, session.now)) == (True, False, 1)
    assert "Line hello." in [entry.text for entry in transcript(tale, session.now).entries]
    assert outline(send(session, "answer true")) == "Has() menu(a,b)"


def test_a_log_cut_anywhere_plays_as_far_as_it_goes(tale, file):
    for end in range(LOG.index(b"\n") + 1, len(LOG), 7):
        whole = LOG[:end].endswith(b"\n") or LOG[end:].startswith(b"\n")
        result = replay(tale, read_log(file(LOG[:end])))
        assert result.difference is None, end
        assert whole or "cut off" in result.notes[0], end
    assert read_log(file(LOG + b"\0" * 50)).cut_off == LOG.count(b"\n") + 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b'{"kind":"said","card"', "not valid JSON"),
        (b'{"kind":"choose"}', 'missing required field "card"'),
        (b'{"kind":"choose","card":3}', 'expected "str", got "int"'),
        (b'{"kind":"chose","card":"a"}', "Did you mean choose?"),
        (b'{"card":"a"}', 'has no "kind"'),
        (b'{"kind":"said","card":"\xff"}', "UTF-8"),
        (b'{"kind":"go_to","command":9}', "only 0 come before"),
        (b'{"kind":"stub","function":"f","stub":{"retuns":1}}', "Did you mean returns?"),
        (b'{"kind":"next","x":' + b"[" * 100_000, "nested too deeply"),
        (LOG.splitlines()[0], "a second log begins"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_in_a_log_is_named_with_its_line(file, line, message):
    with pytest.raises(InputError, match="line 2") as error:
        read_log(file(LOG.replace(b"\n", b"\n" + line + b"\n", 1)))
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"Dear diary\n", "Open a console log"),
        (b'{"kind":"next"}\n', "not a play log"),
        (SAVE, "this is a save"),
        (LOG.decode().encode("utf-16"), "not UTF-8"),
        (b'{"kind":"play_log","version":2,"rules":{}}\n', "is version 2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_foreign_or_newer_log_is_refused(file, content, message):
    with pytest.raises(InputError, match=f"line 1: .*{message}"):
        read_log(file(content))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"version": 1', b'"version": 2', "line 3: this save is version 2"),
        (b'"play_save"', b'"other"', "line 1: this is not a save"),
        (b'"guide"', b'"plugin"', "line 5: .*under plugin rules"),
        (b'"guide",', b'"guide"', "line 6: the save is damaged: this is not valid JSON"),
        (b'"effect_ordinal": 1', b'"effect_ordinal": -1', r"line \d\d+: .*effect_ordinal"),
        (b'"phase": "question"', b'"phase": "menu"', r"line \d\d+: the saved state is damaged"),
        (b'"card": "hello"', b'"card": "gone"', "card gone, which this project does not have"),
    ],
)
def test_a_damaged_foreign_or_newer_save_is_refused(tale, file, old, new, message):
    with pytest.raises(InputError, match=message):
        read_save(file(SAVE.replace(old, new)), tale)


def test_a_saves_transcript_is_bounded(tmp_path):
    session = session_of(start("s", "a"), npc("a", "a"))
    send(session, "start s", *["next"] * 400)
    write_save(tmp_path / "save", session)
    assert len(json.loads((tmp_path / "save").read_text("utf-8"))["transcript"]) == 250


def test_a_recorder_only_appends_and_moving_about_costs_a_line(tmp_path):
    session, path = session_of(start("s", "a"), npc("a", "a")), tmp_path / "log"
    send(session, "start s", *["next"] * 50)
    recorder = Recorder(path, session)
    before = path.read_text("utf-8")
    for step in (0, 52):
        session.go_to(step)
        recorder.sync()
    assert path.read_text("utf-8") == before + '{"kind":"go_to","command":0}\n{"kind":"go_to","command":51}\n'
    recorder.close()


def test_a_large_projects_fingerprint_follows_the_header(tmp_path):
    session = session_of(*(npc(f"c{index}") for index in range(2001)))
    Recorder(tmp_path / "log", session).close()
    assert "fingerprint" not in (tmp_path / "log").read_text("utf-8").splitlines()[0]
    assert read_log(tmp_path / "log").fingerprint == session.story.fingerprint


def test_the_fingerprint_follows_content_and_not_its_spelling():
    first, second, coins = start("s", "a", x=3), npc("a"), variable("coins", 1)
    respelt = {**first, "payload": dict(reversed(start("s", "a", x=3.0)["payload"].items()))}
    fingerprint = story(first, second, coins).fingerprint
    assert story(coins, second, respelt, rules="plugin").fingerprint == fingerprint
    assert story(first, npc("a", "s"), coins).fingerprint != fingerprint
    assert story(first, second, variable("coins", 2)).fingerprint != fingerprint


def test_the_fingerprint_is_the_same_from_every_source(tmp_path):
    documents = complete(*generate(1).documents)
    sources = (
        as_feed(tmp_path / "a.ndjson", documents),
        as_folder(tmp_path / "b", documents),
        as_snapshot(tmp_path / "c.db", documents),
    )
    assert len({open_project(source).story("guide").fingerprint for source in sources}) == 1
