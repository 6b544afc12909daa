import json

import pytest

from tarinoi_debugger.formats.playbook import speech
from tarinoi_debugger.formats.playbook.cards import to_runs
from tarinoi_debugger.formats.playbook.protocol import Position, step
from tarinoi_debugger.story.styled_text import plain_text
from tests.playbooks import (
    BREAK,
    arm,
    branch,
    chance,
    choice,
    command,
    control,
    divert,
    do,
    end,
    fragments,
    image,
    line,
    link,
    option,
    query,
    random_choice,
    story_of,
    styled,
    tag,
)

ENDED = [{"ended": {}}]
BOW = command("Bow")


class Run:
    def __init__(self, *nodes, **fields):
        self.playbook, self.position = story_of(*nodes, **fields).playbook, Position()

    def __call__(self, *commands):
        """The last command's events."""
        for each in commands:
            self.position, events = step(self.playbook, self.position, each)
        return json.loads(json.dumps(events))

    def refusal(self, *commands):
        (event,) = self(*commands)
        return event["refused"]["reason"]


def said(*parts):
    return {"said": {"speaker": "Ada", "speech": fragments(*parts)}}


def continued(*parts):
    return {"continued": {"speech": fragments(*parts)}}


def supply(**answers):
    return {"supply": answers}


WALK = ["start", supply(k="x"), "done", "next", {"choose": 0}, {"drawn": 0}]


@pytest.mark.parametrize("taken", range(len(WALK) + 1))
def test_each_state_takes_only_its_own_command_and_start(taken):
    run = Run(line(query("k"), BOW, to=1), choice(option(2, "A")), random_choice(chance(3)), end())
    for each in WALK[:taken]:
        run(each)
    before = run.position
    for other in [each for each in WALK[1:] if [each] != WALK[taken : taken + 1]]:
        special = {0: "not-started", len(WALK): "already-ended"} if other == "next" else {}
        assert run.refusal(other) == special.get(taken, "misplaced")
    assert run({"failed": "no"}) == [] if taken == 2 else run.refusal({"failed": "no"}) == "misplaced"
    for unknown in ("continue", "choose", {"next": 1}, {"done": None}, {}, [], None, {"choose": 0, "drawn": 0}):
        assert run.refusal(unknown) == "unknown-command"
    assert run.position == before
    assert run("start") == [{"resolve": {"text": ["k"]}}]


def test_starting_at_an_anchor():
    run = Run(line("A", to=1), line("B", to=0), anchors={"b": 1})
    assert run({"start": "b"}) == [said("B")]
    assert [run.refusal({"start": name}) for name in ("B", 1, [])] == ["no-such-anchor"] * 3


def test_a_supply_is_checked_in_order_and_stays_open():
    run = Run(random_choice(chance(1, "w", when="k"), chance(1, "w")), end())
    assert run("start") == [{"resolve": {"boolean": ["k"], "number": ["w"]}}]
    assert run.refusal(supply(k=1, z=1)) == "unanswered-key"
    assert run.refusal(supply(k=1, w=-1, z=1)) == "unasked-key"
    for wrong in (supply(k=1, w=-1), *(supply(k=True, w=w) for w in (True, "1", None, [], {}))):
        assert run.refusal(wrong) == "wrong-answer-kind"
    for weight in (-1, float("nan"), float("inf"), 10**400, 1e308):
        assert run.refusal(supply(k=True, w=weight)) == "invalid-weight"
    assert run(supply(k=False, w=2)) == [{"draw": [0, 2]}]


def test_a_skipped_line_goes_to_its_fall_through_and_not_its_divert():
    run = Run(line("A", when="k", jump=divert(2), to=1), line("B", to=2), end())
    assert run("start", supply(k=False)) == [said("B")]


def test_a_diverts_key_is_asked_after_next_and_may_be_a_query_too():
    run = Run(line(query("k"), jump=divert(1, query("unused"), when="k"), to=0), end())
    assert run("start", supply(k="x")) == [said("x")]
    assert run("next") == [{"resolve": {"boolean": ["k"]}}]
    assert run(supply(k=True)) == ENDED


def test_a_control_performs_everything_before_it_asks_the_way_on():
    run = Run(control(BOW, do("fade"), jump=divert(1, when="k"), to=0), end())
    assert run("start") == [{"perform": BOW}, {"perform": do("fade")}]
    assert run({"failed": "no"}, "done") == [{"resolve": {"boolean": ["k"]}}]


def test_a_branch_asks_every_key_once_and_takes_the_first_true_arm():
    run = Run(branch(arm(2, "b"), arm(1, "a"), arm(2, "b"), arm(2, "c"), arm(2)), line("A", to=2), end())
    assert run("start") == [{"resolve": {"boolean": ["b", "a", "c"]}}]
    assert run(supply(a=True, b=False, c=True)) == [said("A")]


@pytest.mark.parametrize(
    "node",
    [
        line("A", BOW, link("t", query("k")), when="k", to=1),
        choice(option(0, query("k")), option(0, "B", when="k"), to=1),
        random_choice(chance(0, "k", when="k"), to=1),
    ],
)
def test_a_key_needed_both_ways_leaves_the_run_at_that_node(node):
    run = Run(node, end())
    assert run.refusal("start") == "key-needed-both-ways"
    assert run("next") == ENDED


