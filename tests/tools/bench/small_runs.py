#!/usr/bin/env python3
"""What a small run costs from Python, against its cost inside a sweep.

Usage: PYTHONPATH=build/python tests/tools/bench/small_runs.py [PROGRAM [SCENARIO...]]

The figures are CPU time, the least of several rounds. The sweep is the program's, with one job. Its cost is the
difference between two numbers of seeds, so that the program's start does not count.
"""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import yaml

import shardsim

ROOT = Path(__file__).resolve().parents[3]
SCENARIOS = [ROOT / "tests/cases/speed/three-copies.yaml", ROOT / "scenarios/node-loss.yaml"]
SEEDS = 1000
ROUNDS = 5


def sweep_cpu_s(program: str, path: Path, seeds: int) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    with tempfile.TemporaryDirectory() as folder:
        command = [program, "sweep", str(path), f"--seeds={seeds}", "--jobs=1", "--no-report", "--json", "-o", folder]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def loop_cpu_s(call: Callable[[int], object]) -> float:
    before = time.process_time()
    for seed in range(1, SEEDS + 1):
        call(seed)
    return time.process_time() - before


def measure(program: str, path: Path) -> None:
    loaded, as_dict = shardsim.load(path), yaml.safe_load(path.read_text(encoding="utf-8"))
    ways: dict[str, Callable[[], float]] = {
        "inside a sweep": lambda: sweep_cpu_s(program, path, SEEDS + 1) - sweep_cpu_s(program, path, 1),
        "run(loaded, seed=n).summary": lambda: loop_cpu_s(lambda n: shardsim.run(loaded, seed=n).summary),
        "run(path, seed=n)": lambda: loop_cpu_s(lambda n: shardsim.run(path, seed=n)),
        "run(path, seed=n).summary": lambda: loop_cpu_s(lambda n: shardsim.run(path, seed=n).summary),
        "run(dict, seed=n).summary": lambda: loop_cpu_s(lambda n: shardsim.run(as_dict, seed=n).summary),
    }
    rounds = [{name: way() for name, way in ways.items()} for _ in range(ROUNDS)]
    least = {name: min(costs[name] for costs in rounds) for name in ways}
    print(path.name)
    for name, cost in least.items():
        print(f"  {name:30}{cost / SEEDS * 1e3:7.3f} ms{cost / least['inside a sweep']:7.2f}")


if __name__ == "__main__":
    for scenario in sys.argv[2:] or SCENARIOS:
        measure(sys.argv[1] if len(sys.argv) > 1 else str(ROOT / "build/shardsim"), Path(scenario))
