import pytest

from tarinoi_debugger.session.debug.shorten import shorten
from tarinoi_debugger.session.debug.variations import place
from tarinoi_debugger.session.playlog.save import read_save, resumed_from, write_save
from tarinoi_debugger.session.run.edits import SetVariable
from tarinoi_debugger.session.run.script import Action, format_command
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.world.host import Reply
from tests.builders import card, function, npc, player, start, variable
from tests.playing import RULES, send, session_of

MARKET = (
    variable("coins", 0),
    variable("mood", 0),
    function("Lucky", effect="impure"),
    start("s", "hub"),
    npc("hub", "chat", "work", "buy", "alley", "gate", "dice", "bye"),
    player("chat", "hub"),
    player("work", "hub", y=1, do="Fn.tarinoi.IncrementCounter(Var.v.coins, 1)"),
    player("buy", "sold", y=2, when="Fn.tarinoi.NumberAtLeast(Var.v.coins, 2)"),
    npc("sold"),
    player("alley", "a1", y=3),
    npc("a1", "a2"),
    npc("a2", "wall"),
    player("gate", "wall", y=4),
    npc("wall"),
    player("dice", "table", y=5),
    npc("table", "won"),
    npc("won", when="Fn.game.Lucky()"),
    player("bye", "flow:end", y=6),
)


def played(script, *documents, **options):
    session = session_of(*(documents or MARKET), **options)
    send(session, *script.split("; "))
    return session


def choices(session):
    commands = [step.command for step in session.steps if isinstance(step.command, Action)]
    return "; ".join(line for line in map(format_command, commands) if line != "next")


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize(
    ("long", "short"),
    [
        ("start s; next; choose chat; next; choose chat; next; choose gate; next", "start s; choose gate"),
        ("start s; next; choose bye; start s; next; choose gate; next", "start s; choose gate"),
        ("start s; next; choose alley; next; next; next", "start s; choose gate"),
        ("set v.mood 3; start s; next; set v.mood 1; choose gate", "start s; choose gate"),
        ("set v.mood 3; set v.coins 2; start s; next; choose buy", "set v.coins 2; start s; choose buy"),
        ("start s; next; choose chat; next; set v.coins 2; choose buy", "start s; set v.coins 2; choose buy"),
        (
            "start s; next; choose work; next; choose bye; start s; next; choose work; next; choose work; next; "
            "choose buy; next",
            "start s; choose work; choose work; choose buy",
        ),
        ("start s; next; choose chat; next; choose dice; next; answer true", "start s; choose dice; answer true"),
    ],
)
def test_only_what_the_ending_needs_is_left(long, short, rules):
    run = played(long, rules=rules)
    before = list(run.steps)
    result = shorten(run)
    assert choices(result) == short
    assert place(result.now.state) == place(run.now.state)
    assert run.steps == before


def test_the_result_plays_the_same_from_scratch():
    result = shorten(played("start s; next; choose chat; next; set v.coins 2; choose buy; next"))
    again = Session(result.story)
    assert [again.step(step.command) for step in result.steps[1:]] == [m.events for m in result.steps[1:]]


def test_a_visit_that_spends_a_line_stays_and_is_played_to_its_end():
    documents = start("s", "hub"), npc("hub", "only"), npc("only", "bye", once=True), npc("bye", "flow:end")
    run = played("start s; next; next; next; start s; next", *documents)
    assert shorten(run).now.number == run.now.number


class MoodyGame:
    """Unlucky, then lucky; and never to be called a third time."""

    def __init__(self):
        self.results = [False, True]

    def is_bound(self, function):
        return None

    def reply(self, function, args, card, host):
        return Reply(self.results.pop(0), "game") if function == "game.Lucky" else None


def test_a_games_answers_and_writes_are_recalled_and_it_is_not_called_again():
    run = session_of(*MARKET)
    run.game = MoodyGame()
    send(run, "start s", "next", "choose dice", "next", "start s")
    run.do(SetVariable("v.mood", 4, by_game=True))
    send(run, "next", "choose chat", "next", "choose dice", "next")
    result = shorten(run)
    assert choices(result) == "start s; choose dice"
    assert result.now.state.prompt.card == "won"


def test_a_long_run_is_cut_even_where_no_search_could_reach_the_ending():
    flags = range(20)
    documents = [
        *(variable(f"f{n}", False) for n in flags),
        start("s", "hub"),
        card("hub", *(f"o{n}" for n in flags), "chat", "door"),
        *(player(f"o{n}", "hub", y=n, do=f"Fn.tarinoi.SetFlag(Var.v.f{n})") for n in flags),
        player("chat", "hub", y=30),
        player("door", y=31, when=" && ".join(f"Var.v.f{n}" for n in range(8))),
    ]
    run = played("; ".join(["start s", *(f"choose o{n}; choose chat" for n in flags), "choose door"]), *documents)
    assert choices(shorten(run)) == "; ".join(["start s", *(f"choose o{n}" for n in range(8)), "choose door"])


def test_it_shortens_up_to_where_the_run_stands():
    run = played("start s; next; choose gate")
    run.go_to(0)
    assert shorten(run).now.number == 0


def test_progress_cancels_by_raising():
    def cancel(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        shorten(played("start s; next; choose chat; next; choose gate"), cancel)


def test_a_shortened_run_counts_the_effects_before_its_save(tmp_path):
    before = played("start s; next; choose work")
    write_save(tmp_path / "place.playsave", before)
    session = read_save(tmp_path / "place.playsave", before.story)
    send(session, "next", "choose chat", "next", "choose gate")
    assert resumed_from(shorten(session)).effect_ordinal == 1
