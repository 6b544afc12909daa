import json

import pytest

from tests import playbooks as p


@pytest.fixture
def script(tmp_path):
    menu = p.choice(p.option(1, "Wave"), p.option(1, "Bow"), p.option(1, "Sing", when="has voice"))
    nodes = menu, p.random_choice(p.chance(2, 25), p.chance(3)), p.line(p.styled("bold", "[red]Hi"), to=3), p.end()
    return p.write_playbook(tmp_path, p.playbook(*nodes, anchors={"the-door": 0}))


def test_people_set_a_spaced_key_choose_and_force_an_arm(run, script):
    out = run("play", script, "--start", "the-door", "--rules", "plugin", typed="set has voice no\n2\n1\n\n").out
    for expected in ("has voice is false", "› Bow", "25%", "Ada: [red]Hi", "The end."):
        assert expected in out


def test_scripts_get_pins_shares_and_runs(run, script):
    out = run("play", script, "--json", typed="start the-door\nchoose n1/2\nanswer 1\n").out
    menu, draw, said = (json.loads(line)["events"][-1] for line in out.splitlines())
    assert [option["pin"] for option in menu["options"]] == ["1", "2", "3"]
    assert draw["shares"] == [0.25, 0.75]
    assert said["runs"] == [{"text": "[red]Hi", "bold": True}]
