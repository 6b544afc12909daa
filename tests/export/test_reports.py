import pytest
from markdown_it import MarkdownIt

from tarinoi_debugger.export.bug_report import bug_report
from tarinoi_debugger.export.transcript import transcript_text
from tarinoi_debugger.session.run.session import Session
from tests import playbooks as p
from tests.builders import function, npc, player, start, variable
from tests.playing import send, session_of

TRICKY = [
    "<img src=x> &amp; **bold** _it_ snake_case `code` ~~gone~~ | $x$ \\",
    "[link](http://example.invalid) ![picture](x) <http://example.invalid>",
    "# Heading",
    "1. First",
    "- item",
    "---",
]


def toll(text="Halt."):
    session = session_of(
        variable("coins", 0),
        variable("unrelated", 0),
        function("Friendly"),
        start("s", "halt", label="Bridge"),
        npc("halt", "hub", text=text, who=None),
        npc("hub", "haggle", "leave", text="Toll, please."),
        player("haggle", "well", text="Less?", do="Fn.tarinoi.IncrementCounter(Var.v.coins, 1)"),
        player("leave", "flow:end", y=1),
        npc("well", "pass", text=text),
        npc("pass", text="Go on.", when="Fn.game.Friendly() && Fn.tarinoi.NumberAtLeast(Var.v.coins, 5)"),
        variables={"v.coins": 2, "v.unrelated": 9},
    )
    send(session, "start s", "next", "next", "choose haggle", "next", "answer true")
    return session


def parsed(markdown):
    """The kinds of markup in a document, and its words."""
    blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)
    tokens = [token for block in blocks for token in block.children or [block]]
    return [t.type for t in tokens if t.type != "text"], "".join(t.content for t in tokens if t.type == "text")


def test_a_report_gives_the_steps_the_cards_the_reason_and_the_values():
    report = bug_report(toll())
    assert report.startswith("# Dead end at “Halt.”")
    assert "## Before you start\n\n- `v.coins` is 2\n\n## Steps" in report
    assert "1. Start the dialogue at “Bridge” (`s`)." in report
    assert "2. Continue past 2 lines, the last being “Toll, please.” (`hub`)." in report
    assert "3. Choose “Less?” (`haggle`)." in report
    assert "Here Friendly() returns true." in report
    assert "with the cause `conditions_false`" in report
    assert "**False:** “Go on.” (`pass`). coins is 3 (set at step" in report
    assert report.endswith("## Values that mattered\n\n- `v.coins` is 3\n")
    assert "unrelated" not in report


def test_a_report_can_be_made_at_every_step():
    session = toll()
    for step in range(len(session.steps)):
        session.go_to(step)
        assert f"after {step} step" in bug_report(session)


def test_a_transcript_holds_lines_choices_effects_and_the_ending():
    assert transcript_text(toll(), "text").splitlines()[2:8] == [
        "== Visit 1 · “Bridge” ==",
        "Halt.",
        "Keeper: Toll, please.",
        "> You: Less?",
        "  · coins: 2 → 3",
        "Keeper: Halt.",
    ]


def test_a_long_transcript_is_whole_and_a_long_report_says_what_it_leaves_out():
    session = session_of(start("s", "hub"), npc("hub", "a", "b"), player("a", "hub"), player("b", y=1))
    send(session, "start s", *["next", "choose a"] * 300)
    assert transcript_text(session, "text").count("> You: Line a.") == 300
    assert "The first 401 are left out." in bug_report(session)


@pytest.mark.parametrize("text", TRICKY)
@pytest.mark.parametrize("export", [bug_report, lambda session: transcript_text(session, "markdown")])
def test_an_authors_text_stays_text(export, text):
    markup, words = parsed(export(toll(text)))
    assert markup == parsed(export(toll()))[0]
    assert text in words


@pytest.mark.parametrize("export", [bug_report, transcript_text, lambda session: transcript_text(session, "markdown")])
def test_control_characters_and_line_breaks_cannot_forge_output(export):
    result = export(toll("Red\x1b[31m\n\n# Forged"))
    assert "\x1b" not in result
    assert "\n# Forged" not in result


def door(*commands):
    menu = p.choice(p.option(2, "Hello"), p.option(2, "Wave"))
    session = Session(p.story_of(p.line("Who is it?", to=1), menu, p.line("Hello", to=1), anchors={"the-door": 0}))
    send(session, "start the-door", "next", *commands)
    return session


def test_a_playbooks_report_names_scenes_and_options_by_their_own_words():
    report = bug_report(door("choose 2", "next"))
    assert "1. Start the dialogue at “the-door” (`n0`)." in report
    assert "3. Choose “Wave” (`n2`)." in report
    assert "- “Hello” (`n2`)\n- “Wave” (`n2`)" in report
    assert "**Offered:** “Wave” (`n2`)." in report


def test_an_option_that_its_line_repeats_is_in_the_transcript_once():
    lines = transcript_text(door("choose 1", "next", "choose 2")).splitlines()
    assert lines[3:] == ["Ada: Who is it?", "> Ada: Hello", "> Wave", "Ada: Hello"]
