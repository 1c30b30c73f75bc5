"""Copyset placement (Cidon et al., USENIX ATC 2013), as copyset.c has it, in Python.

A shard's copies lie on one of a few fixed sets of nodes, so that a failure of many nodes at once seldom takes a whole
set. When a node is lost, another takes its place in each set.
"""

import itertools
import math
from collections.abc import Iterator
from typing import ClassVar

import shardsim
from shardsim import Action, CopyState, Event, EventKind, Simulation, Unit

MOST_DISK_SHARE = 0.9  # that a new copy may bring a disk to

Members = list[int | None]  # None where there are too few nodes


def is_usable(node: shardsim.Node) -> bool:
    return node.up and node.holds_data and not node.draining


def draw_outsider(sim: Simulation, members: Members) -> int | None:
    """A usable node outside the set, at random. If the draws all miss, it tries each node in turn."""
    count = sim.cluster().nodes
    candidates = itertools.chain((int(sim.random() * count) for _ in range(32)), range(count))
    return next((node for node in candidates if node not in members and is_usable(sim.node(node))), None)


def make_sets(sim: Simulation, size: int, scatter_width: int) -> list[Members]:
    """Each shuffle of the nodes is cut into sets, and gives a node size - 1 more partners."""
    order = [node.id for node in sim.nodes() if is_usable(node)]
    sets: list[Members] = []
    for _ in range(math.ceil(scatter_width / (size - 1)) if size > 1 else 1):
        for left in range(len(order), 1, -1):
            drawn = int(sim.random() * left)
            order[drawn], order[left - 1] = order[left - 1], order[drawn]
        for start in range(0, len(order), size):
            sets.append([order[(start + i) % len(order)] if i < len(order) else None for i in range(size)])
    return sets


def follow_set(sim: Simulation, shard: int, members: Members) -> None:
    """Fills a copy on each member that has none, and drops the copies outside the set once all members serve."""
    serving = [copy.node for copy in sim.copies(shard) if copy.state == CopyState.SERVING]
    outsiders = [node for node in serving if node not in members]
    lacking = [node for node in members if node not in serving]
    for node in [] if lacking else reversed(outsiders):
        if not sim.objection(Action.DROP, shard, source=node):
            sim.request(Action.DROP, shard, source=node, reason="it is outside the copyset")
    for target in lacking:
        if target is None or sim.objection(Action.ADD, shard, target=target):
            continue
        disk = sim.node(target)
        if disk.used_bytes + disk.awaited_bytes + sim.shard(shard).bytes > MOST_DISK_SHARE * disk.capacity_bytes:
            continue
        source = outsiders[-1] if len(serving) >= len(members) else None
        if source is not None and not sim.objection(Action.MOVE, shard, source=source, target=target):
            sim.request(Action.MOVE, shard, source=source, target=target, reason="its copyset has changed")
        else:
            sim.request(Action.ADD, shard, target=target, reason="its copyset lacks a copy")


class Copyset(shardsim.Policy):
    """`scatter_width` other nodes share data with a node. With 0 each shard has a set of its own: random placement."""

    figures: ClassVar = {"replacements": Unit.COUNT}  # how often a set had one node replaced by another

    def __init__(self, scatter_width: int = 4, repair_delay: shardsim.Seconds = 60) -> None:
        self.scatter_width = scatter_width
        self.repair_delay = repair_delay
        self.decks: dict[int, Iterator[Members]] = {}  # by size: the sets, which are dealt to shards in turn
        self.set_of: dict[int, Members] = {}
        self.replacements = 0
        self.review_is_due = False

    def deal_set(self, sim: Simulation, size: int) -> Members:
        if self.scatter_width > 0 and size not in self.decks and (sets := make_sets(sim, size, self.scatter_width)):
            self.decks[size] = itertools.cycle(sets)
        if size in self.decks:
            return next(self.decks[size])
        members: Members = []
        while len(members) < size:
            members.append(draw_outsider(sim, members))
        return members

    def place(self, sim: Simulation, shard: int, count: int) -> Members:
        members = self.set_of[shard] = self.deal_set(sim, count)
        present = count - members.count(None)
        leader = int(sim.random() * present)
        return members[leader:present] + members[:leader] + members[present:]

    def mend_set(self, sim: Simulation, members: Members) -> None:
        for i, node in enumerate(members):
            if (node is None or not is_usable(sim.node(node))) and (other := draw_outsider(sim, members)) is not None:
                self.replacements += node is not None
                members[i] = other

    def review(self, sim: Simulation, data: int | None = None) -> None:
        for shard in sim.shards():
            if shard.wanted == 0 or data not in (None, shard.data):
                continue
            if shard.id not in self.set_of and shard.copies > 0:  # the scenario placed it
                holders: Members = [copy.node for copy in sim.copies(shard.id)]
                self.set_of[shard.id] = (holders + [None] * shard.wanted)[: shard.wanted]
            elif len(self.set_of.get(shard.id, ())) != shard.wanted:
                self.set_of[shard.id] = self.deal_set(sim, shard.wanted)
            self.mend_set(sim, self.set_of[shard.id])
            follow_set(sim, shard.id, self.set_of[shard.id])

    def on_event(self, sim: Simulation, event: Event) -> None:
        if event.kind == EventKind.COPY_DONE:
            if event.shard in self.set_of:
                follow_set(sim, event.shard, self.set_of[event.shard])
        elif event.kind == EventKind.TIMER:
            self.review_is_due = False
            self.review(sim)
        elif event.kind == EventKind.DATA_CREATED:
            self.review(sim, event.data)
        elif event.kind != EventKind.LOAD_CHANGED and not self.review_is_due:
            self.review_is_due = True
            sim.set_timer(0, self.repair_delay, holds_run=True)

    def finish(self, sim: Simulation) -> None:
        sim.report("replacements", self.replacements)
