"""Untidy Tarinoi projects that use every construct, and ways to play them. A seed fixes everything."""

import random
from typing import NamedTuple

from tarinoi_debugger.session.run.edits import ForgetSeen, SetSeen, SetStub, SetVariable
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.world.fake_world import Stub
from tarinoi_debugger.session.world.world_file import world_from_json
from tarinoi_debugger.story.commands import Answer, Choose, Next, PickPin, Start
from tarinoi_debugger.story.events import AnswerNeeded, Asked, PinNeeded
from tests import builders, engine_quirks
from tests.builders import card, draft, function, options, variable

PINS = ("pass", "fail", "odd one")
VALUES = (True, False, None, 0, 1, 3, -2.5, "", "calm", *PINS, "default")
VARIABLES = {"met": False, "armed": True, "coins": 2, "mood": "calm"}

_KINDS = {"npc": 8, "player": 9, "nobody": 1, "blank": 4, "media": 1, "jump": 2, "start": 1}
_KINDS |= {"annotation": 0.4, "backdrop": 0.3, "hologram": 0.3}
_FLAGS = ("Var.v.met", "Var.v.armed")
_NUMBERS = ("0", "1", "3", "2.5", "-1", "Ls.lists.prices.low", "Ls.lists.prices.high", "Fn.game.Count()")
_TEXTS = ('"calm"', '"cross"', "Ls.lists.moods.cross", "Ls.lists.moods.unheard_of")
_COMPARISONS = ("NumberEquals", "NumberAtLeast", "NumberGreaterThan", "NumberAtMost", "NumberLessThan")
_FLAWED = ("Var.v.coins >= 3", "Fn.game.Has(", "Fn.game.Has($item)", "1", "Var.v.undeclared", "Fn.game.Forgotten()")
_SELECTORS = ("Fn.game.Roll(Ent.cast.hero)",) * 6 + ("Fn.game.Forgotten()", "Fn.game.Roll(", "Fn.game.Roll($skill)")
_DECLARATIONS = (
    *(variable(name, default) for name, default in VARIABLES.items()),
    options("prices", low=1, high=4),
    options("moods", calm="calm", cross="cross"),
    function("Has", args=["item"]),
    function("Knows", args=["flag"]),
    function("Count", returns="number"),
    function("Lucky", effect="side-effect"),
    function("Roll", returns="string", effect="side-effect", args=["who"]),
    function("Show", returns="void", effect="side-effect", args=["card"]),
    function("Pay", returns="void", effect="mutation", args=["purse"]),
)
_STUBS = {
    "game.Has": {"cases": [{"args": ["key"], "returns": True}], "returns": False},
    "game.Knows": {"as": "tarinoi.FlagIsSet"},
    "game.Count": {"returns": 2},
    "game.Lucky": {"sequence": [True, False, False]},
    "game.Roll": {"sequence": ["pass", "fail", "odd one", "pass", "neither"]},
}


class Generated(NamedTuple):
    """`documents` suit `builders.story` and `builders.write_feed`; `world` is a world file's content."""

    documents: list
    world: dict

    def session(self, rules="guide", *, history_store=True):
        story = builders.project(*self.documents).story(rules, history_store=history_store)
        return Session(story, world_from_json(self.world, "generated"))

    def for_engines(self, seed):
        """The same, with what the engines play differently from each other."""
        stubs = self.world["stubs"] | engine_quirks.STUBS
        return Generated(engine_quirks.with_quirks(self.documents, seed), {**self.world, "stubs": stubs})


def generate(seed, cards=14, *, questions=True):
    """The first card, `c0`, is a start card. Without `questions`, every function whose result is used has a stub."""
    dice = random.Random(seed)
    documents = [*_DECLARATIONS, *_Writer(dice, cards).cards()]
    stubs = {name: stub for name, stub in _STUBS.items() if not questions or dice.random() < 0.5}
    return Generated(documents, {"stubs": {**stubs, "game.Forgotten": {"unbound": True}}})


def sensible_move(dice, session):
    """A move that is never refused."""
    state = session.now.state
    match state.prompt:
        case _ if not state.in_visit:
            return Start(dice.choice(session.story.starts))
        case Asked(options):
            return Choose(dice.choice([option.card for option in options if option.available]))
        case PinNeeded(_, pins):
            return PickPin(dice.choice(pins))
        case AnswerNeeded(choices=choices):
            return Answer(dice.choice(choices if choices and dice.random() < 0.9 else VALUES))
    return Next()


