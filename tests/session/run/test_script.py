import pytest
from hypothesis import given
from hypothesis import strategies as st

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.session.run.edits import SetVariable
from tarinoi_debugger.session.run.script import Order, StepOnce, format_command, parse_command
from tarinoi_debugger.story.commands import Answer, Choose, Next, PickPin, Start

names = st.text(max_size=8) | st.sampled_from(["-a_B", " padded ", '"quoted"', "two words", "a\\"])
values = st.none() | st.booleans() | st.integers(-(10**9), 10**9) | st.floats(-1e300, 1e300) | st.text(max_size=8)
actions = st.one_of(
    st.just(Next()),
    *(st.builds(kind, names) for kind in (Start, Choose, PickPin)),
    st.builds(Answer, values),
    st.builds(SetVariable, names, values),
)


@given(actions)
def test_an_action_reads_back_as_itself(action):
    line = format_command(action)
    assert "\n" not in line
    assert parse_command(line) == action


@pytest.mark.parametrize(
    ("line", "request_"),
    [
        ("  BACK \r\n", Order.BACK),
        ("Start\t-aB", Start("-aB")),
        ("pin critical  success ", PickPin("critical  success")),
        ('set v.name  "Mrs  Pell"', SetVariable("v.name", "Mrs  Pell")),
        ("step", StepOnce(Next())),
        ("STEP Choose 2", StepOnce(Choose("2"))),
    ],
)
def test_commands_as_people_type_them(line, request_):
    assert parse_command(line) == request_


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("chose a", "Did you mean choose?"),
        ("start", "start CARD"),
        ("set v.met", "set group.name VALUE"),
        ("next please", "nothing after"),
        ("answer pass", "double quotes"),
        ("answer [1]", "not a value"),
        ("answer NaN", "not a value"),
        ("answer 1e999", "not a value"),
        pytest.param("answer " + "[" * 100_000, "not a value", id="deep"),
        ("step back", "step goes"),
        ("step step", "step goes"),
        ('answer "\udce9"', "UTF-8"),
    ],
)
def test_what_cannot_be_read_says_why(line, advice):
    with pytest.raises(InputError) as error:
        parse_command(line)
    assert advice in str(error.value)
