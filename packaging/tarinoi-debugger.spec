# What goes into the bundle. build.py runs this, after drawing the icons.
import re
import sys
import sysconfig
from pathlib import Path

from PyInstaller.utils.hooks import copy_metadata

HERE = Path(SPECPATH)
ROOT = HERE.parent
ICONS = ROOT / "build" / "icons"
sys.path.insert(0, str(ROOT))
from tarinoi_debugger import __version__

# Only what this Python has. From 3.12, distutils is an alias that PyInstaller adds, and it fails if that is excluded.
UNUSED_STANDARD = sys.stdlib_module_names & {
    *"antigravity curses distutils ensurepip idlelib lib2to3 pydoc_data readline".split(),
    *"test this tkinter turtle turtledemo venv".split(),
}
UNUSED_PACKAGES = "PIL PySide6.QtNetwork hypothesis matplotlib mypy pandas psutil pytest scipy setuptools yaml"
# Qt's translations and software OpenGL are never loaded. The system's C++ runtime is at least as new as ours.
UNUSED_FILES = re.compile(r"\.qm$|opengl32sw\.dll$|^lib(stdc\+\+|gcc_s)\.so")


def modules_in(folder, package):
    for file in (folder / package).rglob("*.py"):
        parts = file.relative_to(folder).with_suffix("").parts
        if not {"__main__", "test", "tests"} & set(parts):
            yield ".".join(parts).removesuffix(".__init__")


def standard_library():
    """A user's bindings may import any of it, whether or not the product does."""
    from importlib.util import find_spec

    for name in sorted(sys.stdlib_module_names - UNUSED_STANDARD):
        if not name.startswith("_") and find_spec(name):
            yield name
            yield from modules_in(Path(sysconfig.get_path("stdlib")), name)


# PyInstaller's own hooks add keyring's backends and certifi's certificates; smoke.py checks both.
found = Analysis(
    [str(HERE / "entry.py")],
    pathex=[str(ROOT)],
    hookspath=[str(HERE / "hooks")],
    hiddenimports=[*modules_in(ROOT, "tarinoi_debugger"), *standard_library()],
    datas=[(str(ROOT / "resources"), "tarinoi_debugger/resources"), *copy_metadata("tarinoi-debugger", recursive=True)],
    excludes=[*UNUSED_STANDARD, *UNUSED_PACKAGES.split()],
)
code = PYZ(found.pure)


def program(name, *, console):
    icon = {"win32": str(ICONS / "app.ico"), "darwin": str(ICONS / "app.icns")}.get(sys.platform)
    return EXE(code, found.scripts, exclude_binaries=True, name=name, console=console, icon=icon, upx=False)


def opens(name, rank, **which):
    return {"CFBundleTypeName": name, "CFBundleTypeRole": "Viewer", "LSHandlerRank": rank, **which}


# Only on Windows does a program have to choose between a window and a terminal.
programs = [program("tarinoi-debugger", console=sys.platform != "darwin")]
if sys.platform == "win32":
    programs.append(program("Tarinoi Debugger", console=False))

files = [entry for entry in found.binaries + found.datas if not UNUSED_FILES.search(entry[0])]
folder = COLLECT(*programs, files, name="tarinoi-debugger", upx=False)

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Tarinoi Debugger.app",
        icon=str(ICONS / "app.icns"),
        bundle_identifier="tarinoi-debugger",
        version=__version__,
        info_plist={
            "NSHighResolutionCapable": True,
            "NSRequiresAquaSystemAppearance": False,
            "CFBundleDocumentTypes": [
                opens("Play log", "Owner", CFBundleTypeExtensions=["playlog"]),
                opens("Project", "Alternate", CFBundleTypeExtensions=["ndjson", "jsonl", "json", "db"]),
                opens("Project folder", "Alternate", LSItemContentTypes=["public.folder"]),
            ],
        },
    )
