"""A new user's first lines, with an installed wheel. Usage: use.py "shardsim VERSION", beside its files."""

import importlib.metadata
import sys
from pathlib import Path

from copyset import Copyset

import shardsim

assert f"shardsim {importlib.metadata.version('shardsim')}" == f"shardsim {shardsim.__version__}" == sys.argv[1]
assert Path(shardsim.__file__).with_name("py.typed").exists()
result = shardsim.run("node-loss.yaml")
assert result.ok
assert list(result.table("moves")["kind"]).count("rebuild") == 16
assert b"<svg" in result.file("report.html")
study = shardsim.sweep("node-loss.yaml", policy=Copyset(), vary={"policy.scatter_width": [1, 4]}, jobs=2)
assert len(set(study.table("runs")["copysets"])) == 2
print(f"A new user's lines work from {shardsim.__path__[0]}.")
