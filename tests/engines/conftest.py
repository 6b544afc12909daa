import json
import os
import socket
import subprocess
from contextlib import ExitStack

import pytest

from tests.builders import story, write_feed
from tests.engines import godot, unity
from tests.engines.ends import PATIENCE, Debugger, Game
from tests.engines.jetty import JETTY


@pytest.fixture(scope="session")
def godot_game(tmp_path_factory):
    command = godot.build(tmp_path_factory.mktemp("godot"))
    return command or pytest.skip("needs Godot 4.5 or later, as godot on the PATH")


@pytest.fixture(scope="session")
def unity_game(tmp_path_factory):
    return unity.build(tmp_path_factory.mktemp("unity")) or pytest.skip("needs the .NET SDK, with dotnet on the PATH")


@pytest.fixture
def feed(tmp_path):
    return write_feed(tmp_path / "jetty.ndjson", *JETTY)


@pytest.fixture
def launch(request, engine, feed, tmp_path):
    def launch(**settings):
        settings = {"log": str(tmp_path / "game.playlog"), **settings}
        arguments = [*command, f"--project={feed}", f"--settings={json.dumps(settings)}"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": errors, "encoding": "utf-8"}
        process = running.enter_context(subprocess.Popen(arguments, env=environment, **pipes))
        running.callback(process.kill)
        return Game(process, tmp_path / "game.playlog", story(*JETTY, rules=engine))

    command = request.getfixturevalue(f"{engine}_game")
    environment = {**os.environ, **unity.ENVIRONMENT, "XDG_DATA_HOME": str(tmp_path)}
    with (tmp_path / "errors").open("w") as errors, ExitStack() as running:
        yield launch
    # A script error does not stop Godot.
    complaints = (tmp_path / "errors").read_text(encoding="utf-8")
    print(complaints)
    assert not [line for line in complaints.splitlines() if " at: " in line and "tarinoi_play_log/" in line]


@pytest.fixture
def debugger():
    """It has its port at once, and listens from its first `accept`."""
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        listener.settimeout(PATIENCE)
        debugger = Debugger(listener)
        yield debugger
        debugger.leave()


@pytest.fixture
def attached(launch, debugger):
    def attached(**settings):
        debugger.listener.listen()
        game = launch(port=debugger.port, **settings)
        debugger.attach()
        return game

    return attached
