"""A folder of logs, changed effects, careful accepting and renamed variables."""

import json

import pytest

from tests.builders import draft, npc, player, start, variable, write_feed

REWARD = "Fn.tarinoi.IncrementCounter(Var.v.xp, {})"
CARDS = (
    variable("xp", 0),
    start("s", "hub"),
    npc("hub", "chat", "trap", "bye"),
    player("chat", "tale"),
    npc("tale", "tip", do=REWARD.format(50)),
    npc("tip", "hub", do=REWARD.format(1)),
    player("trap", y=1),
    player("bye", "wave", y=2),
    npc("wave", "last"),
    npc("last", "flow:end"),
)
CHAT, TRAP, BYE = "choose chat\nnext\nnext\nnext\n", "choose trap\n", "choose bye\nnext\nnext\n"
BEGIN = "start s\nnext\n"


@pytest.fixture
def edit(tmp_path):
    return lambda *cards: write_feed(
        tmp_path / "story.ndjson", *{card["document_id"]: card for card in (*CARDS, *cards)}.values()
    )


@pytest.fixture
def record(run, edit, tmp_path):
    def play(name, typed, *cards):
        path = tmp_path / "logs" / f"{name}.playlog"
        assert "refused" not in run("play", edit(*cards), "--json", "--record", path, typed=typed).out
        return path

    return play


def result(run, *arguments):
    return json.loads(run("replay", *arguments, "--json").out)["logs"][0]


def test_a_log_with_no_play_is_no_pass(run, edit, record):
    status, _, message = run("replay", edit(), record("empty", "set v.xp 3\n"))
    assert (status, "holds no play" in message) == (2, True)


def test_a_folder_is_summed_up_by_card_with_one_ticket_for_each(run, edit, record, tmp_path):
    for number in range(4):
        record(f"stuck{number}", BEGIN + CHAT * (4 - number) + TRAP + BEGIN + BYE)
    record("fine", BEGIN + BYE)
    folder = record("also-fine", BEGIN + BYE).parent
    status, out, _ = run("replay", edit(), folder, "--tickets", tmp_path / "out")
    assert (status, out.count("Dead end at “Line trap.”, in 4 of 6 logs")) == (0, 1)
    assert "6 logs: 6 same. 4 with a dead end." in out
    ticket, short = sorted((tmp_path / "out").iterdir())
    assert "In 4 of 6 logs: stuck3.playlog" in ticket.read_text(encoding="utf-8")
    [incident] = result(run, edit(), short)["incidents"]
    assert incident.items() >= {"kind": "dead_end", "card": "trap", "cause": "no_connections", "step": 5}.items()
    assert run("replay", edit(), folder, "--fail-on", "dead-end", "--junit", tmp_path / "j.xml").status == 1
    assert 'failures="4"' in (tmp_path / "j.xml").read_text(encoding="utf-8")
    assert run("replay", edit(), folder, "--fail-on", "effect,engine-error").status == 0
    assert run("replay", edit(), folder, "--fail-on", "typo").status == 2
    groups = json.loads(run("replay", edit(npc("wave", "flow:end")), folder, "--json").out)["groups"]
    assert [(g["kind"], g["card"], len(g["logs"])) for g in groups] == [
        ("dead_end", "trap", 4),
        ("difference", "wave", 6),
    ]


def test_a_report_is_of_the_dead_end_in_the_middle(run, edit, record, tmp_path):
    run("replay", edit(), record("stuck", BEGIN + TRAP + BEGIN + BYE), "--report", tmp_path)
    assert (tmp_path / "stuck.md").read_text(encoding="utf-8").startswith("# Dead end at “Line trap.”")


@pytest.mark.parametrize(("keep", "steps"), [("incident", 5), ("5", 5), ("xp > 60", 10), ("xp > 999", None)])
def test_shortening_keeps_a_step_an_incident_or_a_condition(run, edit, record, tmp_path, keep, steps):
    log = record("long", BEGIN + CHAT + BYE + BEGIN + CHAT + TRAP + BEGIN + BYE)
    out = run("replay", edit(), log, "--shorten", tmp_path, "--keep", keep).out
    assert (f"to {steps} steps" if steps else "is true at no step") in out


