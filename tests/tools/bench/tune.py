#!/usr/bin/env python3
"""Holds tune against full sweeps. Usage: tests/tools/bench/tune.py [PROGRAM [TRIES [PROBLEM...]]]

Each try has seeds of its own. The sweep's answer is its least point that also serves on tune's fresh seeds.
"""

import json
import pathlib
import subprocess
import sys
import tempfile

ROOT = pathlib.Path(__file__).resolve().parents[3]
ALLOCATION = "cluster.routing.allocation."
TIERS = [
    "nodes.hot.count=3..8",
    "nodes.hot.disk.capacity=500gb..2000gb:500gb",
    "nodes.warm.count=3..10",
    "nodes.warm.disk.capacity=2tb..6tb:1tb",
]
RECOVERY = ["indices.recovery.max_bytes_per_sec=20mb..300mb:20mb", ALLOCATION + "node_concurrent_recoveries=1..12"]
# The scenario, the figure, the number of seeds and the keys.
PROBLEMS = {
    "cheapest": (
        "find/cheapest.yaml",
        "monthly_cost",
        1,
        ["nodes.data.count=5..24", "nodes.data.disk.capacity=500gb..3750gb:250gb"],
    ),
    "tiers": ("tune/tiers.yaml", "monthly_cost", 1, TIERS),
    "recovery": ("tune/recovery.yaml", "recovery_time", 1, RECOVERY),
    "recovery-5": ("tune/recovery.yaml", "recovery_time", 5, RECOVERY),
    "skew": (
        "tune/skew.yaml",
        "disk_skew",
        3,
        ["nodes.data.count=6..17", ALLOCATION + "balance.threshold=1,2,4,8", "system=opensearch-2,elasticsearch-8"],
    ),
    "pd": (
        "tune/pd-drain.yaml",
        "finish_time",
        1,
        [
            "schedule.store-limit=15..120:15",
            "schedule.replica-schedule-limit=1,2,4,8,16,64",
            "server.snap-io-max-bytes-per-sec=20mb..100mb:20mb",
        ],
    ),
}


def study(program, arguments, first_seed, seeds):
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--seeds", f"{first_seed}..{first_seed + seeds - 1}", "--json", "--no-report", "-o", folder]
        ending = subprocess.run([program, *arguments, *flags], capture_output=True, text=True, check=False)
    if ending.returncode > 1:
        sys.exit(ending.stderr)
    return json.loads(ending.stdout)


def answer_of_sweep(program, scenario, figure, sweep, first_fresh, fresh_seeds):
    serving = [point for point in sweep["points"] if point["serves"] and point[figure]["mean"] is not None]
    for point in sorted(serving, key=lambda point: point[figure]["mean"]):
        values = [f"--set={key}={value}" for key, value in point["typed"].items()]
        fresh = study(program, ["sweep", scenario, *values], first_fresh, fresh_seeds)["points"][0]
        if fresh["serves"] and fresh[figure]["mean"] is not None:
            return point[figure]["mean"]
    sys.exit(f"{scenario}: no point serves")


def compare(program, name, tries):
    path, figure, seeds, keys = PROBLEMS[name]
    scenario = str(ROOT / "tests/cases" / path)
    varied = [f"--vary={key}" for key in keys]
    runs, misses, proofs = [], [], 0
    for first in range(1, 100 * tries, 100):
        sweep = study(program, ["sweep", scenario, *varied], first, seeds)
        tuned = study(program, ["tune", scenario, *varied, "--minimise", figure], first, seeds)
        least = answer_of_sweep(program, scenario, figure, sweep, first + seeds, tuned["search"]["fresh_seeds"])
        found = tuned["best"]["value"] if tuned["best"] else None
        runs.append(len(tuned["runs"]))
        proofs += tuned["proved"]
        if found is not None and abs(found - least) <= 1e-9 * least:
            continue
        if tuned["proved"]:
            sys.exit(f"{name}, seed {first}: {found} is called proved, but the sweep has {least}")
        misses.append(f"{found / least - 1:+.2%}" if found else "no answer")
    print(
        f"{name}: {min(runs)} to {max(runs)} runs of {len(sweep['runs'])};",
        f"the same in {tries - len(misses)} of {tries}, proved in {proofs}; misses: {', '.join(misses) or 'none'}",
        flush=True,
    )


def main():
    program = sys.argv[1] if len(sys.argv) > 1 else str(ROOT / "build/shardsim")
    for name in sys.argv[3:] or PROBLEMS:
        compare(program, name, int(sys.argv[2]) if len(sys.argv) > 2 else 20)


if __name__ == "__main__":
    main()
