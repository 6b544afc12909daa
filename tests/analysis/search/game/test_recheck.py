"""A search that builds on the one before an edit says what a fresh one says, and does less."""

import random

import pytest
from msgspec.structs import replace

from tarinoi_debugger.analysis.search.game.search import GameSearch
from tarinoi_debugger.analysis.search.goals import Settings
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.world.fake_world import EMPTY_WORLD
from tarinoi_debugger.session.world.game_file import Expectation, GameFile, StartRule
from tarinoi_debugger.story.events import refusal_in
from tests import builders
from tests.builders import npc, player, start, variable

PEOPLE, QUESTS, EDITS = 7, 5, 5


class Village:
    """Quests that each pass through a few of the people's hubs."""

    def __init__(self, seed):
        self.dice, self.rules = random.Random(seed), ("guide", "plugin")[seed % 2]
        self.topics = {}
        for quest in range(QUESTS):
            for stage in range(3):
                self.topics[f"q{quest}s{stage}"] = {
                    "person": self.dice.randrange(PEOPLE),
                    "when": self.at(quest, stage),
                    "do": [self.move(quest, stage + 1)],
                    "once": stage == 1,
                }
        expect = [
            Expectation(f"{kind} {quest}", kind, (f"q{quest}s2r",), (f"q{quest}s0r",) * (kind == "before"))
            for quest in range(QUESTS)
            for kind in ("stays_reachable", "at_most_once", "before")
        ]
        self.game = GameFile(expect=(*expect, Expectation("apart", "always", holds="q0 < 3 or q1 < 4")))

    def at(self, quest=None, stage=None):
        quest, stage = (quest, stage) if quest is not None else (self.dice.randrange(QUESTS), self.dice.randrange(5))
        return f"Fn.tarinoi.NumberEquals(Var.v.q{quest}, {stage})"

    def move(self, quest, stage):
        return f"Fn.tarinoi.SetCounter(Var.v.q{quest}, {stage})"

    def edit(self):
        dice = self.dice
        topic = self.topics[dice.choice(list(self.topics))]
        effect = self.move(dice.randrange(QUESTS), dice.randrange(5))
        match dice.randrange(10):
            case 0:
                topic["when"] = dice.choice([None, self.at(), f"{topic['when'] or self.at()} && !{self.at()}"])
            case 1:
                topic["do"] = dice.choice([[], [effect], [*topic["do"], effect]])
            case 2:
                topic["once"] = not topic["once"]
            case 3:
                topic["text"] = f"Words {dice.random()}"
            case 4:
                topic["reply_when"] = dice.choice([None, self.at()])
            case 5:
                topic["then"] = dice.choice([f"hub{dice.randrange(PEOPLE)}", "flow:end", "nowhere"])
            case 6:
                topic["person"] = dice.randrange(PEOPLE)
            case 7:
                rule = StartRule(dice.choice(["", f"q{dice.randrange(QUESTS)} > 1"]), dice.random() < 0.3)
                self.game = replace(self.game, starts={**self.game.starts, f"s{dice.randrange(PEOPLE)}": rule})
            case 8:
                self.game = replace(self.game, game_sets=dice.choice([(), (f"v.q{dice.randrange(QUESTS)}",)]))
            case _:
                new = {"person": dice.randrange(PEOPLE), "when": self.at(), "do": [effect], "once": dice.random() < 0.5}
                self.topics[f"new{len(self.topics)}"] = new

    def search(self, earlier=None):
        cards = [variable(f"q{quest}", 0) for quest in range(QUESTS)]
        for number in range(PEOPLE):
            topics = [name for name, topic in self.topics.items() if topic["person"] == number]
            cards += [start(f"s{number}", f"hub{number}"), npc(f"hub{number}", *topics, f"bye{number}")]
            cards += [player(f"bye{number}", "flow:end")]
        for name, topic in self.topics.items():
            cards.append(player(name, f"{name}r", when=topic["when"], once=topic["once"], text=topic.get("text")))
            then = topic.get("then", f"hub{topic['person']}")
            cards.append(npc(f"{name}r", then, when=topic.get("reply_when"), do=topic["do"]))
        story = builders.story(*cards, rules=self.rules)
        search = GameSearch(story, EMPTY_WORLD, self.game, Settings(), earlier=earlier)
        search.run()
        return search


def verdicts(search):
    result = search.result()
    assert not result.undecided and not any(status.reason for status in result.starts.values())
    for witness in filter(None, (each.witness for each in (*result.findings, *result.judgements))):
        session = Session(search.story)
        assert not any(refusal_in(session.step(command)) for command in witness.commands)
        assert session.now.state.prompt == witness.prompt
    dead_ends = {(each.start, each.card, each.cause) for each in result.findings if each.code == "dead_end"}
    traps = {each.start for each in result.findings if each.code == "no_way_out"}
    return dead_ends, traps, result.shown, [each.verdict for each in result.judgements]


@pytest.mark.parametrize("seed", range(6))
def test_edit_after_edit_it_agrees_with_a_fresh_search(seed):
    village = Village(seed)
    search = village.search()
    for _ in range(EDITS):
        village.edit()
        search = village.search(search)
        assert verdicts(search) == verdicts(village.search())


@pytest.mark.parametrize("stores", [(True, False), (False, True)])
def test_nothing_stands_once_the_history_store_is_switched(stores):
    project, search = builders.project(start("s", "a"), npc("a", "flow:end", once=True)), None
    game = GameFile(expect=(Expectation("Once", "at_most_once", ("a",)),))
    for store in stores:
        search = GameSearch(project.story("godot", history_store=store), EMPTY_WORLD, game, Settings(), earlier=search)
        search.run()
        dead_ends, _, _, judged = verdicts(search)
        assert (dead_ends, judged) == (({("s", "a", "spent")}, ["holds"]) if store else (set(), ["broken"]))


def test_a_reworded_line_is_quoted_anew_and_little_is_played_again():
    village = Village(0)
    village.topics["q0s1"]["when"], village.topics["q0s1"]["reply_when"] = None, village.at(0, 1)
    before = village.search()
    village.topics["q0s1"]["text"] = "Have you seen the key?"
    after = village.search(before)
    quoting = [each.code for each in after.result().findings if "Have you seen the key?" in each.message]
    assert sorted(quoting) == ["dead_end", "expectation_broken"]
    assert after.answers.play.steps < before.answers.play.steps / 2
