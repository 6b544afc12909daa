"""A playbook's nodes as cards, its edges as wires, and its fragments as runs."""

from collections.abc import Iterator, Mapping
from typing import cast

from msgspec.structs import replace

from tarinoi_debugger.formats.playbook import document as doc
from tarinoi_debugger.formats.playbook.speech import label_words, line_segments, query_keys
from tarinoi_debugger.story.declarations import Speaker
from tarinoi_debugger.story.expressions import Call, Expression, Literal, Variable
from tarinoi_debugger.story.graph import DEFAULT_PIN, END, Card, PlaybookKind, Wire
from tarinoi_debugger.story.phrases import call_text
from tarinoi_debugger.story.styled_text import Runs, StyledText, plain_text
from tarinoi_debugger.story.values import show

BOARD = "playbook"
DIVERT = "divert"
DEFAULT_COMMAND = "do"

_UNSTYLED = StyledText("")


def card_id(node: int) -> str:
    return f"n{node}"


def read_card(playbook: doc.Playbook, node: doc.Node, scene: str, *, opens: bool) -> Card:
    edges = dict(pinned_edges(node))
    wires = [Wire(pin, card_id(edge.target)) for pin, edge in edges.items()]
    conditions = {pin: None if isinstance(edge, doc.Succession) else edge.condition for pin, edge in edges.items()}
    if isinstance(node, doc.End):
        wires, conditions = [Wire(DEFAULT_PIN, END)], {DEFAULT_PIN: None}
    runs = to_runs(node.speech) if isinstance(node, doc.Line) else ()
    speaker = read_speaker(playbook, node.speaker) if isinstance(node, doc.Line) else None
    return Card(
        id=card_id(node.id),
        board=BOARD,
        kind="random" if isinstance(node, doc.RandomChoice) else cast(PlaybookKind, node.__struct_config__.tag),
        text=plain_text(runs),
        runs=runs,
        speaker=speaker,
        role="npc" if isinstance(node, doc.Line) else "",
        wires=tuple(wires),
        pins={pin: _expression(condition) for pin, condition in conditions.items()},
        labels={pin: label for pin, edge in edges.items() if (label := _label(playbook, edge))},
        weights={pin: _weight(edge) for pin, edge in edges.items() if isinstance(edge, doc.RandomOption)},
        condition=_expression(doc.own_condition(node)),
        effects=tuple(Expression(effect_text(effect), effect_call(effect)) for effect in effects(node)),
        queries=tuple(dict.fromkeys(key for key, kind in key_uses(playbook, node) if kind != "boolean")),
        opens=opens,
        scene=scene,
    )


def read_speaker(playbook: doc.Playbook, index: int) -> Speaker | None:
    speaker = playbook.speakers[index]
    return Speaker(speaker.id or speaker.name, speaker.name) if speaker.name else None


def pinned_edges(node: doc.Node) -> Iterator[tuple[str, doc.Edge]]:
    """Arms are numbered from 1, in order."""
    number = 0
    for edge in node.out:
        if isinstance(edge, doc.Succession):
            yield DEFAULT_PIN, edge
        else:
            number += 1
            yield DIVERT if isinstance(edge, doc.Divert) else str(number), edge


def key_uses(playbook: doc.Playbook, node: doc.Node) -> Iterator[tuple[str, str]]:
    """Each key that playing the node may read, with the type that it is read as."""
    if condition := doc.own_condition(node):
        yield condition.key, "boolean"
    if isinstance(node, doc.Line):
        yield from ((key, "string") for key in query_keys(node.speech))
    for arm in node.arms:
        if arm.condition:
            yield arm.condition.key, "boolean"
        if isinstance(arm, doc.Option):
            yield from ((key, "string") for key in query_keys(option_words(playbook, arm)))
        elif isinstance(arm, doc.RandomOption) and isinstance(arm.weight, doc.QueryWeight):
            yield arm.weight.key, "number"


def option_words(playbook: doc.Playbook, option: doc.Option) -> doc.Speech:
    """In an older file, an option that is only a jump keeps its words on the divert that it leads to."""
    target = playbook.nodes[option.target]
    diverts = [edge for edge in target.out if isinstance(edge, doc.Divert) and isinstance(target, doc.Control)]
    return label_words(option.label or (diverts[0].label if diverts else ()))


def effects(node: doc.Node) -> list[doc.Effect]:
    if isinstance(node, doc.Line):
        return [segment.effect for segment in line_segments(node) if segment.effect]
    return list(node.effects) if isinstance(node, doc.Control) else []


def effect_call(effect: doc.Effect) -> Call:
    function, args = _spelled(effect)
    return Call(function, tuple(map(Literal, args)))


def effect_text(effect: doc.Effect) -> str:
    return call_text(*_spelled(effect))


def tag_text(tag: doc.Tag | doc.SpeakerTag) -> str:
    return tag.name if tag.value is None else f"{tag.name}={tag.value}"


def to_runs(speech: doc.Speech, answers: Mapping[str, object] | None = None) -> Runs:
    """Without answers, a query reads `{key}`."""
    return tuple(_runs(speech, answers, _UNSTYLED))


def _runs(speech: doc.Speech, answers: Mapping[str, object] | None, style: StyledText) -> Iterator[StyledText]:
    for fragment in speech:
        match fragment:
            case doc.Text(text):
                yield replace(style, text=text)
            case doc.Styled():
                yield from _runs(fragment.children, answers, replace(style, **{fragment.style: True}))
            case doc.Link():
                yield from _runs(fragment.label, answers, replace(style, link=fragment.target))
            case doc.Image():
                alt = plain_text(to_runs(fragment.alt, answers))
                yield replace(style, text=alt, kind="image", detail=fragment.source)
            case doc.Break():
                yield replace(style, text=" ", kind="break")
            case doc.Query(key):
                text = f"{{{key}}}" if answers is None else str(answers[key])
                yield replace(style, text=text, kind="query", detail=key)
            case doc.Tag():
                yield StyledText("", "tag", tag_text(fragment))
            case _ if style.link is None:  # A command inside a link is never performed.
                yield StyledText("", "command", effect_text(fragment))


def _spelled(effect: doc.Effect) -> tuple[str, tuple[str, ...]]:
    return (effect.name, effect.args) if isinstance(effect, doc.CustomCommand) else (DEFAULT_COMMAND, (effect.action,))


def _expression(condition: doc.Condition | None) -> Expression | None:
    return Expression(condition.key, Variable(condition.key)) if condition else None


def _weight(arm: doc.RandomOption) -> float | Variable | None:
    match arm.weight:
        case doc.NumberWeight(percentage):
            return percentage
        case doc.QueryWeight(key):
            return Variable(key)
    return None


def _label(playbook: doc.Playbook, edge: doc.Edge) -> str:
    match edge:
        case doc.Option():
            return plain_text(to_runs(option_words(playbook, edge)))
        case doc.Divert():
            return plain_text(to_runs(edge.label))
        case doc.RandomOption(weight=doc.NumberWeight(percentage)):
            return f"{show(percentage)}%"
        case doc.RandomOption(weight=doc.QueryWeight(key)):
            return f"{{{key}}}%"
        case doc.RandomOption():
            return "auto"
        case doc.BranchArm(condition=None):
            return "else"
        case _:
            return ""
