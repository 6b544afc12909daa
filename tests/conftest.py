import os
import signal
import sys

import pytest
from hypothesis import settings

os.environ["QT_QPA_PLATFORM"] = "offscreen"
if sys.platform == "win32":  # There, that platform finds no fonts by itself.
    os.environ["QT_QPA_FONTDIR"] = os.path.expandvars(r"%SYSTEMROOT%\Fonts")
# No test, and no process that one starts, touches the real keyring or the user's token.
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
os.environ.pop("TARINOI_API_TOKEN", None)
# A shell starts a background job deaf to Ctrl+C, and some tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test reads or writes the user's own settings."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("TARINOI_DEBUGGER_HOME", str(home))
    return home


@pytest.fixture
def memory_keyring():
    """A keyring that works. Its entries are in `passwords`."""
    import keyring

    class MemoryKeyring(keyring.backend.KeyringBackend):
        priority = 1

        def get_password(self, service, username):
            return self.passwords.get((service, username))

        def set_password(self, service, username, password):
            self.passwords[service, username] = password

        def delete_password(self, service, username):
            del self.passwords[service, username]

    before, backend = keyring.get_keyring(), MemoryKeyring()
    backend.passwords = {}
    keyring.set_keyring(backend)
    yield backend
    keyring.set_keyring(before)
