"""The game as a driver sees it. A user derives from one of these; as they are, they let any story play."""

from collections.abc import Mapping, Sequence

from tarinoi_debugger.api.messages import Call
from tarinoi_debugger.story.values import Value


class World:
    """Keeps variables in a dictionary, performs nothing, and answers each call with the first result that fits."""

    def __init__(self, variables: Mapping[str, Value] | None = None) -> None:
        self.variables: dict[str, Value] = dict(variables or {})

    def read(self, names: Sequence[str]) -> Mapping[str, Value]:
        """These variables, as of one step. One that is left out has its declared default."""
        return {name: self.variables[name] for name in names if name in self.variables}

    def write(self, name: str, value: Value) -> None:
        """The effect of a core function."""
        self.variables[name] = value

    def query(self, call: Call) -> Value:
        """The result of a pure function. It may be asked any number of times, and must change nothing."""
        return _first_choice(call)

    def perform(self, call: Call) -> Value:
        """Carry out an effect, or raise if it cannot land."""
        return _first_choice(call)

    def simulate(self, call: Call) -> Value:
        """A result for an effect that is not carried out."""
        return _first_choice(call)

    def version(self) -> object:
        """A value that differs whenever the world does, or None to have menus trusted."""
        return None


class AsyncWorld:
    """`World`, with every method awaited."""

    def __init__(self, variables: Mapping[str, Value] | None = None) -> None:
        self.variables: dict[str, Value] = dict(variables or {})

    async def read(self, names: Sequence[str]) -> Mapping[str, Value]:
        return {name: self.variables[name] for name in names if name in self.variables}

    async def write(self, name: str, value: Value) -> None:
        self.variables[name] = value

    async def query(self, call: Call) -> Value:
        return _first_choice(call)

    async def perform(self, call: Call) -> Value:
        return _first_choice(call)

    async def simulate(self, call: Call) -> Value:
        return _first_choice(call)

    async def version(self) -> object:
        return None


def _first_choice(call: Call) -> Value:
    return call.choices[0] if call.choices else None
