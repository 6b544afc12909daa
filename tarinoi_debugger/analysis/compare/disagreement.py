"""Says when a decision would have come out differently under the rules of the story's counterpart."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from tarinoi_debugger.analysis.compare.dry_run import Rehearsal, StepInputs
from tarinoi_debugger.formats.tarinoi.rules.guide import GUIDE
from tarinoi_debugger.formats.tarinoi.rules.registry import RULE_SETS
from tarinoi_debugger.session.explain.why import Explanation
from tarinoi_debugger.session.run.history import calls_in
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.story.commands import Choose, Next, Start
from tarinoi_debugger.story.events import AnswerNeeded, Called, Cause, Ended
from tarinoi_debugger.story.expressions import Call, CurrentCard, walk
from tarinoi_debugger.story.phrases import call_text, count, quote_card, shorten
from tarinoi_debugger.story.runner import Phase
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import CardRef, show

_MOST_SUPPOSED_ANSWERS = 3
_MOST_NAMED = 3


def disagreement(session: Session, explanation: Explanation) -> str | None:
    """One sentence on what the other rules do at this decision, if a player or the game would notice it.

    The step is made under both rule sets, in the world that it saw and with the answers that it got.
    """
    story, other = session.story, session.story.counterpart
    if other is None or other.card(explanation.card) is None:
        return None
    sentences = (_compare(story, other, setting) for setting in _settings(session, explanation))
    return next(filter(None, sentences), None)


def _settings(session: Session, explanation: Explanation) -> Iterator[StepInputs]:
    """The decision's own step; and before it the start of the visit, which has no decision to speak for it."""
    before = _settled(explanation.before)
    if isinstance(before.command, Start) and before.parent:
        start = Start(before.command.card, before.state.start)
        yield StepInputs(before.parent.state, before.parent.world, start, _answers(session, before.number))
    checks = [explanation.selector, *(check for ruling in explanation.decision.rulings for check in ruling.checks)]
    parts = (part for check in checks if check and check.trace for part in check.trace.walk())
    unbound = frozenset(p.node.function for p in parts if p.origin == "unbound" and isinstance(p.node, Call))
    state = replace(before.state, phase=Phase.PAUSED, prompt=None)
    yield StepInputs(state, before.world, Next(), _answers(session, before.number + 1), unbound)


def _settled(step: Step) -> Step:
    """A step that stopped to ask began some steps earlier."""
    return next(each for each in step.backward() if each.state.pending is None)


def _answers(session: Session, first: int) -> tuple[Called, ...]:
    calls: list[Called] = []
    for number in range(first, session.now.number + 1):
        calls += [call for call in calls_in(session.steps[number]) if not call.builtin]
        if session.steps[number].state.pending is None:
            break
    return tuple(calls)


def _compare(story: Story, other: Story, setting: StepInputs, supposed: tuple[str, ...] = ()) -> str | None:
    ours, theirs = Rehearsal(story, setting), Rehearsal(other, setting)
    if ours.state.phase is Phase.QUESTION:
        return None
    if isinstance(question := theirs.state.prompt, AnswerNeeded):
        return _suppose(story, other, setting, question, supposed)
    subject = "this card"
    if ours.is_like(theirs):
        choice = next(_telling_choices(ours, theirs), None)
        if choice is None:
            return None
        option, ours, theirs = choice
        subject = f"choosing {quote_card(story, option)}"
    arrived = [card for side in (ours, theirs) if (card := side.line or side.state.card)]
    decisions = [side.decision for side in (ours, theirs) if side.decision]
    if ours.arrival != theirs.arrival:
        # Two different silent cards may well lead to the same line.
        ours.run_on()
        theirs.run_on()
        if ours.is_like(theirs):
            return None
    from tarinoi_debugger.analysis.lint.differences import reason  # It brings all of lint with it.

    stalls = any(isinstance(side.state.prompt, Ended) and side.state.prompt.stalled for side in (ours, theirs))
    because = reason(story, decisions, [*arrived, *(each.card for each in decisions)], stalls=stalls)
    deed = _effects(ours, theirs) if ours.arrival == theirs.arrival else _arrival(ours, theirs)
    condition = f", if {' and '.join(supposed)}," if supposed else ""
    # Every reason is about the plugins, so it cannot follow straight on from what the guide does.
    cause = because and (". The game differs, because " if other.rules == GUIDE.name else ", because ") + because
    return f"{RULE_SETS[other.rules].played_by}{condition} {subject} {deed}{cause}."


