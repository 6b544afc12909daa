"""Opens the window, or says what this machine lacks for it. Importing this module does not import Qt."""

import builtins
import gc
import os
import sys
from pathlib import Path

from tarinoi_debugger.base.errors import InputError

_WITHOUT_A_WINDOW = "Without a window you can still use `tarinoi-debugger play SOURCE`"
_INSTALL_LIBRARIES = """\
On Debian or Ubuntu, install Qt's system libraries with:
  sudo apt install libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon-x11-0 libx11-xcb1 \\
    libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-randr0 libxcb-shape0 libxcb-xkb1 fonts-dejavu-core
On Fedora:
  sudo dnf install qt6-qtbase-gui xcb-util-cursor"""


def launch(
    source: str | Path | None = None,
    *,
    start: str | None = None,
    rules: str | None = None,
    committed_only: bool = False,
    world: Path | None = None,
    replay: Path | None = None,
    screenshot: Path | None = None,
    bindings: Path | None = None,
    game: Path | None = None,
) -> int:
    """Run the window until it is closed, or save a picture of it. Raises `InputError` for unusable arguments."""
    # numpy would start a thread for each core, for matrix work that we never do.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()  # Modules are here to stay, so searching them for garbage is wasted, now and later.
    try:
        _import_qt()
        from tarinoi_debugger.gui import startup
    except ImportError as error:
        raise InputError(_missing_library(error)) from error
    finally:
        gc.freeze()
        gc.enable()
    application = startup.create_application(offscreen=screenshot is not None, on_failure=_leave_with_advice)
    if screenshot is None:
        from tarinoi_debugger.gui.shell.error_dialog import FaultCatcher

        FaultCatcher(application)
    window = startup.first_window(
        source,
        start,
        rules,
        committed_only,
        world,
        replay=replay,
        interactive=screenshot is None,
        bindings=bindings,
        game_file=game,
    )
    if window is None:
        return 0
    if screenshot:
        startup.save_screenshot(window, screenshot)
        return 0
    startup.show_and_check(window)
    return application.exec()


def start_offscreen() -> None:
    """Make Qt ready to draw pictures, with no display."""
    try:
        from tarinoi_debugger.gui import startup
    except ImportError as error:
        raise InputError(_missing_library(error)) from error
    startup.create_application(offscreen=True, on_failure=_leave_with_advice)


def _import_qt() -> None:
    """PySide hooks `import` to read the source of every later module, for a `__feature__` that we do not use."""
    import PySide6.QtCore  # noqa: F401

    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)


def _missing_library(error: Exception) -> str:
    cure = "Reinstall it with: pip install --force-reinstall PySide6-Essentials"
    if sys.platform == "linux" and not isinstance(error, ModuleNotFoundError):
        cure = _INSTALL_LIBRARIES
    return f"The window needs Qt, which could not be loaded: {error}\n{cure}\n{_WITHOUT_A_WINDOW}."


def _leave_with_advice(plugins: Path) -> None:
    """Qt aborts the process as soon as this returns, so there is no raising from here."""
    print(_no_platform(plugins), file=sys.stderr, flush=True)
    os._exit(2)


def _no_platform(plugins: Path) -> str:
    """Qt's own message blames a missing library whatever went wrong, so find out what did."""
    import ctypes

    instead = f"{_WITHOUT_A_WINDOW}, or save a picture of the window with `--screenshot FILE.png`."
    chosen = os.environ.get("QT_QPA_PLATFORM", "")
    if chosen not in ("", "xcb", "wayland"):
        return f"Qt cannot start the platform “{chosen}” that QT_QPA_PLATFORM names. Unset it and try again."
    variable = "WAYLAND_DISPLAY" if chosen == "wayland" or not os.environ.get("DISPLAY") else "DISPLAY"
    if not (display := os.environ.get(variable)):
        return f"There is no display to open the window on. Run this on a desktop, or connect with `ssh -X`.\n{instead}"
    for plugin in plugins.glob("platforms/libqxcb.so" if variable == "DISPLAY" else "platforms/libqwayland*.so"):
        try:
            ctypes.CDLL(str(plugin))
        except OSError as error:
            return _missing_library(error)
    return f"The display {display} does not answer. Check {variable}, or run this on a desktop.\n{instead}"
