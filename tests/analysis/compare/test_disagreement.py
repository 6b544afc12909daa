"""The two real runners are the oracle: wherever they part ways, lint and Why must both have said so."""

import random

import pytest

from tarinoi_debugger.analysis.compare.disagreement import disagreement
from tarinoi_debugger.analysis.lint import lint
from tarinoi_debugger.analysis.lint.differences import plugin_differences
from tarinoi_debugger.analysis.lint.differences_words import WORDINGS
from tarinoi_debugger.session.explain.why import explain
from tarinoi_debugger.story.commands import Choose, Next, Start
from tarinoi_debugger.story.events import Called, Cause, Chosen, Ended, Said
from tarinoi_debugger.story.runner import Phase
from tests.builders import card, draft, function, jump, npc, player, start, story, variable
from tests.generated import any_command, generate
from tests.playing import RULES, send, session_of

END = "flow:end"
A, B, MET = npc("a", END), npc("b", END, y=1), variable("met", False)
ROLL = {"output_selector": "Fn.game.Roll()"}
DECLARED = (MET, function("Roll", "any", "side-effect"), function("Lucky", effect="side-effect"))
CARRIED = {"plugin_context_card", "plugin_negative_number", "plugin_undeletes", "plugin_once_ignored"}

# By code: the cards, what Roll answers, and how the sentence under the guide's rules goes on.
EXAMPLES = {
    "ends_at_once": ([start("s", "a", END), A], None, "ends the dialogue at once"),
    "pin_condition": ([start("s", "a", pins={"default": "Var.v.met"}), A], None, "leads to “Line a.”"),
    "selector_ignored": ([start("s", "a", **ROLL), A], "default", "does not call Roll()"),
    "unusable_selector": ([start("s", "x>>a", output_selector="Fn.game.Roll("), A], None, "stops to ask"),
    "default_pin": ([start("s", "a", "x>>b", **ROLL), A, B], "default", "stalls the game"),
    "first_wire_only": ([start("s", "x>>b", "x>>a", **ROLL), A, B], "x", "leads to “Line b.”"),
    "pin_as_text": ([start("s", "2>>a", **ROLL), A], 2, "leads to “Line a.”"),
    "asks_for_pin": ([start("s", "x>>a"), A], None, "stops to ask"),
    "skips_card": ([start("s", "c"), npc("c", "a", when="Var.v.met"), A], None, "leads to “Line a.”"),
    "drops_card": ([start("s", "c", "a"), card("c", END), A], None, "leads to “Line a.”"),
    "other_board": ([start("s", "a"), npc("a", END, board="far")], None, "stalls the game"),
    "enters_note": ([start("s", "n"), card("n", "a", kind="annotation"), A], None, "leads to “Line a.”"),
    "drops_npc_line": (
        [start("s", "a", "p", "q"), A, player("p", END), player("q", END)],
        None,
        "does not offer “Line a.”",
    ),
    "unknown_speaker": ([start("s", "a", "b"), npc("a", END, who=None), B], None, "leads to “Line a.”"),
    "tests_twice": ([start("s", "a", "b"), npc("a", END, when="Fn.game.Roll()"), B], True, "calls Roll() again"),
    "context_card": (
        [start("s", "a"), npc("a", END, do="Fn.game.Roll(Card.CurrentContextCard)")],
        None,
        "calls Roll(",
    ),
    "negative_number": ([start("s", "a"), npc("a", END, do="Fn.game.Roll(-1)")], None, "does not call Roll(-1)"),
    "old_jump": ([start("s", "j"), card("j", kind="jump", data={"target_card_id": "a"}), A], None, "stalls the game"),
    "start_condition": ([start("s", "a", when="Var.v.met", do="Fn.game.Roll()"), A], None, "does not call Roll()"),
    "stalls": ([start("s", "j"), jump("j", "gone")], None, "stalls the game"),
    "undeletes": ([start("s", "a"), A, draft(A, is_tombstone=True)], None, "leads to “Line a.”"),
}


def findings(played, cards=None):
    cards = played.cards() if cards is None else filter(None, map(played.card, cards))
    return [finding for each in cards for finding in plugin_differences(played, each)]


def sentences(session):
    return [sentence for each in explain(session) if (sentence := disagreement(session, each))]


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_construct_is_found_and_explained_under_both_rules(name):
    cards, answer, deed = EXAMPLES[name]
    because = WORDINGS[f"plugin_{name}"].because
    said = {}
    for rules in RULES:
        session = session_of(*cards, *DECLARED, rules=rules, stubs={"game.Roll": {"returns": answer}})
        assert [finding.code for finding in findings(session.story)] == [f"plugin_{name}"]
        send(session, "start s")
        said[rules] = sentences(session)[0]
        assert said[rules].endswith(f", because {because}.")
    assert said["guide"].startswith(f"In Godot, Unity and Unreal this card {deed}")
    assert said["plugin"].startswith("By the integration guide’s rules this card ")


def test_shown_once_on_a_silent_card_matters_only_where_it_can_be_chosen():
    once = card("c", END, once=True)
    assert findings(story(start("s", "c"), once)) == []
    assert [each.code for each in findings(story(start("s", "c", "a"), once, A), "c")] == ["plugin_once_ignored"]


