"""Where the packaged program starts. What only a bundle needs is here, and not in the product."""

import ctypes
import io
import multiprocessing
import os
import sys


def keep_the_bundle_from_other_programs() -> None:
    """The user's git and file manager must load the system's libraries. This process has read its path already."""
    if sys.platform == "linux":
        os.environ.pop("LD_LIBRARY_PATH", None)
        if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
            os.environ["LD_LIBRARY_PATH"] = original
        os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # So a search worker sets the path up again for itself.
    for name in ("QT_PLUGIN_PATH", "QML2_IMPORT_PATH"):
        os.environ.pop(name, None)


def run() -> None:
    keep_the_bundle_from_other_programs()
    multiprocessing.freeze_support()  # A search worker is this same program, and never returns from here.
    from tarinoi_debugger.cli.main import main

    if sys.platform != "win32" or sys.stderr is not None:
        main()
        return
    # The windowed program has no console, so a refusal would otherwise go unseen.
    sys.stdout = sys.stderr = said = io.StringIO()
    try:
        main()
    except SystemExit as leaving:
        if leaving.code:
            ctypes.windll.user32.MessageBoxW(None, said.getvalue()[-2000:], "Tarinoi Debugger", 0)
        raise


if __name__ == "__main__":
    run()
