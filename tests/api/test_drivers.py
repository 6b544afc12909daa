import asyncio
import random
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tarinoi_debugger import (
    Asked,
    AsyncDriver,
    AsyncWorld,
    Driver,
    EffectFailed,
    Ended,
    InputError,
    Invalidated,
    PinNeeded,
    Said,
    World,
    bound_world,
)
from tarinoi_debugger.api.messages import Done, Failed, Resolve, Supply
from tarinoi_debugger.api.stepper import Stepper
from tarinoi_debugger.export.bindings.folder import write_bindings
from tarinoi_debugger.session.explain.why import describe
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.world.host import Reply
from tarinoi_debugger.story.commands import Choose, Next, Start
from tarinoi_debugger.story.events import Called, Refused
from tests import playbooks as p
from tests.builders import card, function, npc, player, start, story, variable
from tests.generated import generate, sensible_move
from tests.playing import RULES, outline

DECLARED = (
    variable("coins", 5),
    variable("met", False),
    function("Has", args=["item"]),
    function("Lucky", effect="side-effect"),
    function("Roll", returns="string", effect="side-effect"),
    function("Pay", returns="void", effect="mutation", args=["purse"]),
    function("Bow", returns="void", effect="side-effect"),
)
RICH = "Fn.tarinoi.NumberAtLeast(Var.v.coins, 5)"
SPEND = "Fn.tarinoi.IncrementCounter(Var.v.coins, -1)"


def shop(buy=RICH, leave=None):
    return story(
        *DECLARED,
        start("s", "hub"),
        npc("hub", "buy", "leave"),
        player("buy", "thanks", when=buy, do=["Fn.game.Bow()", SPEND, "Fn.game.Pay(Var.v.coins)"]),
        player("leave", "flow:end", when=leave, y=100),
        npc("thanks", "hub"),
    )


class Recording(World):
    """Refuses the effect whose function is `broken`. Its version is its variables."""

    broken = None

    def __init__(self, variables=None):
        super().__init__(variables)
        self.performed = []

    def perform(self, call):
        if call.function == self.broken:
            raise OSError("no signal")
        self.performed.append((call.ordinal, call.function, call.args))
        return super().perform(call)

    def version(self):
        return (*self.variables.items(), len(self.performed))


class Awaited(AsyncWorld):
    """Hands each call to a plain world, after giving way to the event loop."""

    def __init__(self, world):
        for name in ("read", "write", "query", "perform", "simulate", "version"):
            setattr(self, name, self._later(getattr(world, name)))

    @staticmethod
    def _later(method):
        async def call(*args):
            await asyncio.sleep(0)
            assert threading.current_thread() is threading.main_thread()
            return method(*args)

        return call


class Waiting:
    """An `AsyncDriver` behind a `Driver`'s methods."""

    def __init__(self, story, world, **options):
        self._driver = AsyncDriver(story, Awaited(world), **options)

    def __getattr__(self, name):
        member = getattr(self._driver, name)
        return (lambda *args: asyncio.run(member(*args))) if callable(member) else member


both = pytest.mark.parametrize("driving", [Driver, Waiting])


def at_menu(driving, world, tale=None, **options):
    driver = driving(tale or shop(), world, **options)
    assert outline(driver.start("s") + driver.next()) == "hub menu(buy,leave)"
    return driver


@both
def test_a_failed_effect_is_retried_alone_under_its_ordinal(driving):
    world = Recording()
    driver = at_menu(driving, world)
    world.broken = "game.Pay"
    for attempt in (lambda: driver.choose("buy"), driver.retry):
        with pytest.raises(EffectFailed, match=r"game\.Pay failed on card buy: no signal") as failure:
            attempt()
        assert (failure.value.call.ordinal, failure.value.call.variables) == (3, ("v.coins",))
        assert isinstance(failure.value.__cause__, OSError)
    for refused in (driver.next, lambda: driver.choose("leave"), lambda: driver.start("nowhere")):
        with pytest.raises(InputError):
            refused()
    assert [way.verdict for way in driver.describe()] == ["offered", "offered"]
    world.broken = None
    assert outline(driver.retry()) == "thanks"
    assert world.performed == [(1, "game.Bow", ()), (3, "game.Pay", (4,))]
    assert world.variables == {"v.coins": 4}
    with pytest.raises(InputError, match="nothing to retry"):
        driver.retry()


def test_an_effect_that_is_given_up_keeps_its_ordinal():
    world = Recording()
    driver = at_menu(Driver, world)
    world.broken = "game.Bow"
    with pytest.raises(EffectFailed):
        driver.choose("buy")
    world.broken = None
    driver.start("s"), driver.next(), driver.choose("buy")
    assert [ordinal for ordinal, *_ in world.performed] == [2, 4]