def test_all_zero_shares_fall_through_or_lead_nowhere():
    assert Run(random_choice(chance(0, "w"), to=1), end())("start", supply(w=0)) == ENDED
    run = Run(control(to=1), random_choice(chance(0, "w")))
    assert run.refusal("start", supply(w=0)) == run.refusal("next") == "leads-nowhere"
    assert (run.position.node, run.refusal(supply(w=1))) == (1, "misplaced")


def test_a_silent_ring_is_refused_after_one_visit_more_than_there_are_nodes():
    run = Run(control(to=1), control(to=2), control(to=0))
    assert run.refusal("start") == "endless-loop"
    assert (run.position.waiting, run.position.node) == ("next", 1)


def test_a_long_silent_stretch_and_a_ring_that_asks_are_no_endless_loops():
    assert Run(*(control(to=number + 1) for number in range(3000)), end())("start") == ENDED
    assert Run(branch(arm(0, "k"), to=0))("start", *[supply(k=True)] * 5) == [{"resolve": {"boolean": ["k"]}}]


def test_a_command_cuts_a_style_but_never_a_link_or_an_image():
    whole = link("t", "d", BOW), image("s", BOW)
    run = Run(line(styled("bold", "a", styled("italic", BOW, "b"), do("x")), "c", *whole, to=0))
    assert run("start") == [
        said(styled("bold", "a")),
        {"perform": BOW},
        continued(styled("bold", styled("italic", "b"))),
        {"perform": do("x")},
        continued("c", *whole),
    ]
    assert run("done") == []


@pytest.mark.parametrize(
    ("words", "speaks"),
    [
        *((each, False) for each in (" \t\r\n", BREAK, styled("bold", " ", BREAK))),
        *((each, True) for each in ("\u00a0", "\f", tag("t"), link("t"), image("s"), styled("bold", tag("t")))),
    ],
)
def test_a_later_segment_is_spoken_only_if_it_says_something(words, speaks):
    assert Run(line(BOW, words, to=0))("start") == [said(), {"perform": BOW}] + [continued(words)] * speaks


def test_a_later_query_waits_for_done_and_speaks_even_if_its_answer_is_empty():
    run = Run(line(query("k"), BOW, query("k"), to=1), end())
    assert run("start", supply(k="1")) == [said("1"), {"perform": BOW}]
    assert run("done") == [{"resolve": {"text": ["k"]}}]
    assert run(supply(k="")) == [continued()]
    assert run("next") == ENDED


def test_filling_keeps_every_other_fragment_and_field():
    empty, kept = query("e"), (tag("mood", "wary") | {"reserved": True}, BREAK, tag("bare"))
    run = Run(line(" a", query("k"), styled("bold", empty), link("t", empty), image("s", query("k")), *kept, to=0))
    assert run("start", supply(k="b ", e="")) == [said(" a", "b ", link("t"), image("s", "b "), *kept)]


def test_plain_text():
    words = link("t", "a"), BREAK, image("s", "b"), tag("t"), BOW, styled("bold", query("k"))
    assert plain_text(to_runs(Run(line(*words, to=0)).playbook.nodes[0].speech)) == "a b{k}"


def test_a_nameless_speaker_is_left_out():
    assert Run(line("A", speaker=0, to=0))("start") == [{"said": {"speech": fragments("A")}}]


def test_a_line_of_many_commands_is_cut_once(monkeypatch):
    run, cuts, cut = Run(line(*[BOW, query("k")] * 50, to=1), end()), [], speech.segments
    monkeypatch.setattr(speech, "segments", lambda words: cuts.append(words) or cut(words))
    assert run("start", *["done", supply(k="x")] * 50, "next") == ENDED
    assert len(cuts) <= 1


def test_a_menu_offers_every_option_without_its_commands():
    run = Run(choice(option(0, "a", BOW, query("q"), when="k"), option(1), ordered=True), end())
    options = [{"label": fragments("a", "b"), "available": False}, {"label": [], "available": True}]
    assert run("start", supply(k=False, q="b")) == [{"offer": {"ordered": True, "options": options}}]
    assert [run.refusal({"choose": n}) for n in (-1, 2, 0.5, True, "1", None)] == ["no-such-option"] * 6
    assert run.refusal({"choose": 0}) == "unavailable-option"
    assert run({"choose": 1}) == ENDED


def test_a_menu_with_nothing_available_falls_through_in_silence():
    assert Run(choice(option(0, "a", when="k"), to=1), end())("start", supply(k=False)) == ENDED


def test_an_excluded_arm_takes_no_part_and_its_weight_is_not_judged():
    run = Run(random_choice(chance(0, "w", when="k"), chance(0, when="k"), chance(0, 40), chance(0), chance(0)))
    assert run.refusal("start", supply(k=False, w="many")) == "wrong-answer-kind"
    assert run(supply(k=False, w=-5)) == [{"draw": [0, 0, 40, 30, 30]}]
    assert run("start", supply(k=True, w=70)) == [{"draw": [70, 0, 40, 0, 0]}]


@pytest.mark.parametrize(("drawn", "text"), [(0, "A"), (0.2499, "A"), (0.25, "B"), (1, "B")])
def test_a_boundary_belongs_to_the_later_arm_and_one_to_the_last_with_a_share(drawn, text):
    arms = chance(0, 0), chance(1, 1), chance(2, 3), chance(0, 0)
    run = Run(random_choice(*arms), line("A", to=0), line("B", to=0))
    for invalid in (-0.1, 1.1, float("nan"), True, "0"):
        assert run.refusal("start", {"drawn": invalid}) == "invalid-draw"
    assert run({"drawn": drawn}) == [said(text)]
