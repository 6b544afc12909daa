"""A playbook's outline: its nodes by anchor and text, in an order that their numbers have no part in."""

from tarinoi_debugger.formats.playbook.cards import card_id
from tarinoi_debugger.formats.playbook.document import Playbook
from tarinoi_debugger.story.graph import Card
from tarinoi_debugger.story.outline import OutlineRow
from tarinoi_debugger.story.story import Story


def outline(story: Story, playbook: Playbook) -> list[str]:
    """A scene is what its anchor leads to before any other anchor. What nothing leads to comes last."""
    scenes = {card_id(playbook.entry): ""}
    scenes |= {card_id(node): anchor for anchor, node in sorted(playbook.anchors.items(), reverse=True)}
    rows: dict[str, OutlineRow] = {}
    for first in (*sorted(scenes, key=scenes.__getitem__), *(card.id for card in story.cards())):
        stack = [first]
        while stack:
            if (card := story[stack.pop()]).id not in rows:
                rows[card.id] = OutlineRow(card.id, scenes.get(first, ""), card.kind, _words(card, scenes))
                stack += [target for target in reversed(card.targets()) if target not in scenes]
    return list(map(str, rows.values()))


def _words(card: Card, scenes: dict[str, str]) -> str:
    """A silent node goes by what it does, asks and offers."""
    if card.kind == "line":
        return card.text
    jumps = [f"#{scenes[target]}" for target in card.targets() if target in scenes]
    return "; ".join([*(expression.source for _, expression in card.expressions()), *card.labels.values(), *jumps])
