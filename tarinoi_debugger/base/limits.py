"""Sizes past which input is refused. Each is far above real use; docs/reference/limits.md lists them."""

from pathlib import Path

from tarinoi_debugger.base.errors import InputError, file_errors

MEGABYTE = 1024 * 1024

SOURCE_BYTES = 2048 * MEGABYTE
FILE_BYTES = 256 * MEGABYTE
LINE_BYTES = 16 * MEGABYTE
WORLD_BYTES = 32 * MEGABYTE
GAME_FILE_BYTES = 16 * MEGABYTE
EXPECTATIONS = 20_000
CONSOLE_BYTES = 512 * MEGABYTE
CONSOLE_MESSAGES = 200_000
LOG_BYTES = 256 * MEGABYTE
LOG_LINE_BYTES = 2 * WORLD_BYTES
SAVE_BYTES = 2 * WORLD_BYTES
SERVE_LINE_BYTES = SAVE_BYTES
SERVE_DEPTH = 100
LIVE_LINE_BYTES = MEGABYTE
LIVE_ORDERS = 100_000
BASELINE_BYTES = 128 * MEGABYTE
DOCUMENTS = 2_000_000
EXPRESSION_CHARACTERS = 20_000
EXPRESSION_DEPTH = 64
PLAYBOOK_BYTES = 64 * MEGABYTE
SILENT_DRAWS = 1_000
PLAYBOOK_DEPTH = 100


def check_size(path: Path, limit: int) -> int:
    """The file's size, if it is within the limit."""
    with file_errors(path):
        size = path.stat().st_size
    if size > limit:
        raise InputError(f"{path}: at {size // MEGABYTE:,} MB, it is over the limit of {limit // MEGABYTE:,} MB.")
    return size
