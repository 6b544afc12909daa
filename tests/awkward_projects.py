"""Projects that no writer means to make. Each takes a size, begins at card "s" and has a card "z" to reach."""

from tests.builders import card, npc, player, start, variable

_END = npc("z", "flow:end")
_WRONG = [None, True, 7, "x", [], [1], [{"name": [], "condition": {}}], {"x": [], "line": {}, "condition": 1}]


def silent_chain(size):
    links = [card(f"c{n}", f"c{n + 1}" if n + 1 < size else "z", x=n * 300) for n in range(size)]
    return [start("s", "c0"), *links, _END]


def many_options(size):
    options = [player(f"c{n}", "z", x=400, y=n * 200) for n in range(size)]
    return [start("s", "hub"), npc("hub", *(f"c{n}" for n in range(size))), *options, _END]


def many_conditions(size):
    lines = [npc(f"c{n}", "z", y=n * 200, when=f"Fn.tarinoi.NumberEquals(Var.v.n, {n})") for n in range(size)]
    return [variable("n", size - 1), start("s", *(f"c{n}" for n in range(size))), *lines, _END]


def many_pins(size):
    return [start("s", "hub"), card("hub", *(f"pin {n}>>z" for n in range(size))), _END]


def _placed(places):
    lines = [{**each, "payload": {**each["payload"], "geo": geo}} for each, geo in _lines(places)]
    return [start("s", "c0"), *lines, _END]


def _lines(oddities):
    return [(npc(f"c{n}", f"c{n + 1}", "z"), oddity) for n, oddity in enumerate(oddities)]


def huge_coordinates(size):
    far = [1e308, -1e308, 2**31, 1e15, 10**400, 1e-320, -5]
    return _placed([{"x": far[n % 7], "y": far[n // 2 % 7], "width": far[n % 5], "h": far[n % 6]} for n in range(size)])


def equal_coordinates(size):
    return _placed([{"x": 5, "y": 5, "width": 0, "height": 0}] * size)


def wordy_coordinates(size):
    return _placed([{"x": _WRONG[n % 8], "y": ["NaN", "12", *_WRONG][n % 10]} for n in range(size)])


def wrong_types(size):
    fields = [*_END["payload"], "output_selector", "props", "line_mode", "template_ref"]
    lines = _lines({fields[n % len(fields)]: _WRONG[n // len(fields) % 8]} for n in range(size))
    cards = [{**each, "payload": each["payload"] | wrong} for each, wrong in lines]
    return [start("s", *(each["document_id"] for each in cards)), *cards, _END]


def repeated_ids(size):
    return [start("s", "a"), *(npc("a", "z", board=["board", f"b{n}"][n % 2]) for n in range(size)), _END]


def lone_surrogates(_size):
    return [start("s", "a", "\ud800", "z"), npc("a", "z", text="\udfff!"), npc("\ud800"), variable("n", "\ud800"), _END]


def no_cards(_size):
    return [variable("n", 1)]


def no_start(_size):
    return [npc("s", "z"), _END]


def long_line(size):
    return [start("s", "a"), npc("a", "b", text="word " * size), player("b", "z", text="wörds" * size), _END]


SHAPES = [
    *(silent_chain, many_options, many_conditions, many_pins, huge_coordinates, equal_coordinates, wordy_coordinates),
    *(wrong_types, repeated_ids, lone_surrogates, no_cards, no_start, long_line),
]
