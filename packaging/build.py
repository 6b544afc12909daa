"""Build the program for this system, into dist/: `python packaging/build.py`. Needs the `package` extra."""

import platform
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
BUILD, DIST = ROOT / "build", ROOT / "dist"
NAME = "tarinoi-debugger"
LOGO = ROOT / "resources" / "icons" / "app.svg"


def draw_icons(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    drawn = QImage(1024, 1024, QImage.Format.Format_ARGB32)
    drawn.fill(Qt.GlobalColor.transparent)
    with QPainter(drawn) as painter:
        QSvgRenderer(str(LOGO)).render(painter)
    drawn.save(str(folder / "app.png"))
    with Image.open(folder / "app.png") as icon:  # Qt would write only one size into each.
        icon.save(folder / "app.ico")
        icon.save(folder / "app.icns")


def freeze() -> None:
    places = ["--distpath", str(DIST), "--workpath", str(BUILD)]
    subprocess.run([sys.executable, "-m", "PyInstaller", "--noconfirm", *places, HERE / f"{NAME}.spec"], check=True)


def archive() -> str:
    version = runpy.run_path(str(ROOT / "tarinoi_debugger" / "__init__.py"))["__version__"]
    system = {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)
    stem = str(DIST / f"{NAME}-{version}-{system}-{platform.machine().lower()}")
    if system == "macos":  # Python's zip would lose the links that the app's signature covers.
        subprocess.run(["ditto", "-c", "-k", "--keepParent", DIST / "Tarinoi Debugger.app", f"{stem}.zip"], check=True)
        return f"{stem}.zip"
    if system == "windows":
        return shutil.make_archive(stem, "zip", DIST, NAME)
    shutil.copy(LOGO, DIST / NAME / f"{NAME}.svg")
    for file in (f"{NAME}.desktop", "install.sh"):
        shutil.copy(HERE / file, DIST / NAME)
    return shutil.make_archive(stem, "gztar", DIST, NAME)


if __name__ == "__main__":
    draw_icons(BUILD / "icons")
    freeze()
    print(archive())