@both
def test_a_simulation_performs_nothing_but_gets_answers_and_sees_its_writes(driving):
    class Unlucky(Recording):
        def simulate(self, call):
            return call.choices[-1]

    tale = story(
        *DECLARED,
        start("s", "roll"),
        card("roll", "pass>>won", "fail>>lost", output_selector="Fn.game.Roll()", do=[SPEND, "Fn.game.Bow()"]),
        npc("won", "flow:end"),
        npc("lost", "won", "poor"),
        npc("poor", "flow:end", when=f"!{RICH}", y=-100),
    )
    world = Unlucky()
    driver = driving(tale, world, effects="simulate")
    assert outline(driver.start("s") + driver.next()) == "lost poor"
    assert (world.performed, world.variables, driver.ordinal) == ([], {}, 0)


@both
def test_a_stale_menu_is_decided_again_and_nothing_is_chosen(driving):
    world = Recording()
    driver = at_menu(driving, world)
    world.variables["v.coins"] = 0
    notice, menu = driver.choose("buy")
    assert (notice, outline([menu]), world.performed) == (Invalidated(), "menu(leave)", [])
    with pytest.raises(InputError, match="ruled out"):
        driver.choose("buy")
    assert outline(driver.choose("leave")) == "ended(flow_end@leave)"


def test_a_refused_move_does_not_freshen_a_menu():
    world = Recording()
    driver = at_menu(Driver, world)
    world.variables["v.coins"] = 0
    with pytest.raises(InputError):
        driver.next()
    assert driver.choose("buy")[0] == Invalidated()


@pytest.mark.parametrize("meddled", [False, True])
def test_a_menu_is_not_made_stale_by_its_own_effects(meddled):
    world = Recording()
    driver = at_menu(Driver, world, shop(leave="Fn.game.Lucky()"))
    if meddled:
        world.variables["v.coins"] = 0
    assert outline(driver.choose("buy")) == ("menu(leave)" if meddled else "thanks")


@both
def test_without_a_version_a_menu_is_trusted_until_it_is_invalidated(driving):
    world = World()
    trusting, told = at_menu(driving, world), at_menu(driving, world)
    world.variables["v.coins"] = 0
    notice, menu = told.invalidate()
    assert (notice, outline([menu])) == (Invalidated(), "menu(leave)")
    assert outline(trusting.choose("buy")) == "thanks"
    assert trusting.invalidate() == []


def test_a_menus_variables_are_read_together():
    reads = []
    world = World()
    world.read = lambda names: reads.append(names) or {}
    at_menu(Driver, world, shop(leave=f"!Var.v.met && {RICH}"))
    assert reads == [("v.coins", "v.met")]


def test_an_awaited_read_can_be_invalidated_cancelled_and_retried():
    async def play():
        asked, answer = asyncio.Event(), asyncio.Event()

        class Slow(AsyncWorld):
            async def read(self, names):
                asked.set()
                await answer.wait()
                return {}

        driver = AsyncDriver(shop(), Slow())
        await driver.start("s")
        move = asyncio.create_task(driver.next())
        await asked.wait()
        with pytest.raises(InputError, match="another move"):
            await driver.start("s")
        assert await driver.invalidate() == []
        move.cancel()
        with pytest.raises(asyncio.CancelledError):
            await move
        answer.set()
        assert outline(await driver.retry()) == "menu(buy,leave)"
        assert (await driver.choose("buy"))[0] == Invalidated()
        assert outline(await driver.choose("buy")) == "thanks"

    asyncio.run(play())


@both
def test_describe_forecasts_without_performing(driving):
    world = Recording({"v.coins": 1})
    driver = driving(shop(leave="Fn.game.Lucky()"), world)
    assert driver.describe() == ()
    driver.start("s")
    buy, leave = driver.describe()
    assert (buy.card, buy.verdict, buy.conditions, buy.reason) == ("buy", "condition_false", (RICH,), "needs coins ≥ 5")
    assert (leave.verdict, world.performed) == ("unknown", [])


def test_mistakes_in_the_world_are_named():
    world = World({"v.coins": [5]})
    driver = Driver(shop(), world)
    driver.start("s")
    with pytest.raises(InputError, match=r"gave \[5\] for v.coins"):
        driver.next()
    world.variables.clear()
    assert outline(driver.retry()) == "menu(buy,leave)"
    with pytest.raises(InputError, match="needs an AsyncDriver"):
        at_menu(Driver, AsyncWorld())
    with pytest.raises(InputError, match="not “simulated”"):
        Driver(shop(), effects="simulated")


def test_authoring_mistakes_are_listed_once():
    driver = at_menu(Driver, World(), shop(buy="Fn.game.Has("))
    driver.invalidate()
    [warning] = driver.warnings
    assert "counts as true" in warning


