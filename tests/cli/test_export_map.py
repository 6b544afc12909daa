import re

import pytest
from PySide6.QtGui import QImage

from tests.builders import npc, start, write_feed
from tests.town import TOWN


@pytest.fixture
def town(tmp_path):
    return write_feed(tmp_path / "town.ndjson", *TOWN)


def links(dot):
    text = dot.read_text("utf-8")
    names = dict(re.findall(r'(d\d+) \[shape.*label="(.*?)"', text))
    return {(names[a], names[b], label) for a, b, label in re.findall(r'(d\d+) -> (d\d+) \[label="(.*?)"', text)}


@pytest.mark.parametrize(
    ("around", "expected"),
    [
        ([], {("Inn", "Gate", "debt"), ("Gate", "Cell", "jump")}),
        (["--around", " cell "], {("Gate", "Cell", "jump")}),
        (["--around", "debt"], {("Inn", "v.debt", "debt"), ("v.debt", "Gate", "debt")}),
        (["--around", "ask"], {("Inn", "About that debt.", "debt"), ("Gate", "About that debt.", "its card")}),
    ],
)
def test_dialogues_go_by_label_and_links_by_variable(run, town, tmp_path, around, expected):
    assert run("export", town, "--map", *around, "--out", tmp_path / "map.dot").status == 0
    assert links(tmp_path / "map.dot") == expected


def test_a_card_that_no_start_leads_to_links_nothing(run, tmp_path):
    cut = npc("cut", "flow:end", board="cell", do="Fn.tarinoi.SetFlag(Var.v.debt)")
    run("export", write_feed(tmp_path / "town.ndjson", *TOWN, cut), "--map", "--out", tmp_path / "map.dot")
    assert links(tmp_path / "map.dot") == {("Inn", "Gate", "debt"), ("Gate", "Cell", "jump")}


def test_a_dialogue_goes_by_its_starts_label_unless_others_share_it(run, tmp_path):
    labelled = [
        start("maud", "lent", board="inn", label="Maud"),
        start("guard", "halt", board="gate", label="Begin"),
        start("cell", "stuck", board="cell", label="Begin"),
    ]
    rest = [each for each in TOWN if each["payload"].get("base_ref") != "start"]
    run("export", write_feed(tmp_path / "town.ndjson", *rest, *labelled), "--map", "--out", tmp_path / "map.dot")
    assert links(tmp_path / "map.dot") == {("Maud", "Gate", "debt"), ("Gate", "Cell", "jump")}


def test_the_other_formats(qapp, run, town, tmp_path):
    for suffix in ("svg", "mmd", "png"):
        assert run("export", town, "--map", "--out", tmp_path / f"map.{suffix}").status == 0
    for suffix in ("svg", "mmd"):
        assert all(word in (tmp_path / f"map.{suffix}").read_text("utf-8") for word in ("Inn", "Cell", "debt", "jump"))
    assert QImage(str(tmp_path / "map.png")).width() > 600


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--map", "--out", "m.yarn"], "one of .svg, .png, .dot, .mmd."),
        (["--map", "--board", "inn", "--out", "m.dot"], "leave out --board"),
        (["--around", "debt", "--out", "m.dot"], "Add --map"),
        (["--map", "--around", "v.dept", "--out", "m.dot"], "Did you mean v.debt?"),
    ],
)
def test_what_cannot_be_done_is_refused_with_its_cause(run, town, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    finished = run("export", town, *arguments)
    assert finished.status == 2
    assert cause in " ".join(finished.err.split())
