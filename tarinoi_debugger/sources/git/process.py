"""Running the user's own git, so that it can be cancelled and never waits at a prompt that nobody sees."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.progress import Progress

TRANSPORTS = ("https", "http", "ssh", "git", "file")
SILENT_SECONDS = 120.0  # Time enough to sign in, in a credential manager's own window.
_LOOK_SECONDS = 0.05
_TAIL_BYTES = 4000
_COUNTED = re.compile(r"\d+% \((\d+)/(\d+)\)")
_CHATTER = re.compile(r"\d+% \(|^(Cloning into|hint:|remote: (Enumerating|Total)|From )")
# Set when we are started from a Git hook, they would point git at the user's own repository.
_ELSEWHERE = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")


class GitFailed(InputError):
    """The message is what git said, without its progress."""


def run_git(*arguments: str, progress: Progress, config: Mapping[str, str] | None = None) -> str:
    """What git printed. `config` holds for this run only, and is written nowhere."""
    return _output(arguments, _environment(config or {}), b"", progress).decode(errors="replace").strip()


def ask_git(*arguments: str, progress: Progress, given: bytes = b"") -> bytes:
    """What git printed about a user's own repository. It may reach no remote, so a partial clone fetches nothing."""
    offline = {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}
    return _output(arguments, _environment({"core.fsmonitor": "false"}) | offline, given, progress)


def _output(arguments: Sequence[str], environment: Mapping[str, str], given: bytes, progress: Progress) -> bytes:
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as source, tempfile.TemporaryDirectory() as scratch:
        source.write(given)
        source.seek(0)
        log = Path(scratch, "log")
        with log.open("wb") as err:
            try:
                # In a session of its own it has no terminal, where ssh would ask for a passphrase.
                process = subprocess.Popen(
                    ["git", *arguments],
                    stdin=source,
                    stdout=out,
                    stderr=err,
                    env=environment,
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
            except OSError as error:
                raise InputError(
                    f"Git could not be started ({error.strerror}). Install it from git-scm.com, then start the "
                    "debugger again."
                ) from error
        try:
            _wait(process, log, progress)
        finally:
            _stop(process)
        if process.returncode:
            lines = [line.strip() for line in _tail(log).splitlines() if line.strip() and not _CHATTER.search(line)]
            raise GitFailed("\n".join(lines[-6:]))
        out.seek(0)
        return out.read()


def _environment(config: Mapping[str, str]) -> dict[str, str]:
    environment = {name: value for name, value in os.environ.items() if name not in _ELSEWHERE}
    environment |= {"GIT_TERMINAL_PROMPT": "0", "GIT_ALLOW_PROTOCOL": ":".join(TRANSPORTS), "LC_ALL": "C"}
    environment.setdefault("SSH_ASKPASS_REQUIRE", "force")
    first = int(environment.get("GIT_CONFIG_COUNT") or 0)
    for number, (key, value) in enumerate(config.items(), first):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return environment | {"GIT_CONFIG_COUNT": str(first + len(config))}


def _wait(process: "subprocess.Popen[bytes]", log: Path, progress: Progress) -> None:
    said, heard = "", time.monotonic()
    while True:
        done, total = (_COUNTED.findall(said) or [(0, 0)])[-1]
        progress(done=int(done), total=int(total))
        with suppress(subprocess.TimeoutExpired):
            process.wait(_LOOK_SECONDS)
            return
        if (latest := _tail(log)) != said:
            said, heard = latest, time.monotonic()
        elif time.monotonic() - heard > SILENT_SECONDS:
            raise InputError(
                f"Git said nothing for {SILENT_SECONDS:.0f} seconds, and was stopped. The server may be down, or Git "
                "may be waiting for you to sign in: try the address once in a terminal."
            )


def _tail(log: Path) -> str:
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - _TAIL_BYTES))
        return file.read().decode(errors="replace")


def _stop(process: "subprocess.Popen[bytes]") -> None:
    """Its helpers too. Asked to end rather than killed, git removes its lock files."""
    if process.poll() is None:
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True, check=False)
        else:
            os.killpg(process.pid, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            process.wait(2)
        process.kill()
        process.wait()
