"""Why a condition never holds, in a writer's words. Only what is proved is said."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice

from tarinoi_debugger.analysis.search.game.conditions import core_call
from tarinoi_debugger.analysis.search.game.explain.ceilings import ceiling
from tarinoi_debugger.analysis.search.game.explain.proofs import Proofs
from tarinoi_debugger.analysis.search.game.model.cells import Span, number_span
from tarinoi_debugger.analysis.search.game.questions import Question
from tarinoi_debugger.analysis.search.game.wording import any_of
from tarinoi_debugger.analysis.search.tarinoi.explorer import Reached
from tarinoi_debugger.analysis.search.tarinoi.symbolic.traversal import Position
from tarinoi_debugger.analysis.search.tarinoi.values_to_try import ANY, distinct
from tarinoi_debugger.story import operations
from tarinoi_debugger.story.expressions import And, Call, Literal, Node, Not, Or, Variable, is_true, walk
from tarinoi_debugger.story.phrases import leaf, phrase_node, shorten
from tarinoi_debugger.story.values import TYPE_NAMES, Value, is_number, read_as, show, type_of

_MOST_VALUES = 8
_MOST_PAIRS = 10
_MOST_RECORDS = 12


def why_never(
    proofs: Proofs, condition: Node, places: Sequence[Position], *, by_elimination: bool, where: str = "at that point"
) -> str:
    """To follow its subject: 'needs this, but that'. Empty if it may hold at the `places`.

    `by_elimination` says that it is known never to hold there.
    """
    story, parts = proofs.story, list(dict.fromkeys(_conjuncts(condition)))

    def quoted(*nodes: Node) -> str:
        return " and ".join(f"“{shorten(phrase_node(story, node), 120)}”" for node in nodes)

    plain = [part for part in parts if proofs.is_plain(part)]
    # A condition with an effect changes variables in the middle of a step, which the bounds do not follow.
    if any(key[0] == "variable" for place in places for key in proofs.machine.transitions[place].effects.tables):
        parts, plain, where = [], [], "when it is tested"
    for part in parts:
        if isinstance(part, Literal) and not is_true(part.value):
            return f"is switched off: its condition is just {quoted(part)}"
        if proofs.never_holds(part):
            return f"needs {quoted(part)}, {_whatever_is_played(proofs, part)}"
    for part in plain:
        if cause := _past_the_ceiling(proofs, part) or _beyond_reach(proofs, part):
            return f"needs {quoted(part)}, {cause}"
    groups = [*islice(combinations(plain, 2), _MOST_PAIRS), *[tuple(plain)] * (len(plain) > 2)]
    for group in groups:
        if proofs.never_holds(And(group)) or _never_at_rest(proofs, And(group)):
            return f"needs {quoted(*group)} together, which never happens"
    for part in plain if places else ():
        if all(proofs.never_holds(part, place) for place in places):
            values = [_values(proofs, name, places) for name in _variables(part)]
            return (
                f"needs {quoted(part)}, "
                + (f"but {values[0]}" if len(values) == 1 and values[0] else "which never holds")
                + f" {where}"
            )
    return f"needs {quoted(simplified(condition))}, which never holds {where}" if by_elimination else ""


def simplified(condition: Node) -> Node:
    parts = tuple(dict.fromkeys(_conjuncts(condition)))
    return And(parts) if len(parts) > 1 else parts[0]


def _conjuncts(node: Node) -> Iterator[Node]:
    match node:
        case And(parts):
            for part in parts:
                yield from _conjuncts(part)
        case Not(Or(parts)):
            yield from _conjuncts(And(tuple(map(Not, parts))))
        case Not(Not(inner)):
            yield from _conjuncts(inner)
        case _:
            yield node


def _variables(condition: Node) -> list[str]:
    return list({node.name: None for node in walk(condition) if isinstance(node, Variable)})


def _holds_at(proofs: Proofs, condition: Node, value: Value) -> bool:
    """For a plain condition on one variable."""
    result = _value_at(proofs, condition, value)
    return is_true(result) and not (proofs.story.text_is_false and isinstance(result, str))


def _value_at(proofs: Proofs, node: Node, value: Value) -> Value:
    match node:
        case Variable():
            return value
        case Not(operand):
            return not _holds_at(proofs, operand, value)
        case And(parts) | Or(parts):
            return (all if isinstance(node, And) else any)(_holds_at(proofs, part, value) for part in parts)
        case Call(function, args) if builtin := proofs.story.function(function).builtin:
            values = [_value_at(proofs, arg, value) for arg in args]
            return builtin.compute(*map(read_as, builtin.types, [*values, None, None]))
    return proofs.scope.constant_or_unset(node)


def _whatever_is_played(proofs: Proofs, condition: Node) -> str:
    """For a condition that is proved never to hold."""
    names, world = _variables(condition), proofs.scope.world
    if not proofs.is_plain(condition):
        stubs = {leaf(node.function) for node in walk(condition) if type(node) is Call and node.function in world.stubs}
        return "which never holds" + (f" with this world's stub for {_listed(sorted(stubs))}" if stubs else "")
    if not proofs.machine.test(condition).arcs and len(names) != 1:
        return "which never holds"
    if len(names) == 1 and (mistyped := _mistyped(proofs, condition, names[0])):
        return f"but {mistyped}"
    facts = [_writers(proofs, condition, names[0]) or _limit(proofs, condition, names[0])] if len(names) == 1 else []
    facts = list(filter(None, facts)) or [_values(proofs, name) for name in names]
    return f"but {_listed(facts)}" if facts and all(facts) and len(facts) < 4 else "which never holds"


def _mistyped(proofs: Proofs, condition: Node, name: str) -> str:
    """A core function reads a value of another type as zero, whatever the cards make of it."""
    key, variable = ("variable", name), Variable(name)
    calls = [node for node in walk(condition) if isinstance(node, Call) and variable in node.args]
    tested = {builtin.types[0] for call in calls if (builtin := proofs.story.function(call.function).builtin)}
    values = proofs.machine.cells(key).within(proofs.bounds.possible(key))
    held = {"number" if type(value) is Span else type_of(value) for value in values if value is not None}
    if len(tested) != 1 or len(held) != 1 or tested == held:
        return ""
    return (
        f"{proofs.story.short_name(name)} is {TYPE_NAMES[held.pop()]}, and this tests it as {TYPE_NAMES[tested.pop()]}"
    )


def _beyond_reach(proofs: Proofs, condition: Node) -> str:
    """For a condition that the bounds allow. Empty unless the exact method proves that it never holds."""
    names = _variables(condition)
    sign = (_comparison(proofs, condition) or ("=",))[0]
    one_way = sign != "=" and _only_moves(proofs, names[0], _direction(proofs, condition))
    if (one_way or proofs.are_lasting(names)) and proofs.ask(Question(condition=condition)) is True:
        return _whatever_is_played(proofs, condition)
    return ""


def _past_the_ceiling(proofs: Proofs, condition: Node) -> str:
    """Empty unless the sum of all rewards falls short of the condition, and some playthrough has had them all."""
    if not (direction := _direction(proofs, condition)):
        return ""
    (name,), (_, wanted) = _variables(condition), _comparison(proofs, condition) or ("", None)
    most = ceiling(proofs.bounds, name, proofs.writes(name), direction)
    if most is None or not is_number(wanted) or (most - wanted) * direction > 0 or _holds_at(proofs, condition, most):
        return ""
    return f"but {_at_most(proofs, name, most, direction)}" if most == _record(proofs, name, direction) else ""


def _record(proofs: Proofs, name: str, direction: int) -> float:
    held = [proofs.scope.starting_value(name), *(value for _, value in proofs.play.holding.get(name, ()))]
    return max((number_span(value).low for value in held), key=lambda number: number * direction)


def _never_at_rest(proofs: Proofs, condition: Node) -> bool:
    return proofs.are_lasting(_variables(condition)) and proofs.ask(Question(condition=condition)) is True


def _writers(proofs: Proofs, condition: Node, name: str) -> str:
    """What the cards do to a variable that nothing else changes, where that explains it."""
    scope, story, short = proofs.scope, proofs.story, proofs.story.short_name(name)
    if name in scope.inputs or name in scope.exposed:
        return ""
    writes, first = proofs.writes(name), show(scope.starting_value(name))
    if not writes:
        return f"nothing changes {short}, which starts as {first}"
    if all(write.result for write in writes):
        values = distinct(write.result[0] for write in writes if write.result)
        fitting = [write for write in writes if write.result and _holds_at(proofs, condition, write.result[0])]
        if not fitting and not _holds_at(proofs, condition, scope.starting_value(name)):
            return _no_such_value(proofs, condition, name, values)
        writes = fitting
    else:
        direction = _direction(proofs, condition)
        writes = [write for write in writes if not write.amount or write.amount * direction >= 0]
        if not writes:
            return f"{short} starts at {first}, and nothing {'raises' if direction > 0 else 'lowers'} it"
    cards = list(dict.fromkeys(write.card for write in writes))
    if cards and all(write.on_arrival for write in writes) and all(proofs.is_shown(card) is False for card in cards):
        why = "no playthrough reaches" if any(card in scope.cards for card in cards) else "no start card leads to"
        return f"only {any_of(story, cards)} could make it so, which {why}"
    return ""


def _no_such_value(proofs: Proofs, condition: Node, name: str, values: list[Value]) -> str:
    short, first = proofs.story.short_name(name), proofs.scope.starting_value(name)
    if all(value is bool(first) for value in values):
        return f"nothing {'clears' if first else 'sets'} {short}" + ", which starts as true" * (first is True)
    comparison = _comparison(proofs, condition)
    if comparison and comparison[0] == "=":
        return f"nothing sets {short} to {show(comparison[1])}; cards set it to {listed_values(values, 'and')}"
    return f"{short} starts as {show(first)}, and cards only set it to {listed_values(values, 'and')}"


def _comparison(proofs: Proofs, condition: Node) -> tuple[str, Value] | None:
    """The sign and the constant, read with the variable first."""
    if isinstance(condition, Not):
        inner = _comparison(proofs, condition.operand)
        return inner and ({"≥": "<", ">": "≤", "≤": ">", "<": "≥", "=": "≠", "≠": "="}[inner[0]], inner[1])
    if isinstance(condition, Call) and len(condition.args) == 2:
        builtin, (left, right) = proofs.story.function(condition.function).builtin, condition.args
        if builtin and builtin.sign and isinstance(left, Variable) != isinstance(right, Variable):
            sign = builtin.sign if isinstance(left, Variable) else builtin.sign.translate(str.maketrans("≥>≤<", "≤<≥>"))
            constant = proofs.scope.constant(right if isinstance(left, Variable) else left)
            return constant and (sign, read_as(builtin.types[0], constant[0]))
    return None


def _direction(proofs: Proofs, condition: Node) -> int:
    """1 if it needs its variable higher than at the outset, -1 if lower, and else 0."""
    sign, wanted = _comparison(proofs, condition) or ("", None)
    if not is_number(wanted) or sign == "≠":
        return 0
    first = number_span(proofs.scope.starting_value(_variables(condition)[0])).low
    return 1 if sign in "≥>" or (sign == "=" and wanted > first) else -1


def _only_moves(proofs: Proofs, name: str, direction: int) -> bool:
    """Whether a condition that needs it further that way still holds once play has come to rest."""
    writes = proofs.writes(name)
    return bool(writes) and all(write.amount and write.amount * direction > 0 for write in writes)


def _limit(proofs: Proofs, condition: Node, name: str) -> str:
    """How far the variable can go toward a condition that never holds. Each record is from real play."""
    scope, story, direction = proofs.scope, proofs.story, _direction(proofs, condition)
    wanted = (_comparison(proofs, condition) or ("", None))[1]
    if name in scope.inputs or name in scope.exposed:
        return ""
    if not (direction and is_number(wanted) and (_only_moves(proofs, name, direction) or proofs.are_lasting([name]))):
        return ""
    best = _record(proofs, name, direction)
    for _ in range(_MOST_RECORDS):
        further = core_call(story, operations.MORE if direction > 0 else operations.LESS, Variable(name), Literal(best))
        if (best - wanted) * direction > 0:
            break
        answer = proofs.never_holds(And((further, Not(condition)))) or proofs.ask(Question(condition=further))
        if not isinstance(answer, Reached):
            return _at_most(proofs, name, best, direction) if answer else ""
        best = number_span(answer.world.value(name, story)).low
    return ""


def _at_most(proofs: Proofs, name: str, most: float, direction: int) -> str:
    reach = f"can reach {show(most)} at most" if direction > 0 else f"never falls below {show(most)}"
    cards = [proofs.story[each.card] for each in proofs.writes(name) if each.amount * direction >= 0]
    once = f": each card that {'raises' if direction > 0 else 'lowers'} it is shown only once"
    return f"{proofs.story.short_name(name)} {reach}{once if cards and all(card.once for card in cards) else ''}"


def _values(proofs: Proofs, name: str, places: Sequence[Position] = ()) -> str:
    """What the bounds allow a variable, anywhere or at the places. Empty if that is too much to tell."""
    key, bounds = ("variable", name), proofs.bounds
    cells, mask = proofs.machine.cells(key), 0 if places else bounds.possible(key)
    for place in places:
        mask |= bounds.at(place, key)
    values, short = cells.within(mask), proofs.story.short_name(name)
    if not values or ANY in values or name in proofs.scope.inputs or name in proofs.scope.exposed:
        return ""
    onward = cells.limit[0] if cells.limit and cells.limit[1] in values else 0
    if not onward and len(values) <= _MOST_VALUES and not any(type(value) is Span for value in values):
        return f"{short} is {'always' if len(values) == 1 else 'only ever'} {listed_values(values, 'or')}"
    return ""


def listed_values(values: list[Value], word: str) -> str:
    values = sorted(values, key=lambda value: (value if is_number(value) else 0, show(value)))
    more = [f"{len(values) - _MOST_VALUES:,} more"] * (len(values) > _MOST_VALUES)
    return _listed([*(shorten(show(value)) for value in values[:_MOST_VALUES]), *more], word)


def _listed(words: list[str], last: str = "and") -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else words[0]
