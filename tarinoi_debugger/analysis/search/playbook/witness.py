"""A route through a playbook, played in an ordinary session."""

from collections.abc import Callable, Sequence

from tarinoi_debugger.analysis.search.goals import Goal
from tarinoi_debugger.analysis.search.playbook.edges import Marked, NodeStage
from tarinoi_debugger.analysis.search.playbook.state_sets import PlaybookLeg
from tarinoi_debugger.analysis.search.tarinoi.witness import Witness
from tarinoi_debugger.session.run.edits import SetStub, SetVariable
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.story.commands import Answer, Choose, Next, Start
from tarinoi_debugger.story.declarations import DRAW
from tarinoi_debugger.story.events import AnswerNeeded, Asked, Cause, Ended
from tarinoi_debugger.story.phrases import quote_card
from tarinoi_debugger.story.runner import Phase, State
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import show


def witness(story: Story, world: FakeWorld, legs: Sequence[PlaybookLeg], goal: Goal) -> Witness | None:
    """None if the session does not meet the goal."""

    def meets(player: Player) -> bool:
        if goal.cause is Cause.LOOP:
            player.go_round()
        return player.goal == goal

    return replayed(story, world, legs, meets)


def replayed(
    story: Story, world: FakeWorld, legs: Sequence[PlaybookLeg], bears_out: Callable[["Player"], bool]
) -> Witness | None:
    """`bears_out` is asked after the last leg, and may play on."""
    # Stubs are lifted only if they stand in the way.
    for lifting in (False, True):
        player = Player(Session(story, world))
        if lifting:
            player.lift_stubs()
        player.follow(legs)
        if bears_out(player):
            commands = tuple(step.command for step in player.session.steps if step.command)
            return Witness(commands, tuple(player.assumptions), player.session.now.state.prompt)
    return None


def _goal_at(state: State) -> Goal | None:
    if isinstance(state.prompt, Ended):
        return Goal(state.prompt.card, state.prompt.cause)
    return Goal(state.card or "") if state.phase in (Phase.LINE, Phase.PAUSED) and not state.skipped else None


class Player:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.assumptions: dict[str, None] = {}

    @property
    def goal(self) -> Goal | None:
        return _goal_at(self.session.now.state)

    @property
    def shown(self) -> list[str]:
        """Each card that has been shown so far, as often as it was."""
        moved = (step.state for step in self.session.steps if isinstance(step.command, Start | Next | Choose | Answer))
        return [goal.card for goal in map(_goal_at, moved) if goal and not goal.cause]

    def lift_stubs(self) -> None:
        for function, stub in sorted(self.session.now.world.stubs.items()):
            if function == DRAW or stub.fails:
                self.session.step(SetStub(function, None))
                self.assumptions["any arm can be drawn" if function == DRAW else f"{function} succeeds"] = None

    def follow(self, legs: Sequence[PlaybookLeg]) -> None:
        session = self.session
        for changes, way in legs:
            source = way.source.place if isinstance(way.source, Marked) else way.source
            starting = isinstance(source, NodeStage) and source.name == "starting"
            for key, value in changes.items():
                session.step(SetVariable(key, value))
                when = "at the start" if starting else f"after {quote_card(session.story, source.card)}"
                self.assumptions[f"{key} is {show(value)} {when}"] = None
            if starting:
                session.step(Start(source.card))
            elif isinstance(source, Goal) or source.name == "skipped":
                if session.now.state.card != source.card:
                    return
                self._leave(way.pin)

    def go_round(self) -> None:
        """The runner ends every silent loop."""
        while self.session.now.state.phase is Phase.PAUSED:
            self._leave("")

    def come_to_rest(self) -> None:
        while self.session.now.state.phase is Phase.PAUSED:
            self.session.step(Next())

    def _leave(self, pin: str) -> None:
        session = self.session
        session.step(Next())
        prompt = session.now.state.prompt
        if isinstance(prompt, Asked):
            session.step(next((option for option in prompt.options if option.pin == pin), prompt.options[0]).choice)
        elif isinstance(prompt, AnswerNeeded):
            session.step(Answer(int(pin) if pin.isdecimal() else prompt.choices[0]))
            if len(prompt.choices) > 1:
                self.assumptions[f"arm {pin} is drawn at {quote_card(session.story, prompt.card)}"] = None