def test_a_deleted_declaration_is_found_where_it_is_used():
    cards = (start("s", "a", "b"), npc("a", END, when="Var.v.met"), B, MET, draft(MET, is_tombstone=True))
    assert [(each.code, each.card) for each in findings(story(*cards))] == [("plugin_undeletes", "a")]


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize(
    "cards",
    [
        [start("s", "p"), player("p", END, do="Fn.game.Lucky()")],
        [start("s", "a", "b"), npc("a", END, when="!Fn.tarinoi.FlagIsSet(Var.v.met)"), B],
        [start("s", "a", "p"), npc("a", END, when="!Var.v.met"), player("p", END, when="Var.v.met")],
    ],
    ids=["menu of one", "repeated pure call", "lines that exclude each other"],
)
def test_harmless_differences_are_not_mentioned(cards, rules):
    session = session_of(*cards, *DECLARED, rules=rules)
    send(session, "start s")
    assert (findings(session.story), sentences(session)) == ([], [])


@pytest.mark.parametrize("met", [False, True])
def test_why_speaks_only_in_a_world_where_the_outcome_differs(met):
    session = session_of(*EXAMPLES["pin_condition"][0], MET, variables={"v.met": met})
    send(session, "start s")
    assert len(sentences(session)) == (0 if met else 1)


def test_silent_detours_to_the_same_line_are_no_disagreement():
    session = session_of(start("s", "x>>c", "x>>a", **ROLL), card("c", "a", when="false"), A, *DECLARED)
    send(session, "start s", 'answer "x"')
    assert session.now.state.card == "a"
    assert sentences(session) == []


def test_the_users_answer_is_used_again_and_nothing_moves():
    session = session_of(*EXAMPLES["first_wire_only"][0], *DECLARED)
    send(session, "start s")
    assert sentences(session) == []
    send(session, 'answer "x"')
    now, explanation = session.now, explain(session)[0]
    session.game = object()  # Any use of it fails.
    assert "leads to “Line b.”" in disagreement(session, explanation)
    assert session.now is now


def test_a_call_that_only_the_other_rules_make_is_supposed():
    session = session_of(start("s", "a", pins={"default": "Fn.game.Lucky()"}), A, function("Lucky"), rules="plugin")
    send(session, "start s")
    assert sentences(session)[0].startswith(
        "By the integration guide’s rules, if Lucky() answers false, this card leads to a dead end. The game differs"
    )


def test_a_menu_says_when_choosing_has_other_effects():
    session = session_of(start("s", "p", "q"), player("p", END), player("q", END, do="Fn.game.Roll(-1)"))
    send(session, "start s")
    assert "choosing “Line q.” does not call Roll(-1), because the plugins cannot read" in sentences(session)[0]


def _notice(session, move):
    """One step, as a player and a game notice it."""
    events = list(session.step(move))
    if len(session.now.state.open_options) == 1:
        events += session.step(Choose(session.now.state.open_options[0]))
    played, state = session.story, session.now.state
    calls = [repr((e.function, e.args)) for e in events if isinstance(e, Called) and not _is_pure(played, e)]
    lines = [e.card for e in events if isinstance(e, Said | Chosen) and played[e.card].kind == "line"]
    if isinstance(state.prompt, Ended):
        return calls, state.prompt.cause is Cause.FLOW_END, state.prompt.stalled
    return calls, lines, state.card, state.open_options, state.skipped, state.phase is Phase.PIN


def _is_pure(played, call):
    return played.function(call.builtin or call.function).pure


def _part_ways(guide, plugin, dice):
    """The card at which the two first differ, with the move, or nothing."""
    for _ in range(30):
        state = guide.now.state
        if not state.in_visit:
            move = Start(dice.choice(guide.story.starts))
        else:
            move = Choose(dice.choice(state.open_options)) if state.open_options else Next()
        if _notice(guide, move) != _notice(plugin, move):
            return state.card if isinstance(move, Next) else move.card, move
    return None


@pytest.mark.parametrize("batch", range(4))
def test_lint_has_a_finding_wherever_the_runners_first_part_ways(batch):
    partings = 0
    for seed in range(batch * 100, batch * 100 + 100):
        generated, dice = generate(seed, questions=False), random.Random(seed)
        guide, plugin = map(generated.session, RULES)
        shared = [each.id for each in guide.story.cards()]
        assert findings(guide.story, shared) == findings(plugin.story, shared), seed
        for first in shared:
            guide.go_to(0)
            plugin.go_to(0)
            move = Start(first, "c0")
            if guide.story[first].kind in ("annotation", "backdrop"):
                continue
            if _notice(guide, move) != _notice(plugin, move):
                # Beginning in mid-dialogue reaches more constructs, but no game does it.
                assert guide.story[first].kind != "start" or findings(guide.story, [first]), (seed, first)
            elif parting := _part_ways(guide, plugin, dice):
                partings += 1
                assert _is_accounted_for(guide, plugin, *parting), (seed, first, parting)
    assert partings > 500


def _is_accounted_for(guide, plugin, at, move):
    played, endings = guide.story, [each.now.state.prompt for each in (guide, plugin)]
    causes = {each.cause if isinstance(each, Ended) else None for each in endings}
    targets = played[at].targets() if isinstance(move, Next) else []
    if findings(played, [at]) or any(each.code in CARRIED for each in findings(played, targets)):
        return True
    if causes == {Cause.LOOP}:
        return any(each.code == "silent_loop" for each in lint(played))
    # No card is at fault when the game answers with the name of no pin. Why still tells of the stall.
    return causes == {Cause.SELECTOR_MISMATCH} and "stalls the game" in sentences(guide)[-1]


@pytest.mark.parametrize("rules", RULES)
def test_why_never_fails_and_always_gives_a_reason(rules):
    said = []
    for seed in range(60):
        session, dice = generate(seed).session(rules), random.Random(seed)
        for _ in range(25):
            session.do(any_command(dice, session), single=dice.random() < 0.3)
            said += [(seed, sentence) for sentence in sentences(session)]
    assert len(said) > 200
    assert [each for each in said if ", because " not in each[1] and "may depend" not in each[1]] == []