def test_the_stepper_refuses_what_is_out_of_place_and_keeps_its_request():
    stepper = Stepper(shop(buy='Fn.game.Has("key")'), performs=True)

    def refuses(*messages):
        return all([*map(type, stepper.send(message))] == [Refused] for message in messages)

    assert refuses(Done(), Next())
    stepper.send(Start("s"))
    [question] = stepper.send(Next())
    assert (question.keys, question.call.args) == (("game.Has",), ("key",))
    assert refuses(Done(), Failed("no"), Next(), Supply({}), Supply({"game.Has": {}}))
    assert isinstance(stepper.send(Supply({"game.Has": True}, version=7))[-1], Asked)
    assert stepper.send(Choose("buy")) == [Resolve(())]
    [bow] = stepper.send(Supply({}, version=7))
    assert (bow.call.function, stepper.send(Failed("no")), stepper.request) == ("game.Bow", [], bow)
    assert stepper.send(Done()) == [Resolve(("v.coins",))]
    assert stepper.send(Supply({"v.coins": 9}))[-1].write == ("v.coins", 8)


def answer(function, number):
    """The result of the `number`th effect, or with 0, of a pure function."""
    results = ["pass", "fail", "odd one"] if function == "game.Roll" else [True, False, 3]
    return results[(number + len(function)) % 3]


class Rolling(Recording):
    """Every third attempt at an effect fails."""

    attempts = 0

    def query(self, call):
        return answer(call.function, 0)

    def perform(self, call):
        self.attempts += 1
        self.broken = call.function if self.attempts % 3 == 0 else None
        super().perform(call)
        return answer(call.function, len(self.performed))


class RollingGame:
    effects = 0

    def is_bound(self, function):
        return True

    def reply(self, function, args, card, host):
        declared = host.story.function(function)
        if declared.builtin or (host.rehearsing and not declared.pure):
            return None
        self.effects += not declared.pure
        return Reply(answer(function, 0 if declared.pure else self.effects), "stub" if declared.pure else "game")


def make(driver, move):
    """The move, with its failed effects retried."""
    name = {Start: "start", Next: "next", Choose: "choose"}.get(type(move), "pick_pin")
    args = [getattr(move, field) for field in move.__struct_fields__[:1]]
    while True:
        try:
            return getattr(driver, name)(*args)
        except EffectFailed:
            name, args = "retry", []


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.sampled_from(RULES))
def test_both_drivers_show_what_a_session_shows(seed, rules):
    tale, dice = story(*generate(seed).documents, rules=rules), random.Random(seed)
    session, worlds, effects = Session(tale), (Rolling(), Rolling()), []
    session.game = RollingGame()
    drivers = Driver(tale, worlds[0]), Waiting(tale, worlds[1])
    for _ in range(15):
        move = sensible_move(dice, session)
        events = session.do(move)
        effects += [event.function for event in events if isinstance(event, Called) and event.origin == "game"]
        why = describe(session)
        for driver, world in zip(drivers, worlds, strict=True):
            assert make(driver, move) == [e for e in events if isinstance(e, Said | Asked | PinNeeded | Ended)]
            assert world.variables == dict(session.now.world.variables)
            assert [name for _, name, _ in world.performed] == effects
            if why and (why.forecast or why.step == session.now.number):
                assert [way.verdict for way in driver.describe()] == [way.verdict for way in why.ways]


BINDINGS = """
from shop.functions import GameFunctions, TarinoiFunctions

class Game(GameFunctions):
    def Has(self, item):
        return item == "key"

    def Pay(self, purse):
        if purse.get() < 10:
            raise ValueError("too poor")
        purse.set(purse.get() - 10)

class Core(TarinoiFunctions):
    def FlagIsSet(self, flag):
        return not flag.get()
"""


def test_bindings_are_a_world(tmp_path):
    (tmp_path / "game.py").write_text(BINDINGS)
    tale = shop(buy='Fn.game.Has("key") && Fn.tarinoi.FlagIsSet(Var.v.met)')
    write_bindings(tale, tmp_path / "shop")
    world = bound_world(tale, tmp_path / "game.py")
    driver = at_menu(Driver, world, tale)
    with pytest.raises(EffectFailed, match=r"too poor.*game\.py, line"):
        driver.choose("buy")
    world.variables["v.coins"] = 30
    assert outline(driver.retry()) == "thanks"
    assert world.variables == {"v.coins": 20}


def test_a_playbook_is_played_from_its_keys_and_a_pin_tells_its_options_apart():
    class Empty(World):
        def read(self, names):
            return dict.fromkeys(names, False)

    options = p.option(1, "Pay.", when="rich"), p.option(1, "Beg."), p.option(1, "Sing.")
    driver = Driver(p.story_of(p.choice(*options), p.line("In you get.", to=2), p.end()), Empty())
    pay, _, sing = driver.start("n0")[-1].options
    with pytest.raises(InputError):
        driver.choose(pay.card, pay.pin)
    assert driver.choose(sing.card, sing.pin)[-1].text == "In you get."
    assert isinstance(driver.next()[-1], Ended)
