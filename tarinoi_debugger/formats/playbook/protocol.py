"""DialogueDown's runner: a pure function from state and command to state and events, spelled as its fixtures are."""

from collections.abc import Callable, Collection
from typing import Any, Literal

import msgspec
from msgspec import Struct

from tarinoi_debugger.formats.playbook import document as doc
from tarinoi_debugger.formats.playbook import rules
from tarinoi_debugger.formats.playbook.rules import Answers, Needs, Refusal
from tarinoi_debugger.formats.playbook.speech import fill, label_words, line_segments, says_something

Waiting = Literal["start", "next", "done", "supply", "choose", "drawn", "nothing"]
Stage = Literal["arriving", "speaking", "leaving"]
PlaybookMessage = dict[str, Any]

_WORDS, _WITH_PAYLOAD = ("start", "next", "done"), ("start", "failed", "supply", "choose", "drawn")
_ANSWER_TYPES = {"boolean": (bool,), "text": (str,), "number": (int, float)}


class Position(Struct, frozen=True, omit_defaults=True):
    """Where play is. `stage` and `segment` say what the awaited answer is for.

    `offered` holds each option's availability, and `shares` those of the open draw.
    """

    waiting: Waiting = "start"
    node: int = 0
    stage: Stage = "arriving"
    segment: int = 0
    offered: tuple[bool, ...] = ()
    shares: tuple[float, ...] = ()


def step(playbook: doc.Playbook, position: Position, command: object) -> tuple[Position, list[PlaybookMessage]]:
    """A refused command changes nothing. A refusal that the document causes leaves play at that node."""
    run = _Run(playbook)
    try:
        after = run.take(position, *known_command(command, _WORDS, _WITH_PAYLOAD))
        while not isinstance(after, Position):
            after = after()
    except Refusal as refusal:
        refused = {"refused": {"reason": refusal.reason, "detail": str(refusal)}}
        if refusal.reason in ("key-needed-both-ways", "leads-nowhere", "endless-loop"):
            return Position("next", run.node.id, "leaving"), [*run.events, refused]
        return position, [refused]
    return after, run.events


def out_of_place(command: str, waiting: str) -> Refusal:
    reasons = {"start": "not-started", "nothing": "already-ended"} if command == "next" else {}
    detail = "The run is over." if waiting == "nothing" else f"Play is waiting for {waiting}."
    return Refusal(reasons.get(waiting, "misplaced"), detail)


def spelled(command: object) -> tuple[str, object]:
    """A command's name and payload. What cannot be a command has no name."""
    if isinstance(command, dict) and len(command) == 1:
        return next(iter(command.items()))
    return command if isinstance(command, str) else "", None


def known_command(command: object, words: Collection[str], with_payload: Collection[str]) -> tuple[str, object]:
    name, payload = spelled(command)
    if name not in (words if isinstance(command, str) else with_payload):
        raise Refusal("unknown-command", "That is not a command of the protocol.")
    return name, payload


def option_number(index: object, options: int) -> int:
    if isinstance(index, bool) or not isinstance(index, int | float) or index not in range(options):
        raise Refusal("no-such-option", f"The options are numbered from 0 to {options - 1}.")
    return int(index)


Continuation = Position | Callable[[], "Continuation"]
"""Where a step stops, or what it does next. Returning the call keeps a long silent stretch off the stack."""


