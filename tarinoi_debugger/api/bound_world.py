"""A user's bindings as a driver's world."""

from collections.abc import Callable

from rpds import HashTrieMap

from tarinoi_debugger.api.messages import Call
from tarinoi_debugger.api.worlds import World
from tarinoi_debugger.session.world import fake_world as fake
from tarinoi_debugger.session.world.bound_game import BoundGame
from tarinoi_debugger.session.world.host import FakeHost
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import Value


class BoundWorld(World):
    """A function that the user did not override is answered as by a plain `World`."""

    def __init__(self, story: Story, game: BoundGame) -> None:
        super().__init__({edit.name: edit.value for edit in game.starting_values(story, fake.EMPTY_WORLD)})
        self.game = game
        self._story = story

    def query(self, call: Call) -> Value:
        return self._call(call, super().query)

    def perform(self, call: Call) -> Value:
        return self._call(call, super().perform)

    def _call(self, call: Call, otherwise: Callable[[Call], Value]) -> Value:
        # In a simulation, the arguments are newer than our variables. For an effect that is retried, they may be older.
        given = {name: value for name, value in zip(call.variables, call.args, strict=True) if name}
        before = self.variables | ({} if call.ordinal else given)
        host = FakeHost(self._story, fake.FakeWorld(variables=HashTrieMap(before)))
        reply = self.game.reply(call.function, call._references, call.card, host)
        if reply is None:
            return otherwise(call)
        if reply.failure:
            raise RuntimeError(reply.failure)
        for name, value in host.world.variables.items():
            if name not in before or value is not before[name]:
                self.write(name, value)
        return reply.result
