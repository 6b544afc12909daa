import pytest

from tarinoi_debugger.analysis.compare.disagreement import disagreement
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.export.bindings.folder import write_bindings
from tarinoi_debugger.session.debug.shorten import shorten
from tarinoi_debugger.session.debug.watches import Watch
from tarinoi_debugger.session.explain.remedy import remedy
from tarinoi_debugger.session.explain.why import explain
from tarinoi_debugger.session.playlog import carry_over, read_log, replay, write_log
from tarinoi_debugger.session.run.transcript import EntryKind, transcript
from tarinoi_debugger.session.world.bound_game import load_bindings
from tarinoi_debugger.story.events import Verdict
from tests.builders import function, npc, start, variable
from tests.playing import outline, send, session_of

HEAD = "from made.functions import *\nfrom made.variables import *\nfrom made.entities import *\n"
PAY = "def Pay(self, coins, who, card): self.calls.append(1); coins.set(coins.get() - 1); return True"


@pytest.fixture
def bind(tmp_path):
    def bind(*methods, more="", **world):
        session = session_of(
            variable("coins", 3),
            function("Pay", effect="mutation", args=["coins", "who", "card"]),
            function("Has", args=["what"]),
            start("s", "a"),
            npc("a", "b"),
            npc("b", "c", when="Fn.game.Pay(Var.v.coins, Ent.cast.hero, Card.CurrentContextCard)"),
            npc("c", "flow:end", when="Fn.game.Has(Var.v.coins)"),
            **world,
        )
        write_bindings(session.story, tmp_path / "made")
        body = "".join(f"    {method}\n" for method in methods)
        (tmp_path / "mine.py").write_text(f"{HEAD}class Mine(GameFunctions):\n    calls = []\n{body}{more}")
        session.change_game(load_bindings(tmp_path / "mine.py"))
        return session

    return bind


def calls(session):
    return len(session.game.functions["game.Pay"].__self__.calls)


def test_why_names_the_exception_that_closed_a_way(bind):
    session = bind(PAY, "def Has(self, what): raise KeyError('sword')")
    send(session, "start s", "next", "next")
    sentence = explain(session)[-1].ways[0].sentence
    assert "Has(coins) failed" in sentence and "KeyError" in sentence and "sword" in sentence


def test_references_entities_and_the_card(bind):
    session = bind(
        "def Pay(self, coins, who, card):",
        "    assert (who, who.name, who.label, who.is_player) == (CastEntities.hero, 'cast.hero', 'You', True)",
        "    assert card.data.line == card['data']['line'] == f'Line {card.id}.' and 'price' not in card.data",
        "    coins.set(0)",
        "    assert not coins and coins == 0 == VVariables(self.store).coins",
        "    return True",
    )
    assert outline(send(session, "start s", "next", "next")) == "a Pay() b Has?"
    assert session.value("v.coins") == 0


@pytest.mark.parametrize(
    ("ending", "said"),
    [
        ("1 / 0", "ZeroDivisionError: division by zero (mine.py, line 6)"),
        ("raise SystemExit(1)", "SystemExit: 1"),
        ("return 'yes'", "its result must be True or False, not 'yes'"),
        ("return", "not None"),
        ("coins.set('many')", "v.coins must be a finite number"),
        ("VVariables(self.store).coins = float('nan')", "not nan (mine.py, line 6)"),
        ("card.data.lin", "no field lin. Did you mean line?"),
        ("raise ValueError('\\ud800')", "ValueError"),
    ],
)
def test_a_failure_is_shown_writes_nothing_and_replays(bind, tmp_path, ending, said):
    session = bind(f"def Pay(self, coins, who, card): coins.set(0); {ending}")
    send(session, "start s", "next")
    write_log(tmp_path / "log", session)
    for run in (session, replay(session.story, read_log(tmp_path / "log")).session):
        [failure] = [each for each in transcript(run.story, run.now).entries if each.kind is EntryKind.FAILURE]
        assert said in failure.text and run.value("v.coins") == 3


def test_a_pure_function_cannot_write(bind):
    session = bind("def Has(self, what): what.set(0); return True")
    with pytest.raises(InputError, match="declared pure cannot set"):
        Watch(session.story, "Has(coins)").read(session.now.world, None, session.game)


@pytest.mark.parametrize("stubs", [{}, {"game.Pay": {"returns": False}}])
def test_only_play_calls_an_effect(bind, tmp_path, stubs):
    session = bind(PAY, "def Has(self, what): return False", stubs=stubs)

    def look():
        for explanation in explain(session):
            disagreement(session, explanation)
            assert not any(remedy(session, explanation, way) for way in explanation.ways)
        with pytest.raises(InputError, match="has an effect"):
            Watch(session.story, "Pay(coins)").read(session.now.world, None, session.game)

    send(session, "start s")
    look()
    assert (session.forecast().rulings[0].verdict, calls(session)) == (Verdict.UNKNOWN, 0)
    send(session, "next")
    look()
    session.back()
    assert session.value("v.coins") == 3
    assert outline(send(session, "next", "next")) == "Pay() b Has() ended(conditions_false@b)"
    look()
    shorten(session)
    write_log(tmp_path / "log", session)
    for again in (replay(session.story, read_log(tmp_path / "log")), carry_over(session, session.story)):
        assert (again.difference, again.session.value("v.coins")) == (None, 2)
    assert calls(session) == 1


def test_stubs_answer_what_is_not_overridden_and_unbound_wins(bind):
    session = bind(
        "def Has(self, what): return True", stubs={"game.Pay": {"returns": True}, "game.Has": {"unbound": True}}
    )
    assert outline(send(session, "start s", "next", "next")) == "a Pay() b ended(conditions_false@b)"


def test_variable_classes_give_starting_values_and_slips_are_named(bind):
    session = bind("def Pays(self): ...", more="class Saved(VVariables):\n    def get(self, name): return 9")
    [edit] = session.game.starting_values(session.story, session.now.world)
    assert (edit.name, edit.value) == ("v.coins", 9)
    assert session.game.warnings(session.story) == ["Mine.Pays overrides nothing. Did you mean Pay?"]


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ("def (", r"SyntaxError.*\(mine.py, line 6\)"),
        ("raise SystemExit", r"SystemExit \(mine.py, line 6\)"),
        ("import nowhere_at_all", "No module named"),
        ("class Other(GameFunctions): ...", "both Mine and Other"),
        ("del Mine", "binds nothing"),
    ],
)
def test_a_file_that_cannot_be_loaded(bind, more, said):
    with pytest.raises(InputError, match=said):
        bind(more=more)
