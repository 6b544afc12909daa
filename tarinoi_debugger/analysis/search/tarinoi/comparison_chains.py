"""Three or more values that vary and are compared with each other. `a < b < c < d` needs four numbers to hold."""

from collections import defaultdict

from msgspec import Struct

from tarinoi_debugger.analysis.search.tarinoi.scope import Scope, Subject, subject_of
from tarinoi_debugger.story.values import Value, read_as

_LONGEST = 12


class Chain(Struct, frozen=True):
    """`landmarks` are the constants that any of them meets. No row of comparisons has more than `length` members."""

    landmarks: list[Value]
    length: int


def chains(scope: Scope) -> dict[tuple[Subject, str], Chain]:
    """By member, and by the type that they are compared as."""
    neighbours: defaultdict[tuple[Subject, str], set[Subject]] = defaultdict(set)
    for subject, uses in scope.uses.items():
        for kind, node in uses.compared:
            if (other := subject_of(node)) and other != subject and not scope.constant(node):
                neighbours[subject, kind].add(other)
    found: dict[tuple[Subject, str], Chain] = {}
    for first, kind in list(neighbours):
        if (first, kind) in found or len(neighbours[first, kind]) < 2:
            continue
        members, waiting = {first}, [first]
        while waiting:
            fresh = neighbours[waiting.pop(), kind] - members
            members |= fresh
            waiting += fresh
        # One with a single neighbour can only be an end of a row, however many prices the purse is compared with.
        inner = sum(len(neighbours[member, kind]) > 1 for member in members)
        landmarks = [value for member in sorted(members) for value in _landmarks(scope, member, kind)]
        chain = Chain(list(dict.fromkeys(landmarks)), min(len(members), inner + 2, _LONGEST))
        found |= {(member, kind): chain for member in members}
    return found


def _landmarks(scope: Scope, member: Subject, kind: str) -> list[Value]:
    sort, name = member
    nodes = [node for compared_as, node in scope.uses[member].compared if compared_as == kind]
    if sort == "function":
        values = scope.stubbed_results(name)
    else:
        nodes += [operand for _, operand in scope.writes.get(name, ()) if operand]
        values = [] if name in scope.inputs else [scope.starting_value(name)]
    values += [constant[0] for node in nodes if (constant := scope.constant(node))]
    return [read_as(kind, value) for value in values]
