"""Ctrl-C, and other threads. No test here would end if the call did not give way."""

import os
import signal
import sys
import threading
from typing import Any

import pytest

import shardsim

ENDLESS = {
    "duration": "3000d",
    "nodes": [{"name": "n", "count": 50}],
    "data": [{"name": "d", "shards": 2000, "copies": 3, "shard_size": "1mb"}],
    "faults": [{"name": "crash", "mtbf": "1d", "mttr": "10m", "wipe": True}],
}


class Idle(shardsim.Policy):
    def on_event(self, sim: shardsim.Simulation, event: shardsim.Event) -> None:
        sim.set_timer(0, 1)


@pytest.mark.parametrize("policy", [None, Idle()])
@pytest.mark.parametrize(
    ("command", "options"), [("run", {}), ("sweep", {"seeds": 100, "jobs": 2}), ("audit", {"at": "2000d"})]
)
def test_ctrl_c_interrupts_and_leaves_no_worker(command: str, options: dict[str, Any], policy: Any) -> None:
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        with pytest.raises(KeyboardInterrupt):
            shardsim.execute(command, ENDLESS, policy=policy, **options)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    with pytest.raises(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)


def test_another_thread_runs_during_a_run() -> None:
    """With so long an interval, the other thread gets the GIL only if the run gives it up."""
    begun, seen = threading.Event(), threading.Event()

    def look() -> None:
        begun.wait()
        seen.set()

    def progress(_share: float, _detail: str) -> None:
        if seen.is_set():
            raise InterruptedError
        begun.set()

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        threading.Thread(target=look, daemon=True).start()
        with pytest.raises(InterruptedError):
            shardsim.run(ENDLESS, progress=progress)
    finally:
        sys.setswitchinterval(interval)
