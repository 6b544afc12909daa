"""Games of two to four dialogues that share a few variables, small enough for brute force. A seed fixes everything."""

import random
from typing import NamedTuple

from msgspec.structs import replace

from tarinoi_debugger.analysis.search.goals import VARIABLE_MODES
from tarinoi_debugger.session.world.game_file import Expectation, GameFile, StartRule
from tarinoi_debugger.session.world.world_file import world_from_json
from tests import builders, engine_quirks, generated
from tests.builders import card, function, options, variable

KINDS = ("reachable", "never", "before", "at_most_once", "always", "stays_reachable")

_RULES = ("guide", "plugin")
_DEFAULTS = {"met": False, "armed": True, "night": False, "stage": 0, "coins": 1, "health": 2, "side": "none"}
_NEVER_WRITTEN = ("night", "health")
_SIGNS = {"Equals": "==", "AtLeast": ">=", "GreaterThan": ">", "AtMost": "<=", "LessThan": "<"}
_PINS = ("pass", "fail", "default")
_DECLARATIONS = (
    *(variable(name, default) for name, default in _DEFAULTS.items()),
    options("prices", low=1, high=3),
    function("Has", args=["item"]),
    function("Knows", args=["flag"]),
    function("Count", returns="number"),
    function("Price", returns="number"),
    function("Lucky", effect="side-effect"),
    function("Roll", returns="string", effect="side-effect"),
    function("Mood", returns="string"),
    function("Ring", returns="void", effect="side-effect"),
    function("Pay", returns="void", effect="mutation", args=["purse"]),
    function("Spend", effect="mutation", args=["purse"]),
)
_STUBS = {
    "game.Has": [{"cases": [{"args": ["key"], "returns": True}]}, {"sequence": [False, True]}],
    "game.Knows": [{"as": "tarinoi.FlagIsSet"}],
    "game.Lucky": [{"sequence": [True, False, False]}, {"unbound": True}],
    "game.Roll": [{"sequence": ["pass", "fail"]}, {"sequence": ["fail", "neither", "pass"]}, {"returns": "pass"}],
    "game.Pay": [{"returns": True}],
}


class SmallGame(NamedTuple):
    """`documents` suit `builders.story` and `builders.write_feed`; `world_file` is a world file's content."""

    documents: list
    world_file: dict
    game: GameFile
    rules: str
    variables: str

    def story(self):
        return builders.project(*self.documents).story(self.rules, history_store=self.game.history_store)

    def for_engines(self, seed):
        """The seed picks the engine, and whether it has a history store. The guide's rules never have one."""
        rules = ("godot", "unity", "godot", "unreal", "godot", "guide")[seed % 6]
        return self._replace(
            documents=self.documents if rules == "guide" else engine_quirks.with_quirks(self.documents, seed),
            world_file={**self.world_file, "stubs": self.world_file["stubs"] | engine_quirks.STUBS},
            game=replace(self.game, history_store=rules != "guide" and seed % 12 < 6),
            rules=rules,
        )

    def world(self):
        return world_from_json(self.world_file, "generated")


def small_game(seed, *, edits=0):
    """With `edits`, it is the same game after that many small changes."""
    writer = _Writer(random.Random(seed))
    cards = {id: writer.card(id) for id in writer.kinds}
    small = SmallGame(
        [*_DECLARATIONS, *cards.values()], writer.world(cards), writer.game_file(), writer.rules, writer.mode
    )
    for _ in range(edits):
        small = writer.edit(small)
    return small


def untidy_game(seed, *, edits=0):
    """A project with flawed expressions, drafts and odd cards, and a few more start cards that lead into it."""
    dice, size = random.Random(seed), 6 + seed % 6
    documents, world = generated.generate(seed, size)
    ids = [f"c{index}" for index in range(1, size)]
    documents += [builders.start(f"s{n}", *dice.sample(ids, 1 + (edits + n) % 2)) for n in range(1 + seed % 2)]
    world["stubs"]["game.Count"] = {"returns": 2}
    rules, mode = dice.choice(_RULES), dice.choice(VARIABLE_MODES)
    played = [each.id for each in builders.story(*documents, rules=rules).cards() if each.kind in ("line", "start")]
    conditions = ["met", "not armed", "coins >= 3", "coins < 1", 'mood == "calm"', "coins != 2.5"]
    expect = [Expectation(kind, kind, (dice.choice(played),), ("s0",) * (kind == "before")) for kind in KINDS]
    expect[KINDS.index("always")] = Expectation("always", "always", holds=" or ".join(dice.sample(conditions, 2)))
    starts = {"s0": StartRule(dice.choice(["", *conditions[:3]]), dice.random() < 0.5)}
    game = GameFile(starts, tuple(dice.sample(["v.met", "v.coins", "v.mood"], dice.randrange(2))), tuple(expect))
    return SmallGame(documents, world, game, rules, mode)


