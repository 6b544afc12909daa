"""Two versions of a story, and what differs between them."""

import json

import pytest

from tarinoi_debugger.analysis.compare.versions import VersionChanges, compare_versions
from tarinoi_debugger.base.errors import InputError
from tests import playbooks as pb
from tests.builders import draft, npc, player, project, start, story, variable

CARDS = start("s", "a", "b"), player("a", y=10), player("b", y=20), variable("coins", 1)
EDITS = {
    "nothing": (player("a", y=10.0), {}),
    "added": (npc("c"), {"added": ["c"]}),
    "removed": (player("a") | {"is_archived": True}, {"removed": ["a"]}),
    "reworded": (player("a", y=10, text="New"), {"changed": ["a"]}),
    "reworded in a draft": (draft(player("a", y=10, text="New")), {"changed": ["a"]}),
    "rewired": (player("a", "b", y=10), {"changed": ["a"]}),
    "a field that play ignores": (player("a", y=10, mood="grim"), {"changed": ["a"]}),
    "moved": (player("a", x=500, y=15), {"moved": ["a"]}),
    "moved past another option": (player("a", y=30), {"moved": ["a"], "reordered": ["s"]}),
    "moved level with another": (player("a", y=20), {"moved": ["a"], "reordered": ["s"]}),
    "reworded and moved past": (player("a", y=30, text="New"), {"changed": ["a"], "reordered": ["s"]}),
    "another default": (variable("coins", 2), {"declarations": ["v.coins"]}),
    "a new variable": (variable("keys", 2), {"declarations": ["v.keys"]}),
}


def edited(old, *documents):
    return old.with_documents(*(json.dumps(each).encode() for each in documents))


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_is_told_and_leaves_the_old_version_alone(edit):
    document, expected = EDITS[edit]
    old = project(*CARDS)
    new = edited(old, document)
    assert compare_versions(old.story(), new.story()) == VersionChanges(**expected)
    assert old.story().fingerprint == story(*CARDS).fingerprint
    assert new.story().fingerprint == story(*CARDS, document).fingerprint


def test_drafts_against_the_committed_layer_with_a_move_to_another_board():
    both = project(*CARDS, draft(player("a"), is_moved=True), draft(player("a", y=10, board="far")))
    assert compare_versions(both.story(committed_only=True), both.story()) == VersionChanges(changed=["a"])


def test_an_edit_keeps_the_drafts_and_lists_a_broken_document():
    old = project(*CARDS, draft(npc("c")))
    new = old.with_documents(b"{broken").story()
    assert (new["c"].draft, len(new.problems), old.story().problems) == (True, 1, [])


def script(*words, speaker=1):
    return pb.story_of(*(pb.line(each, to=to, speaker=speaker) for to, each in enumerate(words, 1)), pb.end())


def test_a_playbooks_cards_are_followed_past_a_new_line():
    old, new = script("One", "Two", "Three"), script("One", "Between", "Two", "Three")
    shifted = {"n1": "n2", "n2": "n3", "n3": "n4"}
    assert compare_versions(old, new) == VersionChanges(added=["n1"], changed=["n0"], renamed=shifted)
    back = {now: was for was, now in shifted.items()}
    assert compare_versions(new, old) == VersionChanges(removed=["n1"], changed=["n0"], renamed=back)


def test_another_speaker_in_a_playbook():
    assert compare_versions(script("One"), script("One", speaker=2)) == VersionChanges(changed=["n0"])


@pytest.mark.parametrize("seed", range(5))
def test_a_playbook_with_one_node_changed(seed):
    old = pb.project_of(pb.generated(seed))
    card = next(card.id for card in old.story().cards() if card.kind == "line")
    node = json.loads(old.story().details(card).raw)
    assert compare_versions(old.story(), edited(old, node).story()) == VersionChanges()
    node["speech"] += pb.fragments(" Or not.")
    assert compare_versions(old.story(), edited(old, node).story()) == VersionChanges(changed=[card])
    with pytest.raises(InputError, match="The edit"):
        edited(old, node | {"speaker": 99})


def test_the_fingerprints_that_stored_logs_hold():
    assert story(*CARDS).fingerprint == "ab123e1d3abcbbb408377c780e175570"
    assert script("One", "Two").fingerprint == "60160764e167b72212b04296778549ce"
