"""The smallest change to the world that opens a closed way, checked by evaluating the condition again."""

from collections.abc import Iterator
from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace

from tarinoi_debugger.session.explain.why import ExplainedWire, Explanation
from tarinoi_debugger.session.run.edits import Edit, SetSeen, SetStub, SetVariable
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.world.bound_game import runs_code
from tarinoi_debugger.session.world.fake_world import Case, FakeWorld, Stub
from tarinoi_debugger.session.world.host import FakeHost
from tarinoi_debugger.story.evaluation import Evaluator, Question
from tarinoi_debugger.story.events import OPEN_VERDICTS, Verdict
from tarinoi_debugger.story.expressions import And, Call, Node, Not, Or, Trace, Variable
from tarinoi_debugger.story.phrases import leaf
from tarinoi_debugger.story.runner import Phase
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import CardRef, Value, VariableRef, is_number, is_value, show, tidy

_Change = SetVariable | SetStub
_Plan = tuple[FakeWorld, list[_Change]]


class Remedy(Struct, frozen=True):
    label: str
    edits: tuple[Edit, ...]


def remedy(session: Session, explanation: Explanation, way: ExplainedWire) -> Remedy | None:
    story, before = session.story, explanation.before
    if way.verdict is Verdict.SPENT and before.state.start:
        return Remedy("Forget it", (SetSeen(before.state.start, way.wire.target, False),))
    selector = explanation.selector and explanation.selector.expression.tree
    if way.verdict is Verdict.NOT_SELECTED and isinstance(selector, Call):
        # Under an open menu the selector's answer stands, so a new stub would change nothing.
        if explanation.step == session.now.number and session.now.state.phase is Phase.MENU:
            return None
        changes: list[_Change] = [SetStub(selector.function, Stub(returns=way.wire.pin))]
    elif way.verdict in (Verdict.CONDITION_FALSE, Verdict.SKIPPED):
        changes = _opening(story, before.world, way, _rivals(story, explanation, way) or [])
    elif way.verdict is Verdict.OUTRANKED and (rivals := _rivals(story, explanation, way)):
        changes = _opening(story, before.world, way, rivals)
    else:
        return None
    if any(isinstance(change, SetStub) and runs_code(session.game, change.function) for change in changes):
        return None  # The code would answer, and not the stub.
    label = " and ".join(_describe(story, change) for change in changes)
    return Remedy(label[0].upper() + label[1:], tuple(changes)) if changes else None


def _rivals(story: Story, explanation: Explanation, way: ExplainedWire) -> list[Node] | None:
    """The conditions of the arms that come before this way, which must all be false. None if one has no condition."""
    rulings = explanation.decision.rulings
    is_arm = any(check.role == "arm" for check in way.checks)
    if is_arm and story[explanation.card].kind != "branch":
        return []
    before = takewhile(lambda ruling: ruling.wire != way.wire, rulings) if is_arm else rulings
    rivals: list[Node] = []
    for ruling in before:
        trees = [check.expression.tree for check in ruling.checks if check.role == "arm"]
        if not trees and ruling.wire != way.wire and ruling.verdict in (*OPEN_VERDICTS, Verdict.UNKNOWN):
            return None
        rivals += filter(None, trees)
    return rivals


def _opening(story: Story, world: FakeWorld, way: ExplainedWire, rivals: list[Node]) -> list[_Change]:
    target = story.card(way.wire.target)
    conditions = [check.expression for check in way.checks] + ([target.condition] if target else [])
    whole = And((*(condition.tree for condition in conditions if condition and condition.tree), *map(Not, rivals)))
    solver = _Solver(story, way.wire.target)
    plan = solver.satisfy(whole, True, (world, []))
    # A later change may have undone an earlier one. A call that still needs an answer is left to ask.
    if plan is None or solver.holds(whole, plan[0]) is False:
        return []
    return list({(type(c), c.name if isinstance(c, SetVariable) else c.function): c for c in plan[1]}.values())


