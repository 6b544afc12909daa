"""How a game and the debugger differ, in a sentence."""

from tarinoi_debugger.session.playlog import records
from tarinoi_debugger.session.playlog.differences.comparing import name_card, offered
from tarinoi_debugger.story.phrases import quote_card
from tarinoi_debugger.story.runner import State
from tarinoi_debugger.story.story import Story

_MOST_NAMED = 3


def menu_difference(story: Story, theirs: records.Stop | None, ours: State) -> str:
    """Empty unless both are menus. Two whole menus side by side would hide the option that matters."""
    if not (isinstance(theirs, records.Asked) and ours.open_options):
        return ""
    texts, games = {option.card: option.text for option in theirs.options}, offered(theirs)

    def named(cards: list[str]) -> str:
        names = (
            quote_card(story, each) if story.card(each) else name_card(story, each, texts[each])
            for each in cards[:_MOST_NAMED]
        )
        return ", ".join(names) + (f" and {len(cards) - _MOST_NAMED:,} more" if cards[_MOST_NAMED:] else "")

    added = [card for card in games if card not in ours.open_options]
    lacking = [card for card in ours.open_options if card not in games]
    sentences = [f"The game offers {named(added)}, which the debugger does not."] if added else []
    sentences += [f"The game does not offer {named(lacking)}, which the debugger does."] if lacking else []
    return " ".join(sentences)
