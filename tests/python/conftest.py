import json
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

import shardsim

Program = Callable[..., subprocess.CompletedProcess[str]]


@pytest.fixture(autouse=True)
def scratch(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def loss() -> dict[str, Any]:
    """One node of six dies. The scenario is also in loss.yaml."""
    scenario = {
        "name": "loss",
        "nodes": [{"name": "n", "count": 6, "labels": {"rack": ["a", "b", "c"]}}],
        "data": [{"name": "logs", "shards": 12, "shard_size": {"lognormal": {"median": "1gb", "sigma": 0.5}}}],
        "events": [{"at": "10m", "fail": {"nodes": "n-3"}}],
        "expect": ["lost_shards == 0"],
    }
    Path("loss.yaml").write_text(json.dumps(scenario))
    return scenario


@pytest.fixture
def program() -> Program:
    """The command line of the same build."""
    path = Path(shardsim.__file__).parents[2] / "shardsim"
    return lambda *arguments: subprocess.run([path, *arguments], capture_output=True, text=True, check=False)