class _Solver:
    def __init__(self, story: Story, card: str) -> None:
        self._story = story
        self._card = card

    def holds(self, node: Node, world: FakeWorld) -> bool | None:
        trace = self._trace(node, world)
        return trace.holds if trace else None

    def satisfy(self, node: Node, wanted: bool, plan: _Plan) -> _Plan | None:
        if isinstance(node, Not):
            return self.satisfy(node.operand, not wanted, plan)
        if self.holds(node, plan[0]) == wanted:
            return plan
        if not isinstance(node, And | Or):
            attempts = (self._apply(change, plan) for change in self._changes(node, wanted, plan[0]))
            return next((attempt for attempt in attempts if self.holds(node, attempt[0]) == wanted), None)
        if isinstance(node, And) != wanted:
            plans = filter(None, (self.satisfy(operand, wanted, plan) for operand in node.operands))
            return min(plans, key=lambda each: sum(1 + isinstance(c, SetStub) for c in each[1]), default=None)
        so_far: _Plan | None = plan
        for operand in node.operands:
            so_far = so_far and self.satisfy(operand, wanted, so_far)
        return so_far

    def _changes(self, node: Node, wanted: bool, world: FakeWorld) -> Iterator[_Change]:
        if isinstance(node, Variable):
            current = world.value(node.name, self._story)
            value: Value = int(wanted) if is_number(current) else wanted
            yield SetVariable(node.name, ("yes" if wanted else "") if isinstance(current, str) else value)
        elif isinstance(node, Call):
            stub = world.stubs.get(node.function)
            computed = self._story.function(stub.behaves_as or "" if stub else node.function).builtin
            if computed is None:
                yield self._stubbing(node, wanted, world)
                return
            for arg in node.args:
                for value in self._telling_values(node, arg, world) or [wanted]:
                    if isinstance(arg, Variable):
                        yield SetVariable(arg.name, value)
                    elif isinstance(arg, Call):
                        yield self._stubbing(arg, value, world)

    def _telling_values(self, comparison: Call, subject: Node, world: FakeWorld) -> list[Value]:
        """The value that the subject is compared with, and values on either side of it."""
        other = next((arg for arg in comparison.args if arg is not subject), None)
        trace = self._trace(other, world) if other else None
        if trace is None or not is_value(trace.value):
            return []
        if is_number(trace.value):
            return [trace.value, tidy(trace.value + 1), tidy(trace.value - 1)]
        declared = self._story.variables.get(subject.name) if isinstance(subject, Variable) else None
        return [trace.value, *(self._story.lists.get(declared.list or "", ()) if declared else ()), "", "other"]

    def _stubbing(self, call: Call, value: Value, world: FakeWorld) -> SetStub:
        """For these arguments alone, where they can be told."""
        traces = [self._trace(arg, world) for arg in call.args]
        args = [VariableRef(t.node.name) if isinstance(t.node, Variable) else t.value for t in traces if t]
        if not args or len(args) < len(traces) or any(isinstance(arg, CardRef) for arg in args):
            return SetStub(call.function, Stub(returns=value))
        stub = world.stubs.get(call.function) or Stub()
        others = (case for case in stub.cases if case.args != tuple(args))
        return SetStub(call.function, replace(stub, unbound=False, cases=(Case(tuple(args), value), *others)))

    def _apply(self, change: _Change, plan: _Plan) -> _Plan:
        world, changes = plan
        if isinstance(change, SetVariable):
            world = replace(world, variables=world.variables.insert(change.name, change.value))
        else:
            world = replace(world, stubs=world.stubs.insert(change.function, change.stub or Stub()))
        return world, [*changes, change]

    def _trace(self, node: Node, world: FakeWorld) -> Trace | None:
        try:
            return Evaluator(self._story, FakeHost(self._story, world), []).test(node, self._card, self._card)
        except Question:
            return None


def _describe(story: Story, change: _Change) -> str:
    if isinstance(change, SetVariable):
        return f"set {story.short_name(change.name)} to {show(change.value)}"
    stub = change.stub or Stub()
    answer = stub.cases[0].returns if stub.cases else stub.returns
    return f"make {leaf(change.function)} answer {show(answer) if is_value(answer) else ''}"
