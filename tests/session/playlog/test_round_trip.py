"""Whatever is played on a generated project comes back the same from a log, a carry-over and a save."""

import json
import os
import random

import jsonschema
import msgspec
import pytest

from tarinoi_debugger.base.files import resource
from tarinoi_debugger.session.playlog import Recorder, carry_over, read_log, records, replay, write_log
from tarinoi_debugger.session.playlog.carrying import carry_log
from tarinoi_debugger.session.playlog.save import effect_ordinal, read_save, write_save
from tarinoi_debugger.session.run.edits import LoadWorld
from tarinoi_debugger.story.events import Decision, Warned
from tests.generated import any_command, generate, sensible_move
from tests.playing import RULES

SEEDS = range(int(os.environ.get("PLAY_LOG_SEEDS", "20")))
SCHEMA = json.loads(resource("schemas", "play-log.schema.json").read_text("utf-8"))

pytestmark = pytest.mark.parametrize("rules", RULES)


def wander(seed, session, actions=60):
    """Plays, steps, edits, goes back and changes branch, and yields after each."""
    dice = random.Random(seed)
    for _ in range(actions):
        luck = dice.random()
        if luck < 0.08:
            session.back()
        elif luck < 0.12:
            session.go_to(dice.randrange(len(session.steps)))
        elif luck < 0.14 and session.branches:
            session.switch_to(dice.choice(session.branches))
        elif luck < 0.15:
            session.do(LoadWorld(session.steps[0].world, "again"))
        else:
            session.do(any_command(dice, session), single=dice.random() < 0.3)
        yield


def played(seed, rules):
    session = generate(seed).session(rules)
    list(wander(seed, session))
    return session


def history(session):
    return [(step.events, step.state, step.world) for step in session.now.backward()]


def test_a_recording_replays_to_the_same_steps(tmp_path, rules):
    for seed in SEEDS:
        session = generate(seed).session(rules)
        recorder = Recorder(tmp_path / "run.playlog", session)
        for _ in wander(seed, session):
            recorder.sync()
        recorder.close()
        again = replay(session.story, read_log(tmp_path / "run.playlog"))
        assert (again.difference, again.notes) == (None, []), seed
        assert history(again.session) == history(session), seed


def test_a_written_log_replays_to_the_same_steps(tmp_path, rules):
    for seed in SEEDS:
        session = played(seed, rules)
        write_log(tmp_path / "run.playlog", session)
        again = replay(session.story, read_log(tmp_path / "run.playlog"))
        assert (again.difference, again.notes) == (None, []), seed
        assert history(again.session) == history(session), seed


def test_a_run_carries_over_with_the_steps_ahead(rules):
    for seed in SEEDS:
        session = played(seed, rules)
        session.go_to(seed % len(session.steps))
        carried = carry_over(session, generate(seed).session(rules).story)
        assert (carried.difference, carried.notes) == (None, []), seed
        assert [step.state for step in carried.session.steps] == [step.state for step in session.steps]
        assert carried.session.now.number == session.now.number


def test_every_branch_comes_back_from_a_carry_over_and_from_its_log(tmp_path, rules):
    def tree(run):
        ends = [run.now, run.steps[-1], *run.branches]
        return [(end.number, end.state, end.world) for end in ends[:2]], sorted(end.number for end in ends)

    for seed in SEEDS:
        session = generate(seed).session(rules)
        recorder = Recorder(tmp_path / "live.playlog", session)
        for _ in wander(seed, session):
            recorder.sync()
        recorder.close()
        Recorder(tmp_path / "whole.playlog", session, session).close()
        logged = [carry_log(read_log(tmp_path / f"{name}.playlog"), session.story) for name in ("whole", "live")]
        for way, carried in enumerate((carry_over(session, session.story), *logged)):
            assert (carried.whole, carried.session.changes) == (True, {}), (seed, way)
            assert tree(carried.session) == tree(session), (seed, way)


def test_a_run_on_an_unrelated_project_stops_in_a_playable_place(rules):
    for seed in SEEDS:
        carried = carry_over(played(seed, rules), generate(seed + 1).session(rules).story)
        if carried.difference:
            assert carried.difference.step - carried.session.now.number in (0, 1), seed
        before = carried.session.now
        carried.session.do(sensible_move(random.Random(seed), carried.session))
        assert carried.session.now is not before


def test_a_save_plays_on_alike_and_its_run_can_be_logged(tmp_path, rules):
    def told(events):
        return [event for event in events if not isinstance(event, Decision | Warned)]

    for seed in SEEDS:
        session, dice = played(seed, rules), random.Random(seed)
        write_save(tmp_path / "run.playsave", session)
        loaded = read_save(tmp_path / "run.playsave", session.story)
        for _ in range(15):
            command = any_command(dice, session)
            assert told(loaded.do(command)) == told(session.do(command)), seed
        assert effect_ordinal(loaded, loaded.now) == effect_ordinal(session, session.now)
        write_log(tmp_path / "run.playlog", loaded)
        assert history(replay(session.story, read_log(tmp_path / "run.playlog")).session) == history(loaded), seed


def test_every_written_line_is_valid(tmp_path, rules):
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"One line of a Tarinoi Debugger play log, version {records.VERSION}",
        "description": "The first line is a Header. See docs/reference/play-log.md.",
        **msgspec.json.schema(records.Record),
    }
    assert schema == SCHEMA, "Write this schema to resources/schemas/play-log.schema.json."
    validator = jsonschema.Draft202012Validator(SCHEMA)
    lines = set()
    for seed in range(4):
        session = generate(seed).session(rules)
        recorder = Recorder(tmp_path / "run.playlog", session)
        for _ in wander(seed, session):
            recorder.sync()
        recorder.close()
        lines.update((tmp_path / "run.playlog").read_text("utf-8").splitlines())
    assert [line for line in lines if not validator.is_valid(json.loads(line))] == []
    assert not validator.is_valid({"kind": "choose"})