def test_a_changed_effect_is_named_with_its_values_and_blamed_on_its_own_card(run, edit, record):
    log, source = record("reward", BEGIN + CHAT * 3 + BYE), edit(npc("tale", "tip", do=REWARD.format(5000)))
    status, out, _ = run("replay", source, log)
    assert (status, "v.xp ends at 15,003, not 153." in out) == (0, True)
    assert [(e["card"], e["recorded"], e["actual"]) for e in result(run, source, log)["effects"]] == [
        ("tale", 50, 5000)
    ]
    assert run("replay", source, log, "--fail-on", "effect").status == 1
    assert run("replay", source, log, "--fail-on", "effect", "--accept").status == 0
    assert result(run, source, log)["effects"] == []


def test_a_log_without_writes_says_that_it_cannot_show_a_changed_value(run, edit, record):
    log, source = record("reward", BEGIN + CHAT + BYE), edit(npc("tale", "tip", do=REWARD.format(5000)))
    assert "cannot show" not in run("replay", source, log).out
    lines = log.read_text(encoding="utf-8").replace('"has_writes":true', '"has_writes":null').splitlines(keepends=True)
    log.write_text("".join(line for line in lines if '"wrote"' not in line), encoding="utf-8")
    assert "a changed value cannot show" in run("replay", source, log).out


@pytest.mark.parametrize("card", [npc("tale", "tip"), npc("wave", "last", do=REWARD.format(1))])
def test_a_dropped_or_added_effect_is_a_change(run, edit, record, card):
    log = record("reward", BEGIN + CHAT + BYE)
    assert [each["card"] for each in result(run, edit(card), log)["effects"]] == [card["document_id"]]


def test_accept_lists_every_change_and_takes_no_new_dead_end_unasked(run, edit, record):
    log = record("run", BEGIN + CHAT + BYE)
    before, source = log.read_bytes(), edit(player("chat", "tip"), npc("wave"))
    status, out, _ = run("replay", source, log, "--accept")
    assert (status, log.read_bytes()) == (1, before)
    assert all(words in out for words in ("card chat", "Also changed at step 10, card wave", "Not accepted"))
    assert run("replay", source, log, "--accept-dead-ends").status == 0


def test_an_old_dead_end_does_not_bar_accepting(run, edit, record):
    assert run("replay", edit(player("chat", "tip")), record("run", BEGIN + CHAT + TRAP), "--accept").status == 0


@pytest.mark.parametrize("taken", [player("chat", "tip"), npc("tale", "tip", do=REWARD.format(7))])
def test_one_change_is_accepted_across_logs_and_another_is_left(run, edit, record, taken):
    both, other = record("both", BEGIN + CHAT * 2 + BYE), record("other", BEGIN + BYE)
    alone, before = record("alone", BEGIN + CHAT), other.read_bytes()
    source = edit(taken, npc("wave", "flow:end"))
    assert run("replay", source, both.parent, "--accept-at", taken["document_id"]).status == 1
    after = [result(run, source, log) for log in (both, alone)]
    assert [[each["card"] for each in log["differences"] + log["effects"]] for log in after] == [["wave"], []]
    assert other.read_bytes() == before


def gated(name):
    return npc("wave", "last", "tip"), npc("last", "flow:end", when=f"Fn.tarinoi.NumberAtLeast(Var.v.{name}, 5)", y=-1)


def games_log(tmp_path):
    shown = [{"kind": "said", "card": "wave"}, {"kind": "read", "variable": "v.pence", "value": 9}]
    header = {"kind": "play_log", "version": 1, "rules": "plugin", "mine": 1}
    lines = header, {"kind": "start", "card": "wave"}, *shown, {"kind": "said", "card": "last"}
    (tmp_path / "game.playlog").write_text("".join(json.dumps(line) + "\r\n" for line in lines))
    return tmp_path / "game.playlog"


def test_a_renamed_variable_is_known_by_its_document(run, edit, record, tmp_path):
    pence = variable("pence", 0)
    log = record("run", "set v.pence 9\n" + BEGIN + BYE, pence, *gated("pence"))
    coins, known = pence | {"identifier": "coins"}, [{"old": "v.pence", "new": "v.coins", "certain": True}]
    found = result(run, edit(coins, *gated("coins")), log)
    assert (found["status"], found["renames"]) == ("same", known)
    drafted = write_feed(tmp_path / "draft.ndjson", *CARDS[:-2], *gated("coins"), pence, draft(coins))
    assert result(run, drafted, games_log(tmp_path))["renames"] == known


