import pytest
from PySide6.QtCore import QTranslator

from tarinoi_debugger.gui.shell.actions import with_native_keys


@pytest.fixture
def command_key(qapp):
    """Only on a Mac does Qt spell keys as a Mac does. Elsewhere, a translation stands in."""

    class Mac(QTranslator):
        def isEmpty(self):
            return False

        def translate(self, _context, text, *_):
            return {"Ctrl": "⌘"}.get(text, text)

    qapp.installTranslator(mac := Mac())
    yield
    qapp.removeTranslator(mac)


def test_keys_in_a_sentence_are_spelled_as_the_system_does(command_key):
    assert with_native_keys("Open the Map (Ctrl+M), or Ctrl+7.").replace("+", "") == "Open the Map (⌘M), or ⌘7."
