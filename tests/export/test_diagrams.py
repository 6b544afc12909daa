import json
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from tarinoi_debugger.export.dot import dot
from tarinoi_debugger.export.mermaid import mermaid
from tests import playbooks as pb
from tests.builders import card, jump, npc, player, start, story, variable
from tests.export.awkward import CONTROLS, LINES, cards, node

needs_graphviz = pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
SVG = "{http://www.w3.org/2000/svg}"
SHOWN = [f"Keeper\n{line}".replace("\r", "") for line in LINES]


def graphviz(text, kind):
    done = subprocess.run(["dot", f"-T{kind}"], input=text.encode(), capture_output=True, check=True)
    assert b"rror" not in done.stderr
    return done.stdout


def drawn(text):
    groups = ElementTree.fromstring(graphviz(text, "svg")).iter(f"{SVG}g")
    return ["\n".join(row.text for row in group.findall(f"{SVG}text")) for group in groups]


def unwrapped(labels):
    """Mermaid wraps lines again, at a width of its own."""
    return {"".join(label.replace("\u2060", "").split()) for label in labels}


@pytest.fixture
def forks():
    return story(
        variable("coins", 0),
        start("s", 'a "|b>>rich', "poor>>gone", pins={'a "|b': "Fn.tarinoi.NumberAtLeast(Var.v.coins, 5)"}),
        player("rich", "far", once=True, do="Fn.tarinoi.SetCounter(Var.v.coins, 0)"),
        jump("far", "there"),
        card("frame", kind="backdrop"),
        npc("there", "flow:end", board="cellar"),
    )


FORKS = {'a "|b\nif coins ≥ 5', "You · once\nLine rich.\n+ coins ← 0", "Missing card\ngone", "→ Cellar\nLine there."}


@needs_graphviz
def test_graphviz_shows_every_line_unchanged():
    # Graphviz's own SVG writer leaves what looks like an entity unescaped, so ask for what it would draw.
    nodes = json.loads(graphviz(dot(story(*cards(LINES)), "board")[0], "json"))["objects"]
    shown = ["\n".join(step["text"] for step in each["_ldraw_"] if step["op"] == "T") for each in nodes]
    assert shown == ["Start\nBegin", *SHOWN, "End"]


@needs_graphviz
def test_graphviz_shows_pins_conditions_and_ways_off_the_board(forks):
    assert set(drawn(dot(forks, "board")[0])) >= FORKS


@needs_graphviz
def test_graphviz_takes_control_characters_and_a_line_longer_than_its_strings():
    shown = [label.replace("\n", "") for label in drawn(dot(story(*cards([CONTROLS, "語" * 7000])), "board")[0])]
    assert "Keeper" + "語" * 7000 in shown
    assert any("nul\\u0000" in label for label in shown)


def test_mermaid_parses_the_charts_and_shows_every_line_unchanged(forks):
    stories = story(*cards(LINES)), forks, story(*cards([CONTROLS]))
    charts = [mermaid(each, "board")[0] for each in stories]
    lines, forked, controls, broken = node("read_mermaid.mjs", [*charts, 'flowchart LR\n a("a"b")'])
    assert isinstance(lines, list), lines
    assert unwrapped(SHOWN) - unwrapped(lines) == set()
    assert unwrapped(FORKS) - unwrapped(forked) == set()
    assert "Keeper\ntwo\nlines\nand a third" in lines
    assert any("nul\\u0000" in label for label in controls)
    assert "error" in broken


def test_a_board_beyond_mermaids_limits_says_so():
    text, notes = mermaid(story(*cards(["Hello."] * 500)), "board")
    assert "501" in notes[0]
    assert notes[0] in text
    assert mermaid(story(*cards(["Hello."] * 499)), "board")[1] == []


@needs_graphviz
def test_a_playbooks_options_are_words_on_its_arrows():
    menu = pb.choice(pb.option(1, 'Say "no"', when="brave"), pb.option(1, "Leave"))
    assert set(drawn(dot(pb.story_of(menu, pb.end()), "playbook")[0])) >= {'Say "no"\nif brave', "Leave", "End"}
