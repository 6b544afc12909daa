"""Worker processes that yield to the user's other work, never outlive the program, and may crash or hang unharmed."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, wait
from typing import Generic, TypeVar

from msgspec import Struct

Job = TypeVar("Job")
Result = TypeVar("Result")

_STARTING_SECONDS = 120
_NICENESS = 10
_BELOW_NORMAL_PRIORITY = 0x4000


class Failure(Struct, frozen=True):
    """Why a job has no result, as the end of a sentence."""

    reason: str


def cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return min(os.cpu_count() or 1, 60)  # Windows cannot wait on more than 63 pipes at once.


class Pool(Generic[Job, Result]):
    """Runs `work` on each job, giving it `patience` seconds. Workers start when needed; `close` ends them at once.

    The standard pools will not do: they cannot stop one job, and one crash fails every job in them.
    """

    def __init__(self, work: Callable[[Job], Result], size: int, patience: float) -> None:
        self._work, self._size, self._patience = work, size, patience
        self._waiting: deque[Job] = deque()
        self._workers: list[_Worker[Job]] = []

    @property
    def unfinished(self) -> int:
        return len(self._waiting) + sum(worker.job is not None for worker in self._workers)

    @property
    def full(self) -> bool:
        """Whether each worker already has its next job waiting."""
        return len(self._waiting) >= self._size

    def submit(self, job: Job) -> None:
        self._waiting.append(job)

    def collect(self, seconds: float) -> list[tuple[Job, Result | Failure]]:
        """Hand out jobs, and return those that finish. Waits that long for the first."""
        self._hand_out()
        heard = wait([worker.pipe for worker in self._workers], seconds)
        finished = []
        for worker in list(self._workers):
            if worker.pipe in heard:
                try:
                    result = worker.pipe.recv()
                except (EOFError, OSError):
                    finished += self._lose(worker, "its worker process crashed, perhaps for lack of memory")
                    continue
                if worker.job is not None:
                    finished.append((worker.job, result))
                worker.job = worker.deadline = None
            elif worker.deadline is not None and time.monotonic() > worker.deadline:
                finished += self._lose(worker, "the time budget ran out, and its worker process had to be stopped")
        self._hand_out()
        return finished

    def close(self) -> None:
        while self._workers:
            self._workers.pop().stop()

    def _hand_out(self) -> None:
        while len(self._workers) < min(self._size, self.unfinished):
            with _deaf_to_interrupts():
                self._workers.append(_Worker(self._work))
        for worker in self._workers:
            if worker.deadline is None and self._waiting:
                worker.job, worker.deadline = self._waiting.popleft(), time.monotonic() + self._patience
                with suppress(OSError):  # It has died, which the next read will show.
                    worker.pipe.send(worker.job)

    def _lose(self, worker: "_Worker[Job]", reason: str) -> list[tuple[Job, Result | Failure]]:
        self._workers.remove(worker)
        worker.stop()
        if worker.job is not None:
            return [(worker.job, Failure(reason))]
        # Were no job to pay for a worker that cannot start, new ones would be tried for ever.
        if worker.deadline is not None and self._waiting:
            return [(self._waiting.popleft(), Failure("a worker process could not start"))]
        return []


class _Worker(Generic[Job]):
    """It is idle when it has no `deadline`. With a deadline and no job, it is still starting."""

    def __init__(self, work: Callable[[Job], object]) -> None:
        # Forking is not safe in a program that has threads.
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.job: Job | None = None
        self.deadline: float | None = time.monotonic() + _STARTING_SECONDS
        self._process = context.Process(target=_serve, args=(work, theirs), daemon=True)
        self._process.start()
        theirs.close()

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()


@contextmanager
def _deaf_to_interrupts() -> Iterator[None]:
    """Ctrl+C reaches every process of the terminal. A worker inherits this mask, and so is deaf while it starts too."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # Its launch would lift the mask.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(work: Callable[[Job], object], pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _lower_priority()
    threading.Thread(target=_die_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        pipe.send(None)
        while True:
            pipe.send(work(pipe.recv()))


def _lower_priority() -> None:
    if sys.platform == "win32":
        import ctypes

        this_process = ctypes.c_void_p(-1)
        ctypes.windll.kernel32.SetPriorityClass(this_process, _BELOW_NORMAL_PRIORITY)
    else:
        with suppress(OSError):
            os.nice(_NICENESS)


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
