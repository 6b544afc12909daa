"""A playbook as its JSON spells it. Unknown properties are ignored, and an absent flag or list is false or empty."""

from __future__ import annotations

from typing import Annotated, Literal

from msgspec import Meta, Struct


class Part(Struct, frozen=True, tag_field="kind", omit_defaults=True):
    pass


class Text(Part, frozen=True, tag="text"):
    text: Annotated[str, Meta(min_length=1)]


class Styled(Part, frozen=True, tag="styled"):
    style: Literal["italic", "bold", "strikethrough"]
    children: Annotated[tuple[Fragment, ...], Meta(min_length=1)]


class Link(Part, frozen=True, tag="link", omit_defaults=False):
    target: str
    label: tuple[Fragment, ...] = ()


class Image(Part, frozen=True, tag="image", omit_defaults=False):
    source: str
    alt: tuple[Fragment, ...] = ()


class Break(Part, frozen=True, tag="break"):
    pass


class Query(Part, frozen=True, tag="query"):
    key: str


class Tag(Part, frozen=True, tag="tag"):
    name: str
    value: str | None = None
    reserved: bool = False


class DefaultCommand(Part, frozen=True, tag="default-command"):
    action: str


class CustomCommand(Part, frozen=True, tag="custom-command", omit_defaults=False):
    name: str
    args: tuple[str, ...] = ()


Effect = DefaultCommand | CustomCommand
Fragment = Text | Styled | Link | Image | Break | Query | Tag | Effect
Speech = tuple[Fragment, ...]


class Condition(Struct, frozen=True):
    kind: Literal["key"]
    key: str


class NumberWeight(Part, frozen=True, tag="number"):
    percentage: float


class AutoWeight(Part, frozen=True, tag="auto"):
    pass


class QueryWeight(Part, frozen=True, tag="query"):
    key: str


class Succession(Part, frozen=True, tag="succession"):
    target: int


class Arm(Part, frozen=True, kw_only=True):
    target: int
    condition: Condition | None = None


class Divert(Arm, frozen=True, tag="divert"):
    label: Speech = ()


class Option(Arm, frozen=True, tag="option"):
    label: Speech = ()


class RandomOption(Arm, frozen=True, tag="random-option"):
    weight: NumberWeight | AutoWeight | QueryWeight


class BranchArm(Arm, frozen=True, tag="branch"):
    pass


Edge = Succession | Divert | Option | RandomOption | BranchArm


class BaseNode(Part, frozen=True, kw_only=True):
    id: int
    out: tuple[Edge, ...] = ()

    @property
    def arms(self) -> list[Arm]:
        return [edge for edge in self.out if not isinstance(edge, Succession)]

    @property
    def fall_through(self) -> Succession | None:
        return next((edge for edge in self.out if isinstance(edge, Succession)), None)


class Line(BaseNode, frozen=True, tag="line", dict=True):
    speaker: int
    speech: Speech = ()
    condition: Condition | None = None


class Control(BaseNode, frozen=True, tag="control"):
    effects: tuple[Effect, ...] = ()
    condition: Condition | None = None


class Choice(BaseNode, frozen=True, tag="choice"):
    ordered: bool = False


class RandomChoice(BaseNode, frozen=True, tag="random-choice"):
    pass


class Branch(BaseNode, frozen=True, tag="branch"):
    pass


class End(BaseNode, frozen=True, tag="end"):
    pass


Node = Line | Control | Choice | RandomChoice | Branch | End


class SpeakerTag(Struct, frozen=True):
    name: str
    value: str | None = None
    reserved: bool = False


class Speaker(Struct, frozen=True):
    id: str | None = None
    name: str | None = None
    default: bool = False
    tags: tuple[SpeakerTag, ...] = ()


class Format(Struct, frozen=True):
    version: int
    requires: tuple[str, ...] = ()
    uses: tuple[str, ...] = ()


class Playbook(Struct, frozen=True):
    format: Format
    script: str
    entry: int
    anchors: dict[str, int] = {}
    speakers: tuple[Speaker, ...] = ()
    nodes: tuple[Node, ...] = ()


def own_condition(node: Node) -> Condition | None:
    return node.condition if isinstance(node, Line | Control) else None
