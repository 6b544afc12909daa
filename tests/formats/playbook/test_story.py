import json
import random

import pytest

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.formats.playbook import protocol
from tarinoi_debugger.session.debug.watches import Watch
from tarinoi_debugger.session.explain.remedy import remedy
from tarinoi_debugger.session.explain.why import explain
from tarinoi_debugger.session.run.edits import SetStub, SetVariable
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.world.fake_world import EMPTY_WORLD, seeded
from tarinoi_debugger.session.world.world_file import world_from_json, world_to_json
from tarinoi_debugger.sources import open_project
from tarinoi_debugger.story.commands import Answer, Next, Start
from tarinoi_debugger.story.events import AnswerNeeded, Asked, Called, Ended, Halted, Refused, Said
from tests import playbooks as p


def begun(story, world=EMPTY_WORLD):
    session = Session(story, world)
    session.do(Start(story.starts[0]))
    return session


def test_a_playbook_is_told_by_its_content_and_a_script_is_sent_to_the_compiler(tmp_path):
    document = {"note": 1, **p.playbook(p.line("Hi", to=1), p.end(), anchors={"the-door": 1})}
    (tmp_path / "a.txt").write_text(json.dumps(document), encoding="utf-8-sig")
    story = open_project(tmp_path / "a.txt").story("plugin")
    assert (story.starts, story.card_id("The Door")) == (("n0", "n1"), "n1")
    (tmp_path / "b.json").write_text("// A comment\n" + json.dumps(p.playbook(p.end())))
    with pytest.raises(InputError, match="line 1: this is not valid JSON"):
        open_project(tmp_path / "b.json")
    with pytest.raises(InputError, match="ddown compile"):
        open_project(tmp_path / "a.dialogue.md")


def test_a_failed_effect_holds_play_and_only_it_is_tried_again():
    story = p.story_of(p.line("A", p.command("Ring"), p.query("a.b c"), p.do("bow"), to=1), p.end())
    data = {"do": {"fails": "no"}, "random-choice": {"seed": 0}}
    world = world_from_json({"stubs": data}, "world")
    assert world_to_json(world)["stubs"] == data
    session = begun(story, world)
    assert isinstance(session.do(Next())[-1], Halted)
    session.do(SetStub("do", None))
    called, said = session.do(Next())
    assert (called.function, said.text) == ("do", "Aa.b c")


def test_a_random_choice_is_forced_or_drawn_from_a_seed():
    arms = p.chance(1, 25), p.chance(1, 0), p.chance(2)
    story = p.story_of(p.random_choice(*arms), p.line("A", to=3), p.line("B", to=3), p.end())
    session = begun(story)
    assert session.now.state.prompt.shares == (0.25, 0.75)
    assert isinstance(session.do(Answer(2))[-1], Refused)
    assert session.do(Answer(3))[-1].text == "B"
    draws = [[begun(story, seeded(EMPTY_WORLD, seed)).now.state.card for seed in range(200)] for _ in range(2)]
    assert draws[0] == draws[1]
    assert 30 < draws[0].count("n1") < 70


def test_why_explains_an_else_and_its_remedy_opens_it():
    story = p.story_of(p.branch(p.arm(1, "a.b c"), p.arm(2)), p.line("A", to=3), p.line("B", to=3), p.end())
    session = begun(story)
    why = explain(session)[0]
    assert "comes first: a.b c is true" in why.ways[1].sentence
    cure = remedy(session, why, why.ways[1])
    assert cure.label == "Set a.b c to false"
    assert session.amend(why.step, cure.edits)[-1].text == "B"
    for text in ("not a.b c", "`a.b c` = false"):
        assert Watch(story, text).read(session.now.world, None) is True


def test_a_draw_that_can_only_go_round_ends_as_a_loop():
    story = p.story_of(p.random_choice(p.chance(0), p.chance(0)))
    assert begun(story, seeded(EMPTY_WORLD, 1)).now.state.prompt.cause == "loop"


def words(speech):
    return "".join(map(words_of, speech))


def words_of(fragment):
    match fragment["kind"]:
        case "text":
            return fragment["text"]
        case "query":
            return f"{{{fragment['key']}}}"
        case "break":
            return " "
    return words(fragment.get("children") or fragment.get("label") or fragment.get("alt") or ())


def protocol_says(playbook, answers, decisions):
    """Lines, effects, menus, draws and the ending, until the decisions run out."""
    position, command, shown, effects = protocol.Position(), "start", [], []
    for _ in range(2_000):
        position, events = protocol.step(playbook, position, command)
        command = position.waiting
        for ((kind, payload),) in (event.items() for event in events):
            if kind == "said":
                shown.append((payload.get("speaker"), words(payload["speech"])))
            elif kind == "continued":
                shown[-1] = shown[-1][0], shown[-1][1] + words(payload["speech"])
            elif kind == "perform":
                effects.append(payload.get("name", "do"))
            elif kind == "offer":
                shown.append([(words(each["label"]), each["available"]) for each in payload["options"]])
            elif kind == "draw":
                shown.append(tuple(payload))
            elif kind == "resolve":
                asked = ((key, group) for group, keys in payload.items() for key in keys)
                command = {"supply": {k: str(answers[k]).lower() if g == "text" else answers[k] for k, g in asked}}
            else:
                reason = payload.get("reason", "flow_end").replace("endless-", "").replace("-", "_")
                return [*shown, reason], effects
        if command in ("next", "choose", "drawn"):
            if not decisions:
                break
            command = decisions.pop(0)
    return shown, effects


@pytest.mark.parametrize("seed", range(150))
def test_the_debugger_shows_what_the_protocol_says(seed):
    rng, story = random.Random(seed), p.project_of(p.generated(seed)).story()
    answers = {key: rng.random() < 0.6 for key in p.FLAGS}
    answers |= {key: rng.choice(["", "eve"]) for key in p.TEXTS} | {key: rng.choice([0, 40]) for key in p.WEIGHTS}
    session = Session(story)
    session.do(*(SetVariable(key, answers[key]) for key in story.variables))
    move, shown, effects, decisions = Start("n0"), [], [], []
    while move and len(shown) < 30:
        events = session.do(move)
        effects += [each.function for each in events if isinstance(each, Called) and each.origin == "logged"]
        assert all(way.sentence for each in explain(session) for way in each.ways)
        match events[-1]:
            case Said(_, speaker, text):
                shown.append((speaker, text))
                move, decision = Next(), "next"
            case Asked(options):
                shown.append([(each.text, each.available) for each in options])
                index = rng.choice([index for index, each in enumerate(options) if each.available])
                move, decision = options[index].choice, {"choose": index}
            case AnswerNeeded(args=weights, choices=arms):
                shown.append(weights)
                arm = rng.choice(arms)
                move, decision = Answer(arm), {"drawn": (sum(weights[:arm]) - weights[arm - 1] / 2) / sum(weights)}
            case Ended(cause=cause):
                shown.append(cause)
                move = decision = None
        decisions.append(decision)
    expected, performed = protocol_says(story.playbook, answers, decisions[:-1])
    if shown[-1] == "loop":  # The protocol goes round for ever if each lap asks, performs or draws a lone arm.
        assert expected[: len(shown) - 1] == shown[:-1]
        assert all(each == "loop" or sum(weight > 0 for weight in each) == 1 for each in expected[len(shown) - 1 :])
        assert performed[: len(effects)] == effects
    else:
        assert (shown, effects) == (expected, performed)
