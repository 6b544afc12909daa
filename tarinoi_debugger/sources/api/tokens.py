"""Where API tokens live: the system's keyring, the environment, or this process's memory. Never a file of ours."""

import os
import re
from contextlib import suppress

from tarinoi_debugger.sources.api.address import clean_address
from tarinoi_debugger.sources.api.errors import TokenNeeded

TOKEN_VARIABLE = "TARINOI_API_TOKEN"
_SERVICE = "tarinoi-debugger"

_in_memory: dict[str, str] = {}
_handled: set[str] = set()


def has_keyring() -> bool:
    import keyring

    with suppress(Exception):
        return bool(keyring.get_keyring().priority > 0)
    return False


def get_token(address: str) -> str | None:
    """A token given for this address comes before the environment's, which serves every address."""
    import keyring

    address = clean_address(address)
    token = _in_memory.get(address)
    # Each keyring backend fails in its own way (locked, no session bus), and all mean that it has no token.
    with suppress(Exception):
        token = token or keyring.get_password(_SERVICE, address)
    return token or os.environ.get(TOKEN_VARIABLE, "").strip() or None


def set_token(address: str, token: str) -> bool:
    """True if the keyring took it; otherwise it lasts until this process ends."""
    import keyring

    address, token = clean_address(address), clean_token(token)
    _in_memory[address] = token
    with suppress(Exception):
        keyring.set_password(_SERVICE, address, token)
        if keyring.get_password(_SERVICE, address) == token:  # A disabled keyring accepts it and keeps nothing.
            del _in_memory[address]
    return address not in _in_memory


def forget_token(address: str) -> None:
    import keyring

    address = clean_address(address)
    _in_memory.pop(address, None)
    with suppress(Exception):
        keyring.delete_password(_SERVICE, address)


def clean_token(pasted: str) -> str:
    token = re.sub(r"(?i)^bearer\s+", "", pasted.strip().strip("\ufeff\"'"))
    if not re.fullmatch(r"[!-~]+", token):
        raise TokenNeeded("The token is empty, or has a space or a sign that no token has. Copy it from Tarinoi again.")
    _handled.add(token)
    return token


def without_tokens(text: str) -> str:
    """The text less every token that this process has handled, and less any password in an address."""
    known = {*_handled, os.environ.get(TOKEN_VARIABLE, "").strip()} - {""}
    for spelling in sorted({*known, *(repr(token)[1:-1] for token in known)}, key=len, reverse=True):
        text = re.sub(re.escape(spelling), "(token)", text, flags=re.IGNORECASE)
    return re.sub(r"(?<=://)[^/\s@]+(?=@)", "(token)", text)
