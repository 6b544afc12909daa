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


def test_a_draw_is_left_to_chance_unless_a_seed_is_given(run, script):
    def arms(*flags, typed):
        out = run("play", script, "--json", "--start", "n1", *flags, typed=typed * 100).out
        events = [event for line in out.splitlines() for event in json.loads(line)["events"]]
        return {event["result"] for event in events if event["kind"] == "called"}

    assert arms(typed="answer null\nback\n") == {1, 2}
    assert len(arms("--seed", 7, typed="back\nstart n1\n")) == 1


def test_an_option_that_its_line_repeats_is_printed_once(run, tmp_path):
    nodes = p.choice(p.option(1, "Hello"), p.option(1, "Wave")), p.line(p.command("Nod"), "Hello", to=2), p.end()
    script = p.write_playbook(tmp_path, p.playbook(*nodes))
    out = run("play", script, typed="1\nback\n2\n").out
    told = [line.strip() for line in out.splitlines() if "›" in line or "Ada" in line]
    assert told[1:] == ["› Ada: Hello", "› Wave", "Ada: Hello"]
