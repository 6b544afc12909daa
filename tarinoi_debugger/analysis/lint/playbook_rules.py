"""The rules that come of how a playbook is played."""

from collections.abc import Iterator

from tarinoi_debugger.analysis.findings import Finding
from tarinoi_debugger.analysis.lint.catalogue import finding
from tarinoi_debugger.analysis.lint.flow import cycles, unreachable
from tarinoi_debugger.analysis.lint.rules import LintRules
from tarinoi_debugger.formats.playbook import document as doc
from tarinoi_debugger.formats.playbook import rules
from tarinoi_debugger.formats.playbook.story import PlaybookStory
from tarinoi_debugger.story.graph import DEFAULT_PIN, Card
from tarinoi_debugger.story.phrases import count, quote_card


class PlaybookRules(LintRules):
    """The reader refuses broken edges, and a line may be all commands, so no general rule of a card applies."""

    story: PlaybookStory

    def of_card(self, card: Card) -> Iterator[Finding]:
        node = self.story.nodes[card.id]
        try:
            rules.needs_on_arrival(node)
        except rules.Refusal as refusal:
            message = f"{refusal} A game gives one answer for each key, so play stops here. Use two keys."
            yield finding("key_needed_both_ways", card.id, message)
        for number, why in _undrawable(node).items():
            message = f"Arm {number} is never drawn: {why}. Give it a share, or delete it."
            yield finding("arm_never_drawn", card.id, message, str(number))
        beyond = [wire.target for wire in card.wires if wire.pin == DEFAULT_PIN]
        if card.kind == "choice" and beyond and self._can_fall_through(card):
            message = (
                "Every option here has a condition. If none holds, no menu appears and play goes straight on to "
                f"{quote_card(self.story, beyond[0])}. Unless that is meant, add an option with no condition."
            )
            yield finding("menu_may_be_skipped", card.id, message)

    def of_story(self, played: dict[str, Card]) -> Iterator[Finding]:
        # The compiler writes an end whether or not the script comes to it.
        for found in unreachable(played, self.story.starts, self.paced, cure="Add a jump to it"):
            if played[found.card or ""].kind != "end":
                yield found
        ways = {card: self._open_targets(played[card]) for card in self.paced(played)}
        yield from self._idle_fall_throughs(played, ways)
        yield from self._silent_loops(played, ways)

    def _open_targets(self, card: Card) -> list[str]:
        return [wire.target for wire in card.wires if wire.pin != DEFAULT_PIN or self._can_fall_through(card)]

    def _can_fall_through(self, card: Card) -> bool:
        node = self.story.nodes[card.id]
        return bool(card.condition) or not any(map(_always_open, node.arms))

    def _idle_fall_throughs(self, played: dict[str, Card], ways: dict[str, list[str]]) -> Iterator[Finding]:
        """The compiler writes many that are never taken, so only one that strands a card is a mistake."""
        entered = {*self.story.starts, *(target for targets in ways.values() for target in targets)}
        for card in self.paced(played.values()):
            for target in card.targets():
                if target not in entered and played[target].kind != "end":
                    message = (
                        f"Play never falls through to {quote_card(self.story, target)}, because an arm here is always "
                        "open, and nothing else leads there. Give that arm a condition, or move what follows it."
                    )
                    yield finding("fall_through_never_taken", card.id, message)

    def _silent_loops(self, played: dict[str, Card], ways: dict[str, list[str]]) -> Iterator[Finding]:
        """Only those with no way out. Whether the keys keep play in any other is for the search to say."""
        silent = {
            card: targets for card, targets in ways.items() if played[card].kind in ("control", "branch", "random")
        }
        for group in cycles(silent):
            if all(target in group for card in group for target in ways[card]):
                first = next(card for card in played if card in group)
                through = f"through {count(len(group) - 1, 'other card')} " if len(group) > 1 else ""
                message = (
                    f"Play comes back to this card {through}for ever without showing a line or a menu. "
                    "Put a line in the loop, or a jump out of it."
                )
                yield finding("silent_loop", first, message)


def _always_open(arm: doc.Arm) -> bool:
    """An `auto` arm has no share only when another arm has one."""
    if arm.condition or not isinstance(arm, doc.RandomOption):
        return not arm.condition
    weight = arm.weight
    return isinstance(weight, doc.AutoWeight) or (isinstance(weight, doc.NumberWeight) and weight.percentage > 0)


def _undrawable(node: doc.Node) -> dict[int, str]:
    """By the arm's number."""
    arms = [arm for arm in node.arms if isinstance(arm, doc.RandomOption)]
    certain = [arm.weight for arm in arms if not arm.condition]
    taken = rules.total(weight.percentage for weight in certain if isinstance(weight, doc.NumberWeight))
    reasons = {}
    for number, arm in enumerate(arms, 1):
        if isinstance(arm.weight, doc.NumberWeight) and not arm.weight.percentage:
            reasons[number] = "its weight is 0"
        elif isinstance(arm.weight, doc.AutoWeight) and taken >= 100:
            reasons[number] = "it takes what the other arms leave of 100%, and they leave nothing"
    return reasons
