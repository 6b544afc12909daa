"""The documented Python API is a promise: a change that fails here breaks someone's program."""

import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import tarinoi_debugger as api
from tarinoi_debugger.story.events import Option

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/reference/python.md").read_text(encoding="utf-8")

DRIVER = {
    "__init__": "(self, story, world=None, *, effects='perform')",
    "start": "(self, card)",
    "next": "(self)",
    "choose": "(self, card, pin='')",
    "pick_pin": "(self, pin)",
    "invalidate": "(self)",
    "retry": "(self)",
    "describe": "(self)",
}
WORLD = {
    "__init__": "(self, variables=None)",
    "read": "(self, names)",
    "write": "(self, name, value)",
    "query": "(self, call)",
    "perform": "(self, call)",
    "simulate": "(self, call)",
    "version": "(self)",
}
CLASSES = {"Driver": DRIVER, "AsyncDriver": DRIVER, "World": WORLD, "AsyncWorld": WORLD}
SEARCH = (
    "rules=None, committed_only=False, world=None, game=None, starts=(), boards=(), variables='inputs', time_limit=600"
)
FUNCTIONS = {
    "load": "(source, *, rules=None, committed_only=False)",
    "bound_world": "(story, path)",
    "check": f"(source, *, {SEARCH}, baseline=None)",
    "replay": "(source, logs, *, rules=None, committed_only=False)",
    "cover": f"(source, logs=(), *, {SEARCH}, plan=None)",
}
RECORDS = {
    "Said": "card speaker text",
    "Asked": "options",
    "PinNeeded": "card pins",
    "Ended": "card cause stalled message",
    "Invalidated": "",
    "Call": "function args variables card choices ordinal",
    "WayOut": "pin card title verdict conditions reason",
    "Found": "code severity card message cause commands accepted step",
    "Checked": "findings expectations failed complete",
    "Replayed": "log status differences incidents effects error",
    "Covered": "played left never undecided percent plan unplanned warnings",
}


def shape(function):
    parameters = inspect.signature(function).parameters.values()
    return str(inspect.Signature([each.replace(annotation=each.empty) for each in parameters]))


def test_the_names_are_these_and_all_documented():
    assert set(api.__all__) == {*CLASSES, *FUNCTIONS, *RECORDS, "Story", "EffectFailed", "InputError"}
    for name in api.__all__:
        assert getattr(api, name).__name__ == name
        assert f"`{name}" in MANUAL
    assert set(api.__all__) <= set(dir(api))
    assert not hasattr(api, "Stepper")


@pytest.mark.parametrize("name", CLASSES)
def test_methods(name):
    methods = inspect.getmembers(getattr(api, name), inspect.isfunction)
    public = {key: method for key, method in methods if key == "__init__" or key[0] != "_"}
    assert {key: shape(method) for key, method in public.items()} == CLASSES[name]
    del public["__init__"]
    assert set(map(inspect.iscoroutinefunction, public.values())) == {name.startswith("Async")}


def test_functions_and_fields():
    assert {name: shape(getattr(api, name)) for name in FUNCTIONS} == FUNCTIONS
    for name, fields in RECORDS.items():
        assert set(fields.split()) <= set(getattr(api, name).__struct_fields__)
    assert {"card", "text", "available", "visited"} <= set(Option.__struct_fields__)


def test_importing_the_package_imports_nothing_else():
    program = "import sys; old = {*sys.modules}; import tarinoi_debugger; print(*{*sys.modules} - old)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["tarinoi_debugger"]


def test_the_manuals_examples_run(monkeypatch):
    monkeypatch.chdir(ROOT)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL):
        exec(example, names)
    story = names["story"]
    assert (story.title, story.rules) == ("Lost Property", "guide")
    assert names["bell"] in story.starts


def test_load_names_the_rule_sets():
    assert api.load(ROOT / "resources/sample", rules="plugin").rules == "plugin"
    with pytest.raises(api.InputError, match="guide, plugin"):
        api.load(ROOT / "resources/sample", rules="twine")