def _suppose(
    story: Story, other: Story, setting: StepInputs, question: AnswerNeeded, supposed: tuple[str, ...]
) -> str | None:
    """Only the other rules make this call, so the user will never be asked about it."""
    call = call_text(question.function, question.args, story)
    if not question.choices or len(supposed) == _MOST_SUPPOSED_ANSWERS:
        played_by = RULE_SETS[other.rules].played_by
        return f"{played_by} this card also calls {call}, and the way on may depend on its answer."
    for value in question.choices:
        answers = (*setting.answers, Called(question.function, question.args, value, question.card))
        suppositions = (*supposed, f"{call} answers {show(value)}")
        if sentence := _compare(story, other, replace(setting, answers=answers), suppositions):
            return sentence
    return None


def _telling_choices(ours: Rehearsal, theirs: Rehearsal) -> Iterator[tuple[str, Rehearsal, Rehearsal]]:
    """The options of a shared menu whose effects differ. Choosing has no decision of its own to say so."""
    for option in ours.state.open_options:
        if _may_run_differently(ours.story, theirs.story, option):
            here, there = ours.after(Choose(option)), theirs.after(Choose(option))
            if here.calls != there.calls and Phase.QUESTION not in (here.state.phase, there.state.phase):
                yield option, here, there


def _may_run_differently(story: Story, other: Story, option: str) -> bool:
    effects = story[option].effects
    return effects != other[option].effects or any(
        isinstance(node, CurrentCard) for effect in effects for node in walk(effect.tree)
    )


def _arrival(ours: Rehearsal, theirs: Rehearsal) -> str:
    story, state = theirs.story, theirs.state
    if theirs.line:
        return f"leads to {quote_card(story, theirs.line)}"
    if isinstance(ending := state.prompt, Ended):
        at_once = theirs.decision is not None and theirs.decision.card == ending.card
        if ending.stalled:
            return "stalls the game"
        if ending.cause is Cause.FLOW_END:
            return "ends the dialogue at once" if at_once else "leads to the end of the dialogue"
        stalled = isinstance(ours.state.prompt, Ended) and ours.state.prompt.stalled
        return "ends the dialogue without stalling the game" if stalled else "leads to a dead end"
    if state.phase is Phase.PIN:
        return "stops to ask the game for a pin"
    if state.phase is not Phase.MENU:
        return f"goes on to {quote_card(story, state.card or '')}"
    here, there = ours.state.open_options, state.open_options
    if here and set(here) < set(there):
        return f"also offers {_listed([quote_card(story, card) for card in there if card not in here])}"
    if set(there) < set(here):
        return f"does not offer {_listed([quote_card(ours.story, card) for card in here if card not in there])}"
    return f"offers {_listed([quote_card(story, card) for card in there])}"


def _effects(ours: Rehearsal, theirs: Rehearsal) -> str:
    here, there = (Counter(_call_words(side.story, call) for call in side.effects) for side in (ours, theirs))
    if more := there - here:
        return f"calls {_listed([f'{call} again' if call in here else call for call in more])}"
    if fewer := here - there:
        return f"does not call {_listed([f'{call} again' if call in there else call for call in fewer])}"
    return "makes its calls in another order or for another card"


def _call_words(story: Story, call: Called) -> str:
    text = shorten(call_text(call.function, call.args, story), 80)
    card = next((arg.card for arg in call.args if isinstance(arg, CardRef)), None)
    return f"{text} for {quote_card(story, card)}" if card else text


def _listed(names: list[str]) -> str:
    if len(names) > _MOST_NAMED:
        names = [*names[:_MOST_NAMED], count(len(names) - _MOST_NAMED, "other")]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
