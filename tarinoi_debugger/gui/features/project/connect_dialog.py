"""The dialog that connects to Tarinoi's API, and that asks again when a token is refused."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFileDialog, QLabel, QLineEdit, QPushButton, QWidget

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.progress import Progress
from tarinoi_debugger.gui.features.project.polling_setting import want_polling, wants_polling
from tarinoi_debugger.gui.shell.layouts import side_by_side
from tarinoi_debugger.gui.shell.tasks import Task
from tarinoi_debugger.gui.widgets.labels import plain_label
from tarinoi_debugger.gui.widgets.work_dialog import WorkDialog
from tarinoi_debugger.sources.api import certificates, tokens
from tarinoi_debugger.sources.api.address import clean_address
from tarinoi_debugger.sources.api.errors import NoToken
from tarinoi_debugger.sources.api.sync import sync

_IN_KEYRING = "It will be kept in your system's keyring, never in the debugger's files."
_IN_MEMORY = "This system has no keyring, so it will be kept in memory until you quit."
_CERTIFICATES = "Certificates (*.pem *.crt *.cer);;All files (*)"


class ConnectDialog(WorkDialog):
    """Nothing is kept unless the sync succeeds. `connected` carries the address."""

    connected = Signal(str)

    def __init__(self, parent: QWidget | None, address: str = "", refusal: Exception | None = None) -> None:
        super().__init__("Connect to Tarinoi", "Connect", self._submit, parent)
        self.address = QLineEdit(placeholderText="https://…/api/v1/GROUP/PROJECT/documents")
        self.token = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self.token.setPlaceholderText(f"Leave empty to use a token given before, or {tokens.TOKEN_VARIABLE}")
        self.keeping = plain_label(" ")
        self.ca_file = QLineEdit(placeholderText="Only if your studio has its own certificate authority")
        browse = QPushButton("Ch&oose…", autoDefault=False)
        browse.clicked.connect(self._browse)
        self.polling = QCheckBox("&Follow changes as they are made")
        self.polling.setChecked(wants_polling())
        ca_row, ca_label = side_by_side(self.ca_file, browse), QLabel("&CA file")
        ca_label.setBuddy(self.ca_file)
        self.form.addRow("&Address", self.address)
        self.form.addRow("&Token", self.token)
        self.form.addRow("", self.keeping)
        self.form.addRow(ca_label, ca_row)
        self.form.addRow("", self.polling)
        self.address.textChanged.connect(self._recall_ca_file)
        self.address.setText(address)
        (self.token if address else self.address).setFocus()
        if isinstance(refusal, NoToken):
            self.say("Give this project's token to get its latest changes.")
        elif refusal:
            self.say(str(refusal), failure=True)
        # Finding the keyring can take a while.
        Task(lambda _report: _IN_KEYRING if tokens.has_keyring() else _IN_MEMORY, self, self.keeping.setText)

    def _recall_ca_file(self, address: str) -> None:
        with suppress(InputError):
            if not self.ca_file.isModified():
                self.ca_file.setText(str(certificates.ca_file(address) or ""))

    def _browse(self) -> None:
        if file := QFileDialog.getOpenFileName(self, "Choose a CA file", str(Path.home()), _CERTIFICATES)[0]:
            self.ca_file.setText(file)
            self.ca_file.setModified(True)

    def _submit(self) -> None:
        try:
            address = clean_address(self.address.text())
        except InputError as error:
            self.say(str(error), failure=True)
            self.address.setFocus()
            return
        self.address.setText(address)
        token, ca_file = self.token.text().strip(), self.ca_file.text().strip().strip('"')
        self.run(lambda report: _connect(address, token, Path(ca_file) if ca_file else None, report), self._finish)

    def _finish(self, address: str) -> None:
        want_polling(self.polling.isChecked())
        self.connected.emit(address)
        self.accept()


def _connect(address: str, token: str, ca_file: Path | None, report: Progress) -> str:
    report("Connecting…", 0, 0)
    trusted = None
    with suppress(InputError):  # This dialog is where a damaged setting is replaced.
        trusted = certificates.ca_file(address)
    certificates.set_ca_file(address, ca_file)
    try:
        sync(address, report, token=token or None)
    except BaseException as error:
        with suppress(InputError):
            certificates.set_ca_file(address, trusted)
        if isinstance(error, NoToken):
            raise InputError("No token is known for this address. Paste one from Tarinoi.") from None
        raise
    if token:
        tokens.set_token(address, token)
    return address
