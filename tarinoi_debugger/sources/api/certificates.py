"""The certificate authority (CA) file that a user chose for an address."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import msgspec

from tarinoi_debugger.base.errors import InputError, file_errors
from tarinoi_debugger.base.files import write_atomically
from tarinoi_debugger.base.paths import expanded
from tarinoi_debugger.sources.api.local_copy import copy_path

if TYPE_CHECKING:
    import ssl


class _Settings(msgspec.Struct):
    version: Literal[1]
    ca_file: str


def ca_file(address: str) -> Path | None:
    path = _settings_path(address)
    try:
        with file_errors(path):
            return Path(msgspec.json.decode(path.read_bytes(), type=_Settings).ca_file) if path.exists() else None
    except msgspec.DecodeError as error:
        raise InputError(f"{path}: it is damaged, or from a newer debugger. Choose the CA file again.") from error


def set_ca_file(address: str, file: Path | None) -> None:
    """Trust the file's authorities for this address too, from now on. None goes back to the usual ones alone."""
    path = _settings_path(address)
    with file_errors(path, "write"):
        if file is None:
            path.unlink(missing_ok=True)
        else:
            file = expanded(file).absolute()
            tls_context(file)
            write_atomically(path, msgspec.json.encode(_Settings(1, str(file))))


def tls_context(file: Path | None) -> "ssl.SSLContext":
    """The system's authorities, among which a studio puts its proxy's, and the public ones for a system with none."""
    import ssl

    import certifi
    import httpx
    import truststore

    context: ssl.SSLContext
    if not (file or os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")):
        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(certifi.where())
        return context
    # What the user names is left to OpenSSL, since Windows and macOS would pass over a server's own certificate.
    try:
        context = httpx.create_ssl_context()
    except OSError as error:
        raise InputError(f"The certificates that SSL_CERT_FILE names cannot be read: {error.strerror}.") from error
    if file:
        context.load_default_certs()
        with file_errors(file):
            content = file.read_bytes()
        # A bundle's comments need not be ASCII, and Windows exports the binary form (DER).
        certificates = content.decode("ascii", "ignore") if b"-----BEGIN" in content else content
        try:
            context.load_verify_locations(cadata=certificates or b"\0")
        except (ssl.SSLError, ValueError) as error:
            raise InputError(f"{file}: it holds no CA certificate. Choose a .pem, .crt or .cer file.") from error
    return context


def _settings_path(address: str) -> Path:
    return copy_path(address).with_suffix(".json")
