import pytest

from tarinoi_debugger.base import limits
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.session.console.reading import looks_like_console, read_console_file, read_console_text
from tests.builders import npc, start, story

LONG = "-Zq3_longCardId-0001-"
STORY = story(start("s", "hub"), npc("hub", LONG), npc(LONG))
NOWHERE = "card 'hub' in 'board' leads nowhere"


def read(*lines):
    return read_console_text("\n".join(lines), STORY)


@pytest.mark.parametrize(
    ("level", "gist", "forms"),
    [
        (
            "dead end",
            "2 of its 3 ways",
            [
                "nothing follows card '@': of 3 possible continuation(s), 2 were shown_once cards",
                "no continuation from card @ — of 3 candidate(s), 2 were already-seen",
            ],
        ),
        (
            "dead end",
            "condition that was false",
            [
                "nothing follows card '@' — all 2 possible",
                "nothing follows card '@': all 2 possible",
                "no continuation from card @ â€” all 2 input",
                "no continuation from card @ - all 2 input",
            ],
        ),
        ("dead end", "No wire", ["card '@' in 'b' leads nowhere; ending", "card '@' in 'b' has no connections"]),
        ("dead end", "second time", ["card '@' in 'b' is shown_once and has already been seen, and"]),
        (
            "dead end",
            "“crit”",
            [
                "Card '@' has no pin 'crit', which its output selector returned.",
                "Switch mismatch on card @: selector returned 'crit'",
            ],
        ),
        ("dead end", "circle", ["The dialogue loops back to card '@' without", "Loop detected at card @"]),
        ("dead end", "did not find", ["Card '@' was not found in collection 'b'.", "Card not found: @ in b"]),
        ("error", "pin “x”", ["Card '@' has no pin named 'x'.", "pin 'x' not found in card @"]),
        (
            "error",
            "effect “Go(1)”.",
            [
                "card '@' calls 'Fn.g.Go(1)' in 'fx', which is not bound.",
                "unbound function call 'Fn.g.Go(1)' on card '@' (property 'fx')",
            ],
        ),
        (
            "warning",
            "condition “Fn.g.Is($x)” still",
            [
                "unfilled template in the condition on input_pin on card '@' (Fn.g.Is($x)) — treating it as met.",
                "unfilled template in the condition on input_pin on card '@' (Fn.g.Is($x)); treating it as met.",
                "unfilled template in condition 'Fn.g.Is($x)' [input_pin card:@] — treating as true",
            ],
        ),
        ("warning", "not a line", ["card '@' is not a line, so", "non-line card @ in choice list"]),
        ("note", "Left out", ["card '@' is shown_once and already seen;", "shown_once: card @ already seen"]),
        ("note", "pin “ok”", [f"output_selector 'Fn.g.Roll()' [card:@] {arrow} 'ok'" for arrow in ("→", "->")]),
    ],
)
def test_each_engines_wording_means_the_same(level, gist, forms):
    [message] = read(*(f"[Tarinoi] Runtime: {form.replace('@', LONG)}" for form in forms))
    assert (message.meaning.level, message.meaning.cards, message.times) == (level, (LONG,), len(forms))
    assert gist in message.meaning.sentence


@pytest.mark.parametrize(
    "line",
    [
        f"<color=#ff0000>[ERROR]</color> [Tarinoi] {NOWHERE}\nTarinoi.TarinoiLog:Error (string) (at Log.cs:9)",
        f"<b><color=red>[Tarinoi]</color></b> <color=red>{NOWHERE}</color>",
        f"\x1b[1;31mERROR:\x1b[0m [ERROR] [Tarinoi] {NOWHERE}\x1b[0m\r\n   at: push_error (variant.cpp:1)",
        f"E 0:00:07:120   logger.gd:27 @ error(): [color=#888][ERROR][/color] [Tarinoi] {NOWHERE}",
        f"[2026.03.01-10.15.00:042][311]LogTarinoi: Error: {NOWHERE}",
        f"[ERROR] [Tarinoi] {NOWHERE}".replace(" ", "\u00a0"),
        f"03-01 10:15:00.042  812  840 E Unity   : [ERROR] [Tarinoi] {NOWHERE}",
    ],
)
def test_what_surrounds_a_message_is_dropped(line):
    [message] = read("Loading level 2", line)
    assert (message.text, message.first_line, message.meaning.cards) == (NOWHERE, 2, ("hub",))
    assert looks_like_console(line)


