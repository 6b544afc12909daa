from tarinoi_debugger.app.opening import open_source
from tarinoi_debugger.base.progress import no_progress
from tests.builders import npc, start, write_feed


def test_reading_again_shares_what_has_not_changed_and_shows_what_has(tmp_path):
    feed = tmp_path / "game.ndjson"
    write_feed(feed, start("start", "same"), npc("same", "edited"), npc("edited", text="Before"))
    old = open_source(feed, None, False, no_progress)
    cards, place = {card.id: card for card in old.story.cards()}, old.story.stored_at("same")
    write_feed(feed, npc("added"), start("start", "same"), npc("same", "edited"), npc("edited", text="After"))
    new = old.read_again(no_progress)
    assert new.story["same"] is cards["same"]
    assert new.project.documents.committed["same", "board"].raw is old.project.documents.committed["same", "board"].raw
    assert (old.story["edited"].text, new.story["edited"].text) == ("Before", "After")
    assert old.story.stored_at("same") == place != new.story.stored_at("same")
