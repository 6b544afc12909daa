import json

import pytest

from tests.builders import card, npc, start, write_feed

SENTENCE = "In Godot, Unity and Unreal this card ends the dialogue at once, because"


@pytest.fixture
def early_end(tmp_path):
    cards = (start("s", "gate"), card("gate", "a", "flow:end"), npc("a", "flow:end"))
    return write_feed(tmp_path / "p.ndjson", *cards)


def test_why_tells_of_a_card_that_was_passed_silently(run, early_end):
    assert SENTENCE in " ".join(run("play", early_end, "--start", "s", typed="why\n").out.split())


def test_described_lists_the_disagreements(run, early_end):
    replies = run("play", early_end, "--json", typed="start s\ndescribe\nnext\ndescribe\n").out.splitlines()
    (found,), none = (json.loads(reply)["events"][0]["disagreements"] for reply in replies[1::2])
    assert (found["card"], found["why"].startswith(SENTENCE), none) == ("gate", True, [])
