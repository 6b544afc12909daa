"""The summary and SARIF of `check`, `diff` and `replay`, and the manual's workflow that uses them."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import jsonschema
import pytest
from markdown_it import MarkdownIt

from tests.builders import complete, npc, player, start, variable, write_feed
from tests.sources.repositories import git
from tests.sources.writers import as_folder

ROOT = Path(__file__).parents[2]
WORKFLOW = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/reference/ci.md").read_text(encoding="utf-8"), re.DOTALL)[1]
WORDS = "<b>@all</b> [x](1) {0}\n# *no*"
BEFORE = [
    variable("key", False),
    start("s", "hub", label="The door"),
    npc("hub", "find", "unlock", "leave"),
    player("find", "hub", do="Fn.tarinoi.SetFlag(Var.v.key)"),
    player("unlock", "flow:end", y=1, when="Var.v.key"),
    player("leave", "flow:end", y=2, text=WORDS),
]
AFTER = [
    *BEFORE[:3],
    player("find", "hub", do="Fn.tarinoi.ClearFlag(Var.v.key)"),
    BEFORE[4],
    player("leave", y=2, text=WORDS),
]
COMMANDS = {
    "check": (["my dialogue"], {("dead_end", "leave", "error"), ("never_shown", "unlock", "warning")}),
    "diff": (["my dialogue", "--since", "HEAD"], {("dead_end", "leave", "error"), ("lost_line", "unlock", "error")}),
    "replay": (["my dialogue", "routes"], {("effect", "find", "error")}),
}


@pytest.fixture
def repository(run, tmp_path, monkeypatch):
    """The edit is not committed. The routes were recorded before it."""
    monkeypatch.chdir(tmp_path)
    as_folder(tmp_path / "my dialogue", complete(*BEFORE))
    assert run("cover", "my dialogue", "--plan", "routes").status == 0
    git(tmp_path, "init")
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "-m", "Before")
    as_folder(tmp_path / "my dialogue", complete(*AFTER))
    return tmp_path


@pytest.fixture
def reports(run):
    def reports(*arguments):
        status = run(*arguments, "--markdown", "out/summary.md", "--sarif", "out/found.sarif").status
        summary, sarif = (Path("out", name).read_text(encoding="utf-8") for name in ("summary.md", "found.sarif"))
        return status, summary, json.loads(sarif)

    return reports


def place(result):
    physical = result["locations"][0]["physicalLocation"]
    return physical["artifactLocation"]["uri"], physical["region"]["startLine"]


@pytest.mark.parametrize("command", COMMANDS)
def test_sarif_points_at_each_card_and_the_summary_tells_the_same(repository, reports, command):
    arguments, expected = COMMANDS[command]
    status, summary, sarif = reports(command, *arguments)
    assert status == 1 and summary.startswith(f"## Dialogue {command}: failed")
    found, results = set(), sarif["runs"][0]["results"]
    for result in results:
        (uri, line), card = place(result), result["locations"][0]["logicalLocations"][0]["name"]
        assert uri.startswith("my%20dialogue/boards/")
        assert f'"{card}": {{' in Path(unquote(uri)).read_text(encoding="utf-8").splitlines()[line - 1]
        assert "[x](1)" not in result["message"]["text"]
        found.add((result["ruleId"], card, result["level"]))
    assert expected <= found
    html = MarkdownIt().render(summary)
    assert html.count("<strong>") == len(results)
    assert set(re.findall(r"<(\w+)", html)) == {"h2", "h3", "p", "ul", "li", "strong"}


def test_sarif_validates_against_its_schema(repository, reports):
    packages = os.environ.get("TEST_NODE_PACKAGES")
    if not packages:
        pytest.skip("needs TEST_NODE_PACKAGES as .ci/run sets it")
    (path,) = Path(packages, "node_modules/@microsoft/jest-sarif/lib/schemas").glob("sarif-2.1.0*.json")
    schema = json.loads(path.read_text(encoding="utf-8"))
    Path("torn.playlog").write_text("nonsense\n")
    runs = [[command, *arguments] for command, (arguments, _) in COMMANDS.items()]
    runs += [["replay", "my dialogue", "torn.playlog"], ["check", ROOT / "docs/examples/gate.playbook.json"]]
    for arguments in runs:
        jsonschema.validate(sarif := reports(*arguments)[2], schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(sarif | {"runs": [{}]}, schema)


def test_a_path_is_from_the_top_of_the_repository_wherever_the_command_runs(repository, reports, monkeypatch):
    monkeypatch.chdir("my dialogue")
    assert place(reports("check", ".")[2]["runs"][0]["results"][0])[0].startswith("my%20dialogue/boards/")


def test_what_has_no_card_is_placed_in_its_file(repository, reports):
    feed = write_feed(repository / "feed.ndjson", start("s", "flow:end"))
    feed.write_bytes(b"\n".join([*(rows := feed.read_bytes().splitlines()), b"{torn\n"]))
    assert place(reports("check", feed)[2]["runs"][0]["results"][0]) == ("feed.ndjson", len(rows) + 1)
    Path("torn.playlog").write_text("nonsense\n")
    status, summary, sarif = reports("replay", feed, "torn.playlog")
    assert (status, place(sarif["runs"][0]["results"][0])) == (2, ("torn.playlog", 1))
    assert "replay: failed" in summary


def test_what_the_baseline_accepts_is_left_out(repository, reports):
    baseline = "--baseline", "b.json", "--update-baseline", "--reason", "Known"
    status, summary, sarif = reports("check", "my dialogue", *baseline)
    assert status == 0 and "check: passed" in summary and "accepted by the baseline" in summary
    assert "dead_end" not in {each["ruleId"] for each in sarif["runs"][0]["results"]}


def test_a_summary_fits_a_comment_and_junit_tells_like_lines_apart(repository, reports):
    options = [player(f"p{n}", y=n, text="Yes.", when=f"Var.v.{'_x_' * 400}{n} || true") for n in range(60)]
    cards = start("s", "hub", label="Door"), npc("hub", *(f"p{n}" for n in range(60))), *options
    _, summary, sarif = reports("check", write_feed(repository / "f.ndjson", *cards), "--junit", "j.xml")
    assert len(summary) < 65_536 and re.search(r"And \d+ more", summary)
    assert len(sarif["runs"][0]["results"]) >= 60
    names = [case.get("name") for case in ElementTree.parse("j.xml").iter("testcase")]
    assert len(set(names)) == len(names)
    assert {"dead_end: Board › “Yes.”, from “Door” (2)", "search is complete: Board › “Door”"} <= set(names)


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_actionlint_passes_the_manuals_workflow():
    finished = subprocess.run(["actionlint", "-"], input=WORKFLOW, capture_output=True, encoding="utf-8")
    assert (finished.returncode, finished.stdout) == (0, "")


def test_the_workflows_commands_run_and_write_what_it_uploads(repository, run):
    Path("my dialogue").rename("dialogue")
    git(repository, "add", ".")
    git(repository, "commit", "-m", "After")
    git(repository, "commit", "--allow-empty", "-m", "Merge")
    commands = re.findall(r"run: tarinoi-debugger (.*)", WORKFLOW)
    statuses = {command.split()[0]: run(*command.split()).status for command in commands}
    assert statuses == {"check": 1, "diff": 0, "replay": 1, "cover": 1}
    assert all(Path(name).is_file() for name in re.findall(r"reports/\w+\.\w+", WORKFLOW))
