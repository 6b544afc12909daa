import random

import pytest

from tarinoi_debugger.base.files import resource
from tarinoi_debugger.export.yarn.script import yarn
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.sources import open_project
from tarinoi_debugger.story.commands import Choose, Next, Start
from tarinoi_debugger.story.events import Asked, Ended
from tests import playbooks as pb
from tests.builders import card, function, jump, npc, options, player, start, story, variable
from tests.export.awkward import CONTROLS, LINES, cards, node


def core(call):
    return f"Fn.tarinoi.{call}"


def script(*documents):
    return yarn(story(*documents), "board")[0]


def market():
    rich, earn = core("NumberAtLeast(Var.v.coins, 3)"), core("IncrementCounter(Var.v.coins, 1.5)")
    return story(
        variable("coins", 0),
        variable("lamp", False),
        variable("mood", "calm"),
        options("moods", cross='very "cross"'),
        start("s", "hub", label="Begin"),
        npc("hub", "leave", "work", "ask", "flip", "buy", "look"),
        player("work", "hub", y=1, do=earn),
        player("ask", "hub", y=2, once=True, do=core("SetText(Var.v.mood, Ls.lists.moods.cross)")),
        player("flip", "hub", y=3, do=core("ToggleFlag(Var.v.lamp)")),
        player("buy", "away", y=4, when=f"{rich} && !{core('FlagIsSet(Var.v.lamp)')}"),
        player("look", "low", "high", "mid", y=5),
        npc("high", "hub", y=1, when=core("StringEquals(Var.v.mood, Ls.lists.moods.cross)"), once=True),
        npc("mid", "hub", y=2, when="Var.v.coins || Var.v.lamp", do=core("ClearFlag(Var.v.lamp)")),
        npc("low", "hub", y=3),
        player("leave", "lit>>bye", "dark>>flow:end", y=6, pins={"lit": "Var.v.lamp"}),
        npc("bye", "flow:end"),
        jump("away", "sold"),
        npc("sold", "hub", board="cellar", do=[core("SetCounter(Var.v.coins, 0)"), core("SetFlag(Var.v.lamp)")]),
    )


def random_run(played, seed):
    dice, session, shown, choices = random.Random(seed), Session(played), [], []
    session.do(Start("s"))
    while not isinstance(prompt := session.now.state.prompt, Ended):
        if isinstance(prompt, Asked):
            available = [option for option in prompt.options if option.available]
            shown.append([f"You: {option.text}" for option in available])
            if len(choices) == 20:
                break
            choices.append(dice.randrange(len(available)))
            session.do(Choose(available[choices[-1]].card))
        else:
            shown.append(prompt.text)
            session.do(Next())
    return shown, choices


def test_a_yarn_runner_plays_the_script_as_the_debugger_plays_the_board():
    played = market()
    text, runs = yarn(played, "board")[0], [random_run(played, seed) for seed in range(60)]
    results = node("play_yarn.mjs", [{"script": text, "start": "Begin", "choices": choices} for _, choices in runs])
    for result, (shown, _) in zip(results, runs, strict=True):
        assert str(result).replace("You: ", "") == str(shown).replace("You: ", "")
    assert {f"Line {id}." for id in ("high", "mid", "low", "bye", "sold")} <= {str(x) for run in results for x in run}


def test_a_yarn_runner_shows_awkward_lines_as_typed():
    runs = [{"script": script(*cards([line], who=who)), "start": "Begin"} for who in ("keeper", None) for line in LINES]
    spoken = node("play_yarn.mjs", runs)
    for line, said, narrated in zip(LINES, spoken, spoken[len(LINES) :], strict=False):
        assert said == [" ".join(line.split())]
        assert narrated == said or ":" in line


def test_a_yarn_runner_follows_selectors_and_gets_commands():
    text = script(
        function("Roll", "string"),
        variable("coins", 2),
        start("s", "pass>>won", "fail>>lost", label="Begin", output_selector="Fn.game.Roll()"),
        npc("won", "flow:end", do='Fn.game.Give("old rope", 2, Var.v.coins, "a>>b")'),
        npc("lost", "flow:end"),
    )
    runs = [{"script": text, "start": "Begin", "answers": {"game_Roll": pin}} for pin in ("pass", "fail", "other")]
    given = '<<game_Give "old rope" 2 "2" "a>>b">>'
    assert node("play_yarn.mjs", runs) == [[given, "Line won."], ["Line lost."], []]


