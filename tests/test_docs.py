"""The manual's links lead somewhere, its paths exist, and its commands do what it shows."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def page_id(page):
    return page.relative_to(ROOT).as_posix()


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)


def links(page):
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    for path, _, anchor in (target.partition("#") for target in targets if "://" not in target):
        yield (page.parent / path if path else page).resolve(), anchor


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_links_and_anchors_resolve(page):
    broken = [
        (file, anchor) for file, anchor in links(page) if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_readme_lists_the_guide_and_the_index_lists_the_rest():
    index = ROOT / "docs" / "README.md"
    guide = {page.resolve() for page in PAGES if page.parent.name == "guide"}
    rest = {page.resolve() for page in PAGES if page.name != "README.md"} - guide
    assert guide and guide | {index.resolve()} <= {file for file, _ in links(PAGES[0])}
    assert rest and rest <= {file for file, _ in links(index)}


def test_every_picture_is_used():
    used = {file for page in PAGES for file, _ in links(page)}
    assert {picture.resolve() for picture in (ROOT / "docs" / "images").iterdir()} <= used


def examples(page):
    """(command, the output shown). That is None in a `sh` block, whose commands have to succeed."""
    blocks = re.findall(r"^```(sh|console)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    for kind, block in blocks:
        if kind == "sh":
            yield from ((line, None) for line in block.splitlines() if line.startswith("tarinoi-debugger "))
        else:
            yield from re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE)


def shows(shown, printed):
    """`…` stands for anything, and a prompt in brackets for itself and what is typed at it."""
    shown = re.sub(r"^\[\w+\].*", "…", shown, flags=re.MULTILINE)
    parts = (re.escape(" ".join(part.split())) for part in shown.split("…"))
    return re.fullmatch(".*".join(parts), " ".join(printed.split()))


@pytest.mark.skipif(os.name == "nt", reason="The examples are written for a POSIX shell.")
@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=page_id)
def test_the_commands_run_as_shown(page, tmp_path):
    for folder in ("resources", "docs/examples"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for name, code in re.findall(r"Save this as `(.+)`:\n\n```\w+\n([^`]*)```", page.read_text(encoding="utf-8")):
        (tmp_path / name).write_text(code, encoding="utf-8")
    for command, shown in examples(page):
        opens_window = command.startswith("tarinoi-debugger resources/")
        finished = subprocess.run(
            command.replace("tarinoi-debugger", f"{shlex.quote(sys.executable)} -m tarinoi_debugger")
            + (" --screenshot window.png" if opens_window else ""),
            shell=True,
            cwd=tmp_path,
            env={**os.environ, "PYTHONPATH": str(ROOT)},
            input="\n",
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        assert finished.returncode in ((0, 1) if shown else (0,)), (command, finished.stdout, finished.stderr)
        assert not shown or shows(shown, finished.stdout), (command, finished.stdout)


def test_the_world_file_loads_on_the_sample_without_a_warning(tmp_path):
    page = (ROOT / "docs/reference/world-files.md").read_text(encoding="utf-8")
    (tmp_path / "world.json").write_text(re.search(r"```json\n([^`]*)```", page)[1], encoding="utf-8")
    play = [sys.executable, "-m", "tarinoi_debugger", "play", "resources/sample", "--json", "--world"]
    finished = subprocess.run(
        [*play, tmp_path / "world.json"], cwd=ROOT, input="state\n", capture_output=True, encoding="utf-8"
    )
    assert (finished.returncode, finished.stderr) == (0, "")
    assert '"player.pence":5' in finished.stdout


def named_paths(page):
    """Paths in backticks that begin with a folder of ours. On the pages about the code, any Python file or folder."""
    folders = {path.name for base in (ROOT, ROOT / "tarinoi_debugger") for path in base.iterdir() if path.is_dir()}
    about_code = page.name in ("architecture.md", "search.md")
    for name in re.findall(r"`(\.?\w[\w./-]*)`", prose(page)):
        top, slash, _ = name.partition("/")
        if ((slash and top in folders) or (about_code and name.endswith((".py", "/")))) and "NAME" not in name:
            yield name.rstrip("/")


def test_every_source_path_that_is_named_exists():
    """A path may leave out the folders above it, where the text around it names them."""
    tops = ("tarinoi_debugger", "tests", "docs", "resources", "benchmarks", "packaging", ".ci", ".github")
    paths = [
        f"/{path.relative_to(ROOT).as_posix()}"
        for top in tops
        for path in (ROOT / top, *(ROOT / top).rglob("*"))
        if path.is_file() or any(each.suffix != ".pyc" and each.is_file() for each in path.rglob("*"))
    ]
    named = {(page.name, name) for page in PAGES for name in named_paths(page)}
    assert len(named) > 30
    assert {(page, name) for page, name in named if not any(path.endswith(f"/{name}") for path in paths)} == set()
