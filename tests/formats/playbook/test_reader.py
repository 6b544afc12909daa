import json

import pytest

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.formats.playbook.reader import read_playbook
from tests.playbooks import arm, branch, chance, choice, control, divert, end, line, option, playbook, random_choice

ON = {"kind": "succession", "target": 1}


def read(document):
    return read_playbook(document if isinstance(document, bytes) else json.dumps(document).encode(), "p.json")


def first(node):
    return playbook(node, end())


def plain(**changes):
    return first(line("Hi", to=1)) | changes


def without(key):
    return {name: value for name, value in plain().items() if name != key}


def weighing(text):
    return json.dumps(first(random_choice(chance(1, 77, when="k"), to=1))).replace("77", text).encode()


def nested(depth):
    fragment = {"kind": "text", "text": "x"}
    for _ in range(depth):
        fragment = {"kind": "styled", "style": "bold", "children": [fragment]}
    return first(line(fragment, to=1))


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (b'{\n"format": ', "line 2"),
        (b"[]", "Expected `object`"),
        (b'{"script": "\xff"}', "UTF-8"),
        (b"[" * 100_000, "nested deeper"),
        (nested(60), "nested deeper"),
        (plain(entry="0"), "entry"),
        (plain(entry=False), "entry"),
        (plain(entry=0.5), "entry"),
        (without("format"), "format"),
        (without("script"), "script"),
        (first({"kind": "detour", "out": [ON]}), "detour"),
        (first({"kind": "line", "speaker": 0, "out": [ON | {"kind": "return"}]}), "return"),
        (first(line({"kind": "sound"}, to=1)), "sound"),
        (first(line({"kind": "text", "text": ""}, to=1)), "length"),
        (first(line({"kind": "styled", "style": "bold", "children": []}, to=1)), "length"),
        (first(line({"kind": "styled", "style": "loud", "children": [{"kind": "break"}]}, to=1)), "loud"),
        (first(line("Hi", to=1) | {"condition": {"kind": "not", "key": "k"}}), "not"),
        (first(random_choice(chance(1) | {"weight": {"kind": "dice"}})), "dice"),
        (plain(format={"version": 1}), "version is 1"),
        (plain(format={"version": 0, "requires": ["core", "cross-file-jump"]}), "cross-file-jump"),
        (first(line("Hi", to=1) | {"id": 1}), "has the id 1"),
        (plain(entry=-1), "entry"),
        (plain(nodes=[]), "entry"),
        (plain(anchors={"inn": 2}), "inn"),
        (first(line("Hi", to=-1)), "node -1"),
        (first(line("Hi", to=1, speaker=3)), "speaker 3"),
        (plain(speakers=[{"id": "a"}, {"id": "a"}]), "two speakers"),
        (first(choice(arm(1))), "cannot have"),
        (first(line("Hi") | {"out": [ON, ON]}), "two fall-throughs"),
        (first(control() | {"out": [divert(1), divert(1)]}), "two diverts"),
        *((first(node(to=1)), "no arm") for node in (choice, random_choice, branch)),
        (first(line("Hi")), "lacks a fall-through"),
        (first(line("Hi", when="k", jump=divert(1))), "lacks a fall-through"),
        (first(choice(option(1, "A", when="k"))), "lacks a fall-through"),
        (first(branch(arm(1))), "conditional arm"),
        (first(branch(arm(1), arm(1, "k"))), "else"),
        (first(branch(arm(1, "k"), arm(1), arm(1))), "else"),
        (weighing("-1"), "weight"),
        (weighing("1e400"), "weight"),
        (weighing("9" * 400), "percentage|weight|range"),
        (weighing("NaN"), "not valid JSON"),
        (first(random_choice(chance(1, 1e308), chance(1, 1e308))), "weight"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_playbook_is_refused_by_name_and_cause(document, cause):
    with pytest.raises(InputError, match=rf"^p\.json.*({cause})"):
        read(document)


@pytest.mark.parametrize(
    "document",
    [
        b"\xef\xbb\xbf" + json.dumps(plain(), indent=1).replace("\n", "\r\n").encode(),
        without("anchors"),
        plain(anchors=None, extra={"deep": [1]}),
        playbook(line("Hi", to=1) | {"condition": None, "mood": 3}, end() | {"out": [divert(99), ON, ON]}),
    ],
    ids=["bom", "no anchors", "null and unknown", "edges on an end"],
)
def test_harmless_differences_read_as_the_clean_file(document):
    assert read(document) == read(plain())


def test_what_is_advisory_missing_or_never_used_is_accepted():
    older = branch(arm(2, "k") | {"order": 0}, arm(2) | {"order": 1}, to=2)
    document = playbook(older, {"kind": "line", "speaker": 0, "out": [ON]}, {"kind": "end"})
    book = read(document | {"format": {"version": 0, "uses": ["teleport"]}})
    assert (book.format.uses, book.nodes[0].fall_through.target, book.nodes[1].speech) == (("teleport",), 2, ())
