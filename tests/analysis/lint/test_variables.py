"""Variables that are only read or only set, and which names count as twins."""

import pytest

from tarinoi_debugger.analysis.lint import lint
from tests.builders import document, function, npc, player, start, story, variable

END = "flow:end"


def declare(name, data_type="boolean"):
    group, _, own = name.partition(".")
    return document("variable-declaration", name, f"c-{group}", own, data_type=data_type)


def findings(read, written, *more, written_type="boolean"):
    write = f"SetFlag(Var.{written})" if written_type == "boolean" else f"SetCounter(Var.{written}, 1)"
    playable = story(
        document("collection-manifest", "c-w", "root", "w", collection_type="variable-collection"),
        *(declare(read), declare(written, written_type), *more),
        start("s", "sets"),
        npc("sets", "reads", "bye", do=f"Fn.tarinoi.{write}"),
        player("reads", END, when=f"Var.{read}"),
        player("bye", END, y=9),
    )
    return list(lint(playable))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("v.done_job_1", "v.done_relay_job_1"),
        ("v.met_baker", "v.baker_met"),
        ("v.met_baker", "v.metBaker"),
        ("v.met_baker", "v.metbaker"),
        ("v.hasKey", "v.hasRustyKey"),
        ("v.letter_received", "v.letter_recieved"),
        ("v.apologised", "v.appologised"),
        ("v.met_baker", "w.met_baker"),
    ],
)
def test_twins_are_one_warning_that_names_both(one, other):
    for read, written in ((one, other), (other, one)):
        (found,) = findings(read, written)
        assert (found.code, found.severity, found.card) == ("twin_variables", "warning", "reads")
        assert f"{read} is read on 1 card" in found.message and f"{written} is set on 1 card" in found.message


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("v.door_1_open", "v.door_2_open"),
        ("v.door_open", "v.door_2_open"),
        ("v.flag1061", "v.flag1601"),
        ("v.met_baker", "v.met_miller"),
        ("v.met_old_baker", "v.met_old_miller"),
        ("v.key_a", "v.key_b"),
        ("v.went_north", "v.went_forth"),
        ("v.gold", "v.gold_spent"),
        ("v.met", "w.met"),
    ],
)
def test_a_series_gives_only_notes(one, other):
    for read, written in ((one, other), (other, one)):
        assert {(each.code, each.severity, each.card, each.detail) for each in findings(read, written)} == {
            ("never_written", "note", "reads", read),
            ("never_read", "note", "sets", written),
        }


def test_twins_are_of_one_type():
    found = findings("v.job_done", "v.done_job", written_type="number")
    assert {each.code for each in found} == {"never_written", "never_read"}


@pytest.mark.parametrize("use", ["Fn.game.Show(Var.v.score)", "Fn.tarinoi.SetCounter(Var.v.score, Var.v.score)"])
def test_passing_a_variable_on_is_reading_it(use):
    declared = variable("score", 0), function("Show", "void", "side-effect", ["what"])
    line = npc("a", END, do=["Fn.tarinoi.IncrementCounter(Var.v.score, 1)", use])
    assert list(lint(story(*declared, start("s", "a"), line))) == []
