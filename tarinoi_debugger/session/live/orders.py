"""A run as orders for a game: what to send, and what the game should then show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.session.live import messages
from tarinoi_debugger.session.run.edits import Command, Edit, ForgetSeen, LoadWorld, SetSeen, SetStub, SetVariable
from tarinoi_debugger.session.run.history import calls_in
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.session.world.recorded_game import RecordedGame
from tarinoi_debugger.story.commands import Choose, Move, Next, PickPin, Reconsider, Start
from tarinoi_debugger.story.events import Called, refusal_in
from tarinoi_debugger.story.expressions import Variable, walk
from tarinoi_debugger.story.runner import NOTHING_SEEN, Phase, Seen
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import VariableRef, same

_UNDER_WAY = (Phase.PAUSED, Phase.QUESTION)


@dataclass
class Passage:
    """One move of the player's. `steps` run from it to where play rests, with any edits made on the way."""

    steps: list[Step]
    before: list[messages.Order] = field(default_factory=list)
    move: messages.Order | None = None


def move_order(story: Story, move: Move) -> messages.Order:
    match move:
        case Start(card):
            return messages.Start(card, story[card].board)
        case Choose(card):
            return messages.Choose(card)
        case PickPin(pin):
            return messages.Pin(pin)
    return messages.Next()


def seen_at(step: Step, start: str) -> Seen:
    state = step.state
    return state.seen if state.in_visit and state.start == start else step.world.seen.get(start, NOTHING_SEEN)


def edit_orders(story: Story, before: Step, after: Step) -> Iterator[messages.Order]:
    """What makes the same change in a game. A stub has no order: its answers go with the calls."""
    match after.command:
        case SetVariable(name, value):
            yield messages.Set(name, value)
        case SetSeen(start, card, seen):
            yield messages.MarkSeen(start, card, seen)
        case LoadWorld() | ForgetSeen():
            for name in sorted({*before.world.variables, *after.world.variables}):
                if not same(before.world.value(name, story), value := after.world.value(name, story)):
                    yield messages.Set(name, value)
            for start in sorted({*before.world.seen, *after.world.seen, before.state.start or ""}):
                old, new = set(seen_at(before, start)), set(seen_at(after, start))
                yield from (messages.MarkSeen(start, card, card in new) for card in sorted(old ^ new))


def orders_for(run: Session, commands: Sequence[Command]) -> list[messages.Order] | None:
    """For a game that stands where the run does. None if a command is one that only the debugger can carry out."""
    trial, orders = _trial(run.story, run.now), []
    for command in commands:
        before = trial.now
        if isinstance(command, Start | Next | Choose | PickPin):
            if isinstance(command, Start) and not run.story.card(command.card):
                return None
            orders.append(move_order(run.story, command))
        elif isinstance(command, Move | SetStub) or refusal_in(trial.step(command)):
            return None
        else:
            orders += edit_orders(run.story, before, trial.now)
    return orders


def _trial(story: Story, origin: Step) -> Session:
    trial = Session(story)
    trial.now = trial.steps[0] = Step(state=origin.state, world=origin.world)
    return trial


def passages(run: Session) -> list[Passage]:
    """The run up to where play stands. Raises `InputError` if no game could be made to play it."""
    story, steps = run.story, run.steps[1 : run.now.number + 1]
    if not story.format.has_plugins:
        raise InputError("Only a Tarinoi project can be played in a game.")
    first = next((step for step in steps if isinstance(step.command, Move)), None)
    if first is None or first.parent is None:
        raise InputError("No dialogue is started in this run, so there is nothing to play in the game.")
    if not isinstance(first.command, Start):
        raise InputError("This run begins from a save in the middle of a dialogue, and a game cannot begin there.")
    found = _split(steps[first.number - 1 :])
    pending: list[messages.Order] = [*_setting_up(story, first.parent.world, steps)]
    in_step: set[str] = set()  # The starts whose seen set the game is left to keep by itself.
    for passage in found:
        opening = passage.steps[0]
        edits = [step for step in passage.steps if isinstance(step.command, Edit)]
        early = _edits_go_first(story, passage.steps) if edits else 0
        changes = [[*edit_orders(story, step.parent or step, step)] for step in edits]
        for order in (order for orders in changes for order in orders):
            if isinstance(order, messages.MarkSeen):
                in_step.discard(order.start)
        # Any other seen set goes with its next start, which also works in a game that has no history store.
        sent = [[order for order in orders if _is_urgent(order, opening)] for orders in changes]
        if isinstance(opening.command, Move):
            passage.before = [*pending, *(order for orders in sent[:early] for order in orders)]
            passage.before.append(_answers(story, [call for step in passage.steps for call in calls_in(step)]))
            passage.move, pending, sent = move_order(story, opening.command), [], sent[early:]
        pending += (order for orders in sent for order in orders)
        if isinstance(passage.move, messages.Start):
            card, owner = passage.move.card, opening.state.start or ""
            if card != owner or owner not in in_step:
                passage.move.seen = sorted(seen_at(opening.parent or opening, owner))
            in_step = in_step | {owner} if card == owner else in_step - {owner, card}
    return [*(passage for passage in found if passage.move), Passage([], pending)]


