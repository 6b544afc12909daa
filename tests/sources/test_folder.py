import json

import pytest

from tarinoi_debugger.base import limits
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.sources import SeveralProjects, open_project
from tests.builders import complete, npc
from tests.sources.writers import as_folder

DOCUMENTS = complete(npc("a"), npc("b"), npc("c"))
A, B, C = (f'"{id}": {json.dumps(npc(id))}' for id in "abc")


@pytest.fixture
def board(tmp_path):
    return as_folder(tmp_path, DOCUMENTS) / "boards" / "board"


def ids(story):
    return "".join(card.id for card in story.cards())


@pytest.mark.parametrize("levels", ["", "project/main", "project/feature/act-2"])
def test_with_or_without_the_levels_above(tmp_path, levels):
    as_folder(tmp_path / levels, DOCUMENTS)
    assert ids(open_project(tmp_path).story()) == "abc"


@pytest.mark.parametrize(
    "part", ["boards", "boards/board", "boards/board/b-000.json", "boards/board/manifest.json", "entities/c-cast"]
)
def test_any_part_opens_the_whole(tmp_path, board, part):
    (board / "manifest.json").write_text("whatever shape")
    story = open_project(tmp_path / part).story()
    assert (ids(story), story["a"].speaker.label, story.problems) == ("abc", "Keeper", [])


def test_several_projects_ask_which(tmp_path):
    roots = [as_folder(tmp_path / name, complete(npc(name))) for name in ("p/dev", "p/main", "q/main")]
    with pytest.raises(SeveralProjects) as asked:
        open_project(tmp_path)
    assert asked.value.choices == roots
    assert ids(open_project(roots[1]).story()) == "p/main"


def test_other_folders_named_boards_and_hidden_ones_are_no_projects(tmp_path):
    for art in ("Boards/chess", "art/boards/cork"):
        (tmp_path / art).mkdir(parents=True)
    with pytest.raises(InputError, match="no Tarinoi project here"):
        open_project(tmp_path)
    as_folder(tmp_path / ".trash", complete(npc("old")))
    as_folder(tmp_path / "dialogue", DOCUMENTS)
    assert ids(open_project(tmp_path).story()) == "abc"


def test_every_bucket_is_read_even_without_a_manifest(tmp_path, board):
    (board / "collection.json").unlink()
    (board / "B-017.JSON").write_bytes(
        ("\ufeff" + json.dumps({"d": npc("d")}, indent=1)).replace("\n", "\r\n").encode()
    )
    (board / "b-000.json.orig").write_text("junk")
    story = open_project(board / "b-000.json").story()
    assert (sorted(ids(story)), story.problems) == (list("abcd"), [])


@pytest.mark.parametrize(
    ("lines", "kept", "line", "cause"),
    [
        (["{", A + ",", '"b": {"document_id": 5},', C, "}"], "ac", 3, "not a Tarinoi document"),
        (["{", A + ",", B.replace('"line",', '"line"') + ",", C, "}"], "ac", 3, "not valid JSON, and 2 documents"),
        (["{", A + ",", B + ",", C[:80]], "ab", 4, "not valid JSON"),
        (["{", A + ",", "<<<<<<< HEAD", B, "=======", C, ">>>>>>> theirs", "}"], "abc", 3, "merge conflict"),
        (["{", A + ",", B.replace("Line", "L\udce9ne") + ",", C, "}"], "ac", 3, "not UTF-8"),
        (["\0".join("{" + A + "}")], "", 1, "not UTF-8"),
        (["[]"], "", 1, "not an object of documents"),
        ([], "", 1, "not valid JSON"),
    ],
)
def test_a_broken_bucket_names_its_line_and_keeps_what_is_whole(tmp_path, board, lines, kept, line, cause):
    (board / "b-000.json").write_bytes("\n".join(lines).encode(errors="surrogateescape"))
    story = open_project(tmp_path).story()
    (problem,) = story.problems
    assert (ids(story), problem.place) == (kept, f"{board / 'b-000.json'}, line {line}")
    assert cause in problem.message


def test_a_broken_manifest_costs_only_the_label(tmp_path, board):
    (board / "collection.json").write_text('{\n"document_id": "board",\n oops}')
    story = open_project(tmp_path).story()
    assert (ids(story), story.boards["board"].label) == ("abc", "board")
    assert story.problems[0].place.endswith("collection.json, line 3")


def test_a_file_over_the_limit_is_left_out(tmp_path, board, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 10_000)
    (board / "b-001.json").write_text(" " * 10_001)
    story = open_project(tmp_path).story()
    assert ids(story) == "abc"
    assert "b-001.json" in str(story.problems[0])


def test_a_card_knows_its_file_and_line(tmp_path, board):
    (board / "b-000.json").write_text("\n".join(["{", A + ",", "", B, "}"]))
    assert dict(open_project(tmp_path).story().details("b").facts)["Read from"].endswith("b-000.json, line 4")


def test_a_documents_own_ids_come_before_its_key_and_its_folder(tmp_path, board):
    bare = {key: value for key, value in npc("x").items() if key not in ("document_id", "collection_id")}
    (board / "b-001.json").write_text(json.dumps({"key": npc("d", board="far"), "e": bare}))
    story = open_project(tmp_path).story()
    assert (story["d"].board, story["e"].board, story.card("key")) == ("far", "board", None)


def test_a_collection_with_no_id_goes_by_its_folder(tmp_path, board):
    (board / "collection.json").write_text(json.dumps({"payload": {"label": "The quay"}}))
    assert open_project(tmp_path).story().boards["board"].label == "The quay"


def test_a_later_bucket_wins_and_a_hidden_folder_is_not_read(tmp_path, board):
    (board / "b-001.json").write_text(json.dumps({"a": npc("a", text="Later")}))
    (board / ".backup").mkdir()
    (board / ".backup" / "b-000.json").write_text(json.dumps({"a": npc("a", text="Backup")}))
    assert open_project(tmp_path).story()["a"].text == "Later"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_conflict_inside_a_document_costs_no_document(tmp_path, board, newline):
    front, back = B.split('"payload"')
    sides = ["<<<<<<< HEAD", '"payload"' + back.replace("Line", "Ours"), "=======", '"payload"' + back, ">>>>>>> x"]
    (board / "b-000.json").write_bytes(newline.join(["{", A + ",", front, *sides, "," + C, "}"]).encode())
    labels = ["<<<<<<< HEAD", '"label": "Ours"', "=======", '"label": "Theirs"', ">>>>>>> x"]
    manifest = ['{"payload": {"collection_type": "card-collection",', *labels, "}}"]
    (board / "collection.json").write_bytes(newline.join(manifest).encode())
    story = open_project(tmp_path).story()
    assert (ids(story), story["b"].text, story.boards["board"].label) == ("abc", "Line b.", "Theirs")
    assert [problem.place.rpartition(", ")[2] for problem in story.problems] == ["line 4", "line 2"]
    assert all("merge conflict" in problem.message for problem in story.problems)
