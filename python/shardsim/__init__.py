"""A simulator of shard allocation in Elasticsearch, OpenSearch and TiKV. docs/python.md is the manual.

>>> result = shardsim.run("rack.yaml", seed=2, set={"nodes.data.count": 12})
>>> result.summary["recovery_time"], result.table("moves")
"""

from . import _library
from .commands import advise, audit, execute, plan, run, sweep, tune
from .errors import Error, InputError, Note, PolicyError
from .policy import Bytes, Policy, Rate, Seconds, Share, Unit
from .result import Result
from .result import open as open  # not in __all__, where it would hide the built-in
from .scenario import Scenario, load
from .simulation import Action, Cluster, Copy, CopyState, Event, EventKind, Node, Question, Shard, Simulation, Weighing

__version__ = _library.text(_library.lib.shardsim_version())

__all__ = [
    "Action",
    "Bytes",
    "Cluster",
    "Copy",
    "CopyState",
    "Error",
    "Event",
    "EventKind",
    "InputError",
    "Node",
    "Note",
    "Policy",
    "PolicyError",
    "Question",
    "Rate",
    "Result",
    "Scenario",
    "Seconds",
    "Shard",
    "Share",
    "Simulation",
    "Unit",
    "Weighing",
    "advise",
    "audit",
    "execute",
    "load",
    "plan",
    "run",
    "sweep",
    "tune",
]
