"""docs/reference/findings.md, run: each example has the finding of its heading, and none once it is cured."""

import json
import re
import shlex
from pathlib import Path

import pytest

from tarinoi_debugger.analysis.lint import lint
from tarinoi_debugger.analysis.lint.catalogue import CODES
from tests import playbooks
from tests.builders import card, document, draft, function, options, start, story, variable

PAGE = (Path(__file__).parents[3] / "docs/reference/findings.md").read_text(encoding="utf-8")
EXAMPLES, PLAYBOOK_EXAMPLES = (
    re.findall(r"^### `(\w+)`[^\n]*\n\n\*(\w+)\.\*.*?```diff\n(.*?)```", part, re.MULTILINE | re.DOTALL)
    for part in PAGE.split("\n## Playbooks\n")
)
SPEAKERS = {"npc": "keeper", "player": "hero"}
DECLARATIONS = [
    variable("met", False),
    variable("job_done", False),
    variable("done_job", False),
    variable("coins", 0),
    variable("rank", "10", "number"),
    variable("mood", "calm", "list-reference"),
    function("Dice", "number", "side-effect"),
    function("IsNight"),
    function("Roll", effect="side-effect"),
    function("Check", "string", "side-effect"),
    function("Log", "void", "side-effect", ["what"]),
    options("prices", ferry=5, refund=-1),
    document("entity", "e-door", "c-cast", "door", label="Door", dialog_capable=False),
    document("entity", "e-twin", "c-cast", "twin", label="Twin", is_player_character=1),
]


def read_card(row, head, clauses):
    head, _, wires = head.partition(" -> ")
    id, kind, *words = shlex.split(head)
    settings = dict(word.split("=") for word in words if "=" in word)
    text = next((word for word in words if "=" not in word and word not in ("once", "deleted")), None)
    stored = {key: json.loads(settings.pop(key)) for key in ("line_mode", "shown_once") if key in settings}
    y = settings.pop("y", str(row * 100))
    made = card(
        id,
        *(re.sub(r"\bend$", "flow:end", wire) for wire in wires.split(", ") if wire),
        kind="line" if kind in SPEAKERS else kind,
        board=settings.pop("board", "board"),
        y=int(y) if y.isdigit() else y,
        entity_ref=settings.pop("by", SPEAKERS.get(kind)),
        once="once" in words,
        when=next((rest for word, rest in clauses if word == "if"), None),
        output_selector=next((rest for word, rest in clauses if word == "select"), None),
        do=[rest for word, rest in clauses if word == "do"],
        data={"line" if kind in SPEAKERS else "label": text, **settings},
    )
    pins = [rest.partition(" if ") for word, rest in clauses if word == "pin"]
    made["payload"]["output_pins"] = [{"name": name, "condition": condition} for name, _, condition in pins]
    made["payload"] |= stored
    made["payload"]["connections"] = [None if w == "default>>null" else w for w in made["payload"]["connections"]]
    return [made, draft(made, is_tombstone=True)] if "deleted" in words else [made]


def read_example(example, sign, rules):
    text = "\n".join(line[1:] for line in example.splitlines() if line[0] in (" ", sign))
    documents = []
    for row, block in enumerate(re.split(r"\n(?! )", text)):
        head, *clauses = block.splitlines()
        documents += read_card(row, head, [clause.split(maxsplit=1) for clause in clauses])
    if documents[0]["payload"]["base_ref"] != "start":
        documents.append(start("start", documents[0]["document_id"]))
    return story(*DECLARATIONS, *documents, rules=rules)


def test_every_code_is_documented_with_its_severity():
    examples = EXAMPLES + PLAYBOOK_EXAMPLES
    assert {(code, severity.lower()) for code, severity, _ in examples} == set(CODES.items())
    assert len(examples) == PAGE.count("\n### ")


@pytest.mark.parametrize("rules", ["guide", "plugin"])
@pytest.mark.parametrize(("code", "severity", "example"), EXAMPLES, ids=[code for code, *_ in EXAMPLES])
def test_example(code, severity, example, rules):
    rules = {"godot": "godot", "engine": "unreal"}.get(code.partition("_")[0], rules)
    found = {(finding.code, finding.severity) for finding in lint(read_example(example, "-", rules))}
    assert (code, severity.lower()) in found
    # An example of a call is too short to read what it sets.
    excused = set() if code in ("never_read", "twin_variables") else {"never_read"}
    assert {finding.code for finding in lint(read_example(example, "+", rules))} <= excused


def read_playbook_example(example, sign):
    rows = [line[1:].partition(" -> ") for line in example.splitlines() if line[0] in (" ", sign)]
    numbers = {head.split()[0]: number for number, (head, *_) in enumerate(rows)} | {"end": len(rows)}
    nodes = []
    for head, _, edges in rows:
        _, kind, *words = shlex.split(head)
        on, arms = None, []
        for first, *rest in map(str.split, edges.split(", ")):
            if first == "then":
                on = numbers[rest[0]]
            else:
                when = rest[-1] if "if" in rest else None
                weight = next((int(word[:-1]) for word in rest if word.endswith("%")), None)
                arms.append((numbers[first], weight, when))
        if kind == "random":
            nodes.append(playbooks.random_choice(*(playbooks.chance(*each) for each in arms), to=on))
            continue
        if kind == "choice":
            options = (playbooks.option(target, "Go on.", when=when) for target, _, when in arms)
            nodes.append(playbooks.choice(*options, to=on))
            continue
        jump = playbooks.divert(arms[0][0], when=arms[0][2]) if arms else None
        parts = re.split(r"\{(.*?)\}", words[0]) if kind == "line" else []
        speech = [playbooks.query(part) if index % 2 else part for index, part in enumerate(parts)]
        nodes.append(getattr(playbooks, kind)(*speech, to=on, jump=jump, when=words[-1] if "if" in words else None))
    return playbooks.story_of(*nodes, playbooks.end())


@pytest.mark.parametrize(
    ("code", "severity", "example"), PLAYBOOK_EXAMPLES, ids=[code for code, *_ in PLAYBOOK_EXAMPLES]
)
def test_playbook_example(code, severity, example):
    found = {(finding.code, finding.severity) for finding in lint(read_playbook_example(example, "-"))}
    assert found == {(code, severity.lower())}
    assert list(lint(read_playbook_example(example, "+"))) == []
