import os
import subprocess
import sys
from contextlib import closing

import pytest

from tarinoi_debugger.analysis.search.workers import Failure, Pool


def results(jobs, patience=60):
    """Each job is an expression, since a worker can import `eval` but not this file."""
    finished = {}
    with closing(Pool(eval, 1, patience)) as pool:
        for job in jobs:
            pool.submit(job)
        while pool.unfinished:
            finished.update(pool.collect(0.05))
    return [finished[job] for job in jobs]


def test_a_crash_costs_only_its_own_job():
    first, crashed, last = results(["1", "__import__('os')._exit(3)", "2"])
    assert (first, last) == (1, 2)
    assert "crashed" in crashed.reason


def test_a_job_that_hangs_is_stopped():
    [hung] = results(["__import__('time').sleep(600)"], patience=0.1)
    assert isinstance(hung, Failure)
    assert "budget" in hung.reason


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no niceness")
def test_a_worker_has_a_low_priority_and_no_qt():
    loaded = "__import__('tarinoi_debugger.analysis.search.all_starts') and 'PySide6' in __import__('sys').modules"
    assert results(["__import__('os').nice(0)", loaded]) == [min(os.nice(0) + 10, 19), False]


def test_a_busy_worker_dies_with_its_parent():
    program = """
from tarinoi_debugger.analysis.search.workers import Pool
pool = Pool(exec, 1, 600)
pool.submit("print('busy', flush=True)\\nwhile True: pass")
while True: pool.collect(1)
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, text=True) as parent:
        assert parent.stdout.readline() == "busy\n"
        parent.kill()
        # The output ends only when every process that shares it has gone.
        assert parent.communicate(timeout=60)[0] == ""
