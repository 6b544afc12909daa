"""A playbook, served in DialogueDown's own messages."""

from typing import Annotated, Any, Literal, Self

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from tarinoi_debugger.cli.serve.server import SavedPlace
from tarinoi_debugger.formats.playbook.document import Branch, Condition, Control, own_condition
from tarinoi_debugger.formats.playbook.protocol import PlaybookMessage, Position, spelled, step
from tarinoi_debugger.formats.playbook.rules import Answers, Refusal
from tarinoi_debugger.formats.playbook.story import PlaybookStory
from tarinoi_debugger.session.playlog.save import read_place
from tarinoi_debugger.session.playlog.saved_state import load_state
from tarinoi_debugger.story.runner import Phase

_REQUESTS = frozenset({"resolve", "perform", "offer", "draw"})


class _Place(Struct):
    waiting: Literal["start", "next", "nothing"]
    node: Annotated[int, Meta(ge=0)]
    effects: Annotated[int, Meta(ge=0)]


class PlaybookRun:
    def __init__(self, story: PlaybookStory) -> None:
        self._story = story
        self._playbook = story.playbook
        self._position = Position()
        self._effects = 0
        self._answers: Answers = {}
        self._heard: list[PlaybookMessage] = []  # Since the last move, without the requests that were answered.
        self._open: list[PlaybookMessage] = []  # The last step's events.

    @property
    def waiting(self) -> str:
        return self._position.waiting

    @property
    def effect_ordinal(self) -> int:
        return self._effects - sum("perform" in event for event in self._open)

    def take(self, command: object) -> list[PlaybookMessage]:
        position, events = step(self._playbook, self._position, command)
        name, payload = spelled(command)
        if position is self._position:
            if events:
                raise Refusal(**events[0]["refused"])
            return []
        if name in ("start", "next"):
            self._heard, self._answers = [], {}
        else:
            self._heard += [event for event in self._open if _REQUESTS.isdisjoint(event)]
        if name == "supply" and isinstance(payload, dict):
            self._answers = payload
        self._note(position, events)
        return events

    def describe(self, command: object) -> list[PlaybookMessage] | None:
        if command != "describe":
            return None
        if self.waiting == "start":
            return [{"at": {"waiting": "start", "anchors": self._playbook.anchors}}, {"out": []}]
        node = self._playbook.nodes[self._position.node]
        properties = msgspec.to_builtins(node)
        edges = properties.pop("out", ())
        at = {"node": properties.pop("id"), "waiting": self.waiting, **properties}
        if condition := own_condition(node):
            at["satisfied"] = self._satisfied(condition)
        out = [
            fields
            | {"condition": fields.get("condition"), "satisfied": self._satisfied(getattr(edge, "condition", None))}
            for edge, fields in zip(node.out, edges, strict=True)
        ]
        return [{"at": at}, {"out": out}]

    def showing(self) -> list[PlaybookMessage]:
        return [event for event in (*self._heard, *self._open) if "refused" not in event]

    def place(self) -> SavedPlace | None:
        position, effects = self._position, self._effects
        if position.waiting not in ("start", "next", "nothing"):
            return None
        return lambda: {"waiting": position.waiting, "node": position.node, "effects": effects}

    def at(self, place: object) -> Self:
        saved = msgspec.convert(place, _Place)
        if saved.node >= len(self._playbook.nodes):
            raise ValueError(f"there is no node {saved.node}")
        run = type(self)(self._story)
        run._position, run._effects = Position(saved.waiting, saved.node, "leaving"), saved.effects
        return run

    def from_window(self, save: dict[str, Any]) -> Self:
        place = read_place(save, self._story, lambda key: f"The save's {key}")[1]
        state = load_state(self._story, place.state, "The save")
        if state.phase is Phase.HALTED:
            raise Refusal(
                "invalid-save", "This save stands at a failed effect. Retry it in the window, and save again."
            )
        node = self._story.nodes.get(state.card or "")
        waiting = "start" if node is None else "nothing" if state.phase is Phase.ENDED else "next"
        run = self.at({"waiting": waiting, "node": node.id if node else 0, "effects": place.effect_ordinal})
        if node is None or state.phase in (Phase.LINE, Phase.ENDED):
            return run
        if isinstance(node, Control | Branch) and not state.skipped:
            run.take("next")
        else:
            # Nothing of this node has been played, so the driver's world decides it afresh.
            run._note(*step(replace(self._playbook, entry=node.id), Position(), "start"))
        return run

    def _note(self, position: Position, events: list[PlaybookMessage]) -> None:
        self._position, self._open = position, events
        self._effects += sum("perform" in event for event in events)

    def _satisfied(self, condition: Condition | None) -> bool | None:
        """None if the last answers do not say."""
        answer = self._answers.get(condition.key) if condition else True
        return answer if isinstance(answer, bool) else None
