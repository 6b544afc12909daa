"""A user's Python functions as the game. `load_bindings` is the only place where the product runs a user's code."""

import importlib
import inspect
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any

from tarinoi_debugger.base.errors import InputError, did_you_mean, file_errors
from tarinoi_debugger.session.run.edits import SetVariable
from tarinoi_debugger.session.world.bound_game_objects import Store, checked, handed
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.session.world.host import FakeHost, Game, Reply
from tarinoi_debugger.story.evaluation import Question
from tarinoi_debugger.story.events import AnswerNeeded
from tarinoi_debugger.story.phrases import shorten
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import Argument, Value, same

_MODULE = "__tarinoi_bindings__"
_LONGEST_FAILURE = 400

Guard = Callable[[str], AbstractContextManager[object]]
"""Surrounds each run of the user's code, and is given its name. It may raise `Stopped` there."""


class Stopped(BaseException):
    """The user would wait no longer. Their own `except Exception` does not catch it."""


@contextmanager
def stopped_by_interrupt(_name: str) -> Iterator[None]:
    """A `Guard`: Ctrl+C ends the call, and not the program."""
    try:
        yield
    except KeyboardInterrupt as interrupt:
        raise Stopped("You stopped it").with_traceback(interrupt.__traceback__) from None


class BoundGame:
    """A `Game`. `functions` holds the methods that the user overrode, by the function's full name."""

    def __init__(self, path: Path, guard: Guard = nullcontext) -> None:
        self.path = path
        self._guard = guard
        self.functions: dict[str, Callable[..., object]] = {}
        self._store = Store()
        self._starting: dict[str, Value] = {}
        self._misspelt: list[str] = []

    def is_bound(self, function: str) -> bool | None:
        """Left to the world, so that an `unbound` stub still works, and a log replays alike without the code."""
        return None

    def reply(self, function: str, args: tuple[Argument, ...], card: str, host: FakeHost) -> Reply | None:
        method, declared, store = self.functions.get(function), host.story.function(function), self._store
        if method is None or host.answered:
            return None
        if host.rehearsing and not declared.pure:
            if declared.builtin or function in host.world.stubs:
                # Play will not use the stand-in, so a forecast must not either.
                raise Question(AnswerNeeded(function, args, card))
            return None
        store.host, store.pure, store.writes = host, declared.pure, {}
        try:
            with redirect_stdout(sys.stderr), self._guard(function):  # Standard output may be a protocol.
                returned = method(*(handed(arg, host.story, store) for arg in args))
                if inspect.iscoroutine(returned):
                    returned.close()
                    raise TypeError("a bound function cannot be async")
                result = checked(returned, declared.returns, "its result")
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            return Reply(None, "game", failure=_trouble(error, self.path))
        finally:
            store.host = None
        for variable, value in store.writes.items():
            host.write(variable, value)
        return Reply(result, "game")

    def starting_values(self, story: Story, world: FakeWorld) -> list[SetVariable]:
        """What the user's variable classes hold instead of the defaults. Whatever the world has set stands."""
        return [
            SetVariable(name, value)
            for name, value in self._starting.items()
            if name in story.variables and name not in world.variables and not same(value, story.default(name))
        ]

    def warnings(self, story: Story) -> list[str]:
        return self._misspelt + [
            f"{name} is bound, but the project does not declare it.{did_you_mean(name, story.functions)}"
            for name in self.functions
            if name not in story.functions
        ]

    def bind(self, own: Any, base: Any) -> None:
        """Take what the user's class `own` overrides in the generated class `base`."""
        if base.GENERATED == "variables":
            values = own()
            for name, member in base.NAMES.items():
                full = f"{base.COLLECTION}.{name}"
                value = checked(getattr(values, member), "any", full)
                # An untouched default may be out of date, and then the project's is the right one.
                if not same(value, base.DEFAULTS[name]):
                    self._starting[full] = value
            return
        own.store = self._store
        instance, left = own(), []
        for name, member in base.NAMES.items():
            if _is_generated(next(each for each in own.__mro__ if member in vars(each))):
                left.append(member)
            else:
                self.functions[f"{base.COLLECTION}.{name}"] = getattr(instance, member)
        for member, thing in vars(own).items():
            is_new = callable(thing) and member[0] != "_" and not hasattr(base, member)
            if is_new and (hint := did_you_mean(member, left)):
                self._misspelt.append(f"{own.__name__}.{member} overrides nothing.{hint}")