def _is_urgent(order: messages.Order, at: Step) -> bool:
    return not isinstance(order, messages.MarkSeen) or (at.state.in_visit and order.start == at.state.start)


def _split(steps: Sequence[Step]) -> list[Passage]:
    found: list[Passage] = []
    for step in steps:
        under_way = step.parent is not None and step.parent.state.phase in _UNDER_WAY
        if isinstance(step.command, Reconsider) or (under_way and not isinstance(step.command, Start)):
            since: list[Step] = []
            while isinstance(found[-1].steps[0].command, Edit):
                since[:0] = found.pop().steps
            found[-1].steps += [*since, step]
        else:
            found.append(Passage([step]))
    return found


def _edits_go_first(story: Story, steps: list[Step]) -> int:
    """A game takes an edit only between moves, and never decides a menu again. How many must go before the move?"""
    edits = [step.command for step in steps if isinstance(step.command, Edit)]
    if isinstance(steps[0].command, Edit):
        return 0
    for early in dict.fromkeys((0, len(edits), *range(1, min(len(edits), 8)))):
        if _ends_alike(story, steps, edits[:early], edits[early:]):
            return early
    number = next(step.number for step in steps if isinstance(step.command, Edit))
    raise InputError(
        f"Step {number} changes the world in the middle of a move, which a game cannot be made to do. "
        "Make that change at a line instead."
    )


def _ends_alike(story: Story, steps: list[Step], early: Sequence[Command], late: Sequence[Command]) -> bool:
    trial, goal = _trial(story, steps[0].parent or steps[0]), steps[-1]
    calls = [call for step in steps for call in calls_in(step) if call.origin != "builtin"]
    trial.game = game = RecordedGame(calls, lambda _function: None, by_value=False)
    game.expect(calls)
    for command in (*early, steps[0].command or Next()):
        if refusal_in(trial.step(command)):
            return False
    trial.run_on(lambda: goal.state.phase is Phase.PAUSED and trial.now.state.card == goal.state.card)
    for command in late:
        trial.step(command)
    now, names = trial.now, {*goal.world.variables, *trial.now.world.variables}
    alike = all(same(now.world.value(name, story), goal.world.value(name, story)) for name in names)
    return alike and (now.state.card, now.state.open_options) == (goal.state.card, goal.state.open_options)


def _setting_up(story: Story, world: FakeWorld, steps: Sequence[Step]) -> Iterator[messages.Set]:
    """The variables that were set or that the run looks at. The rest of the game is left as it is."""
    names = set(world.variables)
    for step in steps:
        names.update(arg.var for call in calls_in(step) for arg in call.args if isinstance(arg, VariableRef))
        tested = []
        if decision := step.decision:
            checks = (decision.selector, *(check for ruling in decision.rulings for check in ruling.checks))
            tested = [check.expression for check in checks if check]
        elif isinstance(step.command, Start) and (condition := story[step.command.card].condition):
            tested = [condition]
        names.update(node.name for each in tested for node in walk(each.tree) if isinstance(node, Variable))
    return (messages.Set(name, world.value(name, story)) for name in sorted(names))


def _answers(story: Story, calls: list[Called]) -> messages.Answers:
    """An effect that gave no result and wrote nothing is left to the game's own code, so that it really happens."""
    own = [call for call in calls if not (call.origin == "builtin" and story.function(call.function).builtin)]
    needed = {
        call.function for call in own if call.result is not None or call.writes or story.function(call.function).pure
    }
    return messages.Answers(
        [
            messages.Answer(call.function, call.result, {each.variable: each.new for each in call.writes} or None)
            for call in own
            if call.function in needed
        ]
    )
