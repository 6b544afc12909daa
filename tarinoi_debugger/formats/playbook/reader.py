"""Loads a playbook, or refuses the whole of it at the first failure."""

import math
import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tarinoi_debugger.base import limits
from tarinoi_debugger.base.conflicts import refuse_conflict
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.formats.playbook import document as doc

VERSION = 0
CAPABILITIES = frozenset({"core"})

_ARM_KINDS = {
    doc.Line: doc.Divert,
    doc.Control: doc.Divert,
    doc.Choice: doc.Option,
    doc.RandomChoice: doc.RandomOption,
    doc.Branch: doc.BranchArm,
}


class _Header(Struct):
    format: doc.Format


def read_playbook(content: bytes, name: str) -> doc.Playbook:
    """`name` is the file, for messages."""
    content = content.removeprefix(BOM_UTF8)
    try:
        tree = _without_nulls(msgspec.json.Decoder(float_hook=float).decode(content), name, 0)
        # A newer playbook holds kinds that are unknown here, and its header is the better explanation.
        failure = _unsupported(msgspec.convert(tree, _Header).format)
        playbook = None if failure else msgspec.convert(tree, doc.Playbook)
    except msgspec.ValidationError as error:
        raise InputError(f"{name}: this is not a valid playbook: {error}. Compile it again.") from error
    except msgspec.DecodeError as error:
        refuse_conflict(name, content)
        raise InputError(f"{name}{_line_of(error, content)}: this is not valid JSON ({error}).") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{name}: this is not UTF-8 text. Save the file as UTF-8.") from error
    except RecursionError as error:
        raise _too_deep(name) from error
    if playbook is None:
        raise InputError(f"{name}: {failure}. Update the debugger.")
    playbook = replace(
        playbook, nodes=tuple(replace(n, out=()) if isinstance(n, doc.End) else n for n in playbook.nodes)
    )
    if failure := next(_failures(playbook), ""):
        raise InputError(f"{name}: {failure}. Compile it again.")
    return playbook


def _without_nulls(tree: object, name: str, depth: int) -> object:
    """Null stands for absent."""
    if depth > limits.PLAYBOOK_DEPTH:
        raise _too_deep(name)
    if isinstance(tree, dict):
        return {key: _without_nulls(value, name, depth + 1) for key, value in tree.items() if value is not None}
    return [_without_nulls(item, name, depth + 1) for item in tree] if isinstance(tree, list) else tree


def _too_deep(name: str) -> InputError:
    return InputError(f"{name}: it is nested deeper than the limit of {limits.PLAYBOOK_DEPTH}.")


def _line_of(error: msgspec.DecodeError, content: bytes) -> str:
    offset = re.search(r"\(byte (\d+)\)", str(error))
    line = content.count(b"\n", 0, int(offset[1]) if offset else len(content)) + 1
    return f", line {line}"


def _unsupported(header: doc.Format) -> str:
    if header.version != VERSION:
        return f"its format version is {header.version}, and this debugger reads version {VERSION}"
    unknown = [capability for capability in header.requires if capability not in CAPABILITIES]
    return f"it requires “{unknown[0]}”, which this debugger cannot play" if unknown else ""


def _failures(playbook: doc.Playbook) -> Iterator[str]:
    places = range(len(playbook.nodes))
    for position, node in enumerate(playbook.nodes):
        if node.id != position:
            yield f"the node at position {position} has the id {node.id}"
    if playbook.entry not in places:
        yield f"its entry, node {playbook.entry}, does not exist"
    for anchor, target in playbook.anchors.items():
        if target not in places:
            yield f"the anchor “{anchor}” names node {target}, which does not exist"
    for speaker, count in Counter(speaker.id for speaker in playbook.speakers if speaker.id is not None).items():
        if count > 1:
            yield f"two speakers have the id “{speaker}”"
    for node in playbook.nodes:
        if isinstance(node, doc.Line) and node.speaker not in range(len(playbook.speakers)):
            yield f"node {node.id} names speaker {node.speaker}, who does not exist"
        for edge in node.out:
            if edge.target not in places:
                yield f"node {node.id} leads to node {edge.target}, which does not exist"
        if not isinstance(node, doc.End):
            yield from (f"node {node.id} {failure}" for failure in _shape_failures(node))


def _shape_failures(node: doc.Node) -> Iterator[str]:
    arms, kind = node.arms, _ARM_KINDS[type(node)]
    if any(type(arm) is not kind for arm in arms):
        yield f"has an edge of a kind that a {node.__struct_config__.tag} node cannot have"
    if sum(isinstance(edge, doc.Succession) for edge in node.out) > 1:
        yield "has two fall-throughs"
    if len(arms) > 1 if kind is doc.Divert else not arms:
        yield "has two diverts" if arms else "has no arm"
    if not node.fall_through and (doc.own_condition(node) or all(arm.condition for arm in arms)):
        yield "may have no way on, and lacks a fall-through"
    if isinstance(node, doc.Branch) and not (
        any(arm.condition for arm in arms) and all(a.condition for a in arms[:-1])
    ):
        yield "needs a conditional arm, and only its last arm may be the else"
    weights = [arm.weight for arm in arms if isinstance(arm, doc.RandomOption)]
    percentages = [weight.percentage for weight in weights if isinstance(weight, doc.NumberWeight)]
    if any(percentage < 0 for percentage in percentages) or not math.isfinite(sum(percentages)):
        yield "has a weight that is negative or not finite"
