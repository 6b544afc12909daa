"""What every benchmark shares. Its `main(scratch folder)` yields figures."""

import importlib
import os
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    bound: float | None = None
    detail: str = ""

    @property
    def within_bound(self) -> bool:
        return self.bound is None or self.value <= self.bound

    def __str__(self) -> str:
        verdict = "" if self.bound is None else f"{'ok' if self.within_bound else 'MISSED'}, at most {self.bound:g}"
        return f"{self.name:<38} {self.value:7.2f} {self.unit:<3} {verdict:<20} {self.detail}".rstrip()


def ratio(name: str, measured: float, baseline: float, bound: float | None = None) -> Figure:
    """Both are in seconds."""
    return Figure(name, measured / baseline, "×", bound, f"{measured * 1000:.1f} ms against {baseline * 1000:.1f} ms")


def processor_seconds(work: Callable[[], object]) -> float:
    """Unlike the clock, this leaves out the time that other programs took."""
    began = time.process_time()
    work()
    return time.process_time() - began


def peak_memory(bound: float | None = None) -> Figure:
    unit = 1 if sys.platform == "darwin" else 1024
    return Figure("Peak memory", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6, "MB", bound)


def run(name: str) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TARINOI_DEBUGGER_HOME"] = str(Path(scratch, "home"))
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        module = importlib.import_module(f"benchmarks.bench_{name}")
        print(f"\n{name}: {module.__doc__}", flush=True)
        figures: list[Figure] = []
        for figure in module.main(Path(scratch)):
            print(f"  {figure}", flush=True)
            figures.append(figure)
    return all(figure.within_bound for figure in figures)
