from tarinoi_debugger.analysis.findings import Finding
from tarinoi_debugger.analysis.search.tarinoi.witness import Witness
from tarinoi_debugger.app.checking.folding import issues, rows
from tarinoi_debugger.story.commands import Next
from tests.builders import npc, story

TWO_BOARDS = story(*(npc(f"{board}{n}", "flow:end", board=board) for board in "ab" for n in range(6)))


def unshown(card, behind):
    return Finding("never_shown", "warning", card, "", behind=behind)


def dead_end(card, start, steps=1):
    return Finding("dead_end", "error", card, "", "spent", start, Witness((Next(),) * steps, ()))


def test_lines_behind_a_closed_way_are_a_count_on_its_first():
    closed, other = issues([unshown("a1", "a0"), unshown("a0", "a0"), unshown("a3", None), unshown("b0", "a0")])
    assert (closed.first.card, [each.card for each in closed.behind]) == ("a0", ["a1", "b0"])
    assert (closed.behind_in_words, other.behind_in_words) == ("2 more lines behind it are never shown either.", "")


def test_no_line_is_lost_when_the_first_is_accepted():
    [issue] = issues([unshown("a1", "a0"), unshown("a2", "a0")])
    assert [each.card for each in issue.findings] == ["a1", "a2"]


def test_a_dead_end_is_told_by_its_shortest_way():
    [issue] = issues([dead_end("a0", "far", 3), dead_end("a0", "near")])
    assert (issue.first.start, [each.start for each in issue.twins]) == ("near", ["far"])


def test_only_many_of_one_code_on_one_board_share_a_row():
    many, few = (
        [Finding("odd", "note", f"{board}{n}", "") for n in range(size)] for board, size in (("a", 6), ("b", 5))
    )
    dead_ends = [dead_end(f"a{n}", "s") for n in range(6)]
    assert list(map(len, rows(TWO_BOARDS, issues([*dead_ends, *many, *few])))) == [1] * 6 + [6] + [1] * 5
