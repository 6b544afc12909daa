"""A board as a Yarn Spinner script, in the syntax that versions 2 and 3 share."""

from collections import Counter
from collections.abc import Iterator

from tarinoi_debugger.export.yarn.playbook_cards import ArmFlow
from tarinoi_debugger.export.yarn.spelling import Code, Names
from tarinoi_debugger.export.yarn.tarinoi_cards import Flow, Passage, YarnRow, gist
from tarinoi_debugger.formats.tarinoi.rules.guide import GUIDE
from tarinoi_debugger.story.graph import DECORATIONS, Card
from tarinoi_debugger.story.phrases import count, one_line
from tarinoi_debugger.story.story import Story

_INDENT = "    "
_DEEPEST = 4
_ALWAYS_LOST = "Only the flow and the words are carried over: not positions, notes, templates or other properties."


def yarn(story: Story, board: str) -> tuple[str, list[str]]:
    """Cards on other boards come along where this one leads to them, so that the script plays by itself."""
    script = _Script(story)
    own = [card.id for card in story.cards(board) if card.kind not in DECORATIONS]
    cards = [card for card in story.reached_from([*story.boards[board].starts, *own]) if card.kind not in DECORATIONS]
    nodes = script.nodes(cards, story.boards[board].starts)
    notes = [_ALWAYS_LOST, *script.code.notes()]
    if len(cards) > len(own):
        notes.append(f"It includes {count(len(cards) - len(own), 'card')} that this board leads to on other boards.")
    if story.counterpart and story.rules != GUIDE.name:
        notes.append("The script follows the guide's rules, not the plugins'.")
    notes = list(map(one_line, notes))
    head = [
        one_line(f"{story.title} › {story.boards[board].label}, exported by Tarinoi Debugger."),
        "What Yarn could not carry over, or does differently:",
        *(f"- {note}" for note in notes),
    ]
    nodes = nodes or [("Start", ["<<stop>>"])]
    nodes[0][1][:0] = script.code.declarations()
    bodies = ("\n".join([f"title: {title}", "---", *lines, "==="]) for title, lines in nodes)
    return "".join(f"// {line}\n" for line in head) + "\n" + "\n\n".join(bodies) + "\n", notes


class _Script:
    def __init__(self, story: Story) -> None:
        self._story = story
        self.code = Code(story)
        self._flow = (ArmFlow if story.format.options_are_pins else Flow)(story, self.code)
        self._titles = Names()
        self._rows: dict[Passage, list[YarnRow]] = {}
        self._uses: Counter[Passage] = Counter()

    def nodes(self, cards: list[Card], starts: tuple[str, ...]) -> list[tuple[str, list[str]]]:
        """A passage that only one place leads to is written there. Every other is a node."""
        roots = [Passage(card) for card in starts]
        for root in roots:
            self._title(root)
            self._gather(root)
        targets = {target for card in cards for target in card.targets()}
        # Cards that no start reaches are kept too, beginning with those that nothing leads to.
        for card in sorted(cards, key=lambda card: card.id in targets):
            if Passage(card.id, onward=True) not in self._rows:
                roots.append(Passage(card.id))
                self._gather(roots[-1])
        queued = set(roots)
        # The list grows as nodes jump to passages that it does not yet hold.
        return [(self._title(root), list(self._write(root, roots, queued))) for root in roots]

    def _gather(self, root: Passage) -> None:
        stack = [root]
        while stack:
            passage = stack.pop()
            self._uses[passage] += 1
            if passage not in self._rows:
                card = self._story[passage.card]
                rows = self._rows[passage] = list((self._flow.onward if passage.onward else self._flow.arrival)(card))
                stack += [row for _, row in reversed(rows) if isinstance(row, Passage)]

    def _write(self, root: Passage, roots: list[Passage], queued: set[Passage]) -> Iterator[str]:
        stack = self._rows[root][::-1]
        while stack:
            depth, row = stack.pop()
            if isinstance(row, str):
                yield _INDENT * depth + row
            elif row not in queued and self._fits_in_place(row, depth):
                stack += [(depth + more, inner) for more, inner in reversed(self._rows[row])]
            else:
                if row not in queued:
                    queued.add(row)
                    roots.append(row)
                yield f"{_INDENT * depth}<<jump {self._title(row)}>>"

    def _fits_in_place(self, passage: Passage, depth: int) -> bool:
        rows, onward = self._rows[passage], Passage(passage.card, onward=True)
        only_stops = (self._rows[onward] if rows == [(0, onward)] else rows) == [(0, "<<stop>>")]
        return only_stops or (self._uses[passage] == 1 and depth < _DEEPEST)

    def _title(self, passage: Passage) -> str:
        card = self._story[passage.card]
        name = (card.scene or "Start") if card.opens else gist(self._story, card)
        return self._titles.of(passage, "After " * passage.onward + name)
