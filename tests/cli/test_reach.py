import json

import pytest


@pytest.mark.parametrize("target", ["shut", "gate", "ask", "key"])
def test_the_commands_bring_play_to_the_card(run, ferry, target):
    status, out, _ = run("reach", ferry, target, "--json")
    result = json.loads(out)
    assert (status, result["complete"]) == (0, True)
    replies = run("play", ferry, "--json", typed="\n".join([*result["commands"], "describe"])).out
    assert "refused" not in replies
    assert json.loads(replies.splitlines()[-1])["events"][0]["card"] == target


def test_a_way_in_words(run, ferry):
    out = run("reach", ferry, "shut", "--start", "the jetty").out
    assert "choose leave  “Goodbye.” → line: Keeper: Mind the step.\nIt assumes nothing." in out


def test_no_way_names_the_condition(run, ferry):
    status, out, _ = run("reach", ferry, "pay", "--visits", 2)
    assert status == 1 and "“coins ≥ 5”, which can never hold" in out
    result = json.loads(run("reach", ferry, "pay", "--visits", 2, "--json").out)
    assert (result["commands"], result["complete"], result["obstacles"][0]["source"]) == (None, True, "hub")
    status, out, _ = run("reach", ferry, "pay")
    assert status == 1 and "in any order of dialogues" in out and "“coins ≥ 5”" in out
    assert run("reach", ferry, "pay", "--variables", "any").status == 0


@pytest.mark.parametrize("arguments", [["nothing"], ["pay", "--start", "nothing"]])
def test_an_unknown_card_is_unusable_input(run, ferry, arguments):
    status, out, err = run("reach", ferry, *arguments)
    assert (status, out) == (2, "") and err.startswith("There is no card nothing")
