"""A project's documents address, as users paste it."""

import ipaddress
import os
import re
from urllib.parse import unquote, urlsplit

from tarinoi_debugger.base.errors import InputError

_WRAPPING = " \t\r\n\u00a0\u200b\ufeff\"'<>“”"
_ADDRESS = re.compile(r"https?://", re.IGNORECASE)
_WITHOUT_SCHEME = re.compile(
    r"([\w-]+(\.[\w-]+)+|localhost|[\w-]+(?=:))(:\d+)?(/[\w-]+)*/api/v\d+/[^/]+/[^/]+(/documents)?/?([?#]|$)",
    re.IGNORECASE,
)
_PATH = re.compile(r"(.*/api/v\d+/[^/]+/[^/]+?)(?:/documents)?|(.*/[^/]+)/documents", re.IGNORECASE)
_SHAPE = "It looks like https://HOST/api/v1/GROUP/PROJECT/documents."


def is_address(source: object) -> bool:
    text = source.strip(_WRAPPING) if isinstance(source, str) else ""
    return bool(_ADDRESS.match(text) or (_WITHOUT_SCHEME.match(text) and not os.path.lexists(text)))


def clean_address(pasted: str) -> str:
    """The one spelling of an address, safe to show and to store. Raises `InputError`.

    A user name, password or query may hold a token, so they are dropped, and no message repeats what was pasted.
    """
    if not is_address(pasted):
        raise InputError(f"A documents address begins with https://. {_SHAPE}")
    text = pasted.strip(_WRAPPING)
    try:
        parts = urlsplit(text if _ADDRESS.match(text) else f"https://{text}")
        host, port = parts.hostname or "", parts.port
        if not re.fullmatch(r"[\w.:-]+", host) or not host.encode("idna") or not parts.path.isprintable():
            raise ValueError
    except ValueError:
        raise InputError(f"This address cannot be read: check its host and port. {_SHAPE}") from None
    origin = f"{parts.scheme}://{f'[{host}]' if ':' in host else host}"
    if port is not None and port != {"http": 80, "https": 443}[parts.scheme]:
        origin += f":{port}"
    path = _PATH.fullmatch(re.sub("/+", "/", parts.path).rstrip("/ "))
    if not path:
        raise InputError(f"{origin}: this is not a project's documents address. {_SHAPE}")
    address = f"{origin}{path[1] or path[2]}/documents"
    if parts.scheme == "http" and not is_loopback(address):
        raise InputError(f"{address}: plain HTTP would show your token to the network. Use https:// instead.")
    return address


def is_loopback(address: str) -> bool:
    host = urlsplit(address).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def project_name(address: str) -> str:
    return unquote(clean_address(address).split("/")[-2])
