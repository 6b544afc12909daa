import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.files import resource
from tarinoi_debugger.export.bindings.code import package
from tarinoi_debugger.export.bindings.folder import drift, write_bindings
from tarinoi_debugger.sources import open_project
from tests.builders import document, function, options, story, variable

TRAP = "'''\"\"\"\nraise SystemExit(3) #\\"
AWKWARD = [
    *("class", "class_", "None", "match", "2nd", "n2nd", "a-b", "a_b", "a.b", "a b", "__init__", "__x", "_", "-"),
    *("\ufb01le", "file", "\u210c", "H", "名前", "é", "e\u0301", "😀", "²", "a\u202eb", "nul\0", TRAP),
    *("self", "get", "set", "store", "invoke", "property", "float", "str", "bool", "dict", "mro", "value", "args"),
    *("Any", "Final", "cast", "Variable", "Functions", "Variables", "NotImplementedError", "NAMES", "VALUES"),
]


def declaring(names):
    documents = [variable("mistyped", "text", "number")]
    for index, name in enumerate(names):
        typed = [{"arg_name": each, "sub_type": "number"} for each in (name, name, "self")]
        documents += [
            function(name, ["void", "number", TRAP][index % 3], TRAP, args=names),
            variable(name, [TRAP, 1.5, True][index % 3]),
            options(name, **dict.fromkeys(names, TRAP)),
            document("entity", f"entity{index}", "c-cast", name, label=TRAP),
            document("collection-manifest", f"c{index}", "root", name, collection_type="function-collection"),
            document("function-declaration", f"fn{index}", f"c{index}", "F", function_args=typed),
            document("function-declaration", f"bare{index}", f"c{index}", "G"),
        ]
    return story(*documents)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_generated_code_and_the_manuals_example_import_and_pass_mypy(tmp_path):
    write_bindings(open_project(resource("sample")).story(), tmp_path / "lost_property")
    write_bindings(declaring(AWKWARD), tmp_path / "awkward")
    manual = (Path(__file__).parents[2] / "docs/reference/bindings.md").read_text(encoding="utf-8")
    (tmp_path / "my_game.py").write_text(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1])
    (tmp_path / "use.py").write_text(f"""
from lost_property import entities, lists, variables
from awkward import entities as e, functions as f, lists as l, variables as v

class Saved(variables.PlayerVariables):
    def get(self, name: str) -> object:
        return 9 if name == "pence" else super().get(name)
    @property
    def clues(self) -> float:
        return 4
    @clues.setter
    def clues(self, value: float) -> None: ...

assert (Saved().pence, Saved().clues, Saved().mood) == (9, 4, lists.StoryMoodsList.guarded)
assert entities.CastEntities.pell == "pell"
assert len(set(f.GameFunctions.NAMES.values())) == {len(AWKWARD)}
assert all(callable(getattr(f.GameFunctions, member)) for member in f.GameFunctions.NAMES.values())
for name, member in v.VVariables.NAMES.items():
    values = v.VVariables()
    assert getattr(values, member) == values.DEFAULTS[name]
    setattr(values, member, 7)
    assert values.store.get("v." + name, None) == 7
""")
    checking = ["-m", "mypy", "--strict", "--cache-dir", os.devnull, "."]
    for arguments in (["use.py"], ["my_game.py"], checking):
        done = subprocess.run([sys.executable, *arguments], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


@given(st.lists(st.text(min_size=1, max_size=4), max_size=4))
def test_any_names_compile(names):
    for name, code in package(declaring(names)).items():
        assert compile(code, name, "exec")


def test_drift_is_named_and_nothing_is_written(tmp_path):
    write_bindings(story(function("Old"), function("Kept"), variable("coins", 3), options("moods", glad=1)), tmp_path)
    before = contents(tmp_path)
    assert drift(story(function("New"), function("Kept"), variable("coins", 4)), tmp_path) == [
        "functions.py: GameFunctions.New added",
        "functions.py: GameFunctions.Old removed",
        "lists.py: ListsMoodsList.VALUES removed",
        "lists.py: ListsMoodsList.glad removed",
        "lists.py: no longer needed",
        "variables.py: VVariables.coins changed",
    ]
    assert contents(tmp_path) == before


def test_only_its_own_stale_files_go(tmp_path):
    write_bindings(story(options("moods", glad=1)), tmp_path)
    (tmp_path / "copy.py").write_bytes((tmp_path / "lists.py").read_bytes())
    (tmp_path / "variables.py").write_text("mine = 1")
    write_bindings(story(), tmp_path)
    assert {"copy.py", "variables.py", "lists.py"} & contents(tmp_path).keys() == {"copy.py", "variables.py"}


@pytest.mark.parametrize("change", [lambda old: b"mine = 1", lambda old: old + b"mine = 1", lambda old: b"\xff"])
def test_a_users_file_stops_all_writing(tmp_path, change):
    write_bindings(story(variable("coins", 3)), tmp_path)
    (tmp_path / "variables.py").write_bytes(change((tmp_path / "variables.py").read_bytes()))
    before, later = contents(tmp_path), story(variable("coins", 3), function("New"))
    with pytest.raises(InputError, match=r"variables\.py: this file was not generated"):
        write_bindings(later, tmp_path)
    assert contents(tmp_path) == before
    assert "variables.py: not generated, or edited since" in drift(later, tmp_path)


def test_a_windows_checkout_has_not_drifted(tmp_path):
    write_bindings(story(), tmp_path)
    for path in tmp_path.iterdir():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert drift(story(), tmp_path) == []