def test_repeats_fold_into_the_first_and_order_is_kept():
    spent = "[Tarinoi] card 's' is shown_once and already seen"
    found = read(f"10:01 {spent}", f"[Tarinoi] {NOWHERE}", "", f"10:02 {spent}")
    assert [(each.meaning.cards[0], each.times, each.first_line, each.last_line) for each in found] == [
        ("s", 2, 1, 4),
        ("hub", 1, 2, 2),
    ]


def test_godots_answers_are_joined_to_their_questions():
    asked = "[Tarinoi] Condition 'Var.v.met' [input_pin card:hub]"
    lines = [asked, "[Tarinoi] Var.v.met resolved", "[Tarinoi]   condition → false"]
    lines += ["[Tarinoi] output_selector 'Fn.g.Roll()' [card:s]", "[Tarinoi]   output_selector → 'ok'", asked]
    assert [each.meaning.sentence for each in read(*lines)] == [
        "Its condition “v.met” was false.",
        "Its selector “Roll()” picked the pin “ok”.",
        "Its condition “v.met” was tested.",
    ]


def test_unknown_errors_and_the_games_own_lines_are_listed_but_chatter_is_not():
    found = read(
        "[INFO] [Tarinoi] sync complete",
        "[DEBUG] [Tarinoi] → Fn.g.Roll({",
        f'    "pass>>{LONG}"',
        "LogTarinoi: Warning: card 'gone' is <b>odd</b> today",
        "NullReferenceException: somewhere else",
        f"Showing {LONG}.",
        "Dialogue error: Jump card s points at a card that does not exist: gone",
    )
    assert [(each.meaning.level, each.meaning.cards) for each in found] == [
        ("warning", ("gone",)),
        ("note", (LONG,)),
        ("dead end", ("s", "gone")),
    ]
    assert found[0].meaning.sentence == "card 'gone' is <b>odd</b> today"


def test_a_feed_that_quotes_the_plugin_is_not_console_text():
    assert not looks_like_console('{"line": "[Tarinoi] hello"}')


def test_a_file_may_hold_stray_bytes_but_not_utf16(tmp_path):
    path = tmp_path / "Player.log"
    path.write_bytes(b"\xef\xbb\xbfGPU \xe9\r\n[Tarinoi] " + NOWHERE.encode())
    assert [each.first_line for each in read_console_file(path, STORY)] == [2]
    path.write_text(f"[Tarinoi] {NOWHERE}", encoding="utf-16")
    with pytest.raises(InputError, match="Save the file as UTF-8"):
        read_console_file(path, STORY)


def test_too_many_different_messages_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "CONSOLE_MESSAGES", 2)
    with pytest.raises(InputError, match="line 3: there are over 2"):
        read(*(f"[ERROR] [Tarinoi] fault {number}" for number in range(3)))


def test_godots_script_errors_are_listed_and_the_plugins_own_are_explained():
    null = "SCRIPT ERROR: Trying to assign value of type 'Nil' to a variable of type 'bool'."
    in_plugin, in_game = "   at: _process_line (res://addons/tarinoi/Runtime.gd:316)", "   at: go (res://game.gd:4)"
    ours, theirs, last = read(null, in_plugin, null, "", in_game, null, in_plugin, "SCRIPT ERROR: Out of bounds")
    assert (ours.times, ours.meaning.level, "the dialogue hangs" in ours.meaning.sentence) == (2, "error", True)
    assert theirs.meaning.sentence.startswith("Godot met a script error in res://game.gd:4: Trying")
    assert last.meaning.sentence == "Godot met a script error: Out of bounds."
    assert looks_like_console(f"{null}\n{in_plugin}")