def test_a_renaming_is_suggested_and_files_are_carried_over(run, edit, tmp_path):
    source, log = edit(variable("coins", 0), *gated("coins")), games_log(tmp_path)
    assert "v.pence is gone from the project, and v.coins is new" in run("replay", source, log).out
    world, game = tmp_path / "world.json", tmp_path / "game.json"
    world.write_text('\ufeff{"variables": {"Var.V.Pence": 2, "v.xp": 1}}', encoding="utf-8")
    game.write_text(json.dumps({"game_sets": "pence", "starts": {"s": {"when": 'pence ≥ 1 or v.pence2 = "pence"'}}}))
    assert run("rename", source, "v.xp", "v.coins", log).status == 2
    assert run("rename", source, "v.pence", "v.coins", source).status == 2
    assert run("rename", source, "v.pence", "v.coins", log, world, game).status == 0
    assert (run("replay", source, log).status, '"mine": 1' in log.read_text("utf-8")) == (0, True)
    assert json.loads(world.read_text("utf-8")) == {"variables": {"Var.v.coins": 2, "v.xp": 1}}
    assert json.loads(game.read_text(encoding="utf-8")) == {
        "game_sets": "v.coins",
        "starts": {"s": {"when": 'v.coins ≥ 1 or v.pence2 = "pence"'}},
    }


def test_what_follows_from_a_change_is_listed_under_it(run, edit, record, tmp_path):
    rich = npc("rich", "flow:end", when="Fn.tarinoi.NumberAtLeast(Var.v.xp, 50)", y=-1)
    cards = player("bye", "rich", "wave", y=2), rich
    folder = record("paid", BEGIN + CHAT + "choose bye\nnext\n", *cards).parent
    record("unpaid", BEGIN + BYE, *cards)
    poorer = edit(*cards, npc("tale", "tip", do=REWARD.format(5)))
    status, out, _ = run("replay", poorer, folder, "--tickets", tmp_path / "out", "--markdown", tmp_path / "pr.md")
    assert (status, "\nChanged flow" in out, "through it: Changed flow at “Line bye.”" in out) == (
        1,
        False,
        True,
    )
    [ticket] = (tmp_path / "out").iterdir()
    assert "Later, through it" in ticket.read_text(encoding="utf-8")
    assert "Errors (1)" in (tmp_path / "pr.md").read_text(encoding="utf-8")

    # Once a log differs there with no such excuse, the card is a cause of its own.
    record("direct", BEGIN + "choose bye\nnext\n", player("bye", "last", y=2))
    assert "\nChanged flow at “Line bye.”" in run("replay", edit(*cards, npc("tale", "tip")), folder).out


def test_a_long_menu_is_told_by_the_option_that_a_detour_left_unspent(run, edit, record):
    topics = [player(f"t{n}", "hub", y=n, once=True) for n in range(9)]
    cards = npc("hub", *(f"t{n}" for n in range(9))), *topics
    log = record("run", BEGIN + "choose t0\nnext\nchoose t1\nnext\n" + BEGIN, *cards)
    source = edit(*cards, player("t0", "flow:end", once=True))
    later = result(run, source, log)["differences"][-1]
    assert (later["follows"], later["recorded"]) == ("t0", "a menu of just the 7 unchanged options")
    assert later["actual"] == "a menu of “Line t1.” (card t1) and 7 unchanged options"
    assert run("replay", source, log).out.count("Why: ") == 2


def test_accept_waits_while_a_renaming_is_suspected(run, edit, tmp_path):
    lines = [
        {"kind": "play_log", "version": 1, "rules": "plugin", "engine": "unity"},
        {"kind": "start", "card": "wave"},
        {"kind": "said", "card": "wave"},
        {"kind": "next"},
        {"kind": "read", "variable": "v.points", "value": 9},
        {"kind": "said", "card": "rich"},
    ]
    (log := tmp_path / "game.playlog").write_text(before := "".join(json.dumps(line) + "\n" for line in lines))
    rich = npc("rich", "flow:end", when="Fn.tarinoi.NumberAtLeast(Var.v.xp, 5)", y=-1)
    source = edit(npc("wave", "rich", "last"), rich)
    status, out, _ = run("replay", source, log, "--accept")
    assert (status, "Not accepted: v.points may have been renamed to v.xp" in out, log.read_text()) == (1, True, before)
    assert run("replay", source, log, "--accept-at", "wave").status == 0
