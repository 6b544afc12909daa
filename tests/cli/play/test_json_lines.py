import json

import pytest

from tests.builders import draft, npc, player, start, write_feed


@pytest.fixture
def play(run, ferry):
    def play(typed, *flags, source=ferry):
        finished = run("play", source, "--json", *flags, typed=typed)
        assert (finished.status, finished.err) == (0, "")
        return [json.loads(line)["events"] for line in finished.out.splitlines()]

    return play


def kinds(replies):
    return [" ".join(event["kind"] for event in events) for events in replies]


def test_each_command_gets_one_line_of_public_events(play):
    said, (called, asked), chosen, (ended,) = play("next\nchoose 2\nnext\nquit\nstate\n", "--start", "s")
    assert said == [{"kind": "said", "card": "hub", "speaker": "Keeper", "text": "Où vas-tu ?"}]
    assert called == {
        "kind": "called",
        "function": "tarinoi.NumberAtLeast",
        "args": [{"var": "v.coins"}, 5],
        "result": False,
    }
    assert asked["options"] == [
        {"card": "pay", "text": "Here is the fare.", "available": False, "visited": False},
        {"card": "ask", "text": "Any work?", "available": True, "visited": False},
        {"card": "leave", "text": "Goodbye.", "available": True, "visited": False},
    ]
    assert [event["card"] for event in chosen] == ["shut"]
    assert ended.pop("message").startswith("No wire leaves “Mind the step.”, so play stops there. Wire")
    assert ended == {"kind": "ended", "card": "shut", "cause": "no_connections", "stalled": False}


def test_a_question_and_its_answer(play):
    asking, answered = play("answer true\n", "--start=-t")
    args = [{"var": "v.name"}, {"entity": "cast.hero"}, {"card": "key"}]
    assert asking == [{"kind": "answer_needed", "function": "game.Has", "args": args}]
    assert kinds([answered]) == ["called said"]


def test_a_warning_and_a_pin_with_a_space(play):
    (warning, pins), (said,) = play("start u\npin good luck\n", "--rules", "PLUGIN")
    assert (warning["kind"], warning["card"]) == ("warning", "u")
    assert pins == {"kind": "pin_needed", "card": "u", "pins": ["hard luck", "good luck"]}
    assert said["card"] == "hub"


def test_set_describe_state_and_back(play):
    replies = play("start s\nnext\ndescribe\nset v.coins 5\nstate\nback\nstate\nback\nback\nback\n")
    assert kinds(replies)[2:] == ["described", "invalidated called asked", "state", "", "state", "", "", "refused"]
    edge = replies[2][0]["edges"][0]
    assert "coins is 3" in edge.pop("why")
    assert edge == {"pin": "default", "target": "pay", "verdict": "condition_false"}
    assert replies[4] == [{"kind": "state", "variables": {"v.coins": 5, "v.name": ""}, "seen": ["hub"]}]
    assert replies[6][0]["variables"]["v.coins"] == 3


def test_step_moves_one_card(play):
    replies = play("step start s\ndescribe\nstep\ndescribe\nstep\n")
    assert kinds(replies) == ["", "described", "", "described", "said"]
    assert [replies[1][0]["card"], replies[3][0]["card"]] == ["s", "gate"]


@pytest.mark.parametrize(
    "line", [b"choose pay", b"choose 0", b"choose 3", b"next", b"set v.cions 1", b"start x", b"?", b'set v.name "\xe9"']
)
def test_a_refused_command_changes_nothing(play, line):
    replies = play(b"start s\nnext\nstate\n" + line + b"\nstate\nback\nnext\n")
    assert kinds(replies[3:4]) == ["refused"]
    assert (replies[4], replies[6]) == (replies[2], replies[1])


def test_commands_saved_by_a_windows_editor(play):
    clean = play('start s\nnext\nset v.name "Zoë"\nstate\n')
    assert play('\ufeffSTART s\r\n\r\n Next \r\nset  v.name  "Zoë"\r\nstate') == clean
    assert clean[-1][0]["variables"]["v.name"] == "Zoë"


def test_an_id_of_digits_wins_over_a_position(play, tmp_path):
    cards = start("s", "2", "1"), player("2", "a"), player("1", "b"), npc("a"), npc("b")
    assert play("start s\nchoose 1\n", source=write_feed(tmp_path / "p.ndjson", *cards))[1][0]["card"] == "b"


def test_any_text_stays_on_its_line(play, tmp_path):
    text = "a\r\nb\u2028c\x85\x1b[2J\\\x9b"
    source = write_feed(tmp_path / "p.ndjson", start("s", "a"), npc("a", text=text))
    assert play("start s\n", source=source)[0][0]["text"] == text


def test_world_and_committed_only(play, tmp_path):
    world = tmp_path / "rich.json"
    world.write_text('{"variables": {"v.coins": 9}}')
    assert play("state\n", "--world", world)[0][0]["variables"]["v.coins"] == 9
    source = write_feed(tmp_path / "p.ndjson", start("s", "a"), npc("a", text="Old"), draft(npc("a", text="New")))
    texts = [play("start s\n", *flags, source=source)[0][0]["text"] for flags in ([], ["--committed-only"])]
    assert texts == ["New", "Old"]


def test_a_start_is_named_by_its_label_too(play):
    assert play("next\n", "--start", "the Jetty") == play("next\n", "--start", "s")
    (refused,), (said,) = play("start s\n", "--start", "The jety")
    assert (refused["kind"], said["card"]) == ("refused", "hub")
    assert "Did you mean The jetty?" in refused["reason"]
