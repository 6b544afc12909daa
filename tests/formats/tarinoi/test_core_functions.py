"""The thirteen core functions, in a project that declares none of them."""

import pytest

from tarinoi_debugger.story.events import Called
from tarinoi_debugger.story.values import same
from tests.builders import options, start, variable
from tests.playing import send, session_of, warnings

DECLARED = [
    variable("on", True),
    variable("off", None, "boolean"),
    variable("n", 3),
    variable("zero", None, "number"),
    variable("mood", "calm"),
    options("prices", high=5),
]


def run(call):
    session = session_of(*DECLARED, start("s", "flow:end", do=f"Fn.tarinoi.{call}"))
    events = send(session, "start s")
    return session, next(event.result for event in events if isinstance(event, Called)), warnings(events)


@pytest.mark.parametrize(
    ("call", "name", "value"),
    [
        ("SetFlag(Var.v.off)", "v.off", True),
        ("ClearFlag(Var.v.on)", "v.on", False),
        ("ToggleFlag(Var.v.on)", "v.on", False),
        ("ToggleFlag(Var.v.off)", "v.off", True),
        ("SetCounter(Var.v.n, Ls.lists.prices.high)", "v.n", 5),
        ("SetCounter(Var.v.zero, Var.v.n)", "v.zero", 3),
        ("IncrementCounter(Var.v.n, -0.5)", "v.n", 2.5),
        ("IncrementCounter(Var.v.undeclared, 2)", "v.undeclared", 2),
        ('SetText(Var.v.mood, "cross")', "v.mood", "cross"),
    ],
)
def test_a_write(call, name, value):
    session, result, warned = run(call)
    assert same(session.value(name), value)
    assert (result, warned) == (None, [])


@pytest.mark.parametrize(
    ("function", "results"),
    [
        ("NumberEquals", [False, True, False]),
        ("NumberAtLeast", [True, True, False]),
        ("NumberGreaterThan", [True, False, False]),
        ("NumberAtMost", [False, True, True]),
        ("NumberLessThan", [False, False, True]),
    ],
)
def test_a_comparison_below_at_and_above(function, results):
    assert [run(f"{function}(Var.v.n, {other})")[1] for other in ("2", "3.0", "3.5")] == results


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("FlagIsSet(Var.v.on)", True),
        ("FlagIsSet(Var.v.off)", False),
        ("FlagIsSet(Var.v.undeclared)", False),
        ("NumberEquals(Var.v.zero, 0)", True),
        ('StringEquals(Var.v.mood, "calm")', True),
        ('StringEquals(Var.v.mood, "Calm")', False),
    ],
)
def test_a_read(call, expected):
    assert run(call)[1:] == (expected, [])


@pytest.mark.parametrize(
    ("call", "expected", "warning"),
    [
        ("FlagIsSet(Var.v.n)", False, "reads as false"),
        ("NumberEquals(Var.v.on, 0)", True, "reads as 0"),
        ('StringEquals(Var.v.n, "")', True, "reads as “”"),
        ("NumberEquals(Ls.lists.prices.low, 0)", True, "no key low"),
        ("NumberAtLeast(Var.v.n)", True, "takes 2 arguments"),
        ("SetFlag(true)", None, "changes nothing"),
    ],
)
def test_a_wrong_argument_reads_as_zero_and_warns(call, expected, warning):
    _, result, (warned,) = run(call)
    assert result is expected
    assert warning in warned
