"""Whether the user wants changes in Tarinoi followed as they are made."""

from tarinoi_debugger.gui.shell.settings import settings

_POLLING = "live/polling"


def wants_polling() -> bool:
    return bool(settings().value(_POLLING, True, type=bool))


def want_polling(wanted: bool) -> None:
    settings().setValue(_POLLING, wanted)