class _Writer:
    """Each game has a few of the constructs, so that they meet each other often and the states stay few."""

    def __init__(self, dice):
        self._dice, self.pick = dice, dice.choice
        self.rules, self.mode = self.pick(_RULES), self.pick([*VARIABLE_MODES, "inputs"])
        self._variables = dice.sample(list(_DEFAULTS), self.pick([2, 3, 3, 4]))
        self._functions = dice.sample(["Has", "Knows", "Count", "Price", "Lucky", "Pay", "Spend"], self.pick([0, 1, 2]))
        self._entangled = self._chance(0.1)
        if self._entangled:
            self.mode, self._variables, self._functions = "fixed", ["stage", "coins", "met"], []
        self._untidy, self._steps = (
            self.pick([0, 0.03, 0.1]),
            self.pick([[1], [1, 2], [-1], [1, -1], [2, -1], [0.5, 1]]),
        )
        self._boards = {
            name: [f"{name}{n}" for n in range(dice.randint(3, 7))] for name in "abcd"[: dice.randint(2, 4)]
        }
        kinds = {"npc": 8, "player": 9, "blank": 3, "jump": 1}
        self.kinds = {
            id: "start" if id[1] == "0" else dice.choices(list(kinds), list(kinds.values()))[0]
            for ids in self._boards.values()
            for id in ids
        }

    def card(self, id):
        kind, chance, pick = self.kinds[id], self._chance, self.pick
        selects = chance(0.1)
        count = self._dice.choices(range(4), [self._untidy * 5, 4, 4, 2])[0] + (selects or kind == "start")
        targets = dict.fromkeys(self._target(id) for _ in range(count))
        wires = [f"{_PINS[index % 3] if selects else 'default'}>>{to}" for index, to in enumerate(targets)]
        effects = [self._effect() for _ in range(pick([0, 0, 0, 1] if kind == "start" else [0, 1, 1, 2]))]
        effects, guards = [each[0] for each in effects], [each[1] for each in effects if each[1]]
        once = chance(0.05 if kind == "start" else 0.2)
        guards = [] if once or chance(0.1) else guards
        guards += [self._condition()] * chance(0.1 if kind == "start" else 0.35)
        return card(
            id,
            *wires * (kind != "jump"),
            kind="line" if kind in ("npc", "player") else kind,
            board=id[0],
            y=self._dice.randrange(6) * 100,
            when=" && ".join(guards) or None,
            do=effects,
            once=once,
            pins={pin: self._condition() if chance(0.1) else None for pin in _PINS[0 if selects else 2 :]},
            data={"target": pick([*self.kinds, "gone"])} if kind == "jump" else {"line": f"Card {id}."},
            entity_ref={"npc": "keeper", "player": "hero"}.get(kind),
            output_selector=pick(["Fn.game.Roll()"] * 3 + ["Fn.game.Mood()", None]) if selects else None,
        )

    def edit(self, small):
        """Mostly of one field of one card, which leaves a later search the most to keep."""
        documents, id = {each["document_id"]: each for each in small.documents}, self.pick(list(self.kinds))
        old, new, game = documents.get(id), self.card(id), self.game_file()
        what = self.pick(["input_pin", "data", "connections", "shown_once"] * 2 + ["geo", "card", "other", "other"])
        if what == "card" or old is None:
            documents[id] = new
        elif what != "other":
            value = not old["payload"][what] if what == "shown_once" else new["payload"][what]
            documents[id] = {**old, "payload": {**old["payload"], what: value}}
        elif (what := self.pick(["starts", "game_sets", "expect", "default", "deletion", "world"])) == "default":
            name = self.pick(self._variables)
            documents[f"v-{name}"] = variable(name, self._value(name))
        elif what == "deletion":
            documents.pop(id if id[1] != "0" and id not in repr(small.game) else "", None)
        elif what == "world":
            small = small._replace(world_file=self.world({}))
        elif what != "expect" or documents.keys() >= self.kinds.keys():
            small = small._replace(game=replace(small.game, **{what: getattr(game, what)}))
        return small._replace(documents=list(documents.values()))

    def world(self, cards):
        stubs = {name: self.pick(each) for name, each in _STUBS.items() if self._chance(0.4)}
        stubs["game.Price"] = self.pick([{"returns": 2}, {"sequence": [1, 2]}])
        spent = [id for id, each in cards.items() if each["payload"]["shown_once"] and self._chance(0.08)]
        variables = {f"v.{name}": self._value(name) for name in self._variables if self._chance(0.1)}
        return {"stubs": stubs, "variables": variables, "seen": {f"{id[0]}0": [id] for id in spent}}

    def game_file(self):
        rules = {
            f"{name}0": StartRule(self._watch() if self._chance(0.5) else "", self._chance(0.5))
            for name in self._boards
            if self._chance(0.45)
        }
        settable = [name for name in self._variables if not (self._entangled and name != "met")]
        expect = []
        for index, kind in enumerate([*KINDS, "stays_reachable"]):
            first, *cards = self._dice.sample(list(self.kinds), self.pick([2, 2, 3]))
            if kind == "always":
                expect.append(Expectation(f"{index} {kind}", kind, holds=f"{self._watch()} or {self._watch()}"))
            else:
                first = self.pick([first, f"{cards[0][0]}0", f"{cards[0][0]}1"])
                firsts = (first,) * (kind == "before" and first not in cards)
                expect.append(
                    Expectation(
                        f"{index} {kind}", kind if firsts or kind != "before" else "never", tuple(cards), firsts
                    )
                )
        return GameFile(rules, tuple(f"v.{name}" for name in settable if self._chance(0.1)), tuple(expect))

    def _target(self, id):
        ids = self._boards[id[0]]
        later = ids[ids.index(id) + 1 :]
        if self._chance(self._untidy):
            return self.pick(["gone", *self.kinds])
        if self._chance(0.15 if later else 0.3):
            return self.pick(ids[1:])
        return self.pick(later[:3]) if later and (id[1] == "0" or self._chance(0.8)) else "flow:end"

    def _value(self, name):
        default = _DEFAULTS[name]
        return self.pick(
            [True, False] if type(default) is bool else range(4) if type(default) is int else ["red", "blue"]
        )

    def _watch(self):
        name, pick = self.pick(self._variables), self.pick
        value = self._value(name)
        if type(value) is bool:
            return pick([f"v.{name}", f"not {name}", f"{name} == false"])
        if type(value) is str:
            return f'{name} {pick(["==", "!="])} "{value}"'
        return f"{name} {pick([*_SIGNS.values(), '!='])} {pick([value, 'stage']) if self._entangled else value}"

    def _condition(self, depth=0):
        pick = self.pick
        if depth < 2 and self._chance(0.3):
            left, right = self._condition(depth + 1), self._condition(depth + 1)
            return pick([f"!{left}", f"({left} && {right})", f"({left} || {right})"])
        name, comparison = pick(self._variables), f"Fn.tarinoi.Number{pick(list(_SIGNS))}"
        value = self._value(name)
        calls = {
            "Has": f'Fn.game.Has("{pick(["key", "map"])}")',
            "Knows": "Fn.game.Knows(Var.v.met)",
            "Count": f"{comparison}(Fn.game.Count(), {pick([1, 2])})",
            "Lucky": "Fn.game.Lucky()",
            "Spend": f"Fn.game.Spend(Var.v.{name})",
        }
        if (called := [calls[each] for each in self._functions if each in calls]) and self._chance(0.35):
            return pick(called)
        if type(value) is bool:
            return pick([f"Var.v.{name}", f"!Var.v.{name}", f"Fn.tarinoi.FlagIsSet(Var.v.{name})"])
        if type(value) is str:
            return f'Fn.tarinoi.StringEquals(Var.v.{name}, "{value}")'
        others = [value] * 4 + ["Ls.lists.prices.high"] + ["Fn.game.Price()"] * ("Price" in self._functions)
        return f"{comparison}(Var.v.{name}, {pick(others + ['Var.v.stage'] * 3 * self._entangled)})"

    def _effect(self):
        """With a condition, if one is needed to keep a counter within bounds."""
        pick, names = self.pick, [name for name in self._variables if name not in _NEVER_WRITTEN]
        if not names or self._chance(0.08):
            return "Fn.game.Ring()", ""
        name = pick(names)
        value, target = self._value(name), f"Var.v.{name}"
        if "Pay" in self._functions and self._chance(0.25):
            return f"Fn.game.Pay({target})", ""
        if type(value) is bool:
            return f"Fn.tarinoi.{pick(['SetFlag', 'SetFlag', 'ClearFlag', 'ClearFlag', 'ToggleFlag'])}({target})", ""
        if type(value) is str:
            return f'Fn.tarinoi.SetText({target}, "{value}")', ""
        if name == "stage" or self._chance(0.15):
            others = ["Var.v.coins"] * self._entangled + ["Fn.game.Price()"] * ("Price" in self._functions)
            return f"Fn.tarinoi.SetCounter({target}, {pick([value, value, *others])})", ""
        step = pick(self._steps)
        guard = f"Fn.tarinoi.NumberLessThan({target}, 3)" if step > 0 else f"Fn.tarinoi.NumberAtLeast({target}, 0)"
        bounded = self._entangled or min(self._steps) < 0 < max(self._steps)
        return f"Fn.tarinoi.IncrementCounter({target}, {step})", guard * bounded

    def _chance(self, probability):
        return self._dice.random() < probability
