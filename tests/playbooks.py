"""Playbooks for tests: builders that spell the JSON, and a seeded generator that uses every construct."""

import json
import random

from tarinoi_debugger.formats.playbook.reader import read_playbook
from tarinoi_debugger.formats.playbook.story import PlaybookProject

SPEAKERS = [{"default": True}, {"id": "ada", "name": "Ada", "tags": [{"name": "calm"}]}, {"name": "Bo"}]


def fragments(*parts):
    return [{"kind": "text", "text": part} if isinstance(part, str) else part for part in parts if part]


def styled(style, *children):
    return {"kind": "styled", "style": style, "children": fragments(*children)}


def link(target, *label):
    return {"kind": "link", "target": target, "label": fragments(*label)}


def image(source, *alt):
    return {"kind": "image", "source": source, "alt": fragments(*alt)}


def query(key):
    return {"kind": "query", "key": key}


def tag(name, value=None):
    return {"kind": "tag", "name": name} | ({} if value is None else {"value": value})


def do(action):
    return {"kind": "default-command", "action": action}


def command(name, *args):
    return {"kind": "custom-command", "name": name, "args": list(args)}


BREAK = {"kind": "break"}


def _when(key):
    return {"condition": {"kind": "key", "key": key}} if key else {}


def divert(target, *label, when=None):
    return {"kind": "divert", "target": target, "label": fragments(*label), **_when(when)}


def option(target, *label, when=None):
    return {"kind": "option", "target": target, "label": fragments(*label), **_when(when)}


def chance(target, weight=None, when=None):
    """The weight is a percentage, a key, or None for auto."""
    spelled = query(weight) if isinstance(weight, str) else {"kind": "number", "percentage": weight}
    weight = {"kind": "auto"} if weight is None else spelled
    return {"kind": "random-option", "target": target, "weight": weight, **_when(when)}


def arm(target, when=None):
    return {"kind": "branch", "target": target, **_when(when)}


def _node(kind, arms, to, **fields):
    fall_through = [] if to is None else [{"kind": "succession", "target": to}]
    return {"kind": kind, "out": [*filter(None, arms), *fall_through], **fields}


def line(*speech, to=None, speaker=1, when=None, jump=None):
    """`to` is the fall-through, and `jump` a `divert`."""
    return _node("line", [jump], to, speaker=speaker, speech=fragments(*speech), **_when(when))


def control(*effects, to=None, when=None, jump=None):
    return _node("control", [jump], to, effects=list(effects), **_when(when))


def choice(*options, to=None, ordered=False):
    return _node("choice", options, to, ordered=ordered)


def random_choice(*chances, to=None):
    return _node("random-choice", chances, to)


def branch(*arms, to=None):
    return _node("branch", arms, to)


def end():
    return _node("end", [], None)


def playbook(*nodes, entry=0, anchors=None, speakers=SPEAKERS):
    """Nodes are numbered in the order given."""
    return {
        "format": {"version": 0, "requires": ["core"], "uses": []},
        "script": "test.dialogue.md",
        "entry": entry,
        "anchors": anchors or {},
        "speakers": speakers,
        "nodes": [{"id": number, **node} for number, node in enumerate(nodes)],
    }


def project_of(document):
    return PlaybookProject(read_playbook(json.dumps(document).encode(), "test.playbook.json"))


def story_of(*nodes, **fields):
    return project_of(playbook(*nodes, **fields)).story()


def write_playbook(folder, document, name="test.playbook.json"):
    path = folder / name
    path.write_text(json.dumps(document, indent=2), encoding="utf-8")
    return path


FLAGS = ["met", "Ada.trusts you", "door.open"]
TEXTS = ["name", "town.name"]
WEIGHTS = ["luck", "odds.of rain"]


def generated(seed, size=12):
    """A valid playbook. Most edges lead forward; some lead back, so a run may loop or come to a dead end."""
    rng = random.Random(seed)

    def target(number):
        return rng.randrange(size) if rng.random() < 0.12 else rng.randint(number + 1, min(size - 1, number + 3))

    def flag(often=0.35):
        return rng.choice(FLAGS) if rng.random() < often else None

    def effect():
        return rng.choice([do("fade in"), command("Shake", "hard", "2"), command("Ring")])

    def words(depth=0):
        makers = [
            lambda: rng.choice(["Hello. ", "<b>&", " ", "So it goes"]),
            lambda: f"Word {rng.randrange(1000)} ",
            lambda: query(rng.choice(FLAGS if rng.random() < 0.05 else TEXTS)),
            lambda: rng.choice([BREAK, tag("aside"), tag("mood", "wary")]),
            effect,
            lambda: styled(rng.choice(["bold", "italic", "strikethrough"]), *words(depth + 1)),
            lambda: rng.choice([link, image])("far/away", *words(depth + 1)),
        ]
        return [rng.choice(makers[: 5 if depth > 1 else None])() for _ in range(rng.randint(1, 3))]

    def node(number):
        kind = rng.choice(["line", "line", "line", "control", "choice", "random", "branch"])
        on, many = target(number), range(rng.randint(1, 3))
        if kind in ("line", "control"):
            jump = divert(target(number), "Onward", when=flag(0.6)) if rng.random() < 0.3 else None
            if kind == "line":
                return line(f"Line {number}: ", *words(), to=on, speaker=rng.randrange(3), when=flag(), jump=jump)
            return control(*(effect() for _ in many[1:]), to=on, when=flag(), jump=jump)
        if kind == "choice":
            arms = [option(target(number), f"Option {each} ", *words(), when=flag()) for each in many]
        elif kind == "random":
            arms = [chance(target(number), rng.choice([None, 0, 30, 80, *WEIGHTS]), flag()) for _ in many]
        else:
            arms = [arm(target(number), flag(1)) for _ in many] + [arm(target(number))] * rng.randrange(2)
        needed = all("condition" in each for each in arms) or rng.random() < 0.3
        build = {"choice": choice, "random": random_choice, "branch": branch}[kind]
        return build(*arms, to=on if needed else None)

    anchors = {f"scene-{number}": number for number in range(0, size - 1, 5)}
    return playbook(*map(node, range(size - 1)), end(), anchors=anchors)
