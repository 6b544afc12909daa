"""How a run names variables and the cards that it warns of."""

import pytest

from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.run.transcript import EntryKind, transcript
from tarinoi_debugger.story.commands import Next, Start
from tests.builders import document, npc, start, story


def declaring(name):
    group, leaf = name.split(".")
    collection = document("collection-manifest", "c-own", None, group, collection_type="variable-collection")
    return collection, document("variable-declaration", "own", "c-own", leaf, data_type="boolean", default_value=False)


@pytest.mark.parametrize(
    ("name", "short"),
    [("met.guard", "met.guard"), ("asked.way", "asked.way"), ("trust.keeper", "trust.keeper"), ("player.gold", "gold")],
)
def test_a_variable_keeps_its_group_where_that_carries_the_sense(name, short):
    tale = story(start("s", "a"), npc("a", "flow:end"), *declaring(name))
    assert name in tale.variables and tale.short_name(name) == short


def test_a_warning_about_an_effect_names_the_card_that_carries_it():
    tale = story(start("s", "a"), npc("a", "b", do="Fn.tarinoi.SetFlag("), npc("b", "flow:end"))
    run = Session(tale)
    run.do(Start("s"))
    run.do(Next())
    [warning] = [each for each in transcript(tale, run.now).entries if each.kind is EntryKind.WARNING]
    assert warning.text.startswith("At “Line a.”: ")
