import json

from tests.playbooks import choice, end, line, option, playbook, write_playbook

NODES = (
    choice(option(1, "Stay"), option(2, "Leave"), option(3, "Ask", when="curious")),
    line("You win", to=4),
    line("Bye", to=4),
    line("Again", to=3),
    end(),
)


def test_expectations_and_traps_are_reported(run, tmp_path):
    source, game = write_playbook(tmp_path, playbook(*NODES)), tmp_path / "game.json"
    expect = [
        {"name": "Winnable", "kind": "stays_reachable", "cards": ["n1"]},
        {"name": "Can leave", "kind": "reachable", "cards": ["n2"]},
    ]
    game.write_text(json.dumps({"expect": expect}))
    status, out, _ = run("check", source, "--game", game, "--no-lint", "--json")
    result = json.loads(out)
    assert status == 1
    assert [each["verdict"] for each in result["expectations"]] == ["broken", "holds"]
    trap, loss = sorted(result["findings"], key=lambda each: each["code"], reverse=True)
    assert (trap["code"], trap["card"]) == ("no_way_out", "n3")
    assert "after choosing “Leave”, no way is left to “You win”" in loss["message"]


def test_a_way_to_a_condition_sets_the_key(run, tmp_path):
    source = write_playbook(tmp_path, playbook(*NODES))
    assert json.loads(run("reach", source, "--when", "not curious", "--json").out)["commands"] == ["set curious false"]
    fixed = json.loads(run("reach", source, "--when", "not curious", "--variables", "fixed", "--json").out)
    assert (fixed["commands"], fixed["complete"]) == (None, True)
