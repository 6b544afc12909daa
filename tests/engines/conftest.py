import socket

import pytest

from tests.engines.ends import PATIENCE, Debugger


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
