"""What a policy is told, can read and can ask for. The names are those of include/shardsim/policy.h.

Nodes, data sets and shards are ids that count from 0, and None stands for none. Times are seconds, sizes bytes, and
loads bytes a second.
"""

from __future__ import annotations

from enum import IntEnum
from typing import Any, NamedTuple

from ._library import c_text, ffi, lib, optional_text, text

NONE: int = lib.SHARDSIM_NONE


class Action(IntEnum):
    """What a whole policy can ask for."""

    ADD = lib.SHARDSIM_ADD
    MOVE = lib.SHARDSIM_MOVE
    DROP = lib.SHARDSIM_DROP
    CANCEL = lib.SHARDSIM_CANCEL
    LEAD = lib.SHARDSIM_LEAD


class CopyState(IntEnum):
    """An idle copy is on a node that is away, or that has come back."""

    FILLING = lib.SHARDSIM_FILLING
    SERVING = lib.SHARDSIM_SERVING
    IDLE = lib.SHARDSIM_IDLE


class EventKind(IntEnum):
    START = lib.SHARDSIM_START
    TIMER = lib.SHARDSIM_TIMER
    NODE_ADDED = lib.SHARDSIM_NODE_ADDED
    NODE_LOST = lib.SHARDSIM_NODE_LOST
    NODE_BACK = lib.SHARDSIM_NODE_BACK
    NODE_CHANGED = lib.SHARDSIM_NODE_CHANGED
    NODE_DRAINING = lib.SHARDSIM_NODE_DRAINING
    DATA_CREATED = lib.SHARDSIM_DATA_CREATED
    DATA_DELETED = lib.SHARDSIM_DATA_DELETED
    SETTINGS_CHANGED = lib.SHARDSIM_SETTINGS_CHANGED
    LOAD_CHANGED = lib.SHARDSIM_LOAD_CHANGED
    COPY_DONE = lib.SHARDSIM_COPY_DONE
    COPY_FAILED = lib.SHARDSIM_COPY_FAILED


class Event(NamedTuple):
    kind: EventKind
    node: int | None
    data: int | None
    shard: int | None
    tag: int  # of a timer


class Cluster(NamedTuple):
    now_s: float
    nodes: int  # ids in use, with removed nodes
    shards: int  # ids in use, with deleted shards
    transfers: int  # copies being filled
    reads_at_leader: bool
    needs_majority: bool


class Node(NamedTuple):
    id: int
    name: str
    capacity_bytes: float
    used_bytes: float
    awaited_bytes: float  # what the copies being filled have yet to store
    read_bytes_s: float
    write_bytes_s: float
    serving: int
    leaders: int
    incoming: int
    up: bool
    holds_data: bool
    draining: bool


class Shard(NamedTuple):
    id: int
    data_name: str
    bytes: float  # of one copy
    read_bytes_s: float
    write_bytes_s: float
    data: int | None  # None once deleted; it then wants and has no copies
    number: int  # in its data set
    leader: int | None
    wanted: int
    serving: int
    filling: int
    copies: int  # serving, filling and idle


class Copy(NamedTuple):
    node: int
    state: CopyState
    replaces: int | None  # for the target of a move: the node that gives its copy up


class Question(NamedTuple):
    """What the built-in allocator asks a decider. It follows the allocator's plan, which runs ahead of what is true."""

    shard: int
    node: int
    source: int | None  # where the copy is
    others: tuple[int, ...]  # the nodes of the shard's other copies
    primary: bool


class Weighing(NamedTuple):
    stock_weight: float
    data_name: str
    node: int
    data: int | None
    copies: int  # on the node
    data_copies: int  # those of this data set


def id_from_c(value: int) -> int | None:
    return None if value == NONE else value


def id_to_c(value: int | None) -> int:
    return NONE if value is None else value


class Simulation:
    """One run. What it reads is the truth of this moment. An unknown id or an illegal request ends the run."""

    def __init__(self, sim: Any) -> None:
        self._handle = sim
        self._cluster = ffi.new("ShardsimCluster *")
        self._node = ffi.new("ShardsimNode *")
        self._shard = ffi.new("ShardsimShard *")
        self._copy = ffi.new("ShardsimCopy *")

    @property
    def _sim(self) -> Any:
        if self._handle is None:
            raise RuntimeError("this run has ended; a Simulation is of use only in the methods of its policy")
        return self._handle

    def cluster(self) -> Cluster:
        sim, it = self._sim, self._cluster
        sim.read_cluster(sim, it, ffi.sizeof(it[0]))
        return Cluster(it.now_s, it.nodes, it.shards, it.transfers, it.reads_at_leader, it.needs_majority)

    def node(self, node: int) -> Node:
        sim, it = self._sim, self._node
        sim.read_node(sim, node, it, ffi.sizeof(it[0]))
        return Node(
            node,
            text(it.name),
            it.capacity_bytes,
            it.used_bytes,
            it.awaited_bytes,
            it.read_bytes_s,
            it.write_bytes_s,
            it.serving,
            it.leaders,
            it.incoming,
            it.up,
            it.holds_data,
            it.draining,
        )

    def nodes(self) -> list[Node]:
        """Every node, by id, with those that are down or removed."""
        return [self.node(node) for node in range(self.cluster().nodes)]

    def shard(self, shard: int) -> Shard:
        sim, it = self._sim, self._shard
        sim.read_shard(sim, shard, it, ffi.sizeof(it[0]))
        return Shard(
            shard,
            text(it.data_name),
            it.bytes,
            it.read_bytes_s,
            it.write_bytes_s,
            id_from_c(it.data),
            it.number,
            id_from_c(it.leader),
            it.wanted,
            it.serving,
            it.filling,
            it.copies,
        )

    def shards(self) -> list[Shard]:
        """Every shard, by id, with those that are deleted."""
        return [self.shard(shard) for shard in range(self.cluster().shards)]

    def copies(self, shard: int) -> list[Copy]:
        sim, it = self._sim, self._copy
        copies = []
        for nth in range(self.shard(shard).copies):
            sim.read_copy(sim, shard, nth, it, ffi.sizeof(it[0]))
            copies.append(Copy(it.node, CopyState(it.state), id_from_c(it.replaces)))
        return copies

    def label(self, node: int, key: str) -> str | None:
        sim = self._sim
        return optional_text(sim.label(sim, node, c_text(key)))

    def random(self) -> float:
        """In [0, 1), from the run's seed."""
        sim = self._sim
        return float(sim.random(sim))

    def objection(
        self, action: Action, shard: int, *, source: int | None = None, target: int | None = None
    ) -> str | None:
        """Why the request would be illegal, or None."""
        sim = self._sim
        return optional_text(sim.objection(sim, action, shard, id_to_c(source), id_to_c(target)))

    def request(
        self, action: Action, shard: int, *, source: int | None = None, target: int | None = None, reason: str
    ) -> bool:
        """Takes effect at once. False if the run has failed."""
        sim = self._sim
        return bool(sim.request(sim, action, shard, id_to_c(source), id_to_c(target), c_text(reason)))

    def set_timer(self, tag: int, delay_s: float, *, holds_run: bool = False) -> None:
        """Replaces the timer of that tag; math.inf cancels it. With `holds_run` the run does not settle before it."""
        sim = self._sim
        sim.set_timer(sim, tag, delay_s, holds_run)

    def report(self, figure: str, value: float) -> None:
        """Sets one of the policy's `figures`. The last value counts."""
        sim = self._sim
        sim.report(sim, c_text(figure), value)