def test_a_yarn_runner_reads_every_node_of_the_sample():
    sample = open_project(resource("sample")).story()
    answers = {"game_CheckSkill": "pass", "game_IsFriend": True, "game_HasItem": True}
    runs = []
    for text, _ in (yarn(sample, board) for board in sample.boards):
        titles = [line.removeprefix("title: ") for line in text.splitlines() if line.startswith("title: ")]
        assert len(set(titles)) == len(titles)
        runs += [{"script": text, "start": title, "answers": answers} for title in titles]
    assert sum(map(bool, node("play_yarn.mjs", runs))) > len(runs) / 2


def test_core_functions_become_yarns_own_operations():
    lines = {line.strip() for line in yarn(market(), "board")[0].splitlines()}
    assert lines >= {
        "<<declare $v_coins = 0>>",
        '<<declare $v_mood = "calm">>',
        "<<set $v_coins to $v_coins + 1.5>>",
        "<<set $v_lamp to not $v_lamp>>",
        r'<<set $v_mood to "very \"cross\"">>',
        "-> You: Line ask. <<if not $seen_Line_ask>>",
        "-> You: Line buy. <<if ($v_coins >= 3) and (not $v_lamp)>>",
    }


def test_each_loss_is_told_in_the_file_and_to_the_user_with_its_card():
    text, notes = yarn(
        story(
            start("s", "a", "gone"),
            npc("a", "m", text="one\ntwo", when="1 +", do="Fn.game.Pay(Var.v.coins)"),
            card("m", kind="media"),
        ),
        "board",
    )
    losses = {"missing": "s", "line break": "a", "cannot be read": "a", "cannot change": "a", "no way on": "m"}
    for loss, where in losses.items():
        assert any(loss in note and f"({where})" in note for note in notes), loss
    assert "The game must provide: the command game_Pay." in notes
    assert all(f"// - {note}\n" in text for note in notes)


def test_names_that_would_clash_are_told_apart_and_control_characters_are_spelled_out():
    text = script(
        start("a", "x", label="Café"), start("b", "x", label="cafe"), start("c", label="門"), npc("x", text=CONTROLS)
    )
    assert {"title: Cafe", "title: cafe_2", "title: n"} <= set(text.splitlines())
    assert not set("\x00\x07\x1b\u202e") & set(text)


def test_long_chains_and_loops_that_no_start_reaches_are_all_written():
    text = script(*cards(["Again."] * 1500), npc("a", "b"), npc("b", "a"))
    assert (text.count("Keeper: Again."), text.count("Keeper: Line a."), text.count("Keeper: Line b.")) == (1500, 1, 1)


def test_a_yarn_runner_plays_a_playbook_with_its_keys_skips_and_fall_throughs():
    text = yarn(
        pb.story_of(
            pb.line("Hello, ", pb.styled("bold", pb.query("a name")), " {x}", pb.tag("mood", "so so"), to=1),
            pb.line("Skipped?", when="met", to=2, jump=pb.divert(5, when="hurry")),
            pb.choice(pb.option(3, "Ask ", pb.query("a name"), when="may"), pb.option(4, "Go", when="may"), to=5),
            pb.control(pb.do("fade in"), to=5),
            pb.branch(pb.arm(6, when="met"), pb.arm(5)),
            pb.line("Bye.", to=6),
            pb.end(),
        ),
        "playbook",
    )[0]

    def run(*false, choices=()):
        changed = text
        for key in false:
            changed = changed.replace(f"${key} = true", f"${key} = false")
        return {"script": changed, "start": "Start", "choices": choices}

    hello, menu = "Hello, a name {x}", ["Ask a name", "Go"]
    assert node("play_yarn.mjs", [run(), run("met", choices=[0]), run("hurry", choices=[1]), run("met", "may")]) == [
        [hello, "Skipped?", "Bye."],
        [hello, menu, '<<game_do "fade in">>', "Bye."],
        [hello, "Skipped?", menu],
        [hello, "Bye."],
    ]


@pytest.mark.parametrize(
    ("weights", "draws"),
    [((30, None, 20), (29, 31, 79, 81)), (("luck", None, None), (9, 11, 54, 56))],
)
def test_a_random_choice_keeps_its_shares(weights, draws):
    chances = [pb.chance(number, weight) for number, weight in enumerate(weights, 1)]
    lines = [pb.line(word, to=4) for word in "ABC"]
    text = yarn(pb.story_of(pb.random_choice(*chances), *lines, pb.end()), "playbook")[0]
    runs = [{"script": text.replace("random()", f"({draw} / 100)"), "start": "Start"} for draw in draws]
    assert node("play_yarn.mjs", runs) == [["A"], ["B"], ["B"], ["C"]]
