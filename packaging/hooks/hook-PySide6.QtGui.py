"""Replaces PyInstaller's hook. A plugin left out here also leaves out the libraries that only it needs."""

import re
from pathlib import Path

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

UNUSED_KINDS = {
    "egldeviceintegrations",
    "generic",
    "wayland-graphics-integration-client",
    "xcbglintegrations",
}
UNUSED_PLUGINS = re.compile(r"q(direct2d|eglfs|gtk3|linuxfb|minimal|pdf|tvirtualkeyboard|vkkhrdisplay|vnc|wayland-egl)")

hiddenimports, binaries, datas = add_qt6_dependencies(__file__)
binaries = [
    (source, folder)
    for source, folder in binaries
    if Path(folder).name not in UNUSED_KINDS and not UNUSED_PLUGINS.search(Path(source).name)
]