def any_command(dice, session):
    """Mostly a sensible move; otherwise an edit, or a move that may well be out of place."""
    if dice.random() < 0.7:
        return sensible_move(dice, session)
    some_card = dice.choice([*(each.id for each in session.story.cards()), "gone"])
    some_start = dice.choice(session.story.starts)
    name = dice.choice(list(VARIABLES))
    return dice.choice(
        [
            Start(some_card),
            Next(),
            Choose(some_card),
            PickPin(dice.choice(PINS)),
            Answer(dice.choice(VALUES)),
            SetVariable(f"v.{name}", dice.choice(VALUES)),
            SetVariable(dice.choice(["v.met", "v.armed"]), dice.random() < 0.5),
            SetStub(dice.choice(list(_STUBS)), dice.choice([None, Stub(unbound=True), Stub(returns="pass")])),
            SetSeen(some_start, some_card, dice.random() < 0.5),
            ForgetSeen(dice.choice([None, some_start])),
        ]
    )


class _Writer:
    def __init__(self, dice, size):
        self._dice = dice
        self._boards = {f"c{index}": "annex" if index and self._chance(0.12) else "board" for index in range(size)}

    def cards(self):
        for id in self._boards:
            kind = "start" if id == "c0" else self._dice.choices(list(_KINDS), list(_KINDS.values()))[0]
            yield (written := self._card(id, kind))
            if id != "c0" and self._chance(0.06):
                yield self._dice.choice([draft(self._card(id, kind)), draft(written, is_tombstone=True)])

    def _card(self, id, kind):
        dice, chance = self._dice, self._chance
        pins = [*PINS, "default"] if chance(0.25) else ["default"]
        count = dice.choices(range(5), [0.2, 5, 3, 3, 1])[0]
        written = card(
            id,
            *(f"{dice.choice(pins)}>>{self._target()}" for _ in range(count)),
            kind="line" if kind in ("npc", "player", "nobody") else kind,
            board=self._boards[id],
            x=dice.randrange(-4, 12) * 100,
            y=None if chance(0.05) else dice.randrange(-2, 4) * 100,
            when=self._condition() if chance(0.35) else None,
            do=[self._effect() for _ in range(dice.choice([0, 0, 0, 1, 1, 2]))],
            once=chance(0.25),
            pins={pin: self._condition() if chance(0.15) else None for pin in pins if chance(0.8)},
            data=self._data(id, kind),
            entity_ref={"npc": "keeper", "player": "hero"}.get(kind),
            line_mode=dice.choice(["pc", "npc", "inherit"]) if chance(0.1) else None,
            output_selector=dice.choice(_SELECTORS) if chance(0.6 if len(pins) > 1 else 0.02) else None,
        )
        if chance(0.1):
            written["payload"]["connections"].append("default")
        return written

    def _data(self, id, kind):
        if kind != "jump":
            return {"line" if kind in ("npc", "player", "nobody") else "label": f"Card {id}."}
        target = self._target()
        if self._chance(0.15):
            return {"target_card_id": target, "target_collection_id": self._boards.get(target)}
        return {"target": None if self._chance(0.05) else target}

    def _target(self):
        return self._dice.choices(["flow:end", "gone", self._dice.choice(list(self._boards))], [5, 2, 93])[0]

    def _condition(self, depth=0):
        pick = self._dice.choice
        if depth < 2 and self._chance(0.3):
            left, right = self._condition(depth + 1), self._condition(depth + 1)
            return pick([f"!{left}", f"({left} && {right})", f"({left} || {right})"])
        if self._chance(0.08):
            return pick(_FLAWED)
        return pick(
            [
                pick([*_FLAGS, "true", "false"]),
                f"Fn.tarinoi.FlagIsSet({pick(_FLAGS)})",
                f"Fn.tarinoi.{pick(_COMPARISONS)}(Var.v.coins, {pick(_NUMBERS)})",
                f"Fn.tarinoi.StringEquals(Var.v.mood, {pick(_TEXTS)})",
                f'Fn.game.Has("{pick(["key", "map"])}")',
                f"Fn.game.Knows({pick(_FLAGS)})",
                "Fn.game.Lucky()",
            ]
        )

    def _effect(self):
        pick = self._dice.choice
        if self._chance(0.08):
            return pick(["Fn.game.Show(", "Fn.game.Show($card)", "Fn.game.Forgotten()", "Fn.game.Lucky() twice"])
        return pick(
            [
                f"Fn.tarinoi.{pick(['SetFlag', 'ClearFlag', 'ToggleFlag'])}({pick(_FLAGS)})",
                f"Fn.tarinoi.{pick(['SetCounter', 'IncrementCounter'])}(Var.v.coins, {pick(_NUMBERS)})",
                f"Fn.tarinoi.SetText(Var.v.mood, {pick(_TEXTS)})",
                pick(["Fn.game.Show(Card.CurrentContextCard)", "Fn.game.Pay(Var.v.coins)"]),
            ]
        )

    def _chance(self, probability):
        return self._dice.random() < probability
