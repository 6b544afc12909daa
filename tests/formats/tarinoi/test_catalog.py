"""Declarations and collections, in the guide's spelling and today's."""

import pytest

from tarinoi_debugger.story.declarations import Parameter
from tests.builders import document, function, npc, options, start, story, variable


def manifest(id, parent="root", identifier=None, **payload):
    return document("collection-manifest", id, parent, identifier, **payload)


def test_both_spellings_in_one_project():
    args = [{"arg_name": "who", "sub_type": "string", "allow_literal": True}]
    read = story(
        manifest("old", collection_name="lore", label="Old Lore"),
        document("entity", "e", "old", entity_name="ghost", label="The Ghost"),
        document("variable-declaration", "v", "old", variable_name="age", data_type="number", default_value=3),
        document("function-declaration", "f", "old", function_name="Haunt", function_args=args),
        document("list-spec", "l", "old", list_name="moods", list_options=[{"key": "sad", "value": 1}]),
        document("list-spec", "m", "old", list_name="older", options=[{"key": "k", "value": "v"}]),
        document(
            "function-declaration", "g", "c-game", "Roll", function_args=[{"arg_name": "n", "value_selectors": []}]
        ),
        variable("met", True),
        options("ranks", none=0, off=False),
        npc("a", who="ghost"),
    )
    assert read["a"].speaker.label == "The Ghost"
    assert {name: read.default(name) for name in read.variables} == {"lore.age": 3, "v.met": True}
    assert read.functions["lore.Haunt"].parameters == (Parameter("who", "string"),)
    assert read.functions["game.Roll"].parameters == (Parameter("n"),)
    assert read.lists == {"lore.moods": {"sad": 1}, "lore.older": {"k": "v"}, "lists.ranks": {"none": 0, "off": False}}
    assert read.problems == []


def test_a_label_never_names_a_collection():
    read = story(manifest("c9", label="Stats"), document("variable-declaration", "v", "c9", "age"))
    assert list(read.variables) == ["c9.age"]
    assert [problem.severity for problem in read.problems] == ["warning"]


def test_a_declaration_without_a_name_is_listed():
    assert "has no name" in story(document("entity", "e", "c-cast")).problems[0].message


@pytest.mark.parametrize(("kind", "zero"), [("boolean", False), ("number", 0), ("string", ""), ("list-reference", "")])
def test_a_variable_without_a_default_starts_at_zero(kind, zero):
    assert repr(story(variable("x", None, kind)).default("v.x")) == repr(zero)


@pytest.mark.parametrize(("hint", "expected"), [("l-moods", "lists.moods"), ("moods", "lists.moods"), ("?", None)])
def test_any_field_may_tie_a_variable_to_its_list(hint, expected):
    mood = document("variable-declaration", "v", "c-v", "mood", data_type="list-reference", anything=hint)
    assert story(mood, options("moods", sad=1)).variables["v.mood"].list == expected


def test_use_ties_a_variable_to_its_list():
    read = story(npc("a", when="Fn.tarinoi.StringEquals(Var.v.mood, Ls.lists.moods.sad)"))
    assert read.usage.lists == {"v.mood": "lists.moods"}


def test_core_functions_work_whether_declared_or_not():
    declared = function("SetFlag", args=["flag"]) | {"collection_id": "core"}
    functions = story(manifest("core", identifier="tarinoi"), declared).functions
    assert sum(bool(each.builtin) for each in functions.values()) == 13
    assert functions["tarinoi.SetFlag"].parameters == (Parameter("flag", "boolean"),)


def test_a_template_is_no_card():
    read = story(
        document("card-template", "t", "templates", base_ref="start", label="Opening"), npc("a", template_ref="t")
    )
    assert (read.card("t"), read.starts, dict(read.details("a").facts)["Template"]) == (None, (), "Opening")


def test_boards_are_in_reading_order_under_their_folders():
    board = {"collection_type": "card-collection"}
    read = story(
        manifest("part", "act", label="Part"),
        manifest("act", "part", label="Act"),
        manifest("x", "part", label="Scene 10", **board),
        manifest("y", "part", label="scene 2", **board),
    )
    assert [(each.folder, each.label) for each in read.boards.values()] == [
        (("Act", "Part"), "scene 2"),
        (("Act", "Part"), "Scene 10"),
    ]


def test_starts_are_listed_from_the_top():
    assert story(start("low", y=5), npc("a", text="start"), start("high", y=-5)).starts == ("high", "low")
