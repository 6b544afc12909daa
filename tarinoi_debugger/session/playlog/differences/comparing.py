"""What was recorded beside what is shown now. Only what the log holds is compared."""

from collections.abc import Iterator
from operator import attrgetter

from tarinoi_debugger.session.playlog import records
from tarinoi_debugger.story.events import Asked, Cause, Ended, Halted, Option, PinNeeded, Prompt, Said
from tarinoi_debugger.story.phrases import full_stop, leaf, quote_card, shorten
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import show

_QUOTED = 120
_MOST_REPEATED = 4
_CAUSES: dict[str, str] = {
    Cause.NO_CONNECTIONS: "no wires",
    Cause.NO_TARGET: "no card to go to",
    Cause.HANG: "a hang",
    Cause.CONDITIONS_FALSE: "every condition false",
    Cause.SPENT: "every way spent or ruled out",
    Cause.MISSING_CARD: "a missing card",
    Cause.SELECTOR_MISMATCH: "no pin for the selector's answer",
    Cause.BAD_JUMP: "a jump to nowhere",
    Cause.LOOP: "a silent loop",
    Cause.LEADS_NOWHERE: "nothing to go on to",
    Cause.KEY_NEEDED_BOTH_WAYS: "one key needed as two types",
    Cause.INVALID_WEIGHT: "an unusable weight",
}


def same_flow(recorded: records.Stop, actual: Prompt | None) -> bool:
    match recorded, actual:
        case records.Said(), Said():
            return recorded.card in (actual.card, records.UNNAMED_LINE)
        case records.Halted(), Halted():
            return recorded.card == actual.card
        case records.Asked(), Asked() if _by_pin(recorded):
            available = sum(option.available for option in actual.options)
            return len(paired_options(recorded, actual)) == len(_available(recorded)) == available
        case records.Asked(), Asked():
            return set(offered(recorded)) == {option.card for option in actual.options if option.available}
        case records.PinNeeded(), PinNeeded():
            return recorded.card in (None, actual.card) and set(recorded.pins or actual.pins) == set(actual.pins)
        case records.Ended(), Ended():
            same_place = recorded.card in (None, actual.card) or actual.cause is Cause.FLOW_END
            return same_place and recorded.cause in (None, actual.cause) and recorded.stalled in (None, actual.stalled)
        case records.Error(), Ended():
            return actual.cause is not Cause.FLOW_END
        case records.Hung(), Ended():
            return actual.stalled
    return False


def offered(menu: records.Asked) -> list[str]:
    return list(dict.fromkeys(option.card for option in menu.options if option.available is not False))


def paired_options(recorded: records.Asked, actual: Asked) -> list[tuple[records.Option, Option]]:
    """Options that are wires have no id, and two may lead to one card. They are told by their words and targets."""
    left, pairs = [option for option in actual.options if option.available], {}
    for fields in (("card", "text"), ("text",), ("card",)):
        key = attrgetter(*fields)
        for index, old in enumerate(_available(recorded)):
            if index not in pairs and (new := next((each for each in left if key(each) == key(old)), None)):
                pairs[index] = old, new
                left.remove(new)
    return [pairs[index] for index in sorted(pairs)]


def _available(menu: records.Asked) -> list[records.Option]:
    return [option for option in menu.options if option.available is not False]


def _by_pin(menu: records.Asked) -> bool:
    return any(option.pin for option in menu.options)


def changes(recorded: records.Stop, actual: Prompt | None) -> Iterator[str]:
    """What differs although the flow is the same."""
    match recorded, actual:
        case records.Said(), Said():
            if recorded.text not in (None, actual.text):
                yield _reworded(f"Card {actual.card}", recorded.text or "", actual.text)
            if recorded.speaker not in (None, actual.speaker):
                yield f"Card {actual.card} was said by {recorded.speaker}, and is now by {actual.speaker or 'nobody'}."
        case records.Asked(), Asked() if _by_pin(recorded):
            pairs = paired_options(recorded, actual)
            for old, new in pairs:
                if old.text not in (None, new.text):
                    yield _reworded("An option", old.text or "", new.text)
            if [new for _, new in pairs] != (now := [option for option in actual.options if option.available]):
                yield full_stop(f"The options now come in the order {', '.join(_quoted(each.text) for each in now)}")
        case records.Asked(), Asked():
            texts = {option.card: option.text for option in actual.options if option.available}
            for option in recorded.options:
                if option.card in texts and option.text not in (None, texts[option.card]):
                    yield _reworded(f"Card {option.card}", option.text or "", texts[option.card])
            if offered(recorded) != list(texts):
                yield f"The options {', '.join(offered(recorded))} now come in the order {', '.join(texts)}."
        case records.Ended(), Ended() if recorded.card not in (None, actual.card):
            yield f"The dialogue ended at card {recorded.card}, and now ends at card {actual.card}."


def in_words(story: Story, stop: records.Stop) -> str:
    match stop:
        case records.Said(card, text):
            return f"the line {name_card(story, card, text)}" if card else "a line"
        case records.Asked(options):
            named = [name_card(story, each.card, each.text) for each in options if each.available is not False]
            return f"a menu of {', '.join(named)}"
        case records.PinNeeded(pins, card):
            among = f" among {', '.join(map(show, pins))}" if pins else ""
            return f"a pick of a pin{among}" + (f" at {name_card(story, card)}" if card else "")
        case records.Hung(card) | records.Ended(card, Cause.HANG):
            return "a hang" + (f" at {name_card(story, card)}" if card else "")
        case records.Ended(card, cause, stalled):
            ending = "a stall" if stalled else "the end" if cause in (None, Cause.FLOW_END) else "a dead end"
            because = f" ({_CAUSES.get(cause, cause)})" if cause and cause != Cause.FLOW_END else ""
            return ending + because + (f" at {name_card(story, card)}" if card else "")
        case records.Halted(card):
            return f"a failed effect at {name_card(story, card)}"
        case records.Error(message):
            return "a stall" + (f" with the error {show(shorten(message, _QUOTED))}" if message else "")
        case records.AnswerNeeded(function):
            return f"a call of {leaf(function)} that waits for its answer"
    return f"a pause at {name_card(story, stop.card)}"


def both_in_words(story: Story, recorded: records.Stop, actual: records.Stop) -> tuple[str, str]:
    """Two long menus side by side would hide the option that matters, so what they share is only counted."""
    if not (isinstance(recorded, records.Asked) and isinstance(actual, records.Asked)):
        return in_words(story, recorded), in_words(story, actual)
    shared = set(offered(recorded)).intersection(offered(actual))

    def side(menu: records.Asked) -> str:
        if len(shared) <= _MOST_REPEATED or _by_pin(menu):
            return in_words(story, menu)
        own = records.Asked(options=[each for each in _available(menu) if each.card not in shared])
        rest = f"{len(shared):,} unchanged options"
        return f"{in_words(story, own)} and {rest}" if own.options else f"a menu of just the {rest}"

    return side(recorded), side(actual)


def name_card(story: Story, card: str, text: str | None = None) -> str:
    if text:
        return f"{show(shorten(text))} (card {card})"
    return f"{quote_card(story, card)} (card {card})" if story.card(card) else f"card {card}"


def _reworded(what: str, old: str, new: str) -> str:
    return full_stop(f"{what} was reworded: {_quoted(old)} is now {_quoted(new)}")


def _quoted(text: str) -> str:
    return show(shorten(text, _QUOTED))