class _Run:
    def __init__(self, playbook: doc.Playbook) -> None:
        self.events: list[PlaybookMessage] = []
        self.node: doc.Node = playbook.nodes[playbook.entry]
        self._playbook = playbook
        self._silent_arrivals = 0

    def take(self, position: Position, name: str, payload: object) -> Continuation:
        if name == "start":
            return self._start(payload)
        if position.waiting != ("done" if name == "failed" else name):
            raise out_of_place(name, position.waiting)
        self.node = self._playbook.nodes[position.node]
        match name:
            case "failed":
                return position
            case "supply":
                return self._resume(position, _checked(payload, self._needs(position)))
            case "choose":
                return self._choose(position.offered, option_number(payload, len(position.offered)))
            case "drawn":
                if isinstance(payload, bool) or not isinstance(payload, int | float) or not 0 <= payload <= 1:
                    raise Refusal("invalid-draw", "A draw is a number from 0 to 1.")
                return self._go(self.node.arms[rules.drawn_arm(position.shares, payload)].target)
        if isinstance(self.node, doc.Line) and name == "done":
            if position.segment == len(line_segments(self.node)):
                return Position("next", self.node.id, "leaving")
            return self._ask("speaking", position.segment)
        if isinstance(self.node, doc.Choice | doc.RandomChoice):
            # Only a refusal leaves play here, and nobody has picked an arm.
            return self._go(rules.fall_through(self.node).target)
        return self._ask("leaving")

    def _start(self, anchor: object) -> Continuation:
        if anchor is None or anchor == {}:
            return self._go(self._playbook.entry)
        if not isinstance(anchor, str) or anchor not in self._playbook.anchors:
            raise Refusal("no-such-anchor", f"The anchors are: {', '.join(self._playbook.anchors) or 'none'}.")
        return self._go(self._playbook.anchors[anchor])

    def _choose(self, offered: tuple[bool, ...], index: int) -> Continuation:
        if not offered[index]:
            raise Refusal("unavailable-option", "That option was offered as unavailable.")
        return self._go(self.node.arms[index].target)

    def _go(self, target: int) -> Continuation:
        self.node = self._playbook.nodes[target]
        self._silent_arrivals += 1
        if self._silent_arrivals > len(self._playbook.nodes) + 1:
            raise Refusal("endless-loop", f"Play goes round through node {target} without ever saying anything.")
        return lambda: self._ask("arriving")

    def _needs(self, position: Position) -> Needs:
        if position.stage == "speaking" and isinstance(self.node, doc.Line):
            return rules.needs(texts=[line_segments(self.node)[position.segment].words])
        return (rules.needs_on_arrival if position.stage == "arriving" else rules.needs_on_leaving)(self.node)

    def _ask(self, stage: Stage, segment: int = 0) -> Continuation:
        position = Position("supply", self.node.id, stage, segment)
        if needed := self._needs(position):
            self._emit("resolve", needed)
            return position
        return self._resume(position, {})

    def _resume(self, position: Position, answers: Answers) -> Continuation:
        node = self.node
        if position.stage == "leaving":
            return self._go(rules.way_out(node, answers).target)
        if position.stage == "arriving" and not rules.passes(doc.own_condition(node), answers):
            return self._go(rules.fall_through(node).target)
        match node:
            case doc.Line():
                return self._speak(node, position.segment, answers)
            case doc.Control(effects=effects) if effects:
                for effect in effects:
                    self._emit("perform", effect)
                return Position("done", node.id, "leaving")
            case doc.Choice():
                return self._offer(node, answers)
            case doc.RandomChoice():
                return self._draw(node, answers)
            case doc.End():
                self._emit("ended", {})
                return Position("nothing", node.id)
        return self._ask("leaving")

    def _speak(self, line: doc.Line, first: int, answers: Answers) -> Position:
        parts, performed = line_segments(line), False
        for index in range(first, len(parts)):
            part = parts[index]
            if index > first and rules.needs(texts=[part.words]):
                return Position("done", line.id, "speaking", index)
            if index == 0:
                name = self._playbook.speakers[line.speaker].name
                self._emit("said", ({} if name is None else {"speaker": name}) | {"speech": fill(part.words, answers)})
            elif says_something(part.words):
                self._emit("continued", {"speech": fill(part.words, answers)})
            if part.effect:
                self._emit("perform", part.effect)
                performed = True
        return Position("done", line.id, "speaking", len(parts)) if performed else Position("next", line.id, "leaving")

    def _offer(self, choice: doc.Choice, answers: Answers) -> Continuation:
        arms = [arm for arm in choice.arms if isinstance(arm, doc.Option)]
        offered = tuple(rules.passes(arm.condition, answers) for arm in arms)
        if not any(offered):
            return self._go(rules.fall_through(choice).target)
        options = [
            {"label": fill(label_words(arm.label), answers), "available": available}
            for arm, available in zip(arms, offered, strict=True)
        ]
        self._emit("offer", {"ordered": choice.ordered, "options": options})
        return Position("choose", choice.id, offered=offered)

    def _draw(self, choice: doc.RandomChoice, answers: Answers) -> Continuation:
        shares = rules.shares(choice, answers)
        if not any(shares):
            return self._go(rules.fall_through(choice).target)
        self._emit("draw", shares)
        return Position("drawn", choice.id, shares=tuple(shares))

    def _emit(self, name: str, payload: object) -> None:
        self.events.append({name: msgspec.to_builtins(payload)})


def answers_to(asked: Collection[str], supplied: object) -> Answers:
    """Raises `Refusal` unless just these keys are answered."""
    answers = supplied if isinstance(supplied, dict) else {}
    if missing := [key for key in asked if key not in answers]:
        raise Refusal("unanswered-key", f"There is no answer for {missing[0]}.")
    if extra := [key for key in answers if key not in asked]:
        raise Refusal("unasked-key", f"{extra[0]} was not asked for.")
    return answers


def _checked(supplied: object, needed: Needs) -> Answers:
    kinds = {key: kind for kind, keys in needed.items() for key in keys}
    answers = answers_to(kinds, supplied)
    if wrong := [key for key, kind in kinds.items() if type(answers[key]) not in _ANSWER_TYPES[kind]]:
        raise Refusal("wrong-answer-kind", f"{wrong[0]} was asked for as {kinds[wrong[0]]}.")
    return answers
