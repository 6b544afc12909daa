"""A debugger for game dialogue. The names in `__all__` are its Python API; everything else may change."""

__version__ = "0.1.0"
__all__ = [
    "Asked",
    "AsyncDriver",
    "AsyncWorld",
    "Call",
    "Checked",
    "Covered",
    "Driver",
    "EffectFailed",
    "Ended",
    "Found",
    "InputError",
    "Invalidated",
    "PinNeeded",
    "Replayed",
    "Said",
    "Story",
    "WayOut",
    "World",
    "bound_world",
    "check",
    "cover",
    "load",
    "replay",
]

TYPE_CHECKING = False  # Type checkers know the name, and importing `typing` would slow every command's start.
if TYPE_CHECKING:
    from tarinoi_debugger.api.drivers import AsyncDriver, Driver, EffectFailed, bound_world, load
    from tarinoi_debugger.api.messages import Call
    from tarinoi_debugger.api.stepper import WayOut
    from tarinoi_debugger.api.worlds import AsyncWorld, World
    from tarinoi_debugger.app.scripting import Checked, Covered, Found, Replayed, check, cover, replay
    from tarinoi_debugger.base.errors import InputError
    from tarinoi_debugger.story.events import Asked, Ended, Invalidated, PinNeeded, Said
    from tarinoi_debugger.story.story import Story
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from tarinoi_debugger.api import drivers

        if hasattr(drivers, name):
            return getattr(drivers, name)
        from tarinoi_debugger.app import (
            scripting,  # The search is slow to import, and a game that only plays needs none.
        )

        return getattr(scripting, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
