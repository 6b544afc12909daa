"""The faults of a sync that a caller treats apart. Any other is a plain `InputError`."""

from tarinoi_debugger.base.errors import InputError


class Unreachable(InputError):
    """No network, or a server that stays busy. The last copy will do."""


class TokenNeeded(InputError):
    """Asking the user for a token may help."""


class NoToken(TokenNeeded):
    """There is none for this address, so nothing was sent."""


class DamagedCopy(InputError):
    """The local copy cannot be read. It has been removed, so that the next sync rebuilds it."""