def load_bindings(path: Path, guard: Guard = nullcontext) -> BoundGame:
    """Run the file, and bind its classes that derive from generated ones. Raises `InputError` with file and line."""
    with file_errors(path):
        source = path.read_text(encoding="utf-8-sig")
    path = path.resolve()
    game = BoundGame(path, guard)
    try:
        with _importing_beside(path) as module, redirect_stdout(sys.stderr), guard(path.name):
            exec(compile(source, path, "exec", dont_inherit=True), vars(module))
            classes = _derived_classes(module)
            for base, own in classes.items():
                game.bind(own, base)
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        raise InputError(f"{path}: it could not be loaded. {_trouble(error, path)}") from error
    if not classes:
        raise InputError(
            f"{path}: no class in it derives from a generated one, so it binds nothing. "
            "Generate them with `tarinoi-debugger bindings SOURCE --out DIR`, and derive in a file of your own."
        )
    return game


def runs_code(game: Game | None, function: str) -> bool:
    return isinstance(game, BoundGame) and function in game.functions


def _is_generated(candidate: type) -> bool:
    return vars(candidate).get("GENERATED") in ("functions", "variables")


def _derived_classes(module: ModuleType) -> dict[type, type]:
    """For each generated class, the user's most derived one."""
    classes = [each for each in vars(module).values() if isinstance(each, type) and not _is_generated(each)]
    chosen: dict[type, type] = {}
    for own in classes:
        if not any(own in other.__mro__[1:] for other in classes):
            for base in filter(_is_generated, own.__mro__):
                if (rival := chosen.setdefault(base, own)) is not own:
                    raise TypeError(f"both {rival.__name__} and {own.__name__} derive from {base.__name__}. Keep one.")
    return chosen


@contextmanager
def _importing_beside(path: Path) -> Iterator[ModuleType]:
    """What is imported from the file's folder is forgotten afterwards, so that the next load reads it afresh."""
    folder, known, caching = str(path.parent), set(sys.modules), sys.dont_write_bytecode
    module = sys.modules[_MODULE] = ModuleType(_MODULE)
    module.__file__ = str(path)
    sys.path.insert(0, folder)
    sys.dont_write_bytecode = True
    importlib.invalidate_caches()
    try:
        yield module
    finally:
        sys.dont_write_bytecode = caching
        for name in [name for name in sys.modules.keys() - known if _lies_in(path.parent, name)]:
            del sys.modules[name]
        sys.modules.pop(_MODULE, None)
        if folder in sys.path:
            sys.path.remove(folder)


def _lies_in(folder: Path, module: str) -> bool:
    """Directly, and not in a virtual environment below it."""
    top = sys.modules.get(module.partition(".")[0])
    places = getattr(top, "__path__", None) or [getattr(top, "__file__", None) or ""]
    return any(Path(place).parent == folder for place in places)


def _trouble(error: BaseException, path: Path) -> str:
    """The exception, and the deepest line of the user's that it passed through."""
    places = [
        (frame.filename, frame.lineno)
        for frame in traceback.extract_tb(error.__traceback__)
        if Path(frame.filename).is_relative_to(path.parent)
        and not Path(frame.filename).is_relative_to(Path(__file__).parents[1])
    ]
    # The generated accessors lie beside the user's file, and a line of the file itself says more than theirs.
    places = [place for place in places if place[0] == str(path)] or places
    if isinstance(error, SyntaxError) and error.filename:
        places.append((str(error.filename), error.lineno))
    said = next(line for line in traceback.format_exception_only(error) if not line.startswith(" "))
    said = str(error) if isinstance(error, Stopped) else said
    where = f" ({Path(places[-1][0]).name}, line {places[-1][1]})" if places else ""
    return (shorten(said, _LONGEST_FAILURE) + where).encode(errors="replace").decode()
