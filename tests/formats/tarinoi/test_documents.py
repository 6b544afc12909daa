"""Envelopes, layers and the version gate."""

import pytest

from tarinoi_debugger.base.errors import InputError
from tests.builders import document, draft, npc, project, story, variable

FLAGS = ["is_tombstone", "is_archived", "is_moved"]


@pytest.mark.parametrize("flag", FLAGS)
@pytest.mark.parametrize("value", [True, 1, "true", "1", "True"])
def test_an_inactive_row_is_gone(flag, value):
    assert story(npc("a") | {flag: value}).card("a") is None


@pytest.mark.parametrize("value", [False, 0, "false", "0", "", None])
def test_a_flag_that_is_off(value):
    assert story(npc("a") | dict.fromkeys(FLAGS, value))["a"].text == "Line a."


def test_optional_fields_may_be_null():
    nulls = dict.fromkeys(["layer_id", "identifier", "namespace", "update_key", "data_version"])
    read = story(npc("-a") | nulls)
    assert (read["-a"].draft, read.problems) == (False, [])


@pytest.mark.parametrize("order", [1, -1])
def test_the_uncommitted_row_wins_in_either_order(order):
    committed = npc("a") | {"layer_id": "tarinoi:main-project-layer"}
    both = project(*[committed, draft(npc("a", text="New")), draft(npc("b"))][::order])
    assert both.has_drafts
    assert (both.story()["a"].text, both.story()["a"].draft) == ("New", True)
    assert [card.text for card in both.story(committed_only=True).cards()] == ["Line a."]


def test_within_a_layer_the_later_row_wins():
    assert story(npc("a", text="Old"), npc("a", text="New"))["a"].text == "New"
    assert story(npc("a"), npc("a") | {"is_tombstone": True, "payload": None}).card("a") is None
    assert story(npc("a") | {"is_tombstone": True}, npc("a"))["a"].text == "Line a."


@pytest.mark.parametrize("rules", ["guide", "plugin"])
@pytest.mark.parametrize("flag", ["is_archived", "is_moved"])
def test_archived_and_moved_drafts_hide_under_both_rules(rules, flag):
    assert story(npc("a"), draft(npc("a"), **{flag: True}), rules=rules).card("a") is None


def test_under_plugin_rules_a_tombstone_takes_its_draft_with_it():
    rows = npc("a"), draft(npc("a", text="New")), draft(npc("a"), is_tombstone=True)
    assert story(*rows, rules="plugin")["a"].text == "Line a."


@pytest.mark.parametrize("first", ["guide", "plugin"])
def test_one_draft_deletion_among_other_drafts_parts_the_rules(first):
    both = project(npc("a"), draft(npc("a"), is_tombstone=True), draft(npc("b")))
    both.story(first)
    assert [both.story(rules).card_count for rules in ("guide", "plugin")] == [1, 2]


def test_an_empty_layer_is_the_committed_one():
    assert project(npc("a") | {"layer_id": ""}).story(committed_only=True)["a"].text == "Line a."


def test_declarations_have_layers_too():
    both = project(variable("coins", 1), draft(variable("coins", 2)))
    assert [both.story(committed_only=only).default("v.coins") for only in (False, True)] == [2, 1]


def test_a_card_moved_to_another_board():
    moved = project(npc("a"), draft(npc("a", board="far")), draft(npc("a"), is_moved=True))
    assert (moved.story()["a"].board, moved.story().boards["board"].cards, moved.story().problems) == ("far", (), [])
    assert moved.story(committed_only=True)["a"].board == "board"


def test_a_card_live_on_two_boards_is_a_problem():
    (problem,) = story(npc("a"), npc("a", board="far")).problems
    assert (problem.card, "two boards" in problem.message) == ("a", True)


def test_unknown_things_are_kept_and_shown():
    odd = npc("a", mood="grim") | {"novelty": 1}
    odd["payload"]["base_ref"] = "cutscene"
    read = story(odd, document("quest", "q1", "quests"), document("quest", "q2", "quests"))
    assert read["a"].kind == "cutscene"
    assert '"novelty": 1' in read.details("a").raw
    assert '"mood": "grim"' in read.details("a").raw
    (note,) = read.problems
    assert (note.severity, "“quest” (2 documents)" in note.message) == ("note", True)


@pytest.mark.parametrize("version", [None, "1.0.0", "1.9.3", "2.0.0", "2.0.7"])
def test_known_versions(version):
    assert story(npc("a") | {"data_version": version}).problems == []


@pytest.mark.parametrize("version", ["2.1.0", "2.10.0", "banana", {"major": 2}])
def test_a_newer_minor_or_an_unreadable_version_warns_once(version):
    read = story(*(npc(id) | {"data_version": version} for id in "ab"))
    assert [problem.severity for problem in read.problems] == ["warning"]
    assert len(list(read.cards())) == 2


@pytest.mark.parametrize("version", ["3.0.0", "10.0.0", 3])
@pytest.mark.parametrize("change", [{}, {"is_archived": True}, {"identifier": {"a": "new envelope"}}])
def test_a_higher_major_refuses_the_whole_load(version, change):
    with pytest.raises(InputError, match=r"test, line \d+: its data version is .*Update the debugger"):
        project(npc("a"), npc("b") | change | {"data_version": version})


def test_unknown_rules():
    with pytest.raises(InputError, match="guide, plugin, godot"):
        project(npc("a")).story("house")
