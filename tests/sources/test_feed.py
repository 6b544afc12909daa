import json

import pytest

from tarinoi_debugger.base import limits
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.sources import open_project
from tests.builders import npc

A, B = (json.dumps(npc(id, text="Café"), ensure_ascii=False).encode() for id in "ab")


@pytest.fixture
def read(tmp_path):
    def read(*lines):
        path = tmp_path / "feed.ndjson"
        path.write_bytes(b"\n".join(lines))
        return open_project(path).story()

    return read


def test_pages_as_saved_on_windows(read):
    bom = "\ufeff".encode()
    story = read(bom + A + b"\r", b'{"cursor": 7}\r', b" \r", b'{"cursor": "8"}', bom + B, b'{"cursor": null}', b"")
    assert ([card.text for card in story.cards()], story.problems) == (["Café", "Café"], [])
    assert (story.title, story.rules) == ("feed", "guide")


def test_a_feed_that_stops_before_its_last_page_warns(read):
    (problem,) = read(A, b'{"cursor": 7}', b"").problems
    assert (problem.severity, problem.place[-6:]) == ("warning", "line 2")
    assert "another page follows" in problem.message


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (A[:-9], "not valid JSON"),
        (b"[1]", "not a Tarinoi document"),
        (A.decode().encode("latin-1"), "not UTF-8"),
        (b'{"document_type": "card", "payload": {}, "cursor": 1}', "no document_id"),
        (b'{"document_id": "x", "payload": {}}', "no document_type"),
        (b'{"document_id": "x", "payload": "{}"}', "payload is not an object"),
        (b'{"document_id": "x", "payload": {}, "layer_id": "mine"}', "mine, is unknown"),
        pytest.param(b'{"payload": ' + b"[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_broken_line_is_listed_and_the_rest_opens(read, line, cause):
    story = read(A, b"", line, B)
    (problem,) = story.problems
    assert problem.place.endswith("feed.ndjson, line 3")
    assert cause in problem.message
    assert [card.id for card in story.cards()] == ["a", "b"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "holds no Tarinoi documents"),
        (json.dumps(npc("a"), indent=2).encode(), "line 1: this JSON is indented or is an array"),
        (b"\n[" + A + b"," + B + b"]", "line 2: this JSON is indented or is an array"),
        (b"<html>", "line 1: .*not valid JSON"),
        (A.decode().encode("utf-16"), "not UTF-8"),
        (json.dumps(npc("a")).encode("utf-16-le"), "not UTF-8"),
        pytest.param(b"prose\n" * 5000, "Nothing else there", id="long"),
    ],
)
def test_what_is_no_feed_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_endless_problems_are_counted(read):
    problems = read(A, *[b"?"] * 1500).problems
    assert (len(problems), problems[-1].message[:13]) == (1001, "…and 500 more")


def test_the_longest_line(read, monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", len(A) + 1)
    with pytest.raises(InputError, match="line 2: it is over the limit"):
        read(A, B + b"  ")
